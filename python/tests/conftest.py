"""Markers, and the `target` fixture, which repeats a test on the CPU and a GPU, or on an emulated GPU alone."""

import ctypes
import os
import pathlib
import sys
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from targets import Target

sys.path.append(str(pathlib.Path(__file__).parents[2] / "tests" / "digests"))  # for reference.py
pytest.register_assert_rewrite("comparison", "properties")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--emulator", action="store_true", help="use SAMEBITS_EMULATED_LIBRARY in place of CUDA")
    parser.addoption("--stand-in", action="store_true", help="use the stand-in for HIP to which ROCM_PATH leads")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "gpu: needs a GPU")
    if config.getoption("emulator"):
        # The extension binds to the first sb_ functions it finds, so this must come before its import.
        ctypes.CDLL(os.environ["SAMEBITS_EMULATED_LIBRARY"], ctypes.RTLD_GLOBAL)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "target" in metafunc.fixturenames:
        real = ["numpy", "dlpack", pytest.param("gpu", marks=pytest.mark.gpu)]
        emulated = [name for name in ("emulator", "stand_in") if metafunc.config.getoption(name)]
        metafunc.parametrize("target", emulated or real, indirect=True)


@pytest.fixture
def target(request: pytest.FixtureRequest) -> "Target":
    from targets import open_target

    return open_target(request.param)
