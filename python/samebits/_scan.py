"""Running sums, and the same with any other operator."""

from ._arguments import check_axis
from ._defined import perform_with
from ._kind import Kind, Plan
from ._operations import EXCLUSIVE, INCLUDE_INITIAL, REVERSE, SCAN
from ._operators import Op, combined_type, number_of
from ._planning import perform
from ._types import Array, DType


def plan_scan(
    kind: Kind,
    arrays: tuple[Array, ...],
    out: Array | None,
    op: Op,
    axis: int | None,
    exclusive: bool,
    reverse: bool,
    include_initial: bool,
    dtype: DType,
) -> Plan:
    (x,) = arrays
    operator = number_of(op)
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
    return Plan(SCAN, (x,), (axis, operator, flags), ((shape, combined_type(kind, x, op, dtype, shape, out)),))


def scan(
    x: Array,
    op: Op,
    axis: int | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    include_initial: bool = False,
    dtype: DType = None,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """The running results along an axis, or of the flattened array. `op` is as in `reduce`.

    Element i has the bits of `reduce(x[:i + 1], op)`. `exclusive` shifts the results by one, after the empty result;
    `include_initial` gives that and all the others. Sums and products of integers are 64 bits wide unless `dtype` or
    `out` says otherwise. `out` may be `x`. Only the first `length` entries of axis 0 are scanned.

    >>> sb.scan([3, 1, 4, 1, 5], "max")
    array([3, 3, 4, 4, 5])
    """
    options = op, axis, exclusive, reverse, include_initial, dtype
    return perform_with(op, plan_scan, {"x": x}, out, options, type(axis), length)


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
    return perform(plan_scan, (x,), out, ("sum", axis, exclusive, reverse, include_initial, dtype), type(axis), length)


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
    return perform(plan_scan, (x,), out, ("prod", axis, exclusive, reverse, include_initial, dtype), type(axis), length)


def logcumsumexp(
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
    """`scan` with "logsumexp".

    >>> sb.logcumsumexp([0.0, 0.0, 1000.0]).round(3).tolist()
    [0.0, 0.693, 1000.0]
    """
    options = "logsumexp", axis, exclusive, reverse, include_initial, dtype
    return perform(plan_scan, (x,), out, options, type(axis), length)
