"""A model's weights as published arrays, which one worker loads and all share."""

import functools
import hashlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import gemmd
import numpy as np
from gemmd import DeviceArray
from llama_files import Checkpoint
from numpy.typing import NDArray

Weights = dict[str, DeviceArray]
Shapes = dict[str, tuple[int, ...]]
Arrays = dict[str, NDArray[Any]]

# Each part of a layer, and the checkpoint's modules that are stacked to make it.
LAYER_PARTS = {
    "attention_norm": ["input_layernorm"],
    "qkv": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "q_norm": ["self_attn.q_norm"],
    "k_norm": ["self_attn.k_norm"],
    "mix": ["self_attn.o_proj"],
    "mlp_norm": ["post_attention_layernorm"],
    "gate_and_up": ["mlp.gate_proj", "mlp.up_proj"],
    "down": ["mlp.down_proj"],
}
OUTER_PARTS = {"words": ["model.embed_tokens"], "norm": ["model.norm"], "head": ["lm_head"]}


class Quantising(NamedTuple):
    """How the layers' matrices are turned into integers."""

    dtype: str
    block: int


def _open_together(
    identity: object, shapes: Shapes, dtype: str, load: Callable[[], Arrays]
) -> Weights:
    """Views of one published array."""
    digest = hashlib.sha256(repr((identity, shapes, dtype)).encode()).hexdigest()
    rest = gemmd.open_or_load(
        f"llama/{digest[:32]}",
        sum(map(math.prod, shapes.values())),
        dtype,
        lambda: np.concatenate([load()[name].astype(dtype).ravel() for name in shapes]),
    )
    weights = {}
    for name, shape in shapes.items():
        weights[name], rest = rest[: math.prod(shape)].reshape(shape), rest[math.prod(shape) :]
    return weights


def _quantised(arrays: Arrays, how: Quantising, dtype: str) -> Arrays:
    """Each matrix's integers, with its scales and zero points under names of their own."""
    result = dict(arrays)
    for name, values in arrays.items():
        if values.ndim == 2:
            part = name.removesuffix(".weight")
            result[name], result[f"{part}.scale"], zeros = gemmd.quantise(
                values, how.dtype, block=how.block, scale_dtype=dtype
            )
            result[f"{part}.zero"] = np.asarray(zeros)
    return result


def open_weights(
    checkpoint: Checkpoint,
    prefix: str,
    parts: dict[str, list[str]],
    dtype: str,
    quantising: Quantising | None = None,
) -> Weights:
    """Those of the parts that the model has."""
    sources = {
        f"{part}.{kind}": [f"{prefix}{module}.{kind}" for module in modules]
        for part, modules in parts.items()
        for kind in ("weight", "bias")
        if f"{prefix}{modules[0]}.{kind}" in checkpoint.shapes
    }
    shapes: Shapes = {
        name: (sum(checkpoint.shapes[x][0] for x in stacked), *checkpoint.shapes[stacked[0]][1:])
        for name, stacked in sources.items()
    }

    @functools.cache
    def load() -> Arrays:
        arrays = {name: np.concatenate([*map(checkpoint.read, x)]) for name, x in sources.items()}
        return _quantised(arrays, quantising, dtype) if quantising else arrays

    # The integers depend on dtype too, since their scales are rounded to it.
    identity = checkpoint.identity, sources, dtype, quantising
    if not quantising:
        return _open_together(identity, shapes, dtype, load)
    matrices: Shapes = {name: shape for name, shape in shapes.items() if len(shape) == 2}
    floats: Shapes = {name: shape for name, shape in shapes.items() if name not in matrices}
    for name, (lines, depth) in matrices.items():
        part, blocks = name.removesuffix(".weight"), math.ceil(depth / quantising.block)
        floats[f"{part}.scale"] = floats[f"{part}.zero"] = lines, blocks
    integers = _open_together(identity, matrices, quantising.dtype, load)
    return integers | _open_together(identity, floats, dtype, load)
