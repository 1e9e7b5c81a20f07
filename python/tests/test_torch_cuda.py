"""PyTorch's tensors on a GPU: the CPU's bits, streams, graphs, memory and bad indices."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import samebits as sb

pytest.importorskip("torch")

import torch
from torch import Tensor
from torch_cases import (
    CALLS,
    LAYOUTS,
    assert_all_same,
    check_operators,
    differentiable_calls,
    every_call,
    gradients,
    picks,
    sample,
)

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning:torch"),
]

A_SECOND = 2 * 10**9  # in the GPU's cycles, about


def with_scratch(x: Tensor) -> list[Tensor]:
    """For shape (600, 5, 400). The second has a layout that is packed first."""
    return [sb.cumsum(x), sb.sum(x, (0, 2)), sb.add_n([x] * 70), sb.gather(x, sb.argmax(x[0], 0), 1)]


@pytest.mark.parametrize(("layout", "dtype"), [("dense", torch.float32), ("permuted", torch.bfloat16)])
def test_the_bits_are_the_cpus(layout: str, dtype: torch.dtype) -> None:
    x = sample(3, 4, 5, dtype=dtype)
    for _ in range(2):  # the second time, the calls are remembered
        results = every_call(LAYOUTS[layout](x.cuda()), picks("cuda"))
        assert len(results) == len(CALLS) and all(y.is_cuda for y in results)
        assert_all_same(results, every_call(LAYOUTS[layout](x), picks()))


def test_gradients_are_the_cpus() -> None:
    x = sample(3, 4, 5)
    assert_all_same(gradients(differentiable_calls, x.cuda()), gradients(differentiable_calls, x))


def test_opcheck() -> None:
    assert set(check_operators("cuda")) == {"SUCCESS"}


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_compile(mode: str) -> None:
    def calls(x: Tensor) -> list[Tensor]:
        return [sb.cumsum(x * 2, axis=0), sb.sum(x, (0, 2)), sb.full_like(x, 3)]

    torch.compiler.reset()
    function = torch.compile(calls, fullgraph=True, mode=mode)
    for seed in range(4):  # graphs are recorded on the second call, and replayed after it
        x = sample(600, 5, 400, seed=seed)
        assert_all_same(function(x.cuda()), calls(x))


def test_calls_follow_a_side_stream_without_waiting() -> None:
    host = sample(600, 5, 400)
    source, x = host.cuda(), torch.zeros(host.shape, device="cuda")
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        with_scratch(x)  # loads the kernels, and fills the allocator's cache
        torch.cuda._sleep(A_SECOND)
        x.copy_(source)
        results = with_scratch(x)
        assert not stream.query()
    stream.synchronize()
    assert_all_same(results, with_scratch(host))


def test_dropped_inputs_do_not_race() -> None:
    totals = []
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(20):
            torch.cuda._sleep(A_SECOND // 200)
            totals.append(sb.sum(sb.fill(torch.empty(1 << 20, dtype=torch.int32, device="cuda"), 3)))
            torch.empty(1 << 20, dtype=torch.int32, device="cuda").fill_(4)
    sb.sync()
    assert [int(total) for total in totals] == [3145728] * 20


def test_graphs_replay_on_new_data() -> None:
    x, graph = torch.zeros(600, 5, 400, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = with_scratch(x)
    for seed in range(3):
        host = sample(*x.shape, seed=seed)
        x.copy_(host)
        bystander = torch.ones_like(x)
        graph.replay()
        assert_all_same(results, with_scratch(host))
        assert bool((bystander == 1).all())


def test_the_first_call_of_a_process_can_be_captured() -> None:
    program = """
import torch, samebits as sb
x, i, graph = torch.zeros(100000, device="cuda"), torch.tensor([99999], device="cuda"), torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    last = sb.gather(sb.cumsum(x), i)
x += 2
graph.replay()
print(last.item())
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert finished.stdout == "200000.0\n", finished.stderr


def test_scratch_comes_from_pytorch_and_goes_back() -> None:
    x = sample(600, 5, 400).cuda()
    held = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    for _ in range(5):
        sb.sum(sb.sort(x.view(-1)))  # the sort holds its result and a copy
    assert torch.cuda.max_memory_allocated() >= held + 2 * x.nbytes
    assert torch.cuda.memory_allocated() == held


def test_a_bad_index_is_raised_once_by_sync_or_a_later_call() -> None:
    x, bad = torch.arange(3.0, device="cuda"), torch.tensor([2, 3, -4], device="cuda")
    sb.sum(x)
    result = sb.gather(x, bad)
    with pytest.raises(IndexError, match=r"sb_gather.*position 1"):
        sb.sync()
    assert result.tolist() == [2, 0, 0]
    sb.take_along_axis(x, bad)
    torch.cuda.synchronize()
    with pytest.raises(IndexError, match=r"sb_take_along_axis.*position 1"):
        sb.sum(x)
    sb.sync()
    assert sb.sum(x).item() == 3


def test_a_mix_of_devices_is_refused() -> None:
    x = torch.ones(3, device="cuda")
    assert sb.gather(x, picks("cuda")).tolist() == sb.gather(x, [1, 0]).tolist() == [1, 1]
    for indices in (picks(), np.array([1, 0])):
        with pytest.raises(ValueError, match="different devices"):
            sb.gather(x, indices)
    with pytest.raises(ValueError, match="different devices"):
        sb.cumsum(x, out=torch.empty(3))


def test_threads_with_their_own_streams() -> None:
    def work(seed: int) -> None:
        host = sample(600, 5, 400, seed=seed)
        with torch.cuda.stream(torch.cuda.Stream() if seed % 2 else None):
            x = host.cuda()
            results = [sb.sum(sb.cumsum(x).view(x.shape), (0, 2)) for _ in range(50)]
            assert_all_same(results, [sb.sum(sb.cumsum(host).view(x.shape), (0, 2))] * 50)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
