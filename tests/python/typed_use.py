"""Checked by mypy, and never run. Each ignore marks a mistake that it must find."""

from typing import Any, assert_type

import gemmd
import numpy as np
from numpy.typing import NDArray

x = np.ones((2, 2), np.float32)
w = gemmd.to_device(x)

assert_type(gemmd.matmul(x, w, bias=[1.0, 2.0], activation="gelu"), NDArray[Any])
assert_type(gemmd.matmul(w, x, on=gemmd.Queue()), gemmd.DeviceArray)
assert_type(gemmd.softmax(w[0].T, -1), gemmd.DeviceArray)
assert_type(gemmd.layernorm(x, eps=1e-6), NDArray[Any])

gemmd.matmul(x, x, activation="tanh")  # type: ignore[call-overload]
gemmd.softmax(x, biass=x)  # type: ignore[call-overload]
gemmd.matmul(x, x, gated=True, scale=2.0)  # type: ignore[call-overload]

with gemmd.Group() as group:
    assert_type(gemmd.matmul(w, w, scale_a=w[0, 0], gated=True, on=group), gemmd.DeviceArray)
