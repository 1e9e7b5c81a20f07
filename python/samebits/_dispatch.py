"""Finds the kind of a call's arrays. A framework's module is imported only once one of its arrays is seen."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

from ._kind import Kind
from ._types import Array

_P = ParamSpec("_P")
_R = TypeVar("_R")

# Types whose kind is known.
kinds: dict[type, Kind] = {}
_modules = sys.modules


def _is_instance(x: Array, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(x, getattr(sys.modules[module], name, ()))


def _host_kind() -> Kind:
    from ._numpy import NUMPY

    return NUMPY


def _find_kind(x: Array) -> Kind:
    if _is_instance(x, "torch", "Tensor"):
        from ._torch import TORCH

        return TORCH
    if _is_instance(x, "jax", "Array") or _is_instance(x, "jax.core", "Tracer"):
        from ._jax import JAX

        return JAX
    if _is_instance(x, "cupy", "ndarray"):
        from ._cupy import CUPY

        return CUPY
    if _is_instance(x, "tensorflow", "Tensor") or _is_instance(x, "tensorflow", "Variable"):
        from ._tensorflow import TENSORFLOW

        return TENSORFLOW
    if hasattr(x, "__dlpack__") and not _is_instance(x, "numpy", "ndarray"):
        from ._dlpack import DLPACK

        return DLPACK
    return _host_kind()


def is_traced() -> bool:
    """Whether torch.compile is reading this code rather than running it."""
    return "torch.compiler" in _modules and _modules["torch.compiler"].is_dynamo_compiling()


def untraced(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Makes torch.compile break its graph and run the function as it is. Imports nothing of PyTorch."""

    @functools.wraps(function)
    def call(*arguments: _P.args, **options: _P.kwargs) -> _R:
        chosen: Callable[_P, _R] = _modules["torch.compiler"].disable(function) if is_traced() else function
        return chosen(*arguments, **options)

    return call


def kind_of(x: Array) -> Kind:
    if is_traced():  # a trace that touched `kinds` would be compiled again whenever that grows
        return _find_kind(x)
    kind = kinds.get(type(x))
    if kind is None:
        kind = kinds[type(x)] = _find_kind(x)
    return kind


def common_kind(arrays: Sequence[Array]) -> tuple[Kind, Array]:
    """The kind of a call, and its first array of that kind. NumPy's arrays, numbers and lists give way to any other."""
    like = arrays[0]
    kind = kind_of(like)
    for x in arrays:
        if type(x) is not type(like):
            other = kind_of(x)
            if kind.name == "NumPy":
                kind, like = other, x
            elif other is not kind and other.name != "NumPy":
                raise TypeError(f"the arrays are a mix of {kind.name} and {other.name}; convert them to one kind")
    return kind, like


def kinds_in_use() -> list[Kind]:
    # A compiled function leaves no mark in `kinds`.
    torch = getattr(sys.modules.get(f"{__package__}._torch"), "TORCH", None)
    return list({*kinds.values(), *([torch] if torch else [])})
