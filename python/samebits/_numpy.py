"""NumPy's arrays, and the numbers and lists that NumPy turns into them."""

import sys
from typing import Any

import numpy as np

from . import _core, _types
from ._kind import Kind, Plan, compute_edges, plan_copy
from ._types import BF16, C64, Array

# bfloat16 joins these when it is first met, since it comes from the package ml_dtypes.
_DTYPES: dict[int, np.dtype[Any]] = {code: np.dtype(name) for code, name in _types.NAMES.items() if code != BF16}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_COPY = plan_copy(None, (), 0)


def dtype_of(code: int) -> np.dtype[Any]:
    if code not in _DTYPES:
        try:
            import ml_dtypes
        except ImportError:
            raise TypeError("a NumPy array of bfloat16 needs the package ml_dtypes") from None
        _DTYPES[code] = np.dtype(ml_dtypes.bfloat16)
    return _DTYPES[code]


def _refuse_mask(x: Array, name: str) -> None:
    if "numpy.ma" in sys.modules and isinstance(x, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array, whose mask samebits would ignore; use its filled() or its data")
    if "numpy.ma" in sys.modules and isinstance(x, (list, tuple)) and not {int, float}.issuperset(map(type, x)):
        for item in x:
            _refuse_mask(item, "an item of a list")


def as_host_array(x: Array) -> Array:
    """`x` as a plain ndarray that DLPack can describe, copied only if it is big-endian or not aligned."""
    if type(x) is not np.ndarray:
        _refuse_mask(x, "an input")
        given, x = x, np.asarray(x)
        if x.dtype == object and not isinstance(given, (np.ndarray, list, tuple)):
            raise TypeError(
                f"samebits has no element type object, which is what NumPy makes of a {type(given).__name__}"
            )
    return x if _is_clean(x) else np.array(x, dtype_of(_types.code_of(x.dtype)), order="K")


def _is_clean(x: Array) -> bool:
    code = _CODES.get(x.dtype)
    if code is None:
        return bool(x.dtype.isnative and x.dtype.name == "bfloat16" and x.flags.aligned)
    # A complex counts as aligned to half its size, but DLPack's strides are whole elements.
    return bool(x.flags.aligned and (code < C64 or not any(stride % x.itemsize for stride in x.strides)))


def exported(x: Array) -> object:
    """What `_core` takes for a clean array. NumPy does not export bfloat16, so that travels as integers."""
    return x if x.dtype in _CODES else (x.view(np.uint16), BF16)


def encode(value: Array, code: int) -> tuple[int, int]:
    """A number converted to a type, as the parameters of FILL."""
    if type(value) is int and not -(1 << 63) <= value < 1 << 64:
        value = float(value)
    words = np.zeros(2, np.int64)
    element = words.view(np.uint16 if code == BF16 else _DTYPES[code])[0, ...]
    _core.run(_COPY, ((element, code),), (exported(as_host_array(value)),))
    return int(words[0]), int(words[1])


class NumPy(Kind):
    name = "NumPy"

    def adopt(self, x: Array, like: Array) -> Array:
        if type(x) is np.ndarray and _CODES.get(x.dtype, C64) < C64 and x.flags.aligned:
            return x
        return as_host_array(x)

    def check_output(self, out: Array) -> None:
        _refuse_mask(out, "out")
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out is of type {type(out).__name__}, but must be a mutable array")
        if not out.flags.writeable:
            raise ValueError("out is read-only, but must be an array that can be written")

    def type_of(self, x: Array) -> int:
        return _CODES.get(x.dtype) or _types.code_of(x.dtype)

    def number_in(self, x: Array) -> complex:
        return x.item()  # type: ignore[no-any-return]

    def read(self, x: Array, remedy: str) -> Any:
        return x.tolist()

    def even_edges(self, bins: int, low: float, high: float, like: Array) -> Array:
        return compute_edges(np.arange(bins + 1.0), low, high)

    def call(self, plan: Plan, like: Array, outs: tuple[Array, ...] = ()) -> tuple[Array, ...]:
        clean = [x if _is_clean(x) else as_host_array(x) for x in outs]
        new = [np.empty(shape, dtype_of(code)) for shape, code in plan.results[len(outs) :]]
        _core.run(plan, tuple(map(exported, clean + new)), tuple(map(exported, plan.inputs)))
        for out, result in zip(outs, clean, strict=True):
            if out is not result:
                out[...] = result
        return (*outs, *new)

    def remember(self, plan: Plan) -> object:
        """In the form that `_core.repeat` follows."""
        results: Any = tuple([(shape, dtype_of(code)) for shape, code in plan.results])
        return plan._replace(inputs=(), results=results), bool(plan.inputs), np.empty


NUMPY = NumPy()
