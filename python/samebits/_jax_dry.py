"""Dry runs of JAX's programs, which XLA runs later and on threads of its own.

A call that is traced in a dry run carries that run's number, and its handler (src/xla.c) is dry only while that run is
open. So no program is dry for good. The number is also among JAX's metadata, which is in the key of its caches: the
block then never gets a program from before it, and other threads never get the block's. JAX restores
an operation's metadata whenever it meets that again, so each run has a name of its own there, which no other replaces.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from . import _core


@dataclass
class JaxRun:
    number: int = 0  # 0 is no run
    has_calls: bool = False
    scratch_bytes: int = 0


class _Thread(threading.local):
    run = JaxRun()


_thread = _Thread()


def number_for_call() -> int:
    """In a dry run."""
    if not _thread.run.number:
        raise RuntimeError("JAX was imported inside sb.dry_run(); import it before the block")
    _thread.run.has_calls = True
    return _thread.run.number


def _metadata_module() -> ModuleType | None:
    """None unless JAX is imported. Another package may have imported one that is too old for us."""
    try:
        return import_module("jax.experimental.xla_metadata") if "jax" in sys.modules else None
    except ImportError:
        return None


@contextmanager
def cover_jax(run: JaxRun) -> Iterator[None]:
    """Starts none of JAX's devices unless the block makes a call there."""
    metadata = _metadata_module()
    if metadata is None:
        yield
        return
    run.number = _core.open_xla_run()
    outer, _thread.run = _thread.run, run
    try:
        with metadata.set_xla_metadata(**{f"samebits_dry_run_{run.number}": True}):
            yield
    finally:
        _thread.run = outer
        try:
            if run.has_calls:
                from ._jax import JAX

                JAX.wait(())
        finally:
            run.scratch_bytes = _core.close_xla_run(run.number)
