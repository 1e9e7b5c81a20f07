"""Selecting by a mask, and finding the elements that are not zero."""

import math
from typing import Any

from ._arguments import moved_type, result_type, take_all
from ._counted import ONLY_COUNT, Sizing, perform_counted, read_count
from ._dispatch import kind_of
from ._kind import Kind, Plan
from ._operations import NONZERO, PARTITION, SELECT
from ._planning import perform
from ._types import I64, Array, Shape


def _plan_nonzero(kind: Kind, arrays: tuple[Array, ...], out: Array | None, is_flat: bool, sizing: Sizing) -> Plan:
    size = sizing.capacity(kind, out)
    shape = (size,) if is_flat else (size, len(kind.shape_of(arrays[0])))
    plan = Plan(NONZERO, arrays, (), ((shape, result_type(kind, I64, None, shape, out)),))
    return sizing.apply(kind, plan, out is not None)


def flatnonzero(
    x: Array,
    *,
    size: int | None = None,
    fill_value: Array | None = None,
    return_count: bool = False,
    length: Array | None = None,
    out: Array | None = None,
) -> Any:
    """The row-major positions of the elements that are not zero. The keywords are those of `select`.

    >>> sb.flatnonzero([[0, 3], [4, 0]], size=3, fill_value=-1)
    array([ 1,  2, -1])
    """
    return perform_counted(_plan_nonzero, (x,), out, (True,), Sizing(size, False, fill_value, return_count), length)


def argwhere(
    x: Array,
    *,
    size: int | None = None,
    fill_value: Array | None = None,
    return_count: bool = False,
    length: Array | None = None,
    out: Array | None = None,
) -> Any:
    """A row of coordinates for each element that is not zero. The keywords are those of `select`.

    >>> sb.argwhere([[0, 3], [4, 0]]).tolist()
    [[0, 1], [1, 0]]
    """
    return perform_counted(_plan_nonzero, (x,), out, (False,), Sizing(size, False, fill_value, return_count), length)


def nonzero(
    x: Array,
    *,
    size: int | None = None,
    fill_value: Array | None = None,
    return_count: bool = False,
    length: Array | None = None,
) -> tuple[Any, ...]:
    """The columns of `argwhere` as a tuple, which indexes `x`. With `return_count`, that tuple and the count.

    >>> sb.nonzero([[0, 3], [4, 0]])
    (array([0, 1]), array([1, 0]))
    """
    found = argwhere(x, size=size, fill_value=fill_value, return_count=return_count, length=length)
    rows = found[0] if return_count else found
    columns = kind_of(rows).columns(rows)
    if not columns:
        raise ValueError("x has rank 0, so its elements have no coordinates; use flatnonzero")
    return (columns, found[1]) if return_count else columns


def _entry_shape(kind: Kind, x: Array, mask: Array) -> Shape:
    shape, flags = kind.shape_of(x), kind.shape_of(mask)
    if shape[: len(flags)] != flags:
        raise ValueError(f"mask has shape {flags}, but must have that of the first axes of x, which has shape {shape}")
    return shape[len(flags) :]


def _plan_select(kind: Kind, arrays: tuple[Array, ...], out: Array | None, sizing: Sizing) -> Plan:
    shape = (sizing.capacity(kind, out), *_entry_shape(kind, *arrays))
    plan = Plan(SELECT, arrays, (), ((shape, moved_type(kind, arrays[0], shape, out)),))
    return sizing.apply(kind, plan, out is not None)


def select(
    x: Array,
    mask: Array,
    *,
    size: int | None = None,
    fill_value: Array | None = None,
    return_count: bool = False,
    length: Array | None = None,
    out: Array | None = None,
) -> Any:
    """The entries of `x` where `mask`, which has the shape of its first axes, is not zero: `x[mask]`.

    On a GPU the call waits for their count, unless `size` or `out` fixes the shape. Then the result is cut, or padded
    with `fill_value` (a number, by default 0); the rest of `out` is left alone. `return_count` adds the true count as
    an array of rank 0, which another call can take as its `length`: how many entries of axis 0 count.

    >>> sb.select([10, 20, 30], [True, False, True])
    array([10, 30])
    >>> sb.select([10, 20, 30], [True, False, True], size=3, return_count=True)
    (array([10, 30,  0]), array(2))
    """
    arrays = (x, mask) if size is not None or out is not None else take_all((x, mask))[1]

    def count() -> int:
        return read_count(perform(_plan_nonzero, arrays[1:], None, (True, ONLY_COUNT), True, length))

    return perform_counted(_plan_select, arrays, out, (), Sizing(size, False, fill_value, return_count), length, count)


def _plan_partition(kind: Kind, arrays: tuple[Array, ...], out: Array | None) -> Plan:
    x, mask = arrays
    shape = (math.prod(kind.shape_of(mask)), *_entry_shape(kind, x, mask))
    return Plan(PARTITION, arrays, (), ((shape, moved_type(kind, x, shape, out)), ((), kind.default_type(I64))))


def partition(x: Array, mask: Array, *, length: Array | None = None, out: Array | None = None) -> tuple[Array, Array]:
    """What `select` gives followed by the other entries in their order, and the count of the first kind.

    The count is an array of rank 0, so the call does not wait.

    >>> sb.partition([10, 20, 30, 40], [False, True, False, True])
    (array([20, 40, 10, 30]), array(2))
    """
    results: tuple[Array, Array] = perform(_plan_partition, (x, mask), out, (), True, length)
    return results
