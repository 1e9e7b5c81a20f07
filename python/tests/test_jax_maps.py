"""Lazy expressions of JAX's arrays, on the CPU and on a GPU."""

import os
from collections.abc import Callable
from functools import partial

import numpy as np
import pytest
from comparison import assert_same_bits
from map_cases import CALLS, FUSED, arrays, expected

import samebits as sb

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # other tests share the GPU
jax = pytest.importorskip("jax")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def put(request: pytest.FixtureRequest) -> Callable:
    try:
        return partial(jax.device_put, device=jax.devices(request.param)[0])
    except RuntimeError as error:
        pytest.skip(f"JAX has no CUDA device: {error}")


@pytest.mark.parametrize("is_wide", [False, True])
def test_jit(put: Callable, is_wide: bool) -> None:
    with jax.enable_x64(is_wide):
        results = jax.jit(lambda *given: {name: call(sb, *given) for name, call in CALLS.items()})(*put(arrays()))
    for name, got in results.items():
        assert_same_bits(got, expected(name, *arrays()))


@pytest.mark.parametrize("name", [*FUSED, "positions alone", "halves"])
def test_eager(put: Callable, name: str) -> None:
    given = put(arrays())
    got = CALLS[name](sb, *given)
    assert got.devices() == given[0].devices()
    assert_same_bits(got, expected(name, *arrays()))


@pytest.mark.parametrize("axes", [(0, None, None, None), (None, -1, 0, 0)], ids=str)
def test_vmap(put: Callable, axes: tuple) -> None:
    names = ("dot", "bag", "scan", "norm", "positions first", "rows of rows")
    rows = [[arrays(0 if axis is None else seed)[k] for k, axis in enumerate(axes)] for seed in range(2)]
    given = [rows[0][k] if axis is None else np.stack([row[k] for row in rows], axis) for k, axis in enumerate(axes)]
    results = jax.jit(jax.vmap(lambda *xs: [CALLS[name](sb, *xs) for name in names], axes))(*put(given))
    for name, got in zip(names, results, strict=True):
        assert_same_bits(got, np.stack([expected(name, *row) for row in rows]))


def test_nested_vmap_is_one_call(put: Callable) -> None:
    x, y, _, _ = arrays()
    f = jax.jit(jax.vmap(jax.vmap(lambda x, y: sb.sum(sb.lazy(x) * y), (None, 0)), (0, None)))
    assert_same_bits(f(*put((x, y))), sb.sum(x[:, None] * y, 2))
    assert "while" not in f.lower(x, y).as_text()


def test_a_new_number_needs_no_new_program(put: Callable) -> None:
    from samebits._jax_primitive import _compiled

    x = arrays()[0]
    sb.evaluate(sb.lazy(put(x)) * 0.0)
    programs = _compiled._cache_size()
    assert_same_bits(sb.evaluate(sb.lazy(put(x)) * -0.0), x * -0.0)
    assert _compiled._cache_size() == programs


def test_types_are_narrowed_in_the_32_bit_mode(put: Callable) -> None:
    x, _, _, i = arrays()
    with jax.enable_x64(False):
        assert_same_bits(sb.evaluate(sb.lazy(put(i)) / 7), i.astype("f4") / 7)
        assert_same_bits(sb.evaluate(sb.lazy(x.astype("f8")) > put(x)), np.zeros(x.shape, bool))
        assert_same_bits(sb.evaluate(sb.lazy(put(-i)) < put(~i.astype("u4"))), np.ones(i.shape, bool))
        assert_same_bits(sb.evaluate(sb.rows(put(x), put(np.uint32([2**32 - 1])), "clamp")), x[-1:])
        assert sb.positions(3, put(x)).dtype == np.int32


def test_errors(put: Callable) -> None:
    x, _, _, i = put(arrays())
    with pytest.raises(IndexError, match="flat position 0"):
        sb.sum(sb.rows(x, i + 60))
        sb.sync()
    with pytest.raises(TypeError, match="no order"):
        jax.jit(lambda x: sb.max(sb.lazy(x) * 1j)).lower(x)
    with pytest.raises(NotImplementedError, match="no derivatives"):
        jax.grad(lambda x: sb.sum(sb.square(x)))(x)
