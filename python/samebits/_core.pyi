"""The C extension. A type is an sb_dtype, and a device is a number, as in _places.py.

An array is an object with `__dlpack__` or an exchange table, a DLPack capsule, or a pair of such an object and the
type that its elements really have.
"""

from collections.abc import Callable
from typing import Any, NoReturn

def run(
    plan: tuple[Any, ...],
    outputs: tuple[object, ...],
    inputs: tuple[object, ...],
    stream: int = 0,
    export_stream: int | None = None,
    allocate: Callable[[int], object] | None = None,
    waits: bool = False,
    /,
) -> None:
    """Performs a Plan on these arrays, not its own, without the GIL. The last four arguments are for GPUs.

    `export_stream` goes to `__dlpack__`, and `allocate` gives an array of so many bytes for scratch.
    """

def repeat(
    plans: dict[Any, Any],
    planner: object,
    arrays: tuple[object, ...],
    out: object,
    options: tuple[object, ...],
    tag: object,
    /,
) -> Any:
    """For ndarrays: the result if `plans` has the call, and else a list that holds its key. None for any other call.

    An entry is a Plan, whether the arrays are its inputs, and a function that makes an output from each of its results.
    """

def define(body: str, types: tuple[tuple[int, str, str], ...], identity: bytes, library: bytes | None, /) -> int:
    """The sb_op of a body with one sb_type and an identity, or the sb_function of one with a result and arguments.

    `library` is the path of what _compiler.py has built, or None for GPUs. Raises OSError if it cannot be loaded.
    """

def describe_array(array: object, export_stream: int | None = None, /) -> tuple[tuple[int, ...], int, int]:
    """Shape, type and device."""

def stream_of(array: object, gpu: int, /) -> int | None:
    """The producer's current stream, if it has an exchange table."""

def allocate(shape: tuple[int, ...], type: int, device: int, /) -> object:
    """A handle on a dense array of the library's own."""

def export(handle: object, versioned: bool, /) -> object:
    """A DLPack capsule of it."""

def view(address: int, size: int, device: int, /) -> object:
    """A handle, for `export`, on bytes that it does not keep alive."""

def merge_partials(first: bytes, second: bytes, /) -> bytes: ...
def inspect_partial(partial: bytes, /) -> tuple[int, int, tuple[int, ...], int, int, int]:
    """Its start, stop, shape, type, sb_op and flags."""

def refuse(ranks: object, error: Exception, reason: bytes, /) -> NoReturn:
    """Takes the place of a call with these Ranks, and raises what all of them raise."""

def describe_device(device: int, /) -> str:
    """Raises RuntimeError with the reason if the device is unusable."""

def describe_kernels() -> str:
    """The GPU compiler and the cache, a line each."""

def version() -> str: ...
def poll() -> None:
    """Raises IndexError, once, if this thread's finished GPU work, or any of XLA's, has met a bad index."""

def xla_handlers() -> dict[str, object]:
    """A capsule of the handler for each of XLA's platforms; src/xla.h describes their calls."""

def gpus_in_use() -> list[int]:
    """By this thread."""

def limit_threads(threads: int, /) -> None: ...
def open_xla_run() -> int:
    """A new number. XLA's calls that carry it are dry until it is closed."""

def close_xla_run(number: int, /) -> int:
    """Returns the most scratch that one of the run's calls has met."""

def swap_dry_run(peak: int, /) -> int:
    """Sets the most scratch that this thread's dry run has met, and returns what it was. -1 is no dry run."""

def load_pack(path: bytes, /) -> None: ...
def write_pack(path: bytes, records: tuple[bytes, ...], gpus: str | None, /) -> str:
    """Returns a line about each GPU."""
