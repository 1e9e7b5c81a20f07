"""A kind of array: what the operations need to know about one framework."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _types
from ._operations import COPY, FILL, FRONT, PLACE_OF_OPERATOR
from ._steps import FIRST_DEFINED, Steps
from ._types import F64, Array, DType, Shape

Results = tuple[tuple[Shape, int], ...]  # the shape and the type of each


class Plan(NamedTuple):
    """An operation of _operations.py with its arguments. src/plan.h has the same fields.

    The operation's own inputs come first, then any that `starts` names, and last the length, if `limited` is not 0.
    With `steps`, the first of those are what the steps make of the first arrays in `inputs`.
    """

    operation: int
    inputs: tuple[Array, ...]
    parameters: tuple[int, ...]  # its axes are not negative
    results: Results
    reals: tuple[float, ...] = ()
    starts: tuple[int, ...] = ()  # for the first results; the others are UNSET
    limited: int = 0  # bit i: input i has the length
    steps: Steps = ()
    link: object = None  # to the rest of the whole, if the arrays are a slice: a Ranks or a PartialLink


def plan_copy(x: Array, shape: Shape, code: int) -> Plan:
    return Plan(COPY, (x,), (), ((shape, code),))


def defined_operator(plan: Plan) -> int:
    """The number of the plan's Operator, or 0."""
    number = plan.parameters[PLACE_OF_OPERATOR[plan.operation]] if plan.operation in PLACE_OF_OPERATOR else 0
    return number if number <= FIRST_DEFINED else 0


def with_operator(plan: Plan, number: int) -> Plan:
    place = PLACE_OF_OPERATOR[plan.operation]
    return plan._replace(parameters=(*plan.parameters[:place], number, *plan.parameters[place + 1 :]))


def cannot_wait(reason: str, remedy: str) -> RuntimeError:
    return RuntimeError(f"this call has to read a value, which {reason} does not allow; {remedy}")


def cannot_link(reason: str) -> RuntimeError:
    return RuntimeError(f"partial results and calls across ranks run at once on plain arrays, but {reason}")


class Kind(ABC):
    name: str
    has_views = True  # whether its arrays can be sliced, reshaped, and viewed as another type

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

    def dtype_of(self, code: int) -> DType:
        from ._numpy import dtype_of

        return dtype_of(code)

    def evaluated(self, x: Array) -> Array:
        """An adopted input as an array, even if it is a Lazy."""
        return x

    def placeholder(self, like: Array) -> Array | None:
        """The input of a call that reads no array, if the framework needs one to find the device."""
        return None

    def default_type(self, code: int) -> int:
        """What a result has that would be of this type, where the caller has named none."""
        return code

    def flatten(self, x: Array) -> Array:
        return x.reshape(-1)

    def number_in(self, x: Array) -> complex | None:
        """The value of a rank-0 array, or None if reading it would mean waiting for a device or breaking a trace."""
        return None

    @abstractmethod
    def read(self, x: Array, remedy: str) -> Any:
        """The number in an array of rank 0, or the list of those in a vector.

        Waits for the device. Where nothing may, it raises `cannot_wait` with the remedy.
        """

    @abstractmethod
    def call(self, plan: Plan, like: Array, outs: tuple[Array, ...] = ()) -> tuple[Array, ...]:
        """Performs a plan whose inputs are adopted, and returns its results.

        The first are `outs`, which have passed `check_output` and have the plan's shapes and types. The others are new
        row-major arrays on the device of `like`.
        """

    def convert(self, x: Array, code: int) -> Array:
        return x if self.type_of(x) == code else self.call(plan_copy(x, self.shape_of(x), code), x)[0]

    def scalar(self, value: complex, code: int, like: Array) -> Array:
        """An array of rank 0. It is filled, not uploaded, so a graph can capture that."""
        return self.call(self.plan_fill(value, (), code, like, None), like)[0]

    def front(self, x: Array, count: int) -> Array:
        """The first entries of a vector, in memory of their own."""
        return self.call(Plan(FRONT, (x,), (), (((count,), self.type_of(x)),)), x)[0]

    def columns(self, x: Array) -> tuple[Array, ...]:
        return tuple([x[:, k] for k in range(self.shape_of(x)[1])])

    def reals(self, values: Sequence[float], like: Array) -> Array:
        """A vector of float64, where the framework has that."""
        return self.call(plan_copy(self.adopt(values, like), (len(values),), self.default_type(F64)), like)[0]

    def even_edges(self, bins: int, low: float, high: float, like: Array) -> Array:
        from ._numpy import NUMPY

        return self.reals(NUMPY.even_edges(bins, low, high, None).tolist(), like)

    def remember(self, plan: Plan) -> object:
        """What repeats the plan for other arrays of the same types, dtypes and shapes, or None if nothing does.

        That is a function of those arrays, unchecked, and `out`. It gives what `perform` would, or None if it did
        nothing and the call needs its checks. It keeps no array alive.
        """
        return None

    def plan_fill(self, value: Array, shape: Shape, code: int, like: Array, out: Array | None) -> Plan:
        """`value` is a number, or a NumPy array of rank 0, that the type can hold."""
        from ._numpy import encode

        return Plan(FILL, (), encode(value, code), ((shape, code),))

    def wait(self, gpus: Sequence[int]) -> None:  # noqa: B027
        """Waits for the work that `call` has queued. `gpus` are those on which this thread has called `_core.run`."""


def compute_edges(steps: Array, low: float, high: float) -> Array:
    """Turns 0, 1, ..., bins in float64 into the edges of even bins, in steps that no framework can fuse."""
    steps *= (high - low) / (len(steps) - 1)
    steps += low
    steps[-1:] = high
    return steps
