"""Checks all source with clang-format, ruff, mypy and clang-tidy. `make lint` prepares a build folder and runs this."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ["bench", "examples", "include", "python", "src", "tests", "tools"]
KERNELS = Path("src/gpu/kernels")
PACKAGE = Path("python/samebits")

# The analyser follows paths through a function until it has met this many states. Loops use up any number, and the
# time is in proportion. The second is clang's own.
USUAL_STATES, DEEP_STATES = 20_000, 225_000

# Huge pages save clang-tidy a tenth of its time.
VARIABLES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **os.environ}

Command = list[str]


def sources(scope: list[str], *suffixes: str) -> list[Path]:
    found = (path for name in scope for path in [ROOT / name, *(ROOT / name).rglob("*")])
    return sorted(path.resolve().relative_to(ROOT) for path in found if path.suffix in suffixes)


def on_files(command: str, files: list[Path]) -> list[Command]:
    return [[*command.split(), *map(str, files)]] if files else []


def python_checks(files: list[Path]) -> list[Command]:
    package = [file for file in files if file.parent == PACKAGE]
    scripts = [file for file in files if file not in package and "tests" not in file.parts]
    # NumPy's operators return Any, and the other libraries that scripts import need not be installed.
    lenient = "--no-warn-return-any --ignore-missing-imports --cache-dir .mypy_cache/scripts"
    return [
        *on_files("ruff check", files),
        *on_files("ruff format --check", files),
        *on_files("mypy", [PACKAGE] if package else []),
        *on_files(f"mypy {lenient}", scripts),
    ]


def tidy_command(states: int) -> Command:
    options = ["-Wno-unknown-warning-option", "-Xclang", "-analyzer-config", "-Xclang", f"max-nodes={states}"]
    return ["clang-tidy", "--quiet", *(f"--extra-arg={option}" for option in options)]


def tidy_host_code(tidy: Command, build: Path, files: list[Path]) -> list[Command]:
    entries = json.loads((build / "compile_commands.json").read_text())
    compiled = {Path(entry["file"]).resolve() for entry in entries}
    for file in files:
        if ROOT / file not in compiled:
            print(f"skipped: clang-tidy on {file}, which this configuration does not build")
    return [[*tidy, "-p", str(build), str(file)] for file in files if ROOT / file in compiled]


def tidy_kernels(tidy: Command, build: Path, files: list[Path], scratch: Path) -> list[Command]:
    """A kernel is whole only with its settings, so each is checked as the emulator compiles it, with several."""
    if not files:
        return []
    if not passes([f"{build}/tests/toolchain/compile_kernels", "--settings", str(scratch)]):
        sys.exit(1)
    folders = [f"-I{ROOT}/src", f"-I{ROOT}/include"]
    options = ["-std=gnu11", *folders, "-include", f"{ROOT}/tests/emulator/device.h", "-include"]
    return [
        [*tidy, str(file), "--", *options, str(settings)]
        for file in files
        for settings in sorted(scratch.glob(f"{file.name}.*.h"))
    ]


def passes(command: Command) -> bool:
    run = subprocess.run(command, cwd=ROOT, env=VARIABLES, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    usual = tidy_command(USUAL_STATES)
    if run.returncode and command[: len(usual)] == usual and "[clang-analyzer-" in run.stdout:
        # A function that a short analysis never reached is checked alone, without what its callers rule out.
        return passes([*tidy_command(DEEP_STATES), *command[len(usual) :]])
    if run.returncode:
        print(f"FAILED: {' '.join(command)[:400]}\n{run.stdout}", flush=True)
    return run.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--deep", action="store_true", help="analyse longer paths, in several times the time")
    parser.add_argument("build", type=Path, help="a folder that CMake has configured")
    parser.add_argument("scope", nargs="*", default=FOLDERS, help="files or folders, from the repository's root")
    arguments = parser.parse_intermixed_args()
    build, scope = arguments.build.resolve(), arguments.scope
    c_files = sources(scope, ".c")
    tidy = tidy_command(DEEP_STATES if arguments.deep else USUAL_STATES)

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        commands = [
            *on_files("clang-format --dry-run --Werror", sources(scope, ".c", ".h", ".cc", ".cu", ".cuh")),
            *python_checks(sources(scope, ".py", ".pyi")),
            *tidy_host_code(tidy, build, [file for file in c_files if file.parent != KERNELS]),
            *tidy_kernels(tidy, build, [file for file in c_files if file.parent == KERNELS], Path(scratch)),
        ]
        results = list(pool.map(passes, commands))
    print(f"lint: {results.count(True)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
