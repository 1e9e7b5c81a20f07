"""JAX's arrays."""

import functools
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.backend import backends

from . import _core
from ._dlpack import DLPACK
from ._jax_primitive import bind, checks_indices, is_on_cpu, run_eagerly, with_halves
from ._kind import Kind, Plan, cannot_link, cannot_wait, plan_copy
from ._numpy import NUMPY, as_host_array, dtype_of, encode
from ._operations import FILL
from ._steps import CONSTANT, MOST_SOURCES, NUMBER, READ, SHAPE, Step, joined, split, with_bits
from ._types import C64, C128, F32, F64, I32, I64, LIMITS, NAMES, U32, U64, Array, DType

_NARROWED = {I64: I32, U64: U32, F64: F32, C128: C64}
_FENCE_LENGTH = 4096  # XLA's CPU runs a program of under 1000 operations at once, ahead of its queue


def _compile_fence(devices: Sequence[jax.Device]) -> Callable[[], Array]:
    everywhere = jax.NamedSharding(jax.sharding.Mesh(devices, ("all",)), jax.sharding.PartitionSpec())
    x = jax.device_put(np.zeros(_FENCE_LENGTH, np.float32), everywhere)
    return functools.partial(jax.jit(jnp.negative).lower(x).compile(), x)


@functools.cache
def _fences(backend: Hashable) -> list[Callable[[], Array]]:
    """A small program for each of the backend's queues, whose result is ready only after all earlier work there.

    An effect and jax.effects_barrier would do too, but take every caller's jit off JAX's fast dispatch.
    """
    devices = jax.local_devices(backend=backend)
    queues = [[device] for device in devices]
    if len(devices) > 1 and devices[0].platform == "cpu":  # there, programs on several devices have their own
        queues.append(devices)
    with ThreadPoolExecutor(1) as thread:  # which is outside the caller's mesh and trace
        return list(thread.map(_compile_fence, queues))


def _as_element(words: Sequence[int], code: int) -> Array:
    return np.array(words, np.int64).view(dtype_of(code))[0, ...]


def _call_linked(plan: Plan, like: Array) -> tuple[Array, ...]:
    """Outside XLA, whose calls cannot carry a link."""
    arrays = [x for x in (like, *plan.inputs) if not isinstance(x, np.ndarray)]
    if any(isinstance(x, jax.core.Tracer) for x in arrays):
        raise cannot_link("an array is traced by jax.jit, jax.vmap or jax.grad")
    if any(len(x.devices()) > 1 for x in arrays):
        raise cannot_link("an array is sharded; pass one of its addressable_shards")
    like = arrays[0] if arrays else jax.device_put(like)
    (device,) = like.devices()
    with jax.ensure_compile_time_eval():
        inputs = tuple([jax.device_put(x, device) if isinstance(x, np.ndarray) else x for x in plan.inputs])
        return tuple([jax.device_put(x, device) for x in DLPACK.call(plan._replace(inputs=inputs), like)])


class Jax(Kind):
    name = "JAX"

    def adopt(self, x: Array, like: Array) -> Array:
        if isinstance(x, (jax.Array, jax.core.Tracer)):
            self._check_width("an input's type", self.type_of(x))
            return x
        x = as_host_array(x)
        code = self.default_type(NUMPY.type_of(x))
        own = x.astype(dtype_of(code))  # always a copy, since JAX may read it after the call has returned
        if code in LIMITS and own.dtype != x.dtype and not np.array_equal(own, x):
            raise ValueError(f"an input has values that do not fit in {NAMES[code]}; set jax_enable_x64")
        return own

    def _check_width(self, name: str, code: int) -> int:
        if self.default_type(code) != code:
            raise TypeError(f"{name} is {NAMES[code]}, but JAX is in its 32-bit mode; set jax_enable_x64")
        return code

    def type_of(self, x: Array) -> int:
        return NUMPY.type_of(x)

    def code_of(self, dtype: DType) -> int:
        code = super().code_of(dtype)
        has_no_width = dtype is int or dtype is float or dtype is complex
        return self.default_type(code) if has_no_width else self._check_width("dtype", code)

    def default_type(self, code: int) -> int:
        return _NARROWED[code] if code in _NARROWED and not jax.config.jax_enable_x64 else code

    def number_in(self, x: Array) -> complex | None:
        return None if isinstance(x, jax.core.Tracer) or not is_on_cpu(x) else NUMPY.number_in(np.asarray(x))

    def read(self, x: Array, remedy: str) -> Any:
        if isinstance(x, jax.core.Tracer):
            raise cannot_wait("a trace by jax.jit or jax.vmap", remedy)
        return np.asarray(x).tolist()

    def _with_numbers_as_operands(self, plan: Plan, like: Array) -> Plan:
        """Outside a trace, and where the maps have room for them, so that a new value needs no new program."""
        steps = split(plan.steps)
        sources = sum([step.function in (READ, SHAPE, NUMBER, CONSTANT) for step in steps])
        if sources > MOST_SOURCES or any(isinstance(x, jax.core.Tracer) for x in (like, *plan.inputs)):
            return plan
        inputs, unread = [], iter(plan.inputs)
        for i, (function, code, _, numbers) in enumerate(steps):
            if function == READ:
                inputs.append(next(unread))
            elif function in (NUMBER, CONSTANT) and self.default_type(code) == code:
                inputs.append(_as_element(encode(numbers[0], code), code))
                steps[i] = Step(READ, code, 0, ())
        return plan._replace(inputs=(*inputs, *unread), steps=joined(steps))

    def call(self, plan: Plan, like: Array, outs: tuple[Array, ...] = ()) -> tuple[Array, ...]:
        _core.poll()
        if plan.link is not None:
            return _call_linked(plan, like)
        if plan.operation == FILL:  # as an operand, a new value needs no new program
            ((shape, code),) = plan.results
            plan = plan_copy(_as_element(plan.parameters, code), shape, code)
        if plan.steps:
            plan = self._with_numbers_as_operands(plan, like)
            plan = plan._replace(steps=with_bits(plan.steps))
        operands = like, *plan.inputs
        needs_bind = checks_indices(plan) or any(isinstance(x, jax.core.Tracer) for x in operands)
        # run_eagerly is quicker than bind, and as right inside a trace.
        return tuple(with_halves(bind if needs_bind else run_eagerly, plan._replace(inputs=()), *operands))

    def wait(self, gpus: Sequence[int]) -> None:
        jax.block_until_ready([fence() for backend in backends().values() for fence in _fences(backend)])


JAX = Jax()
