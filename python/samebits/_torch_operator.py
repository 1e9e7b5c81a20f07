"""Registers an operator with PyTorch, so that autograd, torch.compile and torch.func can see it.

All have one schema, which is a Plan. The public functions have checked the arguments and worked out the shapes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ._batching import batch_steps, widened, with_batch_in_front
from ._kind import Plan
from ._torch_launch import allocate_results
from ._torch_map_gradients import differentiate_steps

_LIBRARY = torch.library.Library("samebits", "DEF")
_SCHEMA = (
    "(Tensor[] inputs, int[] parameters, SymInt[] shapes, int[] ranks, int[] types, float[] reals, int[] starts, "
    "int limited, Scalar[] steps) -> Tensor[]"
)
OWN_KERNEL = -1  # the operation of an operator that the extension lacks
_NO_FORWARD_MODE = "samebits has no forward-mode derivatives; use reverse mode (backward, torch.func.grad or jacrev)"


class Input(NamedTuple):
    """What a gradient may know about an input. `value` is there only if the operator asked to keep it."""

    shape: tuple[int, ...]
    dtype: torch.dtype
    value: Any


Operator = Callable[[Plan], Sequence[Tensor]]
# From the results' gradients, the plan with an Input for each input, and the number of one, to that one's gradient.
Gradient = Callable[[Sequence[Tensor], Plan, int], Tensor]
# Whether the gradient of a plan reads the value of the input with this number.
Keeps = Callable[[Plan, int], bool]


def as_arguments(plan: Plan) -> tuple[Any, ...]:
    shapes = [length for shape, _ in plan.results for length in shape]
    ranks, types = [len(shape) for shape, _ in plan.results], [code for _, code in plan.results]
    arguments = plan.inputs, plan.parameters, shapes, ranks, types, plan.reals, plan.starts
    return *[list(argument) for argument in arguments], plan.limited, list(plan.steps)


def _as_plan(operation: int, arguments: Sequence[Any]) -> Plan:
    inputs, parameters, shapes, ranks, types, reals, starts, limited, steps = arguments
    lengths = iter(shapes)
    results = tuple((tuple(next(lengths) for _ in range(rank)), code) for rank, code in zip(ranks, types, strict=True))
    return Plan(
        operation, tuple(inputs), tuple(parameters), results, tuple(reals), tuple(starts), limited, tuple(steps)
    )


def _remember(ctx: Any, plan: Plan, keeps: Keeps) -> None:
    ctx.plan = plan._replace(inputs=tuple(Input(tuple(x.shape), x.dtype, None) for x in plan.inputs))
    ctx.save_for_backward(*[x if plan.steps or keeps(plan, i) else None for i, x in enumerate(plan.inputs)])


def _differentiate(
    ctx: Any, gradient: Gradient, keeps: Keeps, grads: Sequence[Tensor], needed: Sequence[bool]
) -> list[Any]:
    inputs = tuple(x._replace(value=value) for x, value in zip(ctx.plan.inputs, ctx.saved_tensors, strict=True))
    plan = ctx.plan._replace(inputs=inputs)
    if plan.steps:
        return differentiate_steps(lambda whole, i: gradient(grads, whole, i), keeps, plan, needed)
    return [gradient(grads, plan, i) if needs else None for i, needs in enumerate(needed)]


def _batch(
    operator: Operator, plan: Plan, in_dims: Sequence[int | None], size: int, axes: slice | None
) -> list[Tensor]:
    inputs = [
        x.expand(size, *x.shape) if a is None else x.movedim(a, 0) for x, a in zip(plan.inputs, in_dims, strict=True)
    ]
    if axes is not None and not plan.limited:
        members = [None if a is None else x for x, a in zip(inputs, in_dims, strict=True)]
        joint = batch_steps(plan, members, size, lambda x: x.expand(size, *x.shape))
        if joint is not None:
            return list(operator(with_batch_in_front(joint, axes, size)))
    if not size:
        return allocate_results(widened(plan, 0, 0), inputs[0])
    each = [operator(plan._replace(inputs=tuple(x[k] for x in inputs))) for k in range(size)]
    return [torch.stack(results) for results in zip(*each, strict=True)]


@dataclass
class _Call:
    """An operator and its plan without the tensors. Not a tuple, which torch.func would take apart."""

    operator: Operator
    plan: Plan


def _as_function(gradient: Gradient, keeps: Keeps) -> Any:
    """torch.func cannot use an operator's own gradient, and forward mode would take its derivative for zero."""

    class Samebits(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
        generate_vmap_rule = True

        @staticmethod
        def forward(call: _Call, *inputs: Tensor) -> tuple[Tensor, ...]:
            return tuple(call.operator(call.plan._replace(inputs=inputs)))

        @staticmethod
        def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
            _remember(ctx, inputs[0].plan._replace(inputs=inputs[1:]), keeps)

        @staticmethod
        def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
            return None, *_differentiate(ctx, gradient, keeps, grads, ctx.needs_input_grad[1:])

        @staticmethod
        def jvp(ctx: Any, *tangents: Tensor) -> None:
            raise NotImplementedError(_NO_FORWARD_MODE)

    return Samebits


def define(
    name: str,
    operation: int,
    kernel: Operator,
    gradient: Gradient,
    axes: slice | None = None,
    keeps: Keeps = lambda plan, which: False,
) -> Operator:
    """Defines torch.ops.samebits.`name`, and returns the way to call it.

    `axes` picks the parameters that grow by one when every array gets a new first axis. Without it, vmap makes a call
    for each member of the batch.
    """
    _LIBRARY.define(name + _SCHEMA, tags=(torch.Tag.pt2_compliant_tag,))
    _LIBRARY.impl(name, lambda *arguments: list(kernel(_as_plan(operation, arguments))), "CompositeExplicitAutograd")
    registered: Any = getattr(torch.ops.samebits, name).default
    function = _as_function(gradient, keeps)

    def operator(plan: Plan) -> Sequence[Tensor]:
        results: Sequence[Tensor] = registered(*as_arguments(plan))
        return results

    def fake(*arguments: Any) -> list[Tensor]:
        return allocate_results(_as_plan(operation, arguments), arguments[0][0])

    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        _remember(ctx, _as_plan(operation, inputs), keeps)
        ctx.needed = [x.requires_grad for x in inputs[0]]
        # PyTorch takes an empty list for one of tensors, and wants a list of gradients for it.
        ctx.others = [[] if argument == [] else None for argument in inputs[1:]]

    def backward(ctx: Any, grads: Sequence[Tensor]) -> tuple[Any, ...]:
        return _differentiate(ctx, gradient, keeps, grads, ctx.needed), *ctx.others

    def batched(info: Any, in_dims: Any, *arguments: Any) -> tuple[list[Tensor], list[int]]:
        results = _batch(operator, _as_plan(operation, arguments), in_dims[0], info.batch_size, axes)
        return results, [0] * len(results)

    def call(plan: Plan) -> Sequence[Tensor]:
        in_forward_mode = forward_ad._current_level >= 0
        if torch.compiler.is_dynamo_compiling():
            if in_forward_mode:
                raise NotImplementedError(_NO_FORWARD_MODE)
        elif in_forward_mode or torch._C._are_functorch_transforms_active():
            results: Sequence[Tensor] = function.apply(_Call(operator, plan._replace(inputs=())), *plan.inputs)
            return results
        return operator(plan)

    torch.library.register_fake(registered, fake, lib=_LIBRARY)
    torch.library.register_autograd(registered, backward, setup_context=setup_context, lib=_LIBRARY)
    torch.library.register_vmap(registered, batched, lib=_LIBRARY)
    return call
