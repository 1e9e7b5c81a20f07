"""The gradients of selections and of segments: gathers and scans of ours, at positions computed in integers."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from ._gather import gather
from ._kind import Plan
from ._operations import EXCLUSIVE, FROM_INPUT, LOGSUMEXP, PARTITION, REVERSE, SUM
from ._scan import cumsum
from ._search import searchsorted
from ._segments import segment_reduce, segment_scan
from ._torch_arithmetic import accumulator, convert
from ._torch_gradients import missing_gradient, sum_type
from ._torch_logsumexp import running_gradient, whole_gradient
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


def _is_inside(segments: Tensor, offsets: Tensor) -> Tensor:
    return (segments >= 0) & (segments < len(offsets) - (offsets.ndim == 1))


def _rows_where(condition: Tensor, rows: Tensor, others: Tensor | float) -> Tensor:
    return torch.where(condition.reshape(len(rows), *[1] * (rows.ndim - 1)), rows, others)


def segment_reduce_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    if which or plan.parameters[0] not in (SUM, LOGSUMEXP):
        return missing_gradient(grads, plan, which)
    (grad,), x, offsets, length = grads, plan.inputs[0], plan.inputs[1].value, length_of(plan)
    segments = _segment_of_each_row(offsets, x.shape[0], length)
    if plan.parameters[0] == SUM:
        return _pick(convert(grad, x.dtype), segments)
    grad, value = (convert(t, accumulator(grad.dtype)) for t in (grad, x.value))
    value = _rows_where(_is_inside(segments, offsets), value, -math.inf)
    grad = whole_gradient(
        grad, value, lambda t, op: segment_reduce(t, offsets, op, length=length), lambda t: _pick(t, segments)
    )
    return convert(grad, x.dtype)


def segment_scan_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    (grad,), x, offsets, (operator, flags) = grads, plan.inputs[0], plan.inputs[1].value, plan.parameters
    if which or operator not in (SUM, LOGSUMEXP):
        return missing_gradient(grads, plan, which)
    exclusive, reverse, length = bool(flags & EXCLUSIVE), bool(flags & REVERSE), length_of(plan)
    passes_others = plan.starts == (FROM_INPUT,)  # or else the rows in no segment came from `out`
    if operator == SUM:
        dtype = sum_type(grad, x)
        sums = segment_scan(grad, offsets, exclusive=exclusive, reverse=not reverse, dtype=dtype, length=length)
        if not passes_others:
            sums = _rows_where(_is_inside(_segment_of_each_row(offsets, x.shape[0], length), offsets), sums, 0)
        return convert(sums, x.dtype)

    def run(rows: Tensor, op: str, backwards: bool) -> Tensor:
        result: Tensor = segment_scan(rows, offsets, op, reverse=backwards, length=length)
        return result

    segments = _segment_of_each_row(offsets, x.shape[0], length)
    is_inside = _is_inside(segments, offsets)
    grad, value = (convert(t, accumulator(grad.dtype)) for t in (grad, x.value))
    found = running_gradient(grad, value, torch.where(is_inside, segments, NOWHERE), run, exclusive, reverse)
    return convert(_rows_where(is_inside, found, grad if passes_others else 0), x.dtype)
