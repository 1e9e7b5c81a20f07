"""PyTorch's tensors on the CPU: values, kinds of tensor, `out=` and refusals."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import samebits as sb

pytest.importorskip("torch")

import torch
from torch import Tensor
from torch.fx.experimental.proxy_tensor import make_fx
from torch_cases import (
    CALLS,
    DTYPES,
    LAYOUTS,
    assert_all_same,
    assert_same,
    bytes_of,
    calls_for,
    every_call,
    picks,
    sample,
)


def as_numpy(x: Tensor) -> Any:
    if x.dtype == torch.bfloat16:
        return x.view(torch.int16).numpy().view(pytest.importorskip("ml_dtypes").bfloat16)
    return x.numpy()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_results_have_the_bits_of_numpys(dtype: torch.dtype, layout: str) -> None:
    x = LAYOUTS[layout](sample(5, 6, 37, dtype=dtype))
    for name, call in calls_for(dtype).items():
        got, expected = call(x, picks()), call(as_numpy(x), picks().numpy())
        assert type(got) is Tensor and got.is_contiguous(), name
        assert (as_numpy(got).dtype, got.shape) == (expected.dtype, expected.shape), name
        assert bytes_of(got) == expected.tobytes(), name


def test_empty_tensors_and_rank_0() -> None:
    assert sb.cumsum(torch.empty(0, 3)).shape == (0,)
    assert sb.prod(torch.empty(0, 3), 0).tolist() == [1, 1, 1]
    assert sb.cumsum(torch.tensor(2.0)).tolist() == [2]
    assert sb.sum(torch.tensor(2.0)).tolist() == 2


def test_a_pytorch_without_an_exchange_table(monkeypatch: pytest.MonkeyPatch) -> None:
    x = torch.nn.Parameter(sample(3, 4, 5).permute(2, 0, 1))
    with torch.no_grad():
        expected = every_call(x, picks())
        monkeypatch.setattr("samebits._torch_launch._HAS_EXCHANGE_TABLE", False)
        assert_all_same(every_call(x, picks()), expected)


def test_lazy_conjugates_and_negations_are_read_and_written() -> None:
    z = sample(9, dtype=torch.complex64)
    for view in (z.conj(), z.conj().imag):
        assert view.is_conj() or view.is_neg()
        expected = sb.cumsum(view.clone())
        assert_same(sb.cumsum(view), expected)
        assert_same(sb.cumsum(view, out=view), expected)
    assert sb.fill(z.conj(), 2j).tolist() == [2j] * 9


def test_parameters_and_subclasses() -> None:
    class Tagged(Tensor):
        pass

    x = torch.nn.Parameter(torch.ones(3))
    assert sb.cumsum(x).requires_grad
    assert not sb.full_like(x, 2).requires_grad
    with torch.no_grad():
        assert not sb.cumsum(x).requires_grad
        assert sb.cumsum(x, out=x) is x
    tagged = sb.cumsum(x.detach().as_subclass(Tagged))
    assert type(tagged) is Tagged and tagged.tolist() == [1, 3, 6]


def test_meta_tensors_give_shapes_and_types() -> None:
    x = sample(3, 4, 5)
    for name, call in CALLS.items():
        got, expected = call(x.to("meta"), picks("meta")), call(x, picks())
        assert (got.is_meta, got.shape, got.dtype) == (True, expected.shape, expected.dtype), name


def test_a_trace_of_real_tensors_records_the_calls() -> None:
    traced = make_fx(every_call)(sample(3, 4, 5), picks())
    x = sample(3, 4, 5, seed=1)
    assert_all_same(traced(x, picks()), every_call(x, picks()))


def test_inference_mode() -> None:
    with torch.inference_mode():
        x = sb.cumsum(torch.ones(3))
        assert sb.cumsum(x, out=x).tolist() == [1, 3, 6]
    assert sb.sum(x).item() == 10
    with pytest.raises(RuntimeError, match="inference"):
        sb.fill(x, 0)
    assert x.tolist() == [1, 3, 6]


def test_out_is_written_through_its_strides() -> None:
    whole = torch.zeros(3, 2, dtype=torch.float64)
    out = whole[:, 1]
    assert sb.cumsum([1, 2, 3], out=out) is out
    assert whole.tolist() == [[0, 1], [0, 3], [0, 6]]


@pytest.mark.parametrize("write", [lambda x: sb.cumsum(x, out=x), lambda x: sb.fill(x, 0)])
def test_autograd_notices_that_a_saved_tensor_was_overwritten(write: Callable[[Tensor], Tensor]) -> None:
    saved = torch.ones(3)
    loss = (torch.ones(3, requires_grad=True) * saved).sum()
    write(saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("requires_grad", [False, True])
def test_an_expanded_out_is_refused(requires_grad: bool) -> None:
    with pytest.raises(ValueError, match="overlap"):
        sb.cumsum(torch.ones(3, requires_grad=requires_grad), out=torch.zeros(1).expand(3))


def test_lists_and_numpy_arrays_beside_tensors() -> None:
    x = torch.tensor([10.0, 20.0, 30.0], dtype=torch.float64)
    read_only = np.broadcast_to(np.int32(1), 2)
    for indices in ([2, 0], [], 1, np.arange(3)[::-1], np.array([2, 1], ">i4"), np.array([1], np.uint8), read_only):
        assert sb.gather(x, indices).tolist() == x.numpy()[np.array(indices, int)].tolist()
    assert sb.add_n([[0.1, 0.2, 0.3], x]).tolist() == [10.1, 20.2, 30.3]
    halves = x.bfloat16()
    assert_same(sb.add_n([as_numpy(halves), halves]), halves * 2)


@pytest.mark.parametrize("value", [True, -3, 2**60 + 1, 2**64 - 1, 2**70, 0.1, -0.0, 1 - 2j, np.float16(0.1)], ids=repr)
def test_a_fill_through_an_operator_has_the_same_bits(value: Any) -> None:
    dtype = torch.complex128 if isinstance(value, complex) else torch.float64
    out = torch.ones(2, dtype=dtype, requires_grad=True).clone()
    assert_same(sb.fill(out, value), sb.full_like(out, value))


def test_a_value_in_a_tensor_must_fit() -> None:
    assert sb.fill(torch.empty(2, dtype=torch.int8), torch.tensor(7)).tolist() == [7, 7]
    with pytest.raises(ValueError, match="int8 cannot hold 300"):
        sb.fill(torch.empty(2, dtype=torch.int8), torch.tensor(300))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: torch.eye(2).to_sparse(), "sparse_coo"),
        (lambda: torch.eye(2).to_sparse_csr(), "sparse_csr"),
        (lambda: torch.nested.nested_tensor([torch.ones(2), torch.ones(3)]), "nested"),
        (lambda: torch.quantize_per_tensor(torch.eye(2), 1.0, 0, torch.qint8), "no element type qint8"),
        (lambda: torch.eye(2).to(torch.float8_e5m2), "no element type float8_e5m2"),
    ],
)
def test_other_kinds_of_tensor_are_refused(make: Callable[[], Tensor], message: str) -> None:
    with pytest.raises(TypeError, match=message):
        sb.cumsum(make(), 0)
    with pytest.raises(TypeError, match=message):
        sb.cumsum(torch.eye(2), 0, out=make())


def test_mixed_devices_are_refused() -> None:
    here, there = torch.ones(2), torch.ones(2, device="meta")
    for call in (
        lambda: sb.add_n([here, there]),
        lambda: sb.add_n([there, here.numpy()]),
        lambda: sb.cumsum(here, out=there),
        lambda: sb.full_like(there, here[0]),
    ):
        with pytest.raises(ValueError, match="different devices"):
            call()


@pytest.mark.parametrize("requires_grad", [False, True])
def test_errors_keep_their_types(requires_grad: bool) -> None:
    x = torch.ones(3, requires_grad=requires_grad)
    with pytest.raises(IndexError):
        sb.gather(x, [3])
    with pytest.raises(TypeError):
        sb.sum(x, dtype=torch.int32)
    with pytest.raises(TypeError, match="one kind"):
        sb.cumsum(x, out=np.empty(3, np.float32))
    sb.sync()


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="this system has no huge pages")
def test_large_new_results_ask_for_huge_pages_and_out_does_not() -> None:
    def is_advised(x: torch.Tensor) -> bool:
        areas = re.findall(r"^(\w+)-(\w+) .*?^VmFlags:(.*?)$", Path("/proc/self/smaps").read_text(), re.M | re.S)
        middle = x.data_ptr() + x.nbytes // 2
        return any(int(low, 16) <= middle < int(high, 16) and "hg" in flags.split() for low, high, flags in areas)

    out = torch.empty(9 << 20)
    was_advised = is_advised(out)
    assert is_advised(sb.full_like(out, 1))
    assert is_advised(sb.fill(out, 1)) == was_advised
