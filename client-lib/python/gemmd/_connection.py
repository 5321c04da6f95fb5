"""Connections, and the one that a process uses unless it is told otherwise."""

import os
import threading
import weakref
from typing import Any, NamedTuple

from . import _abi
from ._handles import Link


class Device(NamedTuple):
    name: str
    runtime: str
    architecture: str
    model: str
    uuid: str
    compute_units: int
    memory_bytes: int


class Connection:
    """A connection to one device, for any number of threads.

    `timeout` is the seconds to wait for the daemon's first answer, and `recovery` for one that has
    gone to come back. What is left out comes from the environment, as for the C library. It ends
    when nothing refers to it any more, its arrays included.
    """

    def __init__(
        self,
        socket: str | os.PathLike[str] | None = None,
        *,
        device: str | None = None,
        name: str | None = None,
        timeout: float | None = None,
        recovery: float | None = None,
    ) -> None:
        options = _abi.ConnectOptions(
            socket=_abi.text(None if socket is None else os.fspath(socket)),
            device=_abi.text(device),
            name=_abi.text(name),
            timeout_ms=_abi.milliseconds(timeout),
            recovery_ms=_abi.NO_RECOVERY if recovery == 0 else _abi.milliseconds(recovery),
        )
        self._link = Link(options)
        self._idle_stages: list[Any] = []  # a call borrows one, so threads never share them
        _connections.add(self)

    @property
    def device(self) -> Device:
        info = _abi.DeviceInfo()
        self._link.check(_abi.get_device(self._link.id, info))
        members: list[Any] = [getattr(info, name) for name in Device._fields]
        return Device._make(m.decode(errors="replace") if type(m) is bytes else m for m in members)


_connections: weakref.WeakSet[Connection] = weakref.WeakSet()
_default: Connection | None = None
_default_lock = threading.Lock()


def default_connection() -> Connection:
    """Made at its first use, and again after a fork or once it has been lost."""
    global _default
    if _default is not None and not _default._link.was_interrupted:
        return _default
    with _default_lock:
        if _default is None or _default._link.has_ended():
            _default = Connection()
        return _default


def _start_afresh() -> None:
    global _default, _default_lock
    _default, _default_lock = None, threading.Lock()
    # The windows are shared with the parent, whose calls a copy into them would spoil.
    for connection in _connections:
        connection._idle_stages.clear()


os.register_at_fork(after_in_child=_start_afresh)
