"""PyTorch's gradients that need a scatter, and its graphs of sorts. test_torch_ragged.py compares the plain results."""

from collections.abc import Callable

import numpy as np
import pytest

import samebits as sb

pytest.importorskip("torch")

import torch
from test_torch_ragged import assert_as_numpy, only_gpu
from torch import Tensor
from torch_cases import assert_all_same, assert_same, gradients, sample

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:torch")

# Each takes x of shape (4, 3), indices of shape (4, 2) that repeat and stray, and offsets that leave some of x out.
CALLS: dict[str, Callable] = {
    "gather": lambda x, i, o: sb.gather(x, i, mode="wrap", length=3),
    "gather in batches": lambda x, i, o: sb.gather(x, i, batch_dims=1, mode="zero"),
    "gather columns": lambda x, i, o: sb.gather(x, i[1], 1, mode="clamp"),
    "take_along_axis": lambda x, i, o: sb.take_along_axis(x[:1], i.clamp(-3, 2)),
    "running min": lambda x, i, o: sb.scan(x, "min", 0, reverse=True, include_initial=True)[:-1],
    "running max": lambda x, i, o: sb.scan(x, "max", 1, exclusive=True)[:, 1:],
    "sort": lambda x, i, o: sb.sort(x, 0, descending=True, length=3),
    "sort_pairs": lambda x, i, o: torch.cat(sb.sort_pairs(x, x.flip(0))),
    "integer keys": lambda x, i, o: sb.sort_pairs(i, x[:, :2], 0, bits=(0, 1))[1],
    "top_k": lambda x, i, o: sb.top_k(x, 2, 0, largest=False).values,
    "segment_sort": lambda x, i, o: sb.segment_sort(x.flatten(), o, out=torch.ones_like(x.flatten())),
    "segment pairs": lambda x, i, o: torch.cat(sb.segment_sort_pairs(x.flatten(), x.T.flatten(), o, length=1)),
    "scatter": lambda x, i, o: sb.scatter(x, i[:, 0], x.flip(1), mode="clamp", length=3),
    "assign": lambda x, i, o: sb.scatter(x, i[:, 0], x.flip(1), "assign", mode="zero"),
    "in place": lambda x, i, o: sb.scatter(y := x.clone(), o[:1], x[:1], "assign", unique_indices=True, out=y),
    "weights": lambda x, i, o: sb.bincount(i[:, 0].abs(), x[:, 0], size=3),
}


def places(device: torch.device) -> tuple[Tensor, Tensor]:
    return torch.tensor([[1, 1], [-1, 2], [1, 5], [4, 0]], device=device), torch.tensor([1, 6, 11], device=device)


def every_call(x: Tensor) -> list[Tensor]:
    return [call(x, *places(x.device)) for call in CALLS.values()]


@pytest.mark.parametrize("name", CALLS)
def test_gradients_agree_with_differences(name: str) -> None:
    x = sample(4, 3, dtype=torch.float64).requires_grad_()

    def call(x: Tensor) -> Tensor:
        return CALLS[name](x, *places(x.device))

    assert torch.autograd.gradcheck(call, x, fast_mode=True)
    assert torch.autograd.gradgradcheck(call, x, fast_mode=True)


def test_compiled_gradients_have_the_same_bits() -> None:
    torch.compiler.reset()
    function, x = torch.compile(every_call, fullgraph=True, backend="aot_eager"), sample(4, 3)
    assert_all_same(gradients(function, x), gradients(every_call, x))


def test_gradients_for_each_sample() -> None:
    def loss(x: Tensor) -> Tensor:
        return sb.sum(torch.cat([y.flatten() ** 2 for y in every_call(x)]))

    batch = sample(2, 4, 3)
    expected = [torch.autograd.grad(loss(x), x)[0] for x in batch.clone().requires_grad_()]
    torch.testing.assert_close(torch.vmap(torch.func.grad(loss))(batch), torch.stack(expected))


