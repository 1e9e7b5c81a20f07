"""What each rank checks, on any engine. All draw the same arrays and cuts, and compare with one call on the whole."""

import dataclasses
import functools
import itertools
from collections.abc import Callable
from types import SimpleNamespace

import ml_dtypes
import numpy as np
from comparison import assert_all_same_bits, assert_same_bits

import samebits as sb

AFFINE = [("a", "float32"), ("b", "float32")]
COMPOSE = sb.Operator("return (Result){left.a * right.a, right.a * left.b + right.b};", AFFINE, (1, 0))
BROKEN = sb.Operator("return left +;", "float32", 0)


@dataclasses.dataclass
class Rank:
    module: SimpleNamespace
    on: dict[str, object]  # the keyword that names the ranks
    rank: int
    size: int
    put: Callable[[np.ndarray], object] = np.array
    get: Callable[[object], np.ndarray] = np.asarray
    seed: int = 0

    @functools.cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.size, self.seed])

    def draw(self, shape: tuple[int, ...], dtype: object = "f4") -> np.ndarray:
        return (self.random.standard_normal(shape) * 4.0 ** self.random.integers(-3, 4, shape)).astype(dtype)

    def cut(self, length: int) -> slice:
        """Half of the time, some rank's is empty."""
        cuts = self.random.integers(0, length + 1, self.size - 1).tolist()
        if cuts and self.random.random() < 0.5:
            cuts[0] = self.random.choice([0, length, *cuts[1:]])
        return slice(*list(itertools.pairwise(sorted([0, *cuts, length])))[self.rank])

    def call(self, name: str, *arguments: object, **options: object) -> object:
        return getattr(self.module, name)(*arguments, **options, **self.on)

    def fetch(self, result: object) -> object:
        if isinstance(result, tuple):
            return tuple(map(self.fetch, result))
        assert type(result) is type(self.put(np.zeros(1, "f4")))
        return self.get(result)

    def compare(self, is_shared: bool, name: str, arrays: list[np.ndarray], *others: object, **options: object) -> None:
        own = self.cut(len(arrays[0]))
        got = self.fetch(self.call(name, *[self.put(x[own]) for x in arrays], *others, **options))
        want = getattr(sb, name)(*arrays, *others, **options)
        if not is_shared:
            want = tuple([x[own] for x in want]) if isinstance(want, tuple) else want[own]
        assert_all_same_bits(got, want)


def check_each_operation(r: Rank) -> None:
    x, rows = r.draw((3001,)), r.draw((50, 3))
    keys = r.random.integers(0, 40, 3001).astype("f4")
    r.compare(True, "sum", [x])
    r.compare(True, "sum", [rows], 0, keepdims=True)
    r.compare(False, "cumsum", [x])
    r.compare(True, "histogram", [x], 7)
    r.compare(True, "top_k", [keys], 2900)
    r.compare(False, "argsort", [keys], descending=True)
    r.compare(False, "sort_pairs", [keys, x])
    inputs = [r.draw((40, 33)) for _ in range(5)]
    own = inputs[r.cut(len(inputs))]
    got = r.call("add_n", map(r.put, own))
    has_no_kind = not own and type(r.put(x)).__module__ == "foreign"
    assert_same_bits(got if has_no_kind else r.fetch(got), sb.add_n(inputs))


def check_options(r: Rank) -> None:
    x, rows, few = r.draw((300,)), r.draw((20, 3, 2)), r.draw((1,))
    r.compare(True, "reduce", [rows], "sum", (0, 2), dtype="f8")
    r.compare(False, "max", [rows], -1)
    r.compare(True, "min", [few])
    r.compare(True, "min", [few[:0]])
    r.compare(True, "prod", [r.draw((9,), "i1") | 1])
    r.compare(True, "logsumexp", [rows])
    r.compare(True, "sum", [x.astype(ml_dtypes.bfloat16)])
    r.compare(False, "scan", [rows], "max", 0, exclusive=True, reverse=True)
    r.compare(False, "cumprod", [rows], 1, include_initial=True)
    r.compare(False, "logcumsumexp", [x])
    r.compare(True, "histogram", [few], 3)
    r.compare(True, "histogram", [rows], [-1, 0, 5], clamp=True, axis=(0, 1))
    r.compare(True, "top_k", [rows], 20, 0, largest=False, dtype="int32")
    r.compare(True, "top_k", [rows], 7, None)
    r.compare(False, "top_k", [rows], 2, 1)
    r.compare(False, "sort", [r.draw((300,), "i4")], bits=(0, 2))
    r.compare(False, "sort", [rows], 0)
    r.compare(False, "argsort", [rows], dtype="int32")

    own = r.cut(len(rows))
    flat = slice(own.start * 6, own.stop * 6)
    assert_same_bits(r.fetch(r.call("sort", r.put(rows[own]), None)), sb.sort(rows, None)[flat])
    for reverse in (False, True):
        has_extra = r.rank == (r.size - 1 if reverse else 0)
        start, stop = (flat.start, flat.stop + has_extra) if reverse else (flat.start + 1 - has_extra, flat.stop + 1)
        got = r.call("cumsum", r.put(rows[own]), reverse=reverse, include_initial=True)
        assert_same_bits(r.fetch(got), sb.cumsum(rows, reverse=reverse, include_initial=True)[start:stop])


