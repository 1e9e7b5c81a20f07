"""One call across ranks: what an engine provides for it, and how all ranks come to raise the same exception."""

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from . import _core
from ._dispatch import untraced
from ._kind import Kind

Function = Callable[..., Any]
Message = tuple[int, int, int, int]  # the peer, the address, the size in bytes, and the device as in _places.py


class Ranks(ABC):
    """An sb_group for the length of one call. src/group.c calls `join` and `exchange`, and reads two flags."""

    def __init__(self, rank: int, size: int) -> None:
        self.rank, self.size = rank, size
        self.reaches_device = False
        self.is_asking = False  # whether the operation only prepares the call's own
        self.is_awaited = True  # whether the other ranks wait for this one to begin an operation

    def join(self) -> tuple[int, int]:
        self.is_awaited = False
        return self.rank, self.size

    @abstractmethod
    def exchange(self, sends: Sequence[Message], receives: Sequence[Message]) -> None:
        """Returns when all are done. Those between two ranks match in order."""

    def reaches_device_of(self, kind: Kind) -> bool:
        """Whether `exchange` takes a GPU's memory, in the order of this kind's stream."""
        return False


def _call_together(ranks: Ranks, function: Function, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
    try:
        return function(ranks, *arguments, **options)
    except Exception as error:
        if not ranks.is_awaited:  # the library has agreed on it, or the engine has failed
            raise
        is_named = str(error) and isinstance(error, (ValueError, TypeError, IndexError, MemoryError, RuntimeError))
        reason = str(error) if is_named else f"{type(error).__name__}: {error}"
        _core.refuse(ranks, error, reason.encode(errors="replace"))


def bind(function: Function, module: str, keyword: str, open_ranks: Callable[[Any], Ranks]) -> Function:
    """A function of _collectives.py as the module has it: with one more keyword, from which it makes its Ranks."""

    @untraced
    @functools.wraps(function)
    def bound(*arguments: Any, **options: Any) -> Any:
        return _call_together(open_ranks(options.pop(keyword, None)), function, arguments, options)

    signature = inspect.signature(function)
    _, *own = signature.parameters.values()
    added = inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=None)
    vars(bound)["__signature__"] = signature.replace(parameters=[*own, added])
    bound.__module__ = module
    return bound
