"""The users' operators and maps that tests share, since each takes a run of the compiler, and what they must give."""

import numpy as np
import reference

import samebits as sb

AFFINE = [("a", "float32"), ("b", "float32")]
COMPOSE = sb.Operator("return (Result){left.a * right.a, right.a * left.b + right.b};", AFFINE, (1, 0))
STIR = sb.Operator("return left * 3 + right * 5 + 1;", "uint8", 77)  # not associative, so it shows the tree
HALVE = sb.Operator("return left * 0.3f + right;", "float32", -1)
SCALE = sb.Map("return x * (float)parameters.reals[0] + a + (float)position;", "float32", ["float32", "float32"])
SQUARES = sb.Map("return position * position + parameters.integers[1];", "int32")

# Of mixed types, with padding, and with more fields than one map has arguments.
MIXED = np.dtype([("n", "i1"), ("top", "f4"), ("at", "i2"), ("total", "u4"), ("any", "?")])
MERGE = sb.Operator(
    """Result both = right.top > left.top ? right : left;
    both.n = left.n ^ right.n, both.total = left.total * 3 + right.total, both.any = left.any || right.any;
    return both;""",
    MIXED,
    {"any": False, "n": 0, "top": -np.inf, "at": -1, "total": 0},
)


def _as_pairs(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.stack(np.broadcast_arrays(a, b), -1).astype(np.float32).view(np.complex64)[..., 0]


reference.define_operator("compose", lambda x, y: _as_pairs(x.real * y.real, y.real * x.imag + y.imag), 1)
reference.define_operator("stir", lambda x, y: x * 3 + y * 5 + 1, 77)
reference.define_operator("halve", lambda x, y: x * np.float32(0.3) + y, -1)

OFFSETS = np.array([0, 4, 4, 30, 37], np.int32)
INDICES = np.arange(37, dtype=np.int32) ** 2 % 11

# Calls on (37, 3) elements, of samebits or of the reference. `put` makes an array of their kind.
CALLS = {
    "scan": lambda m, x, op, put: m.scan(x, op, 0, reverse=True, include_initial=True),
    "flat scan": lambda m, x, op, put: m.scan(x, op, exclusive=True),
    "reduce": lambda m, x, op, put: m.reduce(x, op),
    "segment_reduce": lambda m, x, op, put: m.segment_reduce(x, put(OFFSETS), op),
    "segment_scan": lambda m, x, op, put: m.segment_scan(x, put(OFFSETS), op),
    "scatter": lambda m, x, op, put: m.scatter(x, put(INDICES), x, op),
}


def steps() -> dict[str, np.ndarray]:
    random = np.random.default_rng(6)
    return {"a": random.uniform(0.5, 1.5, (37, 1)).astype("f4"), "b": random.normal(size=(37, 3)).astype("f4")}


def composed(call: object, given: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The fields that a call gives with COMPOSE."""
    pairs = call(reference, _as_pairs(given["a"], given["b"]), "compose", np.asarray)
    return pairs.real, pairs.imag


def records() -> dict[str, np.ndarray]:
    random = np.random.default_rng(7)
    return {name: random.integers(-99, 99, 21).astype(MIXED[name]) for name in MIXED.names}


def merged(x: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The exclusive scan with MERGE."""
    reference.define_operator("total", lambda left, right: left * 3 + right, 0)
    best = [x["top"][:i].argmax() for i in range(1, len(x["top"]))]
    return {
        "n": reference.scan(x["n"], "xor", exclusive=True, dtype="i1"),
        "top": np.array([-np.inf, *x["top"][best]], "f4"),
        "at": np.array([-1, *x["at"][best]], "i2"),
        "total": reference.scan(x["total"], "total", exclusive=True, dtype="u4"),
        "any": reference.scan(x["any"], "or", exclusive=True, dtype="?"),
    }
