"""TensorFlow's tensors, on the CPU."""

import gc
from collections.abc import Iterator

import map_cases
import numpy as np
import pytest
import reference
from comparison import assert_all_same_bits, assert_same_bits
from foreign import Foreign
from operands import TYPES, values
from ragged_cases import ARRAYS, FIXED, UPLOADING, WAITING, mapped, results_of
from thread_ranks import on_threads

import samebits as sb

tf = pytest.importorskip("tensorflow", reason="TensorFlow is not installed")


@pytest.fixture(autouse=True)
def on_the_cpu() -> Iterator[None]:
    with tf.device("/CPU:0"):
        yield


def check(got: object, want: np.ndarray) -> None:
    assert isinstance(got, tf.Tensor)
    assert_same_bits(got.numpy(), want)


@pytest.mark.parametrize("make", [tf.constant, tf.Variable])
@pytest.mark.parametrize("shape", [(3, 70), (0, 4), ()], ids=str)
@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_every_type(dtype: np.dtype, shape: tuple[int, ...], make: type) -> None:
    x = values(shape, dtype)
    tensor = make(x)
    check(sb.cumsum(tensor), reference.scan(x, "sum"))
    check(sb.sum(tensor, dtype=tensor.dtype), reference.reduce(x, "sum", dtype=dtype))
    check(sb.add_n([tensor, x]), reference.add_n([x, x]))
    check(sb.full_like(tensor, 1), np.ones_like(x))


@pytest.mark.parametrize("calls", [FIXED, UPLOADING, WAITING], ids=["fixed", "uploading", "waiting"])
def test_segments_selection_bins_and_search(calls: dict) -> None:
    results = results_of(calls, *map(tf.constant, ARRAYS))
    assert_all_same_bits(mapped(lambda x: x.numpy(), results), results_of(calls, *ARRAYS))


def test_indices_and_values_of_any_kind() -> None:
    x = values((4, 5), "f4")
    tensor = tf.constant(x)
    for picks in ([3, 0], np.uint8([3, 0]), tf.constant([3, 0]), tf.constant([3, 0], tf.int16)):
        check(sb.gather(tensor, picks, 1), x[:, [3, 0]])
    check(sb.take_along_axis(x, sb.argmax(tensor, 1, keepdims=True)), x.max(1, keepdims=True))
    check(sb.full_like(tensor, tf.constant(3.0), dtype=tf.int8), np.full(x.shape, 3, np.int8))
    check(sb.sum(tensor[1:]), reference.reduce(x[1:], "sum"))
    with pytest.raises(IndexError, match="position 1"):
        sb.gather(tensor, [0, 4])


@pytest.mark.parametrize("make", [tf.constant, tf.Variable])
def test_out_is_refused(make: type) -> None:
    x = make([1.0, 2.0])
    with pytest.raises(TypeError, match="TensorFlow array, and those are immutable"):
        sb.cumsum(x, out=x)
    with pytest.raises(TypeError, match="immutable"):
        sb.fill(x, 0)


def test_a_trace_is_refused_and_py_function_serves() -> None:
    x = tf.constant([1.0, 2.0])
    with pytest.raises(TypeError, match=r"use tf\.py_function"):
        tf.function(sb.cumsum, autograph=False)(x)
    wrapped = tf.function(lambda t: tf.py_function(sb.cumsum, [t], t.dtype), autograph=False)
    check(wrapped(x), np.float32([1, 3]))


def test_other_types_and_kinds_are_refused() -> None:
    with pytest.raises(TypeError, match="no element type"):
        sb.sum(tf.constant(["a"]))
    with pytest.raises(TypeError, match="mix of TensorFlow and DLPack"):
        sb.add_n([tf.ones(2), Foreign.of(np.ones(2, np.float32))])


def test_results_keep_their_memory_and_suit_tensorflow_s_kernels() -> None:
    results = [sb.full_like(tf.zeros(n), n) for n in range(1, 50)]
    gc.collect()
    for n, result in enumerate(results, 1):
        sb.full_like(result, -1)
        check(result + result, np.full(n, 2 * n, np.float32))


@pytest.mark.parametrize("name", map_cases.CALLS)
def test_lazy_expressions(name: str) -> None:
    given = map_cases.arrays()
    check(map_cases.CALLS[name](sb, *map(tf.constant, given)), map_cases.expected(name, *given))


def test_partials_and_ranks() -> None:
    x = values((100,), "f4")
    first = sb.partial_reduce(tf.constant(x[:37]), "sum", start=0)
    check(first.finish(like=tf.constant(x)), sb.sum(x[:37]))
    check(sb.partial_scan(tf.constant(x[37:]), "sum", before=first), sb.cumsum(x)[37:])
    on_threads(2, lambda r: r.compare(False, "cumsum", [x]), put=tf.constant)
