"""The argument `op`, and the type of what it combines."""

from collections.abc import Mapping

from ._arguments import result_type
from ._kind import Kind
from ._operations import LOGSUMEXP, OPERATORS, PROD
from ._promotion import name_of
from ._structs import is_struct
from ._types import BF16, F16, F32, F64, U64, WIDENED, Array, DType, Shape


class DefinedOperator:
    """What planners know of an Operator: the number by which plans name it, and its type."""

    __slots__ = ("_code", "_number")
    _code: int
    _number: int


Op = str | DefinedOperator


def number_of(op: Op, names: Mapping[str, int] = OPERATORS) -> int:
    if isinstance(op, str) and op in names:
        return names[op]
    if isinstance(op, DefinedOperator):
        return op._number
    raise ValueError(f"op is {op!r}, but must be one of {', '.join(map(repr, names))}, or an Operator")


def check_defined_result(op: Op, code: int, name: str) -> int:
    if isinstance(op, DefinedOperator) and op._code != (F32 if code in (F16, BF16) else code):
        raise TypeError(f"{name} has type {name_of(code)}, but the Operator gives {name_of(op._code)}")
    return code


def combined_type(kind: Kind, x: Array, op: Op, dtype: DType, shape: Shape, out: Array | None) -> int:
    """For an `op` that `number_of` has taken."""
    if isinstance(op, DefinedOperator):
        default = op._code if is_struct(op._code) else kind.code_of(name_of(op._code))  # JAX may refuse its width
        return check_defined_result(op, result_type(kind, default, dtype, shape, out), "the result")
    code, number = kind.type_of(x), OPERATORS[op]
    if code <= U64:
        code = WIDENED[code] if number <= PROD else F64 if number == LOGSUMEXP else code
    return result_type(kind, code, dtype, shape, out)
