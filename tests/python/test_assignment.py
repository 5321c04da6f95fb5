"""Writing to views, and the types that take less than a byte."""

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

SUB_BYTE = ["float4_e2m1fn", "float6_e2m3fn", "float6_e3m2fn"]
VIEWS = (
    np.s_[..., 1, :, 0],
    np.s_[:, 2],
    np.s_[..., ::2],
    np.s_[::2, 1:, ::2, 1:4],
    np.s_[1, 2, 3, 4],
)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int32", "complex64"])
@pytest.mark.parametrize("index", [*VIEWS, np.s_[...], np.s_[:, :0]])
@pytest.mark.parametrize("place", [np.asarray, gemmd.to_device])
def test_assignment_is_numpys(integers, dtype, index, place):
    expected = integers((3, 4, 5, 6), dtype)
    array, shape = gemmd.to_device(expected), expected[index].shape
    for source_shape in shape, shape[-1:], (*shape[:-1], 1)[: len(shape)], ():
        expected[index] = values = integers(source_shape, dtype)
        array[index] = place(values)
        assert_array_equal(array.numpy(), expected)


def test_a_device_array_is_assigned_without_the_host(integers, monkeypatch):
    expected = integers((6, 6))
    array, halves = gemmd.to_device(expected), gemmd.to_device(expected[0], "float16")
    with monkeypatch.context() as patch:
        patch.delattr(gemmd._array, "transfer")
        array[:, 3] = halves
        array[1:] = array[:-1]
        array[...] = array.T
    expected[:, 3] = expected[0].copy()
    expected[1:] = expected[:-1]
    assert_array_equal(array.numpy(), expected.T)


def test_a_narrowing_assignment_is_checked():
    array = gemmd.zeros((2, 2), "float16")
    array[:, 0] = gemmd.to_device([1.5, 2.5])
    with pytest.raises(TypeError, match="cannot hold"):
        array[:, 1] = gemmd.to_device([1, 1e6])
    assert array.numpy().tolist() == [[1.5, 0], [2.5, 0]]


def test_a_sequence_writes_to_a_view_with_gaps(integers):
    values, cache, step = integers((3, 4)), gemmd.zeros((3, 4, 5)), gemmd.Sequence()
    gemmd.transform(gemmd.to_device(values), out=cache[..., 2], on=step)
    step.replay()
    assert_array_equal(cache.numpy(), values[..., None] * (np.arange(5) == 2))


@pytest.mark.parametrize("dtype", SUB_BYTE)
def test_every_value_is_packed_as_the_daemon_reads_it(dtype):
    bits = int(dtype[5])
    values = np.arange(2**bits, dtype=np.uint8).view(dtype).reshape(-1, 8)
    array, wide = gemmd.to_device(values), values.astype(np.float32)
    assert (array.dtype, array.nbytes) == (values.dtype, values.size * bits // 8)
    assert_array_equal(gemmd.transform(array, dtype="float32").numpy(), wide)
    assert_array_equal(gemmd.transform(array[1:, 4:].T, dtype="float32").numpy(), wide[1:, 4:].T)
    packed = gemmd.transform(gemmd.to_device(wide), dtype=dtype)
    for result in packed.numpy(), gemmd.transform(wide, dtype=dtype):
        assert result.dtype == values.dtype
        assert_array_equal(result.astype(np.float32), wide)
    assert_array_equal(gemmd.publish(dtype, values)[:, ::2].numpy(), values[:, ::2])


@pytest.mark.parametrize("dtype", SUB_BYTE)
def test_a_write_keeps_the_rest_of_its_last_byte(dtype):
    array = gemmd.to_device([-3] * 7, dtype)
    array[:3] = [1, 2, 3]
    assert array.numpy().astype(float).tolist() == [1, 2, 3, -3, -3, -3, -3]
    with pytest.raises(ValueError, match="start on a whole byte"):
        array[1:]


@pytest.mark.parametrize("dtype", SUB_BYTE)
def test_a_write_with_gaps_needs_whole_bytes(dtype):
    array = gemmd.zeros((2, 8), dtype)
    array[:, 4:] = 3
    with pytest.raises(gemmd.InvalidError, match="multiples of"):
        array[:, ::2] = 1
    assert array.numpy().astype(float).tolist() == [[0] * 4 + [3] * 4] * 2


@pytest.mark.parametrize(
    ("dtype", "largest", "too_large"),
    [("float4_e2m1fn", 6, 7), ("float6_e2m3fn", 7.5, 7.75), ("float6_e3m2fn", 28, 30)],
)
def test_values_do_not_saturate_silently(dtype, largest, too_large):
    assert float(gemmd.to_device(too_large - 0.01, dtype).numpy()) == largest
    for value in -too_large, np.inf, np.nan:
        with pytest.raises(TypeError, match="cannot hold"):
            gemmd.to_device([value], dtype)


def test_bytes_are_viewed_as_other_types():
    data = np.int8([[0x21, 0x43, 0x65, 0x07]] * 2)
    array = gemmd.to_device(data)
    nibbles = array.view("float4_e2m1fn")
    assert nibbles.numpy().astype(float).tolist() == [[0.5, 1, 1.5, 2, 3, 4, 6, 0]] * 2
    assert_array_equal(nibbles[1].view("int32").numpy(), data[1].view(np.int32))
    for view in array.T, array[:, :3]:
        with pytest.raises(ValueError, match="last axis must be contiguous"):
            view.view("float16")


@pytest.mark.parametrize("place", [np.asarray, gemmd.to_device])
@pytest.mark.parametrize("index", [np.s_[1], np.s_[:, 1]])
def test_extra_leading_axes_of_one_are_dropped(integers, place, index):
    expected, row = integers((3, 3)), integers((1, 1, 3))
    array = gemmd.to_device(expected)
    array[index], expected[index] = place(row), row
    assert_array_equal(array.numpy(), expected)
    with pytest.raises(ValueError, match=r"cannot broadcast \(2, 3\) into the shape \(3,\)"):
        array[index] = place(integers((2, 3)))


@pytest.mark.parametrize("place", [np.asarray, gemmd.to_device])
def test_mx_scales_are_assigned_to_a_view_with_gaps(place):
    scales = gemmd.to_device(np.ones((2, 2)), "float8_e8m0fnu")
    scales[:, 1] = place([0.25, 8])
    assert scales.numpy().astype(float).tolist() == [[1, 0.25], [1, 8]]
