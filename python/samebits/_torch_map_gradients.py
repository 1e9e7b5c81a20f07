"""The gradients of a call with a Lazy: its operation's own, and then back through the steps, as expressions again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from . import _steps as maps
from ._defined_maps import Defined, apply_defined
from ._expression import join
from ._kind import Plan, defined_operator
from ._lazy import Lazy, built_in, constant, converted, over_carrier
from ._maps import evaluate, lazy, positions, rows, where
from ._operations import INDEX_MODES, KEPT
from ._reduce import reduce
from ._structs import is_struct
from ._torch_arithmetic import accumulator, convert
from ._torch_launch import DTYPES
from ._torch_places import add_rows, rows_named
from ._types import C64, C128, F16

_MODE_NAMES = {number: "zero" if name == "error" else name for name, number in INDEX_MODES.items()}


def _carries_gradient(step: maps.Step, needs: Sequence[bool]) -> bool:
    """`needs` says which of its arguments do."""
    if step.function <= maps.FIRST_DEFINED and any(needs):
        raise RuntimeError(
            "a Map or an Operator has no gradient, but reads a tensor that needs one; detach the tensor, use "
            "torch.no_grad(), or write the step with what is built in"
        )
    return F16 <= step.code <= C128 and any(needs[1:] if step.function == maps.WHERE else needs)


def refuse_defined(plan: Plan, outs: Sequence[Tensor]) -> None:
    """If a gradient would have to pass through a Map or an Operator."""
    needs: list[bool] = []
    read = 0
    for step in maps.split(plan.steps):
        if step.function in (maps.READ, maps.SKIP):
            needs, read = [*needs, plan.inputs[read].requires_grad], read + 1
        else:
            first = len(needs) - step.arguments
            needs = [*needs[:first], _carries_gradient(step, needs[first:])]
    if number := defined_operator(plan):
        others = (*plan.inputs[read:], *(outs if KEPT in plan.starts else ()))
        _carries_gradient(maps.Step(number, 0, 0, ()), needs + [x.requires_grad for x in others])


@dataclass(eq=False)
class _Node:
    step: maps.Step
    value: Lazy
    arguments: list["_Node"]
    needs: bool  # a gradient
    place: int = -1  # of the array that it reads


def _value_of(step: maps.Step, arguments: list[Lazy], following: maps.Step, like: Tensor) -> Lazy:
    """The forward pass has reported bad indices."""
    function, code, _, numbers = step
    if function in (maps.NUMBER, maps.CONSTANT):
        return constant(numbers[0], code)
    if function == maps.POSITION:
        return positions(following.numbers, like, DTYPES[code])
    if function == maps.INPUT and arguments[0].shape != numbers:  # vmap has given it an axis
        return join(Lazy, numbers, code, arguments, (maps.CONVERT, code, 1, 0), 1, 0)
    if function in (maps.SHAPE, maps.INPUT):
        return arguments[0]
    if function == maps.ROWS:
        return rows(arguments[1], arguments[0], _MODE_NAMES[numbers[0]])
    if function <= maps.FIRST_DEFINED:
        defined = Defined(function, tuple([x._code for x in arguments]), code, following.function == maps.SHAPE)
        return apply_defined(
            defined, arguments, numbers, over=None if arguments else positions(following.numbers, like)
        )
    return built_in(function, code, code, arguments)


def _read_inputs(steps: maps.Steps, arrays: Sequence[Tensor], needed: Sequence[bool]) -> list[_Node]:
    """The operation's inputs."""
    listed, read = maps.split(steps), 0
    listed += [maps.Step(maps.READ, 0, 0, ())] * (
        len(arrays) - sum([s.function in (maps.READ, maps.SKIP) for s in listed])
    )
    stack: list[_Node] = []
    for step, following in zip(listed, [*listed[1:], listed[0]], strict=True):
        if step.function == maps.READ:
            value = over_carrier(arrays[read], step.code) if is_struct(step.code) else lazy(arrays[read])
            stack.append(_Node(step, value, [], needed[read], read))
        if step.function in (maps.READ, maps.SKIP):
            read += 1
            continue
        first = len(stack) - step.arguments
        own = stack[first:]
        value = _value_of(step, [x.value for x in own], following, arrays[0])
        stack[first:] = [_Node(step, value, own, _carries_gradient(step, [x.needs for x in own]))]
    return stack


