"""Gates, scales, gradients and further outputs, by every way of making a call."""

import gemmd
import numpy as np
import pytest
from gemmd import _recipe
from numpy.testing import assert_allclose, assert_array_equal

OUTPUTS = {"aux", "amax_d", "bias_gradient", "sum_a", "sum_b", "mean", "invvar"}
SHAPES = [((5, 6), (6, 8)), ((3, 5, 6), (6, 8)), ((2, 1, 5, 6), (3, 6, 8)), ((6,), (3, 6, 8))]
VECTOR_B = [((5, 6), (6,)), ((3, 5, 6), (6,)), ((6,), (6,))]


@pytest.fixture(params=["host", "past the window", "device", "queue", "sequence"])
def run(request, monkeypatch):
    """Calls an operation on NumPy's arrays, or on copies of them, and fills in its outputs."""
    way = request.param
    if way == "past the window":
        monkeypatch.setattr(_recipe, "_MAX_WINDOW_BYTES", 0)

    def call(operation, *arrays, **options):
        if way in ("host", "past the window"):
            return operation(*arrays, **options, on=gemmd.Connection())
        on = {"device": lambda: None, "queue": gemmd.Queue, "sequence": gemmd.Sequence}[way]()
        copies = {k: gemmd.to_device(x) for k, x in options.items() if isinstance(x, np.ndarray)}
        result = operation(*map(gemmd.to_device, arrays), **options | copies, on=on)
        if way == "sequence":
            on.replay(on=gemmd.Queue())
        for name in OUTPUTS & copies.keys():
            options[name][...] = copies[name].numpy()
        return result.numpy()

    return call


def single(value):
    return np.array(value, np.float32)


def silu(x):
    return x / (1 + np.exp(-x))


@pytest.mark.parametrize(("a_shape", "b_shape"), SHAPES)
def test_a_gate(run, integers, a_shape, b_shape):
    a, b, bias = integers(a_shape) / 4, integers(b_shape), integers(8)
    c = integers((a @ b).shape)
    t, aux = a @ b + c + bias, np.empty_like(c)
    y = run(gemmd.matmul, a, b, c=c, bias=bias, activation="silu", gated=True, aux=aux)
    assert_allclose(y, silu(t[..., :4]) * t[..., 4:], rtol=1e-5, atol=1e-5)
    assert_array_equal(aux, t)


@pytest.mark.parametrize(("a_shape", "b_shape"), SHAPES + VECTOR_B)
def test_every_step_together(run, integers, a_shape, b_shape):
    a, b = integers(a_shape), integers(b_shape)
    c = integers(np.shape(a @ b))
    factors = integers(c.shape[-1:] or 1)
    t = 2 * (a @ b) * factors.reshape(c.shape[-1:]) + 4 * c
    aux, amax_d = np.empty_like(c), single(-1)
    scales = {"scale_c": single(4), "scale_d": single(0.5), "scale_aux": single(2)}
    options = {"alpha_vector": factors, "clamp": (-7, 9), "aux": aux, "amax_d": amax_d}
    y = run(gemmd.matmul, a, b, c=c, alpha=2, **scales, **options)
    assert_array_equal(y, np.clip(t, -7, 9) / 2)
    assert_array_equal(aux, 2 * t)
    assert amax_d == abs(np.clip(t, -7, 9)).max()


@pytest.mark.parametrize("batch", [(), (3,)])
def test_gradients(run, integers, batch):
    a, b, before = integers((*batch, 5, 6)), integers((6, 8)), integers((*batch, 5, 8))
    expected, gradient = (a @ b) * (before > 0), integers((*batch, 8))
    y = run(gemmd.matmul, a, b, activation="relu", gradient_at=before, bias_gradient=gradient)
    assert_array_equal(y, expected)
    assert_array_equal(gradient, expected.sum(-2))


@pytest.mark.parametrize("batch", [(), (3,)])
@pytest.mark.parametrize("name", ["sum_a", "sum_b"])
def test_sums_of_the_factors(run, integers, batch, name):
    a, b = integers((*batch, 5, 6)), integers((6, 8))
    expected = a.sum(-1) if name == "sum_a" else np.broadcast_to(b.sum(0), (*batch, 8))
    sums = np.empty(expected.shape, np.float32)
    assert_array_equal(run(gemmd.matmul, a, b, **{name: sums}), a @ b)
    assert_array_equal(sums, expected)


