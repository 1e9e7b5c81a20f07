"""The gradients of selections and of segmented sums: gathers and scans of ours, at positions computed in integers."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ._gather import gather
from ._kind import Plan
from ._operations import EXCLUSIVE, FROM_INPUT, PARTITION, REVERSE, SUM
from ._scan import cumsum
from ._search import searchsorted
from ._segments import segment_scan
from ._torch_arithmetic import convert
from ._torch_gradients import missing_gradient, sum_type
from ._torch_places import NOWHERE, length_of, numbered


def _pick(grad: Tensor, places: Tensor) -> Tensor:
    result: Tensor = gather(grad, places, mode="zero")
    return result


def selection_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    """Each entry takes the gradient of the place where it went."""
    if which > 1:
        return missing_gradient(grads, plan, which)
    mask, length = plan.inputs[1].value, length_of(plan)
    if which == 1:
        return torch.zeros_like(mask)
    counts = torch.ones_like(mask, dtype=torch.bool)
    if length is not None:
        counts = counts & (numbered(len(mask), mask) < length).reshape(-1, *[1] * (mask.ndim - 1))
    chosen = ((mask != 0) & counts).reshape(-1)
    before = cumsum(chosen, include_initial=True)
    others = before[-1] + numbered(len(chosen), mask) - before[:-1] if plan.operation == PARTITION else NOWHERE
    places = torch.where(chosen, before[:-1], others).reshape(mask.shape)
    return _pick(grads[0], torch.where(counts, places, NOWHERE))


def _segment_of_each_row(offsets: Tensor, rows: int, length: Tensor | None) -> Tensor:
    """A row in no segment gets a number that none has."""
    cuts, is_paired = offsets.reshape(-1).to(torch.int64), offsets.ndim == 2
    if length is not None:  # the offsets beyond it may be anything
        places = numbered(len(cuts), cuts)
        cuts = torch.where((places // 2 if is_paired else places - 1) < length, cuts, rows)
    passed = searchsorted(cuts, numbered(rows, cuts), "right")
    segments = torch.where(passed % 2 == 1, passed // 2, NOWHERE) if is_paired else passed - 1
    return segments if length is None else torch.where(segments < length, segments, NOWHERE)


def segment_reduce_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    if which or plan.parameters[0] != SUM:
        return missing_gradient(grads, plan, which)
    x, offsets = plan.inputs[:2]
    return _pick(convert(grads[0], x.dtype), _segment_of_each_row(offsets.value, x.shape[0], length_of(plan)))


def segment_scan_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    (grad,), (x, offsets), (operator, flags) = grads, plan.inputs[:2], plan.parameters
    if which or operator != SUM:
        return missing_gradient(grads, plan, which)
    exclusive, reverse, length = bool(flags & EXCLUSIVE), not flags & REVERSE, length_of(plan)
    sums = segment_scan(
        grad, offsets.value, exclusive=exclusive, reverse=reverse, dtype=sum_type(grad, x), length=length
    )
    if plan.starts != (FROM_INPUT,):  # the rows in no segment came from `out`
        segments = _segment_of_each_row(offsets.value, x.shape[0], length)
        is_inside = (segments >= 0) & (segments < len(offsets.value) - (offsets.value.ndim == 1))
        sums = torch.where(is_inside.reshape(-1, *[1] * (sums.ndim - 1)), sums, 0)
    return convert(sums, x.dtype)
