"""samebits.distributed on real ranks, and its example."""

import importlib.util
import pathlib
import sys

import pytest
from launching import lines_from
from targets import need_gpu

HERE = pathlib.Path(__file__).parent

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")


def check(backend: str, device: str, *sizes: int) -> None:
    lines = lines_from(sys.executable, HERE / "torch_ranks.py", backend, device, *sizes)
    assert [line for line in lines if line.startswith("passed on ")] == [f"passed on {size}" for size in sizes]


def test_gloo_on_1_2_3_4_and_7_ranks() -> None:
    check("gloo", "cpu", 1, 2, 3, 4, 7)


def test_the_example_ends_with_the_same_weights_where_all_reduce_does_not() -> None:
    lines = lines_from(sys.executable, HERE.parents[1] / "examples" / "train_on_ranks.py")
    sizes, ours, plain = zip(*[line.split() for line in lines if line.startswith(" ")], strict=True)
    assert sizes == ("1", "2", "3", "4")
    assert len(set(ours)) == 1
    assert len(set(plain)) > 1


@pytest.mark.gpu
@pytest.mark.parametrize(("backend", "size"), [("gloo", 3), ("nccl", 1)])
def test_ranks_on_one_gpu(backend: str, size: int) -> None:
    need_gpu()
    import torch

    if not (torch.cuda.is_available() and torch.distributed.is_backend_available(backend)):
        pytest.skip(f"PyTorch sees no GPU, or lacks {backend}")
    check(backend, "cuda", size)
