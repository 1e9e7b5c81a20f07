"""What is special to CuPy: its streams, graphs and memory pool. The tests that take a `target` compare its bits."""

import ctypes
from collections.abc import Callable, Iterator

import map_cases
import numpy as np
import pytest
import reference
from comparison import assert_all_same_bits, assert_same_bits
from operands import BF16, values
from ragged_cases import ARRAYS, FIXED, REMEDY, UPLOADING, WAITING, mapped, results_of
from targets import need_gpu

import samebits as sb

cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
pytestmark = pytest.mark.gpu

# Holds its stream until the host opens the gate. The limit, of some seconds, turns a call that waits into a failure.
GATE = """
extern "C" __global__ void gate(unsigned long long address) {
  long long start = clock64();
  while (*(volatile int *)address == 0 && clock64() - start < 20000000000LL) {}
}
"""


@pytest.fixture(autouse=True)
def stream() -> Iterator[object]:
    """Non-blocking, so work that strayed to the default stream would race."""
    need_gpu()
    with cupy.cuda.Stream(non_blocking=True) as own:
        yield own
        own.synchronize()


def behind_a_gate(stream: object, work: Callable[[], object]) -> object:
    """Queues `work` on a stream that cannot move, and checks that it did not wait.

    It runs once before, because CUDA may wait when it first loads a kernel or takes memory.
    """
    memory = cupy.cuda.alloc_pinned_memory(4)
    is_open = ctypes.c_int.from_address(memory.ptr)
    is_open.value = 0
    work()
    stream.synchronize()
    cupy.RawKernel(GATE, "gate")((1,), (1,), (np.uint64(memory.ptr),))
    try:
        result = work()
        assert not stream.done
    finally:
        is_open.value = 1
        stream.synchronize()
    return result


@pytest.mark.parametrize("dtype", [np.dtype("f4"), BF16, np.dtype("c8")], ids=str)
def test_the_same_kind_and_bits_through_reversed_views(dtype: np.dtype) -> None:
    x = values((5, 3000), dtype)
    given, out = cupy.asarray(x)[::-1, ::-2], cupy.empty((5, 1500), dtype)
    want, result = reference.scan(x[::-1, ::-2], "sum", 1), sb.cumsum(given, 1)
    assert type(result) is cupy.ndarray
    assert result.device == given.device
    assert_same_bits(result.get(), want)
    sb.cumsum(given, 1, out=out[:, ::-1])
    assert_same_bits(out.get()[:, ::-1], want)


def test_calls_follow_the_current_stream_and_never_wait(stream: object) -> None:
    x = cupy.empty(1 << 20, np.int32)

    def work() -> object:
        x.fill(1)
        ones = sb.sum(x)
        threes = cupy.full(1 << 20, 3, np.int32)
        total = sb.sum(threes)
        del threes
        cupy.full(1 << 20, 5, np.int32)  # in the same memory
        sb.fill(x, 0)
        return ones, total

    assert [result.item() for result in behind_a_gate(stream, work)] == [1 << 20, 3145728]


def test_a_fill_value_is_read_on_the_device(stream: object) -> None:
    value, out = cupy.zeros((), np.int32), cupy.zeros(9, np.int64)

    def work() -> object:
        cupy.add(value, 1, out=value)
        return sb.fill(out, value)

    assert behind_a_gate(stream, work).tolist() == [2] * 9
    with pytest.raises(TypeError, match="cannot be read without waiting"):
        sb.fill(out, cupy.asarray(2.0))


# No other test here uses float16, so each capture meets its kernel for the first time.
@pytest.mark.parametrize(
    "compute",
    [
        lambda library, x: library.scan(x, "sum", 2),
        lambda library, x: library.reduce(x.transpose(2, 1, 0)[::2], "sum", (0, 2)),
        lambda library, x: library.argmax(x),
    ],
    ids=["long lines", "axes that do not merge", "argmax"],
)
def test_a_graph_replays_on_new_data(stream: object, compute: Callable) -> None:
    x = cupy.zeros((3, 4, 50001), np.float16)
    stream.begin_capture()
    try:
        result = compute(sb, x)
    finally:
        graph = stream.end_capture()
    bystanders = [cupy.full(1 << bits, 7, np.uint8) for bits in range(8, 23)]  # would get any scratch that was freed
    for seed in (1, 2):
        data = values(x.shape, x.dtype, seed=seed)
        x.set(data)
        graph.launch(stream)
        assert_same_bits(result.get(), compute(reference, data))
    assert all((other.get() == 7).all() for other in bystanders)


