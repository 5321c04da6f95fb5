"""gemmctl doctor names each cause, and a cure. Every case is in the test's own folder."""

import json
import os
import pwd
import shutil
import signal
import socket
import subprocess
import unittest

from harness import DEVICE, command, run, wait_for
from own_daemon import OwnDaemon

STRANGER = 61001


class Doctor(OwnDaemon):
    def diagnose(self, prefix: tuple = (), program: str = "", **options: object) -> dict:
        """Each verdict's texts and advice, joined."""
        result = subprocess.run(
            [*prefix, program or command("bin/gemmctl")[0], "doctor", "--json"],
            capture_output=True, encoding="utf-8", check=False, env=self.environment, **options,
        )
        self.assertEqual(result.stderr, "")
        found = {"ok": "", "notice": "", "problem": ""}
        for finding in json.loads(result.stdout)["findings"]:
            found[finding["verdict"]] += f"{finding['text']} | {finding['advice']}\n"
        self.assertEqual(result.returncode, 1 if found["problem"] else 0)
        return found

    def problems(self) -> str:
        return self.diagnose()["problem"]

    def test_long_findings_are_wrapped_between_words(self) -> None:
        whole = run("bin/gemmctl", "doctor", env=self.environment).stdout
        wrapped = run("bin/gemmctl", "doctor", env={**self.environment, "COLUMNS": "60"}).stdout
        self.assertEqual(wrapped.split(), whole.split())
        self.assertGreater(max(map(len, whole.splitlines())), 60)
        for line in wrapped.splitlines():
            self.assertTrue(len(line) <= 60 or len(line.split()) == 1, line)

    def test_a_sound_daemon_passes_and_is_found_in_the_runtime_folder_too(self) -> None:
        self.socket = os.path.join(self.folder, "gemmd.sock")
        self.launch()
        del self.environment["GEMMD_SOCKET"]
        self.environment["XDG_RUNTIME_DIR"] = self.folder
        report = self.gemmctl("doctor")
        self.assertRegex(report, f"^ok +gemmd .* answers on {self.socket}\n")
        self.assertIn("a small product there is right", report)

    def test_paths_where_no_daemon_is(self) -> None:
        self.assertRegex(self.problems(), "There is no socket at .*systemctl start gemmd")
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(self.socket)
        self.assertRegex(self.problems(), "Nothing listens on .*has died")
        self.environment["GEMMD_SOCKET"] = self.folder
        self.assertIn("is not a socket", self.problems())
        self.environment["GEMMD_SOCKET"] = os.path.join(self.folder, "x" * 108)
        self.assertIn("too long", self.problems())

    @unittest.skipUnless(os.geteuid() == 0, "only root can be another user")
    @unittest.skipIf(DEVICE == "gpu", "a bundle's libraries may be out of another user's reach")
    def test_each_thing_that_keeps_a_user_out(self) -> None:
        self.configure("allow_users: []\n")
        self.launch()
        program = shutil.copy(command("bin/gemmctl")[0], self.folder)
        inner = os.path.join(self.folder, "inner")
        os.mkdir(inner, 0o700)
        os.chmod(self.folder, 0o755)
        os.chmod(program, 0o755)

        def problems() -> str:
            options = {"user": STRANGER, "group": STRANGER, "extra_groups": []}
            return self.diagnose(program=program, **options)["problem"]

        self.assertRegex(problems(), "may not write to .* mode 0660 . Widen socket_mode")
        os.chown(self.socket, 0, pwd.getpwnam("daemon").pw_gid)
        self.assertIn("usermod -aG daemon", problems())
        os.chmod(self.socket, 0o666)
        self.assertRegex(problems(), "neither the daemon's allow_users .* config reloaded")
        self.environment["GEMMD_SOCKET"] = os.path.join(inner, "deeper", "socket")
        self.assertIn(f"may not enter {inner} |", problems())

    def test_a_bad_reload_and_a_device_that_is_not_there(self) -> None:
        self.launch()
        self.configure("tuning: maybe\n")
        self.gemmctl("reload", status=1)
        self.environment["GEMMD_DEVICE"] = "gpu:99"
        problems = self.problems()
        self.assertRegex(problems, 'The last reload failed.*:1: tuning is "maybe"')
        self.assertRegex(problems, 'gets no device.*"gpu:99".*GEMMD_DEVICE')

    def test_a_worker_that_keeps_dying(self) -> None:
        self.launch()
        for count in range(1, 4):
            self.assert_computes()
            os.kill(self.default_device()["worker_pid"], signal.SIGKILL)
            wait_for(lambda: self.default_stats()["worker_restarts"] == count)
        self.assertRegex(self.problems(), "is unhealthy: 3 workers in a row .*dmesg")
        self.assertRegex(self.gemmctl("devices"), r"\(default\) +unhealthy")
        self.assertRegex(self.gemmctl("stats", "--prometheus"), r"gemmd_device_unhealthy\S* 1")

    @unittest.skipUnless(DEVICE == "hipsim", "only the simulator can be made unusable")
    def test_gpus_that_are_unusable(self) -> None:
        for config, variables, wanted in [
            ("", {"HIPSIM_ARCH": "gfx803"}, "no kernels for gfx803.*gemmd --version"),
            ("", {"HIPSIM_VERSION": "50221153"}, "HIP is version 5.2.*Upgrade ROCm"),
            (f"hip_library: {self.folder}/absent.so\n", {}, "absent.so.*set cuda_library or hip_"),
        ]:
            self.configure(config)
            daemon = self.launch(variables)
            self.assertRegex(self.problems(), "gpu:0 is unusable: .*" + wanted)
            self.stop(daemon)

    def add_to_bus(self, address: str, vendor: str, kind: str, driver: str) -> None:
        os.makedirs(os.path.join(self.folder, "bus", "pci", "devices", address))
        self.write(f"bus/pci/devices/{address}/vendor", vendor + "\n")
        self.write(f"bus/pci/devices/{address}/class", kind + "\n")
        os.symlink(f"../drivers/{driver}", f"{self.folder}/bus/pci/devices/{address}/driver")

    @unittest.skipUnless(DEVICE == "hipsim", "it needs a GPU whose address is known")
    def test_gpus_on_the_bus_that_the_daemon_does_not_have(self) -> None:
        self.launch()
        self.add_to_bus(self.default_device()["pci_address"], "0x1002", "0x120000", "amdgpu")
        self.add_to_bus("0000:a1:00.0", "0x10de", "0x030200", "nvidia")
        self.add_to_bus("0000:a1:00.1", "0x10de", "0x040300", "snd_hda_intel")
        self.add_to_bus("0000:a2:00.0", "0x10de", "0x030000", "nouveau")
        self.environment["HIP_VISIBLE_DEVICES"] = ""
        with_bus = ["sh", "-c", 'mount --bind "$0" /sys/bus && exec "$@"', self.folder + "/bus"]
        notices = self.diagnose((*self.need_namespaces(), *with_bus))["notice"].splitlines()
        self.assertEqual(len(notices), 3, notices)
        self.assertRegex(notices[0], "a1:00.0 is not in use: cuda: the config's runtimes leaves")
        self.assertRegex(notices[1], "a2:00.0 is not in use: its kernel driver is nouveau")
        self.assertIn("keeps clients off the daemon's GPUs", notices[2])


if __name__ == "__main__":
    unittest.main(verbosity=2)
