"""The sorts, top-k, unique, scatter and weighted bincount give the bits of reference.py."""

import numpy as np
import pytest
import reference
from comparison import assert_all_same_bits, assert_same_bits
from draws import REALS, draw_length, draw_offsets, draw_size, generator, in_front, start_of, starts_of
from hypothesis import strategies as st
from operands import FLOATS, INTEGERS, TYPES, Draw, Operand, operands, shapes
from properties import REFUSALS, axes_of, holds_briefly
from targets import Target

pytestmark = pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")  # signalling NaNs, in the reference
POSITIONS = st.sampled_from([None, np.dtype("i4"), np.dtype("i8")])


def draw_keys(draw: Draw, shape: tuple[int, ...]) -> Operand:
    return draw(operands(shape, draw(st.sampled_from(REALS))))


def draw_order(draw: Draw, keys: np.ndarray) -> tuple[dict[str, object], np.ndarray]:
    """The options, and keys that the reference puts in the same order with `descending` alone."""
    options = {"descending": draw(st.booleans())}
    if keys.dtype not in INTEGERS or draw(st.booleans()):
        return options, keys
    width = 8 * keys.itemsize
    low = draw(st.integers(0, width - 1))
    options["bits"] = low, draw(st.integers(low + 1, width))
    unsigned = keys.astype(f"u{keys.itemsize}") ^ (keys.dtype.kind == "i") << width - 1
    return options, unsigned << width - options["bits"][1] >> width - options["bits"][1] + low


def one_or_all(results: list) -> object:
    return tuple(results) if results[1:] else results[0]


@holds_briefly
def test_sort_argsort_and_sort_pairs(target: Target, draw: Draw) -> None:
    x, name = draw_keys(draw, draw(shapes(1))), draw(st.sampled_from(["argsort", "sort_pairs", "sort"]))
    given, axis = [x, draw(operands(x.shape))][: 1 + (name == "sort_pairs")], draw(axes_of(x) | st.none())
    hosts = [y.host.reshape(-1) if axis is None else y.host for y in given]
    options, kept = draw_length(draw, () if axis is None else x.shape)
    order, keys = draw_order(draw, hosts[0])
    places = reference.argsort(keys[kept], axis or 0, descending=order["descending"])
    if name == "argsort":
        options["dtype"] = draw(POSITIONS)
        fronts = [places.astype(options["dtype"] or np.int64)]
    else:
        fronts = [np.take_along_axis(y[kept], places, axis or 0) for y in hosts]
    starts = starts_of(draw, options, [np.zeros(keys.shape, y.dtype) for y in fronts])
    want = one_or_all(list(map(in_front, starts, fronts)))
    assert_all_same_bits(target.call(name, *given, axis, **order, **options), want)


@holds_briefly
def test_segment_sorts(target: Target, draw: Draw) -> None:
    x = draw_keys(draw, (draw(st.sampled_from([70, 9, 2500, 1, 0])),))
    name = draw(st.sampled_from(["segment_argsort", "segment_sort_pairs", "segment_sort"]))
    given = [x, draw(operands(x.shape))][: 1 + name.endswith("pairs")]
    offsets, pairs = draw_offsets(draw, x.shape[0])
    options, kept = draw_length(draw, (len(pairs),))
    order, keys = draw_order(draw, x.host)
    sources = [y.host for y in given]
    if name == "segment_argsort":
        options["dtype"] = draw(POSITIONS)
        sources = [np.arange(len(keys), dtype=options["dtype"])]
    want = [np.array(start) for start in starts_of(draw, options, sources)]
    for a, b in pairs[kept]:
        for result, source in zip(want, sources, strict=True):
            result[a:b] = source[reference.segment_argsort(keys, [a, b], descending=order["descending"])]
    assert_all_same_bits(target.call(name, *given, offsets, **order, **options), one_or_all(want))


@holds_briefly
def test_top_k(target: Target, draw: Draw) -> None:
    x = draw_keys(draw, draw(shapes(1)))
    axis, options = draw(axes_of(x)), {"largest": draw(st.booleans()), "dtype": draw(POSITIONS)}
    k = min(draw(st.sampled_from([2, 50, 1, 9999, 0])), x.shape[axis])
    values, places = reference.top_k(x.host, k, axis, largest=options["largest"])
    want = values, places.astype(options["dtype"] or np.int64)
    starts_of(draw, options, want)
    assert_all_same_bits(target.call("top_k", x, k, axis, **options), want)


