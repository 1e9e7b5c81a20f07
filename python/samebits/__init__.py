"""Tensor primitives that give the same bits on every run, device, thread count and batch size.

Each function takes arrays of NumPy, PyTorch, JAX, CuPy, TensorFlow or any library that speaks DLPack, runs on their
device, and returns the same kind of array.

>>> sb.cumsum(np.array([[1, 2], [3, 4]]), axis=0).tolist()
[[1, 2], [4, 6]]
"""

from . import _core
from ._defined import Map, Operator
from ._fill import astype, fill, full_like
from ._gather import gather, take_along_axis
from ._histogram import bincount, histogram
from ._lazy import Lazy
from ._maps import evaluate, exp, lazy, log, positions, rows, sqrt, square, where
from ._partial import Partial, partial_reduce, partial_scan
from ._reduce import add_n, argmax, argmin, logsumexp, max, min, prod, reduce, sum
from ._runs import runs
from ._runtime import get_include, get_library_dir, set_num_threads, sync
from ._scan import cumprod, cumsum, logcumsumexp, scan
from ._scatter import scatter
from ._search import searchsorted
from ._segment_sort import segment_argsort, segment_sort, segment_sort_pairs
from ._segments import segment_argmax, segment_argmin, segment_reduce, segment_scan
from ._select import argwhere, flatnonzero, nonzero, partition, select
from ._shipping import dry_run, load_pack
from ._sort import argsort, sort, sort_pairs, top_k
from ._sparse import coo_to_csr, csr_to_coo, csr_transpose
from ._unique import unique, unique_all

__version__: str = _core.version()

__all__ = [
    "Lazy",
    "Map",
    "Operator",
    "Partial",
    "add_n",
    "argmax",
    "argmin",
    "argsort",
    "argwhere",
    "astype",
    "bincount",
    "coo_to_csr",
    "csr_to_coo",
    "csr_transpose",
    "cumprod",
    "cumsum",
    "dry_run",
    "evaluate",
    "exp",
    "fill",
    "flatnonzero",
    "full_like",
    "gather",
    "get_include",
    "get_library_dir",
    "histogram",
    "lazy",
    "load_pack",
    "log",
    "logcumsumexp",
    "logsumexp",
    "max",
    "min",
    "nonzero",
    "partial_reduce",
    "partial_scan",
    "partition",
    "positions",
    "prod",
    "reduce",
    "rows",
    "runs",
    "scan",
    "scatter",
    "searchsorted",
    "segment_argmax",
    "segment_argmin",
    "segment_argsort",
    "segment_reduce",
    "segment_scan",
    "segment_sort",
    "segment_sort_pairs",
    "select",
    "set_num_threads",
    "sort",
    "sort_pairs",
    "sqrt",
    "square",
    "sum",
    "sync",
    "take_along_axis",
    "top_k",
    "unique",
    "unique_all",
    "where",
]
