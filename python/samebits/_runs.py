"""Runs of equal neighbours."""

from collections.abc import Sequence

from ._arguments import moved_type, result_type
from ._counted import Sizing, perform_counted
from ._kind import Kind, Plan
from ._operations import RUNS, UNSET
from ._planning import Outs, as_outs, each_out
from ._types import I64, Array


def _plan_runs(kind: Kind, arrays: tuple[Array, ...], out: Outs | None, with_lengths: bool, sizing: Sizing) -> Plan:
    (x,) = arrays
    if len(kind.shape_of(x)) != 1:
        raise ValueError(f"x has shape {kind.shape_of(x)}, but must be a vector")
    outs = each_out(out, 3)
    size = sizing.capacity(kind, outs[0])
    results = [((size,), moved_type(kind, x, (size,), outs[0]))]
    for i, shape in enumerate([(size + 1,), (size,)] if with_lengths else [(size + 1,)]):
        results.append((shape, result_type(kind, I64, None, shape, outs[1 + i])))
    pads = out is None and not sizing.is_exact
    plan = sizing.apply(kind, Plan(RUNS, arrays, (int(with_lengths), int(pads)), tuple(results)), out is not None)
    return plan._replace(starts=(plan.starts[0], UNSET, *plan.starts[2:])) if pads else plan


def runs(
    x: Array,
    *,
    return_lengths: bool = False,
    size: int | None = None,
    fill_value: Array | None = None,
    return_count: bool = False,
    length: Array | None = None,
    out: Sequence[Array] | None = None,
) -> tuple[Array, ...]:
    """The first value of each run of equal neighbours, and the runs' n + 1 offsets; then their lengths and count.

    NaN equals NaN, and -0 equals +0. The keywords are those of `select`, but `out` has an array for each result except
    the count. `size` pads the offsets with the last one and the lengths with 0, so the added segments are empty.

    >>> keys, offsets = sb.runs([7, 7, 3, 7])
    >>> keys, sb.segment_reduce([1, 2, 4, 8], offsets)
    (array([7, 3, 7]), array([3, 4, 8]))
    """
    outs = as_outs(out, "values", "offsets", *["lengths"] * bool(return_lengths))
    sizing = Sizing(size, False, fill_value, return_count)
    results: tuple[Array, ...] = perform_counted(_plan_runs, (x,), outs, (bool(return_lengths),), sizing, length)
    return results
