"""Element-wise expressions: their operators, and the types in which those compute."""

from collections.abc import Sequence
from typing import Any

from . import _steps as maps
from ._dispatch import is_traced, kind_of
from ._expression import Expression, Filled, as_operand, join, kind_among, moved
from ._fill import check_host_value
from ._kind import Kind
from ._promotion import broadcast, name_of, promote, promote_with_number, type_of_number
from ._structs import fields_of, is_struct
from ._torch_methods import reflect
from ._types import BF16, BOOL, C64, C128, F16, F64, I8, I64, LIMITS, U8, U64, Array, DType, Shape

_BINARY = "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "==", "!=", "<", "<=", ">", ">="
_SYMBOLS = dict(enumerate((*_BINARY, "~", "-", "abs", "square", "sqrt", "exp", "log"), maps.ADD))
_COMMUTING = (maps.ADD, maps.MULTIPLY, maps.AND, maps.OR, maps.XOR)
_MIRRORED = {maps.LESS: maps.GREATER, maps.LESS_EQUAL: maps.GREATER_EQUAL}
_MIRRORED |= {there: here for here, there in _MIRRORED.items()}
_TRUE_IF_ABOVE = (maps.NOT_EQUAL, maps.GREATER, maps.GREATER_EQUAL)
_TRUE_IF_BELOW = (maps.NOT_EQUAL, maps.LESS, maps.LESS_EQUAL)
_ON_BOOLS = {maps.ADD: maps.OR, maps.MULTIPLY: maps.AND, maps.AND: maps.AND, maps.OR: maps.OR, maps.XOR: maps.XOR}


class Lazy(Expression):
    """An element-wise expression that has not been evaluated. Every function takes one in place of an input array.

    `lazy` makes one of an array. Its operators take arrays, numbers and other Lazy, and promote and broadcast as in
    NumPy 2. It keeps its arrays, and each call reads what they hold by then.

    >>> scaled = sb.lazy(np.array([1, 2, 3], np.float32)) * 2 + 1
    >>> scaled, sb.sum(scaled)
    (Lazy(shape=(3,), dtype=float32), array(15., dtype=float32))
    """

    __slots__ = ()
    __array_ufunc__ = None  # so NumPy's and CuPy's operators give way

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        return reflect(cls, func, args, kwargs)

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def dtype(self) -> DType:
        return fields_of(self._code) if is_struct(self._code) else kind_of(self._like).dtype_of(self._code)

    def astype(self, dtype: DType) -> "Lazy":
        """Converted as by `sb.astype`."""
        return converted(self, kind_of(self._like).code_of(dtype))

    def __repr__(self) -> str:
        return f"Lazy(shape={self._shape}, dtype={name_of(self._code)})"

    def __bool__(self) -> bool:
        raise TypeError("a Lazy has no truth value; combine masks with & and |, or evaluate it first")

    def __array__(self, dtype: DType = None, copy: bool | None = None) -> Array:
        raise TypeError("a Lazy has no values yet; make an array of it with sb.evaluate")

    def __pos__(self) -> "Lazy":
        return self

    def __neg__(self) -> "Lazy":
        return unary(maps.NEGATE, self)

    def __invert__(self) -> "Lazy":
        return unary(maps.NOT, self)

    def __abs__(self) -> "Lazy":
        return unary(maps.ABS, self)

    def __pow__(self, exponent: int) -> "Lazy":
        if type(exponent) is not int or exponent != 2:
            raise TypeError(f"the exponent is {exponent!r}, but a Lazy has only ** 2; use sqrt, or exp and log")
        return unary(maps.SQUARE, self)

    def __add__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.ADD, self, other)

    def __radd__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.ADD, other, self)

    def __sub__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.SUBTRACT, self, other)

    def __rsub__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.SUBTRACT, other, self)

    def __mul__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.MULTIPLY, self, other)

    def __rmul__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.MULTIPLY, other, self)

    def __truediv__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.DIVIDE, self, other)

    def __rtruediv__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.DIVIDE, other, self)

    def __floordiv__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.DIVIDE, self, other, floors=True)

    def __rfloordiv__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.DIVIDE, other, self, floors=True)

    def __mod__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.MODULO, self, other)

    def __rmod__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.MODULO, other, self)

    def __lshift__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.SHIFT_LEFT, self, other)

    def __rlshift__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.SHIFT_LEFT, other, self)

    def __rshift__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.SHIFT_RIGHT, self, other)

    def __rrshift__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.SHIFT_RIGHT, other, self)

    def __and__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.AND, self, other)

    def __rand__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.AND, other, self)

    def __or__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.OR, self, other)

    def __ror__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.OR, other, self)

    def __xor__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.XOR, self, other)

    def __rxor__(self, other: Array) -> "Lazy":
        return _arithmetic(maps.XOR, other, self)

    def __eq__(self, other: Array) -> "Lazy":  # type: ignore[override]
        return _compare(maps.EQUAL, self, other)

    def __ne__(self, other: Array) -> "Lazy":  # type: ignore[override]
        return _compare(maps.NOT_EQUAL, self, other)

    def __lt__(self, other: Array) -> "Lazy":
        return _compare(maps.LESS, self, other)

    def __le__(self, other: Array) -> "Lazy":
        return _compare(maps.LESS_EQUAL, self, other)

    def __gt__(self, other: Array) -> "Lazy":
        return _compare(maps.GREATER, self, other)

    def __ge__(self, other: Array) -> "Lazy":
        return _compare(maps.GREATER_EQUAL, self, other)


