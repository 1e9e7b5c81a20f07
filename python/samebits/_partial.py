"""Partial results: a reduction or a scan in pieces, with the bits of one call."""

from typing import Any, NamedTuple

from . import _core
from ._arguments import Axes, as_size, result_type, take_all
from ._defined import Operator, as_dtype, operator_of, perform_with
from ._dispatch import kind_of, untraced
from ._fields import refuse_out, unzipped
from ._fusing import Fusing, carried
from ._kind import Kind, Plan
from ._operations import FILL, REVERSE
from ._operators import Op
from ._promotion import name_of
from ._reduce import plan_reduce
from ._scan import plan_scan
from ._shipping import refuse_dry_run
from ._steps import value_of
from ._structs import is_struct
from ._types import NAMES, Array, DType, Shape

_REAL_RUN = "make partial results outside it"


class PartialLink(NamedTuple):
    """With this, REDUCE makes a partial of its output's type, SCAN follows one, and FILL finishes one."""

    given: bytes = b""
    start: int = 0
    reverse: bool = False
    made: list[bytes] | None = None  # gets the partial; for SCAN, that of the slice and all before it


class Partial:
    """What a reduction has made of the entries from `start` to `stop` of an array. It is small, and immutable.

    `partial_reduce` makes one. `bytes(p)` and pickle store it, and one from a GPU merges with one from a CPU.

    >>> first, second = sb.partial_reduce([1.0, 2.0], "sum", start=0), sb.partial_reduce([4.0], "sum", start=2)
    >>> whole = first.merge(sb.Partial.from_bytes(bytes(second)))
    >>> whole, whole.finish()
    (Partial(start=0, stop=3, shape=(), dtype=float64), array(7.))
    """

    __slots__ = ("_bytes", "_code", "_flags", "_shape", "_start", "_stop")
    _bytes: bytes
    _start: int
    _stop: int
    _shape: Shape
    _code: int
    _flags: int

    def __init__(self, *arguments: object) -> None:
        raise TypeError("a Partial comes from partial_reduce, or from Partial.from_bytes")

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> "Partial":
        """Takes what `bytes(p)` gave, or the C library. Raises ValueError if that is damaged."""
        new = object.__new__(cls)
        new._bytes = data if type(data) is bytes else memoryview(data).tobytes()
        new._start, new._stop, new._shape, new._code, _, new._flags = _core.inspect_partial(new._bytes)
        return new

    @property
    def start(self) -> int:
        return self._start

    @property
    def stop(self) -> int:
        return self._stop

    @property
    def reverse(self) -> bool:
        """Whether it is for a reverse scan, and so `start` and `stop` count from the end."""
        return bool(self._flags & REVERSE)

    @property
    def shape(self) -> Shape:
        """Of the finished result."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """Of the finished result: its name, or a struct's list of (name, type)."""
        return as_dtype(self._known_code())

    def _operator(self) -> Operator | None:
        """Looked up each time, since it may be made after the partial was read."""
        return operator_of(_core.inspect_partial(self._bytes)[4])

    def _known_code(self) -> int:
        if not is_struct(self._code):
            return self._code
        if (operator := self._operator()) is None:
            raise ValueError("the partial is of structs, whose Operator this process lacks; make it first")
        return operator._code

    def _compile_operator(self) -> None:
        if operator := self._operator():
            value_of(operator._number, True)

    def merge(self, following: "Partial") -> "Partial":
        """The partial of both slices. `following` must start where this one stops."""
        other = _bytes_of("following", following)
        self._compile_operator()
        return Partial.from_bytes(_core.merge_partials(self._bytes, other))

    @untraced
    def finish(self, *, like: Array | None = None, out: Array | None = None) -> Array:
        """What `reduce` gives for all the entries, which must start at 0.

        The result is of the kind and on the device of `like`, or else NumPy's.
        """
        code = self._known_code()
        if is_struct(code):
            refuse_out(out)
        outs = () if out is None else (out,)
        kind, (like,) = take_all((like if like is not None else out if outs else (),), outs)
        results = ((self._shape, code),)
        if not is_struct(code):
            result_type(kind, code, NAMES[code], self._shape, out)
        self._compile_operator()
        plan = Plan(FILL, (), (0, 0), carried(results, kind) if is_struct(code) else results)
        (result,) = kind.call(plan._replace(link=PartialLink(self._bytes)), like, outs)
        return unzipped(Fusing(kind_of(result), result), result, code) if is_struct(code) else result

    def __bytes__(self) -> bytes:
        return self._bytes

    def __eq__(self, other: object) -> bool:
        return self._bytes == other._bytes if isinstance(other, Partial) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Partial._unpickle, (self._bytes, self._operator())

    @staticmethod
    def _unpickle(data: bytes, operator: Operator | None) -> "Partial":
        """The operator travels only so that the receiving process has it."""
        return Partial.from_bytes(data)

    def __repr__(self) -> str:
        dtype = "struct" if is_struct(self._code) and not self._operator() else name_of(self._known_code())
        reverse = ", reverse=True" if self.reverse else ""
        return f"Partial(start={self._start}, stop={self._stop}, shape={self._shape}, dtype={dtype}{reverse})"


