"""Arrays of any other library that speaks DLPack, and the arrays of our own in which their results begin."""

import math
from typing import Any

from . import _core, _types
from ._kind import Kind
from ._operations import FLATTEN
from ._types import Array, Shape

CPU = -1
_DL_CPU, _DL_CUDA = 1, 2
_DL_GPUS = (_DL_CUDA, 13)  # the second is managed memory
_LEGACY_STREAM = 1  # DLPack's name for CUDA's default stream


class Buffer:
    """A dense array in the library's own memory. Work on it has finished, so any stream may use it."""

    def __init__(self, shape: Shape, code: int, device: int) -> None:
        self._handle = _core.allocate(shape, code, device)
        self._device = (_DL_CPU, 0) if device == CPU else (_DL_CUDA, device)
        self.shape = shape
        self.dtype = _types.NAMES[code]

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or dl_device not in (None, self._device):
            raise BufferError("a samebits buffer is only shared, on its own device")
        return _core.export(self._handle, max_version is not None and max_version[0] >= 1)


def _device_of(x: Array) -> int:
    kind, number = x.__dlpack_device__()
    return int(number) if kind in _DL_GPUS else CPU


def _uploaded(x: Array, gpu: int) -> Buffer:
    from ._transfer import Transfers

    buffer = Buffer(x.shape, _types.code_of(x.dtype), gpu)
    with Transfers(f"cuda:{gpu}") as transfers:
        transfers.upload(buffer, x.tobytes())
    return buffer


def _first_of_library(like: Array, inputs: tuple[Array, ...]) -> Array:
    """The array whose library gives the stream and takes the result. What `adopt` made of a list has neither."""
    import numpy as np

    return next((x for x in (like, *inputs) if not isinstance(x, (np.ndarray, Buffer))), like)


class DLPack(Kind):
    """On a GPU a call waits for its result, since nothing else would order the library's later work after it."""

    name = "DLPack"

    def adopt(self, x: Array, like: Array) -> Array:
        import numpy as np

        from ._numpy import as_host_array

        if hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray):
            return x
        device = self.device_of(like)
        if isinstance(x, np.ndarray):
            refuse_other_devices(device, [CPU])
        return as_host_array(x) if device == CPU else _uploaded(as_host_array(x), device)

    def check_output(self, out: Array) -> None:
        """The capsule says whether it can be written."""

    def export(self, x: Array) -> object:
        """What `_core` takes."""
        import numpy as np

        from ._numpy import exported

        return exported(x) if isinstance(x, np.ndarray) else x

    def wrap(self, result: Buffer, like: Array) -> Array:
        """The result as an array of the same library as `like`, if that has a way to make one."""
        home = like.__array_namespace__() if hasattr(like, "__array_namespace__") else type(like)
        return home.from_dlpack(result) if hasattr(home, "from_dlpack") else result

    def device_of(self, x: Array) -> int:
        return _device_of(x)

    def _describe(self, x: Array) -> tuple[Shape, int, int]:
        return _core.describe_array(self.export(x), None if self.device_of(x) == CPU else -1)

    def type_of(self, x: Array) -> int:
        return self._describe(x)[1]

    def shape_of(self, x: Array) -> Shape:
        return self._describe(x)[0]

    def flatten(self, x: Array) -> Array:
        shape, code, _ = self._describe(x)
        return x if len(shape) == 1 else self.call(FLATTEN, (x,), (), (math.prod(shape),), code, x, None)

    def number_in(self, x: Array) -> complex | None:
        import numpy as np

        from ._numpy import dtype_of, exported

        if self.device_of(x) != CPU:
            return None
        value = np.empty((), dtype_of(self.type_of(x)))
        _core.run(FLATTEN, exported(value), (self.export(x),), ())
        return value.item()  # type: ignore[no-any-return]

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
        like = _first_of_library(like, inputs)
        device = self.device_of(like)
        refuse_other_devices(device, [self.device_of(x) for x in (*inputs, *([] if out is None else [out]))])
        result = Buffer(shape, code, device) if out is None else out
        exports = tuple(map(self.export, inputs))
        if device == CPU:
            _core.run(operation, result, exports, parameters)
        else:
            stream = _core.stream_of(like, device) or 0
            _core.run(operation, result, exports, parameters, stream, stream or _LEGACY_STREAM, None, True)
        return self.wrap(result, like) if out is None else out


def refuse_other_devices(device: int, others: list[int]) -> None:
    for other in others:
        if other != device:
            names = " and ".join("cpu" if d == CPU else f"cuda:{d}" for d in (device, other))
            raise ValueError(f"the arrays are on different devices: {names}")


DLPACK = DLPack()
