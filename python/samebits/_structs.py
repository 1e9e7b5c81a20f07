"""The types of users' maps and operators, and how structs lie in arrays.

An array of structs is a *carrier*: a plain array with one more axis, along which each struct lies as in C.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._types import BF16, BOOL, C64, C128, F16, NAMES, U8, DType, code_of

_BYTES = 0x10000  # as in SB_BYTES
_LARGEST = 32
_SIZES = dict(zip(NAMES, (1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16), strict=True))
C_NAMES = {code: f"{name}_t" for code, name in NAMES.items() if "int" in name} | {
    code_of(name): c_name
    for name, c_name in {
        "float32": "float",
        "float64": "double",
        "complex64": "sb_c64",
        "complex128": "sb_c128",
    }.items()
}
C_NAMES[BOOL] = "bool"


class Field(NamedTuple):
    name: str
    code: int
    offset: int
    size: int


class Struct(NamedTuple):
    fields: tuple[Field, ...]
    size: int
    carrier: int  # the type of all fields, or else U8
    width: int  # of the carrier's last axis


# A struct's code is SB_BYTES(size) in its low 32 bits, which are all that C reads. Those above tell its fields.
STRUCTS: dict[int, Struct] = {}
_codes: dict[Struct, int] = {}
_numbers = itertools.count()


def is_struct(code: int) -> bool:
    return code > C128


def _number_type(role: str, dtype: DType) -> int:
    if dtype is None or isinstance(dtype, (list, tuple)):
        raise TypeError(f"{role} is {dtype!r}, but must be a type of number")
    code = code_of(dtype)
    if code in (F16, BF16):
        raise TypeError(
            f"{role} is {NAMES[code]}, but a body computes in float32, to which such elements are converted"
        )
    return code


def _rounded_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _laid_out(role: str, given: Sequence[Any]) -> Struct:
    fields: list[Field] = []
    end, strictest = 0, 1
    for field in given:
        if not (isinstance(field, (tuple, list)) and len(field) == 2 and isinstance(field[0], str)):
            raise TypeError(f"{role} has the field {field!r}, but each must be a pair (name, type)")
        name, code = field[0], _number_type(f"the field {field[0]!r}", field[1])
        if not (name.isascii() and name.isidentifier()) or any([name == other.name for other in fields]):
            raise ValueError(f"{role} has the field {name!r}, but each needs a C identifier of its own")
        alignment = _SIZES[code] // (2 if code >= C64 else 1)
        fields.append(Field(name, code, _rounded_up(end, alignment), _SIZES[code]))
        end, strictest = fields[-1].offset + _SIZES[code], max(strictest, alignment)
    size = _rounded_up(end, strictest)
    if not 0 < size <= _LARGEST:
        raise ValueError(f"{role} is a struct of {size} bytes, but must have 1 to {_LARGEST}")
    carrier = fields[0].code if len({field.code for field in fields}) == 1 else U8
    return Struct(tuple(fields), size, carrier, size // _SIZES[carrier])


def body_type(role: str, dtype: DType) -> int:
    """The code of a number's type, a structured dtype or a list of (name, type)."""
    if getattr(dtype, "names", None) is not None:
        dtype = [(name, dtype[name]) for name in dtype.names]
    if not isinstance(dtype, (list, tuple)):
        return _number_type(role, dtype)
    struct = _laid_out(role, dtype)
    code = _codes.setdefault(struct, _BYTES + struct.size + (next(_numbers) << 32))
    STRUCTS[code] = struct
    return code


def size_of(code: int) -> int:
    return STRUCTS[code].size if is_struct(code) else _SIZES[code]


def fields_of(code: int) -> list[tuple[str, str]]:
    """In the form that `body_type` takes."""
    return [(field.name, NAMES[field.code]) for field in STRUCTS[code].fields]


def declared(code: int, name: str) -> tuple[int, str, str]:
    """The sb_type. Only a struct takes the name."""
    if not is_struct(code):
        return code, C_NAMES[code], ""
    struct = STRUCTS[code]
    return _BYTES + struct.size, name, " ".join([f"{C_NAMES[field.code]} {field.name};" for field in struct.fields])
