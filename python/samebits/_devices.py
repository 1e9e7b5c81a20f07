"""Finds the devices of this machine."""

from collections.abc import Iterator
from typing import NamedTuple

from . import _core
from ._places import CPU, FIRST_HIP, GPUS_PER_VENDOR, device_name


class Device(NamedTuple):
    name: str
    number: int
    usable: bool
    description: str  # or why it is unusable


def _probe(number: int) -> Device:
    name = device_name(number)
    try:
        return Device(name, number, True, _core.describe_device(number).removeprefix(f"{name}: "))
    except (RuntimeError, MemoryError) as error:
        return Device(name, number, False, str(error).removeprefix("sb_open: "))


def _gpus_from(first: int) -> Iterator[Device]:
    previous = None
    for gpu in map(_probe, range(first, first + GPUS_PER_VENDOR)):
        # A fault of the driver is the same for every number, so it is told once.
        is_repeat = not gpu.usable and gpu.description == previous
        if is_repeat or (gpu.number != first and gpu.description.startswith("there is no ")):
            return
        previous = gpu.description
        yield gpu


def devices() -> Iterator[Device]:
    """The CPU, then each GPU. One that is unusable does not hide those after it."""
    yield _probe(CPU)
    yield from _gpus_from(0)
    yield from _gpus_from(FIRST_HIP)
