"""Queues, events and sequences."""

from concurrent import futures

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

EYE = np.eye(4, dtype=np.float32)


def test_a_queue_runs_in_order():
    queue, x, twice = gemmd.Queue(), gemmd.to_device(EYE), gemmd.to_device(2 * EYE)
    queue.wait()
    for _ in range(10):
        x = gemmd.matmul(x, twice, on=queue)
    queue.wait()
    assert_array_equal(x.numpy(), 1024 * EYE)


def test_a_queue_returns_at_once_and_its_wait_can_time_out(own_daemon):
    connection = gemmd.Connection(own_daemon.socket)
    queue, x = gemmd.Queue(connection), gemmd.to_device(2 * EYE, on=connection)
    y = gemmd.zeros((4, 4), on=connection)
    gemmd.matmul(x, x, out=y, on=queue)  # makes the plan, which needs an answer
    queue.wait()
    y.write(0)
    with own_daemon.paused():
        gemmd.matmul(x, x, out=y, on=queue)
        assert not queue.event().done()
        with pytest.raises(gemmd.TimedOutError):
            queue.wait(0.15)
    queue.wait()
    assert queue.event().done()
    assert_array_equal(y.numpy(), 4 * EYE)


def test_a_failure_cancels_what_follows_until_it_is_seen():
    queue, x, y = gemmd.Queue(), gemmd.to_device(EYE), gemmd.zeros((4, 4))
    gemmd.matmul(x, x, out=x, on=queue)
    failed = queue.event()
    gemmd.matmul(x, x, out=y, on=queue)
    with pytest.raises(gemmd.CancelledError, match="overlap"):
        queue.wait()
    with pytest.raises(gemmd.InvalidError, match="overlap"):
        failed.done()
    assert not y.numpy().any()
    gemmd.matmul(x, x, out=y, on=queue)
    queue.wait()
    assert_array_equal(y.numpy(), EYE)


def test_a_dropped_queues_failure_is_raised_by_the_arrays_that_it_left_unwritten():
    queue, x = gemmd.Queue(), gemmd.to_device(EYE)
    before = gemmd.transform(x, alpha=2, on=queue)
    gemmd.matmul(x, x, out=x, on=queue)
    after = gemmd.transform(before, on=queue)
    del queue
    assert_array_equal(before.numpy(), 2 * EYE)
    with pytest.raises(gemmd.CancelledError, match="overlap"):
        after.numpy()
    with pytest.raises(gemmd.InvalidError, match="overlap"):
        gemmd.amax(x)
    assert_array_equal(x.numpy(), EYE)


def test_an_event_orders_two_queues():
    first, second = gemmd.Queue(), gemmd.Queue()
    total, eye, copy = gemmd.zeros((4, 4)), gemmd.to_device(EYE), gemmd.zeros((4, 4))
    gemmd.matmul(total, eye, out=copy, on=second)
    second.after(first.event())
    for _ in range(200):
        gemmd.matmul(eye, eye, c=total, out=total, on=first)
    second.after(first.event())
    gemmd.matmul(total, eye, out=copy, on=second)
    second.wait()
    assert_array_equal(copy.numpy(), 200 * EYE)


def test_a_replay_reads_what_its_arrays_hold_by_then():
    sequence, x = gemmd.Sequence(), gemmd.zeros((4, 4), host=True)
    y = gemmd.matmul(gemmd.matmul(x, x, on=sequence), gemmd.to_device(EYE), alpha=3, on=sequence)
    for number in 1, 2, 3:
        x.mapped()[...] = number * EYE
        sequence.replay()
        assert_array_equal(y.numpy(), 3 * number**2 * EYE)


def test_placeholders_are_bound_for_each_replay():
    sequence, queue, twice = gemmd.Sequence(), gemmd.Queue(), gemmd.to_device(2 * EYE)
    source, target = sequence.placeholder((4, 4)), sequence.placeholder((4, 4))
    gemmd.matmul(source[2:], twice, out=target[:2], on=sequence)
    arrays = gemmd.to_device([EYE, 3 * EYE, 0 * EYE, 0 * EYE])
    for i in 0, 1:
        sequence.replay({source: arrays[i], target: arrays[i + 2]}, on=queue)
    queue.wait()
    assert_array_equal(arrays[2:, :2].numpy(), [2 * EYE[2:], 6 * EYE[2:]])
    assert_array_equal((arrays[0, 2:] @ twice).numpy(), 2 * EYE[2:])


def attention(x, w, matmul, softmax, out):
    tokens = x.shape[0]

    def heads(array):
        return array.reshape(tokens, 2, 4).transpose(1, 0, 2)

    qkv = matmul(x, w)
    q, k, v = (heads(qkv.reshape(tokens, 3, 8)[:, i]) for i in range(3))
    matmul(softmax(matmul(q, k.mT)), v, out=heads(out))


