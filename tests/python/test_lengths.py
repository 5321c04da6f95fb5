"""A Length is a * n + b, and never silently its largest value."""

import math
import operator
import pickle

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

X = np.arange(1, 73, dtype=np.float32).reshape(18, 4)


def test_the_largest_of_a_slice_follows_its_length():
    sequence, x = gemmd.Sequence(), gemmd.to_device(np.arange(16, dtype=np.float32))
    n = sequence.length(8)
    largest = gemmd.amax(x[: n + 1], on=sequence)
    sequence.replay({n: 3})
    assert largest.numpy() == 3


@pytest.mark.parametrize(
    "view",
    [
        lambda x, n: x[: 1 + n],
        lambda x, n: x[: n - 1],
        lambda x, n: x[: 2 * n + 1],
        lambda x, n: x[: n * np.int64(2) - np.uint8(2)],
        lambda x, n: x[: np.int32(2) * n],
        lambda x, n: x[: n + n],
        lambda x, n: x[: 8 - n],
        lambda x, n: x[: (4 * n + 2) // 2],
        lambda x, n: x[:n][:2, :1],
        lambda x, n: x[0:n:1],
        lambda x, n: x[2:][:n],
        lambda x, n: x[:n][1:],
        lambda x, n: x[:n][:-1],
        lambda x, n: x[:n][1:100],
        lambda x, n: x[:n][1],
        lambda x, n: x[: 2 * n][:n],
        lambda x, n: x[: x[:n].shape[0] + 1],
        lambda x, n: x.reshape(-1)[: x[:n].size],
        lambda x, n: x[:n].reshape(-1),
        lambda x, n: x[:n].reshape(2 * n, -1),
        lambda x, n: x[: 2 * n].reshape(n, 2, 4).transpose(1, 0, 2),
        lambda x, n: x[:, None, None][: n - 2],
    ],
)
def test_views_are_numpys_for_each_value(view):
    sequence = gemmd.Sequence()
    n = sequence.length(8)
    copy = gemmd.transform(view(gemmd.to_device(X), n), on=sequence)
    largest = gemmd.amax(copy, on=sequence)
    for value in 8, 2, 5:
        sequence.replay({n: value})
        assert_array_equal(copy.numpy(), view(X, value), strict=True)
        assert largest.numpy() == view(X, value).max(initial=0)


def test_equal_expressions_match_in_shapes():
    sequence = gemmd.Sequence()
    n = sequence.length(8)
    x = sequence.placeholder((2 * (n + 1), 4))
    product = gemmd.matmul(x.T, gemmd.to_device(X)[: n + 2 + n], on=sequence)
    assert x.shape == (2 * n + 2, 4)
    assert (x.shape[0].most, n - n) == (18, 0)
    sequence.replay({n: 1, x: gemmd.to_device(X[:4])})
    assert_array_equal(product.numpy(), X[:4].T @ X[:4])
    with pytest.raises(ValueError, match="does not fit"):
        sequence.replay({n: 2, x: gemmd.to_device(X[:4])})


def test_a_result_fits_a_placeholder_by_its_latest_length():
    first, second = gemmd.Sequence(), gemmd.Sequence()
    n, m = first.length(8), second.length(8)
    result = gemmd.transform(gemmd.to_device(X)[:n], on=first)
    x = second.placeholder((m, 4))
    largest = gemmd.amax(x, on=second)
    first.replay({n: 3})
    second.replay({x: result, m: 3})
    assert largest.numpy() == 12
    assert gemmd.publish("latest", result).shape == (3, 4)
    with pytest.raises(ValueError, match="does not fit"):
        second.replay({x: result, m: 4})


@pytest.mark.parametrize(
    "use",
    [
        *(int, float, bool, range, round, abs, operator.index, math.sqrt, np.zeros, np.asarray),
        lambda x: x * x,
        lambda x: x + gemmd.Sequence().length(8),
        lambda x: x // 2,
        lambda x: x / 2,
        lambda x: x % 2,
        lambda x: x**2,
        lambda x: x << 1,
        lambda x: 0.5 * x,
        lambda x: 16 // x,
        lambda x: x == 8,
        lambda x: x > 3,
        lambda x: min(x, 4),
        lambda x: [0] * x,
        lambda x: X[:x],
        lambda x: gemmd.Sequence().length(x),
        lambda x: gemmd.softmax(X, scale=x),
        lambda x: gemmd.matmul(X.T, X, alpha=x),
        lambda x: gemmd.matmul(X.T, X, c=x),
        lambda x: len(gemmd.zeros(x)),
        lambda x: list(gemmd.zeros(x)),
        lambda x: gemmd.zeros((x, x)).size,
        lambda x: int(gemmd.zeros(x).nbytes),
    ],
)
def test_it_is_not_a_number(use):
    with pytest.raises(TypeError):
        use(gemmd.Sequence().length(8))


@pytest.mark.parametrize(
    ("use", "error", "words"),
    [
        (lambda x, n: x[:n][-1], IndexError, "from the end"),
        (lambda x, n: x[:n][-2:], IndexError, "from its end"),
        (lambda x, n: x[:n][::2], IndexError, "in steps"),
        (lambda x, n: x[n - 1], IndexError, "cannot be an index"),
        (lambda x, n: x[n:], IndexError, r"only as \[:length\]"),
        (lambda x, n: x[:-n], IndexError, "largest value"),
        (lambda x, n: x[: 3 * n], IndexError, r"3 \* Length\(8\) is 24"),
        (lambda x, n: x[:n].reshape(4, n), ValueError, "keep each Length"),
        (lambda x, n: x[: 2 * n].reshape(n + 8, 4), ValueError, "keep each Length"),
        (lambda x, n: x[:n].numpy(), ValueError, "until its sequence has been replayed"),
        (lambda x, n: x[:n].write(0), ValueError, "has a Length"),
        (lambda _, n: gemmd.zeros(n, host=True).mapped(), ValueError, "has a Length"),
        (lambda x, n: pickle.dumps(gemmd.publish("x", x)[:n]), ValueError, "has a Length"),
        (lambda _, n: gemmd.publish("y", gemmd.zeros(n)), ValueError, "has no value"),
        (lambda _, n: gemmd.open_or_load("z", n, "f4", list), ValueError, "cannot have a Length"),
        (lambda _, n: gemmd.Sequence().placeholder(n + 1), ValueError, "another sequence"),
    ],
)
def test_what_cannot_follow_it_is_refused(use, error, words):
    with pytest.raises(error, match=words):
        use(gemmd.to_device(X), gemmd.Sequence().length(8))


@pytest.mark.parametrize(
    ("view", "words"),
    [
        (lambda x, n: x[: n - 3], r"Length\(8\) - 3 would be -1"),
        (lambda x, n: x[:n][2], "takes 3 elements .* has 2"),
        (lambda x, n: x[:n][:8].T, "takes 8 elements .* has 2"),
        (lambda x, n: x[:n][: 8 - n], "takes 6 elements .* has 2"),
    ],
)
def test_a_replay_refuses_a_value_for_which_a_view_does_not_exist(view, words):
    sequence = gemmd.Sequence()
    n = sequence.length(8)
    gemmd.amax(view(gemmd.to_device(X), n), on=sequence)
    with pytest.raises(ValueError, match=words):
        sequence.replay({n: 2})
    sequence.replay({n: 8})


def test_a_binding_that_nothing_uses_is_refused():
    sequence, x = gemmd.Sequence(), gemmd.to_device(X)
    n, idle_length, idle_array = sequence.length(8), sequence.length(8), sequence.placeholder(4)
    gemmd.amax(x[: n + 1], on=sequence)
    for extra, words in [
        ({idle_length: 1}, "no recorded call uses"),
        ({idle_array: x[0]}, "no recorded call uses"),
        ({n + 1: 2}, "no placeholder or Length"),
    ]:
        with pytest.raises(ValueError, match=words):
            sequence.replay({n: 1, **extra})
    sequence.replay({n: 1})