def _lacks(function: int, code: int) -> TypeError:
    return TypeError(f"{_SYMBOLS[function]} is not defined for a Lazy of {name_of(code)}")


def refuse_traced_bool(x: Any) -> None:
    """It may be what torch.compile made of `lazy == n`, where _torch_comparisons.py came too late or has no effect."""
    if isinstance(x, bool) and is_traced():
        raise TypeError(
            "under torch.compile a Lazy takes no bool of Python's here, since that may be what became of `x == n`; "
            "write `x == sb.lazy(n)`, or `sb.lazy(flag)`"
        )


def constant(value: Any, code: int) -> Lazy:
    """One of Python's numbers, which an integer type must hold."""
    if type(value) in (int, float):  # not a symbol, outside torch.compile's own trace
        check_host_value(value, code)
    if isinstance(value, complex) or (code == U64 and value > LIMITS[I64][1]):
        return Lazy((), code, (maps.READ, code, 0, 0), (Filled(value, code),), None, None, 0, 1)
    return Lazy((), code, (maps.CONSTANT, code, 0, 1, value * 1.0 if code >= F16 else value + 0), (), None, None, 1, 0)


def _is_host_scalar(x: Any) -> bool:
    return type(x).__module__ in ("numpy", "ml_dtypes") and not hasattr(x, "__len__") and not is_traced()


def take(given: Sequence[Any]) -> tuple[Kind, list[Any]]:
    """Each as a Lazy of one kind, but Python's numbers as they are."""
    kind, like = kind_among([x for x in given if isinstance(x, Lazy) or not type_of_number(x)])
    taken = []
    for x in given:
        if isinstance(x, Lazy):
            taken.append(x if x._kind is kind else moved(x, kind, like))
        elif type_of_number(x):
            taken.append(x)
        elif _is_host_scalar(x):
            taken.append(constant(x.item(), kind.default_type(kind_of(x).type_of(x))))
        else:
            array = kind.adopt(x, like)
            code, place = kind.type_of(array), array if kind.name == "NumPy" else like
            taken.append(Lazy(kind.shape_of(array), code, (maps.READ, code, 0, 0), (array,), kind, place, 0, 1))
    return kind, taken


def over_carrier(carrier: Array, code: int) -> Lazy:
    """The structs that an adopted array carries."""
    kind = kind_of(carrier)
    return Lazy(kind.shape_of(carrier)[:-1], code, (maps.READ, code, 0, 0), (carrier,), kind, carrier, 0, 1)


def typed(kind: Kind, x: Any) -> Lazy:
    """For what `take` gave. A number gets the type that it has on its own."""
    return x if isinstance(x, Lazy) else constant(x, kind.default_type(type_of_number(x)))


