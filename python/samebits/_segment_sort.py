"""Sorting within the segments that offsets cut in a vector."""

from collections.abc import Sequence

from ._arguments import moved_type, positions_type
from ._kind import Kind, Plan
from ._operations import FROM_INPUT, KEPT, SEGMENT_ARGSORT, SEGMENT_SORT, SEGMENT_SORT_PAIRS, UNSET
from ._planning import Outs, as_outs, each_out, perform
from ._segments import segmented
from ._sort import Bits, check_pairs, sort_flags
from ._types import Array, DType


def _inputs(kind: Kind, arrays: tuple[Array, ...]) -> tuple[Array, ...]:
    """The keys, the offsets, and any values."""
    if len(kind.shape_of(arrays[0])) != 1:
        raise ValueError(f"the keys have shape {kind.shape_of(arrays[0])}, but must be a vector")
    return *segmented(kind, arrays[0], arrays[1])[0], *arrays[2:]


def _plan_sort(kind: Kind, arrays: tuple[Array, ...], out: Array | Outs | None, flags: int) -> Plan:
    inputs, moved = _inputs(kind, arrays), arrays[::2]
    check_pairs(kind, moved[0], moved[-1])
    shape, outs = kind.shape_of(arrays[0]), each_out(out, 2)
    results = tuple([(shape, moved_type(kind, x, shape, outs[i])) for i, x in enumerate(moved)])
    starts = tuple([FROM_INPUT + 2 * i if out is None else KEPT for i in range(len(moved))])
    return Plan(SEGMENT_SORT_PAIRS if moved[1:] else SEGMENT_SORT, inputs, (flags,), results, starts=starts)


def segment_sort(
    x: Array,
    offsets: Array,
    *,
    descending: bool = False,
    bits: Bits = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`sort` of each segment of a vector, with offsets and `length` as in `segment_reduce`.

    Elements in no segment stay where they are, or are left alone in `out`, which may be `x`.

    >>> sb.segment_sort([5, 1, 8, 6, 2], [0, 2, 4])
    array([1, 5, 6, 8, 2])
    """
    return perform(_plan_sort, (x, offsets), out, (sort_flags(descending, bits),), True, length)


def segment_sort_pairs(
    keys: Array,
    values: Array,
    offsets: Array,
    *,
    descending: bool = False,
    bits: Bits = None,
    length: Array | None = None,
    out: Sequence[Array] | None = None,
) -> tuple[Array, Array]:
    """The keys as from `segment_sort`, and values of any type that have moved with them. `out` is a pair.

    >>> sb.segment_sort_pairs([5, 1, 8, 6], [10, 20, 30, 40], [0, 2, 4])
    (array([1, 5, 6, 8]), array([20, 10, 40, 30]))
    """
    outs, options = as_outs(out, "keys", "values"), (sort_flags(descending, bits),)
    results: tuple[Array, Array] = perform(_plan_sort, (keys, offsets, values), outs, options, True, length)
    return results


def _plan_argsort(kind: Kind, arrays: tuple[Array, ...], out: Array | None, flags: int, dtype: DType) -> Plan:
    inputs, shape = _inputs(kind, arrays), kind.shape_of(arrays[0])
    results = ((shape, positions_type(kind, shape[0], dtype, shape, out)),)
    return Plan(SEGMENT_ARGSORT, inputs, (flags, int(out is None)), results, starts=(UNSET if out is None else KEPT,))


def segment_argsort(
    x: Array,
    offsets: Array,
    *,
    descending: bool = False,
    bits: Bits = None,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """The positions, counted from the start of `x`, from which `segment_sort` takes its values.

    An element in no segment gets its own position, or is left alone in `out`.

    >>> sb.segment_argsort([5, 1, 8, 6, 2], [0, 2, 4])
    array([1, 0, 3, 2, 4])
    """
    return perform(_plan_argsort, (x, offsets), out, (sort_flags(descending, bits), dtype), True, length)
