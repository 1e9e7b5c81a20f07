"""Counting values in bins."""

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any

from . import _reduce
from ._arguments import Axes, as_indices, as_integer, as_size, check_axes, result_type, tag_of, take_all
from ._counted import ONLY_COUNT, Sizing, perform_counted, read_count
from ._dispatch import is_traced, kind_of
from ._kind import Kind, Plan, cannot_wait
from ._operations import BINCOUNT, BINCOUNT_WEIGHTED, CLAMP, HISTOGRAM, HISTOGRAM_EDGES, UNSET
from ._operators import combined_type
from ._planning import perform
from ._shipping import refuse_dry_run
from ._types import F64, I64, LIMITS, Array

_GIVE_EDGES = "pass the edges as a list of numbers"
_GIVE_RANGE = "pass range= as two numbers"


def _as_reals(name: str, given: Any, remedy: str) -> tuple[float, ...]:
    """The library takes these from the host's memory, so an array, or a list of arrays of rank 0, is read."""

    def read(x: Array) -> Any:
        if is_traced():
            raise cannot_wait("torch.compile", remedy)
        kind, (x,) = take_all((x,))
        return kind.read(x, remedy)

    def real(x: Array) -> float:
        value = x if isinstance(x, (int, float)) else read(x)
        if not isinstance(value, (int, float)):
            raise TypeError(f"{name} holds {value!r}, but must be a vector of real numbers")
        return float(value)

    values = given if isinstance(given, (list, tuple)) else read(given)
    if not isinstance(values, (list, tuple)):
        raise TypeError(f"{name} is {given!r}, but must be a vector of real numbers")
    return tuple([real(x) for x in values])


def _find_range(reduce: Callable[[str], Array]) -> tuple[float, ...]:
    refuse_dry_run(_GIVE_RANGE)
    ends = [reduce(op) for op in ("min", "max")]
    least, most = [kind_of(end).read(end, _GIVE_RANGE) for end in ends]
    if least > most:  # the empty results
        return 0.0, 1.0
    if not (math.isfinite(least) and math.isfinite(most)):
        raise ValueError(f"the values' range [{least}, {most}] is not finite; pass range=")
    low, high = float(least), float(most)
    # A large integer may have been rounded inward.
    low = math.nextafter(low, -math.inf) if low > least else low
    high = math.nextafter(high, math.inf) if high < most else high
    return (low - 0.5, high + 0.5) if low == high else (low, high)


def plan_histogram(
    kind: Kind,
    arrays: tuple[Array, ...],
    out: Array | None,
    operation: int,
    bins: int,
    reals: tuple[float, ...],
    clamp: bool,
    axis: Axes,
) -> Plan:
    source = kind.shape_of(arrays[0])
    axes = check_axes(axis, len(source))
    shape = (*[n for a, n in enumerate(source) if a not in axes], bins)
    results = ((shape, result_type(kind, I64, None, shape, out)),)
    return Plan(operation, arrays, (CLAMP if clamp else 0, *axes), results, reals)


def _is_one_number(bins: Array) -> bool:
    if isinstance(bins, (numbers.Number, str)) or bins is None:
        return True
    return hasattr(bins, "shape") and not len(bins.shape)


def choose_bins(
    bins: Array, range: Sequence[float] | None, reduce: Callable[[str], Array]
) -> tuple[int, int, tuple[float, ...]]:
    """The operation, the number of bins, and their range or edges. `reduce(op)` is that over all values."""
    if not _is_one_number(bins):
        reals = _as_reals("bins", bins, _GIVE_EDGES)
        if len(reals) < 2:
            raise ValueError(f"bins lists {len(reals)} edges, but one bin needs two")
        return HISTOGRAM_EDGES, len(reals) - 1, reals
    count = as_integer("bins", bins)
    if count < 1:
        raise ValueError(f"bins is {count}, but must be at least 1")
    reals = _find_range(reduce) if range is None else _as_reals("range", range, _GIVE_RANGE)
    if len(reals) != 2:
        raise ValueError(f"range has {len(reals)} numbers, but must have two")
    return HISTOGRAM, count, reals


