"""Reductions and scans of the segments that offsets cut along axis 0."""

from ._arguments import as_indices, result_type
from ._defined import perform_with
from ._kind import Kind, Plan
from ._operations import (
    EXCLUSIVE,
    FROM_INPUT,
    KEPT,
    REVERSE,
    SEGMENT_ARGMAX,
    SEGMENT_ARGMIN,
    SEGMENT_REDUCE,
    SEGMENT_SCAN,
)
from ._operators import Op, combined_type, number_of
from ._planning import perform
from ._types import I64, Array, DType, Shape


def segmented(kind: Kind, x: Array, offsets: Array) -> tuple[tuple[Array, Array], Shape]:
    """The inputs, and the shape of one row for each segment."""
    shape, cuts = kind.shape_of(x), kind.shape_of(offsets)
    if not shape:
        raise ValueError("x has rank 0, but segments need an axis 0 to cut")
    if not ((len(cuts) == 1 and cuts[0] > 0) or (len(cuts) == 2 and cuts[1] == 2)):
        raise ValueError(f"offsets has shape {cuts}, but n segments need (n + 1,), or (n, 2) for begins and ends")
    return (x, as_indices(kind, "offsets", offsets)), (cuts[0] - 1 if len(cuts) == 1 else cuts[0], *shape[1:])


def _plan_reduce(kind: Kind, arrays: tuple[Array, ...], out: Array | None, op: Op, dtype: DType) -> Plan:
    operator = number_of(op)
    inputs, shape = segmented(kind, *arrays)
    code = combined_type(kind, arrays[0], op, dtype, shape, out)
    return Plan(SEGMENT_REDUCE, inputs, (operator,), ((shape, code),))


def segment_reduce(
    x: Array,
    offsets: Array,
    op: Op = "sum",
    *,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`reduce` along axis 0 of each segment. `offsets` is n + 1 offsets, or (n, 2) begins and ends.

    Offsets that fall or point outside `x` raise IndexError (on a GPU, from `sync` or a later call). Only the first
    `length` segments count.

    >>> sb.segment_reduce([5, 1, 8, 2, 6], [0, 2, 2, 5])
    array([ 6,  0, 16])
    """
    return perform_with(op, _plan_reduce, {"x": x, "offsets": offsets}, out, (op, dtype), True, length)


def _plan_best(kind: Kind, arrays: tuple[Array, ...], out: Array | None, operation: int) -> Plan:
    inputs, shape = segmented(kind, *arrays)
    return Plan(operation, inputs, (), ((shape, result_type(kind, I64, None, shape, out)),))


def segment_argmin(x: Array, offsets: Array, *, length: Array | None = None, out: Array | None = None) -> Array:
    """`argmin` along axis 0 of each segment, counted from the start of `x`. An empty segment gives -1.

    >>> sb.segment_argmin([5, 1, 8, 2, 6], [0, 2, 2, 5])
    array([ 1, -1,  3])
    """
    return perform(_plan_best, (x, offsets), out, (SEGMENT_ARGMIN,), True, length)


def segment_argmax(x: Array, offsets: Array, *, length: Array | None = None, out: Array | None = None) -> Array:
    """`argmax` along axis 0 of each segment, counted from the start of `x`. An empty segment gives -1.

    >>> sb.segment_argmax([5, 1, 8, 2, 6], [[0, 2], [3, 5]])
    array([0, 4])
    """
    return perform(_plan_best, (x, offsets), out, (SEGMENT_ARGMAX,), True, length)


def _plan_scan(
    kind: Kind, arrays: tuple[Array, ...], out: Array | None, op: Op, exclusive: bool, reverse: bool, dtype: DType
) -> Plan:
    operator, shape = number_of(op), kind.shape_of(arrays[0])
    inputs, _ = segmented(kind, *arrays)
    flags = (EXCLUSIVE if exclusive else 0) | (REVERSE if reverse else 0)
    results = ((shape, combined_type(kind, arrays[0], op, dtype, shape, out)),)
    return Plan(SEGMENT_SCAN, inputs, (operator, flags), results, starts=(FROM_INPUT if out is None else KEPT,))


def segment_scan(
    x: Array,
    offsets: Array,
    op: Op = "sum",
    *,
    exclusive: bool = False,
    reverse: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`scan` along axis 0 of each segment, with offsets and `length` as in `segment_reduce`.

    Rows in no segment get the values of `x`, or are left alone in `out`, which may be `x`.

    >>> sb.segment_scan([5, 1, 8, 2, 6], [0, 2, 4])
    array([ 5,  6,  8, 10,  6])
    """
    options = op, exclusive, reverse, dtype
    return perform_with(op, _plan_scan, {"x": x, "offsets": offsets}, out, options, True, length)
