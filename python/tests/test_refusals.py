"""A wrong call raises the right exception, with a message that names the cause."""

from collections.abc import Callable

import numpy as np
import pytest

import samebits as sb

X = np.arange(6.0).reshape(2, 3)
MASKED = np.ma.array([1.0, 2.0], mask=[False, True])
READ_ONLY = np.frombuffer(bytes(16))
HUGE = np.broadcast_to(np.int8(0), (2**58,))

REFUSALS = [
    (TypeError, "an input is a masked array", lambda: sb.sum(MASKED)),
    (TypeError, "an input is a masked array", lambda: sb.add_n([np.ones(2), MASKED])),
    (TypeError, "out is a masked array", lambda: sb.cumsum([1.0, 2.0], out=MASKED)),
    (TypeError, "masked array", lambda: sb.fill(np.ones(2), np.ma.masked)),
    (ValueError, "out is read-only", lambda: sb.fill(READ_ONLY, 1)),
    (TypeError, "list, but must be a mutable array", lambda: sb.cumsum([1], out=[0])),
    (TypeError, "float64, but must be a mutable array", lambda: sb.sum(X, out=np.float64(0))),
    (ValueError, "axis 2 is out of range for an array of rank 2", lambda: sb.cumsum(X, 2)),
    (ValueError, "axis -3 is out of range", lambda: sb.sum(X, (0, -3))),
    (ValueError, "rank 0", lambda: sb.cumsum(1.0, 0)),
    (ValueError, "out of range", lambda: sb.argmax(X, 2**70)),
    (ValueError, "names an axis twice", lambda: sb.sum(X, (1, -1))),
    (TypeError, "axis is 1.0, but must be an integer", lambda: sb.sum(X, 1.0)),
    (TypeError, "axis is True", lambda: sb.cumsum(X, True)),
    (ValueError, "op is 'mean', but must be one of 'sum'", lambda: sb.reduce(X, "mean")),
    (ValueError, "mode is 'clip', but must be one of", lambda: sb.gather(X, [0], mode="clip")),
    (TypeError, "no element type object", lambda: sb.sum(np.array([1], object))),
    (TypeError, "no element type object", lambda: sb.sum(None)),
    (TypeError, "no element type object", lambda: sb.sum([2**70])),
    (TypeError, "no element type str", lambda: sb.sum(["a"])),
    (TypeError, "no element type str", lambda: sb.fill(np.ones(2), "1")),
    (TypeError, "no element type datetime64", lambda: sb.max(np.zeros(2, "M8[s]"))),
    (TypeError, "no element type float128", lambda: sb.sum(np.zeros(2, np.longdouble))),
    (TypeError, "no element type float128", lambda: sb.sum(X, out=np.zeros((), np.longdouble))),
    (TypeError, "no element type void", lambda: sb.sum(np.zeros(2, "f4,f4"))),
    (TypeError, "no element type real", lambda: sb.sum(X, dtype="real")),
    (TypeError, "have no order", lambda: sb.max([1j])),
    (TypeError, "c128.*f32|f32.*c128", lambda: sb.astype([1j], "float32")),
    (TypeError, "f64.*i32|i32.*f64", lambda: sb.sum(X, dtype="int32")),
    (TypeError, "dtype is float32, but out has type float64", lambda: sb.astype(X, "float32", out=X.copy())),
    (TypeError, "must be i32 or i64", lambda: sb.argmax(X, out=np.zeros(()))),
    (TypeError, "several types", lambda: sb.add_n([[1], [1.0]])),
    (TypeError, "indices has type float64", lambda: sb.gather(X, [0.0])),
    (TypeError, "indices has type bool", lambda: sb.gather(X, [True, False])),
    (TypeError, "out has type int64, but the result has", lambda: sb.gather(X, 0, out=np.zeros(3, np.int64))),
    (ValueError, r"out has shape \(2,\), but the result has shape \(3,\)", lambda: sb.sum(X, 0, out=np.ones(2))),
    (ValueError, r"shapes \(2, 3\) and \(3, 2\)", lambda: sb.add_n([X, X.T])),
    (ValueError, "inputs is empty", lambda: sb.add_n([])),
    (ValueError, "must not be empty", lambda: sb.argmin([])),
    (ValueError, "cannot wrap into the empty axis", lambda: sb.gather([], [0], mode="wrap")),
    (ValueError, "batch_dims is 1", lambda: sb.gather(X, [[0]] * 3, batch_dims=1)),
    (ValueError, "batch_dims is -1", lambda: sb.gather(X, [0, 0], batch_dims=-1)),
    (ValueError, "must broadcast", lambda: sb.take_along_axis(X, [0])),
    (ValueError, "must broadcast", lambda: sb.take_along_axis(X, [[0]] * 3)),
    (ValueError, "must be a number or have rank 0", lambda: sb.fill(np.ones(2), [1, 2])),
    (ValueError, "inhomogeneous", lambda: sb.sum([[1, 2], [3]])),
    (ValueError, r"offsets has shape \(0,\)", lambda: sb.segment_reduce(X, [])),
    (ValueError, r"offsets has shape \(1, 3\)", lambda: sb.segment_scan(X, [[0, 1, 2]])),
    (TypeError, "offsets has type float64", lambda: sb.segment_argmax(X, [0.0, 1.0])),
    (ValueError, "x has rank 0, but segments", lambda: sb.segment_reduce(1, [0])),
    (IndexError, "sb_segment_reduce.*position 2", lambda: sb.segment_reduce(X, [0, 2, 1])),
    (IndexError, "sb_segment_scan.*position 1", lambda: sb.segment_scan(X, [0, 3])),
    (ValueError, r"mask has shape \(3,\)", lambda: sb.select(X, [1, 0, 1])),
    (ValueError, r"mask has shape \(2, 3, 1\)", lambda: sb.partition(X, X[..., None])),
    (ValueError, "size is -1", lambda: sb.flatnonzero(X, size=-1)),
    (TypeError, "size is 1.0", lambda: sb.flatnonzero(X, size=1.0)),
    (ValueError, r"out has shape \(3,\), but the result", lambda: sb.select(X, X, size=2, out=np.ones(3))),
    (ValueError, r"out has shape \(\), but the result", lambda: sb.select(X, X, out=np.ones(()))),
    (ValueError, "int64 cannot hold 0.5", lambda: sb.argwhere(X, size=9, fill_value=0.5)),
    (ValueError, "fill_value pads a new result", lambda: sb.select(X, X, fill_value=1, out=np.ones(9))),
    (ValueError, "no coordinates", lambda: sb.nonzero(1)),
    (ValueError, "must be a vector", lambda: sb.runs(X)),
    (TypeError, r"out must be a tuple \(values, offsets\)", lambda: sb.runs([1.0], out=np.ones(2))),
    (ValueError, "bins is 0", lambda: sb.histogram(X, 0)),
    (TypeError, "bins is 'auto'", lambda: sb.histogram(X, "auto")),
    (TypeError, "bins is 2.0", lambda: sb.histogram(X, 2.0)),
    (ValueError, "one bin needs two", lambda: sb.histogram(X, [1])),
    (TypeError, "bins holds .*must be a vector", lambda: sb.histogram(X, X)),
    (ValueError, "sb_histogram_edges", lambda: sb.histogram(X, [0, 2, 2])),
    (ValueError, "sb_histogram.*range", lambda: sb.histogram(X, 2, (1, 1))),
    (ValueError, "sb_histogram.*finite", lambda: sb.histogram(X, 2, (0, np.inf))),
    (ValueError, "range has 3 numbers", lambda: sb.histogram(X, 2, (0, 1, 2))),
    (ValueError, r"range \[nan, nan\] is not finite", lambda: sb.histogram([1, np.nan], 2)),
    (TypeError, "sb_histogram", lambda: sb.histogram([1j], 2, (0, 1))),
    (IndexError, "sb_bincount.*position 1", lambda: sb.bincount([1, -1])),
    (TypeError, "x has type float64", lambda: sb.bincount([1.0])),
    (ValueError, r"weights has shape \(2,\)", lambda: sb.bincount([1], [1.0, 2.0])),
    (IndexError, "sb_bincount_weighted.*position 0", lambda: sb.bincount([-1], [1.0], size=1)),
    (ValueError, "minlength is -1", lambda: sb.bincount([1], minlength=-1)),
    (ValueError, "minlength is 3, but", lambda: sb.bincount([1], minlength=3, size=2)),
    (ValueError, "side is 'up'", lambda: sb.searchsorted([1], 1, "up")),
    (ValueError, "must agree on all axes but the last", lambda: sb.searchsorted(X, X.T)),
    (TypeError, "holds int64 and float64 exactly", lambda: sb.searchsorted(np.arange(3), X)),
    (TypeError, "holds int64 and uint64 exactly", lambda: sb.searchsorted(np.arange(3), np.uint64(1))),
    (TypeError, "holds int64 and the given numbers", lambda: sb.searchsorted(np.arange(3), 0.5)),
    (TypeError, "holds float64 and the given numbers", lambda: sb.searchsorted(X[0], [2**53 + 1, 0.5])),
    (TypeError, "complex128 have no order", lambda: sb.searchsorted(X[0], 1j)),
    (TypeError, "length has type float64", lambda: sb.sum(X, length=1.0)),
    (TypeError, "length is True", lambda: sb.sum(X, length=True)),
    (ValueError, r"length has shape \(1,\)", lambda: sb.sum(X, length=[1])),
    (ValueError, "axis=None would flatten", lambda: sb.cumsum(X, length=1)),
    (ValueError, "would cut has rank 0", lambda: sb.gather(X, 0, length=1)),
    (TypeError, "sb_sort: .*c128", lambda: sb.sort([1j])),
    (TypeError, "sb_top_k: .*c128", lambda: sb.top_k([1j], 1)),
    (TypeError, "sb_unique: .*c128", lambda: sb.unique([1j])),
    (ValueError, "axis -1 is out of range for an array of rank 0", lambda: sb.argsort(1)),
    (TypeError, "bits is 3, but must be a pair", lambda: sb.sort(X, bits=3)),
    (TypeError, "an end of bits is 0.5", lambda: sb.sort(X, bits=(0.5, 2))),
    (ValueError, r"bits is \(0, 0\)", lambda: sb.sort(X, bits=(0, 0))),
    (ValueError, r"bits is \(0, 256\)", lambda: sb.sort(X, bits=(0, 256))),
    (ValueError, r"sb_sort: .*BITS\(0, 9\)", lambda: sb.sort(np.int8([1]), bits=(0, 9))),
    (TypeError, "positions are asked for as int16", lambda: sb.argsort(X, dtype="int16")),
    (ValueError, "do not fit in int32; ask for int64", lambda: sb.top_k(HUGE, 1, dtype="int32")),
    (ValueError, r"values has shape \(3, 2\)", lambda: sb.sort_pairs(X, X.T, None)),
    (TypeError, r"out must be a tuple \(keys, values\)", lambda: sb.sort_pairs(X, X, out=X)),
    (ValueError, "k is 4, but axis 1 of x has only 3", lambda: sb.top_k(X, 4)),
    (ValueError, "k is -1", lambda: sb.top_k(X, -1)),
    (TypeError, "k is True", lambda: (sb.top_k(X, 1), sb.top_k(X, True))),
    (ValueError, r"the keys have shape \(2, 3\)", lambda: sb.segment_sort(X, [0, 2])),
    (IndexError, "sb_segment_argsort.*position 1", lambda: sb.segment_argsort(X[0], [0, 4])),
    (TypeError, r"tuple \(values, counts\)", lambda: sb.unique(X, return_counts=True, out=X)),
    (ValueError, "int64 cannot hold 0.5", lambda: sb.unique([1], fill_value=0.5)),
    (ValueError, "scatter needs an axis 0", lambda: sb.scatter(1, 0, 1)),
    (ValueError, r"updates has shape \(1,\), but .* need \(1, 3\)", lambda: sb.scatter(X, [0], [1.0])),
    (ValueError, "op is 'mean'.*'assign'", lambda: sb.scatter(X, 0, X[0], "mean")),
    (TypeError, "sb_scatter", lambda: sb.scatter([1], [0], [0.5])),
    (TypeError, "sb_scatter.*f64", lambda: sb.scatter([1], [0], [0.5], "assign")),
    (TypeError, "out has type float32, but", lambda: sb.scatter(X, 0, X[0], out=X.astype("f4"))),
    (TypeError, "shape is 3, but must be a pair", lambda: sb.coo_to_csr([0], [0], shape=3)),
    (ValueError, r"shape\[1\] is -1", lambda: sb.coo_to_csr([0], [0], shape=(1, -1))),
    (ValueError, r"shape\[0\] is \d+, but must be less than 2\^63", lambda: sb.coo_to_csr([0], [0], shape=(2**64, 1))),
    (ValueError, r"shape\[1\] is \d+, but must be less than 2\^63", lambda: sb.coo_to_csr([0], [0], shape=(1, 2**63))),
    (ValueError, r"shape\[1\] is \d+, but must be less", lambda: sb.csr_transpose([0, 1], [0], shape=(1, 2**64))),
    (ValueError, r"rows has shape \(2,\)", lambda: sb.coo_to_csr([0, 0], [0], shape=(1, 1))),
    (TypeError, "columns has type float64", lambda: sb.coo_to_csr([0], [0.0], shape=(1, 1))),
    (ValueError, "shape says that there are 2 rows", lambda: sb.csr_transpose([0, 1], [0], shape=(2, 1))),
    (ValueError, r"values has shape \(0,\)", lambda: sb.csr_to_coo([0, 1], [0], [])),
    (MemoryError, "allocate", lambda: sb.cumsum(HUGE)),
    (ValueError, "threads is -1", lambda: sb.set_num_threads(-1)),
    (TypeError, "threads is 1.5", lambda: sb.set_num_threads(1.5)),
]


@pytest.mark.parametrize(("error", "message", "call"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_refusal(error: type[Exception], message: str, call: Callable) -> None:
    with pytest.raises(error, match=message):
        call()


def test_overlap_is_refused_before_anything_is_written() -> None:
    x = np.arange(6)
    for source, out in [(x[:-1], x[1:]), (x, x[::-1]), (x, np.lib.stride_tricks.as_strided(x.copy(), strides=(0,)))]:
        with pytest.raises(ValueError, match="overlap"):
            sb.cumsum(source, out=out)
    assert x.tolist() == [0, 1, 2, 3, 4, 5]
    sb.cumsum(x[::2], out=x[1::2])
    assert x.tolist() == [0, 0, 2, 2, 4, 6]


def test_a_scatter_into_another_array_loses_nothing() -> None:
    x, out = np.array([1, 2]), np.array([10, 20])
    with pytest.raises(TypeError):
        sb.scatter(x, [0], [0.5], out=out)
    assert sb.scatter(x, [1, 0], out, out=out).tolist() == [21, 12]
