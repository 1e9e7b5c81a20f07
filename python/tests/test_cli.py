"""`python -m samebits`, run as a user runs it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import samebits as sb

PACKAGE = Path(sb.__file__).parent
NO_GPU = {"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": "-1"}


def run(*arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "samebits", *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)


def report(result: subprocess.CompletedProcess[str], status: int = 0) -> dict[str, str]:
    assert result.returncode == status, result.stdout + result.stderr
    return dict(re.findall(r"^(\S+): (.*)$", result.stdout, re.MULTILINE))


def test_info_names_the_instruction_set_and_the_cache(tmp_path: Path) -> None:
    result = run("info", SAMEBITS_CACHE=str(tmp_path))
    lines = report(result)
    assert result.stdout.startswith(f"samebits {sb.__version__}\n")
    assert re.search("sse2|avx|neon", lines["cpu"], re.IGNORECASE)
    assert str(tmp_path) in lines["cache"]


def test_info_says_why_there_is_no_gpu_or_compiler(tmp_path: Path) -> None:
    lines = report(run("info", SAMEBITS_NVRTC=str(tmp_path / "absent.so"), **NO_GPU))
    assert re.match("unusable: .*no CUDA GPU", lines["cuda:0"])
    assert re.match("unusable: .*no AMD GPU", lines["hip:0"])
    assert "cuda:1" not in lines and "hip:1" not in lines
    assert re.match("none: .*absent.so", lines["compiler"])


def test_check_passes_with_numpy_alone(tmp_path: Path) -> None:
    for name in ("ml_dtypes", "torch", "jax", "cupy", "tensorflow"):
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    lines = report(run("check", PYTHONPATH=path, **NO_GPU))
    rows = [line for line in (PACKAGE / "digests.txt").read_text().splitlines() if not line.startswith("#")]
    mapped = (PACKAGE / "maps.txt").read_text().splitlines()
    rows += [line for line in mapped if not re.search("^#|compose|stir8", line)]  # bodies would need a compiler
    assert lines["cpu"].startswith(f"all {len(rows)} digests match")
    assert lines["cuda:0"].startswith("skipped: ")


def test_check_fails_on_a_difference(tmp_path: Path) -> None:
    table = Path(shutil.copytree(PACKAGE, tmp_path / "samebits"), "digests.txt")
    *others, last = table.read_text().splitlines()
    row, digest = last.rsplit(" ", 1)
    wrong = f"{row} {int(digest, 16) ^ 1:016x}"
    table.write_text("\n".join([*others, wrong]))
    result = run("check", PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]), **NO_GPU)
    assert report(result, status=1)["cpu"].startswith("FAILED: 1 of ")
    assert f"{wrong}, but got {digest}" in result.stdout


def test_check_passes_on_an_emulated_gpu() -> None:
    library = os.environ.get("SAMEBITS_EMULATED_LIBRARY")
    if not library:
        pytest.skip("SAMEBITS_EMULATED_LIBRARY is not set")
    assert re.match(r"all \d+ digests match", report(run("check", LD_PRELOAD=library))["cuda:0"])


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["cuda:0", "hip:0"])
def test_check_passes_on_a_gpu(name: str) -> None:
    gpu = report(run("info"))[name]
    if gpu.startswith("unusable"):
        pytest.skip(gpu)
    assert re.match(r"all \d+ digests match", report(run("check"))[name])


@pytest.mark.parametrize("arguments", [(), ("nonsense",)])
def test_a_wrong_command_gets_the_usage(arguments: tuple[str, ...]) -> None:
    result = run(*arguments)
    assert result.returncode == 2
    assert "{info,check,pack}" in result.stderr


def test_importing_starts_no_thread_and_loads_no_driver_or_framework() -> None:
    program = """if True:
        import os, sys, samebits
        assert len(os.listdir("/proc/self/task")) == 1
        assert not {"torch", "jax", "cupy", "tensorflow", "ml_dtypes", "mpi4py"} & set(sys.modules)
        loaded = open("/proc/self/maps").read()
        assert "libcuda" not in loaded and "libnvrtc" not in loaded and "libamdhip" not in loaded
    """
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
