"""with_daemon runs these tests, and says where its daemon and the build are."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import ml_dtypes  # noqa: F401 (teaches NumPy the names of its types)
import numpy as np
import pytest

BUILD = Path(os.environ["GEMMD_BUILD"])
PACKAGE = Path(__file__).parents[2] / "client-lib/python"

os.environ["GEMMD_LIBRARY"] = str(BUILD / "lib/libgemmd.so")
os.environ["PYTHONPATH"] = str(PACKAGE)
sys.path.insert(0, str(PACKAGE))


@pytest.fixture
def integers():
    """Makes arrays whose products are exact in every type."""
    random = np.random.default_rng(0)

    def make(shape, dtype=np.float32):
        values = random.integers(-3, 4, shape)
        if np.dtype(dtype).kind == "c":
            values = values + 1j * random.integers(-3, 4, shape)
        return values.astype(dtype)

    return make


@pytest.fixture(scope="session")
def gemmctl():
    def run(*arguments):
        command = [BUILD / "bin/gemmctl", *arguments, "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    return run


@pytest.fixture
def stats(gemmctl):
    name = next(d["name"] for d in gemmctl("devices")["devices"] if d["default"])
    return lambda counter: gemmctl("stats", "--device", name)["devices"][0][counter]


class OwnDaemon:
    """One like with_daemon's, for a test to stop or kill."""

    def __init__(self, folder, gemmctl):
        self.folder, self.socket, self.gemmctl = folder, folder / "socket", gemmctl
        self.start()

    def start(self):
        config = Path(os.environ["GEMMD_SOCKET"]).with_name("config.yaml")
        options = "--config", config, "--socket", self.socket, "--state-dir", self.folder
        self.process = subprocess.Popen([BUILD / "bin/gemmd", *options])
        while self.process.poll() is None:
            try:
                return self.worker()
            except subprocess.CalledProcessError:
                time.sleep(0.01)
        raise AssertionError("the daemon did not start")

    def worker(self):
        devices = self.gemmctl("devices", "--socket", self.socket)["devices"]
        return next(device["worker_pid"] for device in devices if device["default"])

    @contextlib.contextmanager
    def paused(self):
        worker = self.worker()
        os.kill(worker, signal.SIGSTOP)
        try:
            threads = list(Path(f"/proc/{worker}/task").glob("*/status"))
            while not all("\nState:\tT" in thread.read_text() for thread in threads):
                time.sleep(0.001)
            yield
        finally:
            os.kill(worker, signal.SIGCONT)

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture
def own_daemon(tmp_path_factory, gemmctl):
    daemon = OwnDaemon(tmp_path_factory.mktemp("d"), gemmctl)
    yield daemon
    daemon.stop()