def check_outs(r: Rank) -> None:
    x, own = r.draw((300,)), r.cut(300)
    for name in ("cumsum", "sort"):
        here = r.put(x[own])
        assert r.call(name, here, out=here) is here
        assert_same_bits(r.get(here), getattr(sb, name)(x)[own])
    inputs, out = [x, x[::-1], x * 3], r.put(np.zeros(300, "f8"))
    assert r.call("add_n", [r.put(x) for x in inputs[r.cut(3)]], out=out) is out
    assert_same_bits(r.get(out), sb.add_n(inputs, dtype="f8"))


def check_maps_and_operators(r: Rank) -> None:
    x, own = r.draw((300,)), r.cut(300)
    assert_same_bits(r.fetch(r.call("sum", sb.square(r.put(x[own])))), sb.sum(x * x))
    assert_same_bits(r.fetch(r.call("sort", -sb.lazy(r.put(x[own])))), sb.sort(-x)[own])
    whole, here = {"a": 0.9, "b": x}, {"a": 0.9, "b": r.put(x[own])}
    assert_same_bits(r.get(r.call("scan", here, COMPOSE)["b"]), sb.scan(whole, COMPOSE)["b"][own])
    assert_same_bits(r.get(r.call("reduce", here, COMPOSE)["b"]), sb.reduce(whole, COMPOSE)["b"])


def raised(r: Rank, error: type, words: str, name: str, *arguments: object, **options: object) -> str:
    try:
        r.call(name, *arguments, **options)
    except error as found:
        assert type(found) is error and words in str(found), repr(found)
        return repr(found)
    raise AssertionError(f"{name} did not raise {error.__name__}: {words}")


def check_disagreements(r: Rank) -> list[str]:
    """Returns the exceptions, which must be the same on every rank."""
    if r.size == 1:
        return []
    is_odd, x, rows = r.rank == r.size - 1, r.put(np.ones(4, "f4")), r.put(np.ones((2, 3), "f4"))
    found = [
        raised(r, TypeError, "disagree on the type", "sum", r.put(np.ones(4, "i4")) if is_odd else x),
        raised(r, ValueError, "disagree on the operator", "scan", x, "max" if is_odd else "sum"),
        raised(r, ValueError, "trailing shape", "sum", r.put(np.ones((3, 2), "f4")) if is_odd else rows),
        raised(r, ValueError, f"rank {r.size - 1}: axis 5 is out of range", "sum", x, 5 if is_odd else 0),
    ]
    assert r.fetch(r.call("sum", x)) == 4 * r.size
    return found


def check_failures_on_one_rank(r: Rank) -> list[str]:
    """The same, for two ranks or more."""
    is_odd, x, rows = r.rank == r.size - 1, r.put(np.ones(4, "f4")), r.put(np.ones((2, 3), "f4"))
    other, huge = r.put(np.ones((3, 2), "f4")), np.broadcast_to(np.float32(1), (1 << 58,))
    found = [
        raised(r, ValueError, "disagree on the operation", "sort" if is_odd else "cumsum", x),
        raised(r, ValueError, "trailing shape", "cumsum", other if is_odd else rows),
        raised(r, ValueError, "trailing shape", "sort", other if is_odd else rows, None),
        raised(r, ValueError, "disagree", "add_n", [other if is_odd else rows]),
        raised(r, ValueError, "disagree", "histogram", x, 3, (0, 1) if is_odd else None),
        raised(r, ValueError, "disagree", *(("min", x) if is_odd else ("histogram", x, 3))),  # which begins with a min
        raised(r, ValueError, "disagree", "top_k", x, 1 + is_odd),
        raised(r, ValueError, "rank 0: op is 'mean'", "reduce", x, "mean"),
        raised(r, TypeError, "colour", "sum", x, **({"colour": 1} if is_odd else {})),
        raised(r, TypeError, "not iterable", "add_n", 3 if is_odd else [x]),
        raised(r, TypeError, "bins is 2.5", "histogram", x, 2.5 if is_odd else 2),
        raised(r, ValueError, "out has shape", "histogram", x, 2, out=rows if is_odd else None),
        raised(r, ValueError, "out has shape", "add_n", [] if is_odd else [x], out=rows if is_odd else None),
        raised(r, ValueError, "has rank 0", "cumsum", 1.0 if is_odd else x),
        raised(r, MemoryError, f"rank {r.size - 1}: ", "cumsum", huge if is_odd else x),
        raised(r, RuntimeError, "body", "reduce", x, BROKEN if is_odd else "sum"),
        raised(r, ValueError, "not finite", "histogram", r.put(np.array([np.inf], "f4")) if is_odd else x, 2),
        raised(r, ValueError, str(4 * r.size), "top_k", x, 4 * r.size + 1),
        raised(r, ValueError, "empty on every rank", "add_n", []),
    ]
    assert r.fetch(r.call("sum", x)) == 4 * r.size
    return found
