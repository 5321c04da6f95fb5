"""The library's statuses as exceptions."""

from . import _abi
from ._abi import Status


class Error(Exception):
    """The daemon or its library refused, or failed."""


class InvalidError(Error, ValueError):
    """The request breaks a rule, and has changed nothing."""


class NotFoundError(Error, LookupError):
    """Nothing of that name is published for this user."""


class OutOfMemoryError(Error, MemoryError):
    """Memory or descriptors ran out, or one of the daemon's limits was reached."""


class NoDaemonError(Error, ConnectionError):
    """Nothing answers on the socket."""


class NoDeviceError(Error):
    """The device is absent or unusable."""


class ConnectionLostError(Error, ConnectionError):
    """The daemon or its worker stopped. The outputs of unfinished requests are undefined."""


class LostError(Error):
    """The array or sequence could not be restored after the daemon restarted."""


class DeniedError(Error, PermissionError):
    """The daemon does not let this user do that."""


class CancelledError(Error):
    """The request was not run, because an earlier one of its queue failed."""


class TimedOutError(Error, TimeoutError):
    """What was awaited has not happened yet."""


class ForkedError(Error):
    """The object was inherited from the parent process, and only that can use it."""


_CLASSES: dict[int, type[Error]] = {
    Status.PENDING: TimedOutError,
    Status.INVALID: InvalidError,
    Status.OUT_OF_BOUNDS: InvalidError,
    Status.UNSUPPORTED: InvalidError,
    Status.BAD_HANDLE: LostError,  # objects keep their handles, so only a restart can take one
    Status.NO_MEMORY: OutOfMemoryError,
    Status.LIMIT: OutOfMemoryError,
    Status.CANCELLED: CancelledError,
    Status.NO_DAEMON: NoDaemonError,
    Status.NO_DEVICE: NoDeviceError,
    Status.INTERRUPTED: ConnectionLostError,
    Status.DENIED: DeniedError,
    Status.LOST: LostError,
}


def error_for(status: int, is_about_name: bool = False) -> Error:
    """Must come before this thread's next call of the library."""
    if status == Status.FORKED:
        return ForkedError(
            "this object belongs to the parent process; after a fork, make arrays, queues and "
            "connections anew, or open published arrays"
        )
    is_missing = is_about_name and status == Status.BAD_HANDLE
    kind = NotFoundError if is_missing else _CLASSES.get(status, Error)
    return kind(_abi.last_error().decode(errors="replace"))
