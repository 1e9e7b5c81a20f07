"""Bitwise operators, logsumexp, and users' own operators and maps, against the tree in NumPy, bit for bit."""

import pathlib
import pickle
import re
import struct
import types

import bodies
import numpy as np
import pytest
import reference
from bodies import AFFINE, CALLS, COMPOSE, HALVE, MERGE, SCALE, SQUARES, STIR
from comparison import assert_all_same_bits, assert_same_bits
from foreign import Foreign
from operands import values
from targets import Emulator, Target

import samebits as sb
from samebits._map_digests import digest_of, is_built_in

ROOT = pathlib.Path(__file__).parents[2]
OPERATORS = {"and": "u2", "or": "?", "xor": "i8", "logsumexp": "f4", "stir": "u1", "halve": "f4"}
OWN = {"stir": STIR, "halve": HALVE}


def placed(target: Target, fields: dict[str, np.ndarray]) -> dict[str, object]:
    return {name: target.put(x) for name, x in fields.items()}


def fetched(target: Target, fields: dict[str, object]) -> tuple[np.ndarray, ...]:
    assert {type(x) for x in fields.values()} == {target.kind}
    return tuple(map(target.get, fields.values()))


@pytest.mark.parametrize("op", OPERATORS)
def test_operators_follow_the_tree(target: Target, op: str) -> None:
    x = values((37, 3), OPERATORS[op], seed=1)
    calls = list(CALLS.values())
    for call in [calls[list(OPERATORS).index(op)]] if target.is_gpu else calls:  # there each compiles a kernel
        got = call(sb, target.put(x), OWN.get(op, op), target.put)
        assert_same_bits(target.get(got), call(reference, x, op, np.asarray))


def test_result_types() -> None:
    small = np.array([3, 5], np.int8)
    assert_same_bits(sb.reduce(small, "xor"), np.int8(6))
    assert_same_bits(sb.logsumexp(small), reference.reduce(small.astype("f8"), "logsumexp"))
    assert_same_bits(sb.logcumsumexp(small, dtype="f2"), reference.scan(small, "logsumexp", dtype="f2"))
    assert_same_bits(sb.reduce(small, HALVE), np.float32(3) * np.float32(0.3) + 5)
    assert_same_bits(sb.reduce(small, HALVE, dtype="f2"), np.float16(5.9))
    assert_same_bits(sb.scan(small, STIR, out=np.zeros(2, "u1"), length=1), np.array([3, 0], "u1"))


def test_structs_come_and_go_by_field(target: Target) -> None:
    given = bodies.steps()
    for name in ["scan", "segment_reduce"] if isinstance(target, Emulator) else CALLS:
        got = CALLS[name](sb, placed(target, given), COMPOSE, target.put)
        assert_all_same_bits(fetched(target, got), bodies.composed(CALLS[name], given))


def test_fields_are_views_of_one_buffer() -> None:
    got = sb.scan({"b": sb.lazy([1, 2, 3]) * 2, "a": 0.5}, COMPOSE, length=np.array(2))
    assert list(got) == ["a", "b"]
    assert got["a"].base is got["b"].base
    assert got["b"].tolist() == [2, 5, 0]
    assert sb.reduce({"a": [], "b": []}, COMPOSE) == {"a": 1, "b": 0}
    assert sb.scan({"a": np.ones((0, 2)), "b": 1}, COMPOSE, 1)["b"].shape == (0, 2)


def test_a_struct_of_mixed_types(target: Target) -> None:
    if target.kind is Foreign:
        pytest.skip("without views each field would take a run of the compiler")
    got, want = sb.scan(placed(target, bodies.records()), MERGE, exclusive=True), bodies.merged(bodies.records())
    assert_all_same_bits(fetched(target, got), tuple(want.values()))


def test_a_field_may_be_named_position() -> None:
    """The library then counts positions among the sources of each map that names the field."""
    doubled = sb.Map("return 2 * x.position;", "int64", [[("position", "int64")]])
    eight_arrays = sum(map(sb.lazy, np.arange(16).reshape(8, 2)))
    assert sb.evaluate(doubled({"position": eight_arrays})).tolist() == [112, 128]


