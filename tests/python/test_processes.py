"""Threads, processes, and a daemon that goes away."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

ONES = np.ones((4, 4), np.float32)

# NumPy's BLAS has threads, which newer Pythons warn of at each fork.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def test_threads_do_not_mix_their_data():
    def work(number):
        return all((gemmd.matmul(number * ONES, ONES) == 4 * number).all() for _ in range(100))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))


def test_a_call_releases_the_gil(own_daemon):
    """The worker is stopped, so only this thread can let the other's call end."""
    connection, results = gemmd.Connection(own_daemon.socket), []
    gemmd.matmul(ONES, ONES, on=connection)
    thread = threading.Thread(
        target=lambda: results.append(gemmd.matmul(ONES, ONES, on=connection))
    )
    with own_daemon.paused():
        thread.start()
        time.sleep(0.2)
        assert not results
    thread.join()
    assert_array_equal(results, [ONES @ ONES])


def times_weights(number, weights):
    return gemmd.matmul(number * ONES, weights)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_shares_published_weights_and_returns_errors(integers, method):
    w = integers((4, 6))
    weights = gemmd.publish(f"pool-{method}", w)
    times_weights(1, weights[:, 2:])
    with multiprocessing.get_context(method).Pool(2) as pool:
        results = pool.starmap(times_weights, [(i, weights[:, 2:]) for i in range(6)])
        with pytest.raises(gemmd.NotFoundError, match="absent"):
            pool.apply(gemmd.open_published, ("absent",))
    assert_array_equal(results, [i * ONES @ w[:, 2:] for i in range(6)])


def test_a_child_cannot_use_or_harm_what_it_inherits():
    connection = gemmd.Connection()
    array = gemmd.to_device(ONES, on=connection)
    gemmd.matmul(ONES, array)
    window = np.asarray(connection._idle_stages[0].window)
    before = window.copy()

    def child():
        for call in array.numpy, lambda: gemmd.matmul(2 * ONES, array):
            with pytest.raises(gemmd.ForkedError, match="parent process"):
                call()

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0
    assert_array_equal(window, before)
    assert_array_equal(gemmd.matmul(ONES, array), ONES @ ONES)


def test_connecting(tmp_path, gemmctl):
    with pytest.raises(gemmd.NoDaemonError, match=str(tmp_path)):
        gemmd.Connection(tmp_path / "absent")
    with pytest.raises(gemmd.NoDeviceError, match="gpu:77"):
        gemmd.Connection(device="gpu:77")
    connection = gemmd.Connection(device="cpu", name="a name")
    assert connection.device[:2] == ("cpu", "cpu")
    assert "a name" in str(gemmctl("clients"))


LOSING_PROGRAM = """
import gemmd
for _ in range(3):
    try:
        print(gemmd.matmul([2.0], [3.0]), flush=True)
    except gemmd.Error as error:
        print(type(error).__name__, flush=True)
    input()
print(gemmd.matmul([2.0], [4.0]))
"""


def test_the_default_connection_is_made_again_once_lost(own_daemon):
    with subprocess.Popen(
        [sys.executable, "-B", "-c", LOSING_PROGRAM],
        env={**os.environ, "GEMMD_SOCKET": str(own_daemon.socket), "GEMMD_RECOVERY_MS": "0"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as program:
        lines = []
        for step in own_daemon.stop, lambda: None, own_daemon.start:
            lines.append(program.stdout.readline().strip())
            step()
            print(file=program.stdin, flush=True)
        lines.append(program.stdout.read().strip())
    assert lines == ["6.0", "ConnectionLostError", "NoDaemonError", "8.0"]


def test_arrays_outlive_a_restart_unless_they_are_published(own_daemon):
    patient = gemmd.Connection(own_daemon.socket, recovery=60)
    hasty = gemmd.Connection(own_daemon.socket, recovery=0)
    array, published = gemmd.to_device(ONES, on=patient), gemmd.publish("w", ONES, on=patient)
    own_daemon.stop()
    own_daemon.start()
    assert_array_equal(gemmd.matmul(ONES, array), ONES @ ONES)
    with pytest.raises(gemmd.LostError):
        gemmd.matmul(ONES, published)
    with pytest.raises(gemmd.ConnectionLostError):
        gemmd.matmul(ONES, ONES, on=hasty)


def queued_product(weights):
    queue = gemmd.Queue(weights.connection)
    return gemmd.matmul(weights, weights, on=queue).numpy()


@pytest.mark.parametrize("use", [gemmd.DeviceArray.numpy, lambda w: ONES @ w, queued_product])
def test_a_lost_array_says_so_from_the_first_call(own_daemon, use):
    """Having been made before, the call reaches the new worker before anything else does."""
    weights = gemmd.publish("w", ONES, on=gemmd.Connection(own_daemon.socket, recovery=60))
    use(weights)
    own_daemon.stop()
    own_daemon.start()
    for _ in range(2):
        with pytest.raises(gemmd.LostError):
            use(weights)


def test_a_connections_helper_thread_ends_with_it():
    def threads():
        return set(os.listdir("/proc/self/task"))

    before = threads()
    array = gemmd.open_or_load("helped", 1, np.float32, lambda: [1], on=gemmd.Connection())
    assert threads() - before
    del array
    deadline = time.monotonic() + 60
    while threads() - before:
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_the_default_connection_stays_if_it_has_recovered():
    connection = gemmd.default_connection()
    with pytest.raises(gemmd.ConnectionLostError):
        connection._link.check(gemmd._abi.Status.INTERRUPTED)
    assert gemmd.default_connection() is connection