def test_one_recording_serves_every_length(integers):
    sequence, w, result = gemmd.Sequence(), integers((8, 24)) / 4, gemmd.zeros((16, 8))
    tokens = sequence.length(16)
    x = sequence.placeholder((tokens, 8))
    attention(
        x,
        gemmd.publish("attention", w),
        lambda *arguments, **options: gemmd.matmul(*arguments, **options, on=sequence),
        lambda scores: gemmd.softmax(scores, on=sequence),
        result[:tokens],
    )
    for count in 5, 16, 1:
        given, expected = integers((count, 8)) / 4, np.full((16, 8), 7, np.float32)
        result.write(7)
        sequence.replay({x: gemmd.to_device(given), tokens: count})
        attention(
            given,
            w,
            np.matmul,
            lambda s: np.exp(s) / np.exp(s).sum(-1)[..., None],
            expected[:count],
        )
        assert_allclose(result.numpy(), expected, 1e-4, 1e-4)


def test_mistakes_in_recording():
    sequence, other, w = gemmd.Sequence(), gemmd.Sequence(), gemmd.to_device(EYE)
    length, x = sequence.length(4), sequence.placeholder((4, 4))
    for call, error, words in [
        (lambda: gemmd.matmul(w, EYE, on=sequence), TypeError, "takes only device arrays"),
        (lambda: gemmd.matmul(x, w), ValueError, "only in its own sequence"),
        (lambda: gemmd.matmul(w[:length], w), ValueError, "only in its own sequence"),
        (lambda: gemmd.matmul(x, w, on=other), ValueError, "another sequence"),
        (lambda: gemmd.matmul(w[:length], w, on=other), ValueError, "another sequence"),
        (lambda: gemmd.matmul(w, w[:length], on=sequence), ValueError, "shapes disagree"),
        (lambda: w[1:length], IndexError, r"only as \[:length\]"),
        (lambda: w[:length].reshape(16), ValueError, "keep each Length"),
        (lambda: [other.length(1) for _ in range(65)], ValueError, "at most 64"),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_mistakes_in_replaying():
    sequence, w = gemmd.Sequence(), gemmd.to_device(EYE)
    length = sequence.length(4)
    x = sequence.placeholder((length, 4))
    y = gemmd.matmul(x, w, on=sequence)
    for bindings, error, words in [
        ({x: w}, ValueError, r"nothing for Length\(4\)"),
        ({x: w, length: 5}, ValueError, "cannot be 5"),
        ({x: w[:2], length: 3}, ValueError, "does not fit"),
        ({x: w.T, length: 4}, ValueError, "does not fit"),
        ({x: gemmd.zeros((4, 4), "i4"), length: 4}, ValueError, "does not fit"),
        ({x: EYE, length: 4}, TypeError, "takes a DeviceArray"),
        ({x: w, length: 4, w: w}, ValueError, "no placeholder or Length"),
    ]:
        with pytest.raises(error, match=words):
            sequence.replay(bindings)
    sequence.replay({x: w[1:], length: 3})
    assert_array_equal(y[:3].numpy(), EYE[1:])
    with pytest.raises(ValueError, match="no longer change"):
        gemmd.matmul(x, w, on=sequence)


def doubled_often(queue, x, by_replay=False):
    """Queues enough work that a call which did not wait for it would overtake it."""
    sequence = gemmd.Sequence(x.connection)
    array = sequence.placeholder(x.shape)
    gemmd.transform(array, alpha=2, out=array, on=sequence)
    for _ in range(100):
        if by_replay:
            sequence.replay({array: x}, on=queue)
        else:
            gemmd.transform(x, alpha=2, out=x, on=queue)


def replayed_amax(x):
    sequence = gemmd.Sequence(x.connection)
    largest = gemmd.amax(x, on=sequence)
    sequence.replay()
    return largest.numpy()


@pytest.mark.parametrize("by_replay", [False, True])
@pytest.mark.parametrize(
    "read",
    [
        lambda x: x[0].numpy(),
        lambda x: gemmd.amax(x).numpy(),
        lambda x: gemmd.publish("queued", x)[0].numpy(),
        replayed_amax,
    ],
)
def test_a_read_waits_for_the_queued_calls_that_write_the_array(read, by_replay):
    queue, x = gemmd.Queue(), gemmd.to_device(np.ones(1 << 14, np.float32))
    doubled_often(queue, x, by_replay)
    assert read(x) == 2.0**100


def test_a_read_waits_for_a_queue_that_is_gone():
    x = gemmd.zeros(1 << 14, host=True)
    x.write(1)
    doubled_often(gemmd.Queue(), x)
    assert x[0].numpy() == 2.0**100


def test_only_what_conflicts_with_a_queued_call_waits(own_daemon):
    connection = gemmd.Connection(own_daemon.socket)
    queue = gemmd.Queue(connection)
    x, y, other = (gemmd.zeros(4, host=True, on=connection) for _ in range(3))
    gemmd.transform(x, out=y, on=queue)
    x.write(1)
    with futures.ThreadPoolExecutor(1) as pool, own_daemon.paused():
        gemmd.transform(x, out=y, on=queue)
        other.write(x.numpy())
        writing = pool.submit(x.write, 2)
        with pytest.raises(futures.TimeoutError):
            writing.result(0.1)
    assert_array_equal([x.numpy(), y.numpy(), other.numpy()], [[2] * 4, [1] * 4, [1] * 4])


def test_a_read_raises_the_error_of_the_call_that_should_have_written_it():
    queue, x = gemmd.Queue(), gemmd.to_device(EYE)
    gemmd.matmul(x, x, out=x, on=queue)
    with pytest.raises(gemmd.InvalidError, match="overlap"):
        x.numpy()
    assert_array_equal(x.numpy(), EYE)
