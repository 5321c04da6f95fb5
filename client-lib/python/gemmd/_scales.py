"""Describes the scales of a factor, whose mode follows from their shape."""

from . import _abi
from ._description import Description, Matrices, Source
from ._dtypes import FLOAT32, is_exponent_only
from ._form import Form, Shape, broadcast_shapes

# For each mode, the lines and the elements along k that share a scale; 0 is all of them. A line is
# a row of A or a column of B. Where two modes give the same shape, they mean the same.
_SHARED_BY = {
    "scalar": (0, 0),
    "vector": (1, 0),
    "block_32": (1, 32),
    "block_128": (1, 128),
    "block_128x128": (128, 128),
}


def _scale_count(size: int, shared_by: int) -> int:
    if shared_by == 0:
        return 1
    return size if shared_by == 1 else -(-size // shared_by)


def _shapes_by_mode(source: Source, lines: int, depth: int) -> dict[str, Shape]:
    return {
        mode: (_scale_count(lines, across), _scale_count(depth, along))
        for mode, (across, along) in _SHARED_BY.items()
        if along or not is_exponent_only(source.dtype)
    }


def _by_lines(form: Form, is_b: bool, is_of_vector: bool) -> Form:
    """With the lines and then k as the last two axes."""
    while len(form.shape) < 2:
        form = form.with_new_axis(0)
    rank = len(form.shape)
    if is_b and not is_of_vector:
        return form.transposed([*range(rank - 2), rank - 1, rank - 2])
    return form


def take_scale(call: Description, source: Source, factor: Source, batch: Shape) -> Matrices:
    """The scales have the factor's own axes, each divided by the size of a block along it."""
    if source.dtype.name == "uint8":
        raise TypeError(
            f"{source.name} is uint8; if those are the bytes of MX scales, give its "
            "view(ml_dtypes.float8_e8m0fnu), and otherwise convert it to float32"
        )
    role, is_b, is_of_vector = "scale_" + factor.role, factor.role == "b", len(factor.shape) < 2
    lines, depth = _by_lines(factor.form, is_b, is_of_vector).shape[-2:]
    shapes = _shapes_by_mode(source, lines, depth)
    given = _by_lines(source.form, is_b, is_of_vector).shape
    mode = next((mode for mode, shape in shapes.items() if shape == given[-2:]), None)
    # One axis beside several lines may be meant as a scale for each, and fit blocks by chance.
    is_ambiguous = len(source.shape) == 1 and not is_b and lines > 1 and source.form.size > 1
    if mode is None or is_ambiguous or broadcast_shapes(given[:-2], batch) != batch:
        legal = dict.fromkeys(str(x[::-1] if is_b else x) for x in shapes.values())
        raise ValueError(
            f"{source.name} has the shape {source.shape}, but for {factor.name} of {factor.shape} "
            f"it must be {' or '.join(legal)}, after any of the batch's axes"
        )
    setattr(call.problem, role + "_mode", _abi.SCALE_MODES[mode])
    form = call.take(source, role, source.dtype if is_exponent_only(source.dtype) else FLOAT32)
    form = _by_lines(form, is_b, is_of_vector).broadcast((*batch, *given[-2:]))
    across, along = _SHARED_BY[mode]
    return Matrices(role, form, has_m_rows=not is_b and across == 1, is_vector=not along)


def prevents_stacking(call: Description) -> bool:
    """Blocks of A's rows start afresh in each matrix, so a batch is not one tall matrix."""
    return bool(call.problem.scale_a_mode == _abi.SCALE_MODES["block_128x128"])
