"""Registers an operator with PyTorch, so that autograd, torch.compile and torch.func can see it.

All have one schema, that of `Kind.call`. The public functions have checked the arguments and worked out the shape.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd import forward_ad

_LIBRARY = torch.library.Library("samebits", "DEF")
_SCHEMA = "(Tensor[] inputs, int[] parameters, SymInt[] shape, ScalarType dtype) -> Tensor"
_NO_FORWARD_MODE = "samebits has no forward-mode derivatives; use reverse mode (backward, torch.func.grad or jacrev)"


class Input(NamedTuple):
    """What a gradient may know about an input. `value` is there only if the operator asked to keep it."""

    shape: tuple[int, ...]
    dtype: torch.dtype
    value: Any


Operator = Callable[[Sequence[Tensor], Sequence[int], Sequence[int], torch.dtype], Tensor]
# From the result's gradient, the inputs, the parameters and the number of one input, to the gradient of that input.
Gradient = Callable[[Tensor, Sequence[Input], Sequence[int], int], Tensor]


def _fake(inputs: Sequence[Tensor], parameters: Sequence[int], shape: Sequence[int], dtype: torch.dtype) -> Tensor:
    return inputs[0].new_empty(shape, dtype=dtype)


def _batch_first(x: Tensor, axis: int | None, size: int) -> Tensor:
    return x.expand(size, *x.shape) if axis is None else x.movedim(axis, 0)


def _remember(ctx: Any, inputs: Sequence[Tensor], parameters: Sequence[int], keeps_values: bool) -> None:
    ctx.parameters = parameters
    ctx.shapes, ctx.dtypes = [tuple(x.shape) for x in inputs], [x.dtype for x in inputs]
    ctx.save_for_backward(*[x if keeps_values else None for x in inputs])


def _differentiate(ctx: Any, gradient: Gradient, grad: Tensor, needed: Sequence[bool]) -> list[Tensor | None]:
    inputs = [Input(ctx.shapes[i], ctx.dtypes[i], value) for i, value in enumerate(ctx.saved_tensors)]
    return [gradient(grad, inputs, ctx.parameters, i) if needs else None for i, needs in enumerate(needed)]


@dataclass
class _Call:
    """An operator and its arguments but the tensors. Not a tuple, which torch.func would take apart."""

    operator: Operator
    parameters: Sequence[int]
    shape: Sequence[int]
    dtype: torch.dtype


def _as_function(gradient: Gradient, keeps: Callable[[Sequence[int]], bool]) -> Any:
    """torch.func cannot use an operator's own gradient, and forward mode would take its derivative for zero."""

    class Samebits(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
        generate_vmap_rule = True

        @staticmethod
        def forward(call: _Call, *inputs: Tensor) -> Tensor:
            return call.operator(inputs, call.parameters, call.shape, call.dtype)

        @staticmethod
        def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
            parameters = inputs[0].parameters
            _remember(ctx, inputs[1:], parameters, keeps(parameters))

        @staticmethod
        def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
            return None, *_differentiate(ctx, gradient, grads[0], ctx.needs_input_grad[1:])

        @staticmethod
        def jvp(ctx: Any, *tangents: Tensor) -> None:
            raise NotImplementedError(_NO_FORWARD_MODE)

    return Samebits


def define(
    name: str,
    kernel: Operator,
    gradient: Gradient,
    axes: slice = slice(0),
    keeps: Callable[[Sequence[int]], bool] = lambda parameters: False,
) -> Operator:
    """Defines torch.ops.samebits.`name`, and returns the way to call it.

    `axes` picks the parameters that grow by one when every array gets a new first axis. `keeps` says whether the
    gradient, for given parameters, reads the values of the inputs.
    """
    _LIBRARY.define(name + _SCHEMA, tags=(torch.Tag.pt2_compliant_tag,))
    _LIBRARY.impl(name, kernel, "CompositeExplicitAutograd")
    operator: Any = getattr(torch.ops.samebits, name).default
    function = _as_function(gradient, keeps)

    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        _remember(ctx, inputs[0], inputs[1], keeps(inputs[1]))
        ctx.needed = [x.requires_grad for x in inputs[0]]
        # PyTorch takes an empty list for one of tensors, and wants a list of gradients for it.
        ctx.others = [[] if argument == [] else None for argument in inputs[1:]]

    def backward(ctx: Any, grad: Tensor) -> tuple[Any, ...]:
        return _differentiate(ctx, gradient, grad, ctx.needed), *ctx.others

    def batched(
        info: Any, in_dims: Any, inputs: list[Tensor], parameters: list[int], shape: list[int], dtype: torch.dtype
    ) -> tuple[Tensor, int]:
        inputs = [_batch_first(x, in_dims[0][i], info.batch_size) for i, x in enumerate(inputs)]
        shifted = list(parameters)
        shifted[axes] = [axis + 1 for axis in shifted[axes]]
        return operator(inputs, shifted, [info.batch_size, *shape], dtype), 0

    def call(inputs: Sequence[Tensor], parameters: Sequence[int], shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        result: Tensor
        in_forward_mode = forward_ad._current_level >= 0
        if torch.compiler.is_dynamo_compiling():
            if in_forward_mode:
                raise NotImplementedError(_NO_FORWARD_MODE)
        elif in_forward_mode or torch._C._are_functorch_transforms_active():
            result = function.apply(_Call(operator, parameters, shape, dtype), *inputs)
            return result
        result = operator(list(inputs), list(parameters), list(shape), dtype)
        return result

    torch.library.register_fake(operator, _fake, lib=_LIBRARY)
    torch.library.register_autograd(operator, backward, setup_context=setup_context, lib=_LIBRARY)
    torch.library.register_vmap(operator, batched, lib=_LIBRARY)
    return call