def _tensor_of(x: Lazy) -> Tensor:
    result: Tensor = evaluate(x) if x._maps or isinstance(x._arrays[0], Lazy) else x._arrays[0]
    return result


def _conjugate(x: Lazy) -> Lazy:
    return lazy(_tensor_of(x).conj()) if x._code >= C64 and x._arrays else x


# From a result's gradient, the result and the arguments, to the gradient of each argument.
_RULES: dict[int, tuple[Callable[..., Lazy] | None, ...]] = {
    **dict.fromkeys((maps.CONVERT, maps.INPUT), (lambda g, *_: g,)),
    maps.WHERE: (None, lambda g, y, c, a, b: where(c, g, 0), lambda g, y, c, a, b: where(c, 0, g)),
    maps.ADD: (lambda g, *_: g, lambda g, *_: g),
    maps.SUBTRACT: (lambda g, *_: g, lambda g, *_: -g),
    maps.MULTIPLY: (lambda g, y, x, a: g * _conjugate(a), lambda g, y, x, a: g * _conjugate(x)),
    maps.DIVIDE: (lambda g, y, x, a: g / a, lambda g, y, x, a: -g * (y / a)),
    maps.NEGATE: (lambda g, *_: -g,),
    maps.ABS: (lambda g, y, x: where(x > 0, g, where(x < 0, -g, 0)),),
    maps.SQUARE: (lambda g, y, x: g * (_conjugate(x) * 2),),
    maps.SQRT: (lambda g, y, x: g / (y * 2),),
    maps.EXP: (lambda g, y, x: g * y,),
    maps.LOG: (lambda g, y, x: g / x,),
}


def _fitted(grad: Lazy, x: Lazy) -> Lazy:
    """Summed over the axes along which `x` was broadcast, and in its type."""
    added = grad.ndim - x.ndim
    axes = [a for a in range(grad.ndim) if a < added or x.shape[a - added] != grad.shape[a]]
    if axes:
        dtype = grad.dtype if grad._code == x._code else accumulator(grad.dtype)
        grad = lazy(reduce(grad, "sum", axes, dtype=dtype).reshape(x.shape))
    return lazy(convert(_tensor_of(grad), x.dtype)) if x._code < C64 <= grad._code else converted(grad, x._code)


def _send_back(node: _Node, grad: Lazy, found: list[Tensor | None]) -> None:
    values = [x.value for x in node.arguments]
    if node.step.function == maps.READ:
        found[node.place] = _tensor_of(grad)
    elif node.step.function == maps.ROWS:
        shape = values[1].shape
        named = rows_named(_tensor_of(values[0]), shape[0], node.step.numbers[0], None)
        found[node.arguments[1].place] = add_rows(grad, named, shape)
    else:
        for x, rule in zip(node.arguments, _RULES[node.step.function], strict=True):
            if x.needs and rule is not None:
                _send_back(x, _fitted(rule(grad, node.value, *values), x.value), found)


def differentiate_steps(
    gradient: Callable[[Plan, int], Tensor], keeps: Callable[[Plan, int], bool], plan: Plan, needed: Sequence[bool]
) -> list[Any]:
    """The plan has an Input, with its value, for each array. `gradient` and `keeps` are the operation's."""
    arrays: list[Tensor] = [x.value for x in plan.inputs]
    found: list[Tensor | None] = [None] * len(arrays)
    nodes = _read_inputs(plan.steps, arrays, needed)
    if not any([x.needs for x in nodes]):
        return found
    inputs = [plan.inputs[0]._replace(shape=x.value.shape, dtype=DTYPES.get(x.value._code), value=None) for x in nodes]
    plan = plan._replace(inputs=tuple(inputs), steps=())
    kept = [x._replace(value=_tensor_of(nodes[i].value)) if keeps(plan, i) else x for i, x in enumerate(inputs)]
    for i, node in enumerate(nodes):
        if node.needs:
            _send_back(node, lazy(gradient(plan._replace(inputs=tuple(kept)), i)), found)
    return found
