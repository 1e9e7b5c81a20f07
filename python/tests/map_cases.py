"""Calls with a Lazy that the tests of every framework share, and the same calls on what NumPy has evaluated."""

import math
import types
from collections.abc import Callable
from typing import Any

import numpy as np
from operands import values

import samebits as sb

# Stands in for samebits' makers of a Lazy.
EAGER = types.SimpleNamespace(
    lazy=np.asarray,
    where=np.where,
    square=np.square,
    sqrt=np.sqrt,
    rows=lambda table, indices, mode="error": np.take(table, indices, 0, mode=mode.replace("error", "raise")),
    positions=lambda shape, like=None, dtype=None: np.arange(math.prod(np.atleast_1d(shape)), dtype=dtype).reshape(
        shape
    ),
)


def arrays(seed: int = 0) -> tuple[np.ndarray, ...]:
    """x and y of shape (60, 5), weights w for their rows, and an index i of a row for each."""
    x, y, w = (values(shape, "f4", seed=3 * seed + k) for k, shape in enumerate([(60, 5), (60, 5), (60,)]))
    return x, y, w, np.random.default_rng(seed).integers(0, 60, 60, np.int32)


def horner(x: Any, y: Any, degree: int) -> Any:
    for k in range(degree):
        y = y * x + 1 / (k + 2)
    return y


def bounded(m: Any, x: Any) -> Any:
    return m.lazy(x) / (abs(m.lazy(x)) + 1)


# None waits for a GPU or uploads, and none has a result that depends on JAX's mode.
CALLS: dict[str, Callable[..., Any]] = {
    "dot": lambda m, x, y, w, i: sb.sum(x * m.lazy(y)),
    "bag": lambda m, x, y, w, i: sb.segment_reduce(m.rows(x, i) * w[:, None], m.positions(len(i) // 4 + 1) * 4),
    "predicate": lambda m, x, y, w, i: sb.select(x, m.lazy(x) > 0, size=200),
    "norm": lambda m, x, y, w, i: sb.evaluate(
        x / m.sqrt(sb.sum(m.square(x), 1, keepdims=True) + m.lazy(0.5).astype("f4"))
    ),
    "scan": lambda m, x, y, w, i: sb.cumsum(m.where(m.positions(x.shape[1]) % 2 == 0, 2 - m.lazy(x), y[0]), 0),
    "flat scan": lambda m, x, y, w, i: sb.cumsum(m.lazy(x) * y - m.positions(x.shape, dtype="float32")),
    "flat broadcast": lambda m, x, y, w, i: sb.cumsum(abs(m.lazy(x)) * y[0]),
    "positions first": lambda m, x, y, w, i: sb.max(m.positions(x.shape[1], dtype="float32") * 0.3 * x, 1),
    "positions alone": lambda m, x, y, w, i: sb.add_n(
        [m.positions((2, 3), x, "int32") * 7, m.positions((2, 3), x, "int32")]
    ),
    "rows of rows": lambda m, x, y, w, i: sb.sum(m.rows(x, m.rows(i, m.positions(len(i)) * 7, "wrap")) * y, 0),
    "mapped table": lambda m, x, y, w, i: sb.min(m.rows(m.lazy(w) * w, i[:, None]) - x, 0),
    "in parts": lambda m, x, y, w, i: sb.sum(horner(bounded(m, x), y, 5), 1),
    "complex": lambda m, x, y, w, i: sb.sum((m.lazy(x) + 2j) * w[:, None], 0),
    "halves": lambda m, x, y, w, i: sb.sum(m.lazy(x).astype("float16") * 0.1 + 0.3, 0),
    "length": lambda m, x, y, w, i: sb.select(-m.lazy(x), m.lazy(w) < 0, size=40, length=m.lazy(i[0]) % 7 + 30),
    "segment scan": lambda m, x, y, w, i: sb.segment_scan(m.lazy(x) - y, m.positions(4) * 9 + 2),
    "histogram": lambda m, x, y, w, i: sb.astype(sb.histogram(abs(m.lazy(x)), 8, (0, 4))[0], "int32"),
    "gather": lambda m, x, y, w, i: sb.gather(m.lazy(x) * 3, (m.lazy(i) >> 1).astype("uint8")),
    "scatter": lambda m, x, y, w, i: sb.scatter(-m.lazy(x), m.lazy(i) // 3, m.square(y)),
    "sort": lambda m, x, y, w, i: sb.sort_pairs(abs(m.lazy(x)), m.lazy(y) * x, 0)[1],
}
FUSED = ("dot", "bag", "predicate", "scan")  # for where each call compiles kernels


def expected(name: str, *given: np.ndarray) -> np.ndarray:
    return CALLS[name](EAGER, *given)
