"""Describes the scales of a factor, whose mode follows from their shape."""

from collections.abc import Sequence

from . import _abi
from ._description import Description, Matrices, Source
from ._dtypes import FLOAT32, DType, is_exponent_only, is_half
from ._form import Form, Shape, broadcast_shapes

# For each mode, the lines and the elements along k that share a scale; 0 is all of them. A line is
# a row of A or a column of B. Where two modes give the same shape, they mean the same.
_SHARED_BY = {
    "scalar": (0, 0),
    "vector": (1, 0),
    "block_32": (1, 32),
    "block_64": (1, 64),
    "block_128": (1, 128),
    "block_128x128": (128, 128),
}
_WHOLE_LINES: tuple[str, ...] = "scalar", "vector"
_BLOCKS: tuple[str, ...] = "block_32", "block_128", "block_128x128"
_WEIGHT_BLOCKS: tuple[str, ...] = "block_128", "block_64", "block_32"


def _scale_count(size: int, shared_by: int) -> int:
    if shared_by == 0:
        return 1
    return size if shared_by == 1 else -(-size // shared_by)


def _shape_in(mode: str, lines: int, depth: int) -> Shape:
    across, along = _SHARED_BY[mode]
    return _scale_count(lines, across), _scale_count(depth, along)


def _by_lines(form: Form, factor: Source) -> Form:
    """With the lines and then k as the last two axes."""
    while len(form.shape) < 2:
        form = form.with_new_axis(0)
    rank = len(form.shape)
    if factor.role == "b" and len(factor.shape) >= 2:
        return form.transposed([*range(rank - 2), rank - 1, rank - 2])
    return form


def _has_gaps(source: Source, factor: Source) -> bool:
    form = _by_lines(source.form, factor)
    return not source.on_host and not form.with_axes(form.axes()[-2:]).is_packed()


def _set_mode(
    call: Description, source: Source, factor: Source, batch: Shape, modes: Sequence[str]
) -> str:
    """The first of the modes that fits.

    The scales have the factor's own axes, each divided by the size of a block along it.
    """
    if source.dtype.name == "uint8":
        raise TypeError(
            f"{source.name} is uint8; if those are the bytes of MX scales, give its "
            "view(ml_dtypes.float8_e8m0fnu), and otherwise convert it to float32"
        )
    is_b = factor.role == "b"
    lines, depth = _by_lines(factor.form, factor).shape[-2:]
    shapes = {mode: _shape_in(mode, lines, depth) for mode in modes}
    given = _by_lines(source.form, factor).shape
    fitting = [mode for mode, shape in shapes.items() if shape == given[-2:]]
    # Unlike a vector of scales, those of blocks may have a gap after each line.
    if _has_gaps(source, factor):
        fitting.sort(key=_WHOLE_LINES.__contains__)
    mode = next(iter(fitting), None)
    # One axis beside several lines may be meant as a scale for each, and fit blocks by chance.
    is_ambiguous = len(source.shape) == 1 and not is_b and lines > 1 and source.form.size > 1
    if mode is None or is_ambiguous or broadcast_shapes(given[:-2], batch) != batch:
        legal = dict.fromkeys(str(x[::-1] if is_b else x) for x in shapes.values())
        raise ValueError(
            f"{source.name} has the shape {source.shape}, but for {factor.name} of {factor.shape} "
            f"it must be {' or '.join(legal)}, after any of the batch's axes"
        )
    if mode == "vector" and _has_gaps(source, factor):
        raise ValueError(f"the elements of {source.name} must adjoin; transform() packs a view")
    setattr(call.problem, f"scale_{factor.role}_mode", _abi.SCALE_MODES[mode])
    return mode


def _take(
    call: Description, source: Source, dtype: DType, factor: Source, batch: Shape, mode: str
) -> Matrices:
    """The source's name is that of its role."""
    form = _by_lines(call.take(source, source.name, dtype), factor)
    across, along = _SHARED_BY[mode]
    has_m_rows = factor.role != "b" and across == 1
    return Matrices(source.name, form.broadcast((*batch, *form.shape[-2:])), has_m_rows, not along)


def take_scale(call: Description, source: Source, factor: Source, batch: Shape) -> Matrices:
    are_powers = is_exponent_only(source.dtype)
    mode = _set_mode(call, source, factor, batch, _BLOCKS if are_powers else _WHOLE_LINES + _BLOCKS)
    return _take(call, source, source.dtype if are_powers else FLOAT32, factor, batch, mode)


def take_token_scales(call: Description, source: Source, tokens: Source, batch: Shape) -> Matrices:
    """For the factor that meets integer weights, which cannot have block scales."""
    mode = _set_mode(call, source, tokens, batch, _WHOLE_LINES)
    return _take(call, source, FLOAT32, tokens, batch, mode)


def take_weight_scales(
    call: Description, scales: Source, zeros: Source | None, weights: Source, batch: Shape
) -> list[Matrices]:
    """For integer weights. Only their blocks can have zero points, or scales of 16 bits."""
    if zeros:
        modes = _WEIGHT_BLOCKS
    elif is_half(scales.dtype):
        modes = _WEIGHT_BLOCKS + _WHOLE_LINES
    else:
        modes = _WHOLE_LINES + _WEIGHT_BLOCKS
    mode = _set_mode(call, scales, weights, batch, modes)
    if zeros and zeros.shape != scales.shape:
        raise ValueError(
            f"{zeros.name} has the shape {zeros.shape} but needs that of {scales.name}, "
            f"{scales.shape}"
        )
    dtype = scales.dtype if mode in _WEIGHT_BLOCKS and is_half(scales.dtype) else FLOAT32
    # To round a zero point to 16 bits would move its whole block, by up to a quarter of a step.
    if zeros and zeros.dtype != dtype and (zeros.dtype.kind == "f" or is_half(zeros.dtype)):
        if not scales.on_host and dtype != FLOAT32:
            raise TypeError(
                f"{zeros.name} is {zeros.dtype} but must be {dtype}, as {scales.name} is"
            )
        dtype = FLOAT32
    return [_take(call, x, dtype, weights, batch, mode) for x in (scales, zeros) if x]


def prevents_stacking(call: Description) -> bool:
    """Blocks of A's rows start afresh in each matrix, so a batch is not one tall matrix."""
    return bool(call.problem.scale_a_mode == _abi.SCALE_MODES["block_128x128"])
