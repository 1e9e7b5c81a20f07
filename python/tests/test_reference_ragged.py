"""Segments, selection, runs, bins, search and `length=` give the bits of reference.py."""

import numpy as np
import pytest
import reference
from comparison import assert_all_same_bits, assert_same_bits
from draws import REALS, draw_length, draw_offsets, draw_size, generator, in_front, start_of
from hypothesis import strategies as st
from operands import FLOATS, INTEGERS, TYPES, Draw, Operand, operands, shapes
from properties import OPS, agree, arrays, axes_of, holds_briefly, ordered, subsets_of_axes, types_or_none
from targets import Target


def cut(x: np.ndarray, kept: slice) -> np.ndarray:
    return x[kept] if x.ndim else x


def draw_mask(draw: Draw, shape: tuple[int, ...]) -> Operand:
    mask = draw(operands(shape, draw(st.sampled_from([np.dtype(bool)] * 10 + TYPES))))
    mask.base[generator(draw).random(mask.base.shape) < draw(st.sampled_from([0.5, 0, 0.95]))] = 0
    return mask


@np.errstate(invalid="ignore")
def truth(x: np.ndarray) -> np.ndarray:
    return np.asarray(x != 0)


def counted(target: Target, draw: Draw, want: np.ndarray, name: str, *arguments: object, **options: object) -> None:
    """`want` is the whole result."""
    size, count = draw_size(draw, len(want)), np.int64(len(want))
    if size is not None:
        fill_value = draw(st.sampled_from([None, 1]))
        start = start_of(draw, options, (size, *want.shape[1:]), want.dtype, fill_value or 0)
        want = in_front(start, want)
        options |= {} if "out" in options else {"size": size, "fill_value": fill_value}
    if draw(st.booleans()):
        want, options["return_count"] = (want, count), True
    assert_all_same_bits(target.call(name, *arguments, **options), want)


@holds_briefly
def test_segment_reduce_and_scan(target: Target, draw: Draw) -> None:
    x, op, dtype = draw(arrays(1)), draw(OPS), draw(types_or_none())
    name = draw(st.sampled_from(["segment_reduce", "segment_scan"]))
    offsets, pairs = draw_offsets(draw, x.shape[0])
    options, kept = draw_length(draw, (len(pairs),))
    try:
        result_type = reference.scan(ordered(x, op, dtype)[:0], op, 0, dtype=dtype).dtype
    except TypeError:
        with pytest.raises(TypeError):
            target.call(name, x, offsets, op, dtype=dtype, **options)
        return
    if name == "segment_reduce":
        want = np.array(start_of(draw, options, (len(pairs), *x.shape[1:]), result_type))
        for i, pair in enumerate(pairs[kept]):
            want[i] = reference.segment_reduce(x.host, pair, op, dtype=dtype)[0]
    else:
        modes = {flag: draw(st.booleans()) for flag in ("exclusive", "reverse")}
        want = np.array(start_of(draw, options, x.shape, result_type, reference.astype(x.host, result_type)))
        for a, b in pairs[kept]:
            want[a:b] = reference.segment_scan(x.host, [a, b], op, dtype=dtype, **modes)
        options |= modes
    assert_same_bits(target.call(name, x, offsets, op, dtype=dtype, **options), want)


@holds_briefly
def test_segment_argmin_and_argmax(target: Target, draw: Draw) -> None:
    x, name = draw(operands(draw(shapes(1)), draw(st.sampled_from(REALS)))), draw(st.sampled_from(["argmin", "argmax"]))
    offsets, pairs = draw_offsets(draw, x.shape[0])
    options, kept = draw_length(draw, (len(pairs),))
    want = np.array(start_of(draw, options, (len(pairs), *x.shape[1:]), np.int64))
    for i, (a, b) in enumerate(pairs[kept]):
        want[i] = a + getattr(reference, name)(x.host[a:b], 0) if a < b else -1
    assert_same_bits(target.call(f"segment_{name}", x, offsets, **options), want)


@holds_briefly
def test_select_and_partition(target: Target, draw: Draw) -> None:
    x = draw(arrays(1))
    mask = draw_mask(draw, x.shape[: draw(st.integers(1, len(x.shape)))])
    options, kept = draw_length(draw, x.shape)
    given = x.host[kept], truth(mask.host[kept])
    if draw(st.booleans()):
        counted(target, draw, reference.select(*given), "select", x, mask, **options)
        return
    front, count = reference.partition(*given)
    want = in_front(start_of(draw, options, (mask.host.size, *front.shape[1:]), front.dtype), front)
    assert_all_same_bits(target.call("partition", x, mask, **options), (want, np.int64(count)))


