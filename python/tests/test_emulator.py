"""Repeats the tests that take a `target` on the emulator, in a process where that stands in for CUDA."""

import os
import pathlib
import subprocess
import sys

import pytest

NAMES = ["reference", "reference_ragged", "reference_sorts", "sparse", "recorded", "known_faults", "devices"]
# Each kernel takes a run of the compiler, and the digests cover the built-in operators.
OPERATORS = [
    "structs_come_and_go_by_field",
    "maps_see_operands_positions_and_parameters",
    "the_examples_in_the_manual",
    "a_body_that_does_not_compile",
]


@pytest.mark.skipif(not os.environ.get("SAMEBITS_EMULATED_LIBRARY"), reason="SAMEBITS_EMULATED_LIBRARY is not set")
def test_on_the_emulator() -> None:
    paths = [str(pathlib.Path(__file__).with_name(f"test_{name}.py")) for name in NAMES]
    paths.append(f"{pathlib.Path(__file__).with_name('test_maps.py')}::test_on_each_target")
    paths.append(f"{pathlib.Path(__file__).with_name('test_workloads.py')}::test_digests")
    paths.append(f"{pathlib.Path(__file__).with_name('test_partials.py')}::test_lazy_inputs")
    paths += [f"{pathlib.Path(__file__).with_name('test_operators.py')}::test_{name}" for name in OPERATORS]
    command = [sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", *paths, "--emulator"]
    assert subprocess.run(command, check=False).returncode == 0
