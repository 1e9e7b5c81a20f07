"""A kind of array: what the operations need to know about one framework."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from . import _types
from ._operations import FILL
from ._types import Array, DType, Shape

# An operation of _operations.py, its inputs and parameters, and the shape and type of its result.
Plan = tuple[int, tuple[Array, ...], tuple[int, ...], Shape, int]


class Kind(ABC):
    name: str

    @abstractmethod
    def adopt(self, x: Array, like: Array) -> Array:
        """`x` as an array of this kind that `call` accepts.

        `x` is of this kind, or what NumPy takes: an array, a number, or nested lists. Numbers and lists go to the
        device of `like`, which is of this kind.
        """

    def check_output(self, out: Array) -> None:
        """Raises unless `out`, which is of this kind, can be written."""
        raise TypeError(f"out is a {self.name} array, and those are immutable; use the result instead")

    @abstractmethod
    def type_of(self, x: Array) -> int: ...

    def shape_of(self, x: Array) -> Shape:
        return tuple(x.shape)

    def code_of(self, dtype: DType) -> int:
        return _types.code_of(dtype)

    def default_type(self, code: int) -> int:
        """What a result has that would be of this type, where the caller has named none."""
        return code

    def flatten(self, x: Array) -> Array:
        return x.reshape(-1)

    def number_in(self, x: Array) -> complex | None:
        """The value of a rank-0 array, or None if reading it would mean waiting for a device or breaking a trace."""
        return None

    @abstractmethod
    def call(
        self,
        operation: int,
        inputs: tuple[Array, ...],
        parameters: tuple[int, ...],
        shape: Shape,
        code: int,
        like: Array,
        out: Array | None,
    ) -> Array:
        """Performs an operation of _operations.py on adopted inputs, and returns its result.

        That is `out`, which has passed `check_output` and has this shape and type, or else a new row-major array on
        the device of `like`. Axes in `parameters` are not negative.
        """

    def remember(self, plan: Plan) -> object:
        """What repeats the plan for other arrays of the same types, dtypes and shapes, or None if nothing does.

        That is a function of those arrays, unchecked, and `out`. It gives the result, or None if it did nothing and
        the call needs its checks. It keeps no array alive.
        """
        return None

    def plan_fill(self, value: Array, shape: Shape, code: int, like: Array, out: Array | None) -> Plan:
        """`value` is a number, or a NumPy array of rank 0, that the type can hold."""
        from ._numpy import encode

        return FILL, (), encode(value, code), shape, code

    def wait(self, gpus: Sequence[int]) -> None:  # noqa: B027
        """Waits for the work that `call` has queued. `gpus` are those on which this thread has called `_core.run`."""
