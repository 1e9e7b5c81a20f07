"""The sparse conversions: their bits by the definition, and their meaning against SciPy."""

import numpy as np
import pytest
import reference
from comparison import assert_all_same_bits
from draws import draw_length, draw_offsets, draw_size, generator, in_front, starts_of
from hypothesis import strategies as st
from operands import Draw, operands
from properties import holds_briefly
from targets import Target

INDICES = st.sampled_from(["i4", "i8"])
ENTRIES = st.sampled_from([70, 9, 1100, 1, 0])


def offsets_of(rows: np.ndarray, count: int, dtype: np.dtype) -> np.ndarray:
    return np.searchsorted(rows, np.arange(count + 1)).astype(dtype)


@holds_briefly
def test_coo_to_csr(target: Target, draw: Draw) -> None:
    shape, random = draw(st.sampled_from([(5, 7), (1, 1), (300, 2), (3, 2**31 - 1)])), generator(draw)
    values = draw(operands((draw(ENTRIES),)))
    rows, columns = (random.integers(0, n, values.shape, draw(INDICES)) for n in shape)
    options, kept = draw_length(draw, values.shape)
    keys, terms = reference.sort_pairs((rows.astype("i8") * shape[1] + columns)[kept], values.host[kept])
    places, cuts = reference.runs(keys)
    given = [rows, columns, values][: 2 + draw(st.booleans())]
    want = [(places % shape[1]).astype(columns.dtype), reference.segment_reduce(terms, cuts, dtype=terms.dtype)]
    want, size = want[: len(given) - 1], draw_size(draw, len(places))
    offsets = offsets_of(places // shape[1], shape[0], columns.dtype)
    if size is not None:
        starts = starts_of(draw, options, [offsets, *[np.zeros(size, y.dtype) for y in want]])
        want = list(map(in_front, starts[1:], want))
        options |= {} if "out" in options else {"size": size}
    got = target.call("coo_to_csr", *given, shape=shape, return_count=True, **options)
    assert_all_same_bits(got, (offsets, *want, np.int64(len(places))))


@holds_briefly
def test_csr_to_coo_and_transpose(target: Target, draw: Draw) -> None:
    values, width = draw(operands((draw(ENTRIES),))), draw(st.sampled_from([7, 1, 300]))
    columns = generator(draw).integers(0, width, values.shape, draw(INDICES))
    offsets, pairs = draw_offsets(draw, len(columns), may_pair=False)
    rows = np.full_like(columns, -1)
    for row, (a, b) in enumerate(pairs):
        rows[a:b] = row
    given, options = [columns, values][: 1 + draw(st.booleans())], {"shape": (len(pairs), width)}
    if draw(st.booleans()):
        (start,) = starts_of(draw, options, [np.zeros_like(rows)])
        want = np.where(rows < 0, start, rows), columns, values.host
        assert_all_same_bits(target.call("csr_to_coo", offsets, *given, **options), want[: 1 + len(given)])
        return
    order = np.flatnonzero(rows >= 0)[reference.argsort(columns[rows >= 0])]
    fronts = [offsets_of(columns[order], width, columns.dtype), rows[order], values.host[order]][: 1 + len(given)]
    starts = starts_of(draw, options, [fronts[0], *[np.zeros(len(rows), y.dtype) for y in fronts[1:]]])
    want = tuple(map(in_front, starts, fronts))
    assert_all_same_bits(target.call("csr_transpose", offsets, *given, **options), want)


@pytest.mark.parametrize(("shape", "entries"), [((40, 70), 3000), ((900, 3), 200), ((2, 2), 0)], ids=str)
def test_the_matrices_are_scipys(target: Target, shape: tuple[int, int], entries: int) -> None:
    sparse, random = pytest.importorskip("scipy.sparse", reason="SciPy is not installed"), np.random.default_rng(0)
    rows, columns = (random.integers(0, n, entries, np.int32) for n in shape)
    values = random.integers(-3, 4, entries).astype(np.float32)  # whose sums are exact in any order, and may be zero
    csr = sparse.coo_array((values, (rows, columns)), shape).tocsr()
    csc, coo = csr.tocsc(), csr.tocoo()
    ours = target.call("coo_to_csr", rows, columns, values, shape=shape)
    assert_all_same_bits(ours, (csr.indptr, csr.indices, csr.data))
    assert_all_same_bits(target.call("csr_transpose", *ours, shape=shape), (csc.indptr, csc.indices, csc.data))
    assert_all_same_bits(target.call("csr_to_coo", *ours), (coo.row, coo.col, coo.data))


def test_a_coordinate_outside_the_matrix_is_reported(target: Target) -> None:
    with pytest.raises(IndexError, match=r"coo_to_csr.*position 1\b"):
        target.call("coo_to_csr", np.array([0, 1, 9]), np.array([2, 3, 0]), shape=(2, 3))
    with pytest.raises(IndexError, match=r"csr_transpose.*position 2\b"):
        target.call("csr_transpose", np.array([0, 1, 3]), np.array([2, 0, 3]), shape=(2, 3))
    with pytest.raises(IndexError, match=r"csr_to_coo.*position 2\b"):
        target.call("csr_to_coo", np.array([0, 1, 4]), np.array([2, 0, 1]))
