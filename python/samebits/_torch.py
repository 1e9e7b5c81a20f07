"""PyTorch's tensors. A call goes straight to the library, or through an operator where PyTorch must see it."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from . import _types
from ._kind import Kind, Plan
from ._operations import ADD_N, ARGMAX, ARGMIN, COPY, GATHER, PROD, REDUCE, SCAN, SUM, TAKE_ALONG_AXIS
from ._torch_gradients import add_n_gradient, copy_gradient, missing_gradient, reduce_gradient, scan_gradient
from ._torch_host import from_host, from_number, refuse_other_device
from ._torch_launch import CODES, DTYPES, compute, launch
from ._torch_operator import define
from ._types import Array, DType, Shape

_OPERATORS = {
    SCAN: define("scan", partial(compute, SCAN), scan_gradient, slice(1), lambda p: p[1] == PROD),
    REDUCE: define("reduce", partial(compute, REDUCE), reduce_gradient, slice(1, None), lambda p: p[0] != SUM),
    ARGMIN: define("argmin", partial(compute, ARGMIN), missing_gradient, slice(None)),
    ARGMAX: define("argmax", partial(compute, ARGMAX), missing_gradient, slice(None)),
    ADD_N: define("add_n", partial(compute, ADD_N), add_n_gradient),
    COPY: define("copy", partial(compute, COPY), copy_gradient),
    GATHER: define("gather", partial(compute, GATHER), missing_gradient, slice(2)),
    TAKE_ALONG_AXIS: define("take_along_axis", partial(compute, TAKE_ALONG_AXIS), missing_gradient, slice(1)),
}

_PLAIN_TYPES = (Tensor, torch.nn.Parameter)
_STRIDED = torch.strided
_in_transform = torch._C._are_functorch_transforms_active
_dispatch_modes = torch._C._len_torch_dispatch_stack
_is_old_batched = torch._C._functorch.is_legacy_batchedtensor
_in_jit_trace = torch._C._is_tracing


def _is_direct(tensors: Sequence[Tensor]) -> bool:
    """Whether the tensors' memory holds their values, and nothing in PyTorch has to record the call."""
    if is_dynamo_compiling() or _in_transform() or _dispatch_modes():
        return False
    if _in_jit_trace():
        raise RuntimeError("samebits cannot be recorded by torch.jit.trace; use torch.compile or torch.export")
    for x in tensors:
        if type(x) not in _PLAIN_TYPES or not (x.is_cuda or x.is_cpu) or x.is_conj() or x.is_neg():
            return False
        if x.layout is not _STRIDED or x._is_zerotensor() or _is_old_batched(x):  # none has dense memory
            return False
        if x.requires_grad and torch.is_grad_enabled():
            return False
    return bool(forward_ad._current_level < 0)


def _refuse_layout(x: Tensor, name: str) -> None:
    layout = "nested" if x.is_nested else x.layout
    raise TypeError(f"{name} is a {layout} tensor, but samebits takes only dense ones")


def _check_devices(like: Tensor, tensors: Sequence[Tensor]) -> None:
    for x in tensors:
        refuse_other_device(like.device, x.device)
    if like.device.type not in ("cpu", "cuda", "meta"):
        raise ValueError(f"the tensors are on {like.device}, but samebits runs on CPUs and CUDA GPUs")


def _base_of(x: Tensor) -> Tensor:
    return x if x._base is None else x._base


def _call_operator(
    operation: int, inputs: Sequence[Tensor], parameters: Sequence[int], shape: Shape, code: int, out: Tensor | None
) -> Tensor:
    if operation == COPY and inputs[0].ndim < len(shape):  # so that a batch axis lines up
        inputs = (inputs[0].reshape([1] * len(shape)),)
    if out is None:
        return _OPERATORS[operation](inputs, parameters, shape, DTYPES[code])
    for axis in range(out.ndim):
        if out.stride(axis) == 0 and out.shape[axis] > 1 and out.numel():
            raise ValueError("out overlaps itself, as an expanded tensor does; each element needs its own memory")
    if out.requires_grad:  # the gradient may need the values that are about to be overwritten
        inputs = [x.clone() if _base_of(x) is _base_of(out) else x for x in inputs]
    return out.copy_(_OPERATORS[operation](inputs, parameters, shape, DTYPES[code]))


def _mark_written(out: Tensor) -> None:
    if not out.is_inference():
        torch.autograd.graph.increment_version(out)
    elif not torch.is_inference_mode_enabled():
        raise RuntimeError("out is an inference tensor, which can be written only in inference mode")


def _call_directly(
    operation: int,
    inputs: tuple[Tensor, ...],
    parameters: tuple[int, ...],
    shape: Shape,
    code: int,
    like: Tensor,
    out: Tensor | None,
) -> Tensor:
    if out is None:
        # PyTorch parses separate lengths half a microsecond sooner than a tuple of them.
        out = like.new_empty(*shape or ((),), dtype=DTYPES[code])
    else:
        _mark_written(out)
    launch(operation, out, inputs, parameters)
    return out


class Torch(Kind):
    name = "PyTorch"

    def adopt(self, x: Array, like: Array) -> Array:
        if not isinstance(x, Tensor):
            return from_host(x, like.device)
        if x.layout is not _STRIDED or x.is_nested:
            _refuse_layout(x, "an input")
        if not is_dynamo_compiling() and _is_old_batched(x):
            raise RuntimeError("samebits does not support vectorize= or is_grads_batched=; use torch.func.jacrev")
        return x

    def check_output(self, out: Array) -> None:
        if out.layout is not _STRIDED or out.is_nested:
            _refuse_layout(out, "out")

    def type_of(self, x: Array) -> int:
        return CODES.get(x.dtype) or _types.code_of(str(x.dtype).rpartition(".")[2])

    def code_of(self, dtype: DType) -> int:
        if isinstance(dtype, torch.dtype) and dtype in CODES:
            return CODES[dtype]
        return _types.code_of(dtype)

    def number_in(self, x: Array) -> complex | None:
        return x.item() if x.is_cpu and not is_dynamo_compiling() and _is_direct((x.detach(),)) else None

    def call(
        self,
        operation: int,
        inputs: tuple[Array, ...],
        parameters: tuple[int, ...],
        shape: Shape,
        code: int,
        like: Array,
        out: Array | None,
    ) -> Array:
        tensors = inputs if out is None else (*inputs, out)
        if not _is_direct(tensors):
            _check_devices(like, tensors)
            return _call_operator(operation, inputs, parameters, shape, code, out)
        if operation == COPY:  # in a fill, `like` is not among the inputs
            _check_devices(like, tensors)
        return _call_directly(operation, inputs, parameters, shape, code, like, out)

    def remember(self, plan: Plan) -> object:
        operation, inputs, parameters, shape, code = plan
        has_inputs = bool(inputs)

        def repeat(arrays: tuple[Tensor, ...], out: Tensor | None) -> Tensor | None:
            if not _is_direct(arrays if out is None else (*arrays, out)):
                return None
            return _call_directly(operation, arrays if has_inputs else (), parameters, shape, code, arrays[0], out)

        return repeat

    def plan_fill(self, value: Array, shape: Shape, code: int, like: Array, out: Array | None) -> Plan:
        if _is_direct((like.detach() if out is None else out,)):
            return super().plan_fill(value, shape, code, like, out)
        return COPY, (from_number(value, like.device),), (), shape, code

    def wait(self, gpus: Sequence[int]) -> None:
        for gpu in gpus if torch.cuda.is_initialized() else ():
            torch.cuda.synchronize(gpu)


TORCH = Torch()
