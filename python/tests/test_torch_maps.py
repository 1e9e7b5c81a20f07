"""Lazy expressions of PyTorch's tensors: bits, gradients and traces, on the CPU and on a GPU."""

import operator
from collections.abc import Callable
from functools import partial

import pytest
from comparison import assert_same_bits
from map_cases import CALLS, FUSED, arrays, expected

import samebits as sb
from samebits._defined_maps import Defined, apply_defined
from samebits._steps import add_definition
from samebits._types import F32

pytest.importorskip("torch")

import torch
from torch import Tensor
from torch_cases import assert_all_same, assert_same, sample

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:torch")
on_gpu = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU")]
each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=on_gpu)])
needs_gpu = pytest.mark.parametrize("device", [pytest.param("cuda", marks=on_gpu)])

SMOOTH = [name for name in CALLS if name not in ("positions alone", "histogram", "halves")]


def tensors(device: str = "cpu", seed: int = 0) -> list[Tensor]:
    return [torch.from_numpy(x).to(device) for x in arrays(seed)]


def softmax(x: Tensor) -> Tensor:
    powers = sb.exp(sb.lazy(x) - sb.max(x, -1, keepdims=True))
    return sb.evaluate(powers / sb.sum(powers, -1, keepdims=True))


def gradients(function: Callable[..., Tensor], given: list[Tensor]) -> list[Tensor]:
    reals = [x.detach().requires_grad_() for x in given[:3]]
    result = function(*reals, given[3])
    seed = sample(*result.shape, dtype=result.dtype).to(result.device)
    return list(torch.autograd.grad(result, reals, seed, materialize_grads=True))


@each_device
@pytest.mark.parametrize("name", CALLS)
def test_the_bits_are_numpys(name: str, device: str) -> None:
    for needs_gradient in (False, True):
        given = [x.requires_grad_(needs_gradient and x.is_floating_point()) for x in tensors(device)]
        got = CALLS[name](sb, *given)
        assert got.device.type == device
        assert_same_bits(got.detach().cpu().numpy(), expected(name, *arrays()))


@pytest.mark.parametrize("name", SMOOTH)
def test_gradients_against_differences(name: str) -> None:
    *reals, indices = tensors()
    given = [x.double().requires_grad_() for x in reals]
    assert torch.autograd.gradcheck(lambda *xs: CALLS[name](sb, *xs, indices), given, fast_mode=True, eps=1e-7)


def test_gradients_of_exp_log_and_complex_twice() -> None:
    x, z = sample(3, 4, dtype=torch.float64).requires_grad_(), sample(4, dtype=torch.complex128).requires_grad_()

    def f(x: Tensor, z: Tensor) -> Tensor:
        return sb.prod(sb.log(softmax(x)) * sb.square(z) * (1 + 2j) + sb.rows(x, [2, 0, 2]), 0)

    assert torch.autograd.gradcheck(f, (x, z), fast_mode=True)
    assert torch.autograd.gradgradcheck(f, (x, z), fast_mode=True)


def test_gradients_are_our_sums_and_scatters() -> None:
    x, _, w, i = given = tensors()
    seed = sample(15, 5).repeat_interleave(4, 0)
    of_x, _, of_w = gradients(partial(CALLS["bag"], sb), given)
    assert_same(of_x, sb.scatter(torch.zeros_like(x), i, seed * w[:, None]))
    assert_same(of_w, sb.sum(seed * x[i], 1))
    half = w.bfloat16().requires_grad_()
    sb.sum(sb.lazy(x.T) * half).backward()
    assert_same(half.grad, sb.sum(x.T, 0).bfloat16())


@needs_gpu
@pytest.mark.parametrize("name", [*FUSED, "norm"])
def test_gradients_are_the_cpus(name: str, device: str) -> None:
    assert_all_same(*(gradients(partial(CALLS[name], sb), tensors(place)) for place in (device, "cpu")))


def test_a_users_map_refuses_only_what_needs_a_gradient() -> None:
    adding = Defined(add_definition(lambda on_cpu: 6, 0), (F32, F32), F32, False)  # SB_MAP_ADD
    x, y, _, _ = tensors()
    x.requires_grad_()
    with pytest.raises(RuntimeError, match="a Map or an Operator has no gradient"):
        sb.sum(apply_defined(adding, (y, -sb.lazy(x))))
    sb.sum(apply_defined(adding, (y, sb.lazy(x) > 0)) * x).backward()
    assert_same(x.grad, y + (x > 0))


def test_out_is_left_alone_where_a_gradient_is_recorded() -> None:
    x, out = sample(6).requires_grad_(), torch.ones(6)
    sb.segment_scan(sb.square(x) + x, sb.positions(2) * 2 + 1, out=out)
    assert_same(out, torch.cat([torch.ones(1), sb.cumsum((x * x + x)[1:3]), torch.ones(3)]))


