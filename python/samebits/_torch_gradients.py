"""The gradients of the operations.

Every sum, product and conversion here is one of ours, so gradients too have the same bits on every device, compiled or
not, and can be differentiated again. PyTorch only moves and compares elements, and divides in float64.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from ._kind import Plan
from ._operations import EXCLUSIVE, INCLUDE_INITIAL, MAX, PROD, REVERSE, SUM
from ._reduce import add_n, reduce
from ._scan import scan
from ._torch_arithmetic import accumulator, broadcast, convert, multiply
from ._torch_launch import CODES
from ._torch_operator import OWN_KERNEL, Input, define
from ._torch_recurrence import solve_backward


def _refuse(plan: Plan) -> Sequence[Tensor]:
    raise NotImplementedError(
        "samebits has no gradient for gather, take_along_axis, or scan with min or max, since those need a scatter; "
        "nor for runs, segments with an operator other than sum, scan or reduce with length=, or what a call leaves "
        "alone in out. Detach the input if its gradient is not wanted"
    )


def missing_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    x = plan.inputs[which]
    return _MISSING(Plan(OWN_KERNEL, (grads[0],), (), ((x.shape, CODES[x.dtype]),)))[0]


# An operator, because torch.compile traces the backward pass even of a function whose gradient is never asked for.
_MISSING = define("missing_gradient", OWN_KERNEL, _refuse, missing_gradient)


def sum_type(grad: Tensor, x: Input) -> torch.dtype:
    """A type for a sum of `grad` that is rounded only once on its way to the type of `x`."""
    return grad.dtype if grad.dtype == x.dtype else accumulator(grad.dtype)


def add_n_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    return convert(grads[0], plan.inputs[which].dtype)


def copy_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    (grad,), (x,) = grads, plan.inputs
    axes = [a for a, length in enumerate(x.shape) if length != grad.shape[a]]
    if axes:
        grad = reduce(grad, "sum", axes, keepdims=True, dtype=sum_type(grad, x))
    return convert(grad, x.dtype)


def _cumprod_gradient(grad: Tensor, x: Tensor, exclusive: bool) -> Tensor:
    """Along axis 0: the product before each element, times the gradient that reaches it through those after it."""
    if exclusive:  # no result depends on the last element
        return torch.cat([_cumprod_gradient(grad[1:], x[:-1], False), torch.zeros_like(x[:1])])
    return multiply(scan(x, "prod", 0, exclusive=True).conj(), solve_backward(x, grad))


def scan_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    (grad,), x, (axis, operator, flags) = grads, plan.inputs[0], plan.parameters
    if operator > PROD or plan.limited:
        return missing_gradient(grads, plan, which)
    exclusive, reverse = bool(flags & EXCLUSIVE), bool(flags & REVERSE)
    if flags & INCLUDE_INITIAL:
        grad, exclusive = grad.narrow(axis, 0 if reverse else 1, x.shape[axis]), False
    if operator == SUM:
        return convert(
            scan(grad, "sum", axis, exclusive=exclusive, reverse=not reverse, dtype=sum_type(grad, x)), x.dtype
        )

    def turned(lines: Tensor) -> Tensor:
        return lines.flip(0) if reverse else lines

    grad, value = (turned(convert(t, accumulator(grad.dtype)).movedim(axis, 0)) for t in (grad, x.value))
    return convert(turned(_cumprod_gradient(grad, value, exclusive)).movedim(0, axis), x.dtype)


def _product_of_others(x: Tensor, axes: Sequence[int]) -> Tensor:
    front = tuple(range(len(axes)))
    moved = x.movedim(tuple(axes), front)
    lines = moved.reshape(math.prod(moved.shape[: len(axes)]), *moved.shape[len(axes) :])
    others = multiply(scan(lines, "prod", 0, exclusive=True), scan(lines, "prod", 0, exclusive=True, reverse=True))
    return others.reshape(moved.shape).movedim(front, tuple(axes))


def _shared_among_best(grad: Tensor, x: Tensor, op: str, axes: Sequence[int]) -> Tensor:
    is_best = (x == reduce(x, op, axes, keepdims=True)) | x.isnan()
    ties = reduce(is_best, "sum", axes, keepdims=True, dtype=torch.float64)
    # add_n, unlike a copy, also gives a float64 NaN the same bits on every device.
    share = add_n([convert(grad, torch.float64) / ties.clamp(min=1)], dtype=x.dtype)
    return torch.where(is_best, broadcast(share, x.shape), 0)


def reduce_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    if plan.limited:
        return missing_gradient(grads, plan, which)
    (grad,), (x,), (operator, *axes) = grads, plan.inputs, plan.parameters
    grad = grad.reshape([1 if a in axes else length for a, length in enumerate(x.shape)])
    if operator == SUM:
        return broadcast(convert(grad, x.dtype), x.shape)
    value = convert(x.value, accumulator(grad.dtype))
    if operator == PROD:
        grad = multiply(broadcast(convert(grad, value.dtype), x.shape), _product_of_others(value, axes).conj())
    else:
        grad = _shared_among_best(grad, value.detach(), "max" if operator == MAX else "min", axes)
    return convert(grad, x.dtype)
