"""JAX's arrays. Every operation is one primitive, which becomes a custom call of the handlers in src/xla.c."""

import contextlib
import functools
import math
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.backend import backends
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _core
from ._kind import Kind
from ._numpy import NUMPY, as_host_array, dtype_of
from ._operations import ARGMAX, ARGMIN, COPY, FILL, GATHER, INDEX_MODES, REDUCE, SCAN, TAKE_ALONG_AXIS
from ._types import C64, C128, F32, F64, I32, I64, LIMITS, NAMES, U32, U64, Array, DType, Shape

_TARGET = "samebits"
_NARROWED = {I64: I32, U64: U32, F64: F32, C128: C64}
_BAD_INDEX = "OUT_OF_RANGE: "  # how XLA begins the message of the handler's error
_FENCE_LENGTH = 4096  # XLA's CPU runs a program of under 1000 operations at once, ahead of its queue

_Axis = Any  # where vmap has put its batch, or None


class _Call(NamedTuple):
    """The primitive's parameter. Its operands are `like`, which only decides the device, and then the inputs."""

    operation: int
    parameters: tuple[int, ...]
    shape: Shape
    code: int
    fails_at_once: bool = False

    def checks_indices(self) -> bool:
        if self.operation == GATHER:
            return self.parameters[2] == INDEX_MODES["error"]
        return self.operation == TAKE_ALONG_AXIS


_primitive = Primitive(_TARGET)


def _bind(call: _Call, *operands: Array) -> Array:
    return _primitive.bind(*operands, call=call)


_compiled = jax.jit(_bind, static_argnums=0)


def _try_on_host(call: _Call, inputs: Sequence[tuple[Shape, DType]]) -> None:
    zeros = tuple(np.broadcast_to(np.zeros((), dtype), shape) for shape, dtype in inputs)
    with contextlib.suppress(IndexError):  # that depends on the data
        NUMPY.call(call.operation, zeros, call.parameters, call.shape, call.code, None, None)


def _check(call: _Call, inputs: Sequence[Array]) -> None:
    """Raises what the library would refuse at run time. Its refusals depend on a length only by whether that is 0."""

    def shrunk(shape: Shape) -> Shape:
        return tuple(min(length, 1) for length in shape)

    shape = shrunk(call.shape)
    if call.operation == SCAN:  # the initial value may add one
        shape = tuple(min(given, 1) + length - given for given, length in zip(inputs[0].shape, call.shape, strict=True))
    if call.operation in (ARGMIN, ARGMAX):
        count = math.prod(inputs[0].shape[axis] for axis in call.parameters)
        if count - 1 > LIMITS[call.code][1]:
            raise ValueError(f"positions among {count} elements do not fit in {NAMES[call.code]}; set jax_enable_x64")
    try:
        _try_on_host(call._replace(shape=shape), [(shrunk(x.shape), x.dtype) for x in inputs])
    except ValueError:
        pass
    else:
        return
    _try_on_host(call, [(x.shape, x.dtype) for x in inputs])  # refused again, with the true shapes in the message


def _infer(*operands: Array, call: _Call) -> Array:
    _check(call, operands[1:])

    # JAX's own rules then say which mesh the result is on, and along which axes of a shard_map it varies.
    def stand_in(*arrays: Array) -> Array:
        flag = functools.reduce(jnp.logical_or, [jnp.any(x.astype(bool)) for x in arrays])
        return jnp.broadcast_to(flag.astype(dtype_of(call.code)), call.shape)

    return jax.make_jaxpr(stand_in)(*set(operands)).out_avals[0]


def _lower(context: mlir.LoweringRuleContext, like: Array, *inputs: Array, call: _Call) -> Array:
    words = np.array([call.fails_at_once, call.operation, *call.parameters], np.int64)
    return jax.ffi.ffi_lowering(_TARGET)(context.replace(avals_in=context.avals_in[1:]), *inputs, call=words)


def _refuse_mixed_devices(operands: Sequence[Array]) -> None:
    """An array that is not committed to a device follows the others, as everywhere in JAX."""
    places = {", ".join(sorted(map(str, x.devices()))) for x in operands if getattr(x, "committed", False)}
    if len(places) > 1:
        raise ValueError(f"the arrays are on different devices: {' and '.join(sorted(places))}") from None


def _is_on_cpu(x: Array) -> bool:
    return all(device.platform == "cpu" for device in x.devices())


