"""Positions for gradients, computed in integers, and the scatter that sends a gradient back to them."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from ._kind import Plan
from ._operations import INDEX_MODES
from ._scatter import scatter
from ._types import Array

NOWHERE = -1


def length_of(plan: Plan) -> Tensor | None:
    return plan.inputs[-1].value if plan.limited else None


def numbered(count: int, like: Tensor) -> Tensor:
    return torch.arange(count, device=like.device)


def coordinates(shape: Sequence[int], axis: int, like: Tensor) -> Tensor:
    """Each element's along `axis`, to be broadcast."""
    return numbered(shape[axis], like).reshape(shape[axis], *[1] * (len(shape) - 1 - axis))


def cut(places: Tensor, length: Tensor | None) -> Tensor:
    return places if length is None else torch.where(coordinates(places.shape, 0, places) < length, places, NOWHERE)


def rows_named(indices: Tensor, count: int, mode: int, length: Tensor | None) -> Tensor:
    rows = indices.to(torch.int64)
    if mode == INDEX_MODES["wrap"]:
        return cut(rows % count, length)
    if mode == INDEX_MODES["clamp"]:
        return cut(rows.clamp(0, count - 1), length)
    return cut(torch.where((rows >= 0) & (rows < count), rows, NOWHERE), length)


def add_rows(grad: Array, rows: Tensor, shape: Sequence[int], is_unique: bool = False) -> Tensor:
    """Into zeros of this shape. A row that is out of range takes nothing."""
    zeros = torch.zeros((), dtype=grad.dtype, device=rows.device).expand(*shape)
    result: Tensor = scatter(zeros, rows, grad, mode="zero", unique_indices=is_unique)
    return result


def add_along_axis(grad: Tensor, places: Tensor, axis: int, shape: Sequence[int], is_unique: bool = False) -> Tensor:
    """The adjoint of `take_along_axis` from an array of this shape, but a negative place takes nothing."""
    flat = places.to(torch.int64) * math.prod(shape[axis + 1 :])
    for other in range(len(shape)):
        if other != axis:
            flat = flat + coordinates(shape, other, grad) * math.prod(shape[other + 1 :])
    flat = torch.where((places >= 0) & (places < shape[axis]), flat, NOWHERE)
    return add_rows(grad, flat.expand(grad.shape), (math.prod(shape),), is_unique).reshape(shape)
