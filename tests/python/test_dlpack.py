"""Arrays to and from other libraries."""

import gemmd
import numpy as np
import pytest
from numpy.testing import assert_array_equal

FOREIGN = ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"]


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_an_export_is_a_copy_unless_the_array_is_in_host_memory(integers):
    values, shared = integers((3, 4)), gemmd.zeros((3, 4), host=True)
    array = gemmd.to_device(values)
    assert_array_equal(np.from_dlpack(array.T[1:]), values.T[1:])
    with pytest.raises(BufferError, match="host=True"):
        array.__dlpack__(copy=False)
    gemmd.transform(array, out=shared, on=gemmd.Queue())
    view, copy = np.from_dlpack(shared), np.from_dlpack(shared, copy=True)
    shared[0] = 9
    del shared
    assert_array_equal(copy, values)
    assert_array_equal(view, [[9] * 4, *values[1:]])


@pytest.mark.parametrize("dtype", ["float32", "complex64", *FOREIGN])
def test_an_operand_needs_only_dlpack(integers, dtype):
    values = integers((3, 4), dtype)
    array = gemmd.to_device(OnlyDLPack(gemmd.to_device(values)))
    assert array.dtype == values.dtype
    assert array.numpy().tobytes() == values.tobytes()


def test_memory_on_another_device_is_refused():
    producer = OnlyDLPack(np.ones(2))
    producer.__dlpack_device__ = lambda: (2, 0)
    with pytest.raises(TypeError, match="only those on the CPU"):
        gemmd.amax(producer)


def test_tensors_out():
    torch = pytest.importorskip("torch")
    a = torch.randint(1, 4, (4, 4)).float()
    for name in "float32", *FOREIGN, "float8_e8m0fnu":
        tensor = a.to(getattr(torch, name))
        array = gemmd.to_device(OnlyDLPack(tensor))
        assert array.dtype == name
        for result in (
            torch.from_dlpack(array),
            gemmd.to_torch(array),
            gemmd.to_torch(array.numpy()),
        ):
            assert result.dtype == tensor.dtype
            assert torch.equal(result.float(), tensor.float())
    out, aux = torch.empty(4, 4, dtype=torch.bfloat16).T, torch.empty(4, 4)
    assert gemmd.matmul(a, -a, activation="relu", aux=aux, scale_d=2, out=out) is out
    assert torch.equal(aux, a @ -a)
    assert torch.equal(gemmd.matmul(a, a, out=out).float(), a @ a)
    with pytest.raises(TypeError, match="require a gradient"):
        gemmd.matmul(a, a, out=torch.nn.Parameter(a))
    with pytest.raises(ValueError, match="expanded tensor"):
        gemmd.matmul(a, a, out=torch.zeros(4).expand(4, 4))