def test_a_fixed_shape_needs_no_wait(stream: object) -> None:
    given = [cupy.asarray(x) for x in ARRAYS]
    results = behind_a_gate(stream, lambda: results_of(FIXED, *given))
    assert_all_same_bits(mapped(cupy.asnumpy, results), results_of(FIXED, *ARRAYS))
    for calls in (UPLOADING, WAITING):
        assert_all_same_bits(mapped(cupy.asnumpy, results_of(calls, *given)), results_of(calls, *ARRAYS))


def test_a_graph_replays_on_other_lengths(stream: object) -> None:
    given, pool = [cupy.asarray(x) for x in ARRAYS], cupy.cuda.MemoryPool()  # keeps the graph's temporaries apart
    stream.begin_capture()
    try:
        with cupy.cuda.using_allocator(pool.malloc):
            results = results_of(FIXED, *given)
            with pytest.raises(RuntimeError, match=f"CUDA graph.*{REMEDY}"):
                WAITING["select"](*given)
    finally:
        graph = stream.end_capture()
    for length in (40, 0, 17):
        host = ARRAYS[0], np.arange(40) < length, *ARRAYS[2:4], np.array(length, "i4")
        for array, x in zip(given, host, strict=True):
            array.set(x)
        graph.launch(stream)
        assert_all_same_bits(mapped(cupy.asnumpy, results), results_of(FIXED, *host))


def test_memory_comes_from_the_pool_and_returns_to_it() -> None:
    pool, x = cupy.get_default_memory_pool(), cupy.ones((4, 1 << 18), np.float32)
    sb.sum(x)
    before = pool.used_bytes()
    result = sb.cumsum(x, 1)
    assert pool.used_bytes() >= before + x.nbytes
    del result
    for _ in range(20):
        sb.sum(x)
        sb.cumsum(x[::-1], 1)
        sb.gather(x, [3, 0])
    assert pool.used_bytes() <= before


def test_a_bad_index_is_raised_once_and_names_its_call(stream: object) -> None:
    x, picks = cupy.arange(3), cupy.asarray([2, 3])
    result = sb.gather(x, picks)
    with pytest.raises(IndexError, match=r"gather.*position 1"):
        sb.sync()
    sb.sync()
    assert result.tolist() == [2, 0]

    sb.take_along_axis(x, picks)
    stream.synchronize()
    with pytest.raises(IndexError, match=r"take_along_axis.*position 1"):
        sb.sum(x)
    assert sb.sum(x).item() == 3


def test_arrays_on_the_host_are_refused() -> None:
    with pytest.raises(ValueError, match=r"different devices: (cuda|hip):0 and cpu"):
        sb.add_n([cupy.ones(2), np.ones(2)])
    with pytest.raises(TypeError, match="out is a NumPy array, but an input is a CuPy one"):
        sb.cumsum(cupy.ones(2), out=np.ones(2))


def test_two_gpus() -> None:
    if cupy.cuda.runtime.getDeviceCount() < 2:
        pytest.skip("there is only one GPU")
    with cupy.cuda.Device(1):
        other = cupy.ones(2)
    total = sb.sum(other)
    assert (total.device.id, total.item()) == (1, 2)
    with pytest.raises(ValueError, match=r"different devices: (cuda|hip):0 and (cuda|hip):1"):
        sb.add_n([cupy.ones(2), other])


@pytest.mark.parametrize("name", map_cases.CALLS)
def test_lazy_expressions_never_wait(stream: object, name: str) -> None:
    given = [cupy.asarray(x) for x in map_cases.arrays()]
    result = behind_a_gate(stream, lambda: map_cases.CALLS[name](sb, *given))
    assert_same_bits(result.get(), map_cases.expected(name, *map_cases.arrays()))


def test_a_graph_replays_lazy_expressions(stream: object) -> None:
    given = [cupy.asarray(x) for x in map_cases.arrays()]
    stream.begin_capture()
    try:
        results = {name: map_cases.CALLS[name](sb, *given) for name in map_cases.FUSED}
    finally:
        graph = stream.end_capture()
    for x, new in zip(given, map_cases.arrays(1), strict=True):
        x.set(new)
    graph.launch(stream)
    for name, result in results.items():
        assert_same_bits(result.get(), map_cases.expected(name, *map_cases.arrays(1)))
