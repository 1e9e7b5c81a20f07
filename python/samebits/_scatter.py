"""Combining updates into the rows that indices name."""

from ._arguments import as_indices, choose, moved_type, take_all
from ._defined import Operator, perform_with
from ._fill import astype
from ._kind import Kind, Plan
from ._operations import ASSIGN, FROM_INPUT, INDEX_MODES, KEPT, OPERATORS, SCATTER, UNIQUE_INDICES
from ._operators import Op, check_defined_result, number_of
from ._planning import perform
from ._types import I8, LIMITS, U64, Array

_OPERATORS = {**OPERATORS, "assign": ASSIGN}


def _plan_scatter(kind: Kind, arrays: tuple[Array, ...], out: Array | None, op: Op, mode: str, is_unique: bool) -> Plan:
    """Into `out`, or else into a copy of a third array."""
    indices, updates, x = arrays if out is None else (*arrays, out)
    parameters = number_of(op, _OPERATORS), choose("mode", mode, INDEX_MODES), UNIQUE_INDICES if is_unique else 0
    shape, picks = kind.shape_of(x), kind.shape_of(indices)
    if not shape:
        raise ValueError("x has rank 0, but scatter needs an axis 0 to index")
    if kind.shape_of(updates) != picks + shape[1:]:
        raise ValueError(
            f"updates has shape {kind.shape_of(updates)}, but indices {picks} and x {shape} need {picks + shape[1:]}"
        )
    code = check_defined_result(op, kind.type_of(x), "x")
    loses_fractions = I8 <= code <= U64 and kind.type_of(updates) not in LIMITS
    # The library converts for the other operators, and an empty list has no type of its own.
    if (op == "assign" and not loses_fractions) or (loses_fractions and 0 in kind.shape_of(updates)):
        updates = kind.convert(updates, code)
    inputs = (as_indices(kind, "indices", indices, shape[0] if mode == "wrap" else 0), updates, *arrays[2:])
    start = FROM_INPUT + 2 if out is None else KEPT
    return Plan(SCATTER, inputs, parameters, ((shape, code),), starts=(start,))


def scatter(
    x: Array,
    indices: Array,
    updates: Array,
    op: Op = "sum",
    *,
    mode: str = "error",
    unique_indices: bool = False,
    length: Array | None = None,
    out: Array | None = None,
) -> Array:
    """A copy of `x` in which row `indices[i]` has been combined with `updates[i]`. With `out=x`, in place.

    `op` is as in `reduce`, or "assign". The updates of one row are combined in their order, and then join
    its old value; "assign" keeps the last. `mode` is as in `gather`, where "zero" drops the update. `unique_indices`
    promises that no row is named twice, which saves a sort. `length` cuts axis 0 of the indices.

    >>> sb.scatter([0, 0, 0], [1, 1, 2, 1], [5, 6, 7, 8])
    array([ 0, 19,  7])
    """
    options = op, mode, bool(unique_indices)
    if out is None or (isinstance(op, Operator) and op._zip):
        arrays = {"indices": indices, "updates": updates, "x": x}
        return perform_with(op, _plan_scatter, arrays, out, options, True, length)
    if out is x:
        return perform(_plan_scatter, (indices, updates), out, options, True, length)
    # Through a temporary, since a copy into `out` would come before the library's refusals, and might hit the updates.
    kind, (x,) = take_all((x,), (out,))
    moved_type(kind, x, kind.shape_of(x), out)
    return astype(perform(_plan_scatter, (indices, updates, x), None, options, True, length), None, out=out)
