"""An array library that samebits has never heard of. It speaks DLPack through ctypes, and counts what it lends."""

import ctypes
import weakref
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import ClassVar

import ml_dtypes
import numpy as np

CPU, CUDA = (1, 0), (2, 0)
ROCM, ROCM_HOST = 10, 11  # kinds of device
READ_ONLY, IS_COPIED = 1, 2
OLD, VERSIONED, USED, TABLE = b"dltensor", b"dltensor_versioned", b"used_dltensor_versioned", b"dlpack_exchange_api"
TYPE_CODES = {"i": 0, "u": 1, "f": 2, "V": 4, "c": 5, "b": 6}  # bfloat16 is of NumPy's kind V

Release = CFUNCTYPE(None, c_void_p)


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("rank", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class Managed(ctypes.Structure):
    _fields_ = (("tensor", Tensor), ("owner", c_void_p), ("release", Release))


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", c_int32 * 2),
        ("owner", c_void_p),
        ("release", Release),
        ("flags", c_uint64),
        ("tensor", Tensor),
    )


class Table(ctypes.Structure):
    Borrow = CFUNCTYPE(c_int, ctypes.py_object, POINTER(c_void_p))
    CurrentStream = CFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))
    _fields_ = (
        ("version", c_int32 * 2),
        ("older", c_void_p),
        ("allocate", c_void_p),
        ("borrow", Borrow),
        ("wrap", c_void_p),
        ("peek", c_void_p),
        ("current_stream", CurrentStream),
    )


def _python_function(name: str, *signature: type) -> Callable:
    return ctypes.PYFUNCTYPE(*signature)((name, ctypes.pythonapi))


# These take a capsule's address, because a destructor must not revive its object.
_new_capsule = _python_function("PyCapsule_New", ctypes.py_object, c_void_p, c_char_p, Release)
_name_of = _python_function("PyCapsule_GetName", c_char_p, c_void_p)
_pointer_in = _python_function("PyCapsule_GetPointer", c_void_p, c_void_p, c_char_p)
_rename = _python_function("PyCapsule_SetName", c_int, c_void_p, c_char_p)

_loans: dict[int, tuple["Foreign", ctypes.Structure]] = {}


@Release
def _release(address: int) -> None:
    """A second release of one loan raises KeyError, which pytest reports as unraisable."""
    array, _ = _loans.pop(address)
    array.returned += 1


@Release
def _drop_capsule(capsule: int) -> None:
    name = _name_of(capsule)
    if name in (OLD, VERSIONED):
        _release(_pointer_in(capsule, name))


class Foreign:
    """A view of the memory at `address`, which `owner` keeps alive. A test may change any attribute."""

    def __init__(self, like: np.ndarray, address: int, device: tuple[int, int], owner: object) -> None:
        self.dtype, self.shape, self.address, self.device, self.owner = like.dtype, like.shape, address, device, owner
        self.strides = tuple(stride // like.itemsize for stride in like.strides)
        self.version, self.flags, self.lanes, self.byte_offset = (1, 0), 0, 1, 0
        self.lent = self.returned = 0
        self.streams: list[object] = []

    @classmethod
    def of(cls, x: np.ndarray, **attributes: object) -> "Foreign":
        array = cls(x, x.ctypes.data, CPU, x)
        vars(array).update(attributes)
        return array

    @classmethod
    def from_dlpack(cls, source: object) -> "Foreign":
        capsule = source.__dlpack__(max_version=(1, 0))
        address = _pointer_in(id(capsule), VERSIONED)
        _rename(id(capsule), USED)
        managed = Versioned.from_address(address)
        t = managed.tensor
        kind = next(kind for kind, code in TYPE_CODES.items() if code == t.code)
        dtype = ml_dtypes.bfloat16 if kind == "V" else f"{kind}{t.bits // 8}"
        array = cls(np.empty(t.shape[: t.rank], dtype), t.data + t.byte_offset, tuple(t.device), None)
        array.strides = tuple(t.strides[: t.rank])
        weakref.finalize(array, managed.release, address)
        return array

    def lend(self, versioned: bool) -> int:
        Lengths = c_int64 * len(self.shape)
        strides = None if self.strides is None else Lengths(*self.strides)
        element = TYPE_CODES.get(self.dtype.kind, TYPE_CODES["V"]), 8 * self.dtype.itemsize, self.lanes
        tensor = Tensor(
            self.address, self.device, len(self.shape), *element, Lengths(*self.shape), strides, self.byte_offset
        )
        managed = (
            Versioned(self.version, None, _release, self.flags, tensor)
            if versioned
            else Managed(tensor, None, _release)
        )
        _loans[ctypes.addressof(managed)] = self, managed
        self.lent += 1
        return ctypes.addressof(managed)

    def __dlpack__(self, *, stream: object = None, max_version: object = None) -> object:
        self.streams.append(stream)
        return _new_capsule(self.lend(bool(max_version)), VERSIONED if max_version else OLD, _drop_capsule)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device

    def to_numpy(self, read: Callable[[int, int], bytes] = ctypes.string_at) -> np.ndarray:
        """A copy; `read` gives so many bytes from an address."""
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        strides = [stride * self.dtype.itemsize for stride in self.strides]
        reaches = [(length - 1) * stride for length, stride in zip(self.shape, strides, strict=True)]
        before = -sum(reach for reach in reaches if reach < 0)
        data = read(self.address - before, sum(map(abs, reaches)) + self.dtype.itemsize)
        return np.ndarray(self.shape, self.dtype, data, before, strides).copy()


class OldCapsules(Foreign):
    """Takes max_version, but answers with the older capsule, as DLPack allows."""

    def __dlpack__(self, *, stream: object = None, max_version: object = None) -> object:
        return super().__dlpack__(stream=stream)


class NoMaxVersion(Foreign):
    def __dlpack__(self, stream: object = None) -> object:
        return super().__dlpack__(stream=stream)


@Table.Borrow
def _borrow(array: Foreign, out: ctypes.Array) -> int:
    out[0] = array.lend(True)
    return 0


@Table.CurrentStream
def _default_stream(kind: int, number: int, out: ctypes.Array) -> int:
    WithTable.asked.append((kind, number))
    out[0] = None
    return 0


_table = Table((1, 3), borrow=_borrow, current_stream=_default_stream)
_future_table = Table((2, 0), ctypes.addressof(_table))
_future_table_alone = Table((2, 0))


class WithTable(Foreign):
    asked: ClassVar[list[tuple[int, int]]] = []  # the devices whose stream was wanted
    __dlpack_c_exchange_api__ = _new_capsule(ctypes.addressof(_table), TABLE, Release())


class WithTwoTables(Foreign):
    __dlpack_c_exchange_api__ = _new_capsule(ctypes.addressof(_future_table), TABLE, Release())


class WithUnreadableTable(Foreign):
    __dlpack_c_exchange_api__ = _new_capsule(ctypes.addressof(_future_table_alone), TABLE, Release())
