"""Running sums, products, minima and maxima."""

from ._arguments import check_axis, choose, combined_type
from ._kind import Kind, Plan
from ._operations import EXCLUSIVE, INCLUDE_INITIAL, OPERATORS, REVERSE, SCAN
from ._planning import perform
from ._types import Array, DType


def _plan_scan(
    kind: Kind,
    arrays: tuple[Array, ...],
    out: Array | None,
    op: str,
    axis: int | None,
    exclusive: bool,
    reverse: bool,
    include_initial: bool,
    dtype: DType,
) -> Plan:
    (x,) = arrays
    operator = choose("op", op, OPERATORS)
    shape = kind.shape_of(x)
    if axis is not None:
        axis = check_axis(axis, len(shape))
    else:
        axis = 0
        if len(shape) != 1:
            x = kind.flatten(x)
            shape = kind.shape_of(x)
    flags = (EXCLUSIVE if exclusive else 0) | (REVERSE if reverse else 0)
    if include_initial:
        flags |= INCLUDE_INITIAL
        shape = (*shape[:axis], shape[axis] + 1, *shape[axis + 1 :])
    return Plan(SCAN, (x,), (axis, operator, flags), ((shape, combined_type(kind, x, operator, dtype, shape, out)),))


def scan(
    x: Array,
    op: str,
    axis: int | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    include_initial: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """The running "sum", "prod", "min" or "max" along an axis, or of the flattened array.

    Element i has the bits of `reduce(x[:i + 1], op)`. `exclusive` shifts the results by one, after the empty result;
    `include_initial` gives that and all the others. Sums and products of integers are 64 bits wide unless `dtype` or
    `out` says otherwise. `out` may be `x`. Only the first `length` entries of axis 0 are scanned.

    >>> sb.scan([3, 1, 4, 1, 5], "max")
    array([3, 3, 4, 4, 5])
    """
    return perform(_plan_scan, (x,), out, (op, axis, exclusive, reverse, include_initial, dtype), type(axis), length)


def cumsum(
    x: Array,
    axis: int | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    include_initial: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`scan` with "sum". Over values that are not negative it never falls, and stays flat across zeros.

    >>> sb.cumsum([2, 0, 3], include_initial=True)
    array([0, 2, 2, 5])
    """
    return perform(_plan_scan, (x,), out, ("sum", axis, exclusive, reverse, include_initial, dtype), type(axis), length)


def cumprod(
    x: Array,
    axis: int | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    include_initial: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """`scan` with "prod".

    >>> sb.cumprod([2, 3, 4], exclusive=True, reverse=True)
    array([12,  4,  1])
    """
    return perform(
        _plan_scan, (x,), out, ("prod", axis, exclusive, reverse, include_initial, dtype), type(axis), length
    )