def edges_beside(counts: Array, bins: Array, operation: int, count: int, reals: tuple[float, ...]) -> Array:
    kind = kind_of(counts)
    if operation == HISTOGRAM:
        return kind.even_edges(count, reals[0], reals[1], counts)
    if kind.name != "NumPy" and kind_of(bins) is kind:
        return kind.convert(kind.adopt(bins, bins), kind.default_type(F64))
    return kind.reals(reals, counts)


def histogram(
    x: Array,
    bins: Array,
    range: Sequence[float] | None = None,
    *,
    clamp: bool = False,
    axis: Axes = None,
    length: Array | None = None,
    out: Array | None = None,
) -> tuple[Array, Array]:
    """The counts in `bins` even bins over `range`, or between the rising edges that `bins` lists, and the edges.

    A bin holds its lower edge, and the last also its upper. NaN is dropped, and so are values outside, unless `clamp`
    puts them in the nearest bin. With `axis`, each line along those axes has its own counts, on a new last axis. `out`
    takes the counts. Without a range, the least and the greatest of all values are found first. On a GPU that waits,
    and so does reading edges from there.

    >>> sb.histogram([0.5, 1.5, 2.0, 9.0], 2, (0, 2))
    (array([1, 2]), array([0., 1., 2.]))
    """
    chosen = choose_bins(bins, range, lambda op: _reduce.reduce(x, op, length=length))
    tag = tag_of(axis) if chosen[0] == HISTOGRAM and range is not None else None
    counts = perform(plan_histogram, (x,), out, (*chosen, clamp, axis), tag, length)
    return counts, edges_beside(counts, bins, *chosen)


def _plan_bincount(kind: Kind, arrays: tuple[Array, ...], out: Array | None, minlength: int, sizing: Sizing) -> Plan:
    x, *weights = arrays
    size = sizing.capacity(kind, out)
    if size < minlength:
        raise ValueError(f"minlength is {minlength}, but the result's size is fixed at {size}")
    if weights and kind.shape_of(weights[0]) != kind.shape_of(x):
        raise ValueError(f"weights has shape {kind.shape_of(weights[0])}, but must have that of x, {kind.shape_of(x)}")
    inputs = (x if kind.type_of(x) in LIMITS else as_indices(kind, "x", x), *weights)
    if weights:
        operation, code = BINCOUNT_WEIGHTED, combined_type(kind, weights[0], "sum", None, (size,), out)
    else:
        operation, code = BINCOUNT, result_type(kind, I64, None, (size,), out)
    plan = Plan(operation, inputs, (), (((size,), code),))
    return sizing.apply(kind, plan, False)._replace(starts=(UNSET,))  # every bin is written


def bincount(
    x: Array,
    weights: Array | None = None,
    minlength: int = 0,
    *,
    size: int | None = None,
    return_count: bool = False,
    length: Array | None = None,
    out: Array | None = None,
) -> Any:
    """How often each integer from 0 to the greatest occurs in `x`. A negative one raises IndexError.

    On a GPU the call waits for the greatest, unless `size` or `out` fixes the number of bins; values beyond them are
    dropped. `return_count` adds the greatest plus 1, as an array of rank 0. With `weights`, a bin gets their sum, as by
    `scatter` into zeros, in the type that `sum` would give.

    >>> sb.bincount([1, 3, 1], minlength=5)
    array([0, 2, 0, 1, 0])
    >>> sb.bincount([1, 2, 1], [0.5, 4.0, 1.0])
    array([0. , 1.5, 4. ])
    """
    least = as_size("minlength", minlength)
    arrays, sizing = (x,) if weights is None else (x, weights), Sizing(size, False, None, return_count)

    def count() -> int:
        return max(least, read_count(perform(_plan_bincount, (x,), None, (0, ONLY_COUNT), True, length)))

    return perform_counted(_plan_bincount, arrays, out, (least,), sizing, length, count)
