"""How arrays cross by DLPack, and that every loan is returned exactly once."""

import gc
import sys
import tracemalloc

import foreign
import numpy as np
import pytest
from foreign import Foreign

import samebits as sb

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")

TABLES = [foreign.WithTable, foreign.WithTwoTables]
PRODUCERS = [Foreign, foreign.OldCapsules, foreign.NoMaxVersion, foreign.WithUnreadableTable, *TABLES]


class Bare:
    """Has no `from_dlpack`."""

    def __init__(self, x: np.ndarray) -> None:
        self.__dlpack__, self.__dlpack_device__ = x.__dlpack__, x.__dlpack_device__


@pytest.mark.parametrize("producer", PRODUCERS)
def test_memory_is_shared_and_every_loan_returned(producer: type[Foreign]) -> None:
    memory = np.zeros(6, np.int64)
    x, out = producer.of(np.arange(6)[::-2]), producer.of(memory[::2])
    assert sb.cumsum(x, out=out) is out
    assert memory.tolist() == [5, 0, 8, 0, 9, 0]
    assert type(sb.sum(x)) is producer
    assert all(0 < a.lent == a.returned for a in (x, out))
    assert bool(x.streams) is (producer not in TABLES), "a table is preferred to __dlpack__"


@pytest.mark.parametrize("producer", PRODUCERS)
@pytest.mark.parametrize("count", [2, 40])
def test_loans_are_returned_after_a_refusal(producer: type[Foreign], count: int) -> None:
    inputs = [producer.of(np.zeros(3, np.complex64)) for _ in range(count)]
    with pytest.raises(TypeError, match="c64"):
        sb.add_n(inputs, dtype="float32")
    assert all(0 < x.lent == x.returned for x in inputs)


@pytest.mark.parametrize("producer", [Foreign, foreign.WithTable])
@pytest.mark.parametrize(
    ("attributes", "error", "message"),
    [
        ({"strides": (2**62 - 1,)}, ValueError, "overflows"),
        ({"shape": (2**62,)}, ValueError, "overflows"),
        ({"shape": (-1,)}, ValueError, "negative"),
        ({"address": 0}, ValueError, "NULL"),
        ({"byte_offset": 1}, ValueError, "aligned"),
        ({"lanes": 4}, TypeError, "4 lanes"),
        ({"version": (2, 0)}, TypeError, "DLPack 2"),
        ({"device": (8, 0)}, ValueError, r"device \(8, 0\)"),
    ],
)
def test_a_tensor_that_cannot_be_read(producer: type[Foreign], attributes: dict, error: type, message: str) -> None:
    x = producer.of(np.zeros(5, np.float32), **attributes)
    with pytest.raises(error, match=message):
        sb.sum(x)
    assert 0 < x.lent == x.returned


def test_an_offset_and_no_strides() -> None:
    x = Foreign.of(np.arange(7), shape=(2, 3), strides=None, byte_offset=8)
    assert sb.sum(x, 1).to_numpy().tolist() == [6, 15]


@pytest.mark.parametrize("flags", [foreign.READ_ONLY, foreign.IS_COPIED])
def test_what_cannot_be_written_is_only_an_input(flags: int) -> None:
    x = Foreign.of(np.arange(4), flags=flags)
    assert sb.sum(x).to_numpy() == 6
    with pytest.raises(ValueError, match="out is read-only"):
        sb.fill(x, 1)
    assert x.owner.tolist() == [0, 1, 2, 3]
    assert x.lent == x.returned


def test_a_mix_of_devices_or_kinds() -> None:
    x = Foreign.of(np.arange(3))
    with pytest.raises(ValueError, match="different devices: cpu and cuda:0"):
        sb.add_n([x, Foreign.of(np.arange(3), device=foreign.CUDA)])
    with pytest.raises(TypeError, match="out is a NumPy array, but an input is a DLPack one"):
        sb.cumsum(x, out=np.arange(3))


def test_a_producer_that_gives_no_capsule() -> None:
    x = Bare(np.arange(3))
    x.__dlpack__ = lambda **_: 5
    with pytest.raises(TypeError, match="not an unused DLPack capsule"):
        sb.sum(x)


def test_a_result_without_a_home_is_shared_by_dlpack() -> None:
    result = sb.cumsum(Bare(np.arange(4)))
    first, second = np.from_dlpack(result), np.from_dlpack(result)
    assert '"dltensor"' in repr(result.__dlpack__())
    with pytest.raises(BufferError, match="only shared"):
        result.__dlpack__(copy=True)
    del result
    sb.full_like(Bare(np.arange(4)), 9)  # would take the memory, had that been freed
    assert np.shares_memory(first, second)
    assert first.tolist() == [0, 1, 3, 6]


def test_a_result_whose_size_overflows() -> None:
    x, picks = (Foreign.of(np.zeros(1, np.int64), shape=shape, strides=(0, 0)) for shape in [(1, 2**40), (2**40, 1)])
    with pytest.raises(MemoryError, match="too large"):
        sb.gather(x, picks)


def test_no_reference_or_object_leaks() -> None:
    x, picks, out = np.arange(9.0), np.array([9]), np.empty(9)
    bare = Bare(x)

    def use() -> None:
        sb.cumsum(x, out=out)
        sb.add_n([x] * 20)
        np.from_dlpack(sb.sum(bare))
        try:
            sb.gather(x, picks)
        except IndexError:
            return
        raise AssertionError("the index is out of range")

    def measure(rounds: int) -> tuple[list[int], int]:
        for _ in range(rounds):
            use()
        gc.collect()  # also empties the lists of spare objects
        return [sys.getrefcount(a) for a in (x, picks, out, bare)], tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        (references, size), (later_references, later_size) = measure(300), measure(1000)
    finally:
        tracemalloc.stop()
    assert later_references == references
    assert later_size - size < 1000 * 16, "the smallest object has 16 bytes"
