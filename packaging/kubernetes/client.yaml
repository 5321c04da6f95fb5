# A client needs the socket's folder and nothing else: no GPU, no driver, and none of the host's
# namespaces. It must be the folder, since each start of the daemon makes the socket anew.
apiVersion: v1
kind: Pod
metadata:
  name: gemmd-client
  namespace: gemmd
spec:
  nodeSelector:
    gemmd: enabled
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
  restartPolicy: Never
  containers:
    - name: client
      image: REGISTRY/gemmd
      command: [gemmctl, doctor]
      securityContext:
        runAsUser: 10001 # root would be an administrator of the daemon
        runAsNonRoot: true
        allowPrivilegeEscalation: false
      volumeMounts:
        - {name: gemmd, mountPath: /run/gemmd, readOnly: true}
  volumes:
    - name: gemmd
      hostPath: {path: /run/gemmd, type: Directory}
