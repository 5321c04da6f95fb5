"""Ctrl-C ends every wait, and what it interrupts harms no later call."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

EYE = np.eye(4, dtype=np.float32)
LARGE = np.ones(1 << 16, np.float32)


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


@pytest.fixture(autouse=True)
def usual_handler():
    """A shell has its background jobs ignore the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupt(call):
    """The call must not end by itself. On a slow machine the signal may come before it waits."""
    timer = threading.Timer(0.05, press_ctrl_c)
    try:
        timer.start()
        call()
    except KeyboardInterrupt:
        return
    finally:
        timer.cancel()
    pytest.fail("the call returned")


class Program:
    """Has made each call once, so that a repeat waits for its result and not for a plan."""

    def __init__(self, socket):
        self.socket, self.on = socket, gemmd.Connection(socket)
        self.x, self.y = gemmd.to_device(EYE, on=self.on), gemmd.zeros((4, 4), on=self.on)
        self.large = gemmd.to_device(LARGE, on=self.on)
        self.queue, self.sequence = gemmd.Queue(self.on), gemmd.Sequence(self.on)
        for on in self.queue, self.sequence:
            gemmd.matmul(self.x, self.x, out=self.y, on=on)
        self.queue.wait()
        self.sequence.replay()
        gemmd.matmul(EYE, self.x)

    def fill_the_queue(self):
        while True:
            gemmd.matmul(self.x, self.x, out=self.y, on=self.queue)

    def drop_an_array(self):
        del self.large
        time.sleep(600)


CALLS = {
    "connect": lambda p: gemmd.Connection(p.socket, timeout=600),
    "allocate": lambda p: gemmd.zeros(4, on=p.on),
    "plan": lambda p: gemmd.softmax(p.x, out=p.y),
    "run": lambda p: gemmd.matmul(2 * EYE, p.x),
    "read": lambda p: p.x.numpy(),
    "write": lambda p: p.y.write(7),
    "read much": lambda p: p.large.numpy(),
    "write much": lambda p: p.large.write(7),
    "make a queue": lambda p: gemmd.Queue(p.on),
    "submit": Program.fill_the_queue,
    "replay": lambda p: p.sequence.replay(),
    "publish": lambda p: gemmd.publish("a", p.x),
    "open": lambda p: gemmd.open_published("b", on=p.on),
    "load": lambda p: gemmd.open_or_load("c", 1, "float32", pytest.fail, on=p.on),
    "unpublish": lambda p: gemmd.unpublish("d", on=p.on),
    "free": Program.drop_an_array,
}


@pytest.mark.filterwarnings("error")  # which is how pytest reports what a destructor swallowed
def test_each_call_to_a_stopped_worker_can_be_interrupted(own_daemon):
    programs = [Program(own_daemon.socket) for _ in CALLS]
    with own_daemon.paused():
        for call, program in zip(CALLS.values(), programs, strict=True):
            interrupt(lambda: call(program))  # noqa: B023
    for program in programs:
        assert_array_equal(gemmd.matmul(3 * EYE, program.x), 3 * EYE)
        program.queue.wait()


@pytest.mark.parametrize("size", [4, LARGE.size])
def test_an_interrupted_write_does_not_overtake_a_later_one(own_daemon, size):
    array = gemmd.to_device(LARGE[:size], on=gemmd.Connection(own_daemon.socket))
    with ThreadPoolExecutor(1) as pool, own_daemon.paused():
        interrupt(lambda: array.write(2))
        later = pool.submit(array.write, 3)
        interrupt(array.numpy)
    later.result()
    assert_array_equal(array.numpy(), 3)


def test_waiting_for_a_restart_can_be_interrupted(own_daemon):
    array = gemmd.to_device(EYE, on=gemmd.Connection(own_daemon.socket, recovery=600))
    own_daemon.stop()
    interrupt(lambda: array @ array)
    own_daemon.start()
    assert_array_equal(array.numpy(), EYE)


def test_an_interrupted_program_exits_while_the_worker_is_stopped(own_daemon):
    program = (
        "import gemmd; x = gemmd.zeros((4, 4)); others = [x @ x for _ in range(9)]\n"
        "print(flush=True); input(); print(flush=True); x @ x"
    )
    with subprocess.Popen(
        [sys.executable, "-B", "-c", program],
        env={**os.environ, "GEMMD_SOCKET": str(own_daemon.socket)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        process.stdout.readline()
        with own_daemon.paused():
            print(file=process.stdin, flush=True)
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[1].endswith("KeyboardInterrupt\n")


@contextlib.contextmanager
def failing_loader(name):
    """Another client is loading the name, and gives up when the yielded event is set."""
    has_begun, gives_up = threading.Event(), threading.Event()

    def load():
        has_begun.set()
        gives_up.wait()
        raise EOFError

    with ThreadPoolExecutor(1) as pool:
        on = gemmd.Connection()
        loader = pool.submit(gemmd.open_or_load, name, 1, "float32", load, on=on)
        has_begun.wait()
        try:
            yield gives_up
        finally:
            gives_up.set()
        assert isinstance(loader.exception(), EOFError)


def test_waiting_for_a_loader_can_be_interrupted():
    with failing_loader("slow"):
        interrupt(lambda: gemmd.open_published("slow"))
        interrupt(lambda: gemmd.open_or_load("slow", 1, "float32", pytest.fail, keep=True))
        assert gemmd.amax([-2.0]) == 2
    assert gemmd.open_or_load("slow", 1, "float32", lambda: [5]).numpy() == 5


def test_ctrl_c_as_a_waiter_takes_over_publishes_nothing():
    def press_and_give_up():
        press_ctrl_c()
        gives_up.set()

    def wait():
        threading.Timer(0.05, press_and_give_up).start()
        gemmd.open_or_load("taken", 1, "float32", lambda: [1], keep=True)

    with failing_loader("taken") as gives_up, pytest.raises(KeyboardInterrupt):
        wait()
    assert gemmd.open_or_load("taken", 1, "float32", lambda: [5]).numpy() == 5


def test_a_loader_runs_in_the_callers_thread_and_can_be_interrupted():
    def load():
        assert threading.current_thread() is threading.main_thread()
        press_ctrl_c()
        time.sleep(600)

    with pytest.raises(KeyboardInterrupt):
        gemmd.open_or_load("own", 1, "float32", load, keep=True)
    assert gemmd.open_or_load("own", 1, "float32", lambda: [5]).numpy() == 5
