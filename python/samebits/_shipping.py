"""Dry runs and packs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from . import _core
from ._dispatch import is_traced
from ._jax_dry import JaxRun, cover_jax
from ._kind import cannot_wait

_NO_DRY_RUN = -1


@dataclass
class DryRun:
    scratch_bytes: int = 0


@contextmanager
def dry_run() -> Iterator[DryRun]:
    """Lets this thread's calls check their arguments and compile their kernels, but compute nothing.

    Results have their shapes and types, and any content. After the block, `scratch_bytes` is the most scratch that one
    of its calls would hold. JAX traces its functions anew for the block, whose end waits for them.

    >>> x, out = np.arange(4), np.zeros(4, np.int64)
    >>> with sb.dry_run() as run:
    ...     _ = sb.cumsum(x, out=out)
    >>> out.tolist(), run.scratch_bytes
    ([0, 0, 0, 0], 0)
    """
    run, in_jax = DryRun(), JaxRun()
    outer = _core.swap_dry_run(0)
    try:
        with cover_jax(in_jax):
            yield run
    finally:
        run.scratch_bytes = max(_core.swap_dry_run(outer), in_jax.scratch_bytes)
        if outer != _NO_DRY_RUN:
            _core.swap_dry_run(max(outer, run.scratch_bytes))


@contextmanager
def real_run() -> Iterator[bool]:
    """For moving the caller's own data, which a dry run needs too. Gives whether one is interrupted."""
    outer = _core.swap_dry_run(_NO_DRY_RUN)
    try:
        yield outer != _NO_DRY_RUN
    finally:
        _core.swap_dry_run(outer)


def is_dry_run() -> bool:
    if is_traced():
        return False
    with real_run() as was_dry:
        return was_dry


def refuse_dry_run(remedy: str) -> None:
    """Before a result is read."""
    if is_dry_run():
        raise cannot_wait("a dry run", remedy)


def load_pack(path: str | os.PathLike[str]) -> None:
    """Lets GPU calls take their kernels from a pack, and so do without a compiler.

    Raises ValueError if the pack is damaged or from another version. Kernels are then compiled as usual.

    >>> sb.load_pack("absent.pack")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    ValueError: ...cannot read absent.pack...
    """
    _core.load_pack(os.fsencode(path))
