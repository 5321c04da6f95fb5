"""A client as a pod has it: with the socket's folder, and nothing else of the daemon's."""

import os
import subprocess
import tempfile
import unittest

from harness import command
from own_daemon import OwnDaemon

# The folder is read-only and under another name. There is no device, and no /dev/shm.
POD = """
mount --bind -o ro "$1" "$2" && mount -t tmpfs none "$1" && mount -t tmpfs none /dev || exit
export GEMMD_SOCKET="$2/socket"
shift 2
exec "$@"
"""


class Namespaces(OwnDaemon):
    def setUp(self) -> None:
        super().setUp()
        self.inside = tempfile.mkdtemp()
        self.addCleanup(os.rmdir, self.inside)

    def in_pod(self, *argv: str) -> str:
        result = subprocess.run(
            [*self.need_namespaces(), "--pid", "--ipc", "--net", "--fork", "--mount-proc",
             "sh", "-c", POD, "sh", self.folder, self.inside, *argv],
            capture_output=True, encoding="utf-8", check=False,
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_a_client_in_its_own_mount_pid_ipc_and_network_namespaces_is_served(self) -> None:
        self.launch()
        for kind in ["mnt", "pid", "ipc", "net"]:
            link = f"/proc/self/ns/{kind}"
            self.assertNotEqual(self.in_pod("readlink", link).strip(), os.readlink(link))
        self.assertEqual(self.in_pod(*command("examples/first_matmul")), "19 22\n43 50\n")
        # With -v, a wrong result in its device buffers is a failure.
        self.in_pod(*command("bin/gemmctl", "bench", "-m", 33, "-n", 17, "-k", 9, "-i", 2, "-v"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
