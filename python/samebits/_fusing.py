"""The kind of a call that has a Lazy. Planners see that as an array, and the framework's kind gets its steps."""

import math
from collections.abc import Sequence
from typing import Any

from ._dispatch import common_kind
from ._expression import Expression, Filled, is_pending, join, kind_among, moved
from ._kind import Kind, Plan, Results, plan_copy
from ._operations import FLATTEN
from ._steps import CONVERT, INPUT, READ, ROWS, SHAPE, SKIP, Steps, joined, split
from ._structs import STRUCTS, is_struct
from ._types import NAMES, Array, DType, Shape


def _parts_in_order(x: Expression) -> list[Expression]:
    """Each once, and after its own parts. A loop can nest them deeper than Python recurses."""
    order, seen, stack = [], set(), [(x, False)]
    while stack:
        part, is_expanded = stack.pop()
        if is_expanded:
            order.append(part)
        elif id(part) not in seen:
            seen.add(id(part))
            stack += [(part, True), *[(item, False) for item in part._arrays if isinstance(item, Expression)]]
    return order[:-1]


def carried(results: Results, kind: Kind) -> Results:
    ((shape, code),) = results
    for field in STRUCTS[code].fields:
        kind.code_of(NAMES[field.code])  # JAX may refuse its width
    return (((*shape, STRUCTS[code].width), STRUCTS[code].carrier),)


def refuse_structs(arrays: Sequence[Array]) -> None:
    for x in arrays:
        if isinstance(x, Expression) and is_struct(x._code):
            raise TypeError(f"an input is {x!r}, but structs go only to a Map, an Operator of their type, or evaluate")


def _with_steps(plan: Plan, kind: Kind, like: Array) -> Plan:
    """For inputs that are adopted."""
    steps: Steps = ()
    plain: Steps = ()
    arrays: tuple[Array, ...] = ()
    for x in plan.inputs:
        if isinstance(x, Expression):
            steps, plain = (*steps, *plain, *x._steps, INPUT, x._code, 1, len(x._shape), *x._shape), ()
            arrays += x._arrays
        else:
            plain += (READ, 0, 0, 0)
            arrays += (x,)
    placeholder = kind.placeholder(like) if steps and not arrays else None
    if placeholder is not None:
        steps, arrays = (*steps, SKIP, 0, 0, 0), (placeholder,)
    results = carried(plan.results, kind) if is_struct(plan.results[0][1]) else plan.results
    return Plan(plan[0], arrays, plan[2], results, plan[4], plan[5], plan[6], steps, plan[8])


