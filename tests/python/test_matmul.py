import math

import gemmd
import ml_dtypes
import numpy as np
import pytest

FP8 = ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"]
SHAPES = [
    ((5, 4), (4, 3)),
    ((4,), (4,)),
    ((4,), (4, 3)),
    ((5, 4), (4,)),
    ((4,), (2, 4, 3)),
    ((2, 5, 4), (4,)),
    ((1, 1), (1, 1)),
    ((5, 1), (1, 3)),
    ((2, 5, 4), (4, 3)),
    ((3, 1, 4), (4, 2)),
    ((5, 4), (2, 4, 3)),
    ((2, 3, 5, 4), (2, 3, 4, 3)),
    ((2, 1, 5, 4), (3, 4, 3)),
    ((2, 1, 3, 1, 5, 4), (2, 1, 2, 4, 3)),
    ((5, 0), (0, 3)),
    ((2, 5, 0), (2, 0, 3)),
    ((0,), (0,)),
    ((0, 4), (4, 3)),
    ((0, 5, 4), (4, 3)),
]


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("place", [np.asarray, np.asfortranarray, gemmd.to_device])
@pytest.mark.parametrize(("a_shape", "b_shape"), SHAPES)
def test_shapes_mean_what_they_do_in_numpy(integers, place, a_shape, b_shape):
    a, b = integers(a_shape), integers(b_shape)
    assert_same(np.asarray(gemmd.matmul(place(a), place(b))), np.asarray(a @ b))


@pytest.mark.parametrize(("a_shape", "b_shape"), SHAPES)
def test_bias_and_c_broadcast_as_in_numpy(integers, a_shape, b_shape):
    a, b = integers(a_shape), integers(b_shape)
    shape = (a @ b).shape
    bias = integers(shape[-1:] or (1,))
    for c_shape in shape, shape[-1:], (), (*shape[:-1], 1)[: len(shape)], shape[1:]:
        c = integers(c_shape)
        expected = 2 * (a @ b) - 3 * c + bias.reshape(shape[-1:])
        assert_same(gemmd.matmul(a, b, c=c, bias=bias, alpha=2, beta=-3), expected)


def test_two_vectors_give_a_scalar():
    result = gemmd.matmul([1.0, 2.0], [3.0, 4.0])
    assert (type(result), result) == (np.float64, 11)


@pytest.mark.parametrize(
    ("a_type", "b_type", "result_type"),
    [(t, t, t) for t in ("f2", "f4", "f8", "c8", "c16", "bfloat16")]
    + [(t, t, "f4") for t in (*FP8, "float4_e2m1fn", "float6_e3m2fn", "float8_e3m4")]
    + [("f2", "bfloat16", "f4"), ("bfloat16", "float8_e5m2", "f4"), ("f4", "f8", "f8")]
    + [("i8", "f4", "f8"), ("i1", "f2", "f2"), ("f8", "c8", "c16"), ("bfloat16", "f8", "f8")]
    + [("i1", "i1", "i4"), ("int4", "i1", "i4"), (">f4", ">f4", "f4")],
)
def test_types(integers, a_type, b_type, result_type):
    a, b = integers((6, 5), a_type), integers((5, 7), b_type)
    exact = a.astype(complex) @ b.astype(complex)
    expected = exact if np.dtype(result_type).kind == "c" else exact.real
    assert_same(gemmd.matmul(a, b), expected.astype(result_type))


def test_dtype_and_out(integers):
    a, b = integers((3, 4)), integers((4, 5))
    assert_same(gemmd.matmul(a, b, dtype="bfloat16"), (a @ b).astype(ml_dtypes.bfloat16))
    whole = np.zeros((3, 10), np.float16)
    out = whole[:, ::2]
    assert gemmd.matmul(a, b, out=out) is out
    assert_same(out, (a @ b).astype(np.float16))
    assert not whole[:, 1::2].any()


def test_complex_factors(integers):
    a, b, c = (integers((4, 4), np.complex128) for _ in range(3))
    assert_same(gemmd.matmul(a, b, c=c, alpha=1 + 2j, beta=-1j), (1 + 2j) * (a @ b) - 1j * c)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("relu", lambda x: np.maximum(x, 0)),
        ("gelu", lambda x: x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3)))),
        ("gelu_erf", lambda x: x / 2 * (1 + np.vectorize(math.erf)(x / 2**0.5))),
        ("swish", lambda x: x / (1 + np.exp(-x))),
        ("silu", lambda x: x / (1 + np.exp(-x))),
        ("sigmoid", lambda x: 1 / (1 + np.exp(-x))),
    ],
)
def test_activations(integers, name, function):
    a, b, bias = integers((9, 4)) / 4, integers((4, 8)), integers(8, np.float64) / 8
    result = gemmd.matmul(a, b, bias=bias, activation=name)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, function(a @ b + bias), rtol=1e-5, atol=1e-5)


