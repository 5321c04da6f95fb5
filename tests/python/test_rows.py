import gemmd
import numpy as np
import pytest
from numpy.testing import assert_allclose

SHAPES = [(7,), (1, 1), (3, 5), (3, 1), (2, 3, 5), (2, 3, 2, 4)]
PLACES = [np.asarray, np.asfortranarray, gemmd.to_device]


def softmax(x, axis=-1):
    powers = np.exp(x.astype(float) - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("shape", SHAPES)
def test_softmax_along_each_axis(integers, shape, place):
    x = integers(shape)
    for axis in range(-1, len(shape)):
        assert_allclose(gemmd.softmax(place(x), axis), softmax(x, axis), 1e-5)


@pytest.mark.parametrize("axis", [-1, 1])
@pytest.mark.parametrize("mask_shape", [(), (5,), (4, 1), (4, 5), (2, 1, 1, 5), (2, 3, 4, 5)])
def test_masks_broadcast(integers, mask_shape, axis):
    x, mask = integers((2, 3, 4, 5)), integers(mask_shape)
    assert_allclose(gemmd.softmax(x, axis, scale=0.5, mask=mask), softmax(x / 2 + mask, axis), 1e-5)


def test_causal_masks_each_matrix(integers):
    x = integers((2, 3, 5))
    hidden = np.where(np.tri(3, 5, 2), 0, -np.inf)
    assert_allclose(gemmd.softmax(x, causal=True), softmax(x + hidden), 1e-5)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("shape", SHAPES)
def test_norms(integers, shape, place):
    x, weight, bias = integers(shape), integers(shape[-1]), integers(shape[-1])
    centred = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 0.25)
    actual = gemmd.layernorm(place(x), place(weight), place(bias), eps=0.25)
    assert_allclose(actual, centred * weight + bias, 1e-5, 1e-5)
    scaled = x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)
    assert_allclose(gemmd.rmsnorm(place(x)), scaled, 1e-5, 1e-5)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("shape", [*SHAPES, (), (0,), (3, 0, 2)])
def test_amax(integers, shape, place):
    x = np.array(integers(shape))
    x.flat[-1:] = -9
    assert np.asarray(gemmd.amax(place(x))).item() == np.abs(x).max(initial=0)


def test_amax_of_views():
    x = np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5)
    array = gemmd.to_device(x)
    for index in np.s_[0, 1, 2, ::2], np.s_[:, :2, :3, :4], np.s_[..., 1], np.s_[1, 1, 1, 1]:
        assert gemmd.amax(array[index].T).numpy() == x[index].max()
    with pytest.raises(ValueError, match="too many of its axes"):
        gemmd.amax(array[:, :2, :3, ::2])


@pytest.mark.parametrize(
    ("given", "result"),
    [
        ("f2", "f2"),
        ("bfloat16", "bfloat16"),
        ("float8_e4m3fn", "f4"),
        ("f8", "f8"),
        ("i8", "f8"),
        ("i4", "f8"),
        ("u2", "f4"),
    ],
)
def test_types(integers, given, result):
    x = integers((3, 4), given)
    y = gemmd.softmax(x)
    assert y.dtype == result
    assert_allclose(y.astype(float), softmax(x.astype(float)), 2**-8)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("dtype", ["float64", "int32"])
def test_wide_types_are_not_narrowed(place, dtype):
    steps = np.array([0.0, 1, 3])
    x = (10**9 + steps).astype(dtype)
    x = place(x.astype(float) if place is gemmd.to_device else x)
    assert_allclose(gemmd.softmax(x), softmax(steps), 1e-14)
    assert_allclose(gemmd.layernorm(x, eps=0), (steps - steps.mean()) / steps.std(), 1e-6)
    assert_allclose(gemmd.rmsnorm(x, eps=0), 1 + (steps - steps.mean()) / 1e9, 1e-14)
    assert np.asarray(gemmd.amax(x)) == 10**9 + 3


def test_any_float64_operand_makes_the_arithmetic_float64():
    x, large = np.float32([-1, 1]), np.array([1e9, 1e9 + 1])
    y = gemmd.softmax(0 * x, mask=large)
    assert y.dtype == np.float32
    assert_allclose(y, softmax(large), 1e-6)
    assert gemmd.layernorm(x, large + 1, large, eps=0)[0] == -1
    assert_allclose(gemmd.softmax(x, dtype=np.float64), softmax(x), 1e-14)


def test_float64_takes_narrow_operands_and_results():
    x, weight = np.array([1e9, 1e9 + 2]), gemmd.to_device([2.0, 3.0], "bfloat16")
    y = gemmd.layernorm(x, weight, eps=0, dtype=np.float16)
    assert (y.dtype, y.tolist()) == (np.float16, [-2, 3])


def test_float64_joins_a_narrow_device_array_only_if_nothing_is_lost():
    x = gemmd.zeros(2)
    assert gemmd.softmax(x, mask=np.array([0, -np.inf])).numpy().tolist() == [1, 0]
    with pytest.raises(TypeError, match=r"mask has the value 1000000001\.0, which float32"):
        gemmd.softmax(x, mask=np.array([1e9, 1e9 + 1]))
    with pytest.raises(TypeError, match="weight is float64 but this call needs float32"):
        gemmd.rmsnorm(x, gemmd.zeros(2, np.float64))


def test_empty_arrays():
    assert gemmd.softmax(np.ones((0, 3))).shape == (0, 3)
    assert gemmd.layernorm(np.ones((3, 0))).shape == (3, 0)


X = np.ones((2, 3), np.float32)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: gemmd.softmax(X, 2), ValueError, "axis 2 is out of bounds"),
        (lambda: gemmd.softmax(1.0), ValueError, "0 axes"),
        (lambda: gemmd.softmax(X * 1j), TypeError, "must hold real numbers"),
        (lambda: gemmd.amax(X.astype(np.longdouble)), TypeError, "widest type is float64"),
        (lambda: gemmd.softmax(X, mask=X > 0), TypeError, "numpy.where"),
        (lambda: gemmd.softmax(X, mask=X.T), ValueError, "does not broadcast"),
        (lambda: gemmd.softmax(X, 0, causal=True), ValueError, "last axis"),
        (lambda: gemmd.layernorm(X, np.ones(2)), ValueError, r"weight .* needs \(3,\)"),
        (lambda: gemmd.layernorm(X, eps=-1), gemmd.InvalidError, "epsilon is -1"),
    ],
)
def test_mistakes(call, error, words):
    with pytest.raises(error, match=words):
        call()
