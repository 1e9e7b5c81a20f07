"""The types and shapes of element-wise results, by NumPy 2's rules."""

from collections.abc import Sequence
from typing import Any

from ._structs import fields_of, is_struct
from ._types import BF16, BOOL, C64, C128, F16, F32, F64, I8, I16, I64, NAMES, U8, U16, U64, Shape

_NUMBER_TYPES = {bool: BOOL, int: I64, float: F64, complex: C128}
_SYMBOL_TYPES = {"SymInt": I64, "SymFloat": F64}  # PyTorch's, which stand for numbers in a trace
_LEAST_FLOAT = {I8: F16, U8: F16, I16: F32, U16: F32, F16: F16, BF16: BF16, F32: F32, C64: F32}


def name_of(code: int) -> str:
    return str(fields_of(code)) if is_struct(code) else NAMES[code]


def type_of_number(x: Any) -> int:
    """The type that one of Python's numbers has on its own, and 0 for anything else."""
    return _NUMBER_TYPES.get(type(x)) or _SYMBOL_TYPES.get(type(x).__name__, 0)


def promote(one: int, other: int) -> int:
    low, high = (one, other) if one < other else (other, one)
    if low == high:
        return high
    if high > C128:
        raise TypeError(f"{name_of(one)} and {name_of(other)} have no common type")
    if low == BOOL or high <= I64 or (low >= U8 and high <= U64):
        return high
    if high <= U64:
        return F64 if high == U64 else max(low, I16 + high - U8)
    needed = _LEAST_FLOAT.get(low, F64)
    if high >= C64:
        return C128 if needed == F64 else high
    return F32 if (low, high) == (F16, BF16) else max(high, needed)


def promote_with_number(code: int, number: int) -> int:
    """`number` is from `type_of_number`. It widens nothing that is of its class or a higher one."""
    if code > C128:
        raise TypeError("a struct and a number have no common type")
    if number == BOOL or (number == I64 and code != BOOL) or (number == F64 and code >= F16):
        return code
    return promote(code, C64) if number == C128 and code >= F16 else number


def broadcast(shapes: Sequence[Shape]) -> Shape:
    result = shapes[0]
    for shape in shapes[1:]:
        if not shape or shape == result:
            continue
        lengths = [*shape[: max(len(shape) - len(result), 0)], *result]
        for a in range(-len(shape), 0):
            if lengths[a] == 1:
                lengths[a] = shape[a]
            elif shape[a] != 1 and shape[a] != lengths[a]:
                raise ValueError(f"the shapes {result} and {shape} do not broadcast")
        result = tuple(lengths)
    return result
