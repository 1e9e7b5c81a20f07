"""The gradients of the sorts. Each finds the positions again, so a forward pass costs no more for being recorded."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._kind import Plan
from ._operations import DESCENDING, FROM_INPUT, HIGH_BIT_SHIFT, LOW_BIT_SHIFT, SMALLEST
from ._segment_sort import segment_argsort
from ._sort import argsort, top_k
from ._torch_gradients import missing_gradient
from ._torch_places import NOWHERE, add_along_axis, add_rows, cut, length_of


def _options(plan: Plan, flags: int) -> dict[str, Any]:
    low, high = flags >> LOW_BIT_SHIFT & 255, flags >> HIGH_BIT_SHIFT
    return {"descending": bool(flags & DESCENDING), "bits": (low, high) if high else None, "length": length_of(plan)}


def sort_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    """For the keys, and for the values of pairs."""
    if which >= len(plan.results):
        return missing_gradient(grads, plan, which)
    keys, (axis, flags) = plan.inputs[0], plan.parameters
    places = cut(argsort(keys.value.detach(), axis, **_options(plan, flags)), length_of(plan))
    return add_along_axis(grads[which], places, axis, keys.shape, is_unique=True)


def top_k_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    (x,), (axis, flags) = plan.inputs, plan.parameters
    places = top_k(x.value.detach(), grads[0].shape[axis], axis, largest=not flags & SMALLEST).indices
    return add_along_axis(grads[0], places, axis, x.shape, is_unique=True)


def segment_sort_gradient(grads: Sequence[Tensor], plan: Plan, which: int) -> Tensor:
    """Input 0 is the keys, and input 2 the values of pairs."""
    if which > len(plan.results):
        return missing_gradient(grads, plan, which)
    (keys, offsets), options = plan.inputs[:2], _options(plan, plan.parameters[0])
    if plan.starts[0] != FROM_INPUT:  # what lies in no segment came from `out`
        options["out"] = torch.full_like(keys.value, NOWHERE, dtype=torch.int64)
    places = segment_argsort(keys.value.detach(), offsets.value, **options)
    return add_rows(grads[which // 2], places, keys.shape, is_unique=True)
