"""From a public function's arguments to a call, and a memory of that for the next call with the same ones.

On small arrays, working out the result's shape and type takes longer than the operation.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _core
from ._arguments import take_all
from ._dispatch import is_traced, kinds
from ._fusing import Fusing
from ._kind import Plan
from ._length import with_length
from ._types import I64, Array

_MOST_REMEMBERED = 1024

_remembered: dict[tuple[Any, ...], Any] = {}


class Outs(NamedTuple):
    """An `out` for several results."""

    arrays: tuple[Array, ...]


def as_outs(out: Sequence[Array] | None, *names: str) -> Outs | None:
    if out is None:
        return None
    if not (isinstance(out, (tuple, list)) and len(out) == len(names)):
        raise TypeError(f"out must be a tuple ({', '.join(names)})")
    return Outs(tuple(out))


def each_out(out: Array | Outs | None, count: int) -> tuple[Array | None, ...]:
    return out.arrays if isinstance(out, Outs) else (out,) * count


def _are_same(these: tuple[Array, ...], those: tuple[Array, ...]) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))


def _look_up_tensors(
    planner: object, arrays: tuple[Array, ...], out: Array | None, options: tuple[Any, ...], tag: object
) -> tuple[tuple[Any, ...], Any]:
    """A key, and what is remembered for it or None. The key is empty unless the call is on PyTorch's tensors, and can
    be one. `_core.repeat` makes the keys for NumPy."""
    if getattr(kinds.get(type(arrays[0])), "name", None) != "PyTorch":
        return (), None
    key: tuple[Any, ...] = (planner, options, tag, out is None)
    try:
        for x in arrays if out is None else (*arrays, out):
            key += (x.dtype, x.shape)
        return key, _remembered.get(key)
    except (AttributeError, TypeError, RuntimeError):  # a list, or a tensor without a plain shape
        return (), None


def _keep(key: tuple[Any, ...], memory: object) -> None:
    if len(_remembered) >= _MOST_REMEMBERED:
        _remembered.clear()
    _remembered[key] = memory


def _plan_with_lazy(
    planner: Callable[..., Plan],
    kind: Fusing,
    arrays: tuple[Array, ...],
    out: Array | None,
    options: tuple[Any, ...],
    tag: object,
) -> Plan:
    """A planner sees only a Lazy's shape and type, so one plan serves all expressions that share those."""
    if tag is None or isinstance(out, Outs) or is_traced():
        return planner(kind, arrays, out, *options)
    forms = tuple([(kind.shape_of(x), kind.type_of(x)) for x in (arrays if out is None else (*arrays, out))])
    key = (Fusing, planner, options, tag, len(arrays), forms, kind.name, kind.default_type(I64))
    try:
        known = _remembered.get(key)
    except TypeError:  # a list among the options, or a symbolic length
        return planner(kind, arrays, out, *options)
    if known is not None:
        return Plan(known[0], arrays, *known[1:])
    plan = planner(kind, arrays, out, *options)
    if _are_same(plan.inputs, arrays):
        _keep(key, (plan.operation, *plan[2:]))
    return plan


def perform(
    planner: Callable[..., Plan],
    arrays: tuple[Array, ...],
    out: Array | None,
    options: tuple[Any, ...],
    tag: object,
    length: Array | None = None,
) -> Any:
    """Runs what `planner(kind, arrays, out, *options)` asks for, and returns its result, or a tuple of several.

    Options that are equal must give the same plan if their `tag` is equal too, and a tag of None is never remembered.
    So the tag tells apart what Python calls equal, such as 1 and True.
    """
    if length is not None:
        planner, arrays, options = with_length(planner, arrays, options, length)
        tag = None if isinstance(length, int) else tag

    key: tuple[Any, ...] = ()
    if tag is not None and not is_traced():  # a trace that touched the memory would be compiled again as that grows
        answer = _core.repeat(_remembered, planner, arrays, out, options, tag)
        if type(answer) is list:
            (key,) = answer
        elif answer is not None:
            return answer
        else:
            key, known = _look_up_tensors(planner, arrays, out, options, tag)
            result = None if known is None else known(arrays, out)
            if result is not None:
                return result

    outs = () if out is None else out.arrays if isinstance(out, Outs) else (out,)
    kind, adopted = take_all(arrays, outs)
    if type(kind) is Fusing:
        key, plan = (), _plan_with_lazy(planner, kind, adopted, out, options, tag)
    else:
        plan = planner(kind, adopted, out, *options)
    results = kind.call(plan, adopted[0], outs)
    if key and _are_same(adopted, arrays) and (not plan.inputs or _are_same(plan.inputs, arrays)):
        _keep(key, kind.remember(plan))
    return results if len(results) > 1 else results[0]
