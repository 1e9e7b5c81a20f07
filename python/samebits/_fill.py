"""Filling and converting."""

import sys

from ._arguments import result_type
from ._dispatch import is_traced, kind_of
from ._expression import Expression
from ._kind import Kind, Plan, plan_copy
from ._planning import perform
from ._shipping import is_dry_run
from ._types import BOOL, LIMITS, NAMES, Array, DType

_LARGEST_FLOAT = int(sys.float_info.max)


def _plan_astype(kind: Kind, arrays: tuple[Array, ...], out: Array | None, dtype: DType) -> Plan:
    (x,) = arrays
    shape = kind.shape_of(x)
    return plan_copy(x, shape, result_type(kind, kind.type_of(x), dtype, shape, out))


def astype(x: Array, dtype: DType, *, out: Array | None = None) -> Array:
    """A copy in another type: to nearest even, or to an integer toward zero, saturating, with NaN as 0.

    >>> sb.astype([1.9, -1.9, 1e9, float("nan")], "int8")
    array([  1,  -1, 127,   0], dtype=int8)
    """
    return perform(_plan_astype, (x,), out, (dtype,), True)


def _check_fits(number: complex, code: int) -> None:
    if isinstance(number, int) and not is_traced() and abs(number) > _LARGEST_FLOAT:
        raise ValueError(f"{NAMES[code]} cannot hold an integer of {number.bit_length()} bits")
    if code in LIMITS and code != BOOL and not isinstance(number, complex):
        lowest, highest = LIMITS[code]
        if not (lowest <= number <= highest and number == int(number)):
            raise ValueError(f"{NAMES[code]} cannot hold {number}")


def _check_array_fits(kind: Kind, value: Array, code: int) -> None:
    if kind.shape_of(value):
        raise ValueError(f"the value has shape {kind.shape_of(value)}, but must be a number or have rank 0")
    if code not in LIMITS or code == BOOL:
        return
    own = kind.type_of(value)
    if own in LIMITS and LIMITS[code][0] <= LIMITS[own][0] and LIMITS[own][1] <= LIMITS[code][1]:
        return
    number = kind.number_in(value)
    if number is None:
        raise TypeError(
            f"a value of type {NAMES[own]} may not fit in {NAMES[code]}, and this one cannot be read without waiting; "
            "convert it with astype first"
        )
    if not is_dry_run():  # where the value may be a result, with any content
        _check_fits(number, code)


def check_host_value(value: Array, code: int) -> None:
    """For a number, or a NumPy array of rank 0."""
    if isinstance(value, (int, float, complex)):
        _check_fits(value, code)
    else:
        from ._numpy import NUMPY, as_host_array

        _check_array_fits(NUMPY, as_host_array(value), code)


def _plan_fill(kind: Kind, arrays: tuple[Array, ...], out: Array | None, value: Array, dtype: DType) -> Plan:
    """The value is the second array, if there is one."""
    shape = kind.shape_of(arrays[0])
    code = result_type(kind, kind.type_of(arrays[0]), dtype, shape, out)
    if arrays[1:]:
        value = kind.evaluated(arrays[1])
        _check_array_fits(kind, value, code)
        return plan_copy(value, shape, code)
    check_host_value(value, code)
    return kind.plan_fill(value, shape, code, arrays[0], out)


def _fill(like: Array, value: Array, dtype: DType, out: Array | None) -> Array:
    if is_traced():  # a trace makes tensors of NumPy's values, and may make symbols of numbers
        from_host, tag = isinstance(value, (int, float, complex)), None
    elif type(value) is int or (type(value) is float and value == value):
        from_host, tag = True, (type(value), value or str(value))  # the two zeros are equal
    else:
        from_host, tag = kind_of(value).name == "NumPy" and not isinstance(value, Expression), None
    return perform(_plan_fill, (like,) if from_host else (like, value), out, (value, dtype), tag)


def fill(out: Array, value: Array) -> Array:
    """Sets every element of `out`, and returns it. An integer type must hold the value exactly.

    The value is a number, or an array of rank 0, which on a GPU is read there.

    >>> sb.fill(np.empty(2, np.int64), 2**60 + 1)
    array([1152921504606846977, 1152921504606846977])
    """
    return _fill(out, value, None, out)


def full_like(x: Array, fill_value: Array, *, dtype: DType = None, out: Array | None = None) -> Array:
    """A new array of the shape, kind and device of `x`, filled as by `fill`.

    >>> sb.full_like([1, 2, 3], 0.5, dtype="float32")
    array([0.5, 0.5, 0.5], dtype=float32)
    """
    return _fill(x, fill_value, dtype, out)