@holds_briefly
def test_positions_of_elements_that_are_not_zero(target: Target, draw: Draw) -> None:
    x, name = draw_mask(draw, draw(shapes())), draw(st.sampled_from(["argwhere", "flatnonzero", "nonzero"]))
    options, kept = draw_length(draw, x.shape)
    found = reference.argwhere(truth(cut(x.host, kept)))
    if name == "nonzero" and x.shape:
        assert_all_same_bits(target.call(name, x, return_count=True, **options), (tuple(found.T), np.int64(len(found))))
    elif name == "argwhere":
        counted(target, draw, found, name, x, **options)
    else:
        counted(target, draw, np.flatnonzero(truth(cut(x.host, kept))), "flatnonzero", x, **options)


@holds_briefly
def test_runs(target: Target, draw: Draw) -> None:
    x = draw(operands((draw(st.sampled_from([9, 70, 2500, 1, 0])),)))
    x.base[...] = x.base[np.sort(generator(draw).integers(0, len(x.base) // 3 + 1, len(x.base)))]
    options, kept = draw_length(draw, x.shape)
    with np.errstate(invalid="ignore"):
        values, offsets = reference.runs(x.host[kept])
    options |= {flag: draw(st.booleans()) for flag in ("return_lengths", "return_count")}
    want, size = [values, offsets, np.diff(offsets)][: 2 + options["return_lengths"]], draw_size(draw, len(values))
    if size is not None:
        starts = [np.ones(size, values.dtype), np.full(size + 1, offsets[-1]), np.zeros(size, np.int64)][: len(want)]
        if draw(st.booleans()):
            options["out"] = [draw(operands(start.shape, start.dtype, writable=True)) for start in starts]
            starts = [out.host for out in options["out"]]
        else:
            options |= {"size": size, "fill_value": 1}
        want = list(map(in_front, starts, want))
    assert_all_same_bits(target.call("runs", x, **options), (*want, *[np.int64(len(values))] * options["return_count"]))


@holds_briefly
@np.errstate(invalid="ignore", over="ignore")
def test_histogram(target: Target, draw: Draw) -> None:
    x = draw(operands(draw(shapes()), draw(st.sampled_from(REALS))))
    bins, limits = draw(st.sampled_from([7, 1, 300])), draw(st.sampled_from([(-4, 4), (0.9, 1.1), (-1e3, 0.1)]))
    if draw(st.booleans()):
        bins, limits = draw(st.sampled_from([(-1, 0, 0.95, 7), np.float32([-np.inf, 1, np.inf])])), None
    clamp, axis = draw(st.booleans()), draw(subsets_of_axes(x))
    axes = range(len(x.shape)) if axis is None else np.lib.array_utils.normalize_axis_tuple(axis, len(x.shape))
    options, kept = draw_length(draw, x.shape if 0 in axes else ())
    lines = np.moveaxis(cut(x.host, kept), axes, range(-len(axes), 0))
    edges = reference.histogram(np.zeros(0), bins, limits)[1]
    want = np.zeros((*lines.shape[: lines.ndim - len(axes)], len(edges) - 1), np.int64)
    for line in np.ndindex(want.shape[:-1]):
        want[line] = reference.histogram(lines[(*line, ...)], bins, limits, clamp=clamp)[0]
    start_of(draw, options, want.shape, want.dtype)
    assert_all_same_bits(target.call("histogram", x, bins, limits, clamp=clamp, axis=axis, **options), (want, edges))


@pytest.mark.parametrize("x", [[3, -1.5, 0.25, 7], [2.0, 2.0], []], ids=str)
def test_histogram_finds_numpys_range(target: Target, x: list) -> None:
    assert_all_same_bits(target.call("histogram", np.array(x), 5), np.histogram(x, 5))
    assert_all_same_bits(target.call("histogram", np.array([*x, 99.0]), 5, length=len(x)), np.histogram(x, 5))


@holds_briefly
def test_bincount(target: Target, draw: Draw) -> None:
    x = draw(operands((draw(st.sampled_from([9, 2500, 1, 0])),), draw(st.sampled_from([*INTEGERS, np.dtype(bool)]))))
    x.base[...] = generator(draw).integers(0, draw(st.sampled_from([3, 120])), x.base.shape)
    options, kept = draw_length(draw, x.shape)
    whole = reference.bincount(x.host[kept].astype(np.int64))
    size = draw_size(draw, len(whole))
    if size is None:
        options["minlength"] = draw(st.sampled_from([0, 5]))
        size = max(len(whole), options["minlength"])
    else:
        start_of(draw, options, (size,), whole.dtype)
        options |= {} if "out" in options else {"size": size}
    want = in_front(np.zeros(size, np.int64), whole), np.int64(len(whole))
    assert_all_same_bits(target.call("bincount", x, return_count=True, **options), want)


@holds_briefly
@np.errstate(invalid="ignore")
def test_searchsorted(target: Target, draw: Draw) -> None:
    dtype, side = draw(st.sampled_from(REALS)), draw(st.sampled_from(["left", "right"]))
    queries = draw(operands(draw(shapes()), dtype))
    shape = (*draw(st.sampled_from([(), queries.shape[:-1]])), draw(st.sampled_from([9, 1, 300, 0])))
    rows = reference.sort(draw(operands(shape, dtype)).host)
    options, kept = draw_length(draw, queries.shape)
    if not options:
        agree(
            target, draw, lambda: reference.searchsorted(rows, queries.host, side), "searchsorted", rows, queries, side
        )
        return
    want = in_front(
        start_of(draw, options, queries.shape, np.int64), reference.searchsorted(rows, queries.host, side)[kept]
    )
    assert_same_bits(target.call("searchsorted", rows, queries, side, **options), want)


@holds_briefly
def test_search_in_another_type_is_exact_or_refused(target: Target, draw: Draw) -> None:
    rows, queries = (draw(operands((9,), draw(st.sampled_from(REALS)))).host for _ in range(2))
    rows = reference.sort(rows)
    wide = [x.dtype for x in (rows, queries) if x.dtype.kind in "iu" and x.itemsize == 8]
    if any(x.dtype in FLOATS or (dtype.kind, x.dtype.kind) == ("u", "i") for dtype in wide for x in (rows, queries)):
        with pytest.raises(TypeError, match="exactly"):
            target.call("searchsorted", rows, queries)
        return
    with np.errstate(invalid="ignore"):  # Python compares its own numbers exactly
        values, wanted = ((x.astype(float) if x.dtype in FLOATS else x).tolist() for x in (rows, queries))
    want = [sum(v < q or (q != q and v == v) for v in values) for q in wanted]
    assert target.call("searchsorted", rows, queries).tolist() == want


@holds_briefly
def test_length_in_scan_reduce_and_gather(target: Target, draw: Draw) -> None:
    x = draw(operands(draw(shapes(1)), draw(st.sampled_from(REALS))))
    name, axis = draw(st.sampled_from(["scan", "reduce", "argmax", "gather"])), draw(axes_of(x)) % len(x.shape)
    if name == "gather":
        picks = generator(draw).integers(-2, 9, 6)
        options, kept = draw_length(draw, picks.shape, always=True)
        want = np.array(start_of(draw, options, (*x.shape[:axis], 6, *x.shape[axis + 1 :]), x.base.dtype))
        want[(*[slice(None)] * axis, kept)] = reference.gather(x.host, picks[kept], axis, mode="zero")
        assert_same_bits(target.call(name, x, picks, axis, mode="zero", **options), want)
        return
    if name == "argmax" and not x.shape[axis]:
        return
    arguments = (axis,) if name == "argmax" else (draw(OPS), axis)
    options, kept = draw_length(draw, x.shape, always=True)
    whole, front = getattr(reference, name)(x.host, *arguments), x.host[kept]
    start = start_of(draw, options, whole.shape, whole.dtype)
    if name == "argmax" and not front.shape[axis]:
        want = np.full(whole.shape, -1)
    else:
        want = getattr(reference, name)(front, *arguments)
    assert_same_bits(
        target.call(name, x, *arguments, **options), in_front(start, want) if axis or name == "scan" else want
    )


@pytest.mark.parametrize(("length", "total"), [(0, 0), (2, 3), (2**63 - 1, 7), (2**63, 7), (2**64 - 1, 7)])
def test_an_unsigned_length_that_is_too_large_counts_as_all(target: Target, length: int, total: int) -> None:
    assert target.call("sum", np.array([1, 2, 4]), length=np.array(length, np.uint64)) == total
