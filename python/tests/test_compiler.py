"""The CPU's compiler of bodies, and its cache. The compiler here is a script that counts its builds."""

import contextlib
import ctypes
import os
import pathlib
import resource
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import samebits as sb
from samebits import _compiler, _core

BODY = 'return left - right; // "$(touch made)" `touch made` %s \\'
TYPES = ((4, "int32_t", ""),)

# Only its first build is real, since a test needs only the count of the others.
SCRIPT = """#!/bin/sh
[ "$1" = --version ] && exec echo "version $COMPILER_VERSION"
echo >> "$BUILDS"
for word; do [ "$last" = -o ] && out=$word; last=$word; done
[ -e "$0.so" ] && exec cp "$0.so" "$out"
{compiler} "$@" && cp "$out" "$0.so"
"""


@pytest.fixture(scope="module")
def script(tmp_path_factory: pytest.TempPathFactory) -> pathlib.Path:
    path = tmp_path_factory.mktemp("compiler") / "counting cc"
    path.write_text(SCRIPT.format(compiler=shlex.join(_compiler._find_compiler())))
    path.chmod(0o755)
    return path


@pytest.fixture
def cache(tmp_path: pathlib.Path, script: pathlib.Path, monkeypatch: pytest.MonkeyPatch) -> pathlib.Path:
    monkeypatch.setenv("CC", shlex.quote(str(script)))
    monkeypatch.setenv("BUILDS", str(tmp_path / "builds"))
    monkeypatch.setenv("SAMEBITS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def builds_after_loading() -> int:
    """As a new process would."""
    assert _compiler.load_compiled(BODY, TYPES, partial(_core.define, BODY, TYPES, bytes(4))) > 0
    return len(pathlib.Path(os.environ["BUILDS"]).read_text())


def test_another_process_finds_the_entry(cache: pathlib.Path) -> None:
    assert builds_after_loading() == 1
    program = f"import samebits as sb; assert sb.reduce([7, 2], sb.Operator({BODY!r}, 'int32', 0)) == 5"
    subprocess.run([sys.executable, "-c", program], check=True, cwd=cache.parent)
    assert builds_after_loading() == 1
    assert sorted(path.name for path in cache.parent.iterdir()) == ["builds", "cache"]


def test_threads_publish_one_entry(cache: pathlib.Path) -> None:
    builds_after_loading()
    next(cache.iterdir()).unlink()
    with ThreadPoolExecutor(4) as threads:
        builds = max(threads.map(lambda _: builds_after_loading(), range(4)))
    assert (builds_after_loading(), len(list(cache.iterdir()))) == (builds, 1)


@pytest.mark.parametrize(
    "change",
    [
        lambda entry, patch: patch.setenv("COMPILER_VERSION", "2"),
        lambda entry, patch: patch.setattr(_core, "version", lambda: "99"),
        lambda entry, patch: patch.setattr(_compiler, "_FLAGS", (*_compiler._FLAGS, "-g")),
        lambda entry, patch: entry.chmod(0o666),
        lambda entry, patch: (
            entry.with_name("cut").write_bytes(entry.read_bytes()[:4000]) and entry.with_name("cut").replace(entry)
        ),
    ],
    ids=["compiler", "library", "flags", "open to others", "cut short"],
)
def test_an_entry_is_built_again(cache: pathlib.Path, monkeypatch: pytest.MonkeyPatch, change: Callable) -> None:
    assert builds_after_loading() == 1
    change(next(cache.iterdir()), monkeypatch)
    assert [builds_after_loading(), builds_after_loading()] == [2, 2]


def test_a_folder_that_others_can_write_is_not_used(cache: pathlib.Path) -> None:
    assert builds_after_loading() == 1
    cache.chmod(0o777)
    assert [builds_after_loading(), builds_after_loading()] == [2, 3]


def test_work_goes_on_without_a_cache(cache: pathlib.Path) -> None:
    cache.write_text("no folder")
    assert [builds_after_loading(), builds_after_loading()] == [1, 2]


@contextlib.contextmanager
def little_room() -> Iterator[None]:
    """A longer write stops part of the way and fails, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_cache_keeps_nothing(cache: pathlib.Path, monkeypatch: pytest.MonkeyPatch) -> None:
    with monkeypatch.context() as patch:
        patch.setattr(_compiler, "_publish", little_room()(_compiler._publish))
        assert (builds_after_loading(), list(cache.iterdir())) == (1, [])
    assert [builds_after_loading(), builds_after_loading()] == [2, 2]


def test_a_full_disk_stops_only_a_new_build(cache: pathlib.Path) -> None:
    with pytest.raises(RuntimeError, match=r"in a temporary folder: .*File too large.*TMPDIR"), little_room():
        builds_after_loading()
    assert builds_after_loading() == 1
    assert little_room()(builds_after_loading)() == 1


def test_a_kill_in_a_write_does_no_harm(cache: pathlib.Path) -> None:
    program = f"""
import resource, signal, samebits as sb
from samebits import _compiler
def publish_and_die(*arguments, publish=_compiler._publish):
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
    publish(*arguments)
_compiler._publish = publish_and_die
sb.reduce([7, 2], sb.Operator({BODY!r}, 'int32', 0))
"""
    killed = subprocess.run([sys.executable, "-c", program], env=os.environ | {"TMPDIR": cache.parent}, check=False)
    (draft,) = cache.iterdir()
    assert (killed.returncode, draft.stat().st_size) == (-signal.SIGXFSZ, 4000)
    assert draft.suffix != ".body"
    assert _compiler._OURS.fullmatch(draft.name)  # so it is removed in its turn
    assert [builds_after_loading(), builds_after_loading()] == [2, 2]


def obey_permissions() -> None:
    """Root does too, in a thread that has given up its capabilities."""
    version_3, this_thread = 0x20080522, 0
    assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(version_3, this_thread), (ctypes.c_uint32 * 6)()) == 0


@pytest.mark.parametrize(("content", "builds"), [("nothing", [1, 2]), ("a cache", [2, 3]), ("the entry", [1, 1])])
def test_a_read_only_home(
    cache: pathlib.Path, monkeypatch: pytest.MonkeyPatch, content: str, builds: list[int]
) -> None:
    home = cache.with_name("home")
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("SAMEBITS_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    if content != "nothing":
        builds_after_loading()
    if content == "a cache":
        next(home.rglob("*.body")).unlink()
    for path in [home, *home.rglob("*")]:
        path.chmod(0o500)
    with ThreadPoolExecutor(1, initializer=obey_permissions) as thread:
        assert [thread.submit(builds_after_loading).result() for _ in builds] == builds


def test_only_our_oldest_entries_are_removed(cache: pathlib.Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_compiler, "_MOST_ENTRIES", 2)
    cache.mkdir(0o700)
    old = [cache / name for name in ("notes.body", "a" * 32 + ".body", "b" * 32 + ".body")]
    for age, path in enumerate(old):
        path.touch()
        os.utime(path, (age, age))
    builds_after_loading()
    assert [path.exists() for path in old] == [True, False, True]


@pytest.mark.parametrize(("cc", "message"), [("", "none of cc, gcc and clang"), ("absent -O1", "CC names absent")])
def test_no_compiler(monkeypatch: pytest.MonkeyPatch, tmp_path: pathlib.Path, cc: str, message: str) -> None:
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CC", cc)
    function = sb.Map("return 41;", "int8")  # which GPUs could use
    with pytest.raises(RuntimeError, match=f"needs a C compiler on the CPU, but {message}"):
        sb.sum(function(3))
