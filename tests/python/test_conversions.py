"""A value reaches the daemon with its meaning, or is refused."""

import operator

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

ONES = np.ones(3, np.float32)
BYTES = np.ones((1, 1), np.int8)
MASKED = np.ma.array([1, 1e20, 3], np.float32, mask=[0, 1, 0])


@pytest.mark.parametrize(
    "call",
    [
        lambda: gemmd.matmul(MASKED, ONES),
        lambda: gemmd.matmul(ONES, np.eye(3), bias=MASKED),
        lambda: gemmd.amax([(MASKED, MASKED)]),
        lambda: gemmd.amax(list(MASKED)),
        lambda: gemmd.softmax(ONES, out=MASKED.copy()),
        lambda: gemmd.softmax(ONES, scale=np.ma.masked),
        lambda: MASKED @ gemmd.to_device(ONES),
        lambda: gemmd.to_device(MASKED),
        lambda: gemmd.zeros(3).write(MASKED),
        lambda: gemmd.publish("masked", MASKED),
        lambda: gemmd.open_or_load("masked", 3, np.float32, lambda: MASKED),
    ],
)
def test_masked_arrays_are_refused(call):
    with pytest.raises(TypeError, match="masked"):
        call()


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([1, 300], "int8"),
        (np.uint8([200]), "int8"),
        (np.uint32([2**31]), "int32"),
        (np.uint64([2**64 - 1]), "int32"),
        (np.float32([2**31]), "int32"),
        ([0.5], "int8"),
        ([np.nan], "int32"),
        ([1e6], "float16"),
        ([70000], "float16"),
        ([1e300], "bfloat16"),
        (np.float32([1000]), "float8_e4m3fn"),
        (np.array([1e6], "bfloat16"), "float16"),
        ([1j], "float32"),
        ([1e300j], "complex64"),
        (["1.5"], "float32"),
        ([None], "float32"),
        (np.array([5], "timedelta64[s]"), "int32"),
    ],
)
def test_values_that_a_type_cannot_hold_are_refused(values, dtype):
    array = gemmd.zeros(len(values), dtype)
    for call in (
        lambda: array.write(values),
        lambda: gemmd.to_device(values, dtype),
        lambda: gemmd.open_or_load("unfit", len(values), dtype, lambda: values),
    ):
        with pytest.raises(TypeError, match=dtype):
            call()
    assert not array.numpy().any()


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([-128, 127], "int8"),
        ([-3.0, 2**31 - 1], "int32"),
        ([True, False], "float8_e5m2"),
        ([0.1, np.nan, -np.inf], "float16"),
        ([0.1, 1e-60], "bfloat16"),
        ([0.1 + 1j], "complex64"),
    ],
)
def test_values_that_fit_are_rounded_as_in_numpy(values, dtype):
    assert gemmd.to_device(values, dtype).numpy().tobytes() == np.array(values, dtype).tobytes()


@pytest.mark.parametrize("name", ["bias", "c"])
def test_each_call_checks_its_addends(name):
    assert gemmd.matmul(BYTES, BYTES, **{name: [2**31 - 2]}) == 2**31 - 1
    with pytest.raises(TypeError, match=f"{name} has the value 2147483653, which int32"):
        gemmd.matmul(BYTES, BYTES, **{name: [2**31 + 5]})
    with pytest.raises(TypeError, match=rf"{name} has the value 1e\+300, which float32"):
        gemmd.matmul(ONES[None], ONES[:, None], **{name: [1e300]})


@pytest.mark.parametrize("dtype", ["bool", "int64", "uint8", "int8", "int4"])
def test_a_mask_must_hold_floats(dtype):
    with pytest.raises(TypeError, match=f"mask is {dtype}.*numpy.where"):
        gemmd.softmax(ONES, mask=np.array([1, 1, 0], dtype))


def test_truth_values_are_numpys():
    assert [bool(x) for x in gemmd.to_device([0.0, -2.0, np.nan])] == [False, True, True]
    assert not gemmd.zeros(1)
    for shape in 0, 2, (1, 2):
        with pytest.raises(ValueError, match="ambiguous"):
            bool(gemmd.zeros(shape))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: list(x[0]),
        lambda x: gemmd.softmax(x, scale=gemmd.amax(x)),
        lambda x: gemmd.softmax(x, scale="2"),
        lambda x: gemmd.transform(x, alpha=np.complex64(1j)),
    ],
)
def test_what_would_have_another_meaning_than_in_numpy_is_refused(call):
    with pytest.raises(TypeError):
        call(gemmd.zeros(3))


