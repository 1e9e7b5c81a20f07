"""The calls, data and checks that the tests of PyTorch on the CPU and on a GPU share."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import samebits as sb
from samebits._kind import Plan
from samebits._operations import MAX, PROD, REVERSE, SUM
from samebits._torch_launch import CODES
from samebits._torch_operator import as_arguments
from samebits._types import NAMES

DTYPES = [getattr(torch, name) for name in NAMES.values()]

# Each takes an array of rank 3 with at least two elements on every axis, and indices of 0 and 1 with shape (2,).
CALLS: dict[str, Callable[[Any, Any], Any]] = {
    "cumsum": lambda x, i: sb.cumsum(x, axis=0),
    "cumsum flat": lambda x, i: sb.cumsum(x, include_initial=True),
    "cumprod": lambda x, i: sb.cumprod(x, -1, exclusive=True, reverse=True),
    "scan max": lambda x, i: sb.scan(x, "max", 1),
    "sum": lambda x, i: sb.sum(x),
    "sum to complex": lambda x, i: sb.sum(x, 1, dtype="complex128"),
    "prod": lambda x, i: sb.prod(x, (2, 0), keepdims=True),
    "min": lambda x, i: sb.min(x, 1),
    "max": lambda x, i: sb.max(x, (0, 1)),
    "reduce": lambda x, i: sb.reduce(x, "sum", ()),
    "argmin": lambda x, i: sb.argmin(x, -1),
    "argmax": lambda x, i: sb.argmax(x),
    "add_n": lambda x, i: sb.add_n([x, x, x]),
    "astype": lambda x, i: sb.astype(x, complex),
    "gather": lambda x, i: sb.gather(x, i, 1),
    "take_along_axis": lambda x, i: sb.take_along_axis(x, i[None, None], 2),
    "full_like": lambda x, i: sb.full_like(x, 1),
    "full_like array": lambda x, i: sb.full_like(x, x[1, 1, 1]),
}
NEED_ORDER = ("scan max", "min", "max", "argmin", "argmax")
DIFFERENTIABLE = [
    name for name in CALLS if name not in ("scan max", "argmin", "argmax", "gather", "take_along_axis", "full_like")
]

LAYOUTS: dict[str, Callable[[Tensor], Tensor]] = {
    "dense": lambda x: x,
    "permuted": lambda x: x.permute(2, 0, 1),
    "sliced": lambda x: x[1:, ::2, 1::3],
    "expanded": lambda x: x[:, :1].expand(-1, 3, -1),
}


def calls_for(dtype: torch.dtype) -> dict[str, Callable[[Any, Any], Any]]:
    return {name: call for name, call in CALLS.items() if not (dtype.is_complex and name in NEED_ORDER)}


def every_call(x: Tensor, indices: Tensor) -> list[Tensor]:
    return [call(x, indices) for call in CALLS.values()]


def sample(*shape: int, dtype: torch.dtype = torch.float32, seed: int = 0) -> Tensor:
    generator = torch.Generator().manual_seed(seed)
    if dtype.is_floating_point or dtype.is_complex:
        return torch.randn(shape, generator=generator, dtype=dtype)
    return torch.randint(0, 2 if dtype == torch.bool else 100, shape, generator=generator).to(dtype)


def picks(device: str = "cpu") -> Tensor:
    return torch.tensor([1, 0], device=device)


def bytes_of(x: Tensor) -> bytes:
    dense = torch.empty(x.numel(), dtype=x.dtype)
    dense.view(x.shape).copy_(x.detach())
    return dense.view(torch.uint8).numpy().tobytes() if x.numel() else b""


def assert_same(got: Tensor, expected: Tensor, name: str = "") -> None:
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape), name
    assert bytes_of(got) == bytes_of(expected), name


def assert_all_same(got: list[Tensor], expected: list[Tensor]) -> None:
    assert len(got) == len(expected)
    for i, x in enumerate(got):
        assert_same(x, expected[i], f"result {i}")


def differentiable_calls(x: Tensor) -> list[Tensor]:
    return [CALLS[name](x, None) for name in DIFFERENTIABLE]


def gradients(function: Callable[[Tensor], list[Tensor]], x: Tensor) -> list[Tensor]:
    """Of each result, for a random gradient that does not depend on the device."""
    x = x.detach().requires_grad_()
    return [
        torch.autograd.grad(y, x, sample(*y.shape, dtype=y.dtype, seed=1).to(y.device), retain_graph=True)[0]
        for y in function(x)
    ]


def check_operators(device: str) -> list[str]:
    """Puts the operators through opcheck, and returns its verdicts."""
    x, y = (sample(3, 4, seed=seed).to(device).requires_grad_() for seed in range(2))
    plain, indices = x.detach(), picks(device)
    assert sb.sum(x).requires_grad  # the first call registers the operators
    cases = [
        ("scan", [x], [1, PROD, REVERSE], [3, 4], x.dtype),
        ("scan", [x], [0, SUM, 0], [3, 4], torch.float64),
        ("reduce", [x], [MAX, 0], [4], x.dtype),
        ("argmin", [plain], [1], [3], torch.int64),
        ("argmax", [plain], [0, 1], [], torch.int64),
        ("add_n", [x, y], [], [3, 4], x.dtype),
        ("copy", [x], [], [3, 4], torch.float64),
        ("gather", [plain, indices], [0, 0, 0], [2, 4], x.dtype),
        ("take_along_axis", [plain, indices[None]], [1], [3, 2], x.dtype),
        ("recurrence", [x, y], [0], [3, 4], x.dtype),
    ]
    plans = [(name, Plan(0, xs, numbers, ((shape, CODES[dtype]),))) for name, xs, numbers, shape, dtype in cases]
    reports = [torch.library.opcheck(getattr(torch.ops.samebits, name).default, as_arguments(p)) for name, p in plans]
    return [verdict for report in reports for verdict in report.values()]
