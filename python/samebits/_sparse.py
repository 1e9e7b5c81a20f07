"""Conversions of sparse matrices, which are plain vectors of offsets, coordinates and values."""

from collections.abc import Sequence

from ._arguments import as_indices, as_size, moved_type, result_type, take_all
from ._counted import Sizing, perform_trimmed
from ._kind import Kind, Plan, Results
from ._operations import COO_TO_CSR, CSR_TO_COO, CSR_TRANSPOSE, KEPT, UNSET, ZEROS
from ._planning import Outs, as_outs, each_out, perform
from ._types import Array

_CSR = "offsets", "columns", "values"


def _as_shape(shape: Sequence[int]) -> tuple[int, int]:
    if not isinstance(shape, (tuple, list)) or len(shape) != 2:
        raise TypeError(f"shape is {shape!r}, but must be a pair (rows, columns)")
    return as_size("shape[0]", shape[0]), as_size("shape[1]", shape[1])


def _given(first: Array, columns: Array, values: Array | None) -> tuple[Array, ...]:
    return (first, columns) if values is None else (first, columns, values)


def _count_entries(kind: Kind, columns: Array, others: Sequence[Array], names: Sequence[str]) -> int:
    shape = kind.shape_of(columns)
    if len(shape) != 1:
        raise ValueError(f"columns has shape {shape}, but must be a vector")
    for i, x in enumerate(others):
        if kind.shape_of(x) != shape:
            raise ValueError(f"{names[i]} has shape {kind.shape_of(x)}, but must have that of columns, {shape}")
    return shape[0]


def _check_csr(kind: Kind, arrays: tuple[Array, ...], rows: int | None) -> int:
    """The number of entries."""
    cuts = kind.shape_of(arrays[0])
    if len(cuts) != 1 or not cuts[0]:
        raise ValueError(f"offsets has shape {cuts}, but n rows need (n + 1,)")
    if rows is not None and rows != cuts[0] - 1:
        raise ValueError(f"offsets has shape {cuts}, but shape says that there are {rows} rows")
    return _count_entries(kind, arrays[1], arrays[2:], ["values"])


def _csr_results(kind: Kind, inputs: tuple[Array, ...], out: Outs | None, rows: int, entries: int) -> Results:
    """Offsets and columns both take the type of the columns, since sparse libraries want one type."""
    outs, code = each_out(out, 3), kind.type_of(inputs[1])
    results = [
        (shape, result_type(kind, code, None, shape, outs[i])) for i, shape in enumerate([(rows + 1,), (entries,)])
    ]
    return *results, *[((entries,), moved_type(kind, values, (entries,), outs[2])) for values in inputs[2:]]


def _plan_coo_to_csr(
    kind: Kind, arrays: tuple[Array, ...], out: Outs | None, shape: tuple[int, int], sizing: Sizing
) -> Plan:
    size = sizing.capacity(kind, each_out(out, 2)[1], _count_entries(kind, arrays[1], arrays[::2], ["rows", "values"]))
    inputs = (as_indices(kind, "rows", arrays[0]), as_indices(kind, "columns", arrays[1]), *arrays[2:])
    plan = Plan(COO_TO_CSR, inputs, (len(arrays) - 2, shape[1]), _csr_results(kind, inputs, out, shape[0], size))
    plan = sizing.apply(kind, plan, out is not None)
    return plan._replace(starts=(UNSET, *plan.starts[1:]))


def coo_to_csr(
    rows: Array,
    columns: Array,
    values: Array | None = None,
    *,
    shape: Sequence[int],
    size: int | None = None,
    return_count: bool = False,
    length: Array | None = None,
    out: Sequence[Array] | None = None,
) -> tuple[Array, ...]:
    """The offsets, columns and, if given, values of the matrix: sorted, with the entries at one place summed in order.

    Offsets and columns have the type of `columns`. A coordinate outside `shape` raises IndexError. The other keywords
    are those of `select`, for the entries; `out` is a tuple.

    >>> sb.coo_to_csr([1, 0, 1], [2, 1, 2], [5, 6, 7], shape=(2, 3))
    (array([0, 1, 2]), array([1, 2]), array([ 6, 12]))
    """
    arrays, sizing = _given(rows, columns, values), Sizing(size, False, None, return_count)
    outs, options = as_outs(out, *_CSR[: len(arrays)]), (_as_shape(shape),)
    results: tuple[Array, ...] = perform_trimmed(_plan_coo_to_csr, arrays, outs, options, sizing, length, (0,))
    return results


def _plan_rows(kind: Kind, arrays: tuple[Array, ...], out: Array | None, rows: int | None) -> Plan:
    """The columns are an input only so that their device counts."""
    shape = (_check_csr(kind, arrays, rows),)
    inputs = (as_indices(kind, "offsets", arrays[0]), as_indices(kind, "columns", arrays[1]))
    results = ((shape, result_type(kind, kind.type_of(inputs[1]), None, shape, out)),)
    return Plan(CSR_TO_COO, inputs, (), results, starts=(ZEROS if out is None else KEPT,))


def csr_to_coo(
    offsets: Array,
    columns: Array,
    values: Array | None = None,
    *,
    shape: Sequence[int] | None = None,
    out: Array | None = None,
) -> tuple[Array, ...]:
    """The rows, columns and, if given, values of the entries. Only the rows are new, and `out` takes those.

    An entry in no row gets row 0, or is left alone in `out`. `shape` is only checked against the offsets.

    >>> sb.csr_to_coo([0, 1, 1, 3], [2, 0, 1])
    (array([0, 2, 2]), array([2, 0, 1]))
    """
    kind, arrays = take_all(_given(offsets, columns, values), () if out is None else (out,))
    arrays = arrays[0], *[kind.evaluated(x) for x in arrays[1:]]
    return perform(_plan_rows, arrays, out, (None if shape is None else _as_shape(shape)[0],), True), *arrays[1:]


def _plan_transpose(kind: Kind, arrays: tuple[Array, ...], out: Outs | None, shape: tuple[int, int]) -> Plan:
    entries = _check_csr(kind, arrays, shape[0])
    inputs = (as_indices(kind, "offsets", arrays[0]), as_indices(kind, "columns", arrays[1]), *arrays[2:])
    starts = (UNSET, *[ZEROS if out is None else KEPT] * (len(arrays) - 1))
    results = _csr_results(kind, inputs, out, shape[1], entries)
    return Plan(CSR_TRANSPOSE, inputs, (len(arrays) - 2,), results, starts=starts)


def csr_transpose(
    offsets: Array,
    columns: Array,
    values: Array | None = None,
    *,
    shape: Sequence[int],
    out: Sequence[Array] | None = None,
) -> tuple[Array, ...]:
    """The offsets, columns and, if given, values of the transpose of a matrix of this `shape`: the matrix in CSC.

    Each new row's entries keep their order, and none are summed. Entries in no row are dropped, and zeros take their
    place at the end of a new result. `out` is a tuple.

    >>> sb.csr_transpose([0, 2, 3], [0, 2, 0], [5, 6, 7], shape=(2, 3))
    (array([0, 2, 2, 3]), array([0, 1, 0]), array([5, 7, 6]))
    """
    arrays = _given(offsets, columns, values)
    outs = as_outs(out, *_CSR[: len(arrays)])
    results: tuple[Array, ...] = perform(_plan_transpose, arrays, outs, (_as_shape(shape),), True)
    return results
