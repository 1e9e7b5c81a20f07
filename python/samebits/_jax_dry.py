"""Dry runs of JAX's programs, which XLA runs later and on threads of its own.

A call that is traced in a dry run carries that run's number, and its handler (src/xla.c) is dry only while that run is
open. So no program is dry for good. The number is also among JAX's metadata, which is in the key of its caches: the
block then never gets a program from before it, and other threads never get the block's.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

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


@contextmanager
def cover_jax(run: JaxRun) -> Iterator[None]:
    """Starts none of JAX's devices unless the block makes a call there."""
    if "jax" not in sys.modules:
        yield
        return
    from jax.experimental.xla_metadata import set_xla_metadata

    run.number = _core.open_xla_run()
    outer, _thread.run = _thread.run, run
    try:
        with set_xla_metadata(samebits_dry_run=run.number):
            yield
    finally:
        _thread.run = outer
        try:
            if run.has_calls:
                from ._jax import JAX

                JAX.wait(())
        finally:
            run.scratch_bytes = _core.close_xla_run(run.number)
