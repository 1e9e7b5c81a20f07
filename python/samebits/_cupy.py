"""CuPy's arrays, on its current stream and from its memory pool."""

import ctypes
from collections.abc import Sequence
from typing import Any

import cupy
import numpy as np

from . import _core
from ._dlpack import refuse_other_devices
from ._kind import Kind, Plan, cannot_wait, compute_edges
from ._numpy import NUMPY, as_host_array, dtype_of
from ._places import CPU, gpu_number, ordinals_among
from ._transfer import _open_capsule
from ._types import BF16, Array

_IS_HIP = bool(cupy.cuda.runtime.is_hip)
_NO_ORDERING = -1  # for __dlpack__: we work on the stream that CuPy itself would use
_STRIDES_OFFSET = 32  # in DLPack's tensor, after the data, device, rank, type and shape


def _allocate(size: int) -> object:
    return cupy.empty(size, np.uint8)


def _with_true_strides(x: Array) -> object:
    """CuPy divides strides as unsigned numbers, so its capsule of a reversed view holds huge ones until mended."""
    if min(x.strides, default=0) >= 0:
        return x
    capsule = x.__dlpack__(stream=_NO_ORDERING)
    strides = ctypes.POINTER(ctypes.c_int64).from_address(_open_capsule(capsule, b"dltensor") + _STRIDES_OFFSET)
    for axis, stride in enumerate(x.strides):
        strides[axis] = stride // x.itemsize
    return capsule


def _exported(x: Array) -> object:
    return (_with_true_strides(x.view(np.uint16)), BF16) if NUMPY.type_of(x) == BF16 else _with_true_strides(x)


def _is_capturing() -> bool:
    stream = cupy.cuda.get_current_stream()
    try:
        return bool(stream.ptr and stream.is_capturing())
    except RuntimeError:
        if not _IS_HIP:
            raise
        return False  # a ROCm build that cannot capture does not answer either


class CuPy(Kind):
    name = "CuPy"

    def adopt(self, x: Array, like: Array) -> Array:
        if isinstance(x, cupy.ndarray):
            return x
        if isinstance(x, np.ndarray):
            refuse_other_devices(gpu_number(like.device.id, _IS_HIP), [CPU])
        with like.device:
            return cupy.asarray(as_host_array(x))

    def check_output(self, out: Array) -> None:
        """All of CuPy's arrays can be written."""

    def type_of(self, x: Array) -> int:
        return NUMPY.type_of(x)

    def read(self, x: Array, remedy: str) -> Any:
        with x.device:
            if _is_capturing():
                raise cannot_wait("the capture of a CUDA graph", remedy)
            return x.get().tolist()

    def even_edges(self, bins: int, low: float, high: float, like: Array) -> Array:
        with like.device:
            return compute_edges(cupy.arange(bins + 1, dtype=np.float64), low, high)

    def call(self, plan: Plan, like: Array, outs: tuple[Array, ...] = ()) -> tuple[Array, ...]:
        with like.device:
            results = (*outs, *[cupy.empty(shape, dtype_of(code)) for shape, code in plan.results[len(outs) :]])
            # CuPy's pool would hand a graph's scratch to other work, so under capture the graph gets its own.
            allocate = None if _is_capturing() else _allocate
            outputs, inputs = tuple(map(_exported, results)), tuple(map(_exported, plan.inputs))
            _core.run(plan, outputs, inputs, cupy.cuda.get_current_stream().ptr, _NO_ORDERING, allocate)
        return results

    def wait(self, gpus: Sequence[int]) -> None:
        for gpu in ordinals_among(gpus, _IS_HIP):
            cupy.cuda.Device(gpu).synchronize()


CUPY = CuPy()
