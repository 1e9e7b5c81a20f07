"""Structs as users see them: a dict of arrays by field, which maps zip on the way in, and views on the way out."""

from collections.abc import Callable, Mapping
from typing import Any

from ._defined_maps import Defined, apply_defined, define_map
from ._expression import Expression
from ._fusing import kind_of_call
from ._kind import Kind, Plan, plan_copy
from ._lazy import Lazy, over_carrier
from ._length import with_length
from ._structs import STRUCTS, is_struct
from ._types import BOOL, C64, Array

Zip = tuple[tuple[Defined, tuple[str, ...]], ...]  # maps in turn, each with the fields that it adds


def zip_for(code: int) -> Zip:
    """Empty for a number's type. A map has four arguments, so a longer struct takes several."""
    fields, maps = STRUCTS[code].fields if is_struct(code) else (), list[tuple[Defined, tuple[str, ...]]]()
    while fields:
        letters = "abc" if maps else "xabc"
        own, fields = fields[: len(letters)], fields[len(letters) :]
        moves = "".join([f"both.{field.name} = {letter}; " for field, letter in zip(own, letters, strict=False)])
        body = f"Result both = {'x' if maps else '{0}'}; {moves}return both;"
        arguments = (*([code] if maps else []), *[field.code for field in own])
        maps.append((define_map(body, code, arguments), tuple([field.name for field in own])))
    return tuple(maps)


def zipped(name: str, given: Any, code: int, maps: Zip) -> Any:
    """`given` as it is if the type is a number's, and otherwise as a Lazy of that struct."""
    if not maps or (isinstance(given, Lazy) and given._code == code):
        return given
    names = [field for _, fields in maps for field in fields]
    if not isinstance(given, Mapping):
        found = f"is {given!r}" if isinstance(given, Lazy) else f"is of type {type(given).__name__}"
        raise TypeError(f"{name} {found}, but must be a dict with the keys {names}, or a Lazy of that struct")
    if set(given) != set(names):
        raise ValueError(f"{name} has the keys {list(given)}, but the struct has the fields {names}")
    so_far: list[Any] = []
    for defined, fields in maps:
        roles = [name] * len(so_far) + [f"{name}[{field!r}]" for field in fields]
        so_far = [apply_defined(defined, so_far + [given[field] for field in fields], names=roles)]
    return so_far[0]


def unzipped(kind: Kind, carrier: Array, code: int) -> dict[str, Array]:
    struct, found = STRUCTS[code], {}
    for field in struct.fields:
        is_whole = field.code == struct.carrier
        if kind.has_views and (is_whole or BOOL < field.code < C64):
            numbers = carrier if is_whole else carrier.view(kind.dtype_of(field.code))
            found[field.name] = numbers[..., field.offset // field.size]
        else:
            picking = define_map(f"return x.{field.name};", field.code, (code,))
            picked = apply_defined(picking, [over_carrier(carrier, code)])
            found[field.name] = kind.evaluated(kind.adopt(picked, carrier))
    return found


def perform_on_structs(
    planner: Callable[..., Plan], arrays: tuple[Array, ...], options: tuple[Any, ...], length: Array | None
) -> dict[str, Array]:
    """As `perform`, for a call with a Lazy of structs, and one result of that type."""
    if length is not None:
        planner, arrays, options = with_length(planner, arrays, options, length)
    kind, like = kind_of_call(arrays)
    adopted = tuple([kind.adopt(x, like) for x in arrays])
    plan = planner(kind, adopted, None, *options)
    return unzipped(kind, kind.call(plan, adopted[0])[0], plan.results[0][1])


def _plan_evaluate(kind: Kind, arrays: tuple[Expression], out: None) -> Plan:
    return plan_copy(arrays[0], arrays[0]._shape, arrays[0]._code)


def evaluate_structs(x: Expression, out: Array | None) -> dict[str, Array]:
    refuse_out(out)
    return perform_on_structs(_plan_evaluate, (x,), (), None)


def refuse_out(out: Array | None) -> None:
    if out is not None:
        raise TypeError("out is given, but structs come back only as a dict of new arrays")