def test_ties_and_nan_take_their_gradient_as_in_pytorch() -> None:
    x = torch.tensor([1.0, 3, 3, 1, 2, torch.nan, 5, torch.nan])
    assert_all_same(
        gradients(lambda x: [sb.sort(x, descending=True), sb.scan(x, "max"), sb.scan(x, "min")], x),
        gradients(lambda x: [x.sort(descending=True, stable=True)[0], x.cummax(0)[0], x.cummin(0)[0]], x),
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_the_gradient_of_a_row_is_our_sum(dtype: torch.dtype) -> None:
    table, rows = sample(3, 5, dtype=dtype).requires_grad_(), sample(1000, dtype=torch.int64) % 3
    grad = sample(1000, 5, dtype=dtype)
    want = torch.stack([sb.sum(grad[rows == row], 0) for row in range(3)])
    assert_same(torch.autograd.grad(sb.gather(table, rows), table, grad)[0], want)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: sb.unique(x),
        lambda x: sb.scatter(x, [1], [2.0], "max"),
        lambda x: sb.scatter(torch.ones(2), [1, 1], x, "prod"),
        lambda x: sb.coo_to_csr([0, 0], [1, 0], x, shape=(1, 2))[2],
        lambda x: sb.csr_transpose([0, 2], [1, 0], x, shape=(1, 2))[2],
        lambda x: sb.sort(torch.ones(2), length=1, out=x * 2),
        lambda x: sb.segment_sort(torch.ones(2), [0, 1], out=x * 2),
        lambda x: sb.gather(torch.ones(2), [0, 1], length=1, out=x * 2),
    ],
)
def test_a_missing_gradient_raises(call: Callable) -> None:
    result = call(sample(2).requires_grad_())
    with pytest.raises(NotImplementedError, match="no gradient"):
        result.sum().backward()


@only_gpu
def test_gradients_are_the_cpus(device: str) -> None:
    x, table, rows = sample(4, 3), sample(50, 64), sample(100000, dtype=torch.int64) // 2
    assert_all_same(gradients(every_call, x.to(device)), gradients(every_call, x))

    def embed(table: Tensor) -> list[Tensor]:
        return [sb.gather(table, rows.to(table.device))]

    assert_all_same(gradients(embed, table.to(device)), gradients(embed, table))


def long_sorts(x: object, keys: object, offsets: object, length: object) -> tuple:
    distinct, inverse = sb.unique(keys, return_inverse=True, size=len(keys), length=length)
    sums = sb.scatter(sb.full_like(x, 0), inverse, x, length=length)
    return distinct, sums, sb.argsort(x, length=length), sb.top_k(x.reshape(3, -1), 50), sb.segment_sort(x, offsets)


@only_gpu
@pytest.mark.parametrize("segments", [500, 501])
def test_one_graph_serves_all_data(device: str, segments: int) -> None:
    capacity, random, graph = 300000, np.random.default_rng(0), torch.cuda.CUDAGraph()
    kinds = [(capacity, torch.float32), (capacity, torch.int32), (segments + 1, torch.int64), ((), torch.int64)]
    inputs = [torch.zeros(shape, dtype=dtype, device=device) for shape, dtype in kinds]
    with torch.cuda.graph(graph):
        results = long_sorts(*inputs)
    for length, distinct, skew in ((capacity, 20000, 1), (1000, 3, 200), (0, 1, 1), (77777, 2**31, 9)):
        offsets = np.sort(random.random(segments + 1) ** skew * capacity).astype(np.int64)
        keys = random.integers(0, distinct, capacity, np.int32)
        host = random.standard_normal(capacity, np.float32), keys, offsets, np.array(length)
        for tensor, x in zip(inputs, host, strict=True):
            tensor.copy_(torch.from_numpy(x))
        graph.replay()
        assert_as_numpy(results, long_sorts(*host))
    sb.sync()
