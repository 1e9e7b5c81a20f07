"""The functions of samebits.mpi and samebits.distributed. Each is the one-process function's plan, linked to Ranks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ._arguments import Axes, check_axis, result_type
from ._defined import perform_with
from ._fusing import kind_of_call
from ._histogram import choose_bins, edges_beside, plan_histogram
from ._kind import Kind, Plan
from ._operations import ADD_N, INCLUDE_INITIAL
from ._operators import Op
from ._planning import as_outs, perform
from ._ranks import Function, Ranks
from ._reduce import plan_add_n, plan_reduce
from ._scan import plan_scan
from ._shipping import refuse_dry_run
from ._sort import Bits, TopK, plan_argsort, plan_sort, plan_top_k, sort_flags
from ._types import Array, DType, Shape

_MOST_AXES = 64
_HOMES = "NumPy", "JAX", "CuPy", "PyTorch", "PyTorch on a GPU"


def _ask(ranks: Ranks, x: Array, op: str, axis: Axes = None) -> Array:
    """A reduction that comes before the call's own operation."""
    ranks.is_asking = True
    answer = reduce(ranks, x, op, axis)
    ranks.is_asking, ranks.is_awaited = False, True
    return answer


def _plan_linked(
    kind: Kind, arrays: tuple[Array, ...], out: Any, ranks: Ranks, planner: Callable[..., Plan], *options: Any
) -> Plan:
    refuse_dry_run("call across ranks outside it")
    plan = planner(kind, arrays, out, *options)
    if plan.operation != ADD_N:
        shape = kind.shape_of(arrays[0])
        if not shape:
            raise ValueError("the input has rank 0, but must be a slice along axis 0; add_n sums whole arrays")
        if len(kind.shape_of(plan.inputs[0])) != len(shape):  # flattened, so the library cannot compare the shapes
            _ask(ranks, np.empty((0, *shape[1:]), bool), "or")
    ranks.reaches_device = ranks.reaches_device_of(kind)
    return plan._replace(link=ranks)


def _perform(ranks: Ranks, planner: Callable[..., Plan], arrays: tuple[Array, ...], out: Any, *options: Any) -> Any:
    return perform(_plan_linked, arrays, out, (ranks, planner, *options), None)


def reduce(
    ranks: Ranks,
    x: Array,
    op: Op,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: DType = None,
    out: Array | None = None,
) -> Array:
    """`samebits.reduce` of the whole. Every rank gets it all if it is taken over axis 0, and otherwise its slice."""
    return perform_with(op, _plan_linked, {"x": x}, out, (ranks, plan_reduce, op, axis, keepdims, dtype), None, None)