def test_a_bias_for_each_matrix(run, integers):
    a, b, bias = integers((3, 5, 6)), integers((6, 8)), integers((3, 1, 8))
    assert_array_equal(run(gemmd.matmul, a, b, bias=bias), a @ b + bias)


def scales_for(shape, block, dtype, seed):
    """Powers of two for each block of the last two axes, and the same for each element."""
    block = [size or whole for size, whole in zip(block, shape[-2:], strict=True)]
    counts = [-(-whole // size) for size, whole in zip(block, shape[-2:], strict=True)]
    scales = 2.0 ** np.random.default_rng(seed).integers(-2, 3, (*shape[:-2], *counts))
    spread = scales.repeat(block[0], -2).repeat(block[1], -1)[..., : shape[-2], : shape[-1]]
    return scales.astype(dtype), spread


@pytest.mark.parametrize(
    ("dtype", "a_block", "b_block", "scale_type"),
    [
        ("float8_e4m3fn", (0, 0), (0, 1), "float32"),
        ("float8_e5m2", (1, 0), (0, 0), "float32"),
        ("float8_e4m3fn", (1, 128), (128, 128), "float32"),
        ("float16", (128, 128), (128, 1), "float32"),
        ("float4_e2m1fn", (1, 32), (32, 1), "float8_e8m0fnu"),
        ("float6_e2m3fn", (1, 32), (32, 1), "float32"),
    ],
)
def test_scales_in_every_mode(run, integers, dtype, a_block, b_block, scale_type):
    m, n = (130, 4) if a_block[0] == 128 else (3, 132 if b_block[1] == 128 else 8)
    a, b = integers((2, m, 160)), integers((160, n))
    scale_a, spread_a = scales_for(a.shape, a_block, scale_type, 1)
    scale_b, spread_b = scales_for(b.shape, b_block, scale_type, 2)
    # Rounding to float16 keeps FP8 off the tensor cores' short sums, so the result is exact.
    exact = {"compute_a": "float16"} if dtype.startswith("float8") else {}
    factors = a.astype(dtype), b.astype(dtype)
    y = run(gemmd.matmul, *factors, scale_a=scale_a, scale_b=scale_b, dtype="float32", **exact)
    assert_array_equal(y, (a * spread_a) @ (b * spread_b))
    assert_array_equal(run(gemmd.transform, factors[0], scale_a=scale_a), a * spread_a)


def test_scales_as_numbers_and_of_vectors(integers):
    a, b, rows, columns = integers((5, 64)), integers((64, 8)), integers((5, 1)), integers(8)
    assert_array_equal(gemmd.matmul(a, b, scale_a=2, scale_b=columns), 2 * (a @ b) * columns)
    y = gemmd.matmul(a, b[:, 0], scale_a=rows, scale_b=[1, 2])
    assert_array_equal(y, (a * rows) @ (b[:, 0] * np.repeat([1, 2], 32)))


@pytest.mark.parametrize(
    ("compute", "expected"),
    [(None, 1 + 2**-12), ("f32_terms", 1 + 2**-12), ("tf32", 1), ("bfloat16", 1)],
)
def test_rounding_before_the_product(compute, expected):
    a, b = single([[1 + 2**-12]]), single([[1]])
    assert gemmd.matmul(a, b, compute_a=compute, compute_b=compute) == expected
    assert gemmd.matmul(b, a, compute_a=compute, compute_b=compute) == expected


def test_a_replay_reads_alpha_beta_and_scales_anew(integers):
    a, b, c, rows = integers((9, 6)), integers((6, 8)), integers((9, 4)), integers((9, 1))
    alpha, beta, layer = gemmd.zeros(()), gemmd.zeros(()), gemmd.Sequence()
    tokens = layer.length(9)
    x, scale, addend = (gemmd.to_device(array)[:tokens] for array in (a, rows, c))
    w = gemmd.to_device(b)
    h = gemmd.matmul(x, w, alpha=alpha, scale_a=scale, activation="relu", gated=True, on=layer)
    y = gemmd.transform(h, addend, beta=beta, on=layer)
    for count in 9, 2:
        alpha[...], beta[...] = count, -count
        layer.replay({tokens: count})
        t = count * rows * (a @ b)
        assert_array_equal(y.numpy(), (np.maximum(t[:, :4], 0) * t[:, 4:] - count * c)[:count])


@pytest.mark.parametrize("shape", [(7,), (2, 3, 7)])
def test_a_norms_statistics(run, integers, shape):
    x, mean, invvar = integers(shape), integers(shape[:-1]), integers(shape[:-1])
    mean, invvar = np.asarray(mean), np.asarray(invvar)
    run(gemmd.layernorm, x, mean=mean, invvar=invvar)
    assert_allclose(mean, x.mean(-1), atol=1e-6)
    assert_allclose(invvar, (x.var(-1) + 1e-5) ** -0.5, 1e-5)
    run(gemmd.rmsnorm, x, invvar=invvar)
    assert_allclose(invvar, ((x * x).mean(-1) + 1e-5) ** -0.5, 1e-5)


def test_an_empty_product_still_writes_its_other_outputs():
    amax_d, gradient = single(5), single([5, 5])
    a, b = np.ones((0, 3), np.float32), np.ones((3, 2), np.float32)
    gemmd.matmul(a, b, amax_d=amax_d, bias_gradient=gradient)
    assert (amax_d, gradient.tolist()) == (0, [0, 0])


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"gated": True, "activation": "silu"}, ValueError, "even number of columns"),
        ({"scale_a": np.ones(4)}, ValueError, r"must be \(1, 1\) or \(4, 1\)"),
        ({"scale_b": np.ones((2, 1, 3))}, ValueError, "scale_b has the shape"),
        ({"scale_d": [1, 2]}, ValueError, "one number"),
        ({"scale_c": 2}, gemmd.InvalidError, "scale_c"),
        ({"aux": [[0.0] * 3] * 4}, TypeError, "aux is a list"),
        ({"sum_a": np.ones(3, np.float32)}, ValueError, r"needs \(4,\)"),
        ({"clamp": 1}, TypeError, "a pair"),
        ({"clamp": (0, 1), "activation": "relu"}, ValueError, "cannot join 'relu'"),
        ({"scale": 2}, TypeError, "unexpected keyword argument 'scale'"),
    ],
)
def test_mistakes(integers, options, error, words):
    with pytest.raises(error, match=words):
        gemmd.matmul(integers((4, 2)), integers((2, 3)), **options)


