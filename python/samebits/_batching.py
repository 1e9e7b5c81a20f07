"""For the vmap of any framework: gives a plan one more axis, so that one call serves a whole batch."""

from collections.abc import Callable, Sequence

from . import _operations as ops
from ._kind import Plan
from ._steps import FIRST_DEFINED, INPUT, READ, ROWS, SHAPE, SKIP, joined, split
from ._structs import is_struct
from ._types import Array

# For the operations that take a batch in front of every input: the parameters that are axes.
AXES = {
    **dict.fromkeys((ops.SCAN, *ops.SORTS), slice(1)),
    **dict.fromkeys((ops.REDUCE, ops.HISTOGRAM, ops.HISTOGRAM_EDGES), slice(1, None)),
    **dict.fromkeys((ops.ARGMIN, ops.ARGMAX, ops.ADD_N, ops.COPY, ops.TAKE_ALONG_AXIS), slice(None)),
}


def widened(plan: Plan, axis: int, size: int) -> Plan:
    """With the batch at this axis of each result."""
    return plan._replace(results=tuple(((*shape[:axis], size, *shape[axis:]), code) for shape, code in plan.results))


def with_batch_in_front(plan: Plan, axes: slice, size: int) -> Plan:
    """For inputs that have it there. `axes` picks the parameters that are axes."""
    parameters = list(plan.parameters)
    parameters[axes] = [axis + 1 for axis in parameters[axes]]
    return widened(plan, 0, size)._replace(parameters=tuple(parameters))


def batch_steps(
    plan: Plan, members: Sequence[Array | None], size: int, spread: Callable[[Array], Array]
) -> Plan | None:
    """Gives every input a new first axis, also those that steps make.

    `members` has each batched array with its batch in front, and None for the others of `plan.inputs`.
    `spread` repeats an array along a new first axis. The result is None if the batch would meet a table, or a user's
    map that sees positions. The plan's parameters and results are left as they are.
    """
    steps, inputs = split(plan.steps), list(plan.inputs)
    unread = sum([step.function in (READ, SKIP) for step in steps])
    plain = list(range(unread, len(inputs)))
    ranks: list[int] = []  # for each value still to come, last first: how many axes it spans; -1 for a table
    for at in reversed(range(len(steps))):
        function, code, arguments, numbers = steps[at]
        rank = ranks.pop() if ranks else None
        if function == SHAPE and steps[at - 1].function <= FIRST_DEFINED:
            return None
        if function == INPUT:
            steps[at] = steps[at]._replace(numbers=(size, *numbers))
            ranks.append(len(numbers))
        elif function in (READ, SKIP):
            unread -= 1
            member = members[unread]
            if rank is None:
                plain.append(unread)
            elif member is not None and rank < 0:
                return None
            elif member is not None:
                lacking = rank + 1 + is_struct(code) - member.ndim
                inputs[unread] = member.reshape(size, *[1] * lacking, *member.shape[1:])
        elif rank is not None:
            ranks += (
                [rank + 1 + is_struct(code) - inputs[unread - 1].ndim, -1] if function == ROWS else [rank] * arguments
            )
    for i in plain:
        inputs[i] = spread(inputs[i]) if members[i] is None else members[i]
    return plan._replace(inputs=tuple(inputs), steps=joined(steps))