def test_maps_see_operands_positions_and_parameters(target: Target) -> None:
    x, a = values((5, 7), "f2", seed=2), values((7,), "i2", seed=3)
    for factor, parameters in ((0.1, [0.1]), (-3, struct.pack("d", -3))):
        got = sb.cumsum(SCALE(target.put(x), sb.lazy(target.put(a)) >> 1, parameters=parameters), 1)
        want = x.astype("f4") * np.float32(factor) + (a >> 1) + np.arange(35, dtype="f4").reshape(5, 7)
        assert_same_bits(target.get(got), reference.scan(want, "sum", 1))
    got = sb.evaluate(SQUARES((2, 3), parameters=(0.5, np.int8(7)), like=target.put(x)))
    assert_same_bits(target.get(got), np.array([[7, 8, 11], [16, 23, 32]], "i4"))


def test_maps_take_and_give_structs() -> None:
    swap = sb.Map("return (Result){x.b, x.a};", AFFINE, [np.dtype(AFFINE)])
    given = bodies.steps()
    a, b = np.broadcast_arrays(*given.values())
    swapped = swap(given)
    assert (swapped.dtype, swapped.shape) == (AFFINE, (37, 3))
    assert_all_same_bits(tuple(sb.evaluate(swapped).values()), (b, a))
    assert_same_bits(sb.evaluate(sb.rows(swapped, [5, 1]))["a"], b[[5, 1]])
    for _ in range(33):  # more maps than one call takes
        swapped = swap(swapped)
    assert_all_same_bits(
        tuple(CALLS["flat scan"](sb, swapped, COMPOSE, None).values()), bodies.composed(CALLS["flat scan"], given)
    )
    with pytest.raises(TypeError, match="structs go only to a Map, an Operator of their type, or evaluate"):
        sb.sum(swapped)


def test_the_digests_of_bodies() -> None:
    def scan(x: object, op: str, axis: int, dtype: str, **options: bool) -> np.ndarray:
        result = sb.scan(x, {"compose": COMPOSE, "stir8": STIR}[op], axis, **options)
        return np.stack([result["a"], result["b"]], -1) if op == "compose" else result

    machine = types.SimpleNamespace(
        functions=types.SimpleNamespace(scan=scan, astype=sb.astype),
        array=lambda content, dtype, shape: np.frombuffer(content, dtype).reshape(shape),
        content=np.ndarray.tobytes,
    )
    lines = (ROOT / "tests/digests/maps.txt").read_text().splitlines()
    rows = [line for line in lines if not line.startswith("#") and not is_built_in(line)]
    found = [digest_of(machine, row, {"pair": lambda x, a: {"a": x, "b": a}}) for row in rows]
    assert rows
    assert found == [row.split()[-1] for row in rows]


def test_the_examples_in_the_manual(target: Target) -> None:
    """Close to float64, and with NumPy's bits on every device."""
    manual, names = (ROOT / "docs/python.md").read_text(), {"sb": sb}
    for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        if re.search("^def (softmax|rms_norm|recurrence)", block, re.MULTILINE):
            exec(block, names)
    x, w = (np.random.default_rng(seed).uniform(-1, 1, (3, 50)).astype("f4") for seed in (1, 2))
    wide, h = x.astype("f8"), [np.zeros(3)]
    for t in range(50):
        h.append(wide[:, t] * h[-1] + w[:, t])
    cases = {
        "softmax": ([x], np.exp(wide) / np.exp(wide).sum(-1, keepdims=True)),
        "rms_norm": ([x, w[0]], wide / np.sqrt((wide**2).mean(-1, keepdims=True) + 1e-6) * w[0]),
        "recurrence": ([x, w], np.stack(h[1:], -1)),
    }
    for name, (given, exact) in cases.items():
        got = target.get(names[name](*target.put(given)))
        np.testing.assert_allclose(got, exact, rtol=1e-6, atol=3e-7)
        assert_same_bits(got, names[name](*given))


