"""The gradients of logsumexp. Each is a softmax, counted from the greatest element so that no magnitude costs accuracy.

Elements of +inf share the gradient, and those of -inf take none.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ._lazy import Lazy
from ._maps import evaluate, exp, lazy, where
from ._torch_recurrence import solve_backward, solve_forward


def _weight(x: Tensor, top: Tensor) -> Lazy:
    """exp(x - top), where x is at most `top`; 0 beneath a NaN."""
    at_limit = torch.where((x == top) & (top > 0), torch.zeros_like(x), -math.inf)
    return exp(where(top.isfinite(), lazy(x) - top, at_limit))


def _share(grad: Tensor, total: Tensor, top: Tensor) -> Tensor:
    """A result that is NaN passes that on, unless its gradient is 0."""
    result: Tensor = evaluate(lazy(grad) / where(top.isnan() & (grad != 0), math.nan, where(total > 0, total, 1)))
    return result


def whole_gradient(
    grad: Tensor, x: Tensor, combine: Callable[[Tensor, str], Tensor], spread: Callable[[Tensor], Tensor]
) -> Tensor:
    """`combine` reduces with an operator, and `spread` gives each element the value of its result."""
    top = combine(x.detach(), "max")
    weights = evaluate(_weight(x, spread(top)))
    result: Tensor = evaluate(lazy(weights) * spread(_share(grad, combine(weights, "sum"), top)))
    return result


def running_gradient(
    grad: Tensor, x: Tensor, lines: Tensor, run: Callable[[Tensor, str, bool], Tensor], exclusive: bool, reverse: bool
) -> Tensor:
    """Along axis 0. `lines` numbers each row's segment, or is negative, and `run(x, op, reverse)` scans those.

    As the greatest element so far rises, the sum of the weights shrinks to match. That is a linear recurrence, and its
    adjoint carries the gradient back.
    """

    def turned(rows: Tensor) -> Tensor:
        return rows.flip(0) if reverse else rows

    top, x, grad, lines = map(turned, (run(x.detach(), "max", reverse), x, grad, lines))
    goes_on = (lines == lines.roll(1)) & (lines >= 0) & (torch.arange(len(lines), device=x.device) > 0)
    goes_on = goes_on.reshape(len(lines), *[1] * (x.ndim - 1))
    if exclusive:
        grad = torch.where(goes_on, grad, 0).roll(-1, 0)
    weights, shrink = evaluate(_weight(x, top)), evaluate(where(goes_on, _weight(top.roll(1, 0), top), 0))
    shares = _share(grad, solve_forward(shrink, weights), top)
    # A factor of 0 would not keep a NaN or an infinity within its segment, so those go back by a scan.
    is_finite = shares.isfinite()
    others = turned(run(turned(torch.where(is_finite, 0, shares)), "sum", not reverse))
    return turned(evaluate((lazy(solve_backward(shrink, torch.where(is_finite, shares, 0))) + others) * weights))
