"""Gradients in PyTorch, and torch.func."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pytest

import samebits as sb

pytest.importorskip("torch")

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch_cases import (
    CALLS,
    DIFFERENTIABLE,
    assert_all_same,
    assert_same,
    differentiable_calls,
    gradients,
    picks,
    sample,
)

WIDE = [torch.float64, torch.complex128]


def is_twice_differentiable(function: Callable[..., Tensor], *inputs: Tensor) -> bool:
    inputs = tuple(x.requires_grad_() for x in inputs)
    return torch.autograd.gradcheck(function, inputs) and torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


def with_zeros(dtype: torch.dtype) -> Tensor:
    """Lines with no zero, one and two."""
    x = sample(3, 5, dtype=dtype)
    x[1, 2] = x[2, 0] = x[2, 4] = 0
    return x


@pytest.mark.parametrize("dtype", WIDE, ids=str)
@pytest.mark.parametrize("op", ["sum", "prod"])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("flags", [(), ("exclusive",), ("include_initial",), ("exclusive", "include_initial")], ids=str)
def test_scan(flags: tuple[str, ...], reverse: bool, op: str, dtype: torch.dtype) -> None:
    options: dict[str, Any] = dict.fromkeys(flags, True)
    assert is_twice_differentiable(partial(sb.scan, op=op, axis=1, reverse=reverse, **options), with_zeros(dtype))


@pytest.mark.parametrize("length", [0, 1, 2, 3, 8, 77])
def test_cumprod_agrees_with_pytorch_at_any_length(length: int) -> None:
    x = sample(length, 2, dtype=torch.float64)
    ours, theirs, _ = gradients(lambda x: [sb.cumprod(x, 0), x.cumprod(0), sb.cumprod(x, 0, exclusive=True)], x)
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize("dtype", WIDE, ids=str)
@pytest.mark.parametrize("op", ["sum", "prod"])
@pytest.mark.parametrize(("axis", "keepdims"), [(None, False), (1, False), (0, True), ((), False)])
def test_reduce(axis: Any, keepdims: bool, op: str, dtype: torch.dtype) -> None:
    assert is_twice_differentiable(partial(sb.reduce, op=op, axis=axis, keepdims=keepdims), with_zeros(dtype))


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_every_differentiable_call(name: str) -> None:
    assert is_twice_differentiable(lambda x: CALLS[name](x, None), sample(2, 3, 2, dtype=torch.float64))


@pytest.mark.parametrize("op", ["sum", "prod", "min", "max"])
@pytest.mark.parametrize("shape", [(), (0,), (2, 0)], ids=str)
def test_reduce_of_rank_0_or_no_elements(shape: tuple[int, ...], op: str) -> None:
    x = torch.ones(shape, requires_grad=True)
    assert_same(torch.autograd.grad(sb.reduce(x, op), x)[0], x)


def test_ties_share_as_in_pytorch() -> None:
    x = torch.tensor([[1.0, 3, 3, 3], [0.0, -0.0, 2, 2]])
    torch.testing.assert_close(
        gradients(lambda x: [sb.max(x, 1), sb.min(x, 1), sb.max(x)], x),
        gradients(lambda x: [x.amax(1), x.amin(1), x.amax()], x),
    )


def test_the_best_is_found_before_rounding_and_may_be_nan() -> None:
    x = torch.tensor([[1.0001, 1.0002], [torch.nan, 5]], requires_grad=True)
    sb.max(x, 1, dtype=torch.float16).sum().backward()
    assert x.grad is not None and x.grad.tolist() == [[0, 1], [1, 0]]


def test_add_n_of_several_types() -> None:
    inputs = sample(3, dtype=torch.float64), sample(3, dtype=torch.complex128)
    assert is_twice_differentiable(lambda a, b: sb.add_n([a, picks()[[0, 1, 0]], b], dtype=b.dtype), *inputs)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_halves_are_differentiated_in_float32_and_rounded_once(dtype: torch.dtype) -> None:
    x, grad = sample(40, dtype=dtype).requires_grad_(), sample(40, dtype=dtype, seed=1)
    wide = x.detach().float().requires_grad_()
    for call in (sb.cumsum, sb.cumprod):
        expected = torch.autograd.grad(call(wide), wide, grad.float())[0].to(dtype)
        assert_same(torch.autograd.grad(call(x), x, grad)[0], expected)
        assert_same(torch.autograd.grad(call(x, dtype=torch.float32), x, grad.float())[0], expected)


def test_gradients_are_our_own_sums_in_any_layout() -> None:
    x, grad = sample(1000).requires_grad_(), sample(1000, seed=1)
    assert_same(torch.autograd.grad(sb.cumsum(x), x, grad)[0], sb.cumsum(grad, reverse=True))
    x = sample(9, 7, 5).permute(2, 1, 0)
    assert_all_same(gradients(differentiable_calls, x), gradients(differentiable_calls, x.contiguous()))


def test_out_joins_the_graph() -> None:
    def in_place(x: Tensor) -> Tensor:
        y = x.clone()
        return sb.cumprod(y, out=y)

    def partly_filled(x: Tensor) -> Tensor:
        y = x.clone()
        sb.fill(y[:2], 7)
        sb.fill(y[2:4], x[0])
        return y

    for function in (lambda x: sb.cumsum(x, out=torch.empty_like(x)), in_place, partly_filled):
        assert is_twice_differentiable(function, sample(5, dtype=torch.float64))
    with pytest.raises(RuntimeError, match="leaf"):
        sb.fill(torch.ones(2, requires_grad=True), 0)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_forward_mode_is_refused() -> None:
    x = torch.ones(3)
    with pytest.raises(NotImplementedError, match="forward-mode"):
        torch.func.jvp(sb.cumsum, (x,), (x,))
    with forward_ad.dual_level():
        assert sb.sum(x).item() == 3
        with pytest.raises(NotImplementedError, match="forward-mode"):
            sb.cumsum(forward_ad.make_dual(x, x))


@pytest.mark.parametrize("name", CALLS)
def test_vmap(name: str) -> None:
    call, x, indices = CALLS[name], sample(3, 2, 4, 5), torch.tensor([[1, 0], [1, 1]])
    assert_same(torch.vmap(call, (1, 0))(x, indices), torch.stack([call(x[:, b], indices[b]) for b in range(2)]))
    assert_same(torch.vmap(call, (1, None))(x, indices[0]), torch.stack([call(x[:, b], indices[0]) for b in range(2)]))


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients_for_each_sample(name: str) -> None:
    def loss(x: Tensor) -> Tensor:
        return sb.sum(CALLS[name](x, None).real)

    batch = sample(2, 3, 4, 5)
    expected = [torch.autograd.grad(loss(x), x)[0] for x in batch.clone().requires_grad_()]
    assert_same(torch.vmap(torch.func.grad(loss))(batch), torch.stack(expected))


def test_autograds_own_zeros_and_views_written_in_place() -> None:
    x = torch.tensor([[1.0, -2.0, 3.0], [4.0, 5.0, -6.0]], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradgradcheck(lambda a: sb.cumsum(a, 0).abs(), (x,))
    ours, theirs = x.clone(), x.clone()
    sb.cumprod(ours[0], 0, out=ours[0])
    theirs[0].cumprod_(0)
    assert torch.equal(torch.autograd.grad(ours.sum(), x)[0], torch.autograd.grad(theirs.sum(), x)[0])


@pytest.mark.filterwarnings("ignore")
def test_older_ways_to_trace_and_batch_are_refused() -> None:
    x = torch.ones(2, 3)
    with pytest.raises(RuntimeError, match=r"torch\.compile"):
        torch.jit.trace(lambda a: sb.cumsum(a, 0), x)
    with pytest.raises(RuntimeError, match="jacrev"):
        torch.autograd.functional.jacobian(lambda a: sb.cumsum(a, 0), x, vectorize=True)