def _bytes_of(name: str, partial: Partial) -> bytes:
    if not isinstance(partial, Partial):
        raise TypeError(f"{name} is of type {type(partial).__name__}, but must be a Partial")
    return bytes(partial)


def _plan_partial(
    kind: Kind, arrays: tuple[Array, ...], out: None, link: PartialLink, op: Op, axis: Axes, dtype: DType
) -> Plan:
    plan = plan_reduce(kind, arrays, None, op, axis, False, dtype)
    return plan._replace(results=(((0,), plan.results[0][1]),), link=link)


@untraced
def partial_reduce(
    x: Array, op: Op, axis: Axes = None, *, start: int, reverse: bool = False, dtype: DType = None
) -> Partial:
    """Reduces a slice as `reduce` would, but to a Partial. On a GPU it waits.

    The whole is cut along the lowest of the axes, and `x` begins at index `start` there. For a reverse scan pass
    `reverse`, and as `start` the number of entries after `x`.

    >>> x = np.arange(10.0)
    >>> a, b, c = [sb.partial_reduce(x[i : i + 4], "sum", start=i) for i in (0, 4, 8)]
    >>> a.merge(b.merge(c)).finish()
    array(45.)
    """
    refuse_dry_run(_REAL_RUN)
    made: list[bytes] = []
    link = PartialLink(start=as_size("start", start), reverse=bool(reverse), made=made)
    perform_with(op, _plan_partial, {"x": x}, None, (link, op, axis, dtype), None, None)
    return Partial.from_bytes(made[0])


def _plan_following(kind: Kind, arrays: tuple[Array, ...], out: Array | None, link: PartialLink, *options: Any) -> Plan:
    return plan_scan(kind, arrays, out, *options)._replace(link=link)


@untraced
def partial_scan(
    x: Array,
    op: Op,
    axis: int | None = None,
    *,
    before: Partial | None,
    exclusive: bool = False,
    reverse: bool = False,
    include_initial: bool = False,
    dtype: DType = None,
    return_partial: bool = False,
    out: Array | None = None,
) -> Any:
    """What `scan` of the whole gives for the slice `x`. `before` is the Partial of all earlier entries, or None.

    `return_partial` adds the Partial of those and `x`, which is the next slice's `before`. With `reverse`, the slices
    come from the last to the first.

    >>> head, so_far = sb.partial_scan([1, 2], "sum", before=None, return_partial=True)
    >>> head, sb.partial_scan([3, 4], "sum", before=so_far)
    (array([1, 3]), array([ 6, 10]))
    """
    made: list[bytes] = []
    link = PartialLink() if before is None else PartialLink(_bytes_of("before", before), before.stop)
    if return_partial:
        refuse_dry_run(_REAL_RUN)
        link = link._replace(made=made)
    options = link, op, axis, exclusive, reverse, include_initial, dtype
    result = perform_with(op, _plan_following, {"x": x}, out, options, None, None)
    return (result, Partial.from_bytes(made[0])) if return_partial else result
