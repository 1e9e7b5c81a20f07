"""Installs the package into fresh environments, and uses it outside the checkout. This needs PyPI."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CUMSUM = ROOT / "examples/cumsum.c"
HIDDEN = ("PYTHONPATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "SAMEBITS_NVRTC")
VARIABLES = {name: value for name, value in os.environ.items() if name not in HIDDEN} | {
    "SKBUILD_CMAKE_BUILD_TYPE": "None",  # optimising takes far longer than all the rest
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "CUDA_VISIBLE_DEVICES": "",
}


def run(*command: object, **variables: str) -> str:
    words = list(map(str, command))
    result = subprocess.run(words, cwd="/", env=VARIABLES | variables, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def need(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def environment(builder: Path, folder: Path, requirement: object) -> Path:
    """The interpreter of a new environment with only that installed."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(builder, "-m", "pip", "--python", folder / "bin/python", "install", "--no-compile", requirement)
    return folder / "bin/python"


def evaluate(python: Path, expression: str) -> str:
    return run(python, "-c", f"import importlib.metadata, samebits as sb; print({expression})")


def assert_works(python: Path) -> None:
    assert evaluate(python, "sb.__file__").startswith(str(python.parents[1]))
    assert evaluate(python, "sb.cumsum([3, 1, 4]).tolist()") == "[3, 4, 8]"
    assert evaluate(python, "sb.sum(sb.Map('return sb_expf(0) + position;', 'int32')(3))") == "6"  # by its own headers
    assert evaluate(python, "importlib.metadata.version('samebits') == sb.__version__") == "True"
    assert re.search(r"^cpu: all \d+ digests match", run(python, "-m", "samebits", "check"))


@pytest.fixture(scope="module")
def builder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("builder")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/python", "-m", "pip", "install", "build", "pip>=22.3")
    return folder / "bin/python"


@pytest.fixture(scope="module")
def wheel(builder: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Built from the sdist, as pip does to install that."""
    folder = tmp_path_factory.mktemp("distributions")
    run(builder, "-m", "build", "--outdir", folder, ROOT)
    assert len(list(folder.glob("*.tar.gz"))) == 1
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def python(builder: Path, wheel: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    return environment(builder, tmp_path_factory.mktemp("from_wheel"), wheel)


def test_from_the_wheel_of_an_sdist(python: Path) -> None:
    assert_works(python)


def test_from_a_git_url(builder: Path, tmp_path: Path) -> None:
    need("git")
    if not (ROOT / ".git").exists():
        pytest.skip("the source is not a git repository")
    assert_works(environment(builder, tmp_path, f"git+{ROOT.as_uri()}"))


def test_the_wheel_is_typed_abi3_and_has_one_library(wheel: Path) -> None:
    assert "-cp310-abi3-" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert {"samebits/py.typed", "samebits/_core.pyi"} <= names
    binaries = {name for name in names if re.search(r"\.(so|a)\b", name)}
    assert binaries == {"samebits/_core.abi3.so", "samebits/lib/libsamebits.so"}


def test_the_extension_uses_the_carried_library(python: Path) -> None:
    assert evaluate(python, "sb.get_library_dir() + '/libsamebits.so' in open('/proc/self/maps').read()") == "True"


def test_a_c_program_builds_with_pkg_config(python: Path, tmp_path: Path) -> None:
    need("cc", "pkg-config")
    libraries = evaluate(python, "sb.get_library_dir()")
    options = run("pkg-config", "--cflags", "--libs", "samebits", PKG_CONFIG_PATH=f"{libraries}/pkgconfig").split()
    run("cc", CUMSUM, "-o", tmp_path / "program", *options, f"-Wl,-rpath,{libraries}")
    assert run(tmp_path / "program") == "3 4 8 9 14"


def test_a_c_program_builds_with_cmake(python: Path, tmp_path: Path) -> None:
    need("cmake")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.18)
        project(consumer LANGUAGES C)
        find_package(samebits REQUIRED)
        add_executable(program "{CUMSUM}")
        target_link_libraries(program PRIVATE samebits::samebits)
    """)
    libraries = evaluate(python, "sb.get_library_dir()")
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-Dsamebits_DIR={libraries}/cmake/samebits")
    run("cmake", "--build", tmp_path / "build")
    assert run(tmp_path / "build/program") == "3 4 8 9 14"


@pytest.mark.parametrize("major", [12, 13])
def test_an_extra_brings_a_compiler_that_is_found(builder: Path, wheel: Path, tmp_path: Path, major: int) -> None:
    python = environment(builder, tmp_path, f"{wheel}[cu{major}]")
    info = run(python, "-m", "samebits", "info")
    (brought,) = tmp_path.glob(f"lib/*/site-packages/nvidia/*/lib/libnvrtc.so.{major}")
    found = re.search(r"^compiler: NVRTC (\d+)\.\d+, (.*)$", info, re.MULTILINE)
    assert found, info
    # A toolkit of a later major version, if the machine has one, is rightly preferred.
    assert Path(found[2]) == brought.resolve() or int(found[1]) > major, info
