"""Writes operators that gemmd lacks in terms of those that it has, so that they cut no sequence.

PyTorch calls these while it traces. Each takes the arguments of its ATen operator, mutates nothing,
and gives a result with the same strides, or else NotImplemented to keep the operator.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .._tensors import FLOATS

aten = torch.ops.aten

_PADDING_MASK = 1  # the type of an encoder layer's mask that has a row for each sequence


def _self_attention(qkv: Tensor, heads: int, mask: Tensor | None, mask_type: int | None) -> Tensor:
    """As in PyTorch's encoder layer, the mask hides the keys where it is not 0."""
    q, k, v = qkv.unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    if mask is not None:
        mask = (mask[:, None, None] if mask_type == _PADDING_MASK else mask) == 0
    return functional.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)


def _encoder_layer(x: Tensor, width: int, heads: int, *rest: Any) -> Tensor:
    """nn.TransformerEncoderLayer is this one operator when it needs no gradients."""
    qkv, mix, (is_gelu, is_norm_first, eps) = rest[0:2], rest[2:4], rest[4:7]
    norms, up, down = (rest[7:9], rest[9:11]), rest[11:13], rest[13:15]
    mask, mask_type = (*rest[15:], None, None)[:2]

    def attend(x: Tensor) -> Tensor:
        context = _self_attention(functional.linear(x, *qkv), heads, mask, mask_type)
        return functional.linear(context, *mix)

    def feed_forward(x: Tensor) -> Tensor:
        activation = functional.gelu if is_gelu else functional.relu
        return functional.linear(activation(functional.linear(x, *up)), *down)

    for block, norm in zip((attend, feed_forward), norms, strict=True):
        if is_norm_first:
            x = block(functional.layer_norm(x, [width], *norm, eps)) + x
        else:
            x = functional.layer_norm(block(x) + x, [width], *norm, eps)
    return x


def _repeat(x: Tensor, counts: list[int]) -> Tensor:
    sizes = [1] * (len(counts) - x.ndim) + list(x.shape)
    pairs = list(zip(counts, sizes, strict=True))
    spread = x.reshape([n for size in sizes for n in (1, size)])
    spread = spread.expand([n for pair in pairs for n in pair])
    packed = spread.clone(memory_format=torch.contiguous_format)
    return packed.view([count * size for count, size in pairs])


def _roll(x: Tensor, shifts: list[int], axes: list[int] | None = None) -> Any:
    if not (axes and x.ndim and x.is_contiguous()):
        return NotImplemented
    if not all(isinstance(n, int) for n in (*shifts, *(x.shape[axis] for axis in axes))):
        return NotImplemented
    for shift, axis in zip(shifts, axes, strict=True):
        kept = -shift % max(x.shape[axis], 1)
        x = torch.cat(x.split([kept, x.shape[axis] - kept], axis)[::-1], axis)
    return x


def _pad(x: Tensor, amounts: list[int], number: float = 0) -> Any:
    """The amounts are those before and after each axis, from the last."""
    if not (x.is_contiguous() and all(isinstance(n, int) and n >= 0 for n in amounts)):
        return NotImplemented
    for i, amount in enumerate(amounts):
        if amount:
            axis = x.ndim - 1 - i // 2
            border = x.new_full((*x.shape[:axis], amount, *x.shape[axis + 1 :]), number)
            x = torch.cat([x, border] if i % 2 else [border, x], axis)
    return x.clone()


def _widened(x: Tensor) -> Tensor:
    """Squares would overflow or lose too much in 16 bits."""
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _vector_norm(
    x: Tensor, order: float = 2, axes: Any = None, keepdim: bool = False, dtype: Any = None
) -> Any:
    if order != 2 or not axes or dtype or x.dtype not in FLOATS:
        return NotImplemented
    return _widened(x).square().sum(axes, keepdim).sqrt().to(x.dtype)


def _variance(x: Tensor, axes: Any = None, *, correction: Any = None, keepdim: bool = False) -> Any:
    if not (axes and len(axes) == 1 and x.ndim and x.dtype in FLOATS):
        return NotImplemented
    count, wide = x.shape[axes[0]] - (1 if correction is None else correction), _widened(x)
    if not isinstance(count, int) or count < 1:
        return NotImplemented
    squares = (wide - wide.mean(axes, keepdim=True)).square()
    return (squares.sum(axes, keepdim) / count).to(x.dtype)


DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    aten._transformer_encoder_layer_fwd.default: _encoder_layer,
    aten.repeat.default: _repeat,
    aten.roll.default: _roll,
    aten.constant_pad_nd.default: _pad,
    aten.linalg_vector_norm.default: _vector_norm,
    aten.var.correction: _variance,
}
