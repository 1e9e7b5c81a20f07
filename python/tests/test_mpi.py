"""samebits.mpi on real ranks."""

import importlib.util
import os
import pathlib
import shutil
import sys

import pytest
from launching import lines_from
from targets import open_target

HERE = pathlib.Path(__file__).parent

pytestmark = [
    pytest.mark.skipif(not shutil.which(os.environ.get("MPIEXEC", "mpiexec")), reason="there is no mpiexec"),
    pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="mpi4py is not installed"),
]


def sizes_that_pass(ranks: int, *arguments: str) -> list[int]:
    launcher = "sh", HERE.parents[1] / "tools" / "on_ranks.sh", ranks
    lines = lines_from(*launcher, sys.executable, "-m", "mpi4py", HERE / "mpi_ranks.py", *arguments)
    return sorted(int(line.split()[-1]) for line in lines if line.startswith("passed on "))


def test_on_1_2_3_4_and_7_ranks() -> None:
    assert sizes_that_pass(7, "cpu", "1,2,4", "3,4") == [1, 2, 3, 4, 4, 7]


@pytest.mark.gpu
def test_ranks_on_one_gpu() -> None:
    open_target("gpu")
    assert sizes_that_pass(3, "gpu", "1,2") == [1, 2, 3]
