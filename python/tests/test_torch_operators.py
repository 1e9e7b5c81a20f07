"""logsumexp's gradients, and users' operators and maps, in PyTorch on the CPU and on a GPU."""

import math
from collections.abc import Callable

import bodies
import pytest
from bodies import CALLS, COMPOSE, HALVE, MERGE, SCALE, SQUARES
from comparison import assert_all_same_bits

import samebits as sb

pytest.importorskip("torch")

import torch
from torch import Tensor
from torch_cases import assert_all_same, assert_same, sample

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:torch")
on_gpu = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU")]
each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=on_gpu)])

CUTS = [[1, 4], [4, 4], [5, 7]]
LOGSUMEXPS: dict[str, Callable[[Tensor], Tensor]] = {
    "reduce": lambda x: sb.logsumexp(x, 0),
    "of a Lazy": lambda x: sb.logsumexp(sb.lazy(x) * 2),
    "scan": lambda x: sb.logcumsumexp(x, 0),
    "exclusive": lambda x: sb.logcumsumexp(x, 0, exclusive=True, reverse=True),
    "initial": lambda x: sb.logcumsumexp(x, 1, include_initial=True),
    "segment_reduce": lambda x: sb.segment_reduce(x, CUTS, "logsumexp"),
    "segment_scan": lambda x: sb.segment_scan(x, CUTS, "logsumexp", reverse=True),
    "cut": lambda x: sb.segment_scan(x, [1, 4, 6, 0], "logsumexp", exclusive=True, length=2),
}


def gradient(function: Callable[[Tensor], Tensor], x: Tensor, seed: Tensor | None = None) -> Tensor:
    result = function(x := x.detach().requires_grad_())
    return torch.autograd.grad(result, x, torch.ones_like(result) if seed is None else seed)[0]


def fetched(fields: dict[str, Tensor]) -> tuple:
    return tuple(x.cpu().numpy() for x in fields.values())


@pytest.mark.parametrize("name", LOGSUMEXPS)
def test_logsumexp_agrees_with_differences(name: str) -> None:
    def finite(x: Tensor) -> Tensor:
        return LOGSUMEXPS[name](x).clamp(min=-99)

    x = sample(8, 2, dtype=torch.float64).requires_grad_()
    assert torch.autograd.gradcheck(finite, x, fast_mode=True)
    assert torch.autograd.gradgradcheck(finite, x, fast_mode=True)


@pytest.mark.parametrize("device", [pytest.param("cuda", marks=on_gpu)])
@pytest.mark.parametrize("name", ["reduce", "exclusive", "segment_reduce", "segment_scan"])
def test_logsumexp_has_the_same_gradient_on_a_gpu(device: str, name: str) -> None:
    x = sample(8, 2, dtype=torch.float32)
    assert_same(gradient(LOGSUMEXPS[name], x.to(device)).cpu(), gradient(LOGSUMEXPS[name], x))


@pytest.mark.parametrize("top", [0, 1e30, -1e30, math.inf])
def test_logsumexp_at_any_magnitude(top: float) -> None:
    x = torch.tensor([-math.inf, top, -math.inf, top])
    assert gradient(sb.logsumexp, x).tolist() == [0, 0.5, 0, 0.5]
    assert gradient(sb.logcumsumexp, x).tolist() == [0, 2.5, 0, 0.5]
    assert gradient(lambda x: sb.segment_reduce(x, [0, 1, 3], "logsumexp"), x).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("function", [sb.segment_reduce, sb.segment_scan])
def test_a_nan_stays_in_its_segment(function: Callable) -> None:
    got = gradient(lambda x: function(x, [0, 2, 4, 6], "logsumexp"), torch.tensor([1, 2, 3, math.nan, 5, 6]))
    assert got.isnan().tolist() == [False, False, True, True, False, False]


@each_device
def test_structs(device: str) -> None:
    def put(x: object) -> Tensor:
        return torch.from_numpy(x).to(device)

    given, records = bodies.steps(), bodies.records()
    for call in CALLS.values():
        got = call(sb, {name: put(x) for name, x in given.items()}, COMPOSE, put)
        assert_all_same_bits(fetched(got), bodies.composed(call, given))
    got = sb.scan({name: put(x) for name, x in records.items()}, MERGE, exclusive=True)
    assert_all_same_bits(fetched(got), tuple(bodies.merged(records).values()))


@each_device
def test_compile_and_vmap(device: str) -> None:
    def function(a: Tensor, b: Tensor) -> list[Tensor]:
        h = sb.scan({"a": a, "b": SCALE(b, SQUARES(5), parameters=[0.5])}, COMPOSE)["b"]
        return [h, sb.reduce({"a": a, "b": h}, COMPOSE)["b"], sb.reduce(h, HALVE), sb.logcumsumexp(h)]

    a, b = sample(2, 3, 5, dtype=torch.float32).to(device)
    each = [function(a[k], b[k]) for k in range(3)]
    assert_all_same(torch.compile(function, fullgraph=True, backend="aot_eager")(a[0], b[0]), each[0])
    assert_all_same(torch.vmap(function)(a, b), [torch.stack(results) for results in zip(*each, strict=True)])


@pytest.mark.parametrize(
    "call",
    [
        lambda x: sb.reduce(x, HALVE),
        lambda x: sb.segment_scan(sb.lazy(x) + 1, [0, 2], HALVE),
        lambda x: sb.scatter(x, [0], [1.0], HALVE),
        lambda x: sb.scan({"a": 1, "b": x}, COMPOSE),
        lambda x: sb.sum(SCALE(1, x)),
    ],
)
def test_a_body_refuses_a_tensor_that_needs_a_gradient(call: Callable) -> None:
    x = torch.ones(3, requires_grad=True)
    with pytest.raises(RuntimeError, match="a Map or an Operator has no gradient"):
        call(x)
    with torch.no_grad():
        assert call(x) is not None


def test_a_gradient_passes_beside_a_map() -> None:
    assert gradient(lambda x: sb.sum(SQUARES(3).astype("f4") * x), torch.ones(3)).tolist() == [0, 1, 4]
