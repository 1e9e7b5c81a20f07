"""Users' operators and maps on JAX's arrays, on the CPU and on a GPU."""

from collections.abc import Callable

import bodies
import numpy as np
import pytest
import reference
from bodies import CALLS, COMPOSE, HALVE, MERGE, SCALE, SQUARES, STIR
from comparison import assert_all_same_bits, assert_same_bits
from test_jax_maps import jax, put  # noqa: F401

import samebits as sb

# ruff: noqa: F811


def test_structs_under_jit(put: Callable) -> None:
    given, records = bodies.steps(), bodies.records()
    results = jax.jit(lambda x: {name: call(sb, x, COMPOSE, np.asarray) for name, call in CALLS.items()})(put(given))
    for name, got in results.items():
        assert_all_same_bits((got["a"], got["b"]), bodies.composed(CALLS[name], given))
    got, want = jax.jit(lambda x: sb.scan(x, MERGE, exclusive=True))(put(records)), bodies.merged(records)
    assert_all_same_bits(tuple(got[name] for name in want), tuple(want.values()))


def test_eager_calls_and_vmap(put: Callable) -> None:
    def function(a: object, b: object) -> object:
        return sb.reduce(sb.scan({"a": a, "b": b}, COMPOSE)["b"], HALVE)

    a, b = bodies.steps().values()
    want = reference.reduce(sb.scan({"a": a, "b": b}, COMPOSE, 1)["b"], "halve", 1)
    assert_same_bits(jax.vmap(function)(put(a), put(b)), want)
    assert_same_bits(function(put(a[0]), put(b[0])), want[0])
    mapped = [sb.logcumsumexp(SCALE(x, SQUARES(3), parameters=[0.5]), 1) for x in (put(b), b)]
    assert_same_bits(*mapped)


def test_refusals_come_while_tracing() -> None:
    x = jax.numpy.ones(3)
    with pytest.raises(TypeError, match="f32"):
        jax.make_jaxpr(lambda x: sb.scan(x, STIR))(x)
    for dtype, identity, given in (("f8", 0, x), ([("wide", "f8")], [0], {"wide": x})):
        with pytest.raises(TypeError, match="jax_enable_x64"):
            sb.reduce(given, sb.Operator("return left;", dtype, identity))
