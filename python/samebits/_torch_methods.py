"""`tensor * lazy` and the like. torch.compile tries no reflected method, and asks `__torch_function__` instead."""

from collections.abc import Callable, Sequence
from typing import Any

# For each method that PyTorch's operators call, that of the other operand which gives the same result.
_OF_THE_OTHER = {
    **{name: f"__r{name}__" for name in ("add", "sub", "mul")},
    **{f"__{name}__": f"__r{name}__" for name in ("floordiv", "lshift", "rshift", "and", "or", "xor")},
    **{f"__r{name}__": f"__{name}__" for name in ("sub", "floordiv", "mod", "lshift", "rshift")},
    **{f"bitwise_{name}": f"__r{name}__" for name in ("and", "or", "xor")},
    **{"div": "__rtruediv__", "__rdiv__": "__truediv__", "remainder": "__rmod__"},
    **{"eq": "__eq__", "__eq__": "__eq__", "ne": "__ne__"},
    **{"lt": "__gt__", "le": "__ge__", "gt": "__lt__", "ge": "__le__"},
}
_IN_PLACE = ("add_", "sub_", "mul_", "div_", "floor_divide_", "remainder_")
_IN_PLACE_ON_BITS = ("__iand__", "__ior__", "__ixor__", "__ilshift__", "__irshift__")


def reflect(cls: type, function: Callable[..., Any], arguments: Sequence[Any], keywords: dict[str, Any] | None) -> Any:
    name = function.__name__
    if name in _IN_PLACE or name in _IN_PLACE_ON_BITS:  # after a TypeError, Python would bind the name to a Lazy
        raise RuntimeError("a Lazy cannot update a tensor in place; write sb.evaluate(x + lazy, out=x)")
    if keywords or len(arguments) != 2 or not isinstance(arguments[1], cls) or name not in _OF_THE_OTHER:
        return NotImplemented
    return getattr(arguments[1], _OF_THE_OTHER[name])(arguments[0])