@holds_briefly
def test_unique(target: Target, draw: Draw) -> None:
    x = draw_keys(draw, draw(shapes()))
    options, kept = draw_length(draw, x.shape)
    options |= {"sorted": draw(st.booleans()), "dtype": draw(POSITIONS)}
    values, *places = reference.unique_all(x.host[kept] if x.shape else x.host, sorted=options["sorted"])
    fronts, count = [values, *[np.asarray(y, options["dtype"]) for y in places]], len(values)
    name, size = draw(st.sampled_from(["unique", "unique_all"])), draw_size(draw, count)
    wanted = [name == "unique_all" or draw(st.booleans()) for _ in range(3)]
    chosen = np.flatnonzero([True, *wanted])
    starts = [np.zeros(x.shape if i == 2 else count if size is None else size, fronts[i].dtype) for i in chosen]
    if size is not None:
        starts[0][...] = 1
        starts = starts_of(draw, options, starts)
        options |= {} if "out" in options else {"size": size, "fill_value": 1}
    want = [in_front(start, fronts[i]) if start.ndim else fronts[i] for i, start in zip(chosen, starts, strict=True)]
    if draw(st.booleans()):
        want, options["return_count"] = [*([tuple(want)] if name == "unique_all" else want), np.int64(count)], True
    assert_all_same_bits(target.call(name, x, *wanted * (name == "unique"), **options), one_or_all(want))


@holds_briefly
def test_scatter(target: Target, draw: Draw) -> None:
    x = draw(operands(draw(shapes(1)), writable=True))
    op = draw(st.sampled_from(["sum", "assign", "prod", "min", "max"][: 3 if x.base.dtype.kind == "c" else 5]))
    mode, is_unique = draw(st.sampled_from(["zero", "error", "wrap", "clamp"])), draw(st.booleans())
    picks = draw(st.sampled_from([(9,), (40,), (2, 3), (), (0,)] + [(700,)] * (x.host[:1].size < 30)))
    spill = 2 * draw(st.booleans())
    indices = np.asarray(generator(draw).integers(-spill, max(x.shape[0], 1) + spill, picks))
    if is_unique:
        indices = generator(draw).permutation(x.shape[0])[:9]
    indices = indices.astype(draw(st.sampled_from(["i8", "i4", "i2"])))
    updates = draw(operands(indices.shape + x.shape[1:], x.base.dtype))
    options, kept = draw_length(draw, indices.shape)
    counted = [y[kept] if indices.ndim else y[None] for y in (indices, updates.host)]
    options = {key: target.put(value) for key, value in options.items()} | {"mode": mode, "unique_indices": is_unique}
    given = [target.put(y) for y in (x, indices, updates)]
    options["out"] = draw(st.sampled_from([None, "x", "other"]))
    if options["out"]:
        options["out"] = given[0] if options["out"] == "x" else target.put(np.zeros_like(x.host))
    try:
        want = reference.scatter(x.host, *counted, op, mode=mode)
    except REFUSALS as refusal:
        with pytest.raises(type(refusal)):
            target.run("scatter", *given, op, **options)
        return
    assert_same_bits(target.get(target.run("scatter", *given, op, **options)), want)
    assert_same_bits(target.get(given[0]), want if options["out"] is given[0] else x.host)


@holds_briefly
def test_weighted_bincount(target: Target, draw: Draw) -> None:
    x = draw(operands((draw(st.sampled_from([70, 9, 2500, 0])),), draw(st.sampled_from(INTEGERS))))
    x.base[...] = generator(draw).integers(0, draw(st.sampled_from([3, 120])), x.base.shape)
    weights = draw(operands(x.shape, draw(st.sampled_from(FLOATS + TYPES))))
    options, kept = draw_length(draw, x.shape)
    whole = reference.bincount(x.host[kept].astype(np.int64), weights.host[kept])
    size = draw_size(draw, len(whole))
    if size is not None:
        start_of(draw, options, (size,), whole.dtype)
        options |= {} if "out" in options else {"size": size}
    want = in_front(np.zeros(len(whole) if size is None else size, whole.dtype), whole), np.int64(len(whole))
    assert_all_same_bits(target.call("bincount", x, weights, return_count=True, **options), want)
