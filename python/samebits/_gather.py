"""Picking rows and elements by index."""

from ._arguments import as_indices, as_integer, check_axis, choose, moved_type
from ._kind import Kind, Plan
from ._operations import GATHER, INDEX_MODES, TAKE_ALONG_AXIS
from ._planning import perform
from ._types import Array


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
    code = moved_type(kind, params, shape, out)
    inputs = (params, as_indices(kind, "indices", indices, source[axis] if mode == "wrap" else 0))
    return Plan(GATHER, inputs, (axis, batch_dims, index_mode), ((shape, code),))


def gather(
    params: Array,
    indices: Array,
    axis: int | None = None,
    *,
    batch_dims: int = 0,
    mode: str = "error",
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Picks along `axis`, as `tf.gather`, and as `numpy.take` when `batch_dims` is 0.

    The first `batch_dims` axes of both arrays run together, and `axis` is the next by default. An index that is
    negative or too large raises IndexError with mode "error" (on a GPU, from `sync` or a later call), reads zeros with
    "zero", the nearest row with "clamp", and the row at its modulo with "wrap". `length` cuts axis 0 of the indices.

    >>> sb.gather([10, 20, 30], [2, 3, -4, 0], mode="wrap")
    array([30, 10, 30, 10])
    """
    tag = type(axis), type(batch_dims)
    return perform(_plan_gather, (params, indices), out, (axis, batch_dims, mode), tag, length)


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
    code = moved_type(kind, x, shape, out)
    return Plan(TAKE_ALONG_AXIS, (x, as_indices(kind, "indices", indices)), (axis,), ((shape, code),))


def take_along_axis(x: Array, indices: Array, axis: int | None = -1, *, out: Array | None = None) -> Array:
    """Picks from each line along `axis` with its own indices, as in NumPy.

    Both arrays have one rank, and broadcast along the other axes. A negative index counts from the end, and one out of
    range raises IndexError, as in `gather`.

    >>> sb.take_along_axis([[10, 20, 30], [40, 50, 60]], [[2], [-3]]).tolist()
    [[30], [40]]
    """
    return perform(_plan_take, (x, indices), out, (axis,), type(axis))
