"""The functions that make and evaluate a Lazy."""

from collections.abc import Sequence
from typing import Any

from . import _steps as maps
from ._arguments import as_size, choose
from ._dispatch import kind_of
from ._expression import Expression, as_part, join
from ._fields import evaluate_structs
from ._fill import astype
from ._lazy import Lazy, built_in, common_type, converted, refuse_traced_bool, take, typed, unary
from ._operations import INDEX_MODES
from ._promotion import name_of, type_of_number
from ._structs import is_struct
from ._types import I8, I32, I64, LIMITS, U32, U64, Array, DType

_HIGHEST_RANK = 64


def lazy(x: Array) -> Lazy:
    """`x` as a Lazy, whose operators are applied while a later call reads it, with no temporary array.

    >>> x = np.array([1.0, -2.0, 3.0])
    >>> sb.sum(sb.lazy(x) * x), sb.select(x, sb.lazy(x) > 0)
    (array(14.), array([1., 3.]))
    """
    kind, (x,) = take((x,))
    return typed(kind, x)


def evaluate(lazy: Array, out: Array | None = None) -> Array:
    """The values of a Lazy as an array. `out` may be one that it reads, element for element, and may be of any type.

    A Lazy of structs gives a dict of arrays by field.

    >>> sb.evaluate(sb.lazy([1, 2, 3]) << 4)
    array([16, 32, 48])
    """
    if isinstance(lazy, Lazy) and is_struct(lazy._code):
        return evaluate_structs(lazy, out)
    return astype(lazy, None, out=out)


def where(condition: Array, x: Array, y: Array) -> Lazy:
    """A Lazy of `x` where the condition is not zero, and of `y` elsewhere.

    >>> sb.sum(sb.where([True, False, True], [1, 2, 4], 0))
    array(5)
    """
    refuse_traced_bool(condition)
    kind, (condition, x, y) = take((condition, x, y))
    code = common_type(kind, x, y)
    return built_in(maps.WHERE, code, code, [typed(kind, condition), x, y])


def square(x: Array) -> Lazy:
    """A Lazy of `x * x`.

    >>> sb.sum(sb.square([3, 4]))
    array(25)
    """
    return unary(maps.SQUARE, x)


def sqrt(x: Array) -> Lazy:
    """A Lazy of the square roots, correctly rounded.

    >>> sb.evaluate(sb.sqrt([4, 9]))
    array([2., 3.])
    """
    return unary(maps.SQRT, x)


def exp(x: Array) -> Lazy:
    """A Lazy of e to the power of `x`, within 2 ulp, and with the same bits on every device.

    >>> sb.evaluate(sb.exp([0.0, -np.inf]))
    array([1., 0.])
    """
    return unary(maps.EXP, x)


def log(x: Array) -> Lazy:
    """A Lazy of the natural logarithms, within 2 ulp, and with the same bits on every device.

    >>> sb.evaluate(sb.log([1.0, 0.0]))
    array([  0., -inf])
    """
    return unary(maps.LOG, x)


def _as_length(given: int) -> int:
    return (
        given if type_of_number(given) == I64 and 0 <= given <= LIMITS[I64][1] else as_size("a length of shape", given)
    )


def _check_rank(rank: int) -> None:
    if rank > _HIGHEST_RANK:
        raise ValueError(f"the result would have rank {rank}, but must have at most {_HIGHEST_RANK} axes")


def positions(shape: int | Sequence[int], like: Array | None = None, dtype: DType = None) -> Lazy:
    """A Lazy of 0, 1, 2, ... in row-major order, which needs no memory. `dtype` is int64 by default.

    It is on the device of whatever array it meets, or else on that of `like`, or else it is NumPy's.

    >>> sb.segment_reduce([1, 2, 3, 4, 5, 6], sb.positions(3) * 3)
    array([ 6, 15])
    """
    is_several = isinstance(shape, (tuple, list)) or type(shape).__name__ == "TensorShape"  # TensorFlow's
    given: Any = shape if is_several else (shape,)
    lengths = tuple([_as_length(n) for n in given])
    _check_rank(len(lengths))
    if like is not None:
        like = (like if isinstance(like, Expression) else lazy(like))._like
    kind = kind_of(like)
    code = kind.default_type(I64) if dtype is None else kind.code_of(dtype)
    own = code if code in (I32, I64) else I64
    steps = (maps.POSITION, own, 0, 0, maps.SHAPE, own, 1, len(lengths), *lengths)
    return converted(Lazy(lengths, own, steps, (), None, like, 2, 1), code)


def rows(table: Array, indices: Array, mode: str = "error") -> Lazy:
    """A Lazy of `table[indices]`, whose rows are read where they lie. `mode` is as in `gather`.

    >>> sb.sum(sb.rows([[1, 2], [10, 20]], [1, 1, 0]), axis=0)
    array([21, 42])
    """
    index_mode = choose("mode", mode, INDEX_MODES)
    kind, given = take((table, indices))
    source, picks = as_part(typed(kind, given[0])), typed(kind, given[1])
    if not source._shape:
        raise ValueError("table has rank 0, but rows needs an axis 0 to index")
    if not I8 <= picks._code <= U64 and 0 not in picks._shape:  # an empty list has no type of its own
        raise TypeError(f"indices has type {name_of(picks._code)}, but must be of an integer type")
    if mode in ("clamp", "wrap") and source._shape[0] == 0 and 0 not in picks._shape:
        raise ValueError(f"table has no rows, so mode {mode!r} has none to read")
    if picks._code == U32 and kind.default_type(I64) == I32:  # without int64, the upper half would turn negative
        highest = LIMITS[I32][1]
        picks = picks % source._shape[0] if mode == "wrap" else where(picks > highest, highest, picks)
    if picks._code not in (I32, I64):
        picks = converted(picks, kind.default_type(I64))
    shape = picks._shape + source._shape[1:]
    _check_rank(len(shape))
    return join(Lazy, shape, source._code, [picks, source], (maps.ROWS, source._code, 2, 1, index_mode), 1, 0)
