"""The gradients of the operations.

Every sum, product and conversion here is one of ours, so gradients too have the same bits on every device, compiled or
not, and can be differentiated again. PyTorch only moves and compares elements, and divides in float64.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from ._kind import Plan, defined_operator
from ._operations import EXCLUSIVE, INCLUDE_INITIAL, LOGSUMEXP, MAX, MIN, PROD, REVERSE, SUM
from ._reduce import add_n, reduce
from ._scan import scan
from ._torch_arithmetic import accumulator, broadcast, convert, multiply
from ._torch_launch import CODES
from ._torch_logsumexp import running_gradient, whole_gradient
from ._torch_operator import OWN_KERNEL, Input, define
from ._torch_places import NOWHERE, add_along_axis, coordinates
from ._torch_recurrence import solve_backward


def _refuse(plan: Plan) -> Sequence[Tensor]:
    raise NotImplementedError(
        "samebits has no gradient for runs, unique, coo_to_csr, csr_transpose, segments or scatter with prod, min or "
        "max, scatter with logsumexp, an Operator, scan or reduce with length=, or what a call leaves alone in out. "
        "Detach the input if its gradient is not wanted"
    )


def missing_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    x = plan.inputs[which]
    like = next(grad for grad in grads if grad is not None and (grad.is_floating_point() or grad.is_complex()))
    return _MISSING(Plan(OWN_KERNEL, (like,), (), ((x.shape, CODES[x.dtype]),)))[0]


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


def _places_of_running_best(x: Tensor, axis: int, operator: int, flags: int) -> Tensor:
    """The latest among equals, as in torch.cummax. The empty result's place is out of range."""
    exclusive, reverse, initial = (bool(flags & flag) for flag in (EXCLUSIVE, REVERSE, INCLUDE_INITIAL))
    is_best = (x == scan(x, "max" if operator == MAX else "min", axis, reverse=reverse)) | x.isnan()
    places = torch.where(is_best, coordinates(x.shape, axis, x), x.shape[axis] if reverse else NOWHERE)
    latest = "min" if reverse else "max"
    result: Tensor = scan(places, latest, axis, exclusive=exclusive, reverse=reverse, include_initial=initial)
    return result


def scan_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    (grad,), x, (axis, operator, flags) = grads, plan.inputs[0], plan.parameters
    if plan.limited or defined_operator(plan):
        return missing_gradient(grads, plan, which)
    if operator in (MIN, MAX):
        places = _places_of_running_best(x.value.detach(), axis, operator, flags)
        return convert(add_along_axis(convert(grad, sum_type(grad, x)), places, axis, x.shape), x.dtype)
    exclusive, reverse = bool(flags & EXCLUSIVE), bool(flags & REVERSE)
    if flags & INCLUDE_INITIAL:
        grad, exclusive = grad.narrow(axis, 0 if reverse else 1, x.shape[axis]), False
    if operator == SUM:
        return convert(
            scan(grad, "sum", axis, exclusive=exclusive, reverse=not reverse, dtype=sum_type(grad, x)), x.dtype
        )
    if operator == LOGSUMEXP:
        grad, value = (convert(t, accumulator(grad.dtype)).movedim(axis, 0) for t in (grad, x.value))
        one_line = grad.new_zeros(x.shape[axis], dtype=torch.int32)
        grad = running_gradient(
            grad, value, one_line, lambda t, op, back: scan(t, op, 0, reverse=back), exclusive, reverse
        )
        return convert(grad.movedim(0, axis), x.dtype)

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
    if plan.limited or defined_operator(plan):
        return missing_gradient(grads, plan, which)
    (grad,), (x,), (operator, *axes) = grads, plan.inputs, plan.parameters
    grad = grad.reshape([1 if a in axes else length for a, length in enumerate(x.shape)])
    if operator == SUM:
        return broadcast(convert(grad, x.dtype), x.shape)
    value = convert(x.value, accumulator(grad.dtype))
    if operator == PROD:
        grad = multiply(broadcast(convert(grad, value.dtype), x.shape), _product_of_others(value, axes).conj())
    elif operator == LOGSUMEXP:
        grad = whole_gradient(
            convert(grad, value.dtype), value, lambda t, op: reduce(t, op, axes, keepdims=True), lambda t: t
        )
    else:
        grad = _shared_among_best(grad, value.detach(), "max" if operator == MAX else "min", axes)
    return convert(grad, x.dtype)
