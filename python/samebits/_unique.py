"""The distinct values of an array."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._arguments import moved_type, positions_type
from ._counted import Sizing, perform_trimmed
from ._kind import Kind, Plan
from ._operations import BY_APPEARANCE, UNIQUE, UNSET, ZEROS
from ._planning import Outs, as_outs, each_out
from ._types import Array, DType, Shape


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


_EXTRAS = "indices", "inverse_indices", "counts"


def _plan_unique(
    kind: Kind,
    arrays: tuple[Array, ...],
    out: Array | Outs | None,
    names: tuple[str, ...],
    flags: int,
    dtype: DType,
    has_length: bool,
    sizing: Sizing,
) -> Plan:
    (x,) = arrays
    source, outs = kind.shape_of(x), each_out(out, len(names))
    elements = math.prod(source)
    size = sizing.capacity(kind, outs[0], elements)
    results: list[tuple[Shape, int]] = [((size,), moved_type(kind, x, (size,), outs[0]))]
    for i in range(1, len(names)):
        shape = source if names[i] == "inverse_indices" else (size,)
        results.append((shape, positions_type(kind, elements, dtype, shape, outs[i])))
    parameters = (flags, *[int(name in names) for name in _EXTRAS])
    plan = sizing.apply(kind, Plan(UNIQUE, arrays, parameters, tuple(results)), out is not None)
    if out is not None:
        return plan
    of_inverse = ZEROS if has_length else UNSET
    starts = [of_inverse if names[i] == "inverse_indices" else start for i, start in enumerate(plan.starts)]
    return plan._replace(starts=tuple(starts))


def unique(
    x: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    sorted: bool = True,
    dtype: DType = None,
    size: int | None = None,
    fill_value: Array | None = None,
    return_count: bool = False,
    length: Array | None = None,
    out: Array | Sequence[Array] | None = None,
) -> Any:
    """The distinct values of `x`, rising, or with `sorted=False` in the order of their first appearance.

    Then, if asked for and in type `dtype`: the flat position where each first appears, each element's place among them
    in the shape of `x`, and how often each occurs. NaN equals NaN, and -0 equals +0. The other keywords are those of
    `select`: `return_count` adds how many values there are. For several results, `out` is a tuple.

    >>> sb.unique([7, 3, 7, 5], return_counts=True)
    (array([3, 5, 7]), array([1, 1, 2]))
    """
    wanted = return_index, return_inverse, return_counts
    names = ("values", *[name for i, name in enumerate(_EXTRAS) if wanted[i]])
    outs = as_outs(out, *names) if names[1:] else out
    options = names, 0 if sorted else BY_APPEARANCE, dtype, length is not None
    whole = [i for i, name in enumerate(names) if name == "inverse_indices"]
    sizing = Sizing(size, False, fill_value, return_count)
    return perform_trimmed(_plan_unique, (x,), outs, options, sizing, length, whole)


def unique_all(
    x: Array,
    *,
    sorted: bool = True,
    dtype: DType = None,
    size: int | None = None,
    fill_value: Array | None = None,
    return_count: bool = False,
    length: Array | None = None,
    out: Sequence[Array] | None = None,
) -> Any:
    """All four results of `unique`, as a named tuple. With `return_count`, that tuple and the count.

    >>> sb.unique_all([7, 3, 7], sorted=False)
    UniqueAll(values=array([7, 3]), indices=array([0, 1]), inverse_indices=array([0, 1, 0]), counts=array([2, 1]))
    """
    sizing: dict[str, Any] = {"size": size, "fill_value": fill_value, "return_count": return_count}
    results = unique(x, True, True, True, sorted=sorted, dtype=dtype, length=length, out=out, **sizing)
    return (UniqueAll(*results[:4]), results[4]) if return_count else UniqueAll(*results)
