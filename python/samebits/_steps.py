"""Maps as data: a flat tuple of steps for a stack, which src/maps.c turns into the C interface's tensors and maps.

A step is (function, type, how many arguments, how many numbers, *numbers). It takes its arguments, the first of them
deepest, and leaves one value. The numbers are a map's parameters, as int64 or float64, except where listed below.
"""

import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Steps = tuple[Any, ...]

# The values of sb_function. ROWS has the indices and a table that is READ, and its number is the mode.
CONVERT, CONSTANT, POSITION, ROWS, WHERE = range(1, 6)
ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, SHIFT_LEFT, SHIFT_RIGHT, AND, OR, XOR = range(6, 16)
EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL = range(16, 22)
NOT, NEGATE, ABS, SQUARE, SQRT, EXP, LOG = range(22, 29)

READ = 0  # the next array, which for a struct's type is a carrier, as in _structs.py
NUMBER = -1  # an operand that travels in its built-in map's parameters
SHAPE = -2  # its argument sees positions, which count in this shape
INPUT = -3  # its argument is an input of the operation, in this shape
SKIP = -4  # passes over an array that only names the device, and leaves nothing
FIRST_DEFINED = -16  # users' functions and operators are this or less

MOST_MAPS, MOST_SOURCES = 16, 8  # of one input

_definitions: dict[int, Callable[[bool], int]] = {}


def add_definition(value_on: Callable[[bool], int], key: int) -> int:
    """The number by which plans name a user's map or operator. `value_on(on_cpu)` gives its value, for every call."""
    _definitions.setdefault(FIRST_DEFINED - key, value_on)
    return FIRST_DEFINED - key


def value_of(number: int, on_cpu: bool) -> int:
    """The sb_function or the sb_op. The extension calls this."""
    if number not in _definitions:
        raise RuntimeError("this program was saved with a Map or an Operator that this process lacks; make it first")
    return _definitions[number](on_cpu)


class Step(NamedTuple):
    function: int
    code: int
    arguments: int
    numbers: tuple[Any, ...]


def split(steps: Steps) -> list[Step]:
    found, at = [], 0
    while at < len(steps):
        end = at + 4 + steps[at + 3]
        found.append(Step(steps[at], steps[at + 1], steps[at + 2], steps[at + 4 : end]))
        at = end
    return found


def joined(steps: Sequence[Step]) -> Steps:
    return tuple([word for step in steps for word in (*step[:3], len(step.numbers), *step.numbers)])


def count_inputs(steps: Steps, arrays: int) -> int:
    """How many inputs the operation gets from so many arrays."""
    others = [step for step in split(steps) if step.function != READ]
    return arrays + sum([-1 if step.function == SKIP else 1 - step.arguments for step in others])


def with_bits(steps: Steps) -> Steps:
    """Floats as the integers with their bits, which tell the two zeros apart and make a NaN equal to itself."""
    return tuple([struct.unpack("q", struct.pack("d", x))[0] if isinstance(x, float) else x for x in steps])
