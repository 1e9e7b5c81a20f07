"""The arrays of our own in which results begin where no framework allocates them."""

from typing import Any

from . import _core, _types
from ._places import to_dl_device
from ._types import Shape


class Buffer:
    """A dense array in the library's own memory. Work on it has finished, so any stream may use it."""

    def __init__(self, shape: Shape, code: int, device: int) -> None:
        self._handle = _core.allocate(shape, code, device)
        self._device = to_dl_device(device)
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
