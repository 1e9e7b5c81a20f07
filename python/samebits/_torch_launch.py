"""Runs an operation on plain PyTorch tensors: on the current stream, with memory from PyTorch's allocator."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack

from . import _core
from ._kind import Plan
from ._types import NAMES

DTYPES: dict[int, torch.dtype] = {code: getattr(torch, name) for code, name in NAMES.items()}
CODES = {dtype: code for code, dtype in DTYPES.items()}

# Without a table, capsules are made here: Tensor.__dlpack__ refuses a Parameter, and any GPU but the current one.
_HAS_EXCHANGE_TABLE = hasattr(Tensor, "__dlpack_c_exchange_api__")
_NO_ORDERING = -1  # for __dlpack__: we work on the stream that PyTorch itself would use


def allocate_results(plan: Plan, like: Tensor, given: int = 0) -> list[Tensor]:
    # PyTorch parses separate lengths half a microsecond sooner than a tuple of them.
    return [like.new_empty(*shape or ((),), dtype=DTYPES[code]) for shape, code in plan.results[given:]]


def launch(plan: Plan, results: tuple[Tensor, ...], inputs: tuple[Tensor, ...]) -> None:
    result = results[0]
    targets: tuple[object, ...] = results
    sources: tuple[object, ...] = inputs
    if not _HAS_EXCHANGE_TABLE:
        targets, sources = tuple(map(to_dlpack, results)), tuple(map(to_dlpack, inputs))
    if not result.is_cuda:
        _core.run(plan, targets, sources)
        return

    def allocate(size: int) -> object:
        scratch = result.new_empty(size, dtype=torch.uint8)
        return scratch if _HAS_EXCHANGE_TABLE else to_dlpack(scratch)

    stream = torch._C._cuda_getCurrentRawStream(result.get_device())
    _core.run(plan, targets, sources, stream, _NO_ORDERING, allocate)


def compute(plan: Plan) -> Sequence[Tensor]:
    """The kernel of a registered operator."""
    results = tuple(allocate_results(plan, plan.inputs[0]))
    launch(plan, results, tuple([x.resolve_conj().resolve_neg() for x in plan.inputs]))
    return results
