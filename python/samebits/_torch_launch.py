"""Runs an operation on plain PyTorch tensors: on the current stream, with memory from PyTorch's allocator."""

import ctypes
import mmap
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack

from . import _core
from ._kind import Plan
from ._types import NAMES, Shape

DTYPES: dict[int, torch.dtype] = {code: getattr(torch, name) for code, name in NAMES.items()}
CODES = {dtype: code for code, dtype in DTYPES.items()}

# Without a table, capsules are made here: Tensor.__dlpack__ refuses a Parameter, and any GPU but the current one.
_HAS_EXCHANGE_TABLE = hasattr(Tensor, "__dlpack_c_exchange_api__")
_NO_ORDERING = -1  # for __dlpack__: we work on the stream that PyTorch itself would use
_ALWAYS_MAPPED = 32 << 20  # bytes, from which glibc's malloc gives pages that nothing has touched

_madvise = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)(
    ("madvise", ctypes.CDLL(None))
)


def lengths_of(shape: Shape) -> Sequence[Any]:
    """The arguments of `new_empty`, which parses separate lengths half a microsecond sooner than a tuple of them."""
    return shape or ((),)


def allocate_results(plan: Plan, like: Tensor, given: int = 0) -> list[Tensor]:
    return [like.new_empty(*lengths_of(shape), dtype=DTYPES[code]) for shape, code in plan.results[given:]]


def _ask_for_huge_pages(new: Tensor) -> None:
    """As NumPy does for its arrays. A fault for each small page takes longer than most operations. A refusal costs
    only that time."""
    lead = -new.data_ptr() % mmap.PAGESIZE
    _madvise(
        new.data_ptr() + lead, (new.nbytes - lead) & -mmap.PAGESIZE, getattr(mmap, "MADV_HUGEPAGE", mmap.MADV_NORMAL)
    )


def launch(plan: Plan, results: tuple[Tensor, ...], inputs: tuple[Tensor, ...], given: int = 0) -> None:
    """The results after the `given` ones are new."""
    result = results[0]
    targets: tuple[object, ...] = results
    sources: tuple[object, ...] = inputs
    if not _HAS_EXCHANGE_TABLE:
        targets, sources = tuple(map(to_dlpack, results)), tuple(map(to_dlpack, inputs))
    if not result.is_cuda:
        for new in results[given:]:
            if new.nbytes >= _ALWAYS_MAPPED:
                _ask_for_huge_pages(new)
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
