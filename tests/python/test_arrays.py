import gc
import itertools
import pickle
import time

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

X = np.arange(120, dtype=np.float32).reshape(4, 5, 6)


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x,
        lambda x: x[1],
        lambda x: x[-1, 2, 3],
        lambda x: x[1:3, ::2, -2:],
        lambda x: x[..., None, 1],
        lambda x: x[None, 2, ..., 1:],
        lambda x: x[4:],
        lambda x: x.T[1],
        lambda x: x.mT,
        lambda x: x.transpose(1, -1, 0),
        lambda x: x.transpose((2, 1, 0)),
        lambda x: x.reshape(-1, 3),
        lambda x: x[:, :, :4].reshape((20, 2, 2)),
    ],
)
def test_views_are_numpys(view):
    assert_array_equal(view(gemmd.to_device(X)).numpy(), view(X), strict=True)


def test_reshape_succeeds_just_where_numpy_needs_no_copy():
    array = gemmd.to_device(X)
    for index, order in itertools.product(
        [np.s_[:], np.s_[:, :2], np.s_[..., ::2], np.s_[::2, :, :3], np.s_[:, :1]],
        itertools.permutations(range(3)),
    ):
        ours, theirs = array[index].transpose(order), X[index].transpose(order)
        for first, second in itertools.product([1, 2, 3, 4, 5, 6, 10, 20], repeat=2):
            if theirs.size % (first * second):
                continue
            expected = theirs.reshape(first, second, -1)
            if np.shares_memory(expected, X):
                assert_array_equal(ours.reshape(first, second, -1).numpy(), expected)
            else:
                with pytest.raises(ValueError, match="would need a copy"):
                    ours.reshape(first, second, -1)


def test_writes_convert_broadcast_and_reach_the_base():
    array = gemmd.zeros((3, 2, 4), "bfloat16")
    array[1].write(7)
    array[2].T.write([[1, 2]])
    expected = np.zeros((3, 2, 4))
    expected[1], expected[2].T[...] = 7, [[1, 2]]
    assert_array_equal(array.numpy().astype(float), expected)


def test_the_result_is_of_the_first_arguments_kind(integers):
    a, b = integers((3, 3)), integers((3, 3))
    for result in gemmd.to_device(a) @ b, gemmd.to_device(a) @ gemmd.to_device(b):
        assert isinstance(result, gemmd.DeviceArray)
        assert_array_equal(result.numpy(), a @ b)
    result = a @ gemmd.to_device(b)
    assert isinstance(result, np.ndarray)
    assert_array_equal(result, a @ b)


def test_heads_are_multiplied_in_place(integers):
    qkv = integers((7, 3 * 8))
    array, out = gemmd.to_device(qkv), gemmd.zeros((7, 8))

    def heads(x):
        return x.reshape(7, 2, 4).transpose(1, 0, 2)

    q, k, v = (heads(array.reshape(7, 3, 8)[:, i]) for i in range(3))
    gemmd.matmul(q @ k.mT, v, out=heads(out))
    q, k, v = (heads(qkv.reshape(7, 3, 8)[:, i]) for i in range(3))
    assert_array_equal(heads(out.numpy()), q @ k.mT @ v)


def test_a_mapped_array_is_the_memory_itself_and_keeps_it_alive(integers):
    connection = gemmd.Connection()
    array, w = gemmd.zeros((2, 3, 3), host=True, on=connection), integers((3, 3))
    memory = array.mapped()
    memory[0] = w
    gemmd.matmul(array[0], w, out=array[1])
    del array, connection
    gc.collect()
    assert_array_equal(memory[1], w @ w)


def test_memory_goes_with_the_last_reference(gemmctl, stats):
    def sizes():
        return [buffer["bytes"] for buffer in gemmctl("buffers")["buffers"]]

    view = gemmd.zeros(7_654_321, np.float32)[5:]
    assert 4 * 7_654_321 in sizes()
    held = stats("device_bytes")
    del view
    assert 4 * 7_654_321 not in sizes()
    deadline = time.monotonic() + 60  # the daemon frees in the background
    while stats("device_bytes") > held - 4 * 7_654_321:
        assert time.monotonic() < deadline


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: x[4], IndexError, "out of bounds"),
        (lambda x: x[0, 0, 0, 0], IndexError, "too many indices"),
        (lambda x: x[::-1], IndexError, "reversed"),
        (lambda x: x[[0, 1]], TypeError, "list"),
        (lambda x: x.transpose(0, 0, 1), ValueError, "once"),
        (lambda x: x.reshape(7, -1), ValueError, "cannot reshape"),
        (lambda x: x[:, 0].write(x), ValueError, "cannot broadcast"),
        (lambda x: x.mapped(), ValueError, "host=True"),
        (lambda x: x @ np.ones(6), TypeError, "a is float32 but this call needs float64"),
        (lambda x: gemmd.softmax(x[:, ::2, ::2]), ValueError, "adjoin along neither"),
        (lambda x: gemmd.softmax(x[1:], out=x[:-1]), gemmd.InvalidError, "overlap"),
        (lambda x: gemmd.softmax(X, out=x), TypeError, "out must be a DeviceArray if x is"),
        (lambda x: gemmd.softmax(x, on=gemmd.Connection()), ValueError, "another connection"),
        (pickle.dumps, TypeError, "only a published array"),
        (lambda _: gemmd.zeros(-1), ValueError, "negative"),
        (lambda _: gemmd.zeros((1 << 40, 1 << 40)), ValueError, "too large"),
        (lambda _: gemmd.zeros(1 << 48), gemmd.OutOfMemoryError, "bytes"),
        (lambda _: gemmd.to_device(np.int16([1, 2])), TypeError, "gemmd has no int16"),
    ],
)
def test_mistakes(call, error, words):
    with pytest.raises(error, match=words):
        call(gemmd.to_device(X))


def test_an_array_is_no_index():
    array = gemmd.to_device([1.5, 7], "bfloat16")
    for index in [0], array > 2:
        with pytest.raises(TypeError, match="gather"):
            array[index]


def test_pytorch_tensors():
    torch = pytest.importorskip("torch")
    a, b = torch.randint(-3, 4, (2, 5, 5)).float()
    for dtype in torch.float64, torch.float16, torch.bfloat16, torch.float8_e4m3fn:
        result = gemmd.matmul(a.to(dtype).T, torch.nn.Parameter(b).to(dtype))
        assert_array_equal(result.astype(np.float32), (a.T @ b).numpy())
    z = torch.complex(a, b)
    assert_array_equal(gemmd.matmul(z.conj(), z), (z.conj() @ z).numpy())
    with pytest.raises(TypeError, match="only those on the CPU"):
        gemmd.amax(a.to("meta"))
