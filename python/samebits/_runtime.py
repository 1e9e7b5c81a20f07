"""Waiting, threads, and the C library inside the package."""

import os

from . import _core
from ._arguments import as_integer
from ._dispatch import kinds_in_use

_MOST_THREADS = (1 << 31) - 1


def sync() -> None:
    """Waits for the GPU work that this thread has queued, and raises IndexError if some of it met a bad index.

    >>> sb.sync()
    """
    gpus = _core.gpus_in_use()
    for kind in kinds_in_use():
        kind.wait(gpus)
    _core.poll()


def set_num_threads(threads: int) -> None:
    """Sets the most threads that a CPU call uses; 0 restores the default. No result depends on it.

    >>> sb.set_num_threads(0)
    """
    threads = as_integer("threads", threads)
    if threads < 0:
        raise ValueError(f"threads is {threads}, but must be positive, or 0 for the default")
    _core.limit_threads(min(threads, _MOST_THREADS))


def get_include() -> str:
    """The folder with samebits.h, for a compiler's -I.

    >>> "samebits.h" in os.listdir(sb.get_include())
    True
    """
    return os.path.join(os.path.dirname(_core.__file__), "include")


def get_library_dir() -> str:
    """The folder with the C library, for a linker's -L and -rpath. Its cmake/ and pkgconfig/ describe it.

    >>> "libsamebits.so" in os.listdir(sb.get_library_dir())
    True
    """
    return os.path.join(os.path.dirname(_core.__file__), "lib")
