"""The gradients of gather and scatter, each of which is the other's."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from ._fill import astype
from ._gather import gather
from ._kind import Plan
from ._operations import ASSIGN, SUM, UNIQUE_INDICES
from ._scatter import scatter
from ._torch_arithmetic import convert
from ._torch_gradients import missing_gradient
from ._torch_places import NOWHERE, add_along_axis, add_rows, cut, length_of, numbered, rows_named


def gather_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    """One scatter, whose rows are those of every batch in turn."""
    if which:
        return missing_gradient(grads, plan, which)
    (params, indices), (axis, batch_dims, mode) = plan.inputs[:2], plan.parameters
    shape, count = params.shape, params.shape[axis]
    batches, outer, inner = (
        math.prod(part) for part in (shape[:batch_dims], shape[batch_dims:axis], shape[axis + 1 :])
    )
    picks = math.prod(indices.shape[batch_dims:])
    rows = rows_named(indices.value, count, mode, length_of(plan)).reshape(batches, picks)
    if batch_dims:
        rows = torch.where(rows >= 0, rows + numbered(batches, rows)[:, None] * count, NOWHERE)
    updates = grads[0].reshape(batches, outer, picks, inner).transpose(1, 2)
    sums = add_rows(updates, rows, (batches * count, outer, inner))
    return sums.reshape(batches, count, outer, inner).transpose(1, 2).reshape(shape)


def take_along_axis_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    (x, indices), (axis,) = plan.inputs, plan.parameters
    places = indices.value.to(torch.int64)
    return add_along_axis(grads[0], torch.where(places < 0, places + x.shape[axis], places), axis, x.shape)


def _keep_last(rows: Tensor, count: int) -> Tensor:
    """Of the updates that name one row."""
    order = numbered(rows.numel(), rows).reshape(rows.shape)
    last = scatter(torch.zeros(count, dtype=order.dtype, device=rows.device), rows, order, "assign", mode="zero")
    return torch.where(gather(last, rows, mode="zero") == order, rows, NOWHERE)


def scatter_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    """Input 1 is the updates, and input 2 the old values."""
    (grad,), (indices, updates, x), (operator, mode, flags) = grads, plan.inputs[:3], plan.parameters
    if operator not in (SUM, ASSIGN):
        return missing_gradient(grads, plan, which)
    if which == 2 and operator == SUM:
        return grad
    rows, is_unique = rows_named(indices.value, x.shape[0], mode, length_of(plan)), bool(flags & UNIQUE_INDICES)
    if which == 2:
        zeros = torch.zeros((), dtype=grad.dtype, device=grad.device).expand(updates.shape)
        result: Tensor = scatter(grad, rows, zeros, "assign", mode="zero", unique_indices=is_unique)
        return result
    if operator == ASSIGN and not is_unique:
        rows = _keep_last(rows, x.shape[0])
    return convert(gather(grad, rows, mode="zero"), updates.dtype)


def weights_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    x, weights = plan.inputs[:2]
    bins = cut(astype(x.value, torch.int64), length_of(plan))
    return convert(gather(grads[0], bins, mode="zero"), weights.dtype)