def _reduce_with(op: str) -> Callable[..., Array]:
    def short(
        ranks: Ranks,
        x: Array,
        axis: Axes = None,
        *,
        keepdims: bool = False,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array:
        return reduce(ranks, x, op, axis, keepdims=keepdims, dtype=dtype, out=out)

    short.__name__, short.__qualname__, short.__doc__ = op, op, f'`reduce` with "{op}".'
    return short


def _plan_scan(
    kind: Kind,
    arrays: tuple[Array, ...],
    out: Array | None,
    is_first: bool,
    op: Op,
    axis: int | None,
    exclusive: bool,
    reverse: bool,
    include_initial: bool,
    dtype: DType,
) -> Plan:
    is_cut = axis is None or check_axis(axis, len(kind.shape_of(arrays[0]))) == 0
    plan = plan_scan(
        kind, arrays, out, op, axis, exclusive, reverse, include_initial and (is_first or not is_cut), dtype
    )
    *others, flags = plan.parameters
    return plan._replace(parameters=(*others, flags | (INCLUDE_INITIAL if include_initial else 0)))


def scan(
    ranks: Ranks,
    x: Array,
    op: Op,
    axis: int | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    include_initial: bool = False,
    dtype: DType = None,
    out: Array | None = None,
) -> Array:
    """This rank's slice of `samebits.scan` of the whole.

    Along axis 0, the extra entry of `include_initial` is on the first rank, or with `reverse` on the last.
    """
    is_first = ranks.rank == (ranks.size - 1 if reverse else 0)
    options = ranks, _plan_scan, is_first, op, axis, exclusive, reverse, include_initial, dtype
    return perform_with(op, _plan_linked, {"x": x}, out, options, None, None)


def _scan_with(op: str, name: str) -> Callable[..., Array]:
    def short(
        ranks: Ranks,
        x: Array,
        axis: int | None = None,
        *,
        exclusive: bool = False,
        reverse: bool = False,
        include_initial: bool = False,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array:
        flags = {"exclusive": exclusive, "reverse": reverse, "include_initial": include_initial}
        return scan(ranks, x, op, axis, **flags, dtype=dtype, out=out)

    short.__name__, short.__qualname__, short.__doc__ = name, name, f'`scan` with "{op}".'
    return short


def _share_form(ranks: Ranks, *own: int) -> list[int]:
    """Tells the ranks without inputs what the sum is like: its home, its type, its rank and its shape."""
    rows = np.zeros((1, 3 + _MOST_AXES), np.int64)
    rows[0, : len(own)] = own
    return list(_ask(ranks, rows, "max", 0).tolist())


def _array_at(home: str) -> Array:
    if home == "JAX":
        import jax

        return jax.numpy.empty(0)
    if home == "CuPy":
        import cupy

        return cupy.empty(0)
    if home != "NumPy":
        import torch

        return torch.empty(0, device="cuda" if home != "PyTorch" and torch.cuda.is_available() else "cpu")
    return np.empty(0)


def _plan_inputs(kind: Kind, arrays: tuple[Array, ...], out: Array | None, ranks: Ranks, dtype: DType) -> Plan:
    plan = plan_add_n(kind, arrays, out, dtype)
    ((shape, code),) = plan.results
    home = _HOMES.index(kind.name) if kind.name in _HOMES else 0
    if kind.name == "PyTorch" and getattr(kind_of_call(arrays)[1], "is_cuda", False):
        home += 1
    _share_form(ranks, home, code, len(shape), *shape)
    return plan


def _plan_no_inputs(kind: Kind, like: tuple[Array], out: Array | None, shape: Shape, code: int, dtype: DType) -> Plan:
    return Plan(ADD_N, (), (), ((shape, result_type(kind, code, dtype, shape, out)),))


def add_n(ranks: Ranks, inputs: Iterable[Array], *, dtype: DType = None, out: Array | None = None) -> Array:
    """`samebits.add_n` of all ranks' inputs, in the ranks' order. Each gives any number, or none, and gets the sum.

    With neither inputs nor `out`, the result is of the other ranks' kind, and on the current GPU if theirs is on one.
    """
    if given := tuple(inputs):
        return _perform(ranks, _plan_inputs, given, out, ranks, dtype)
    home, code, rank, *lengths = _share_form(ranks)
    if not code:
        raise ValueError("inputs is empty on every rank, but add_n needs at least one array")
    like = _array_at(_HOMES[home]) if out is None else out
    return _perform(ranks, _plan_no_inputs, (like,), out, tuple(lengths[:rank]), code, dtype)


def histogram(
    ranks: Ranks,
    x: Array,
    bins: Array,
    range: Sequence[float] | None = None,
    *,
    clamp: bool = False,
    axis: Axes = None,
    out: Array | None = None,
) -> tuple[Array, Array]:
    """`samebits.histogram` of the whole, which also gives the range if there is none. It is shared as by `reduce`."""
    chosen = choose_bins(bins, range, lambda op: _ask(ranks, x, op))
    counts = _perform(ranks, plan_histogram, (x,), out, *chosen, clamp, axis)
    return counts, edges_beside(counts, bins, *chosen)


def top_k(
    ranks: Ranks,
    x: Array,
    k: int,
    axis: int | None = -1,
    *,
    largest: bool = True,
    dtype: DType = None,
    out: Sequence[Array] | None = None,
) -> TopK:
    """`samebits.top_k` of the whole, with positions that count in the whole. It is shared as by `reduce`."""
    return TopK(*_perform(ranks, plan_top_k, (x,), as_outs(out, "values", "indices"), k, axis, largest, dtype, True))


def sort(
    ranks: Ranks,
    x: Array,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    bits: Bits = None,
    out: Array | None = None,
) -> Array:
    """This rank's slice of `samebits.sort` of the whole, which is cut as `x` is."""
    return _perform(ranks, plan_sort, (x,), out, axis, sort_flags(descending, bits))


def argsort(
    ranks: Ranks,
    x: Array,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    bits: Bits = None,
    dtype: DType = None,
    out: Array | None = None,
) -> Array:
    """This rank's slice of `samebits.argsort` of the whole, with positions that count in the whole."""
    return _perform(ranks, plan_argsort, (x,), out, axis, sort_flags(descending, bits), dtype)


def sort_pairs(
    ranks: Ranks,
    keys: Array,
    values: Array,
    axis: int | None = -1,
    *,
    descending: bool = False,
    bits: Bits = None,
    out: Sequence[Array] | None = None,
) -> tuple[Array, Array]:
    """This rank's slices of `samebits.sort_pairs` of the whole, which are cut as `keys` is."""
    outs, flags = as_outs(out, "keys", "values"), sort_flags(descending, bits)
    results: tuple[Array, Array] = _perform(ranks, plan_sort, (keys, values), outs, axis, flags)
    return results


_FUNCTIONS: list[Function] = [reduce, scan, add_n, histogram, top_k, sort, argsort, sort_pairs]
_FUNCTIONS += map(_reduce_with, ("sum", "prod", "min", "max", "logsumexp"))
_FUNCTIONS += map(_scan_with, ("sum", "prod", "logsumexp"), ("cumsum", "cumprod", "logcumsumexp"))
FUNCTIONS = {function.__name__: function for function in _FUNCTIONS}
