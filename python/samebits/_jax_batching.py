"""jax.vmap. One call with one more axis changes no bit, since no result depends on the size of a batch."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from . import _operations as ops
from ._batching import AXES, batch_steps, widened, with_batch_in_front
from ._kind import Plan
from ._types import Array

_Axis = Any  # where vmap has put its batch, or None
_Bind = Callable[..., Sequence[Array]]
_Batched = tuple[Sequence[Array], list[_Axis]]


def _in_front(x: Array, axis: _Axis, size: int) -> Array:
    return jnp.broadcast_to(x, (size, *x.shape)) if axis is None else jnp.moveaxis(x, axis, 0)


def _batch_gather(bind: _Bind, plan: Plan, operands: Sequence[Array], axes: Sequence[_Axis], size: int) -> _Batched:
    """Never repeats params, which may be a large table."""
    (like, params, indices), (params_axis, indices_axis), (axis, batch_dims, mode) = operands, axes, plan.parameters
    if params_axis is None:
        return bind(widened(plan, axis, size), like, params, jnp.moveaxis(indices, indices_axis, batch_dims)), [axis]
    if indices_axis is not None or batch_dims:
        indices, batch_dims = _in_front(indices, indices_axis, size), batch_dims + 1
    plan = widened(plan, 0, size)._replace(parameters=(axis + 1, batch_dims, mode))
    return bind(plan, like, jnp.moveaxis(params, params_axis, 0), indices), [0]


def _batch_lines(bind: _Bind, plan: Plan, operands: Sequence[Array], axes: Sequence[_Axis], size: int) -> _Batched:
    repeats = 1 if plan.operation == ops.TAKE_ALONG_AXIS else size  # which broadcasts by itself
    inputs = [_in_front(x, axis, repeats) for x, axis in zip(operands[1:], axes, strict=True)]
    if plan.operation == ops.COPY:
        inputs = [jnp.expand_dims(x, range(1, len(plan.results[0][0]) + 2 - x.ndim)) for x in inputs]
    return _call_on_lines(bind, plan, operands[0], inputs, size)


def _call_on_lines(bind: _Bind, plan: Plan, like: Array, inputs: Sequence[Array], size: int) -> _Batched:
    results = bind(with_batch_in_front(plan, AXES[plan.operation], size), like, *inputs)
    return results, [0] * len(results)


def _one_by_one(bind: _Bind, plan: Plan, inputs: Sequence[Array], axes: Sequence[_Axis]) -> _Batched:
    def step(members: dict[int, Array]) -> Sequence[Array]:
        own = [members.get(i, x) for i, x in enumerate(inputs)]
        return bind(plan, own[0], *own)

    batches = {i: jnp.moveaxis(inputs[i], axis, 0) for i, axis in enumerate(axes) if axis is not None}
    return jax.lax.map(step, batches), [0] * len(plan.results)


def _batch_steps(bind: _Bind, plan: Plan, operands: Sequence[Array], axes: Sequence[_Axis], size: int) -> _Batched:
    (like, *inputs), joint = operands, None
    if plan.operation in AXES and not plan.limited:
        members = [None if axis is None else jnp.moveaxis(x, axis, 0) for x, axis in zip(inputs, axes, strict=True)]
        joint = batch_steps(plan._replace(inputs=tuple(inputs)), members, size, lambda x: _in_front(x, None, size))
    if joint is None:
        return _one_by_one(bind, plan, inputs, axes)
    return _call_on_lines(bind, joint._replace(inputs=()), like, joint.inputs, size)


def batch(bind: _Bind, plan: Plan, operands: Sequence[Array], batch_axes: Sequence[_Axis]) -> _Batched:
    (like, *inputs), axes = operands, batch_axes[1:]
    size = next((x.shape[axis] for x, axis in zip(inputs, axes, strict=True) if axis is not None), None)
    if size is None:
        return bind(plan, *operands), [None] * len(plan.results)
    if plan.steps:
        return _batch_steps(bind, plan, operands, axes, size)
    if plan.operation in ops.SEGMENTED and set(axes[1:]) == {None}:  # the batch joins the rows' elements
        return bind(widened(plan, 1, size), like, jnp.moveaxis(inputs[0], axes[0], 1), *inputs[1:]), [1]
    if plan.limited:
        return _one_by_one(bind, plan, inputs, axes)
    if plan.operation == ops.SEARCHSORTED and axes[0] is None and inputs[0].ndim == 1:
        return bind(widened(plan, axes[1], size), *operands), [axes[1]]
    if plan.operation == ops.GATHER:
        return _batch_gather(bind, plan, operands, axes, size)
    if plan.operation in AXES:
        return _batch_lines(bind, plan, operands, axes, size)
    return _one_by_one(bind, plan, inputs, axes)