class Fusing(Kind):
    """A Lazy that it has adopted has a map or is of structs, and has nothing but arrays of the framework's kind.

    A result of structs comes back as its carrier.
    """

    def __init__(self, own: Kind, like: Array) -> None:
        self.name, self.has_views, self._own, self._like = own.name, own.has_views, own, like

    def _filled_in(self, x: Expression, values: dict[int, Array]) -> Expression:
        own, arrays = self._own, []
        for item in x._arrays:
            if isinstance(item, Filled):
                arrays.append(own.scalar(item.value, own.default_type(item.code), self._like))
            else:
                arrays.append(own.adopt(values[id(item)], self._like) if isinstance(item, Expression) else item)
        return type(x)(x._shape, x._code, x._steps, tuple(arrays), own, self._like, x._maps, x._sources)

    def _with_parts_evaluated(self, x: Expression) -> Expression:
        values: dict[int, Array] = {}
        parts = _parts_in_order(x)
        last_use = {id(item): i for i, part in enumerate([*parts, x]) for item in part._arrays if is_pending(item)}
        for i, part in enumerate(parts):
            kind = self if part._kind is None or part._kind is self._own else Fusing(part._kind, part._like)
            values[id(part)] = kind.evaluated(kind._filled_in(part, values))
            values = {key: value for key, value in values.items() if last_use[key] > i}
        return self._filled_in(x, values)

    def adopt(self, x: Array, like: Array) -> Array:
        if not isinstance(x, Expression):
            return self._own.adopt(x, self._like)
        x = moved(x, self._own, self._like)
        if self._own.default_type(x._code) != x._code:
            return self.convert(x, self._own.default_type(x._code))
        if any([is_pending(item) for item in x._arrays]):
            x = self._with_parts_evaluated(x)
        if x._kind is None and self._like is not None:  # a later call may get this input alone
            x = self._filled_in(x, {})
        return x if x._maps or is_struct(x._code) else x._arrays[0]

    def type_of(self, x: Array) -> int:
        return x._code if isinstance(x, Expression) else self._own.type_of(x)

    def shape_of(self, x: Array) -> Shape:
        return x._shape if isinstance(x, Expression) else self._own.shape_of(x)

    def code_of(self, dtype: DType) -> int:
        return self._own.code_of(dtype)

    def dtype_of(self, code: int) -> DType:
        return self._own.dtype_of(code)

    def default_type(self, code: int) -> int:
        return self._own.default_type(code)

    def evaluated(self, x: Array) -> Array:
        if not isinstance(x, Expression):
            return x
        return self.call(plan_copy(x, x._shape, self.default_type(x._code)), x)[0]

    def convert(self, x: Array, code: int) -> Array:
        if not isinstance(x, Expression):
            return self._own.convert(x, code)
        return x if x._code == code else self.adopt(join(type(x), x._shape, code, [x], (CONVERT, code, 1, 0), 1, 0), x)

    def _flat_structs(self, x: Expression, flat: Shape) -> Expression:
        if self.has_views:
            carrier = self.evaluated(x).reshape(*flat, STRUCTS[x._code].width)
        else:
            carrier = self.call(Plan(FLATTEN, (x,), (), ((flat, x._code),)), x)[0]
        return type(x)(flat, x._code, (READ, x._code, 0, 0), (carrier,), self._own, self._like, 0, 1)

    def flatten(self, x: Array) -> Array:
        """An expression stays one if nothing in it is broadcast but numbers."""
        if not isinstance(x, Expression):
            return self._own.flatten(x)
        steps, flat = split(x._steps), (math.prod(x._shape),)
        shapes = [self.shape_of(item) for item in x._arrays] + [s.numbers for s in steps if s.function == SHAPE]
        is_plain = not any([s.function == ROWS or (s.function == READ and is_struct(s.code)) for s in steps])
        if not is_plain or any([shape not in (x._shape, ()) for shape in shapes]):
            return self._flat_structs(x, flat) if is_struct(x._code) else self._own.flatten(self.evaluated(x))
        steps = [s._replace(numbers=flat) if s.function == SHAPE and s.numbers else s for s in steps]
        arrays = tuple([self._own.flatten(item) if self.shape_of(item) else item for item in x._arrays])
        return type(x)(flat, x._code, joined(steps), arrays, x._kind, x._like, x._maps, x._sources)

    def number_in(self, x: Array) -> complex | None:
        return self._own.number_in(self.evaluated(x))

    def read(self, x: Array, remedy: str) -> Any:
        return self._own.read(self.evaluated(x), remedy)

    def plan_fill(self, value: Array, shape: Shape, code: int, like: Array, out: Array | None) -> Plan:
        return self._own.plan_fill(value, shape, code, self._like, out)

    def call(self, plan: Plan, like: Array, outs: tuple[Array, ...] = ()) -> tuple[Array, ...]:
        return self._own.call(_with_steps(plan, self._own, self._like), self._like, outs)


def kind_of_call(arrays: Sequence[Array]) -> tuple[Kind, Array]:
    """As `common_kind`, for arrays among which there may be a Lazy."""
    for x in arrays:
        if isinstance(x, Expression):
            kind, like = kind_among(arrays)
            return Fusing(kind, like), like
    return common_kind(arrays)