def test_views_of_any_stride(integers):
    x = integers((8, 8))
    for a in x[::-1], x[:, ::-1].T, np.broadcast_to(x[0], (8, 8)), x[1::2, :]:
        assert_same(gemmd.matmul(a, x.T[:, ::3]), a @ x.T[:, ::3])


def test_a_repeated_call_sees_new_data_and_leaves_old_results_alone(integers):
    sizes = 4, 4, 150, 4, 4  # the third needs a larger window
    pairs = [(integers((size, size)), integers((size, size))) for size in sizes]
    for result, (a, b) in zip([gemmd.matmul(a, b) for a, b in pairs], pairs, strict=True):
        assert_same(result, a @ b)


def test_a_large_call_pins_no_large_window(integers, stats, monkeypatch):
    monkeypatch.setattr(gemmd._recipe, "_MAX_WINDOW_BYTES", 1 << 10)
    connection, before = gemmd.Connection(), stats("host_bytes")
    a, b, c = integers((3, 1 << 18)).T, integers((3, 2), np.int16), np.float32(2)
    assert_same(gemmd.matmul(a, b, c=c, on=connection), a @ b + c)
    assert_same(gemmd.amax(a, on=connection), np.float32(3))
    assert stats("host_bytes") - before <= 1 << 20


def test_a_batch_is_one_request(integers, stats):
    before = stats("requests")
    gemmd.matmul(integers((2, 1, 3, 5, 4)), integers((2, 1, 1, 4, 3)))
    gemmd.matmul(integers((2, 3, 2, 5, 4)), integers((2, 3, 2, 4, 3)))
    assert stats("requests") == before + 2


ONES = np.ones((2, 2), np.float32)


@pytest.mark.parametrize(
    ("a", "b", "options", "error", "words"),
    [
        (ONES, np.ones((3, 2)), {}, ValueError, r"a is \(2, 2\) and b is \(3, 2\)"),
        (np.ones((2, 2, 2)), np.ones((3, 2, 2)), {}, ValueError, "batch axes"),
        (ONES, 2.0, {}, ValueError, "b is a scalar"),
        (None, ONES, {}, TypeError, "a must be an array"),
        (ONES, None, {}, TypeError, "b must be an array"),
        ([[1]], [[2]], {}, TypeError, "cannot multiply int64 by int64"),
        (ONES, [["a", "b"]] * 2, {}, TypeError, "cannot multiply float32 by <U1"),
        (ONES, ONES.astype(np.longdouble), {}, TypeError, "cannot multiply"),
        (ONES, ONES, {"bias": np.ones(3)}, ValueError, r"bias has the shape \(3,\)"),
        (ONES, ONES, {"bias": [1j, 2]}, TypeError, "bias is complex128"),
        (ONES, ONES, {"c": np.ones((2, 2, 2))}, ValueError, "does not broadcast"),
        (ONES, ONES, {"activation": "tanh"}, ValueError, "must be one of relu, gelu"),
        (ONES, ONES, {"alpha": 1j}, TypeError, "alpha is complex"),
        (ONES, ONES, {"dtype": np.uint8}, TypeError, "gemmd has no uint8"),
        (ONES, ONES, {"out": np.ones(4, np.float32)}, ValueError, "out has the shape"),
        (ONES, ONES, {"out": ONES.copy(), "dtype": "f2"}, TypeError, "out is float32"),
        (ONES, ONES, {"out": []}, TypeError, "out is a list"),
        (ONES, ONES, {"on": "gpu"}, TypeError, "must be a Connection"),
        (ONES, ONES, {"beta": 2}, gemmd.InvalidError, "beta is 2 but must be 0"),
        (ONES, ONES, {"dtype": np.int8}, gemmd.InvalidError, "i8"),
    ],
)
def test_mistakes(a, b, options, error, words):
    with pytest.raises(error, match=words):
        gemmd.matmul(a, b, **options)
    assert_same(gemmd.matmul(ONES, ONES), ONES @ ONES)
