"""What the GPUs' runtimes and the clients need of the Kubernetes files and the systemd unit."""

import pathlib
import re
import unittest

import yaml

SOURCE = pathlib.Path(__file__).parents[2]


def manifest(kind):
    documents = yaml.safe_load_all((SOURCE / "packaging/kubernetes/daemonset.yaml").read_text())
    return next(document for document in documents if document["kind"] == kind)


class Deployment(unittest.TestCase):
    def test_the_pod_has_a_temporary_folder_for_the_compiler_in_hip(self):
        pod = manifest("DaemonSet")["spec"]["template"]["spec"]
        mounts = {mount["mountPath"]: mount for mount in pod["containers"][0]["volumeMounts"]}
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        self.assertFalse(mounts["/tmp"].get("readOnly"))
        self.assertIn("emptyDir", volumes[mounts["/tmp"]["name"]])

    def test_client_pods_need_no_device_node(self):
        config = yaml.safe_load(manifest("ConfigMap")["data"]["gemmd.yaml"])
        self.assertEqual(config["gpu_access"], "all")

    def test_the_unit_allows_the_nodes_of_both_vendors_and_of_wsl(self):
        unit = (SOURCE / "systemd/gemmd.service.in").read_text()
        self.assertCountEqual(re.findall(r"(?m)^DeviceAllow=(\S+) rw$", unit),
                              ["char-nvidia*", "char-kfd", "char-drm", "/dev/dxg"])


if __name__ == "__main__":
    unittest.main(verbosity=2)
