"""Segments, selection, runs, bins, search and sorts on PyTorch's tensors: results, traces, gradients and graphs."""

from collections.abc import Callable

import numpy as np
import pytest
from comparison import assert_all_same_bits
from ragged_cases import ARRAYS, FIXED, REMEDY, UPLOADING, WAITING, by_key, mapped, results_of

import samebits as sb

pytest.importorskip("torch")

import torch
from torch import Tensor
from torch_cases import assert_all_same, gradients, sample

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:torch")

ON_GPU = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU")]
each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=ON_GPU)])
only_gpu = pytest.mark.parametrize("device", [pytest.param("cuda", marks=ON_GPU)])

MASK, OFFSETS = [True, False, True, True, False, True], [1, 1, 4, 5]
DIFFERENTIABLE: list[Callable] = [
    lambda x, m, o: sb.select(x, m, size=3),
    lambda x, m, o: sb.select(x, m[:, None].expand(6, 2), size=9, fill_value=2, length=4),
    lambda x, m, o: sb.partition(x, m)[0],
    lambda x, m, o: sb.partition(x, m, length=o[2])[0],
    lambda x, m, o: sb.segment_reduce(x, o),
    lambda x, m, o: sb.segment_reduce(x, o.reshape(2, 2).roll(1, 1).sort().values),
    lambda x, m, o: sb.segment_reduce(x, torch.cat([o[:3], -o[3:]]), length=2),
    lambda x, m, o: sb.segment_scan(x, o, exclusive=True),
    lambda x, m, o: sb.segment_scan(x, o, reverse=True, length=2, out=torch.ones_like(x)),
]


def tensors(device: str) -> list[Tensor]:
    return [torch.from_numpy(x).to(device) for x in ARRAYS]


def assert_as_numpy(got: object, want: object) -> None:
    assert_all_same_bits(mapped(lambda x: x.detach().cpu().numpy(), got), want)


def differentiable(x: Tensor) -> list[Tensor]:
    return [
        call(x, torch.tensor(MASK, device=x.device), torch.tensor(OFFSETS, device=x.device)) for call in DIFFERENTIABLE
    ]


@each_device
@pytest.mark.parametrize("calls", [FIXED, UPLOADING, WAITING], ids=["fixed", "uploading", "waiting"])
def test_the_bits_are_numpys(device: str, calls: dict) -> None:
    x, *others = tensors(device)
    for given in (x, x, x.clone().requires_grad_()):  # planned, remembered, and through the operators
        assert_as_numpy(results_of(calls, given, *others), results_of(calls, *ARRAYS))


@each_device
def test_compile(device: str) -> None:
    calls = FIXED | UPLOADING
    torch.compiler.reset()
    function = torch.compile(lambda *xs: results_of(calls, *xs), fullgraph=True, dynamic=True, backend="aot_eager")
    assert_as_numpy(function(*tensors(device)), results_of(calls, *ARRAYS))


@pytest.mark.parametrize("name", ["select", "range", "edges"])
def test_a_trace_says_how_to_fix_the_shape(name: str) -> None:
    torch.compiler.reset()
    with pytest.raises(RuntimeError, match=REMEDY):
        torch.compile(WAITING[name], fullgraph=True, backend="eager")(*tensors("cpu"))
    with pytest.raises(RuntimeError, match=REMEDY):
        torch.vmap(WAITING[name])(*[x[None] for x in tensors("cpu")])


def test_vmap() -> None:
    x, mask, *others = tensors("cpu")
    got = torch.vmap(lambda x, mask: results_of(FIXED, x, mask, *others))(
        torch.stack([x, -x]), torch.stack([mask, ~mask])
    )
    assert_as_numpy(mapped(lambda y: y[1], got), results_of(FIXED, -ARRAYS[0], ~ARRAYS[1], *ARRAYS[2:]))


