import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

X = np.ones((2, 3), np.float32)


@pytest.mark.parametrize("place", [np.asarray, np.asfortranarray, gemmd.to_device])
@pytest.mark.parametrize("shape", [(7,), (3, 1), (3, 5), (2, 0), (2, 3, 5), (2, 3, 2, 2, 4)])
def test_sums(integers, shape, place):
    a, b = integers(shape), integers(shape, np.float16)
    assert_array_equal(gemmd.transform(place(a), place(b)), a + b, strict=True)
    assert_array_equal(gemmd.transform(place(a), place(b), alpha=2, beta=-3), 2 * a - 3 * b)


@pytest.mark.parametrize("given", ["f8", "f2", "bfloat16", "float8_e4m3fn", "i1", "i4"])
@pytest.mark.parametrize("result", ["f8", "f4", "bfloat16", "i1"])
def test_converts_a_device_array(integers, given, result):
    a = integers((3, 4))
    converted = gemmd.transform(gemmd.to_device(a, given), dtype=result)
    assert_array_equal(converted.numpy(), a.astype(result), strict=True)


def test_integers_round_and_saturate():
    assert gemmd.transform([0.5, 1.5, -2.7, 300.0], dtype=np.int8).tolist() == [0, 2, -3, 127]


def test_packs_a_view_and_fills_one(integers):
    a = integers((2, 3, 4))
    packed = gemmd.transform(gemmd.to_device(a).transpose(1, 2, 0)[:, :, 1])
    assert_array_equal(packed.reshape(-1), a[1].reshape(-1))
    wide = gemmd.zeros((4, 5))
    gemmd.transform(packed.T, out=wide[:, 1:4])
    assert_array_equal(wide, np.pad(a[1].T, [(0, 0), (1, 1)]))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: gemmd.transform(X, X[0]), ValueError, "shapes disagree"),
        (lambda: gemmd.transform(X * 1j), TypeError, "a is complex64"),
        (lambda: gemmd.transform(X, X.astype("i8")), TypeError, "b is int64"),
        (lambda: gemmd.transform(X, beta=2), gemmd.InvalidError, "beta"),
    ],
)
def test_mistakes(call, error, words):
    with pytest.raises(error, match=words):
        call()