def test_a_flat_scale_for_each_row_is_not_taken_for_blocks():
    """Two rows, and also two blocks of 128 along k."""
    a, scales = np.ones((2, 256), np.float32), np.float32([1, 2])
    with pytest.raises(ValueError, match=r"scale_a has the shape \(2,\).*\(2, 1\)"):
        gemmd.matmul(a, a.T, scale_a=scales)
    with pytest.raises(ValueError, match=r"scale_a has the shape \(2,\)"):
        gemmd.transform(a, scale_a=scales)


def test_the_bytes_of_mx_scales_are_not_taken_for_numbers():
    a, ones = np.ones((1, 64), np.float32), np.full((1, 2), 127, np.uint8)
    with pytest.raises(TypeError, match=r"view.*float8_e8m0fnu"):
        gemmd.matmul(a, a.T, scale_a=ones)
    assert gemmd.matmul(a, a.T, scale_a=ones.view("float8_e8m0fnu")) == 64


def test_an_empty_batch_writes_nothing():
    a, out, aux = (gemmd.to_device(np.ones((2, 3, 3), np.float32)) for _ in range(3))
    sums = gemmd.to_device(np.ones((2, 3), np.float32))
    gemmd.matmul(a[:0], a[:0], out=out[:0], aux=aux[:0], bias_gradient=sums[:0])
    assert all((x.numpy() == 1).all() for x in (out, aux, sums))
    with pytest.raises(ValueError, match="amax_d, the batch must not be empty"):
        gemmd.matmul(a[:0], a[:0], amax_d=gemmd.zeros(()))
