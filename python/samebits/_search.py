"""Searching sorted rows."""

from ._arguments import choose, result_type
from ._dispatch import kind_of
from ._exact import as_array, common_type, numbers_in
from ._fusing import kind_of_call
from ._kind import Kind, Plan
from ._operations import SEARCHSORTED, SIDES
from ._planning import perform
from ._types import F64, I64, Array


def _plan_search(kind: Kind, arrays: tuple[Array, ...], out: Array | None, side: str) -> Plan:
    parameters = (choose("side", side, SIDES),)
    source, shape = kind.shape_of(arrays[0]), kind.shape_of(arrays[1])
    if len(source) != 1 and not (source and len(shape) == len(source) and shape[:-1] == source[:-1]):
        raise ValueError(
            f"rows has shape {source} and queries {shape}, but rows must be a vector, or the two must agree on all "
            "axes but the last"
        )
    code = common_type(kind, [kind.type_of(x) for x in arrays], ())
    inputs = tuple([kind.convert(x, code) for x in arrays])
    return Plan(SEARCHSORTED, inputs, parameters, ((shape, result_type(kind, I64, None, shape, out)),))


def _is_host_float64(x: Array) -> bool:
    return kind_of(x).name == "NumPy" and getattr(x, "size", 0) > 0 and x.dtype.name == "float64"


def _with_literals(given: tuple[Array, ...], others: list[Array]) -> tuple[Array, ...]:
    """Python's numbers have no type, so they take the other array's if that holds them."""
    kind, like = kind_of_call((*given, *others))
    if kind.default_type(F64) != F64:  # `adopt` would round them
        given = tuple([x.tolist() if _is_host_float64(x) else x for x in given])
    found = [numbers_in(x) for x in given]
    arrays = [kind.adopt(x, like) if found[i] is None else x for i, x in enumerate(given)]
    codes = [kind.type_of(x) for i, x in enumerate(arrays) if found[i] is None]
    code = common_type(kind, codes, [value for values in found for value in values or ()])
    return tuple([x if found[i] is None else as_array(kind, x, code, like) for i, x in enumerate(arrays)])


def searchsorted(
    rows: Array, queries: Array, side: str = "left", *, length: Array | None = None, out: Array | None = None
) -> Array:
    """How many values of a sorted row are below each query, or with side "right" not above it. NaN is greatest.

    One row serves queries of any shape, and several rows each serve their own row of queries. Two types are converted
    to one that holds both exactly, or else refused. `length` cuts axis 0 of the queries.

    >>> sb.searchsorted([2, 4, 4, 9], [1, 4, 4.5], "right")
    array([0, 3, 3])
    """
    arrays: tuple[Array, ...] = rows, queries
    if type(rows) is not type(queries) or isinstance(rows, (list, tuple)):
        arrays = _with_literals(arrays, [x for x in (length, out) if x is not None])
    return perform(_plan_search, arrays, out, (side,), True, length)
