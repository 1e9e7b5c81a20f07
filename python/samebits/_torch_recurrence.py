"""The recurrence s[i] = b[i] + a[i] * s[i - 1], which gives the gradient of a running product with no division.

It is an operator because its number of steps depends on the length, which a compiled graph may leave open.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from ._kind import Plan
from ._reduce import add_n
from ._torch_arithmetic import multiply
from ._torch_launch import CODES, allocate_results
from ._torch_operator import OWN_KERNEL, define


def _solve(a: Tensor, b: Tensor, s: Tensor) -> None:
    """Along axis 0, into `s`. Pairs of steps make a recurrence of half the length, so the work is linear."""
    s[:1] = b[:1]
    if len(b) > 1:
        _solve(multiply(a[1::2], a[:-1:2]), add_n([b[1::2], multiply(a[1::2], b[:-1:2])]), s[1::2])
        s[2::2] = add_n([b[2::2], multiply(a[2::2], s[1:-1:2])])


def _kernel(plan: Plan) -> Sequence[Tensor]:
    results = allocate_results(plan, plan.inputs[0])
    _solve(*[x.movedim(plan.parameters[0], 0) for x in (*plan.inputs, *results)])
    return results


def solve_forward(a: Tensor, b: Tensor) -> Tensor:
    return _RECURRENCE(Plan(OWN_KERNEL, (a, b), (0,), ((tuple(b.shape), CODES[b.dtype]),)))[0]


def _gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    (axis,) = plan.parameters
    a, b, grad = (x.movedim(axis, 0) for x in (plan.inputs[0].value, plan.inputs[1].value, *grads))
    grad = solve_backward(a, grad)
    if which == 0:
        before = solve_forward(a, b)[:-1]
        grad = torch.cat([torch.zeros_like(grad[:1]), multiply(grad[1:], before.conj())])
    return grad.movedim(0, axis)


_RECURRENCE = define("recurrence", OWN_KERNEL, _kernel, _gradient, slice(1), lambda plan, which: True)


def solve_backward(a: Tensor, b: Tensor) -> Tensor:
    """The adjoint: s[i] = b[i] + conj(a[i + 1]) * s[i + 1], along axis 0."""
    return solve_forward(a.conj().flip(0).roll(1, 0), b.flip(0)).flip(0)
