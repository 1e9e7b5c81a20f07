"""What the comparisons with reference.py share."""

import zlib
from collections.abc import Callable

import hypothesis
import numpy as np
import pytest
from comparison import assert_same_bits
from hypothesis import strategies as st
from operands import TYPES, Draw, Operand, operands, shapes
from targets import Target

OPS = st.sampled_from(["sum", "prod", "min", "max"])
REFUSALS = (TypeError, ValueError, IndexError)


def holds(test: Callable[[Target, Draw], None], share: float = 1) -> Callable[[Target], None]:
    """Tries a property on the same examples in every run: a share of those that the target can afford."""

    def run(target: Target) -> None:
        @hypothesis.seed(zlib.crc32(test.__name__.encode()))
        @hypothesis.settings(
            max_examples=round(share * target.examples),
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
            phases=["generate"] if target.is_gpu else ["generate", "shrink"],
        )
        @hypothesis.given(st.data())
        def attempt(data: st.DataObject) -> None:
            test(target, data.draw)

        attempt()

    return run


def holds_briefly(test: Callable[[Target, Draw], None]) -> Callable[[Target], None]:
    return holds(test, 0.4)


def agree(target: Target, draw: Draw, expected: Callable, name: str, *arguments: object, **options: object) -> None:
    """`expected` gives the result or raises the refusal. Some calls get an `out`, which may replace `dtype`."""
    try:
        want = np.asarray(expected())
    except REFUSALS as refusal:
        with pytest.raises(tuple(kind for kind in REFUSALS if isinstance(refusal, kind))):
            target.call(name, *arguments, **options)
        return
    if name != "fill" and draw(st.booleans()):
        options["out"] = draw(operands(want.shape, want.dtype, writable=True))
        if draw(st.booleans()):
            options.pop("dtype", None)
    assert_same_bits(target.call(name, *arguments, **options), want)


def arrays(least_rank: int = 0) -> st.SearchStrategy:
    return shapes(least_rank).flatmap(operands)


def axes_of(x: Operand) -> st.SearchStrategy:
    return st.integers(-len(x.shape), len(x.shape) - 1) if x.shape else st.nothing()


def subsets_of_axes(x: Operand) -> st.SearchStrategy:
    several = st.lists(axes_of(x), unique_by=lambda a: a % len(x.shape)).map(tuple) if x.shape else st.just(())
    return axes_of(x) | st.none() | several


def types_or_none() -> st.SearchStrategy:
    return st.sampled_from([None] * len(TYPES) + TYPES)


def ordered(x: Operand, op: str, dtype: object = None) -> np.ndarray:
    """The reference leaves out that complex numbers have no order."""
    if op not in ("sum", "prod") and "c" in (x.base.dtype.kind, getattr(dtype, "kind", None)):
        raise TypeError
    return x.host
