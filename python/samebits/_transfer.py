"""Moves bytes between the host and a Buffer on any device, with no framework."""

import ctypes
from ctypes import c_char_p, c_size_t, c_void_p

from . import _core
from ._buffer import Buffer

# The library that the extension calls, found as the loader finds it: the process's own first, then the carried one.
_library = ctypes.CDLL(None if hasattr(ctypes.CDLL(None), "sb_open") else _core.__file__)
_library.sb_last_error.restype = c_char_p
_open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


def _check(status: int) -> None:
    if status:
        raise RuntimeError(_library.sb_last_error().decode(errors="replace"))


def _address(buffer: Buffer) -> c_void_p:
    capsule = buffer.__dlpack__()
    # The address of the elements is the first field of the older kind of DLPack tensor.
    return c_void_p(c_void_p.from_address(_open_capsule(capsule, b"dltensor")).value)


class Transfers:
    """A context of the C library on a device such as "cuda:0", open inside a `with`."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._context = c_void_p()

    def __enter__(self) -> "Transfers":
        _check(_library.sb_open(ctypes.byref(self._context), self._device.encode()))
        return self

    def __exit__(self, *exception: object) -> None:
        _library.sb_close(self._context)

    def upload(self, buffer: Buffer, content: bytes) -> None:
        _check(_library.sb_upload(self._context, _address(buffer), content, c_size_t(len(content))))
        _check(_library.sb_sync(self._context))

    def download(self, buffer: Buffer, size: int) -> bytes:
        content = ctypes.create_string_buffer(size)
        _check(_library.sb_download(self._context, content, _address(buffer), c_size_t(size)))
        return content.raw
