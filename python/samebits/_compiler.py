"""Builds a body for the CPU with the system's compiler, and keeps the result in the folder of the GPU's kernels.

An entry is a shared library followed by its checksum. It is written under another name and published by rename, so
neither processes nor threads need a lock.
"""

import contextlib
import hashlib
import os
import re
import shlex
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from . import _core
from ._places import CPU
from ._runtime import get_include

Types = Sequence[tuple[int, str, str]]  # an sb_type for the result, and for a map then those of its arguments
Load = Callable[[bytes], int]  # from a library's path; raises OSError if that cannot be loaded

_FLAGS = (
    *("-std=gnu11", "-O3", "-fPIC", "-shared", "-fno-fast-math", "-ffp-contract=off", "-fno-math-errno"),
    *("-Werror=implicit-function-declaration", "-Werror=return-type"),
)
_VECTOR_FLAGS = {
    "avx2": ("-mavx2", "-mfma"),
    "avx512": ("-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mfma"),
}
_PLACES = (("SAMEBITS_CACHE", ""), ("XDG_CACHE_HOME", "/samebits"), ("HOME", "/.cache/samebits"))
_OURS = re.compile(r"[0-9a-f]{32}\.body(\.[0-9a-f]{16})?")  # an entry, or a draft of one
_MOST_ENTRIES = 2048  # of about 20 KiB
_CHECKSUM_BYTES = 32


def _source(body: str, types: Types) -> str:
    """In the form that samebits/body.h describes."""
    names = [name for _, name, _ in types]
    kind, head = ("MAP", f"{names[0]}, ({', '.join(names[1:])})") if names[1:] else ("OPERATOR", names[0])
    structs = {name: f'#line 1 "fields"\nSB_STRUCT({name}, {fields})\n' for _, name, fields in types if fields}
    return (
        f"#include <samebits/define.h>\n{''.join(structs.values())}SB_{kind}_BEGIN_(own, {head})\n"
        f'#line 1 "body"\n{body}\n\n#line {body.rstrip().count(chr(10)) + 1} "body"\nSB_{kind}_END_(own, {head})\n'
        "const struct { float (*probe)(float, float, float); void (*loop)(void); } samebits_compiled =\n"
        "    {sb_probe_own_, (void (*)(void))sb_loop_own_};\n"
    )


def _find_compiler() -> list[str]:
    given = shlex.split(os.environ.get("CC", ""))
    for name, *options in [given] if given else [["cc"], ["gcc"], ["clang"]]:
        if path := shutil.which(name):
            return [os.path.abspath(path), *options]
    lack = f"CC names {given[0]}, which is no program here" if given else "none of cc, gcc and clang is on the PATH"
    raise RuntimeError(f"a Map or an Operator needs a C compiler on the CPU, but {lack}; set CC to GCC or Clang")


def _run(command: Sequence[str], folder: str | None = None) -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=folder, check=False
        )
    except OSError as error:
        raise RuntimeError(f"cannot run the C compiler: {error}; set CC to GCC or Clang") from None


def _name_entry(source: str, compiler: Sequence[str], flags: Sequence[str]) -> str:
    headers = [path.read_bytes() for path in sorted(Path(get_include()).rglob("*.h"))]
    version = _run([*compiler, "--version"]).stdout
    key = source, flags, compiler, version, os.uname().machine, _core.version(), headers
    return hashlib.sha256(repr(key).encode()).hexdigest()[:32] + ".body"


def _is_trusted(file: int) -> bool:
    """Entries are code that we run, so nobody else may be able to write them."""
    status = os.fstat(file)
    return status.st_uid in (os.geteuid(), 0) and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


@contextlib.contextmanager
def _open_cache() -> Iterator[int | None]:
    """Everything then goes through this descriptor, so the folder that was checked is the one that is used."""
    path = next((os.environ[name] + rest for name, rest in _PLACES if os.environ.get(name)), "")
    folder = None
    with contextlib.suppress(OSError):
        os.makedirs(path, 0o700, exist_ok=True)
        folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield folder if folder is not None and _is_trusted(folder) else None
    finally:
        if folder is not None:
            os.close(folder)


def _load_entry(folder: int | None, name: str, load: Load) -> int | None:
    if folder is None:
        return None
    with contextlib.suppress(OSError), open(os.open(name, os.O_RDONLY | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
        content = (_is_trusted(file.fileno()) and file.read()) or b""
        if hashlib.sha256(content[:-_CHECKSUM_BYTES]).digest() == content[-_CHECKSUM_BYTES:]:
            with contextlib.suppress(OSError):
                os.utime(file.fileno())  # recently used
            return load(f"/proc/self/fd/{folder}/{name}".encode())
    return None


def _publish(folder: int, name: str, library: bytes) -> None:
    draft = f"{name}.{os.urandom(8).hex()}"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder), "wb") as file:
            file.write(library + hashlib.sha256(library).digest())
        os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
    except OSError:
        os.unlink(draft, dir_fd=folder)
    entries = list(filter(_OURS.fullmatch, os.listdir(folder)))
    if len(entries) > _MOST_ENTRIES:
        for entry in sorted(entries, key=lambda entry: os.stat(entry, dir_fd=folder).st_mtime)[:-_MOST_ENTRIES]:
            os.unlink(entry, dir_fd=folder)


@contextlib.contextmanager
def _temporary_folder() -> Iterator[str]:
    try:
        with tempfile.TemporaryDirectory(prefix="samebits-") as place:
            yield place
    except OSError as error:
        raise RuntimeError(f"cannot build the body in a temporary folder: {error}; set TMPDIR to another") from None


def _build(command: Sequence[str], source: str, body: str, library: Path) -> None:
    library.with_name("own.c").write_bytes(source.encode())
    library.with_name("body").write_bytes(body.encode())  # GCC quotes the faulty line from here
    done = _run([*command, "-I", get_include(), "own.c", "-o", library.name, "-lm"], str(library.parent))
    if done.returncode or not library.exists():
        raise RuntimeError(f"{command[0]} cannot compile the body:\n{done.stdout.decode(errors='replace').rstrip()}")


def load_compiled(body: str, types: Types, load: Load) -> int:
    """What `load` makes of the body's library."""
    source, compiler = _source(body, types), _find_compiler()
    vectors = _core.describe_device(CPU).removeprefix("cpu: ").partition(",")[0]
    flags = *_FLAGS, *_VECTOR_FLAGS.get(vectors, ())
    name = _name_entry(source, compiler, flags)
    with _open_cache() as folder:
        if (value := _load_entry(folder, name, load)) is not None:
            return value
        with _temporary_folder() as place:
            library = Path(place, name)
            _build([*compiler, *flags], source, body, library)
            if folder is not None:
                with contextlib.suppress(OSError):
                    _publish(folder, name, library.read_bytes())
            try:  # the cache first, since temporary files may lie where nothing can be run
                return _load_entry(folder, name, load) or load(bytes(library))
            except OSError as error:
                raise RuntimeError(f"the body compiles, but cannot be loaded: {error}") from None
