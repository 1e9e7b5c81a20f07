"""PyTorch's tensors. A call goes straight to the library, or through an operator where PyTorch must see it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from . import _types
from ._kind import Kind, Plan, cannot_link, cannot_wait, plan_copy
from ._operations import COPY, FROM_INPUT, KEPT
from ._places import ordinals_among
from ._steps import count_inputs
from ._torch_host import from_host, from_number, refuse_other_device
from ._torch_launch import CODES, DTYPES, allocate_results, launch, lengths_of
from ._torch_map_gradients import refuse_defined
from ._torch_operator import OWN_KERNEL
from ._torch_operators import EVEN_EDGES, OPERATORS, make_edges
from ._types import F64, Array, DType, Shape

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
        raise ValueError(f"the tensors are on {like.device}, but samebits runs on CPUs and on CUDA and ROCm GPUs")


def _base_of(x: Tensor) -> Tensor:
    return x if x._base is None else x._base


def _starting_from(plan: Plan, outs: tuple[Tensor, ...]) -> Plan:
    """An operator gives new tensors, so what is to be left alone in `outs` must be copied into those first."""
    place = len(plan.inputs) - (1 if plan.limited else 0)
    first = FROM_INPUT + count_inputs(plan.steps, place)
    starts = tuple([first + i if start == KEPT else start for i, start in enumerate(plan.starts)])
    return plan._replace(inputs=(*plan.inputs[:place], *outs, *plan.inputs[place:]), starts=starts)


def _call_operator(plan: Plan, outs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    rank = len(plan.results[0][0])
    if torch.is_grad_enabled():
        refuse_defined(plan, outs)
    if not plan.steps and plan.operation == COPY and plan.inputs[0].ndim < rank:  # so that a batch axis lines up
        plan = plan._replace(inputs=(plan.inputs[0].reshape([1] * rank),))
    if KEPT in plan.starts:
        plan = _starting_from(plan, outs)
    for out in outs:
        for axis in range(out.ndim):
            if out.stride(axis) == 0 and out.shape[axis] > 1 and out.numel():
                raise ValueError("out overlaps itself, as an expanded tensor does; each element needs its own memory")
        if out.requires_grad:  # the gradient may need the values that are about to be overwritten
            plan = plan._replace(inputs=tuple([x.clone() if _base_of(x) is _base_of(out) else x for x in plan.inputs]))
    results = OPERATORS[plan.operation](plan)
    return tuple([outs[i].copy_(x) if i < len(outs) else x for i, x in enumerate(results)])


def _mark_written(out: Tensor) -> None:
    if not out.is_inference():
        torch.autograd.graph.increment_version(out)
    elif not torch.is_inference_mode_enabled():
        raise RuntimeError("out is an inference tensor, which can be written only in inference mode")


def _call_directly(
    plan: Plan, inputs: tuple[Tensor, ...], like: Tensor, outs: tuple[Tensor, ...]
) -> tuple[Tensor, ...]:
    for out in outs:
        _mark_written(out)
    results = (*outs, *allocate_results(plan, like, len(outs)))
    launch(plan, results, inputs, len(outs))
    return results


def _call_linked(plan: Plan, like: Tensor, outs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """No operator can carry a link."""
    if torch.is_grad_enabled() and any([x.requires_grad for x in (*plan.inputs, *outs)]):
        raise cannot_link("a tensor needs a gradient, which they do not have; detach it, or use torch.no_grad()")
    inputs = tuple([x.resolve_conj().resolve_neg() for x in plan.inputs])
    if not _is_direct(inputs + outs):
        raise cannot_link("a tensor is traced, transformed or of a subclass, or out is a conjugated view")
    return _call_directly(plan, inputs, like, outs)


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

    def dtype_of(self, code: int) -> DType:
        return DTYPES[code]

    def placeholder(self, like: Array) -> Array:
        return like.new_empty(0)

    def number_in(self, x: Array) -> complex | None:
        return x.item() if x.is_cpu and not is_dynamo_compiling() and _is_direct((x.detach(),)) else None

    def read(self, x: Array, remedy: str) -> Any:
        if is_dynamo_compiling():
            raise cannot_wait("torch.compile", remedy)
        if x.is_cuda and torch.cuda.is_current_stream_capturing():
            raise cannot_wait("the capture of a CUDA graph", remedy)
        if _is_direct((x.detach(),)):
            return x.tolist()
        try:
            values = [item.item() for item in x.detach().reshape(-1)]
        except RuntimeError as error:
            raise cannot_wait("a tensor without values of its own", remedy) from error
        if any([isinstance(value, (torch.SymInt, torch.SymFloat)) for value in values]):
            raise cannot_wait("a trace", remedy)
        return values if x.ndim == 1 else values[0] if x.ndim == 0 else [values]

    def front(self, x: Array, count: int) -> Array:
        return x[:count].clone()

    def even_edges(self, bins: int, low: float, high: float, like: Array) -> Array:
        plan = Plan(OWN_KERNEL, (like,), (), (((bins + 1,), F64),), (low, high))
        return (make_edges(plan) if _is_direct((like,)) else EVEN_EDGES(plan))[0]

    def call(self, plan: Plan, like: Array, outs: tuple[Array, ...] = ()) -> tuple[Array, ...]:
        tensors = (*plan.inputs, *outs)
        if not _is_direct(tensors):
            _check_devices(like, tensors)
            return _call_operator(plan, outs) if plan.link is None else _call_linked(plan, like, outs)
        if plan.operation == COPY:  # in a fill, `like` is not among the inputs
            _check_devices(like, tensors)
        return _call_directly(plan, plan.inputs, like, outs)

    def remember(self, plan: Plan) -> object:
        has_inputs, plan = bool(plan.inputs), plan._replace(inputs=())
        (shape, code), *other_results = plan.results
        lengths, dtype = lengths_of(shape), DTYPES[code]

        def repeat(arrays: tuple[Tensor, ...], out: Tensor | None) -> Any:
            outs = () if out is None else (out,)
            if not _is_direct(arrays + outs):
                return None
            if out is None and has_inputs and not other_results:  # most calls, in fewer steps
                result = arrays[0].new_empty(*lengths, dtype=dtype)
                launch(plan, (result,), arrays)
                return result
            results = _call_directly(plan, arrays if has_inputs else (), arrays[0], outs)
            return results if len(results) > 1 else results[0]

        return repeat

    def plan_fill(self, value: Array, shape: Shape, code: int, like: Array, out: Array | None) -> Plan:
        if _is_direct((like.detach() if out is None else out,)):
            return super().plan_fill(value, shape, code, like, out)
        return plan_copy(from_number(value, like.device), shape, code)

    def wait(self, gpus: Sequence[int]) -> None:
        for gpu in ordinals_among(gpus, bool(torch.version.hip)) if torch.cuda.is_initialized() else ():
            torch.cuda.synchronize(gpu)


TORCH = Torch()
