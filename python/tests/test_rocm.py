"""ROCm arrays, in processes where the HIP driver finds the stand-in of tests/hip."""

import os
import pathlib
import shutil
import subprocess
import sys

import foreign
import numpy as np
import pytest
from foreign import ROCM, ROCM_HOST, Foreign

import samebits as sb
from samebits._places import FIRST_HIP, ordinals_among

HERE = pathlib.Path(__file__).parent


def run_on_stand_in(*arguments: str, **settings: str) -> str:
    folder = os.environ.get("SAMEBITS_STAND_IN_ROCM")
    if not folder:
        pytest.skip("SAMEBITS_STAND_IN_ROCM is not set")
    variables = {k: v for k, v in os.environ.items() if k not in ("HIP_VISIBLE_DEVICES", "SAMEBITS_HIPRTC")} | settings
    command = [sys.executable, *arguments]
    result = subprocess.run(command, env=variables | {"ROCM_PATH": folder}, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_arrays_on_the_stand_in() -> None:
    paths = [str(HERE / name) for name in ("test_devices.py", "rocm_streams.py")]
    assert "skipped" not in run_on_stand_in("-m", "pytest", "-q", "-p", "no:cacheprovider", *paths, "--stand-in")


def test_info_lists_both_chips() -> None:
    said = run_on_stand_in("-m", "samebits", "info")
    assert "hip:0: Stand-in of 64 lanes, gfx942" in said and "hip:1: Stand-in of 32 lanes, gfx1100" in said
    assert "hip:2" not in said and "\nhiprtc: /" in said


def test_check_passes_on_both_chips(tmp_path: pathlib.Path) -> None:
    table = pathlib.Path(shutil.copytree(pathlib.Path(sb.__file__).parent, tmp_path / "samebits"), "digests.txt")
    table.write_text("\n".join([row for row in table.read_text().splitlines() if row.startswith("scan ")][:1]))
    table.with_name("maps.txt").write_text("")
    said = run_on_stand_in("-m", "samebits", "check", PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]))
    assert "hip:0: all 1 digests match" in said and "hip:1: all 1 digests match" in said


def test_pinned_memory_is_the_cpus() -> None:
    assert sb.sum(Foreign.of(np.arange(4), device=(ROCM_HOST, 0))).to_numpy() == 6


def test_vendors_do_not_mix() -> None:
    x, y = (Foreign.of(np.arange(3), device=device) for device in (foreign.CUDA, (ROCM, 0)))
    with pytest.raises(ValueError, match="different devices: cuda:0 and hip:0"):
        sb.add_n([x, y])


def test_a_high_number_does_not_pass_for_the_other_vendors() -> None:
    with pytest.raises(ValueError, match=r"device \(2, 64\).*0 to 63"):
        sb.sum(Foreign.of(np.arange(3), device=(2, 64)))


def test_a_framework_waits_for_its_own_gpus() -> None:
    gpus = [1, FIRST_HIP, FIRST_HIP + 3]
    assert (ordinals_among(gpus, False), ordinals_among(gpus, True)) == ([1], [0, 3])
