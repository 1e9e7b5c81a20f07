"""Sorting along an axis, and the first k of a sort."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

from ._arguments import as_integer, as_size, check_axis, moved_type, positions_type
from ._kind import Kind, Plan
from ._operations import ARGSORT, DESCENDING, HIGH_BIT_SHIFT, LOW_BIT_SHIFT, SMALLEST, SORT, SORT_PAIRS, TOP_K
from ._planning import Outs, as_outs, each_out, perform
from ._types import Array, DType

Bits = Sequence[int] | None
_WIDEST_KEY = 64


class TopK(NamedTuple):
    values: Array
    indices: Array


def sort_flags(descending: bool, bits: Bits) -> int:
    flags = DESCENDING if descending else 0
    if bits is None:
        return flags
    if not isinstance(bits, (tuple, list)) or len(bits) != 2:
        raise TypeError(f"bits is {bits!r}, but must be a pair (low, high)")
    low, high = [operator.index(as_integer("an end of bits", bit)) for bit in bits]
    if not 0 <= low < high <= _WIDEST_KEY:
        raise ValueError(f"bits is ({low}, {high}), but must have 0 <= low < high <= the width of the keys")
    return flags | low << LOW_BIT_SHIFT | high << HIGH_BIT_SHIFT


def check_pairs(kind: Kind, keys: Array, values: Array) -> None:
    if kind.shape_of(values) != kind.shape_of(keys):
        raise ValueError(f"values has shape {kind.shape_of(values)}, but must have that of keys, {kind.shape_of(keys)}")


def _lines(kind: Kind, arrays: tuple[Array, ...], axis: int | None) -> tuple[tuple[Array, ...], int]:
    if axis is None:
        return tuple([kind.flatten(x) for x in arrays]), 0
    return arrays, check_axis(axis, len(kind.shape_of(arrays[0])))


def plan_sort(kind: Kind, arrays: tuple[Array, ...], out: Array | Outs | None, axis: int | None, flags: int) -> Plan:
    """Of keys, or of keys and values."""
    check_pairs(kind, arrays[0], arrays[-1])
    arrays, axis = _lines(kind, arrays, axis)
    shape, outs = kind.shape_of(arrays[0]), each_out(out, 2)
    results = tuple([(shape, moved_type(kind, x, shape, outs[i])) for i, x in enumerate(arrays)])
    return Plan(SORT_PAIRS if arrays[1:] else SORT, arrays, (axis, flags), results)


def sort(
    x: Array,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    bits: Bits = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Sorts each line along `axis`, or with None the flattened array. `out` may be `x`.

    NaN is greatest, and -0 equals +0. Equal keys keep their order in both directions, whatever `stable` says. With
    `bits=(low, high)`, only the keys' bits from `low` up to but not including `high` are compared.

    >>> sb.sort([4, 7, 1], descending=True)
    array([7, 4, 1])
    >>> sb.sort([4, 7, 2, 1], bits=(0, 1))
    array([4, 2, 7, 1])
    """
    return perform(plan_sort, (x,), out, (axis, sort_flags(descending, bits)), type(axis), length)


def sort_pairs(
    keys: Array,
    values: Array,
    axis: int | None = -1,
    *,
    descending: bool = False,
    bits: Bits = None,
    length: Array | None = None,
    out: Sequence[Array] | None = None,
) -> tuple[Array, Array]:
    """The keys as from `sort`, and values of any type that have moved with them. `out` is a pair.

    >>> sb.sort_pairs([4, 7, 1], [0.5, 1.5, 2.5])
    (array([1, 4, 7]), array([2.5, 0.5, 1.5]))
    """
    outs, options = as_outs(out, "keys", "values"), (axis, sort_flags(descending, bits))
    results: tuple[Array, Array] = perform(plan_sort, (keys, values), outs, options, type(axis), length)
    return results


def plan_argsort(
    kind: Kind, arrays: tuple[Array, ...], out: Array | None, axis: int | None, flags: int, dtype: DType
) -> Plan:
    arrays, axis = _lines(kind, arrays, axis)
    shape = kind.shape_of(arrays[0])
    return Plan(ARGSORT, arrays, (axis, flags), ((shape, positions_type(kind, shape[axis], dtype, shape, out)),))


def argsort(
    x: Array,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    bits: Bits = None,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """The positions along `axis` from which `sort` takes its values. `dtype` is int64 or int32.

    >>> sb.argsort([4, 7, 4, 7, 1], descending=True)
    array([1, 3, 0, 2, 4])
    """
    return perform(plan_argsort, (x,), out, (axis, sort_flags(descending, bits), dtype), type(axis), length)


def plan_top_k(
    kind: Kind,
    arrays: tuple[Array, ...],
    out: Outs | None,
    k: int,
    axis: int | None,
    largest: bool,
    dtype: DType,
    is_slice: bool = False,
) -> Plan:
    arrays, axis = _lines(kind, arrays, axis)
    source, k, outs = kind.shape_of(arrays[0]), as_size("k", k), each_out(out, 2)
    if k > source[axis] and not (is_slice and axis == 0):
        raise ValueError(f"k is {k}, but axis {axis} of x has only {source[axis]} elements")
    shape = (*source[:axis], k, *source[axis + 1 :])
    codes = moved_type(kind, arrays[0], shape, outs[0]), positions_type(kind, source[axis], dtype, shape, outs[1])
    return Plan(TOP_K, arrays, (axis, 0 if largest else SMALLEST), ((shape, codes[0]), (shape, codes[1])))


def top_k(
    x: Array,
    k: int,
    axis: int | None = -1,
    *,
    largest: bool = True,
    dtype: DType = None,
    out: Sequence[Array] | None = None,
) -> TopK:
    """The first `k` values of the descending sort, or of the ascending one, and their positions in type `dtype`.

    >>> sb.top_k([6, 9, 6, 9, 6, 2], 3)
    TopK(values=array([9, 9, 6]), indices=array([1, 3, 0]))
    """
    outs = None if out is None else as_outs(out, "values", "indices")
    return TopK(*perform(plan_top_k, (x,), outs, (k, axis, largest, dtype), (type(k), type(axis))))
