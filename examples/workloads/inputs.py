"""Random inputs that have the same bits on every machine."""

from collections.abc import Callable
from typing import Any

import numpy as np

import samebits as sb

Array = Any  # a PyTorch tensor, or any other array that samebits takes


class Random:
    """Makes NumPy's arrays, and hands them over through `wrap`, such as torch.from_numpy."""

    def __init__(self, seed: int, wrap: Callable[[Array], Array]) -> None:
        self.generator, self.wrap = np.random.default_rng(seed), wrap

    def uniform(self, *shape: int) -> Array:
        """float32 in [0, 1)."""
        return self.wrap(self.generator.random(shape, np.float32))

    def integers(self, count: int, bound: int) -> Array:
        return self.wrap(self.generator.integers(bound, size=count))

    def zipf(self, count: int, bits: int) -> Array:
        """Ids of so many bits. That of rank r has a chance in proportion to log(1 + 1 / r), which is about 1 / r."""
        powers = sb.exp(sb.lazy(self.generator.random(count)) * (bits * 0.6931471805599453))
        return self._shuffled(powers, bits)

    def power_law(self, count: int, bits: int) -> Array:
        """The same with a chance in proportion to r^(-2/3). As ends of edges, they give degrees the exponent 2.5."""
        u = sb.lazy(self.generator.random(count))
        return self._shuffled(u * u * u * (1 << bits), bits)

    def _shuffled(self, ranks: Array, bits: int) -> Array:
        return self.wrap(sb.evaluate(ranks.astype("int64") * 2654435761 & (1 << bits) - 1))
