"""Element-wise steps for gradients. PyTorch's own may fuse a product with a sum, and differ in the bits of a NaN."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ._dispatch import kind_of
from ._fill import astype
from ._kind import plan_copy
from ._reduce import reduce
from ._torch_launch import CODES


def accumulator(dtype: torch.dtype) -> torch.dtype:
    return torch.float32 if dtype in (torch.float16, torch.bfloat16) else dtype


def convert(x: Tensor, dtype: torch.dtype) -> Tensor:
    """The gradient of a real input is the real part of a complex one."""
    if x.is_complex() and not dtype.is_complex:
        x = x.real
    return x if x.dtype == dtype else astype(x, dtype)


def broadcast(x: Tensor, shape: Sequence[int]) -> Tensor:
    """Unlike Tensor.expand, this has one of our sums for its gradient."""
    result: Tensor = kind_of(x).call(plan_copy(x, tuple(shape), CODES[x.dtype]), x)[0]
    return result


def multiply(a: Tensor, b: Tensor) -> Tensor:
    result: Tensor = reduce(torch.stack([a, b]), "prod", 0)
    return result
