"""Makes tensors of the numbers, lists and NumPy arrays that are given beside tensors."""

import torch
from torch import Tensor

from ._torch_launch import DTYPES
from ._types import Array

_CPU = torch.device("cpu")


def refuse_other_device(device: torch.device, other: torch.device) -> None:
    if other != device:
        raise ValueError(f"the arrays are on different devices: {device} and {other}")


def from_host(x: Array, device: torch.device) -> Tensor:
    """With the type that NumPy would give it."""
    import numpy as np

    is_traced = torch.compiler.is_dynamo_compiling()
    if isinstance(x, np.ndarray) and (x.ndim or not is_traced):  # a trace takes NumPy's scalars for arrays
        refuse_other_device(device, _CPU)
    if is_traced:
        return torch.as_tensor(np.asarray(x)).to(device)

    from ._numpy import NUMPY, as_host_array

    x = as_host_array(x)
    if not x.flags.writeable or any(stride < 0 for stride in x.strides):  # PyTorch has neither
        x = x.copy()
    dtype = DTYPES[NUMPY.type_of(x)]
    tensor = torch.from_numpy(x.view(np.int16)).view(dtype) if dtype == torch.bfloat16 else torch.from_numpy(x)
    if device.type == "cuda" and torch.cuda.is_current_stream_capturing():
        raise RuntimeError("a CUDA graph cannot capture the upload of a list or a number; pass a tensor on the GPU")
    return tensor.to(device, non_blocking=device.type == "cuda")


def from_number(value: Array, device: torch.device) -> Tensor:
    """A tensor of rank 0 that holds a fill's value exactly. It is made on the device, so a graph can capture it."""
    if not isinstance(value, (int, float, complex)):
        from ._numpy import as_host_array

        value = as_host_array(value).item()
    if isinstance(value, int) and -(1 << 63) <= value < 1 << 63:
        return torch.full((), value, dtype=torch.int64, device=device)
    if isinstance(value, int) and 0 <= value < 1 << 64:
        return torch.full((), value - (1 << 64), dtype=torch.int64, device=device).view(torch.uint64)
    if isinstance(value, complex):
        return torch.full((), value, dtype=torch.complex128, device=device)
    return torch.full((), float(value), dtype=torch.float64, device=device)
