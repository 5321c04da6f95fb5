# One daemon on each node that is labelled gemmd=enabled. Pods there reach it through /run/gemmd,
# as client.yaml shows. It takes all of the node's GPUs without asking the scheduler, so do not let a
# device plugin hand the same ones to other pods.
#
# This is for NVIDIA's GPUs. For AMD's, remove runtimeClassName and the NVIDIA variables, and make the
# container privileged (with allowPrivilegeEscalation), which gives it /dev/kfd and /dev/dri.
apiVersion: v1
kind: Namespace
metadata:
  name: gemmd
  labels:
    pod-security.kubernetes.io/enforce: privileged # for hostPath
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gemmd
  namespace: gemmd
data:
  gemmd.yaml: |
    socket: /run/gemmd/gemmd.sock
    # The wall is who may mount the folder. Pods choose their own user numbers.
    socket_mode: 0666
    # Client pods have no device nodes, and so cannot prove a right to a GPU.
    gpu_access: all
    state_dir: /var/lib/gemmd
    # IPC handles do not cross between pods, so clients' own GPU memory is copied.
    imports: no
    # The daemon sees the node's memory and cores, not its own share of them.
    host_memory: 8GiB
    cpu_threads: 4
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: gemmd
  namespace: gemmd
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gemmd
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 0 # a node has room for one
      maxUnavailable: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gemmd
    spec:
      nodeSelector:
        gemmd: enabled
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
      runtimeClassName: nvidia
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      containers:
        - name: gemmd
          image: REGISTRY/gemmd
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
            - {name: CUDA_CACHE_PATH, value: /var/lib/gemmd/cuda}
          resources:
            requests: {cpu: "2", memory: 12Gi}
          securityContext:
            runAsUser: 0 # who owns the folders that the kubelet makes
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # It is answered once every device has been tried. The daemon replaces stuck workers itself.
          startupProbe:
            exec:
              command: [gemmctl, devices]
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            exec:
              command: [gemmctl, devices]
            periodSeconds: 30
            timeoutSeconds: 10
          volumeMounts:
            - {name: socket, mountPath: /run/gemmd}
            - {name: state, mountPath: /var/lib/gemmd}
            # HIP compiles its helper kernels there, and reports "out of memory" if it cannot.
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/gemmd, readOnly: true}
      volumes:
        - name: socket
          hostPath: {path: /run/gemmd, type: DirectoryOrCreate}
        - name: state
          hostPath: {path: /var/lib/gemmd, type: DirectoryOrCreate}
        - name: tmp
          emptyDir: {}
        - name: config
          configMap: {name: gemmd}
