"""Finds one type that holds the values of several arrays, numbers and lists exactly."""

import math
from collections.abc import Sequence
from typing import Any

from ._kind import Kind
from ._types import BF16, F16, F32, F64, I8, I16, I32, I64, LIMITS, NAMES, U8, U16, U32, U64, Array

# The bits of the significand, and the powers of two of the least value and of the first that is too large.
_FLOATS = {F16: (11, -24, 16), BF16: (8, -133, 128), F32: (24, -149, 128), F64: (53, -1074, 1024)}
_BY_SIZE = (U8, I8, U16, I16, U32, I32, I64, U64, F32, F64)


def numbers_in(x: Array) -> list[float] | None:
    """Those of a real number, or of nested lists of them. None for anything else."""
    if isinstance(x, (int, float)):
        return [x]
    if not isinstance(x, (list, tuple)):
        return None
    found = []
    for item in x:
        inner = numbers_in(item)
        if inner is None:
            return None
        found += inner
    return found


def _holds_type(code: int, other: int) -> bool:
    if code in LIMITS:
        return other in LIMITS and LIMITS[code][0] <= LIMITS[other][0] and LIMITS[other][1] <= LIMITS[code][1]
    if other in LIMITS:
        return LIMITS[other][1] < 1 << _FLOATS[code][0]
    return _FLOATS[code][0] >= _FLOATS[other][0] and _FLOATS[code][2] >= _FLOATS[other][2]


def _holds_number(code: int, value: float) -> bool:
    if code in LIMITS:
        return LIMITS[code][0] <= value <= LIMITS[code][1] and value == int(value)
    if isinstance(value, int) and (value.bit_length() >= _FLOATS[F64][2] or float(value) != value):
        return False
    if not math.isfinite(value):
        return True
    bits, least, beyond = _FLOATS[code]
    exponent = math.frexp(value)[1]
    in_last_places = math.ldexp(value, -max(exponent - bits, least))
    return exponent <= beyond and in_last_places == int(in_last_places)


def common_type(kind: Kind, codes: Sequence[int], numbers: Sequence[float]) -> int:
    """One of `codes` if that will do, so that its array needs no copy."""
    for code in codes:
        if code not in LIMITS and code not in _FLOATS:
            raise TypeError(f"values of type {NAMES[code]} have no order")
    for code in (*codes, *_BY_SIZE):
        is_wide_enough = kind.default_type(code) == code and all([_holds_type(code, other) for other in codes])
        if is_wide_enough and all([_holds_number(code, value) for value in numbers]):
            return code
    given = " and ".join([NAMES[code] for code in codes] + (["the given numbers"] if numbers else []))
    raise TypeError(f"no type of {kind.name} holds {given} exactly; convert them to one with astype")


def _carried(x: Any, code: int) -> Any:
    """As floats, or as signed integers with the same low bits: NumPy would make floats of a mix with large ones."""
    if isinstance(x, (list, tuple)):
        return [_carried(item, code) for item in x]
    if code not in LIMITS:
        return float(x)
    highest = LIMITS[code][1]
    return int(x) - highest - 1 if code >= U8 and x > highest // 2 else int(x)


def as_array(kind: Kind, x: Array, code: int, like: Array) -> Array:
    """For a number or lists that the type holds."""
    if isinstance(x, (list, tuple)):
        return kind.convert(kind.adopt(_carried(x, code), like), code)
    return kind.scalar(x, code, like)
