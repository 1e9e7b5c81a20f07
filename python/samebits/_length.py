"""`length=`: only so many entries of axis 0 count, and the device reads that number when the work runs."""

from collections.abc import Callable
from typing import Any

from ._arguments import as_indices, as_integer
from ._kind import Kind, Plan
from ._operations import CUT_INPUTS, KEPT, ZEROS
from ._types import F64, I64, LIMITS, U64, Array


def limit(plan: Plan, length: Array) -> Plan:
    limited = sum([1 << i for i in CUT_INPUTS.get(plan.operation, (0,))])
    return plan._replace(inputs=(*plan.inputs, length), limited=limited)


def _as_length(kind: Kind, length: Array) -> Array:
    if kind.shape_of(length):
        raise ValueError(f"length has shape {kind.shape_of(length)}, but must be an integer or have rank 0")
    if kind.type_of(length) == U64:  # from 2^63 on an integer would wrap round, but a float saturates
        return kind.convert(kind.convert(length, F64), I64)
    return kind.convert(as_indices(kind, "length", length), kind.default_type(I64))


def _plan_with_length(
    kind: Kind,
    arrays: tuple[Array, ...],
    out: Array | None,
    planner: Callable[..., Plan],
    options: tuple[Any, ...],
    number: int | None,
) -> Plan:
    """The length is `number`, or else the last array."""
    if number is None:
        arrays, length = arrays[:-1], _as_length(kind, kind.evaluated(arrays[-1]))
    else:
        code = kind.default_type(I64)
        length = kind.scalar(max(0, min(as_integer("length", number), LIMITS[code][1])), code, arrays[0])
    plan = planner(kind, arrays, out, *options)
    for i in CUT_INPUTS.get(plan.operation, (0,)):
        rank = len(kind.shape_of(arrays[i]))
        if not rank:
            raise ValueError("length counts entries of axis 0, but the array that it would cut has rank 0")
        if rank != len(kind.shape_of(plan.inputs[i])):
            raise ValueError("length counts entries of axis 0, which axis=None would flatten; name an axis")
    if not plan.starts:
        plan = plan._replace(starts=tuple([ZEROS if out is None else KEPT for shape, _ in plan.results if shape]))
    return limit(plan, length)


def with_length(
    planner: Callable[..., Plan], arrays: tuple[Array, ...], options: tuple[Any, ...], length: Array
) -> tuple[Callable[..., Plan], tuple[Array, ...], tuple[Any, ...]]:
    """The planner, the arrays and the options of the same call with a length."""
    if isinstance(length, int):
        return _plan_with_length, arrays, (planner, options, length)
    return _plan_with_length, (*arrays, length), (planner, options, None)
