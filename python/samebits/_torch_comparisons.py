"""Importing this makes torch.compile ask a Lazy how it compares with a symbolic number.

Left alone, it takes `lazy == n` for False, and `tensor * (lazy == n)` then never reaches our code. It has no public way
to say otherwise, so the one method that decides this is wrapped. Other operands go to it as before.
"""

from typing import Any

from torch._dynamo.variables import BuiltinVariable, UserDefinedObjectVariable

from ._expression import Expression

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}

_builtins: Any = BuiltinVariable
_original: Any = getattr(_builtins, "_comparison_with_symnode", None)


def _compare(self: Any, tx: Any, left: Any, right: Any) -> Any:
    name = self.fn.__name__
    if name in _MIRRORED:
        for own, other, method in ((left, right, name), (right, left, _MIRRORED[name])):
            if isinstance(own, UserDefinedObjectVariable) and isinstance(own.value, Expression):
                return own.call_method(tx, f"__{method}__", [other], {})
    return _original(self, tx, left, right)


if _original and hasattr(_builtins, "_binop_handlers") and hasattr(_builtins, "call_function_handler_cache"):
    _builtins._comparison_with_symnode = _compare
    _builtins._binop_handlers.cache_clear()  # both hold the method that was there
    _builtins.call_function_handler_cache.clear()
