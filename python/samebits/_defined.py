"""Users' own operators and maps, as strings of C."""

import numbers
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._defined_maps import apply_defined, define_map
from ._definitions import define, operator_numbers
from ._fields import perform_on_structs, refuse_out, zip_for, zipped
from ._fill import check_host_value
from ._kind import Plan
from ._lazy import Lazy
from ._maps import positions
from ._operators import DefinedOperator
from ._planning import perform
from ._promotion import type_of_number
from ._structs import STRUCTS, body_type, fields_of, is_struct, size_of
from ._types import BOOL, I64, LIMITS, NAMES, Array, DType

_MOST_ARGUMENTS = _MOST_PARAMETERS = 4
_PARAMETER_BYTES = 32

_operators: dict[int | None, "Operator"] = {}  # by number


def as_dtype(code: int) -> DType:
    return fields_of(code) if is_struct(code) else NAMES[code]


def _encoded(identity: Any, code: int) -> bytes:
    from ._numpy import encode

    if not is_struct(code):
        check_host_value(identity, code)
        return struct.pack("2q", *encode(identity, code))[: size_of(code)]
    fields, whole = STRUCTS[code].fields, bytearray(size_of(code))
    names = [field.name for field in fields]
    if isinstance(identity, Mapping) and set(identity) == set(names):
        identity = [identity[name] for name in names]
    if not (isinstance(identity, (tuple, list)) and len(identity) == len(fields)):
        raise TypeError(f"identity is {identity!r}, but must be a tuple or a dict with a number for each of {names}")
    for field, value in zip(fields, identity, strict=True):
        whole[field.offset : field.offset + field.size] = _encoded(value, field.code)
    return bytes(whole)


class Operator(DefinedOperator):
    """An associative operator, which goes wherever an `op` does. `body` is C that sees `left` and `right`.

    `left` stands for the earlier elements. `identity` is the result for none. `dtype` is a number's type, or a struct
    of up to 32 bytes: a list of (name, type), which the body calls `Result`. Structs come and go as dicts of arrays.

    >>> compose = sb.Operator(
    ...     "return (Result){left.a * right.a, right.a * left.b + right.b};", [("a", "f4"), ("b", "f4")], (1, 0)
    ... )
    >>> sb.scan({"a": 0.5, "b": [8, 1, 1]}, compose)["b"]  # h = a * h + b
    array([8. , 5. , 3.5], dtype=float32)
    """

    __slots__ = ("_given", "_zip")

    def __init__(self, body: str, dtype: DType, identity: Any) -> None:
        self._code = body_type("dtype", dtype)
        self._number = define(body, (self._code,), _encoded(identity, self._code))
        self._zip = zip_for(self._code)
        self._given = body, as_dtype(self._code), identity
        _operators.setdefault(self._number, self)

    def __repr__(self) -> str:
        return f"Operator{self._given}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Operator, self._given


def operator_of(value: int) -> Operator | None:
    """The Operator that has this sb_op."""
    return _operators.get(operator_numbers.get(value))


def perform_with(
    op: Any,
    planner: Callable[..., Plan],
    arrays: dict[str, Array],
    out: Array | None,
    options: tuple[Any, ...],
    tag: object,
    length: Array | None,
) -> Any:
    """As `perform`, for any `op`. The arrays are named, and "x" and "updates" are those that it combines."""
    if not (isinstance(op, Operator) and op._zip):
        return perform(planner, tuple(arrays.values()), out, options, tag, length)
    refuse_out(out)
    own = [zipped(name, x, op._code, op._zip) if name in ("x", "updates") else x for name, x in arrays.items()]
    return perform_on_structs(planner, tuple(own), options, length)


def _as_word(value: Any) -> int | float:
    is_number = type_of_number(value) in (BOOL, I64) or isinstance(value, numbers.Integral)
    if is_number and not LIMITS[I64][0] <= value <= LIMITS[I64][1]:
        raise ValueError(f"parameters has {value}, which int64 cannot hold")
    if not (is_number or isinstance(value, numbers.Real)):
        raise TypeError(f"parameters has a {type(value).__name__}, but takes ints and floats; make arrays operands")
    return int(value) if is_number else float(value)


def _as_words(parameters: Sequence[float] | bytes) -> tuple[Any, ...]:
    if not isinstance(parameters, (tuple, list, bytes)):
        raise TypeError(f"parameters is of type {type(parameters).__name__}, but must be a tuple of numbers, or bytes")
    most, unit = (_PARAMETER_BYTES, "bytes") if isinstance(parameters, bytes) else (_MOST_PARAMETERS, "numbers")
    if len(parameters) > most:
        raise ValueError(f"parameters has {len(parameters)} {unit}, but may have at most {most}")
    if isinstance(parameters, bytes):
        return struct.unpack("4q", parameters.ljust(_PARAMETER_BYTES, b"\0"))
    return tuple([_as_word(x) for x in parameters])


class Map:
    """An element-wise function, whose calls give a Lazy. `body` is C that returns a `result`.

    It sees up to four `arguments` as `x`, `a`, `b` and `c`, an int64_t `position`, and `parameters`. Types are as in
    `Operator`. With no arguments it is a generator, and is called on a shape.

    >>> leaky = sb.Map("return x > 0 ? x : x * parameters.reals[0];", "float64", ["float64"])
    >>> sb.sum(leaky([-8.0, 3.0], parameters=[0.25]))
    array(1.)
    >>> sb.evaluate(sb.Map("return position * position;", "int32")(4))
    array([0, 1, 4, 9], dtype=int32)
    """

    __slots__ = ("_defined", "_given", "_zips")

    def __init__(self, body: str, result: DType, arguments: Sequence[DType] = ()) -> None:
        if not isinstance(arguments, (tuple, list)):
            raise TypeError(f"arguments is {arguments!r}, but must be a list of types")
        if len(arguments) > _MOST_ARGUMENTS:
            raise ValueError(f"arguments has {len(arguments)} types, but a Map takes at most {_MOST_ARGUMENTS}")
        code = body_type("result", result)
        codes = tuple([body_type(f"the type of {'xabc'[k]}", dtype) for k, dtype in enumerate(arguments)])
        self._defined = define_map(body, code, codes)
        self._zips = tuple([zip_for(own) for own in codes])
        self._given = body, as_dtype(code), [as_dtype(own) for own in codes]

    def __call__(self, *arguments: Array, parameters: Sequence[float] | bytes = (), like: Array | None = None) -> Lazy:
        """The arguments are broadcast together. A generator takes a shape, and `like`, as `positions` does.

        The body reads parameter k as `parameters.integers[k]` if it is an int, and as `parameters.reals[k]` if it is a
        float. Or they are up to 32 bytes, for any member of sb_parameters.
        """
        defined, words = self._defined, _as_words(parameters)
        count = len(defined.arguments)
        if len(arguments) != max(count, 1):
            wanted = ", ".join("xabc"[:count]) or "a shape"
            raise TypeError(f"the Map takes {wanted}, but the call has {len(arguments)} arguments")
        if not count:
            return apply_defined(defined, (), words, over=positions(arguments[0], like))
        if like is not None:
            raise TypeError("like is for a Map without arguments; this one runs where its arguments are")
        own = [zipped("xabc"[k], x, defined.arguments[k], self._zips[k]) for k, x in enumerate(arguments)]
        return apply_defined(defined, own, words)

    def __repr__(self) -> str:
        return f"Map{self._given}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Map, self._given