@pytest.mark.parametrize("name", ["dot", "bag", "scan", "positions first", "rows of rows", "sort"])
def test_vmap(name: str) -> None:
    members = [tensors(seed=seed) for seed in range(2)]
    for axes in ((0, None, None, None), (None, 0, 0, 0)):
        rows = [[own[k] if axis == 0 else members[0][k] for k, axis in enumerate(axes)] for own in members]
        given = [torch.stack([row[k] for row in rows]) if axis == 0 else rows[0][k] for k, axis in enumerate(axes)]
        f = partial(CALLS[name], sb)
        assert_same(torch.vmap(f, axes)(*given), torch.stack([f(*row) for row in rows]))


def test_gradients_through_vmap() -> None:
    x, y = (sample(3, 4, seed=seed).requires_grad_() for seed in range(2))
    f = torch.vmap(lambda x, y: sb.add_n([sb.square(x), sb.square(y)]), (0, None))
    torch.compiler.reset()
    for way in (f, torch.compile(f, fullgraph=True, backend="aot_eager")):
        of_x, of_y = torch.autograd.grad(way(x, y[0]).sum(), (x, y))
        assert_all_same([of_x, of_y[0]], [2 * x, 6 * y[0]])
    assert_same(torch.vmap(torch.func.grad(lambda x: sb.sum(sb.square(x))))(x), 2 * x)


def test_operators_beside_a_tensor_on_either_side() -> None:
    def calls(x: Tensor, y: sb.Lazy, names: list[str]) -> list[Tensor]:
        return [sb.evaluate(getattr(operator, name)(*pair)) for name in names for pair in ((x, y), (y, x))]

    x, y = torch.tensor([1, 5, 9]), torch.tensor([2, 5, 4])
    names = ["sub", "truediv", "mod", "and_", "add", "mul", "floordiv", "lshift", "rshift", "or_", "xor"]
    names += ["eq", "ne", "lt", "le", "gt", "ge"]
    want = [
        torch.from_numpy(getattr(operator, name)(a.numpy(), b.numpy())) for name in names for a, b in ((x, y), (y, x))
    ]
    assert_all_same(calls(x, sb.lazy(y), names), want)
    torch.compiler.reset()
    assert_all_same(torch.compile(calls, fullgraph=True, backend="eager")(x, sb.lazy(y), names[:3]), want[:6])
    with pytest.raises(RuntimeError, match="in place"):
        x += sb.lazy(y)


@each_device
def test_one_compiled_graph_serves_every_shape(device: str) -> None:
    def bag(x: Tensor, y: Tensor, w: Tensor, i: Tensor, width: int) -> Tensor:
        table = sb.lazy(x) / width  # a part
        return sb.segment_reduce(sb.rows(table, i) * w[:, None], sb.positions(len(i) // width + 1) * width)

    torch.compiler.reset()
    function = torch.compile(bag, fullgraph=True, dynamic=True, backend="aot_eager" if device == "cpu" else "inductor")
    x, y, w, i = tensors(device)
    for count, width, stance in ((40, 4, "default"), (36, 3, "fail_on_recompile")):
        given = [x, y, w[:count].clone(), i[:count].clone()]
        with torch.compiler.set_stance(stance):
            assert_all_same(*(gradients(partial(f, width=width), given) for f in (function, bag)))


def test_comparisons_with_a_symbol() -> None:
    def masked(x: Tensor, given: sb.Lazy, k: int) -> list[Tensor]:
        at = sb.positions(len(x))
        return [sb.evaluate(x * mask) for mask in (given == k, k != at, at < k, k <= at)]

    torch.compiler.reset()
    function = torch.compile(masked, fullgraph=True, dynamic=True, backend="eager")
    x, at = sample(9), torch.arange(9)
    for k, stance in ((5, "default"), (3, "fail_on_recompile")):
        with torch.compiler.set_stance(stance):
            assert_all_same(function(x, sb.lazy(at), k), [x * mask for mask in (at == k, k != at, at < k, k <= at)])


@needs_gpu
def test_a_graph_replays_on_new_data(device: str) -> None:
    given, graph = tensors(device), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = {name: call(sb, *given) for name, call in CALLS.items()}
    for x, new in zip(given, tensors(seed=1), strict=True):
        x.copy_(new)
    graph.replay()
    for name, got in results.items():
        assert_same_bits(got.cpu().numpy(), expected(name, *arrays(1)))


@needs_gpu
def test_devices_do_not_mix_and_bad_indices_come_later(device: str) -> None:
    x, _, _, i = tensors(device)
    with pytest.raises(ValueError, match="different devices"):
        sb.sum(sb.lazy(x) * x.cpu())
    assert not sb.gather(x.cpu(), sb.positions(3, like=x)).is_cuda
    sb.sum(sb.rows(x, sb.lazy(i) + 60))
    with pytest.raises(IndexError, match="flat position 0"):
        sb.sync()
