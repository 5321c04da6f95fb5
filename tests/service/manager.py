"""A fake of systemd's side of sd_listen_fds(3) and sd_notify(3), with a descriptor store."""

import contextlib
import fcntl
import os
import socket
import subprocess
import threading
from collections.abc import Iterator
from typing import Optional

from harness import PATIENCE_S

FIRST_FD = 3


class Manager:
    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, "socket")
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(self.path)
        self.listener.listen()
        self.notify_path = os.path.join(folder, "notify")
        self.inbox = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.inbox.bind(self.notify_path)
        self.messages: list[dict[str, str]] = []
        self.store: list[tuple[str, int]] = []
        self.caught_up = threading.Semaphore(0)
        self.reader = threading.Thread(target=self.read_messages)
        self.reader.start()

    def read_messages(self) -> None:
        while True:
            text, fds, _, _ = socket.recv_fds(self.inbox, 4096, 8)
            if text == b"end":
                return
            if text == b"catch up":
                self.caught_up.release()
            else:
                self.obey(dict(line.split("=", 1) for line in text.decode().splitlines()), fds)

    def obey(self, message: dict[str, str], fds: list[int]) -> None:
        if "FDSTOREREMOVE" in message:
            self.discard(message["FDNAME"])
        # One that is polled may be dropped at any time, as a GPU's is.
        elif "FDSTORE" in message and message.get("FDPOLL") == "0":
            self.store += [(message["FDNAME"], fd) for fd in fds]
        self.messages.append(message)

    def discard(self, name: str) -> None:
        for entry in [entry for entry in self.store if entry[0] == name]:
            self.store.remove(entry)
            os.close(entry[1])

    def post(self, text: bytes) -> None:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.sendto(text, self.notify_path)

    def catch_up(self) -> None:
        self.post(b"catch up")
        assert self.caught_up.acquire(timeout=PATIENCE_S)

    @contextlib.contextmanager
    def unreachable(self) -> Iterator[None]:
        os.rename(self.notify_path, self.notify_path + ".away")
        try:
            yield
        finally:
            os.rename(self.notify_path + ".away", self.notify_path)

    def heard(self, key: str) -> list[str]:
        self.catch_up()
        return [message[key] for message in self.messages if key in message]

    def stored_names(self) -> list[str]:
        self.catch_up()
        return [name for name, _ in self.store]

    def start(self, argv: list[str], log: str, more: Optional[dict] = None) -> subprocess.Popen:
        self.catch_up()
        self.messages.clear()
        passed = [("gemmd.socket", self.listener.fileno()), *reversed(self.store)]
        environment = {
            **os.environ,
            "NOTIFY_SOCKET": self.notify_path,
            "LISTEN_FDS": str(len(passed)),
            "LISTEN_FDNAMES": ":".join(name for name, _ in passed),
            **(more or {}),
        }

        def line_up() -> None:
            beyond = FIRST_FD + len(passed)
            copies = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, beyond) for _, fd in passed]
            for place, fd in enumerate(copies, FIRST_FD):
                os.dup2(fd, place)

        with open(log, "ab") as file:
            return subprocess.Popen(
                ["sh", "-c", 'LISTEN_PID=$$ exec "$@"', "sh", *argv],
                env=environment, preexec_fn=line_up, close_fds=False, stderr=file,
            )

    def close(self) -> None:
        self.post(b"end")
        self.reader.join()
        for name, _ in list(self.store):
            self.discard(name)
        self.inbox.close()
        self.listener.close()
