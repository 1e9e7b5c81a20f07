"""A user's map as a step of a Lazy."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ._definitions import define
from ._expression import join
from ._lazy import Lazy, constant, take
from ._promotion import broadcast, name_of, promote_with_number, type_of_number
from ._steps import SHAPE
from ._types import C64, C128, F16, I8, I64, Array


class Defined(NamedTuple):
    """A user's map. Types are numbers of sb_dtype, and as in _structs.py for a struct."""

    function: int  # from _steps.add_definition, which takes the way to its sb_function on each kind of device
    arguments: tuple[int, ...]
    result: int
    sees_position: bool  # True whenever the library would say so


def define_map(body: str, result: int, arguments: tuple[int, ...]) -> Defined:
    """To the library, a generator is a map of one integer."""
    return Defined(define(body, (result, *(arguments or (I64,)))), arguments, result, "position" in body)


def _as_argument(x: Any, code: int, name: str) -> Lazy:
    if not isinstance(x, Lazy):
        if promote_with_number(code, type_of_number(x)) != code:
            raise TypeError(f"{name} is {x!r}, but the map takes {name_of(code)}")
        return constant(x, code)
    if x._code != code and (max(x._code, code) > C128 or _loses_its_class(x._code, code)):
        raise TypeError(f"{name} has type {name_of(x._code)}, but the map takes {name_of(code)}")
    return x


def _loses_its_class(code: int, wanted: int) -> bool:
    return wanted < C64 <= code or I8 <= wanted < F16 <= code


def apply_defined(
    defined: Defined,
    given: Sequence[Array],
    parameters: tuple[Any, ...] = (),
    *,
    names: Sequence[str] = "xabc",
    over: Lazy | None = None,
) -> Lazy:
    """A Lazy of a user's map over arrays, numbers and other Lazy, one for each of its arguments, broadcast together.

    `parameters` is up to four words of sb_parameters: an int for `integers[k]` or a float for `reals[k]`. Nothing is
    compiled here, and torch.compile can trace this; the function's value is asked for when the call runs, or when JAX
    lowers it. A map with no arguments has the shape and the device of `over`.
    """
    _, taken = take(given)
    own = [_as_argument(x, defined.arguments[k], names[k]) for k, x in enumerate(taken)]
    shape, code = broadcast([() if over is None else over._shape, *[x._shape for x in own]]), defined.result
    steps = (defined.function, code, len(own), len(parameters), *parameters)
    if over is not None:
        return Lazy(shape, code, (*steps, SHAPE, code, 1, len(shape), *shape), (), None, over._like, 2, 1)
    if defined.sees_position:
        return join(Lazy, shape, code, own, (*steps, SHAPE, code, 1, len(shape), *shape), 2, 1)
    return join(Lazy, shape, code, own, steps, 1, 0)
