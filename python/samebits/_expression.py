"""What a Lazy holds: the steps of _steps.py that give its value, and the arrays that they read."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from ._dispatch import common_kind, is_traced
from ._kind import Kind
from ._steps import MOST_MAPS, MOST_SOURCES, NUMBER, READ, Steps
from ._types import I64, Array, Shape

E = TypeVar("E", bound="Expression")
_COMPARISONS = f"{__package__}._torch_comparisons"


class Filled(NamedTuple):
    """A number that no parameter can hold. A call makes an array of it."""

    value: complex
    code: int


class Expression:
    """Always within the limits of one C call. What would exceed them is a *part*: an Expression in an array's place.

    `_kind` is that of its arrays, and `_like` one of them. With no array the kind is None, and `_like` is None or names
    the device to use if the expression meets no other. `_maps` and `_sources` are at least what the library will count.
    """

    __slots__ = ("_arrays", "_code", "_kind", "_like", "_maps", "_shape", "_sources", "_steps")

    def __init__(
        self,
        shape: Shape,
        code: int,
        steps: Steps,
        arrays: tuple[Any, ...],
        kind: Kind | None,
        like: Array,
        maps: int,
        sources: int,
    ) -> None:
        self._shape, self._code, self._steps, self._arrays = shape, code, steps, arrays
        self._kind, self._like, self._maps, self._sources = kind, like, maps, sources
        if is_traced() or ("torch._dynamo" in sys.modules and _COMPARISONS not in sys.modules):
            from . import _torch_comparisons  # noqa: F401  an import is all that a trace really runs


def is_pending(x: Any) -> bool:
    """For an item of `_arrays`."""
    return isinstance(x, (Expression, Filled))


def as_part(x: E) -> E:
    """The same value, evaluated by a call of its own."""
    if not x._maps:
        return x
    return type(x)(x._shape, x._code, (READ, x._code, 0, 0), (x,), x._kind, x._like, 0, 1)


def as_operand(x: E) -> E:
    """A CONSTANT that costs no map, for a built-in one that computes in its type."""
    return type(x)((), x._code, (NUMBER, *x._steps[1:]), (), None, None, 0, 0)


def join(cls: type[E], shape: Shape, code: int, arguments: Sequence[E], last: Steps, maps: int, sources: int) -> E:
    """Follows arguments of one kind with steps that cost so many maps and sources."""
    steps: Steps = ()
    arrays: tuple[Any, ...] = ()
    kind, like, all_maps, all_sources = None, None, maps, sources
    for x in arguments:
        steps, arrays = steps + x._steps, arrays + x._arrays
        all_maps, all_sources = all_maps + x._maps, all_sources + x._sources
        if kind is None and (like is None or x._kind is not None):
            kind, like = x._kind, x._like
    if all_maps <= MOST_MAPS and all_sources <= MOST_SOURCES:
        return cls(shape, code, steps + last, arrays, kind, like, all_maps, all_sources)
    costs = [x._maps if all_maps > MOST_MAPS else x._sources for x in arguments]
    largest = arguments[costs.index(max(costs))]
    return join(cls, shape, code, [as_part(x) if x is largest else x for x in arguments], last, maps, sources)


def kind_among(given: Sequence[Any]) -> tuple[Kind, Array]:
    """As `common_kind`. Only if there is no array does the `like` of an Expression count."""
    arrays: list[Array] = []
    others: list[Array] = []
    for x in given:
        if not isinstance(x, Expression):
            if not isinstance(x, (int, float, complex, list, tuple)):
                arrays.append(x)
        elif x._like is not None:
            (others if x._kind is None else arrays).append(x._like)
    return common_kind(arrays or others[:1] or [None])


def moved(x: E, kind: Kind, like: Array) -> E:
    """With its arrays adopted by `kind`. If they are of another, that is NumPy."""
    if x._kind is None or x._kind is kind:
        return x
    if kind.default_type(I64) != I64:  # adopting may narrow an array, and the steps rely on its type
        x, code = as_part(x), kind.default_type(x._code)
        x = type(x)(x._shape, code, (READ, code, 0, 0), x._arrays, x._kind, x._like, 0, 1)
    arrays = tuple([item if is_pending(item) else kind.adopt(item, like) for item in x._arrays])
    return type(x)(x._shape, x._code, x._steps, arrays, kind, like, x._maps, x._sources)