def _run_eagerly(*operands: Array, call: _Call) -> Array:
    checks = call.checks_indices()
    try:
        with jax.disable_jit(False):  # or else _compiled would lead back here
            result = _compiled(call._replace(fails_at_once=True) if checks else call, *operands)
        return result.block_until_ready() if checks and _is_on_cpu(result) else result
    except (ValueError, jax.errors.JaxRuntimeError) as error:
        if _BAD_INDEX in str(error):
            raise IndexError(str(error).partition(_BAD_INDEX)[2].splitlines()[0]) from None
        _refuse_mixed_devices(operands)
        raise


def _batch_in_front(x: Array, axis: int | None, size: int) -> Array:
    return jnp.broadcast_to(x, (size, *x.shape)) if axis is None else jnp.moveaxis(x, axis, 0)


def _batch_gather(
    call: _Call, like: Array, inputs: Sequence[Array], axes: Sequence[_Axis], size: int
) -> tuple[Array, int]:
    """Never repeats params, which may be a large table."""
    (params, indices), (params_axis, indices_axis), (axis, batch_dims, mode) = inputs, axes, call.parameters
    if params_axis is None:
        shape = (*call.shape[:axis], size, *call.shape[axis:])
        return _bind(call._replace(shape=shape), like, params, jnp.moveaxis(indices, indices_axis, batch_dims)), axis
    if indices_axis is not None or batch_dims:
        indices, batch_dims = _batch_in_front(indices, indices_axis, size), batch_dims + 1
    call = call._replace(parameters=(axis + 1, batch_dims, mode), shape=(size, *call.shape))
    return _bind(call, like, jnp.moveaxis(params, params_axis, 0), indices), 0


def _batch(operands: Sequence[Array], batch_axes: Sequence[_Axis], *, call: _Call) -> tuple[Array, int | None]:
    """One call with one more axis, which changes no bit, since no result depends on the size of a batch."""
    (like, *inputs), axes = operands, batch_axes[1:]
    size = next((x.shape[axis] for x, axis in zip(inputs, axes, strict=True) if axis is not None), None)
    if size is None:
        return _bind(call, *operands), None
    if call.operation == GATHER:
        return _batch_gather(call, like, inputs, axes, size)
    repeats = 1 if call.operation == TAKE_ALONG_AXIS else size  # which broadcasts by itself
    inputs = [_batch_in_front(x, axis, repeats) for x, axis in zip(inputs, axes, strict=True)]
    if call.operation == COPY:
        inputs = [jnp.expand_dims(x, range(1, len(call.shape) + 2 - x.ndim)) for x in inputs]
    places = range(len(call.parameters))
    is_axis = {SCAN: places[:1], REDUCE: places[1:]}.get(call.operation, places)
    parameters = tuple(value + (place in is_axis) for place, value in enumerate(call.parameters))
    return _bind(call._replace(parameters=parameters, shape=(size, *call.shape)), like, *inputs), 0


def _differentiate(operands: Sequence[Array], tangents: Sequence[Any], *, call: _Call) -> tuple[Array, Any]:
    moving = any(type(t) is not ad.Zero and t.dtype != jax.dtypes.float0 for t in tangents[1:])
    if moving and call.code not in LIMITS:
        raise NotImplementedError(
            "samebits has no derivatives in JAX; give the call one with jax.custom_vjp or jax.custom_jvp, "
            "or pass its inputs through jax.lax.stop_gradient"
        )
    result = _bind(call, *operands)
    return result, ad.Zero(jax.typeof(result).to_tangent_aval())


_primitive.def_impl(_run_eagerly)
_primitive.def_abstract_eval(_infer)
batching.primitive_batchers[_primitive] = _batch
ad.primitive_jvps[_primitive] = _differentiate
for _platform, _handler in _core.xla_handlers().items():
    jax.ffi.register_ffi_target(_TARGET, _handler, _platform)
    mlir.register_lowering(_primitive, _lower, _platform.lower())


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
        return None if isinstance(x, jax.core.Tracer) or not _is_on_cpu(x) else NUMPY.number_in(np.asarray(x))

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
        _core.poll()
        if operation == FILL:  # as an operand, a new value needs no new program
            operation, inputs, parameters = COPY, (np.array(parameters, np.int64).view(dtype_of(code))[0, ...],), ()
        call, operands = _Call(operation, parameters, shape, code), (like, *inputs)
        if call.checks_indices() or any(isinstance(x, jax.core.Tracer) for x in operands):
            return _bind(call, *operands)
        return _run_eagerly(*operands, call=call)  # quicker than by _bind, and as right inside a trace

    def wait(self, gpus: Sequence[int]) -> None:
        jax.block_until_ready([fence() for backend in backends().values() for fence in _fences(backend)])


JAX = Jax()
