"""Raises while JAX traces a call what the library would refuse when it runs, by trying it on the host's zeros."""

import contextlib
import math
from collections.abc import Sequence

import numpy as np

from ._kind import Plan, defined_operator, with_operator
from ._length import limit
from ._numpy import NUMPY, dtype_of
from ._operations import ARGMAX, ARGMIN, CUT_INPUTS, SCAN, SEGMENT_REDUCE, SORT, SUM
from ._steps import INPUT, READ, Steps, split
from ._structs import is_struct
from ._types import LIMITS, NAMES, Array, DType, Shape


def _zeros(shape: Shape, dtype: DType) -> Array:
    return np.broadcast_to(np.zeros((), dtype), shape)


def _try_on_host(plan: Plan) -> None:
    with contextlib.suppress(IndexError):  # that depends on the data
        NUMPY.call(plan, None)


def _shrunk(shape: Shape, most: int = 1) -> Shape:
    return tuple(min(length, most) for length in shape)


def _try_small(plan: Plan) -> None:
    """For an operation whose refusals depend on a length only by whether that is 0."""
    ((whole, code),), inputs = plan.results, plan.inputs
    shape = _shrunk(whole)
    if plan.operation == SCAN:  # the initial value may add one
        shape = tuple(min(given, 1) + length - given for given, length in zip(inputs[0].shape, whole, strict=True))
    if plan.operation in (ARGMIN, ARGMAX):
        count = math.prod(inputs[0].shape[axis] for axis in plan.parameters)
        if count - 1 > LIMITS[code][1]:
            raise ValueError(f"positions among {count} elements do not fit in {NAMES[code]}; set jax_enable_x64")
    small = tuple(_zeros(_shrunk(x.shape), x.dtype) for x in inputs)
    try:
        _try_on_host(plan._replace(inputs=small, results=((shape, code),)))
    except ValueError:
        pass
    else:
        return
    _try_on_host(plan)  # refused again, with the true shapes in the message


def _try_types(plan: Plan) -> None:
    """For an operation whose planner has checked the shapes. Two entries keep (n, 2) offsets what they are."""
    inputs = tuple(_zeros(_shrunk(x.shape, 2), x.dtype) for x in plan.inputs)
    _try_on_host(plan._replace(inputs=inputs, results=tuple((_shrunk(shape, 2), code) for shape, code in plan.results)))


def _as_the_operation_sees(steps: Steps, arrays: Sequence[Array]) -> list[Array]:
    """A Lazy was checked as it was made, so any array of its shape and type can stand for it."""
    stack, unread = list[Array](), iter(arrays)
    for function, code, arguments, numbers in split(steps):
        del stack[len(stack) - arguments :]
        stack.append(
            next(unread) if function == READ else _zeros(numbers, dtype_of(code)) if function == INPUT else None
        )
    return [*stack, *unread]


def check(plan: Plan, inputs: Sequence[Array]) -> None:
    if any([step.function == INPUT and is_struct(step.code) for step in split(plan.steps)]):
        return  # nothing converts structs, so the planner has seen all that there is to refuse
    if defined_operator(plan):  # which takes the same inputs, but would need a compiler for the host
        plan = with_operator(plan, SUM)
    inputs = _as_the_operation_sees(plan.steps, inputs)
    zeros = tuple(_zeros(x.shape, x.dtype) for x in (inputs[:-1] if plan.limited else inputs))
    plan = plan._replace(inputs=zeros, starts=(), limited=0, steps=())
    if plan.operation < SEGMENT_REDUCE:
        _try_small(plan)
    elif plan.operation >= SORT:
        _try_types(plan)
    elif all(zeros[i].ndim for i in CUT_INPUTS.get(plan.operation, (0,))):
        _try_on_host(limit(plan, np.zeros((), np.int64)))  # all the checks, and none of the work
    else:
        _try_on_host(plan)
