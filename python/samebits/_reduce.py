"""Reductions over axes, and the sum of several arrays."""

from collections.abc import Iterable

from ._arguments import Axes, check_axes, result_type, tag_of
from ._defined import perform_with
from ._kind import Kind, Plan
from ._operations import ADD_N, ARGMAX, ARGMIN, REDUCE
from ._operators import Op, combined_type, number_of
from ._planning import perform
from ._types import I64, NAMES, Array, DType, Shape

_MOST_REMEMBERED_INPUTS = 64  # a key's cost grows with the square of this


def _reduced(shape: Shape, axis: Axes, keepdims: bool) -> tuple[tuple[int, ...], Shape]:
    """The axes, and the shape of the result."""
    axes = check_axes(axis, len(shape))
    if keepdims:
        return axes, tuple([1 if a in axes else length for a, length in enumerate(shape)])
    return axes, () if len(axes) == len(shape) else tuple([n for a, n in enumerate(shape) if a not in axes])


def plan_reduce(
    kind: Kind, arrays: tuple[Array, ...], out: Array | None, op: Op, axis: Axes, keepdims: bool, dtype: DType
) -> Plan:
    (x,) = arrays
    operator = number_of(op)
    axes, shape = _reduced(kind.shape_of(x), axis, keepdims)
    return Plan(REDUCE, (x,), (operator, *axes), ((shape, combined_type(kind, x, op, dtype, shape, out)),))


def reduce(
    x: Array,
    op: Op,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """The "sum", "prod", "min", "max", "and", "or", "xor" or "logsumexp", or an Operator, over some axes or over all.

    No elements give the identity, such as 0, 1, or the type's highest or lowest value.
    Sums and products of integers are 64 bits wide unless `dtype` or `out` says otherwise; float16 and bfloat16 are
    combined as float32. Only the first `length` entries of axis 0 count.

    >>> sb.reduce([[1, 5], [7, 2]], "max", axis=1)
    array([5, 7])
    """
    return perform_with(op, plan_reduce, {"x": x}, out, (op, axis, keepdims, dtype), tag_of(axis), length)


def sum(
    x: Array,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`reduce` with "sum".

    >>> sb.sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
    """
    return perform(plan_reduce, (x,), out, ("sum", axis, keepdims, dtype), tag_of(axis), length)


def prod(
    x: Array,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`reduce` with "prod".

    >>> sb.prod([2, 3, 4])
    array(24)
    """
    return perform(plan_reduce, (x,), out, ("prod", axis, keepdims, dtype), tag_of(axis), length)


def min(
    x: Array,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`reduce` with "min". A NaN wins, and -0 is below +0.

    >>> sb.min([0.0, -0.0, 1.0])
    array(-0.)
    """
    return perform(plan_reduce, (x,), out, ("min", axis, keepdims, dtype), tag_of(axis), length)


def max(
    x: Array,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`reduce` with "max". A NaN wins, and +0 is above -0.

    >>> sb.max([[1, 5], [7, 2]], axis=-1, keepdims=True).tolist()
    [[5], [7]]
    """
    return perform(plan_reduce, (x,), out, ("max", axis, keepdims, dtype), tag_of(axis), length)


def logsumexp(
    x: Array,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`reduce` with "logsumexp": log(sum(exp(x))), which overflows only if the result does. No elements give -inf.

    >>> sb.logsumexp([1000.0, 1000.0, -np.inf]).round(3).item()
    1000.693
    """
    return perform(plan_reduce, (x,), out, ("logsumexp", axis, keepdims, dtype), tag_of(axis), length)


def _plan_best(
    kind: Kind, arrays: tuple[Array, ...], out: Array | None, operation: int, axis: Axes, keepdims: bool
) -> Plan:
    axes, shape = _reduced(kind.shape_of(arrays[0]), axis, keepdims)
    return Plan(operation, arrays, axes, ((shape, result_type(kind, I64, None, shape, out)),))


def argmin(
    x: Array, axis: Axes = None, *, keepdims: bool = False, length: Array | None = None, out: Array | None = None
) -> Array:
    """The position of the first NaN, or else of the first least element; over several axes, in row-major order.

    >>> sb.argmin([4, 1, 7, 1])
    array(1)
    """
    return perform(_plan_best, (x,), out, (ARGMIN, axis, keepdims), tag_of(axis), length)


def argmax(
    x: Array, axis: Axes = None, *, keepdims: bool = False, length: Array | None = None, out: Array | None = None
) -> Array:
    """The position of the first NaN, or else of the first greatest element; over several axes, in row-major order.

    >>> sb.argmax([[4, 7, 7], [9, 0, 1]], axis=1)
    array([1, 0])
    """
    return perform(_plan_best, (x,), out, (ARGMAX, axis, keepdims), tag_of(axis), length)


def plan_add_n(kind: Kind, arrays: tuple[Array, ...], out: Array | None, dtype: DType) -> Plan:
    shape, code = kind.shape_of(arrays[0]), kind.type_of(arrays[0])
    for x in arrays[1:]:
        if kind.shape_of(x) != shape:
            raise ValueError(f"the inputs have shapes {shape} and {kind.shape_of(x)}, but must have one shape")
        if dtype is None and out is None and kind.type_of(x) != code:
            raise TypeError(f"inputs of several types ({NAMES[code]} and {NAMES[kind.type_of(x)]}) need dtype=")
    return Plan(ADD_N, arrays, (), ((shape, result_type(kind, code, dtype, shape, out)),))


def add_n(inputs: Iterable[Array], *, dtype: DType = None, out: Array | None = None) -> Array:
    """The sum of arrays of one shape, each read once. Inputs of several types need `dtype` or `out`.

    To accumulate, pass `out` as one of the inputs too.

    >>> sb.add_n([[1, 2], [10, 20], [100, 200]])
    array([111, 222])
    """
    given = tuple(inputs)
    if not given:
        raise ValueError("inputs is empty, but add_n needs at least one array")
    return perform(plan_add_n, given, out, (dtype,), len(given) <= _MOST_REMEMBERED_INPUTS or None)
