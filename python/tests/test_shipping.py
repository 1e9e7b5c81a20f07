"""Dry runs, and packs as a user makes them."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import samebits as sb

KEYS = np.arange(1 << 18, dtype=np.float32)[::-1].copy()
PROGRAM = "import numpy, samebits; print(samebits.cumsum(numpy.arange(4)))"


def python(*arguments: object, **variables: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)


def test_a_dry_run_needs_nothing_of_a_jax_that_is_too_old(monkeypatch: pytest.MonkeyPatch) -> None:
    """TensorFlow imports any JAX that is installed."""
    monkeypatch.setitem(sys.modules, "jax", sys)
    monkeypatch.setitem(sys.modules, "jax.experimental.xla_metadata", None)
    out = np.zeros(4, np.int64)
    with sb.dry_run():
        sb.cumsum(np.arange(4), out=out)
    assert not out.any()


def test_a_dry_run_counts_scratch_and_writes_nothing() -> None:
    out = np.zeros(KEYS.shape, np.int64)
    with sb.dry_run() as whole:
        with sb.dry_run() as sort:
            sb.argsort(KEYS, out=out)
        with sb.dry_run() as small:
            assert sb.cumsum(KEYS[:5]).shape == (5,)
    assert not out.any()
    assert whole.scratch_bytes == sort.scratch_bytes > small.scratch_bytes == 0
    assert sb.argsort(KEYS, out=out)[0] == KEYS.size - 1


def test_a_dry_run_is_one_threads_and_ends_with_its_block() -> None:
    out = np.zeros(3, np.int64)
    with pytest.raises(ValueError, match="axis"), sb.dry_run():
        other = threading.Thread(target=lambda: sb.cumsum(np.arange(3), out=out))
        other.start()
        other.join()
        sb.cumsum(out, axis=1)
    assert sb.cumsum(out).tolist() == [0, 1, 4]


def test_a_dry_run_refuses_to_read_its_own_results() -> None:
    with sb.dry_run():
        with pytest.raises(RuntimeError, match=r"dry run.*size="):
            sb.unique(KEYS)
        with pytest.raises(RuntimeError, match=r"dry run.*range="):
            sb.histogram(KEYS, 4)
        assert sb.unique(KEYS, size=7).shape == (7,)
        sb.histogram(KEYS, np.array([0.0, 1.0, 2.0]))


def test_a_dry_run_does_not_judge_a_value_that_may_be_its_result() -> None:
    out, total = np.zeros(3, np.int8), np.full((), 1000)
    with sb.dry_run():
        sb.fill(out, sb.sum(np.arange(3), out=total))
    with pytest.raises(ValueError, match="cannot hold 1000"):
        sb.fill(out, total)


def test_a_record_on_the_cpu_has_the_kernels_that_only_a_gpu_needs(tmp_path: Path) -> None:
    """A GPU cannot know that the offsets leave no row out, so it copies the rows first."""
    program = "import numpy, samebits; samebits.segment_scan(numpy.arange(4), numpy.array([0, 1, 4]))"
    ran = python("-c", program, SAMEBITS_RECORD=str(tmp_path / "record"), SAMEBITS_RECORD_FOR="sm_90:132")
    assert ran.returncode == 0, ran.stderr
    assert b"sm_90:132\0copy\0" in (tmp_path / "record").read_bytes()


def test_a_program_on_the_cpu_records_for_gpus(tmp_path: Path) -> None:
    record, pack = tmp_path / "record", tmp_path / "pack"
    ran = python("-c", PROGRAM, SAMEBITS_RECORD=str(record), SAMEBITS_RECORD_FOR="sm_90:132")
    assert ran.stdout == "[0 1 3 6]\n", ran.stderr

    other = python("-m", "samebits", "pack", "--for", "sm_80", "-o", pack, record)
    assert other.returncode == 1
    assert "only for sm_90:132" in other.stderr


def test_the_command_makes_a_pack_that_loads(tmp_path: Path) -> None:
    record, pack = tmp_path / "record", tmp_path / "pack"
    if "compiler: none" in sb._core.describe_kernels():
        pytest.skip("NVRTC is not installed")
    python("-c", PROGRAM, SAMEBITS_RECORD=str(record), SAMEBITS_RECORD_FOR="sm_90:132")
    made = python("-m", "samebits", "pack", "-o", pack, record)
    assert made.stdout == "sm_90:132: 1 kernel\n", made.stderr
    sb.load_pack(pack)
    assert f"{pack} has 1 kernel for sm_90:132" in sb._core.describe_kernels()


def test_a_damaged_pack_is_refused(tmp_path: Path) -> None:
    (tmp_path / "pack").write_bytes(b"sb-pack\n" + bytes(20))
    with pytest.raises(ValueError, match=r"damaged.*samebits-pack"):
        sb.load_pack(tmp_path / "pack")
