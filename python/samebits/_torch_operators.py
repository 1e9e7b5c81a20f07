"""The operator of each operation."""

from collections.abc import Sequence

import torch
from torch import Tensor

from . import _operations as ops
from ._batching import AXES
from ._kind import Plan, compute_edges
from ._torch_gradients import add_n_gradient, copy_gradient, missing_gradient, reduce_gradient, scan_gradient
from ._torch_index_gradients import gather_gradient, scatter_gradient, take_along_axis_gradient, weights_gradient
from ._torch_launch import compute
from ._torch_operator import OWN_KERNEL, Gradient, Keeps, Operator, define
from ._torch_ragged_gradients import segment_reduce_gradient, segment_scan_gradient, selection_gradient
from ._torch_sort_gradients import segment_sort_gradient, sort_gradient, top_k_gradient

OPERATORS: dict[int, Operator] = {}
_AXES = {**AXES, ops.GATHER: slice(2)}  # expanding params takes no memory here


def _define(name: str, gradient: Gradient = missing_gradient, keeps: Keeps = lambda plan, which: False) -> None:
    operation = getattr(ops, name.upper())
    OPERATORS[operation] = define(name, operation, compute, gradient, _AXES.get(operation), keeps)


def _keeping(*numbers: int) -> Keeps:
    """These inputs, and the length."""
    return lambda plan, which: which in numbers or (bool(plan.limited) and which == len(plan.inputs) - 1)


_keeps_places = _keeping(1)  # the indices, the mask or the offsets


def _keeps_segments(plan: Plan, which: int) -> bool:
    return _keeps_places(plan, which) or (which == 0 and plan.parameters[0] == ops.LOGSUMEXP)


_define("scan", scan_gradient, lambda plan, which: plan.parameters[1] != ops.SUM)
_define("reduce", reduce_gradient, lambda plan, which: plan.parameters[0] != ops.SUM)
_define("argmin")
_define("argmax")
_define("add_n", add_n_gradient)
_define("copy", copy_gradient)
_define("gather", gather_gradient, _keeps_places)
_define("take_along_axis", take_along_axis_gradient, _keeps_places)
_define("segment_reduce", segment_reduce_gradient, _keeps_segments)
_define("segment_argmin")
_define("segment_argmax")
_define("segment_scan", segment_scan_gradient, _keeps_segments)
_define("select", selection_gradient, _keeps_places)
_define("partition", selection_gradient, _keeps_places)
_define("nonzero")
_define("runs")
_define("histogram")
_define("histogram_edges")
_define("bincount")
_define("searchsorted")
_define("sort", sort_gradient, _keeping(0))
_define("argsort")
_define("sort_pairs", sort_gradient, _keeping(0))
_define("top_k", top_k_gradient, _keeping(0))
_define("segment_sort", segment_sort_gradient, _keeping(0, 1))
_define("segment_argsort")
_define("segment_sort_pairs", segment_sort_gradient, _keeping(0, 1))
_define("unique")
_define("scatter", scatter_gradient, _keeping(0))
_define("bincount_weighted", weights_gradient, _keeping(0))
_define("coo_to_csr")
_define("csr_to_coo")
_define("csr_transpose")


def make_edges(plan: Plan) -> Sequence[Tensor]:
    steps = torch.arange(plan.results[0][0][0], dtype=torch.float64, device=plan.inputs[0].device)
    return (compute_edges(steps, *plan.reals),)


# An operator, because a compiler would fuse its product with its sum.
EVEN_EDGES = define("even_edges", OWN_KERNEL, make_edges, missing_gradient)
