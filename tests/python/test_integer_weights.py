"""int4 and int8 weights against 16-bit tokens, and quantise()."""

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

RANDOM = np.random.default_rng(0)


def spread(values, block, depth):
    return np.repeat(values.astype(float), block, axis=-1)[..., :depth]


def dequantised(q, scales, zeros, block):
    depth = q.shape[-1]
    shifted = q.astype(float) - (0 if zeros is None else spread(zeros, block, depth))
    return shifted * spread(scales, block, depth)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(
    ("dtype", "block", "scale_dtype", "source_dtype"),
    [
        ("int4", 32, "bfloat16", "float16"),
        ("int4", 128, "float16", "float64"),
        ("int8", 64, "float16", "bfloat16"),
        ("int8", 32, "float32", "float32"),
    ],
)
def test_each_weight_comes_within_half_a_step(dtype, block, scale_dtype, source_dtype, symmetric):
    sizes = np.array([0, 1e-6, 1e-3, 1, 300])[:, None]
    weights = ((RANDOM.normal(size=(2, 5, 201)) + 1) * sizes).astype(source_dtype)
    weights[..., 7] = 0
    options = {"block": block, "scale_dtype": scale_dtype, "symmetric": symmetric}
    q, scales, zeros = gemmd.quantise(weights, dtype, **options)
    assert (q.dtype, q.shape, scales.dtype) == (dtype, weights.shape, scale_dtype)
    assert (zeros is None) == symmetric

    restored, exact = dequantised(q, scales, zeros, block), weights.astype(float)
    assert (abs(restored - exact) <= 0.5001 * spread(scales, block, 201)).all()
    assert not restored[..., 7].any()
    # The steps are no larger than they must be.
    first, most = exact[0, 3, :block], 7 if dtype == "int4" else 127
    needed = abs(first).max() / most if symmetric else np.ptp(first) / (2 * most + 1)
    assert float(scales[0, 3, 0]) <= 1.01 * needed


@pytest.mark.parametrize("scale_dtype", ["float32", "bfloat16", "float16"])
@pytest.mark.parametrize("symmetric", [False, True])
def test_subnormal_weights_come_within_half_a_step(scale_dtype, symmetric):
    weights = np.array([[1e-45, 3e-45], [1e-43, 5e-43], [0, 0]], "float32")
    q, scales, zeros = gemmd.quantise(weights, "int8", scale_dtype=scale_dtype, symmetric=symmetric)
    assert (abs(dequantised(q, scales, zeros, 128) - weights) <= scales.astype(float) / 2).all()
    assert scales[2, 0] == 0
    assert not np.signbit(scales[2, 0])


def test_quantise_names_mistakes():
    weights = np.ones((3, 40))
    assert gemmd.quantise(weights[:0])[1].shape == (0, 1)
    with pytest.raises(TypeError, match="dtype is int32"):
        gemmd.quantise(weights, "int32")
    with pytest.raises(TypeError, match="scale_dtype is float64"):
        gemmd.quantise(weights, scale_dtype="float64")
    for block in 48, 32.0:
        with pytest.raises(ValueError, match=f"block is {block}"):
            gemmd.quantise(weights, block=block)
    with pytest.raises(ValueError, match="too large for f16 scales"):
        gemmd.quantise(weights * 1e7, scale_dtype="float16")
    weights[2, 35] = np.inf
    with pytest.raises(ValueError, match="weight 35 of line 2 is not finite"):
        gemmd.quantise(weights.astype("float16"), block=32)


def test_int4_is_packed_on_the_device():
    values = np.arange(-8, 8).reshape(2, 8)
    array = gemmd.to_device(values, "int4")
    assert_array_equal(array.view("int8").numpy().view("uint8")[0], [0x98, 0xBA, 0xDC, 0xFE])
    assert_array_equal(array.T.numpy().astype(int), values.T)
    assert_array_equal(gemmd.transform(array, dtype="int8").numpy(), values)
    array[:, 2:4] = -1
    assert_array_equal(array[0].numpy().astype(int), [-8, -7, -1, -1, -4, -3, -2, -1])
    for unfit in 8, 0.5:
        with pytest.raises(TypeError, match="int4 cannot hold"):
            gemmd.to_device([unfit], "int4")


def test_a_transform_of_numpys_int4_gives_int8():
    values = np.arange(-7, 8).reshape(3, 5)
    result = gemmd.transform(values.astype("int4"), alpha=3)
    assert result.dtype == "int8"
    assert_array_equal(result, 3 * values)