def test_a_scalar_that_can_change_is_read_at_each_call():
    alpha = np.array(2.0)
    for alpha[()] in 2, 3:
        assert gemmd.matmul(ONES, ONES, alpha=alpha) == 3 * alpha


def test_an_owner_does_not_wrap():
    with pytest.raises(ValueError, match="no user ID"):
        gemmd.open_published("w", owner=2**32)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float64", "complex64"])
@pytest.mark.parametrize("index", [np.s_[...], np.s_[1], np.s_[:, 1:3], np.s_[0, 2]])
def test_a_product_in_place_reaches_the_base(integers, dtype, index):
    expected, b = integers((2, 4, 4), dtype), integers((4, 4), dtype)
    array = gemmd.to_device(expected)
    view = before = array[index]
    view @= b
    array[index] @= gemmd.to_device(np.eye(4)[::-1], dtype)
    expected[index] = (expected[index] @ b)[..., ::-1]
    assert view is before
    assert_array_equal(array.numpy(), expected, strict=True)


def test_an_array_may_be_multiplied_in_place_by_itself(integers):
    x = integers((3, 3), np.complex128)
    array = gemmd.to_device(x)
    view = array.T
    view @= array
    assert_array_equal(array.numpy(), (x.T @ x).T)


@pytest.mark.parametrize(
    ("change", "other", "dtype", "error"),
    [
        (operator.imatmul, np.ones((3, 2), np.float32), "float32", ValueError),
        (operator.imatmul, np.ones((2, 3, 3), np.float32), "float32", ValueError),
        (operator.imatmul, np.ones((3, 3), np.int8), "int8", TypeError),
        (operator.iadd, MASKED, "float32", TypeError),
    ],
)
def test_what_cannot_be_done_in_place_is_refused(change, other, dtype, error):
    array = gemmd.to_device(np.eye(3), dtype)
    with pytest.raises(error, match=r"@=|masked"):
        change(array, other)
    assert_array_equal(array.numpy(), np.eye(3))


def test_assigning_to_an_index():
    array = gemmd.zeros((3, 2))
    array[0] = 5
    array[2] = array[0]
    assert_array_equal(array.numpy(), [[5, 5], [0, 0], [5, 5]])


@pytest.mark.parametrize(
    ("a_type", "b_type", "words", "converted"),
    [
        ("float32", "int8", "b is int8 but this call needs float32", (None, "float32")),
        ("int8", "float8_e5m2", "a is int8 but this call needs float32", ("float32", None)),
        ("int32", "float16", "a is int32 and b is float16 .* both in float64", ("f8", "f8")),
    ],
)
def test_one_message_names_every_conversion_that_a_product_needs(a_type, b_type, words, converted):
    a, b = (gemmd.to_device(np.eye(2), dtype) for dtype in (a_type, b_type))
    with pytest.raises(TypeError, match=words):
        gemmd.matmul(a, b)
    a, b = (gemmd.transform(x, dtype=dtype) for x, dtype in zip((a, b), converted, strict=True))
    assert_array_equal((a @ b).numpy(), np.eye(2))


def test_a_device_factor_multiplies_integers_from_the_host():
    product = gemmd.to_device([[2.0]], "bfloat16") @ BYTES
    assert_array_equal(product.numpy(), np.float32([[2]]), strict=True)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: gemmd.matmul(ONES.astype(">i8"), ONES.astype(">i8")), "int64 by int64"),
        (lambda: gemmd.matmul(BYTES, BYTES, bias=np.ones(1, ">f8")), "bias is float64"),
        (lambda: gemmd.softmax(ONES, out=np.ones(3, ">f8"), dtype="f4"), "out is float64"),
        (lambda: gemmd.zeros(1, "u8"), "no uint64"),
    ],
)
def test_messages_spell_types_out(call, words):
    with pytest.raises(TypeError, match=words):
        call()
