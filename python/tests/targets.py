"""The places where a test can run. Each takes NumPy's arrays to a kind of array on a device, and back."""

import ctypes
import functools
import importlib.util
import os
import weakref

import numpy as np
import pytest
from foreign import CUDA, ROCM, Foreign
from operands import BF16, Operand

import samebits as sb
from samebits import _core
from samebits._devices import devices
from samebits._places import FIRST_HIP


def leaves(x: object) -> list:
    return [leaf for item in x for leaf in leaves(item)] if isinstance(x, (tuple, list)) else [x]


class Target:
    """NumPy itself."""

    kind: type = np.ndarray
    is_gpu = False
    examples = 150  # of each property

    def place(self, x: Operand) -> object:
        return x.view(x.base.copy(), np)

    def get(self, x: object) -> np.ndarray:
        return x

    def put(self, x: object) -> object:
        """Copies of the arrays in an argument, with their layouts."""
        if isinstance(x, list):
            return [self.put(item) for item in x]
        if isinstance(x, np.ndarray):
            x = Operand.dense(x)
        return self.place(x) if isinstance(x, Operand) else x

    def run(self, name: str, *arguments: object, **options: object) -> object:
        """Calls a function of samebits on arrays that are here, and checks the kind of its result."""
        result = getattr(sb, name)(*arguments, **options)
        sb.sync()
        results, out = leaves(result), options.get("out")
        assert {type(x) for x in results} == {self.kind}
        assert out is None or all(x is y for x, y in zip(results, leaves(out), strict=False))
        return result

    def call(self, name: str, *arguments: object, **options: object) -> np.ndarray:
        """The same, from and to NumPy's arrays."""
        options = {key: self.put(value) for key, value in options.items()}
        return self.get_all(self.run(name, *map(self.put, arguments), **options))

    def get_all(self, x: object) -> object:
        return tuple(map(self.get_all, x)) if isinstance(x, tuple) else self.get(x)


class ForeignOnCpu(Target):
    kind = Foreign
    examples = 30

    def place(self, x: Operand) -> Foreign:
        return Foreign.of(super().place(x))

    def get(self, x: Foreign) -> np.ndarray:
        return x.to_numpy()


class Gpu(Target):
    is_gpu = True
    examples = 9  # nearly each compiles a kernel


class Emulator(Gpu):
    kind, device = Foreign, CUDA

    def __init__(self) -> None:
        self.library = ctypes.CDLL(os.environ["SAMEBITS_EMULATED_LIBRARY"])
        self.context = ctypes.c_void_p()
        assert self.library.sb_open(ctypes.byref(self.context), b"cuda") == 0
        assert "emu32" in _core.describe_device(0)

    def place(self, x: Operand) -> Foreign:
        memory, size = ctypes.c_void_p(), ctypes.c_size_t(x.base.nbytes)
        assert self.library.sb_alloc(self.context, ctypes.byref(memory), size) == 0
        assert self.library.sb_upload(self.context, memory, x.base.tobytes(), size) == 0
        offset = x.host.ctypes.data - x.base.ctypes.data if x.host.size else 0
        array = Foreign(x.host, (memory.value or 0) + offset, self.device, None)
        weakref.finalize(array, self.library.sb_free, self.context, memory)
        return array

    def _read(self, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        assert self.library.sb_download(self.context, data, ctypes.c_void_p(address), ctypes.c_size_t(size)) == 0
        return data.raw

    def get(self, x: Foreign) -> np.ndarray:
        assert x.device == self.device
        return x.to_numpy(self._read)


class StandIn(Emulator):
    """The package's own library and its HIP driver, on the second chip of the stand-in for ROCm."""

    device = (ROCM, 1)

    def __init__(self) -> None:
        self.library = ctypes.CDLL(_core.__file__)
        self.context = ctypes.c_void_p()
        assert self.library.sb_open(ctypes.byref(self.context), b"hip:1") == 0
        assert "Stand-in" in _core.describe_device(FIRST_HIP + 1)


class CuPy(Gpu):
    def __init__(self) -> None:
        import cupy

        self.cupy, self.kind = cupy, cupy.ndarray

    def place(self, x: Operand) -> object:
        return x.view(self.cupy.asarray(x.base), self.cupy)

    def get(self, x: object) -> np.ndarray:
        if x.dtype.kind == "c":
            return x.get()
        return x.view(f"u{x.itemsize}").get().view(x.dtype)  # a strided copy of floats might change a NaN


class PyTorch(Gpu):
    def __init__(self) -> None:
        import torch

        self.torch, self.kind = torch, torch.Tensor

    def place(self, x: Operand) -> object:
        if min(x.steps, default=0) < 0 or not x.host.size:  # it has no negative strides
            x = Operand.dense(x.host)
        is_bf16 = x.base.dtype == BF16
        base = self.torch.from_numpy(x.base.view(np.int16) if is_bf16 else x.base).cuda()
        strides = [stride // x.base.itemsize for stride in x.host.strides]
        return (base.view(self.torch.bfloat16) if is_bf16 else base).as_strided(x.shape, strides)

    def get(self, x: object) -> np.ndarray:
        if x.dtype == self.torch.bfloat16:
            return x.view(self.torch.int16).cpu().numpy().view(BF16)
        return x.cpu().numpy()


def need_gpu() -> None:
    _, *gpus = devices()
    if not any(gpu.usable for gpu in gpus):
        pytest.skip("no usable GPU: " + "; ".join(gpu.description for gpu in gpus))


@functools.cache
def open_target(name: str) -> Target:
    if name != "gpu":
        return {"numpy": Target, "dlpack": ForeignOnCpu, "emulator": Emulator, "stand_in": StandIn}[name]()
    need_gpu()
    if importlib.util.find_spec("cupy"):
        return CuPy()
    if importlib.util.find_spec("torch") and importlib.import_module("torch").cuda.is_available():
        return PyTorch()
    pytest.skip("arrays on a GPU need CuPy, or PyTorch with CUDA or ROCm")