def common_type(kind: Kind, x: Any, y: Any) -> int:
    """For what `take` gave."""
    if isinstance(x, Lazy) and isinstance(y, Lazy):
        return kind.default_type(promote(x._code, y._code))
    x, y = (y, x) if isinstance(y, Lazy) else (x, y)
    code = x._code if isinstance(x, Lazy) else type_of_number(x)
    return kind.default_type(promote_with_number(code, type_of_number(y)))


def built_in(function: int, result: int, code: int, arguments: Sequence[Any]) -> Lazy:
    """A map that computes in `code`, on what `take` gave."""
    own: list[Lazy] = []
    for x in arguments:
        if not isinstance(x, Lazy):
            x = constant(x, code)
            if own and x._maps and code not in (F16, BF16):  # the library would not round a parameter to those
                x = as_operand(x)
        own.append(x)
    return join(Lazy, broadcast([x._shape for x in own]), result, own, (function, result, len(own), 0), 1, 0)


def converted(x: Lazy, code: int) -> Lazy:
    if x._code == code:
        return x
    if max(x._code, code) > C128 or code < C64 <= x._code:
        raise TypeError(f"{name_of(x._code)} cannot be converted to {name_of(code)}")
    return built_in(maps.CONVERT, code, code, [x])


def unary(function: int, given: Any) -> Lazy:
    kind, (x,) = take((given,))
    x = typed(kind, x)
    code = x._code
    highest = U64 if function == maps.NOT else C128 if function in (maps.NEGATE, maps.SQUARE) else F64
    if code > highest or (code == BOOL and function == maps.NEGATE):
        raise _lacks(function, code)
    if function >= maps.SQRT:
        code = kind.default_type(code if code >= F16 else promote(code, F16))
    elif code == BOOL and function != maps.NOT:
        return x if function == maps.ABS else converted(x, I8)
    return built_in(function, code, code, [x])


def _arithmetic(function: int, one: Any, other: Any, *, floors: bool = False) -> Lazy:
    refuse_traced_bool(other if isinstance(one, Lazy) else one)
    kind, (x, y) = take((one, other))
    code = common_type(kind, x, y)
    if floors and code > U64:
        raise TypeError(f"// is not defined for a Lazy of {name_of(code)}")
    highest = C128 if function <= maps.MULTIPLY else F64 if function == maps.DIVIDE else U64
    if code > highest or (code == BOOL and function == maps.SUBTRACT):
        raise _lacks(function, code)
    if function == maps.DIVIDE and not floors and code <= U64:
        code = kind.default_type(F64)
    elif code == BOOL:
        function, code = (_ON_BOOLS[function], BOOL) if function in _ON_BOOLS else (function, I8)
    return built_in(function, code, code, [y, x] if function in _COMMUTING and not isinstance(x, Lazy) else [x, y])


def _compare_signs(function: int, signed: Lazy, unsigned: Lazy) -> Lazy:
    """No type holds both."""
    code = max(unsigned._code, signed._code - I8 + U8)
    compared = _compare(function, converted(signed, code), unsigned)
    return (signed < 0) | compared if function in _TRUE_IF_BELOW else (signed >= 0) & compared


def _compare(function: int, one: Lazy, other: Any) -> Lazy:
    kind, (x, y) = take((one, other))
    code = common_type(kind, x, y)
    if code > (C128 if function <= maps.NOT_EQUAL else F64):
        raise _lacks(function, code)
    if isinstance(y, Lazy):
        low, high = min(x._code, y._code), max(x._code, y._code)
        if I8 <= low <= I64 < high <= U64 and not (code <= I64 and LIMITS[high][1] <= LIMITS[code][1]):
            is_first = x._code == low
            return (
                _compare_signs(function, x, y) if is_first else _compare_signs(_MIRRORED.get(function, function), y, x)
            )
        y = converted(y, code)
    elif code <= U64 and not LIMITS[code][0] <= y <= LIMITS[code][1]:
        is_true = function in (_TRUE_IF_BELOW if y > 0 else _TRUE_IF_ABOVE)
        return built_in(maps.EQUAL if is_true else maps.NOT_EQUAL, BOOL, x._code, [x, x])
    return built_in(function, BOOL, code, [converted(x, code), y])
