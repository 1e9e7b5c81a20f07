"""Compares a device's results with the digests that the package carries."""

import math
from pathlib import Path
from typing import Any

import samebits

from . import _core, _types
from ._buffer import Buffer
from ._digests import is_row
from ._map_digests import digest_of, is_built_in
from ._structs import size_of
from ._transfer import Transfers
from ._types import Shape


class _Device:
    functions: Any = samebits

    def __init__(self, number: int, transfers: Transfers) -> None:
        self._number = number
        self._transfers = transfers

    def array(self, content: bytes, dtype: str, shape: Shape) -> Buffer:
        buffer = Buffer(shape, _types.CODES[dtype], self._number)
        self._transfers.upload(buffer, content)
        return buffer

    def content(self, array: Buffer) -> bytes:
        return self._transfers.download(array, math.prod(array.shape) * size_of(_types.CODES[array.dtype]))


def committed_rows() -> list[str]:
    plain, mapped = (Path(_core.__file__).with_name(name).read_text() for name in ("digests.txt", "maps.txt"))
    return [*filter(is_row, plain.splitlines()), *filter(is_built_in, filter(is_row, mapped.splitlines()))]


def differences(name: str, number: int, rows: list[str]) -> list[str]:
    """A line for each row whose digest the device does not give."""
    with Transfers(name) as transfers:
        found = {row: digest_of(_Device(number, transfers), row) for row in rows}
    return [f"{row}, but got {digest}" for row, digest in found.items() if digest != row.split()[-1]]
