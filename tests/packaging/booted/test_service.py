"""The package under a real systemd, with a simulated GPU. It changes the whole system, and
so runs only in the emulated one."""

import glob
import importlib
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

HERE = Path(__file__).parent
CONFIG = Path("/etc/gemmd/gemmd.yaml")
WITH_SIMULATOR = f"hip_library: {HERE}/libhipsim.so\ncheck_solutions: no\ntuning: manual\n"
PATIENCE_S = 120
ORDINARY_USER = "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"


def call(*argv, status=0):
    result = subprocess.run(argv, capture_output=True, text=True, check=False)
    assert result.returncode == status, f"{argv}: {result.stdout}{result.stderr}{journal()}"
    return result.stdout


def journal():
    return subprocess.check_output(["journalctl", "-u", "gemmd", "-o", "cat"], text=True)


def service(name):
    return call("systemctl", "show", "--value", "-p", name, "gemmd").strip()


def install():
    call("dpkg", "--install", *glob.glob(f"{HERE}/gemmd_*.deb"))


class Service(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        install()
        cls.addClassCleanup(cls.purge)
        assert service("ActiveState") == "active", "the package did not start the service"
        CONFIG.write_text(WITH_SIMULATOR)
        call("systemctl", "restart", "gemmd")
        importlib.invalidate_caches()
        cls.gemmd = importlib.import_module("gemmd")

    @staticmethod
    def purge():
        call("dpkg", "--purge", "gemmd")
        call("pidof", "gemmd", status=1)
        left = call("find", "/etc", "/usr", "/var/lib", "/var/cache", "-name", "*gemm[dc]*")
        assert not left, f"a purge has left {left}"

    def assert_computes(self):
        self.assertEqual(call(*ORDINARY_USER, HERE / "first_matmul"), "19 22\n43 50\n")

    def assert_clients_outlive(self, upheaval):
        """Weights that only the store holds, weights that are open, and an array of one's own."""
        gemmd, before, held = self.gemmd, service("MainPID"), []
        for device in "cpu", "gpu":
            on = gemmd.Connection(device=device, recovery=PATIENCE_S)
            gemmd.publish(f"kept/{device}", [[2.0]], keep=True, replace=True, on=on)
            weights = gemmd.publish(f"open/{device}", [[3.0]], replace=True, on=on)
            held.append((device, gemmd.to_device([[5.0]], on=on), weights))
        upheaval()
        deadline = time.monotonic() + PATIENCE_S
        while service("MainPID") in ("0", before) or service("ActiveState") != "active":
            assert time.monotonic() < deadline, journal()
            time.sleep(0.5)
        for device, own, weights in held:
            kept = gemmd.open_published(f"kept/{device}", on=own.connection)
            self.assertEqual((own @ weights @ kept).numpy().tolist(), [[30.0]])

    def test_it_serves_an_ordinary_user_without_privileges(self):
        self.assert_computes()
        call(*ORDINARY_USER, "gemmctl", "doctor")
        call(*ORDINARY_USER, "gemmctl", "reload", status=1)
        status = Path(f"/proc/{service('MainPID')}/status").read_text()
        self.assertRegex(status, rf"Uid:\t{call('id', '-u', 'gemmd').strip()}\t")
        self.assertRegex(status, r"(?s)CapBnd:\t0+\n.*Seccomp:\t2")
        self.assertRegex(service("StatusText"), "cpu.*gpu:0")
        self.assertIn("Finished", call("journalctl", "-u", "gemmd-drivers"))

    def test_a_restart(self):
        self.assert_clients_outlive(lambda: call("systemctl", "restart", "gemmd"))

    def test_an_upgrade(self):
        self.assert_clients_outlive(install)

    def test_a_crash(self):
        self.assert_clients_outlive(lambda: os.kill(int(service("MainPID")), signal.SIGKILL))

    def test_a_hang(self):
        self.assert_clients_outlive(lambda: os.kill(int(service("MainPID")), signal.SIGSTOP))

    def test_a_client_starts_a_stopped_service(self):
        call("systemctl", "stop", "gemmd.service")
        self.assertEqual(self.gemmd.Connection(timeout=PATIENCE_S).device.name, "gpu:0")

    def test_a_reload_takes_a_good_config_and_refuses_a_bad_one(self):
        self.addCleanup(CONFIG.write_text, WITH_SIMULATOR)
        CONFIG.write_text(WITH_SIMULATOR + "bench_log: yes\n")
        call("systemctl", "reload", "gemmd")
        CONFIG.write_text(WITH_SIMULATOR + "bench_lug: no\n")
        call("systemctl", "reload", "gemmd", status=1)
        self.assert_computes()
        call("journalctl", "--sync")
        self.assertRegex(journal(), "(?s)gemmd.yaml:4: .*bench_log.*gemmctl bench")

    def test_tuning_results_are_stored(self):
        call("gemmctl", "retune", "--device=cpu", "-m", "8", "-n", "8", "-k", "8")
        call("systemctl", "restart", "gemmd")
        self.assertIn("m=8 n=8 k=8", call("gemmctl", "tuning", "list"))


if __name__ == "__main__":
    unittest.main()
