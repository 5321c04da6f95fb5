"""What gemmctl's tests share. with_daemon runs them, and says where the daemon and programs are."""

import json
import os
import subprocess
import tempfile
import time
import unittest

BUILD = os.environ["GEMMD_BUILD"]
DEVICE = os.environ.get("GEMMD_TEST_DEVICE", "cpu")
DAEMON_FOLDER = os.path.dirname(os.environ["GEMMD_SOCKET"])
PATIENCE_S = 60

# It would make gemmctl cut its tables.
os.environ.pop("COLUMNS", None)


def command(program, *arguments):
    return [os.path.join(BUILD, program), *map(str, arguments)]


def run(program, *arguments, **options):
    return subprocess.run(
        command(program, *arguments), capture_output=True, encoding="utf-8", check=False, **options
    )


def bench_rows(output):
    """Each pair of a header line and a value line, as a dict."""
    lines = output.splitlines()
    return [
        dict(zip(header.split(":", 1)[1].split(","), values.strip().split(",")))
        for header, values in zip(lines, lines[1:])
        if header.startswith("[")
    ]


def wait_for(find):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := find()):
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.01)
    return found


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = folder.name

    def write(self, name, contents):
        path = os.path.join(self.folder, name)
        with open(path, "wb") as file:
            file.write(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def gemmctl(self, *arguments, status=0, **options):
        """Its output, or if it is to fail, its errors."""
        result = run("bin/gemmctl", *arguments, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        # A sanitizer's exit status is 1 too.
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error")
        return result.stderr if status else result.stdout

    def json(self, *arguments, **options):
        return json.loads(self.gemmctl(*arguments, "--json", **options))

    def default_device(self):
        return next(d for d in self.json("devices")["devices"] if d["default"])

    def default_stats(self, *arguments):
        name = self.default_device()["name"]
        return self.json("stats", "--device", name, *arguments)["devices"][0]

    def start_own_daemon(self):
        """One like with_daemon's, with an empty store. It logs to the file `log` in self.folder."""
        socket = os.path.join(self.folder, "socket")
        config = os.path.join(DAEMON_FOLDER, "config.yaml")
        with open(os.path.join(self.folder, "log"), "wb") as log:
            daemon = subprocess.Popen(
                command(
                    "bin/gemmd", "--config", config, "--socket", socket, "--state-dir", self.folder
                ),
                stderr=log,
            )
        self.addCleanup(self.stop, daemon)
        wait_for(lambda: run("bin/gemmctl", "devices", "--socket", socket).returncode == 0)
        return daemon, socket

    def stop(self, daemon):
        daemon.terminate()
        self.assertEqual(daemon.wait(), 0)
