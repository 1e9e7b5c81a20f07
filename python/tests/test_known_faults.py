"""Faults that users have met in other libraries."""

import numpy as np
import pytest
from comparison import assert_same_bits
from operands import BF16, Operand
from targets import Target


def skip_on_the_emulator(target: Target, what: str) -> None:
    if target.is_gpu and target.kind.__name__ == "Foreign":
        pytest.skip(f"{what} are too many for the emulator")


def test_a_fill_value_does_not_pass_through_a_double(target: Target) -> None:
    assert target.call("fill", np.zeros(2, np.int64), 2**60 + 1).tolist() == [2**60 + 1] * 2
    assert target.call("fill", np.zeros(2, np.uint64), 2**64 - 1).tolist() == [2**64 - 1] * 2
    for value in (2.5, 2**31, np.nan, np.inf, np.float32(2.5), 2**70):
        with pytest.raises(ValueError, match="int32 cannot hold"):
            target.call("fill", np.zeros(2, np.int32), value)


def test_half_precision_sums_do_not_stall(target: Target) -> None:
    sums = target.call("cumsum", np.ones(1000, BF16)).astype(int)
    assert sums[[256, 257, 258, 999]].tolist() == [256, 258, 260, 1000]


def test_sums_are_not_taken_in_the_type_of_the_input(target: Target) -> None:
    assert target.call("cumsum", np.int8([90, 90, 90, -128]), dtype="int32").tolist() == [90, 180, 270, 142]


def test_a_cumsum_never_falls(target: Target) -> None:
    assert target.call("cumsum", np.float32([2**24, 1, 1, 0])).tolist() == [2**24] * 4


def test_a_sum_does_not_depend_on_the_address(target: Target) -> None:
    for offset in range(4):
        whole = target.put(np.float32(1) / np.arange(1 - offset, 100001, dtype=np.float32).clip(1))
        if hasattr(whole, "address"):
            whole.address, whole.shape = whole.address + 4 * offset, (100000,)
        else:
            whole = whole[offset:]
        assert target.get(target.run("sum", whole)).view(np.uint32) == 0x41417141


def test_no_finite_value_serves_as_the_identity(target: Target) -> None:
    assert target.call("min", np.float32([np.inf, np.inf])) == np.inf
    assert target.call("argmin", np.float32([np.inf, np.inf])) == 0
    assert target.call("cumsum", np.float32([1, np.inf, 1]), exclusive=True).tolist() == [0, 1, np.inf]


@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_the_first_nan_is_best(target: Target, name: str) -> None:
    assert target.call(name, np.float32([2, np.nan, np.inf, -5, np.nan])) == 1


def test_negative_and_zero_strides(target: Target) -> None:
    reversed_view = Operand(np.arange(1, 6), (5,), [0], [-1])
    broadcast = Operand(np.array([7]), (4,), [0], [0])
    assert target.call("cumsum", reversed_view).tolist() == [5, 9, 12, 14, 15]
    assert target.call("cumsum", np.arange(5), out=reversed_view).tolist() == [0, 1, 3, 6, 10]
    assert target.call("cumsum", broadcast).tolist() == [7, 14, 21, 28]
    with pytest.raises(ValueError, match=r"read-only|overlap"):
        target.call("cumsum", np.arange(4), out=broadcast)


def test_bad_indices_are_the_same_on_every_device(target: Target) -> None:
    arguments = np.array([10, 20, 30]), np.array([2, 3, -4, 0])
    with pytest.raises(IndexError, match=r"gather.*position 1\b"):
        target.call("gather", *arguments)
    for mode, want in {"zero": [30, 0, 0, 10], "clamp": [30, 30, 10, 10], "wrap": [30, 10, 30, 10]}.items():
        assert target.call("gather", *arguments, mode=mode).tolist() == want


def test_take_along_axis_counts_from_the_end_only_once(target: Target) -> None:
    x = np.arange(6).reshape(2, 3)
    assert_same_bits(target.call("take_along_axis", x, np.array([[-3, 2, -1]])), x[:, [0, 2, 2]])
    for bad in (3, -4, 2**63 - 1, -(2**63)):
        with pytest.raises(IndexError, match=r"take_along_axis.*outside \[-3, 3\)"):
            target.call("take_along_axis", x, np.array([[0], [bad]]))


def test_empty_segments(target: Target) -> None:
    x, offsets = np.float32([5, 1, 8, 2, 6]), np.array([0, 0, 2, 2, 5, 5])
    assert_same_bits(target.call("segment_reduce", x, offsets), np.float32([0, 6, 0, 16, 0]))
    assert target.call("segment_reduce", x, offsets, "max").tolist() == [-np.inf, 5, -np.inf, 8, -np.inf]


def test_bad_offsets_and_negative_values_are_reported(target: Target) -> None:
    with pytest.raises(IndexError, match=r"segment_reduce.*position 2\b"):
        target.call("segment_reduce", np.ones(5, "f4"), np.array([0, 3, 2, 6]))
    for options in ({}, {"size": 4}):
        with pytest.raises(IndexError, match=r"bincount.*position 1\b"):
            target.call("bincount", np.array([2, -1, -5]), **options)


def test_search_agrees_with_sort(target: Target) -> None:
    rows, queries = np.float32([2, 4, 4, np.inf, np.nan, np.nan]), np.float32([1, 4, np.inf, np.nan])
    assert target.call("searchsorted", rows, queries).tolist() == [0, 1, 3, 4]
    assert target.call("searchsorted", rows, queries, "right").tolist() == [0, 3, 4, 6]