@pytest.mark.parametrize("place", [np.asarray, gemmd.to_device])
@pytest.mark.parametrize(
    ("dtype", "tokens", "block", "depth"),
    [("int4", "bfloat16", 64, 200), ("int8", "float16", 32, 96), ("int4", "float16", 128, 30)],
)
def test_products_with_the_weights_on_either_side(integers, place, dtype, tokens, block, depth):
    q, x = integers((2, 10, depth), dtype), integers((3, depth), tokens)
    shape = (2, 10, -(-depth // block))
    scales, zeros = (2.0 ** integers(shape)).astype(tokens), integers(shape, tokens)
    q_there, scales_there, zeros_there = map(place, (q, scales, zeros))
    for has_zeros in False, True:
        expected = dequantised(q, scales, zeros if has_zeros else None, block) @ x.astype(float).T
        options = {"scale_a": scales_there, "zero_a": zeros_there if has_zeros else None}
        assert_array_equal(gemmd.matmul(q_there, x.T, dtype="float32", **options), expected)
        options = {"scale_b": scales_there[1].T, "zero_b": zeros_there[1].T if has_zeros else None}
        result = gemmd.matmul(x, q_there[1].T, **options)
        assert result.dtype == tokens
        assert_array_equal(result, expected[1].T.astype(tokens))


def test_scales_for_whole_lines_or_none(integers):
    q, x, scales = integers((200, 6), "int4"), integers((3, 200), "float16"), integers(6)
    expected = x.astype(float) @ q.astype(float)
    assert_array_equal(gemmd.matmul(x, gemmd.to_device(q)), expected)
    assert_array_equal(gemmd.matmul(x, q, scale_b=scales), expected * scales)


def test_one_block_of_a_wider_array_of_scales(integers):
    q, x = integers((6, 256), "int8"), integers((256, 3), "float16")
    scales = (2.0 ** integers((6, 2))).astype("float32")
    q_there, column = gemmd.to_device(q), gemmd.to_device(scales)[:, 1:]
    expected = q[:, 128:].astype(float) * scales[:, 1:] @ x[128:].astype(float)
    result = gemmd.matmul(q_there[:, 128:], x[128:], scale_a=column, dtype="float32")
    assert_array_equal(result, expected)
    result = gemmd.matmul(x[128:].T, q_there[:, 128:].T, scale_b=column.T, dtype="float32")
    assert_array_equal(result, expected.T)
    with pytest.raises(ValueError, match="the elements of scale_a must adjoin"):
        gemmd.matmul(q_there, x, scale_a=column)


def test_strided_scales_of_the_tokens_are_refused_as_such(integers):
    q, x = gemmd.to_device(integers((64, 6), "int8")), integers((3, 64), "float16")
    column = gemmd.to_device(integers((3, 2)))[:, 1:]
    with pytest.raises(ValueError, match="the elements of scale_a must adjoin"):
        gemmd.matmul(x, q, scale_a=column)


def test_zero_points_are_not_rounded_to_the_type_of_the_scales():
    q, x = np.full((32, 2), 100, "int8"), np.ones((1, 32), "bfloat16")
    scales, zeros = np.ones((1, 2), "bfloat16"), np.full((1, 2), 100.25)
    assert_array_equal(gemmd.matmul(x, q, scale_b=scales, zero_b=zeros), [[-8, -8]])
    with pytest.raises(TypeError, match="zero_b is float64 but must be bfloat16, as scale_b is"):
        gemmd.matmul(x, q, scale_b=gemmd.to_device(scales), zero_b=zeros)


def test_zero_points_need_block_scales_of_their_shape(integers):
    q, x, scales = integers((200, 6), "int8"), integers((3, 200), "float16"), np.ones((2, 6))
    with pytest.raises(TypeError, match="zero_b needs scale_b"):
        gemmd.matmul(x, q, zero_b=scales)
    with pytest.raises(TypeError, match="the other factor in float16 or bfloat16"):
        gemmd.matmul(x.astype("float32"), q, scale_b=scales, zero_b=scales)
    with pytest.raises(ValueError, match=r"must be \(2, 6\) or \(4, 6\) or \(7, 6\)"):
        gemmd.matmul(x, q, scale_b=scales[:1], zero_b=scales[:1])
    with pytest.raises(ValueError, match="needs that of scale_b"):
        gemmd.matmul(x, q, scale_b=scales, zero_b=scales[:1])
