"""From a public function's arguments to a call, and a memory of that for the next call with the same ones.

On small arrays, working out the result's shape and type takes longer than the operation.
"""

import operator
import sys
from collections.abc import Callable
from typing import Any

from ._arguments import take_all
from ._kind import Kind, Plan
from ._types import Array

_MOST_REMEMBERED = 1024

_remembered: dict[tuple[Any, ...], tuple[Kind, Plan]] = {}
_modules = sys.modules


def _are_same(these: tuple[Array, ...], those: tuple[Array, ...]) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))


def perform(
    planner: Callable[..., Plan], arrays: tuple[Array, ...], out: Array | None, options: tuple[Any, ...], tag: object
) -> Array:
    """Runs what `planner(kind, arrays, out, *options)` asks for.

    Options that are equal must give the same plan if their `tag` is equal too, and a tag of None is never remembered.
    So the tag tells apart what Python calls equal, such as 1 and True.
    """
    key = None
    # A trace that touched the memory would be compiled again whenever that grows.
    if tag is not None and not ("torch.compiler" in _modules and _modules["torch.compiler"].is_dynamo_compiling()):
        try:
            x = arrays[0]
            key = (planner, options, tag, out is None, type(x), x.dtype, x.shape)
            for x in arrays[1:] if out is None else (*arrays[1:], out):
                key += (type(x), x.dtype, x.shape)
            known = _remembered.get(key)
        except (AttributeError, TypeError, RuntimeError):  # not an array with a plain shape, or a list as an option
            key = known = None
        if known is not None:
            result = known[0].repeat(known[1], arrays, out)
            if result is not None:
                return result

    kind, adopted = take_all(arrays, out)
    operation, inputs, parameters, shape, code = plan = planner(kind, adopted, out, *options)
    result = kind.call(operation, inputs, parameters, shape, code, adopted[0], out)
    if key is not None and kind.repeats and _are_same(adopted, arrays) and (not inputs or _are_same(inputs, arrays)):
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        _remembered[key] = (kind, (operation, (None,) * len(inputs), *plan[2:]))  # holds no array
    return result