def test_the_rest_of_out_is_left_alone_by_the_operators_too() -> None:
    x, mask = torch.tensor([4.0, 4.0, 5.0], requires_grad=True), torch.tensor([0, 1, 1])
    assert sb.select(x, mask, out=torch.ones(3)).tolist() == [4, 5, 1]
    assert sb.cumsum(x, length=2, out=torch.ones(3)).tolist() == [4, 8, 1]
    outs = sb.runs(x, return_count=True, out=(torch.ones(3), torch.full((4,), 9)))
    assert [out.tolist() for out in outs] == [[4, 5, 1], [0, 2, 3, 9], 2]


def test_gradients_agree_with_differences() -> None:
    assert torch.autograd.gradcheck(
        lambda x: tuple(differentiable(x)), sample(6, 2, dtype=torch.float64).requires_grad_()
    )
    x, mask = sample(6), torch.tensor(MASK)
    assert torch.func.grad(lambda x: sb.select(x, mask).sum())(x).tolist() == MASK


def test_compiled_gradients_have_the_same_bits() -> None:
    torch.compiler.reset()
    function, x = torch.compile(differentiable, fullgraph=True, backend="aot_eager"), sample(6, 2)
    for got, want in zip(gradients(function, x), gradients(differentiable, x), strict=True):
        assert torch.equal(got, want)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: sb.runs(x)[0],
        lambda x: sb.segment_reduce(x, OFFSETS, "max"),
        lambda x: sb.segment_scan(x, OFFSETS, "prod"),
        lambda x: sb.cumsum(x, length=2),
        lambda x: sb.sum(x, length=2),
        lambda x: sb.select(torch.ones(6), MASK, out=x * 2),
    ],
)
def test_a_missing_gradient_raises(call: Callable) -> None:
    result = call(sample(6).requires_grad_())
    with pytest.raises(NotImplementedError, match="no gradient"):
        result.sum().backward()


@only_gpu
def test_gradients_are_the_cpus(device: str) -> None:
    x = sample(6, 2)
    assert_all_same(gradients(differentiable, x.to(device)), gradients(differentiable, x))


@only_gpu
def test_one_graph_serves_every_length(device: str) -> None:
    capacity, random, graph = 300000, np.random.default_rng(0), torch.cuda.CUDAGraph()
    kinds = {torch.float32: (capacity,), torch.bool: (capacity,), torch.int32: (capacity,), torch.int64: ()}
    inputs = [torch.zeros(shape, dtype=dtype, device=device) for dtype, shape in kinds.items()]
    with torch.cuda.graph(graph):
        results = by_key(*inputs)
    for length, distinct in ((capacity, 20000), (1000, 3), (0, 1), (77777, 70000)):
        keys = np.sort(random.integers(0, distinct, capacity, np.int32))
        host = random.standard_normal(capacity, np.float32), random.random(capacity) < 0.5, keys, np.array(length)
        for tensor, x in zip(inputs, host, strict=True):
            tensor.copy_(torch.from_numpy(x))
        graph.replay()
        assert_as_numpy(results, by_key(*host))
    sb.sync()


@only_gpu
def test_every_fixed_shape_can_be_captured(device: str) -> None:
    (x, *others), graph = tensors(device), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = results_of(FIXED, x, *others)
        for call in WAITING.values():
            with pytest.raises(RuntimeError, match=f"CUDA graph.*{REMEDY}"):
                call(x, *others)
    x.neg_()
    graph.replay()
    assert_as_numpy(results, results_of(FIXED, -ARRAYS[0], *ARRAYS[1:]))


@only_gpu
def test_a_fixed_shape_needs_no_wait(device: str) -> None:
    given, stream = tensors(device), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        results_of(FIXED, *given)  # loads the kernels, and fills the allocator's cache
        torch.cuda._sleep(2 * 10**9)
        results = results_of(FIXED, *given)
        assert not stream.query()
    stream.synchronize()
    assert_as_numpy(results, results_of(FIXED, *ARRAYS))
