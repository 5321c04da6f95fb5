"""Keeps Ctrl-C working while the library waits for the daemon.

Python handles signals only in its main thread, and not during a call of C. So the main thread
gives each call that has no timeout to a helper thread, and waits for that in Python. If the wait
is interrupted, the call is abandoned: it goes on, and the connection's later calls wait for it.
"""

import _thread
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

T = TypeVar("T")

# Every wait comes back this often, since a signal may have been delivered to another thread.
SLICE_S = 0.1

# The longest wait for a cleanup, which can as well finish later.
CLEANUP_S = 1.0


class Job(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.is_done = False
        self._work = [work]
        self._results: list[T] = []
        self._errors: list[BaseException] = []
        self._running = threading.Lock()
        self._running.acquire()

    def run(self) -> None:
        try:
            self._results.append(self._work.pop()())
        except BaseException as error:
            self._errors.append(error)
        self.is_done = True
        self._running.release()

    def wait(self, timeout: float = math.inf) -> None:
        deadline = time.monotonic() + timeout
        while not self.is_done and time.monotonic() < deadline:
            self._running.acquire(timeout=SLICE_S)

    def result(self) -> T:
        """Hands it over, so that the helper's reference to the job keeps no array alive."""
        self.wait()
        if self._errors:
            raise self._errors.pop()
        return self._results.pop()


def _serve(jobs: SimpleQueue[Job[Any] | None]) -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    while job := jobs.get():
        job.run()
        del job  # or its result would live until the next


def _repeat_ctrl_c(main_thread: int) -> None:
    """A little later, when the destructor in which it would have been ignored has returned."""
    time.sleep(SLICE_S)
    signal.pthread_kill(main_thread, signal.SIGINT)


class Helper:
    """A thread that runs jobs in order. It ends with this object, and never delays the exit."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Job[Any] | None] = SimpleQueue()
        self._process = os.getpid()
        self.backlog: Job[object] | None = None  # ends after all that has been abandoned
        # Unlike threading's start(), this does not wait, and so cannot be interrupted halfway.
        _thread.start_new_thread(_serve, (self._jobs,))

    def __del__(self) -> None:
        self._jobs.put(None)

    def _is_running(self) -> bool:
        return self._process == os.getpid() and not sys.is_finalizing()

    def _is_needed(self) -> bool:
        return threading.get_ident() == threading.main_thread().ident and self._is_running()

    def start(self, work: Callable[[], T]) -> Job[T]:
        job = Job(work)
        self._jobs.put(job)
        return job

    def abandon(self, work: Callable[[], object] = lambda: None) -> None:
        """Makes later calls wait for this work, and for all that was started before it."""
        if self._is_running():
            self.backlog = self.start(work)

    def await_backlog(self) -> None:
        if (backlog := self.backlog) and self._is_running():
            backlog.wait()
        if self.backlog is backlog:
            self.backlog = None

    def call(self, work: Callable[[], T]) -> T:
        self.await_backlog()
        if not self._is_needed():
            return work()
        try:
            job = self.start(work)
            job.wait()
        except BaseException:
            self.abandon()
            raise
        return job.result()

    def clean_up(self, work: Callable[[], object]) -> None:
        """For a destructor, which must neither hang nor swallow a KeyboardInterrupt."""
        if self.backlog and not self.backlog.is_done:
            self.abandon(work)
        elif self._is_needed():
            self._await_cleanup(work)
        else:
            work()

    def _await_cleanup(self, work: Callable[[], object]) -> None:
        try:
            job = self.start(work)
            job.wait(CLEANUP_S)
            if not job.is_done:
                self.abandon()
        except KeyboardInterrupt:
            self.abandon()
            _thread.start_new_thread(_repeat_ctrl_c, (threading.get_ident(),))
