"""From a public function's arguments to a call, and a memory of that for the next call with the same ones.

On small arrays, working out the result's shape and type takes longer than the operation.
"""

import operator
import sys
from collections.abc import Callable
from typing import Any

from . import _core
from ._arguments import take_all
from ._dispatch import kinds
from ._kind import Plan
from ._types import Array

_MOST_REMEMBERED = 1024

_remembered: dict[tuple[Any, ...], Any] = {}
_modules = sys.modules


def _are_same(these: tuple[Array, ...], those: tuple[Array, ...]) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))


def _key_of_tensors(
    planner: object, arrays: tuple[Array, ...], out: Array | None, options: tuple[Any, ...], tag: object
) -> tuple[Any, ...]:
    """Empty unless the call is on PyTorch's tensors, and can be a key. `_core.repeat` makes the keys for NumPy."""
    if getattr(kinds.get(type(arrays[0])), "name", None) != "PyTorch":
        return ()
    key: tuple[Any, ...] = (planner, options, tag, out is None)
    try:
        for x in arrays if out is None else (*arrays, out):
            key += (x.dtype, x.shape)
        hash(key)
    except (AttributeError, TypeError, RuntimeError):  # a list, or a tensor without a plain shape
        return ()
    return key


def perform(
    planner: Callable[..., Plan], arrays: tuple[Array, ...], out: Array | None, options: tuple[Any, ...], tag: object
) -> Array:
    """Runs what `planner(kind, arrays, out, *options)` asks for.

    Options that are equal must give the same plan if their `tag` is equal too, and a tag of None is never remembered.
    So the tag tells apart what Python calls equal, such as 1 and True.
    """
    key: tuple[Any, ...] = ()
    # A trace that touched the memory would be compiled again whenever that grows.
    if tag is not None and not ("torch.compiler" in _modules and _modules["torch.compiler"].is_dynamo_compiling()):
        answer = _core.repeat(_remembered, planner, arrays, out, options, tag)
        if type(answer) is tuple:
            key = answer
        elif answer is not None:
            return answer
        else:
            key = _key_of_tensors(planner, arrays, out, options, tag)
            known = _remembered.get(key)
            result = None if known is None else known(arrays, out)
            if result is not None:
                return result

    kind, adopted = take_all(arrays, out)
    operation, inputs, parameters, shape, code = plan = planner(kind, adopted, out, *options)
    result = kind.call(operation, inputs, parameters, shape, code, adopted[0], out)
    if key and _are_same(adopted, arrays) and (not inputs or _are_same(inputs, arrays)):
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        _remembered[key] = kind.remember(plan)
    return result