def test_they_can_be_pickled() -> None:
    operator, function = pickle.loads(pickle.dumps((COMPOSE, SQUARES)))
    assert repr(operator) == repr(COMPOSE)
    assert sb.reduce({"a": 2, "b": function(3)}, operator) == {"a": 8, "b": 6}


def test_a_body_that_does_not_compile(target: Target) -> None:
    broken, x = sb.Operator("float sum = left;\n\nreturn sum + rihgt;", "f4", 0), target.put(np.ones(3, "f4"))
    with pytest.raises(RuntimeError, match=r"body[:(]3\b.*rihgt"):
        sb.reduce(x, broken)
    assert target.call("sum", np.ones(3, "f4")) == 3


PAIRS = {"a": [1.0], "b": [2.0]}
REFUSALS = {
    "body is of type bytes": lambda: sb.Map(b"return 1;", "f4"),
    "null character": lambda: sb.Map("return 1;\0", "f4"),
    "calls expf, whose bits differ": lambda: sb.Map("return expf(x);", "f4", ["f4"]),
    "dtype is float16, but a body computes in float32": lambda: sb.Operator("", "f2", 0),
    "dtype is None": lambda: sb.Operator("", None, 0),
    "uint8 cannot hold -1": lambda: sb.Operator("", "u1", -1),
    "a number for each of": lambda: sb.Operator("", AFFINE, (1,)),
    "a struct of 40 bytes": lambda: sb.Map("", [("a", "i1"), ("b", "c16"), ("c", "c16")]),
    "a struct of 0 bytes": lambda: sb.Map("", []),
    "field 'a; int b', but each needs a C identifier": lambda: sb.Map("", [("a; int b", "f4")]),
    "a C identifier of its own": lambda: sb.Map("", [("a", "f4"), ("a", "f4")]),
    "must be a pair": lambda: sb.Map("", [("a", "f4", 2)]),
    "must be a list of types": lambda: sb.Map("", "f4", "f4"),
    "at most 4": lambda: sb.Map("", "f4", ["f4"] * 5),
    "takes x, a, but the call has 1": lambda: SCALE([1.0]),
    "takes a shape, but the call has 0": lambda: SQUARES(),
    "like is for a Map without arguments": lambda: SCALE(1, 2, like=[1]),
    "a has type complex128, but the map takes float32": lambda: SCALE([1.0], [1j]),
    "parameters has 5 numbers": lambda: SQUARES(1, parameters=[0] * 5),
    "parameters has 33 bytes": lambda: SQUARES(1, parameters=bytes(33)),
    "int64 cannot hold": lambda: SQUARES(1, parameters=[1 << 63]),
    "make arrays operands": lambda: SQUARES(1, parameters=[np.ones(())]),
    "'logsumexp', or an Operator": lambda: sb.scan([1], SCALE),
    "the result has type int32, but the Operator gives uint8": lambda: sb.scan([1], STIR, dtype="i4"),
    "x has type int64, but the Operator gives uint8": lambda: sb.scatter([1], [0], [1], STIR),
    "must be a dict with the keys": lambda: sb.scan([1.0], COMPOSE),
    "has the keys ['a'], but the struct": lambda: sb.scan({"a": [1.0]}, COMPOSE),
    "x['b'] has type complex128": lambda: sb.scan({"a": [1.0], "b": [1j]}, COMPOSE),
    "do not broadcast": lambda: sb.scan({"a": [1, 2], "b": [1, 2, 3]}, COMPOSE),
    "structs come back only as a dict": lambda: sb.scan(PAIRS, COMPOSE, out=PAIRS),
    "the result has type float64, but the Operator gives [(": lambda: sb.reduce(PAIRS, COMPOSE, dtype="f8"),
    "f64": lambda: sb.reduce([1.5], "xor"),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        REFUSALS[message]()
