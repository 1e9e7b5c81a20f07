"""The registered operators, and the public functions under torch.compile."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import samebits as sb

pytest.importorskip("torch")

import torch
from torch import Tensor
from torch_cases import (
    assert_all_same,
    assert_same,
    check_operators,
    differentiable_calls,
    every_call,
    gradients,
    picks,
    sample,
)

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:torch")


def compiled(function: Callable[..., Any], dynamic: bool | None = None, backend: str = "aot_eager") -> Any:
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True, dynamic=dynamic, backend=backend)


def test_opcheck() -> None:
    assert set(check_operators("cpu")) == {"SUCCESS"}


def test_the_first_call_of_a_process_compiles_once() -> None:
    program = """
import torch, samebits as sb
f = torch.compile(lambda x: sb.gather(sb.cumsum(x, axis=0), [2, 0]), fullgraph=True, backend="eager")
assert f(torch.ones(3)).tolist() == [3, 1]
sb.sum([1]), sb.sum(torch.ones(3))
with torch.compiler.set_stance("fail_on_recompile"):
    print(f(torch.ones(3)).tolist())
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert finished.stdout == "[3.0, 1.0]\n", finished.stderr


def test_one_graph_serves_every_shape() -> None:
    function, x, y = compiled(every_call, dynamic=True), sample(3, 4, 5), sample(7, 6, 9)
    assert_all_same(function(x, picks()), every_call(x, picks()))
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_all_same(function(y, picks()), every_call(y, picks()))


def test_gradients_for_every_shape() -> None:
    function = compiled(differentiable_calls, dynamic=True)

    def joined(calls: Callable[[Tensor], list[Tensor]], x: Tensor) -> Tensor:
        x = x.requires_grad_()
        return torch.autograd.grad(sum(y.real.sum() for y in calls(x)), x)[0]

    for x in (sample(3, 4, 5), sample(7, 6, 9)):
        torch.testing.assert_close(joined(function, x), joined(differentiable_calls, x))
    product = compiled(lambda x: [sb.cumprod(x, 0)], dynamic=True)
    for x in (sample(5, 3), sample(19, 4)):
        assert_all_same(gradients(product, x), gradients(lambda x: [sb.cumprod(x, 0)], x))


def test_arguments_that_change_between_calls() -> None:
    def calls(x: Tensor, axis: int, whole: int, real: float) -> list[Tensor]:
        return [
            sb.cumsum(x, axis, include_initial=True),
            sb.sum(x, (axis, 2)),
            sb.gather(x, picks().expand(3, 2), 2, batch_dims=axis),
            sb.full_like(x, whole, dtype=torch.int16),
            sb.full_like(x, real, dtype=float),
        ]

    function, x = compiled(calls, dynamic=True), sample(3, 4, 5)
    for arguments in ((0, 5, 0.1), (1, 6, 0.7)):
        assert_all_same(function(x, *arguments), calls(x, *arguments))


def test_out_fills_lists_and_types() -> None:
    def calls(x: Tensor, out: Tensor) -> list[Tensor]:
        sb.cumsum(x, out=out[0])
        sb.fill(out[1], -0.0)
        sb.add_n([out[2], x, [0.1, 0.2, 0.3]], out=out[2])
        sb.fill(out[3], np.float32(0.1))
        return [
            sb.cumprod(x, out=x),
            sb.full_like(x, 2**64 - 1, dtype=torch.uint64),
            sb.full_like(x, 1j, dtype=np.complex64),
            sb.gather(x, picks().to(torch.uint8), mode="wrap"),
            sb.sum(x, dtype="bfloat16"),
            out,
        ]

    assert_all_same(*(f(sample(3), sample(4, 3, dtype=torch.float64)) for f in (compiled(calls), calls)))


def test_a_missing_gradient_fails_only_in_backward() -> None:
    x = sample(3).requires_grad_()
    result = compiled(lambda x, i: sb.csr_transpose(2 - 2 * i, i, x[:2], shape=(1, 2))[2])(x, picks())
    assert_same(result, x[picks()])
    with pytest.raises(NotImplementedError, match="no gradient"):
        result.sum().backward()


def test_transforms_inside_a_compiled_function_are_right_or_refused() -> None:
    x = sample(3, 4)
    assert_same(compiled(torch.vmap(sb.cumsum))(x), sb.cumsum(x, 1))
    with pytest.raises(RuntimeError, match="forward-mode"):
        compiled(lambda x: torch.func.jvp(sb.cumsum, (x,), (x,)))(x)
    with pytest.raises(RuntimeError, match="functorch"):
        compiled(torch.func.grad(sb.sum))(x)


@pytest.mark.skipif(not shutil.which("g++"), reason="Inductor needs a C++ compiler")
def test_inductor() -> None:
    def calls(x: Tensor) -> list[Tensor]:
        return [sb.sum(sb.cumsum(x.T, axis=0), 1)]

    function, x = compiled(calls, backend="inductor"), sample(33, 5).requires_grad_()
    assert_all_same(function(x), calls(x))
    assert_all_same(gradients(function, x), gradients(calls, x))


def test_the_graph_breaks_at_partials() -> None:
    def in_pieces(x: Tensor) -> tuple[Tensor, Tensor]:
        first = sb.partial_reduce(x[:2] * 2, "sum", start=0)
        sums, whole = sb.partial_scan(x[2:] * 2, "sum", before=first, return_partial=True)
        return sums + 1, whole.finish(like=x) + 1

    sums, total = torch.compile(in_pieces, backend="eager")(torch.arange(4.0))
    assert (sums.tolist(), total.item()) == ([7, 13], 13)
