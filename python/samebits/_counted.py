"""Results whose length depends on the data. It is `size`, or that of `out`, or else the call counts first and waits."""

from collections.abc import Callable, Container
from typing import Any, NamedTuple

from ._arguments import as_size
from ._dispatch import kind_of
from ._fill import check_host_value
from ._kind import Kind, Plan
from ._operations import FROM_INPUT, KEPT, UNSET, ZEROS
from ._planning import Outs, perform
from ._shipping import refuse_dry_run
from ._types import I64, Array


class Sizing(NamedTuple):
    size: int | None  # None leaves it to `out`
    is_exact: bool  # nothing is left to pad
    fill_value: Array | None
    return_count: bool

    def capacity(self, kind: Kind, out: Array | None, room: int = 0) -> int:
        if self.size is not None:
            return self.size
        return room if out is None else (*kind.shape_of(out), 0)[0]

    def apply(self, kind: Kind, plan: Plan, has_out: bool) -> Plan:
        """Pads the results, the first with `fill_value` and the others with zeros, and adds the count."""
        inputs, starts = plan.inputs, [KEPT if has_out else UNSET if self.is_exact else ZEROS] * len(plan.results)
        if self.fill_value is not None:
            check_host_value(self.fill_value, plan.results[0][1])
            if not self.is_exact:
                starts[0] = FROM_INPUT + len(inputs)
                inputs = (*inputs, kind.scalar(self.fill_value, plan.results[0][1], inputs[0]))
        results = (*plan.results, ((), kind.default_type(I64))) if self.return_count else plan.results
        return plan._replace(inputs=inputs, results=results, starts=tuple(starts))


ONLY_COUNT = Sizing(0, True, None, True)


def read_count(results: tuple[Array, ...]) -> int:
    remedy = "pass size= to fix the result's shape"
    refuse_dry_run(remedy)
    return int(kind_of(results[-1]).read(results[-1], remedy))


def perform_counted(
    planner: Callable[..., Plan],
    arrays: tuple[Array, ...],
    out: Array | Outs | None,
    options: tuple[Any, ...],
    sizing: Sizing,
    length: Array | None,
    count: Callable[[], int] | None = None,
) -> Any:
    """The planner's last option is a Sizing. `count` finds the size, if that differs from asking for ONLY_COUNT."""
    tag = True if sizing.fill_value is None else None
    if sizing.fill_value is not None and out is not None:
        raise ValueError("fill_value pads a new result, but the rest of out is left alone; fill out first instead")
    if sizing.size is not None:
        sizing = sizing._replace(size=as_size("size", sizing.size))
    elif out is None:
        if count is None:  # torch.compile cannot take the truth of a function
            size = read_count(perform(planner, arrays, None, (*options, ONLY_COUNT), True, length))
        else:
            size = count()
        sizing, tag = sizing._replace(size=size, is_exact=True), None  # so many sizes would crowd out other plans
    return perform(planner, arrays, out, (*options, sizing), tag, length)


def perform_trimmed(
    planner: Callable[..., Plan],
    arrays: tuple[Array, ...],
    out: Array | Outs | None,
    options: tuple[Any, ...],
    sizing: Sizing,
    length: Array | None,
    whole: Container[int],
) -> Any:
    """For an operation whose count costs as much as its results: they are made once, with room for all, and then cut.

    With neither a size nor an `out`, the planner picks that room. The results numbered in `whole` are not cut.
    """
    if sizing.size is not None or out is not None:
        return perform_counted(planner, arrays, out, options, sizing, length)
    tag = True if sizing.fill_value is None else None
    *roomy, count = perform(planner, arrays, None, (*options, Sizing(None, True, sizing.fill_value, True)), tag, length)
    size = read_count((count,))
    results = [x if i in whole else kind_of(x).front(x, size) for i, x in enumerate(roomy)]
    return (*results, count) if sizing.return_count else tuple(results) if results[1:] else results[0]
