"""JAX's one primitive for every operation, which becomes a custom call of the handlers in src/xla.c.

Its parameter is a Plan without inputs. Its operands are `like`, which only decides the device, and then the inputs.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _core
from . import _operations as ops
from ._jax_batching import batch
from ._jax_dry import number_for_call
from ._jax_refusals import check
from ._kind import Plan, defined_operator, with_operator
from ._numpy import dtype_of
from ._operations import INDEX_MODES, MOST_OUTPUTS, UNSET
from ._shipping import is_dry_run, real_run
from ._steps import FIRST_DEFINED, ROWS, joined, split, value_of
from ._types import I32, LIMITS, Array

_TARGET = "samebits"
_BAD_INDEX = "OUT_OF_RANGE: "  # how XLA begins the message of the handler's error
_PLACE_OF_MODE = {ops.GATHER: 2, ops.SCATTER: 1}  # among the parameters
_CHECKING = {ops.TAKE_ALONG_AXIS, ops.BINCOUNT, ops.BINCOUNT_WEIGHTED, *ops.SEGMENTED, *ops.SEGMENT_SORTS, *ops.SPARSE}

_primitive = Primitive(_TARGET)
_primitive.multiple_results = True


def checks_indices(plan: Plan) -> bool:
    if plan.steps and any(s.function == ROWS and s.numbers[0] == INDEX_MODES["error"] for s in split(plan.steps)):
        return True
    if plan.operation in _PLACE_OF_MODE:
        return plan.parameters[_PLACE_OF_MODE[plan.operation]] == INDEX_MODES["error"]
    return plan.operation in _CHECKING


def _has_narrow_count(plan: Plan) -> bool:
    if plan.operation == ops.UNIQUE and len(plan.results) > 1 + sum(plan.parameters[1:]):  # an inverse may have rank 0
        return plan.results[-1][1] == I32
    return plan.operation in ops.COUNTING and plan.results[-1] == ((), I32)


def bind(plan: Plan, *operands: Array, fails_at_once: bool = False) -> Sequence[Array]:
    dry_run = number_for_call() if is_dry_run() else 0
    results: Sequence[Array] = _primitive.bind(*operands, plan=plan, fails_at_once=fails_at_once, dry_run=dry_run)
    return results


_compiled = jax.jit(bind, static_argnums=0, static_argnames="fails_at_once")


def _infer(*operands: Array, plan: Plan, **_: int) -> Any:
    with real_run():  # or a dry run would count this trial's scratch
        check(plan, operands[1:])

    # JAX's own rules then say which mesh the results are on, and along which axes of a shard_map they vary.
    def stand_in(*arrays: Array) -> list[Array]:
        flag = functools.reduce(jnp.logical_or, [jnp.any(x.astype(bool)) for x in arrays])
        return [jnp.broadcast_to(flag.astype(dtype_of(code)), shape) for shape, code in plan.results]

    return jax.make_jaxpr(stand_in)(*set(operands)).out_avals


def _lower(
    context: mlir.LoweringRuleContext,
    like: Array,
    *inputs: Array,
    plan: Plan,
    fails_at_once: bool,
    dry_run: int,
    on_cpu: bool,
) -> Any:
    if number := defined_operator(plan):
        plan = with_operator(plan, value_of(number, on_cpu))
    steps = joined(
        [
            s._replace(function=value_of(s.function, on_cpu)) if s.function <= FIRST_DEFINED else s
            for s in split(plan.steps)
        ]
    )
    starts = (plan.starts + (UNSET,) * MOST_OUTPUTS)[:MOST_OUTPUTS]
    integers = [fails_at_once, dry_run, plan.operation, plan.limited, *starts, len(plan.parameters), len(steps)]
    integers += [*plan.parameters, *steps]
    words = np.concatenate([np.array(integers, np.int64), np.array(plan.reals, np.float64).view(np.int64)])
    return jax.ffi.ffi_lowering(_TARGET)(context.replace(avals_in=context.avals_in[1:]), *inputs, call=words)


def with_halves(call: Callable[..., Sequence[Array]], plan: Plan, *operands: Array) -> Sequence[Array]:
    """In JAX's 32-bit mode, the library's i64 length and count are pairs of int32. A count too large saturates."""
    if plan.limited and operands[-1].dtype == np.int32:
        operands = (*operands[:-1], jnp.stack([operands[-1], operands[-1] >> 31]))
    if not _has_narrow_count(plan):
        return call(plan, *operands)
    halved = plan._replace(results=(*plan.results[:-1], ((2,), I32)))
    *results, (low, high) = call(halved, *operands)
    return *results, jnp.where((high != 0) | (low < 0), LIMITS[I32][1], low)


def _refuse_mixed_devices(operands: Sequence[Array]) -> None:
    """An array that is not committed to a device follows the others, as everywhere in JAX."""
    places = {", ".join(sorted(map(str, x.devices()))) for x in operands if getattr(x, "committed", False)}
    if len(places) > 1:
        raise ValueError(f"the arrays are on different devices: {' and '.join(sorted(places))}") from None


def is_on_cpu(x: Array) -> bool:
    return all(device.platform == "cpu" for device in x.devices())


def run_eagerly(plan: Plan, *operands: Array) -> Any:
    checks = checks_indices(plan)
    try:
        with jax.disable_jit(False):  # or else _compiled would lead back here
            results = _compiled(plan, *operands, fails_at_once=True) if checks else _compiled(plan, *operands)
        return jax.block_until_ready(results) if checks and is_on_cpu(results[0]) else results
    except (ValueError, jax.errors.JaxRuntimeError) as error:
        if _BAD_INDEX in str(error):
            raise IndexError(str(error).partition(_BAD_INDEX)[2].splitlines()[0]) from None
        _refuse_mixed_devices(operands)
        raise


def _differentiate(operands: Sequence[Array], tangents: Sequence[Any], *, plan: Plan, **_: int) -> Any:
    moving = any(type(t) is not ad.Zero and t.dtype != jax.dtypes.float0 for t in tangents[1:])
    if moving and any(code not in LIMITS for _, code in plan.results):
        raise NotImplementedError(
            "samebits has no derivatives in JAX; give the call one with jax.custom_vjp or jax.custom_jvp, "
            "or pass its inputs through jax.lax.stop_gradient"
        )
    results = bind(plan, *operands)
    return results, [ad.Zero(jax.typeof(x).to_tangent_aval()) for x in results]


_primitive.def_impl(lambda *operands, plan, **_: run_eagerly(plan, *operands))
_primitive.def_abstract_eval(_infer)
batching.primitive_batchers[_primitive] = lambda operands, axes, plan, **_: batch(bind, plan, operands, axes)
ad.primitive_jvps[_primitive] = _differentiate
for _platform, _handler in _core.xla_handlers().items():
    jax.ffi.register_ffi_target(_TARGET, _handler, _platform)
    mlir.register_lowering(_primitive, functools.partial(_lower, on_cpu=_platform == "cpu"), _platform.lower())
