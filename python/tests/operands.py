"""Test data: values of every type, and their layouts in memory."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from types import ModuleType

import ml_dtypes
import numpy as np
from hypothesis import strategies as st

BF16 = np.dtype(ml_dtypes.bfloat16)
INTEGERS = [np.dtype(f"{kind}{size}") for size in (4, 8, 1, 2) for kind in "iu"]
FLOATS = [np.dtype("f4"), np.dtype("f8"), np.dtype("f2"), BF16]
TYPES = [*FLOATS, *INTEGERS, np.dtype(bool), np.dtype("c8"), np.dtype("c16")]

Draw = Callable[[st.SearchStrategy], object]


def _floats(random: np.random.Generator, count: int, dtype: np.dtype, style: str) -> np.ndarray:
    if style == "near one":  # long products stay finite
        return random.uniform(0.9, 1.1, count).astype(dtype)
    x = (random.standard_normal(count) * 4.0 ** random.integers(-3, 4, count)).astype(dtype)
    if style == "special":
        limits = ml_dtypes.finfo(dtype)
        edges = [0.0, np.inf, np.nan, float(limits.max), float(limits.smallest_subnormal)]
        chosen = random.choice(edges + [-edge for edge in edges], random.integers(1, 4))
        places = random.random(count) < random.choice([2 / (count + 2), 0.5, 1])
        x[places] = random.choice(chosen, places.sum()).astype(dtype)
    return x


def values(shape: Sequence[int], dtype: np.dtype, style: str = "plain", seed: int = 0) -> np.ndarray:
    """Values whose sums depend on the order of additions. The styles are "plain", "near one", "special" and "bits"."""
    random, count, dtype = np.random.default_rng(seed), math.prod(shape), np.dtype(dtype)
    if dtype.kind == "b":
        x = random.random(count) < (0.99 if style == "near one" else 0.5)
    elif style == "bits":
        x = np.frombuffer(bytearray(random.bytes(count * dtype.itemsize)), dtype)
    elif dtype.kind in "iu":
        limits = np.iinfo(dtype)
        edges = np.array([limits.min, limits.max, 0, 1], dtype)
        x = random.choice(edges, count) if style == "special" else (random.integers(-9, 9, count) | 1).astype(dtype)
    elif dtype.kind == "c":
        x = _floats(random, 2 * count, np.finfo(dtype).dtype, style).view(dtype)
    else:
        x = _floats(random, count, dtype, style)
    return x.reshape(shape)


@dataclasses.dataclass
class Operand:
    """A view of a dense array, described so that any library can take the same view of its own copy."""

    base: np.ndarray
    shape: tuple[int, ...]
    order: Sequence[int]  # for each axis, which axis of `base` it is
    steps: Sequence[int]  # 0 broadcasts

    @classmethod
    def dense(cls, x: np.ndarray) -> "Operand":
        return cls(np.array(x, order="C"), x.shape, range(x.ndim), [1] * x.ndim)

    def view(self, base: object, library: ModuleType) -> object:
        x = base.transpose(tuple(self.order))[(*(slice(None, None, step or 1) for step in self.steps), ...)]
        return library.broadcast_to(x, self.shape) if 0 in self.steps else x

    @property
    def host(self) -> np.ndarray:
        return self.view(self.base, np)


@st.composite
def shapes(draw: Draw, least_rank: int = 0) -> tuple[int, ...]:
    """Mostly small, sometimes empty, and often with one axis that is longer than a tile."""
    rank = draw(st.sampled_from([r for r in (2, 1, 3, 2, 4, 0) if r >= least_rank]))
    shape = [draw(st.sampled_from([3, 2, 1, 5, 4, 2, 3, 7, 1, 0])) for _ in range(rank)]
    if 0 < rank < 4 and draw(st.booleans()):
        shape[draw(st.integers(0, rank - 1))] = draw(st.sampled_from([33, 64, 127, 257, 1025, 2500]))
    return tuple(shape)


@st.composite
def operands(draw: Draw, shape: tuple[int, ...], dtype: object = None, writable: bool = False) -> Operand:
    dtype = draw(st.sampled_from(TYPES)) if dtype is None else dtype
    order, steps = list(range(len(shape))), [1] * len(shape)
    if draw(st.booleans()):
        order = draw(st.permutations(order))
        steps = [draw(st.sampled_from([1, -1, 2, -2] + [0] * (not writable))) for _ in shape]
    lengths = [shape[a] * abs(steps[a]) if steps[a] else 1 for a in np.argsort(order)]
    style = draw(st.sampled_from(["plain", "special", "near one", "bits"]))
    return Operand(values(lengths, dtype, style, draw(st.integers(0, 999))), shape, order, steps)
