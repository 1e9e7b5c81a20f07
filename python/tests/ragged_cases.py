"""Calls of segments, selection, runs, bins, search and sorts that each framework's tests compare with NumPy's."""

from collections.abc import Callable

import numpy as np
from operands import values
from sorting_cases import SORTING, SORTING_WITH_A_WAIT

import samebits as sb

RANDOM = np.random.default_rng(0)
X, MASK = values((40, 3), "f4"), RANDOM.random(40) < 0.6
KEYS = np.sort(RANDOM.integers(0, 9, 40)).astype("i4")
OFFSETS, LENGTH = np.int32([2, 2, 7, 20, 38]), np.array(3, "i4")
ARRAYS = X, MASK, KEYS, OFFSETS, LENGTH


def by_key(x: object, mask: object, keys: object, length: object = None) -> tuple:
    """Sums the selected rows by key. No call waits, since each takes its length from the one before."""
    size = x.shape[0]
    chosen, count = sb.select(keys, mask, size=size, return_count=True, length=length)
    distinct, offsets, segments = sb.runs(chosen, size=size, fill_value=-1, return_count=True, length=count)
    return distinct, sb.segment_reduce(sb.select(x, mask, size=size, length=length), offsets, length=segments), segments


# Each takes ARRAYS, and has results of fixed shapes.
FIXED: dict[str, Callable] = {
    "by key": lambda x, m, k, o, n: by_key(x, m, k),
    "segment_reduce": lambda x, m, k, o, n: sb.segment_reduce(x, o, "max"),
    "segment_argmin": lambda x, m, k, o, n: sb.segment_argmin(x, o, length=2),
    "segment_scan": lambda x, m, k, o, n: sb.segment_scan(x, o[None, 2:4], reverse=True),
    "select": lambda x, m, k, o, n: sb.select(x, m, size=30, fill_value=-0.5),
    "partition": lambda x, m, k, o, n: sb.partition(x, m),
    "nonzero": lambda x, m, k, o, n: sb.nonzero(x > 0, size=5, return_count=True),
    "runs": lambda x, m, k, o, n: sb.runs(k, size=12, return_lengths=True),
    "histogram": lambda x, m, k, o, n: sb.histogram(x, 7, (-1, 2.1), axis=0),
    "bincount": lambda x, m, k, o, n: sb.bincount(k, size=6, return_count=True),
    "searchsorted": lambda x, m, k, o, n: (sb.searchsorted(k, o, "right"), sb.searchsorted(k, 4)),
    "length": lambda x, m, k, o, n: (sb.cumsum(x, 0, length=n), sb.max(x, length=n), sb.gather(x, k, length=n)),
    **SORTING,
}
# These upload a list, which a CUDA graph cannot capture.
UPLOADING: dict[str, Callable] = {
    "edges": lambda x, m, k, o, n: sb.histogram(x, [-1, 0, 0.5, 9], clamp=True),
    "queries": lambda x, m, k, o, n: sb.searchsorted(k, [4, 1]),
}
WAITING: dict[str, Callable] = {
    "select": lambda x, m, k, o, n: sb.select(x, m),
    "nonzero": lambda x, m, k, o, n: sb.nonzero(x > 0, length=n),
    "runs": lambda x, m, k, o, n: sb.runs(k),
    "bincount": lambda x, m, k, o, n: sb.bincount(k),
    "range": lambda x, m, k, o, n: sb.histogram(x, 4),
    "edges": lambda x, m, k, o, n: sb.histogram(k, o[1:]),
    **SORTING_WITH_A_WAIT,
}
REMEDY = "pass (size=|range=|the edges)"


def results_of(calls: dict[str, Callable], *arrays: object) -> tuple:
    return tuple([call(*arrays) for call in calls.values()])


def mapped(function: Callable, results: object) -> object:
    return tuple(mapped(function, x) for x in results) if isinstance(results, tuple) else function(results)
