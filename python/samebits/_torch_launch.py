"""Runs an operation on plain PyTorch tensors: on the current stream, with memory from PyTorch's allocator."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack

from . import _core
from ._types import NAMES

DTYPES: dict[int, torch.dtype] = {code: getattr(torch, name) for code, name in NAMES.items()}
CODES = {dtype: code for code, dtype in DTYPES.items()}

# Without a table, capsules are made here: Tensor.__dlpack__ refuses a Parameter, and any GPU but the current one.
_HAS_EXCHANGE_TABLE = hasattr(Tensor, "__dlpack_c_exchange_api__")
_NO_ORDERING = -1  # for __dlpack__: we work on the stream that PyTorch itself would use


def launch(operation: int, result: Tensor, inputs: tuple[Tensor, ...], parameters: tuple[int, ...]) -> None:
    target: object = result
    sources: tuple[object, ...] = inputs
    if not _HAS_EXCHANGE_TABLE:
        target, sources = to_dlpack(result), tuple(map(to_dlpack, inputs))
    if not result.is_cuda:
        _core.run(operation, target, sources, parameters)
        return

    def allocate(size: int) -> object:
        scratch = result.new_empty(size, dtype=torch.uint8)
        return scratch if _HAS_EXCHANGE_TABLE else to_dlpack(scratch)

    stream = torch._C._cuda_getCurrentRawStream(result.get_device())
    _core.run(operation, target, sources, parameters, stream, _NO_ORDERING, allocate)


def compute(
    operation: int, inputs: Sequence[Tensor], parameters: Sequence[int], shape: Sequence[int], dtype: torch.dtype
) -> Tensor:
    """The kernel of a registered operator."""
    result = inputs[0].new_empty(shape, dtype=dtype)
    launch(operation, result, tuple([x.resolve_conj().resolve_neg() for x in inputs]), tuple(parameters))
    return result
