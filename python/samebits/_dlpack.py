"""Arrays of any other library that speaks DLPack."""

import math
from typing import Any

import numpy as np

from . import _core, _types
from ._buffer import Buffer
from ._kind import Kind, Plan, plan_copy
from ._numpy import as_host_array, dtype_of, exported
from ._operations import FLATTEN, GATHER, INDEX_MODES
from ._places import CPU, default_stream, device_name, from_dl_device
from ._shipping import real_run
from ._transfer import Transfers
from ._types import I64, Array, Shape


def _uploaded(x: Array, gpu: int) -> Buffer:
    buffer = Buffer(x.shape, _types.code_of(x.dtype), gpu)
    with Transfers(device_name(gpu)) as transfers:
        transfers.upload(buffer, x.tobytes())
    return buffer


def _first_of_library(like: Array, inputs: tuple[Array, ...]) -> Array:
    """The array whose library gives the stream and takes the result. What `adopt` made of a list has neither."""
    return next((x for x in (like, *inputs) if not isinstance(x, (np.ndarray, Buffer))), like)


class DLPack(Kind):
    """On a GPU a call waits for its result, since nothing else would order the library's later work after it."""

    name = "DLPack"
    has_views = False

    def adopt(self, x: Array, like: Array) -> Array:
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
        return exported(x) if isinstance(x, np.ndarray) else x

    def wrap(self, result: Buffer, like: Array) -> Array:
        """The result as an array of the same library as `like`, if that has a way to make one."""
        if isinstance(like, np.ndarray):  # a step on the way, made from a list
            return result
        home = like.__array_namespace__() if hasattr(like, "__array_namespace__") else type(like)
        return home.from_dlpack(result) if hasattr(home, "from_dlpack") else result

    def device_of(self, x: Array) -> int:
        return from_dl_device(*x.__dlpack_device__())

    def _describe(self, x: Array) -> tuple[Shape, int, int]:
        return _core.describe_array(self.export(x), None if self.device_of(x) == CPU else -1)

    def type_of(self, x: Array) -> int:
        return self._describe(x)[1]

    def shape_of(self, x: Array) -> Shape:
        return self._describe(x)[0]

    def flatten(self, x: Array) -> Array:
        shape, code, _ = self._describe(x)
        return x if len(shape) == 1 else self.call(Plan(FLATTEN, (x,), (), (((math.prod(shape),), code),)), x)[0]

    def columns(self, x: Array) -> tuple[Array, ...]:
        (rows, width), code, _ = self._describe(x)
        parameters, results = (1, 0, INDEX_MODES["zero"]), (((rows,), code),)
        plans = [Plan(GATHER, (x, self.scalar(k, I64, x)), parameters, results) for k in range(width)]
        return tuple([self.call(plan, x)[0] for plan in plans])

    def number_in(self, x: Array) -> complex | None:
        return self.read(x, "") if self.device_of(x) == CPU else None

    def read(self, x: Array, remedy: str) -> Any:
        shape, code, device = self._describe(x)
        host, plan = np.empty(shape, dtype_of(code)), plan_copy(x, shape, code)
        if device == CPU:
            with real_run():
                _core.run(plan, (exported(host),), (self.export(x),))
            return host.tolist()
        dense = Buffer(shape, code, device)
        with real_run():
            self._run(plan, x, (dense,))
        with Transfers(device_name(device)) as transfers:
            return np.frombuffer(transfers.download(dense, host.nbytes), host.dtype).reshape(shape).tolist()

    def _run(self, plan: Plan, like: Array, outputs: tuple[Array, ...]) -> None:
        device, inputs = self.device_of(like), tuple(map(self.export, plan.inputs))
        if device == CPU:
            _core.run(plan, outputs, inputs)
        else:
            stream = _core.stream_of(like, device) or 0
            _core.run(plan, outputs, inputs, stream, stream or default_stream(device), None, True)

    def call(self, plan: Plan, like: Array, outs: tuple[Array, ...] = ()) -> tuple[Array, ...]:
        like = _first_of_library(like, plan.inputs)
        device = self.device_of(like)
        refuse_other_devices(device, [self.device_of(x) for x in (*plan.inputs, *outs)])
        new = [Buffer(shape, code, device) for shape, code in plan.results[len(outs) :]]
        self._run(plan, like, (*outs, *new))
        return (*outs, *[self.wrap(result, like) for result in new])


def refuse_other_devices(device: int, others: list[int]) -> None:
    for other in others:
        if other != device:
            names = " and ".join(map(device_name, (device, other)))
            raise ValueError(f"the arrays are on different devices: {names}")


DLPACK = DLPack()
