"""From a body and its types to the number by which plans name it, and later to its value on each kind of device."""

import functools
import hashlib
from collections.abc import Callable, Sequence

from . import _core
from ._steps import FIRST_DEFINED, add_definition
from ._structs import declared

# The number of each sb_op that has been defined here.
operator_numbers: dict[int, int] = {}


def _values(body: str, types: tuple[tuple[int, str, str], ...], identity: bytes, key: int) -> Callable[[bool], int]:
    def define(library: bytes | None) -> int:
        value = _core.define(body, types, identity, library)
        if identity:
            operator_numbers[value] = FIRST_DEFINED - key
        return value

    on_gpus = define(None)  # which also refuses what the library can see to be wrong

    @functools.cache
    def value_on(on_cpu: bool) -> int:
        from ._compiler import load_compiled

        return load_compiled(body, types, define) if on_cpu else on_gpus

    return value_on


@functools.cache
def _number_of(body: str, codes: tuple[int, ...], identity: bytes) -> int:
    names = ["Result", *[f"sb_argument_{k}" for k in range(4)]]
    types = tuple([declared(code, names[codes.index(code)]) for code in codes])
    # Of the text alone, so that a program which was saved with this number never finds another body under it.
    key = int.from_bytes(hashlib.sha256(repr((body, types, identity)).encode()).digest()[:7], "little")
    return add_definition(_values(body, types, identity, key), key)


def define(body: str, codes: Sequence[int], identity: bytes = b"") -> int:
    """An operator has one type and an identity. A map has the type of its result and then those of its arguments."""
    if not isinstance(body, str):
        raise TypeError(f"body is of type {type(body).__name__}, but must be a string of C")
    return _number_of(body, tuple(codes), identity)
