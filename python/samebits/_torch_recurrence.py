"""The recurrence s[i] = b[i] + a[i] * s[i - 1], which gives the gradient of a running product with no division.

It is an operator because its number of steps depends on the length, which a compiled graph may leave open.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from ._reduce import add_n
from ._torch_arithmetic import multiply
from ._torch_operator import Input, define


def _solve(a: Tensor, b: Tensor, s: Tensor) -> None:
    """Along axis 0, into `s`. Pairs of steps make a recurrence of half the length, so the work is linear."""
    s[:1] = b[:1]
    if len(b) > 1:
        _solve(multiply(a[1::2], a[:-1:2]), add_n([b[1::2], multiply(a[1::2], b[:-1:2])]), s[1::2])
        s[2::2] = add_n([b[2::2], multiply(a[2::2], s[1:-1:2])])


def _kernel(inputs: Sequence[Tensor], parameters: Sequence[int], shape: Sequence[int], dtype: torch.dtype) -> Tensor:
    result = inputs[0].new_empty(shape, dtype=dtype)
    _solve(*[x.movedim(parameters[0], 0) for x in (*inputs, result)])
    return result


def _gradient(grad: Tensor, inputs: Sequence[Input], parameters: Sequence[int], which: int) -> Tensor:
    (axis,) = parameters
    a, b, grad = (x.movedim(axis, 0) for x in (inputs[0].value, inputs[1].value, grad))
    grad = solve_backward(a, grad)
    if which == 0:
        before = _RECURRENCE((a, b), (0,), b.shape, b.dtype)[:-1]
        grad = torch.cat([torch.zeros_like(grad[:1]), multiply(grad[1:], before.conj())])
    return grad.movedim(0, axis)


_RECURRENCE = define("recurrence", _kernel, _gradient, slice(1), lambda parameters: True)


def solve_backward(a: Tensor, b: Tensor) -> Tensor:
    """The adjoint: s[i] = b[i] + conj(a[i + 1]) * s[i + 1], along axis 0."""
    return _RECURRENCE((a.conj().flip(0).roll(1, 0), b.flip(0)), (0,), b.shape, b.dtype).flip(0)
