"""For tests that start daemons of their own, with a config that they change."""

import os
import subprocess
from typing import Optional

from harness import DAEMON_FOLDER, Case, command, run, wait_for


class OwnDaemon(Case):
    def setUp(self) -> None:
        super().setUp()
        self.socket = os.path.join(self.folder, "socket")
        self.log = os.path.join(self.folder, "log")
        self.environment = {**os.environ, "GEMMD_SOCKET": self.socket}
        self.configure("")

    def configure(self, lines: str) -> None:
        """The lines come first, and take the place of with_daemon's for the same keys."""
        keys = {line.split(":")[0] for line in lines.splitlines()}
        with open(os.path.join(DAEMON_FOLDER, "config.yaml"), encoding="utf-8") as file:
            usual = [line for line in file if line.split(":")[0] not in keys]
        self.config = self.write("config.yaml", lines + "".join(usual))

    def daemon_command(self) -> list[str]:
        places = ["--socket", self.socket, "--state-dir", self.folder]
        return command("bin/gemmd", "--config", self.config, *places)

    def adopt(self, process: subprocess.Popen) -> subprocess.Popen:
        self.addCleanup(lambda: process.poll() is None and self.stop(process))
        return process

    def launch(self, more: Optional[dict] = None) -> subprocess.Popen:
        with open(self.log, "ab") as log:
            daemon = subprocess.Popen(
                self.daemon_command(), stderr=log, env={**os.environ, **(more or {})}
            )
        self.adopt(daemon)
        wait_for(lambda: run("bin/gemmctl", "devices", "--socket", self.socket).returncode == 0)
        return daemon

    def gemmctl(self, *arguments: object, **options: object) -> str:
        return super().gemmctl(*arguments, **{"env": self.environment, **options})

    def logged(self) -> str:
        with open(self.log, encoding="utf-8") as file:
            return file.read()

    def assert_computes(self) -> None:
        result = run("examples/first_matmul", env=self.environment)
        self.assertEqual(result.stdout, "19 22\n43 50\n", result.stderr)

    def need_namespaces(self) -> list[str]:
        """The start of a command line that runs the rest with mounts of its own."""
        prefix = ["unshare", *(["--map-root-user"] if os.geteuid() else []), "--mount"]
        trial = [*prefix, "--pid", "--ipc", "--net", "--fork", "mount", "-t", "tmpfs", "t", "/mnt"]
        if subprocess.run(trial, capture_output=True, check=False).returncode != 0:
            self.skipTest("this user may not make namespaces")
        return prefix
