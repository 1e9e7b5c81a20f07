"""Picking rows and elements by index."""

from ._arguments import as_integer, check_axis, choose, result_type
from ._kind import Kind, Plan
from ._operations import COPY, GATHER, INDEX_MODES, TAKE_ALONG_AXIS
from ._planning import perform
from ._types import I8, I32, I64, LIMITS, NAMES, U32, U64, Array, Shape


def _as_indices(kind: Kind, indices: Array, shape: Shape, wrap_at: int = 0) -> Array:
    code = kind.type_of(indices)
    if code in (I32, I64):
        return indices
    if not I8 <= code <= U64 and 0 not in shape:  # an empty list has no type of its own
        raise TypeError(f"indices has type {NAMES[code]}, but must be of an integer type")
    if code == U32 and kind.default_type(I64) == I32:  # without int64, the upper half would turn negative
        indices = indices % wrap_at if wrap_at else indices.clip(0, LIMITS[I32][1])
    return kind.call(COPY, (indices,), (), shape, kind.default_type(I64), indices, None)


def _moved_type(kind: Kind, x: Array, shape: Shape, out: Array | None) -> int:
    code = kind.type_of(x)
    if out is not None and result_type(kind, code, None, shape, out) != code:
        raise TypeError(f"out has type {NAMES[kind.type_of(out)]}, but the result has type {NAMES[code]}")
    return code


def _plan_gather(
    kind: Kind, arrays: tuple[Array, ...], out: Array | None, axis: int | None, batch_dims: int, mode: str
) -> Plan:
    params, indices = arrays
    index_mode = choose("mode", mode, INDEX_MODES)
    source, picks = kind.shape_of(params), kind.shape_of(indices)
    batch_dims = as_integer("batch_dims", batch_dims)
    axis = check_axis(batch_dims if axis is None else axis, len(source))
    if batch_dims and not (0 < batch_dims <= min(axis, len(picks)) and source[:batch_dims] == picks[:batch_dims]):
        raise ValueError(
            f"batch_dims is {batch_dims}, but must count leading axes that params {source} and indices {picks} share, "
            f"before axis {axis}"
        )
    shape = source[:axis] + picks[batch_dims:] + source[axis + 1 :]
    code = _moved_type(kind, params, shape, out)
    inputs = (params, _as_indices(kind, indices, picks, source[axis] if mode == "wrap" else 0))
    return GATHER, inputs, (axis, batch_dims, index_mode), shape, code


def gather(
    params: Array,
    indices: Array,
    axis: int | None = None,
    *,
    batch_dims: int = 0,
    mode: str = "error",
    out: Array | None = None,
) -> Array:
    """Picks along `axis`, as `tf.gather`, and as `numpy.take` when `batch_dims` is 0.

    The first `batch_dims` axes of both arrays run together, and `axis` is the next by default. An index that is
    negative or too large raises IndexError with mode "error" (on a GPU, from `sync` or a later call), reads zeros with
    "zero", the nearest row with "clamp", and the row at its modulo with "wrap".

    >>> sb.gather([10, 20, 30], [2, 3, -4, 0], mode="wrap")
    array([30, 10, 30, 10])
    """
    return perform(_plan_gather, (params, indices), out, (axis, batch_dims, mode), (type(axis), type(batch_dims)))


def _plan_take(kind: Kind, arrays: tuple[Array, ...], out: Array | None, axis: int | None) -> Plan:
    x, indices = arrays
    if axis is None:
        x, axis = kind.flatten(x), 0
    source, picks = kind.shape_of(x), kind.shape_of(indices)
    axis = check_axis(axis, len(source))
    lengths = list(picks)
    fits = len(source) == len(picks)
    for a in range(len(source) if fits else 0):
        if a != axis and source[a] != 1 and source[a] != picks[a]:
            fits = fits and picks[a] == 1
            lengths[a] = source[a]
    if not fits:
        raise ValueError(f"x has shape {source} and indices {picks}, but they must broadcast on all axes but {axis}")
    shape = tuple(lengths)
    code = _moved_type(kind, x, shape, out)
    return TAKE_ALONG_AXIS, (x, _as_indices(kind, indices, picks)), (axis,), shape, code


def take_along_axis(x: Array, indices: Array, axis: int | None = -1, *, out: Array | None = None) -> Array:
    """Picks from each line along `axis` with its own indices, as in NumPy.

    Both arrays have one rank, and broadcast along the other axes. A negative index counts from the end, and one out of
    range raises IndexError, as in `gather`.

    >>> sb.take_along_axis([[10, 20, 30], [40, 50, 60]], [[2], [-3]]).tolist()
    [[30], [40]]
    """
    return perform(_plan_take, (x, indices), out, (axis,), type(axis))