def test_search_never_rounds_a_query(target: Target) -> None:
    def search(rows: np.ndarray, queries: object) -> object:
        return target.get(target.run("searchsorted", target.put(rows), queries, "right")).tolist()

    assert search(np.array([2**60, 2**60 + 1, 2**60 + 2]), [2**60 + 1, 2.0**60]) == [2, 1]
    assert search(np.uint64([1, 2**64 - 2, 2**64 - 1]), [2**64 - 2, 1]) == [2, 1]
    assert search(np.float32([0.1]), 0.1) == 0
    assert search(np.float32([2**24 + 4]), 2**24 + 3) == 0
    assert search(np.uint8([0, 255]), [[-1, 256], [0.5, np.nan]]) == [[0, 2], [1, 2]]
    assert search(np.array([1, 2], BF16), [1, 1.5, 2]) == [1, 1, 2]


def test_a_range_may_overflow_the_type_of_the_sample(target: Target) -> None:
    x = np.int16([-30000, -1, 0, 12345, 29999])
    assert target.call("histogram", x, 4, (-30000, 30000))[0].tolist() == [1, 1, 2, 1]


def test_bins_are_not_computed_in_the_type_of_the_sample(target: Target) -> None:
    counts, _ = target.call("histogram", np.array([0.5, 1.5, 2.5, 3.5], BF16), 1000, (0, 4))
    assert np.flatnonzero(counts).tolist() == [125, 375, 625, 875]


def test_counts_are_not_kept_in_floats(target: Target) -> None:
    skip_on_the_emulator(target, "16777219 values")
    x = Operand(np.float32([0.25]), (16777219,), [0], [0])
    assert target.call("histogram", x, 2, (0, 1))[0].tolist() == [16777219, 0]


def test_a_range_that_is_found_holds_every_value(target: Target) -> None:
    assert target.call("histogram", np.array([-(2**60) - 1, 0, 2**60 + 1]), 2)[0].tolist() == [1, 2]


def test_more_rows_than_a_grid_dimension(target: Target) -> None:
    skip_on_the_emulator(target, "70000 rows")
    x = (np.arange(70000, dtype="i4")[:, None] + np.arange(3, dtype="i4")) % 3
    assert target.call("argsort", x)[65536].tolist() == [2, 0, 1]


@pytest.mark.parametrize("n", [1025, 8193, 50000])
def test_a_row_outgrows_one_block(target: Target, n: int) -> None:
    if n > 10000:
        skip_on_the_emulator(target, f"{n} keys")
    assert target.call("argsort", np.arange(n, dtype="i4")[::-1] // 2)[:4].tolist() == [n - 2, n - 1, n - 4, n - 3]


@pytest.mark.parametrize(
    ("x", "up", "down"),
    [
        ([3, -np.nan, -np.inf, np.nan, np.inf, 1], [2, 5, 0, 4, 1, 3], [1, 3, 4, 0, 5, 2]),
        ([0.0, -0.0, -1, 0.0, -0.0], [2, 0, 1, 3, 4], [0, 1, 3, 4, 2]),
        ([4, 7, 4, 7, 1], [4, 0, 2, 1, 3], [1, 3, 0, 2, 4]),
    ],
    ids=["NaN with its sign set", "zeros", "ties"],
)
def test_equal_keys_keep_their_order_and_bits(target: Target, x: list, up: list, down: list) -> None:
    keys = np.float32(x)
    for descending, want in ((False, up), (True, down)):
        assert target.call("argsort", keys, descending=descending).tolist() == want
        assert_same_bits(target.call("sort", keys, descending=descending), keys[want])


def test_ties_and_nan_in_top_k(target: Target) -> None:
    ties = np.float32([6, 9, 6, 9, 6, 2])
    assert target.call("top_k", ties, 3)[1].tolist() == [1, 3, 0]
    assert target.call("top_k", ties, 2, largest=False)[1].tolist() == [5, 0]
    assert target.call("top_k", np.float32([2, np.nan, np.inf, -5, np.nan]), 3)[1].tolist() == [1, 4, 2]


def test_unique_with_nan_and_zeros(target: Target) -> None:
    values, *places = target.call("unique_all", np.float32([np.nan, 5, -0.0, np.nan, 0.0, 5]))
    assert_same_bits(values, np.float32([-0.0, 5, np.nan]))
    assert [x.tolist() for x in places] == [[2, 1, 0], [2, 1, 0, 2, 0, 1], [2, 2, 2]]


def test_sorting_in_place(target: Target) -> None:
    numbers = np.arange(2048, dtype="i4")
    pair = target.put([7 * numbers % 2048, numbers])
    target.run("sort_pairs", *pair, out=pair)
    assert_same_bits(target.get(pair[0]), numbers)
    assert_same_bits(target.get(pair[1]), 1463 * numbers % 2048)


def test_repeated_and_bad_scatter_indices(target: Target) -> None:
    x, indices, updates = np.zeros(3, "f4"), np.array([1, 1, 2, 1]), np.float32([5, 6, 7, 8])
    assert target.call("scatter", x, indices, updates).tolist() == [0, 19, 7]
    assert target.call("scatter", x, indices, np.int32(updates), "assign").tolist() == [0, 8, 7]
    assert target.call("scatter", indices, np.array([]), np.array([])).tolist() == [1, 1, 2, 1]
    with pytest.raises(IndexError, match=r"scatter.*position 1\b"):
        target.call("scatter", x, np.array([2, 3, -4, 0]), updates)
