"""Threads and processes."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
from comparison import assert_same_bits
from operands import values

import samebits as sb

LONG = values((1 << 20,), "f4")
PATIENCE = 120  # seconds; only ends a hang


@pytest.fixture(autouse=True)
def default_threads() -> Iterator[None]:
    yield
    sb.set_num_threads(0)


def test_the_gil_is_released() -> None:
    """With no forced switches, the other thread can only run while a call has let go of the GIL."""
    out, may_go, seen = sb.cumsum(LONG), threading.Event(), []
    other = threading.Thread(target=lambda: seen.append(may_go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(PATIENCE)
    try:
        other.start()
        may_go.set()
        for _ in range(10000):
            sb.cumsum(LONG, out=out)
            if seen:
                break
        assert seen
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_many_threads_get_their_own_results_and_errors() -> None:
    def work(number: int) -> None:
        x = LONG[number : number + (300000 if number % 4 == 0 else 999)]
        want = reference.reduce(x, "sum")
        for _ in range(20):
            assert_same_bits(sb.cumsum(x)[-1], want)
            with pytest.raises(IndexError, match=f"position {number}$"):
                sb.gather(x, [0] * number + [-1])

    with ThreadPoolExecutor(16) as pool:
        assert len(list(pool.map(work, range(32)))) == 32


@pytest.mark.parametrize("threads", [1, 2, 7, np.int64(3), 2**40])
def test_no_result_depends_on_the_number_of_threads(threads: int) -> None:
    sb.set_num_threads(threads)
    assert_same_bits(sb.sum(LONG), reference.reduce(LONG, "sum"))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_the_same_bits_and_obeys_the_limit() -> None:
    sb.set_num_threads(4)
    want = sb.sum(LONG)
    child = os.fork()
    if child == 0:
        status = 1
        try:
            signal.alarm(PATIENCE)
            sb.set_num_threads(1)
            alone = sb.sum(LONG) == want and len(os.listdir("/proc/self/task")) == 1
            sb.set_num_threads(4)
            status = 0 if alone and sb.sum(LONG) == want else 2
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
