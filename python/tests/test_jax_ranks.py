"""Partial results and calls across ranks on JAX's arrays, on the CPU and on a GPU."""

from collections.abc import Callable

import numpy as np
import pytest
import rank_cases as cases
from comparison import assert_same_bits
from operands import values
from rank_cases import COMPOSE, Rank
from test_jax_maps import jax, put  # noqa: F401
from thread_ranks import on_threads

import samebits as sb

# ruff: noqa: F811


def test_partials(put: Callable) -> None:
    x = values((100,), "f4")
    head, tail = put(x[:37]), put(x[37:])
    first = sb.partial_reduce(sb.lazy(head) * 0.3, "sum", start=0)
    total, sums = first.finish(like=head), sb.partial_scan(sb.lazy(tail) * 0.3, "sum", before=first)
    assert total.devices() == sums.devices() == head.devices()
    assert_same_bits(total, sb.sum(sb.lazy(x[:37]) * 0.3))
    assert_same_bits(sums, sb.cumsum(sb.lazy(x) * 0.3)[37:])
    steps = sb.partial_reduce({"a": 0.5, "b": head}, COMPOSE, start=0)
    assert_same_bits(steps.finish(like=head)["b"], sb.reduce({"a": 0.5, "b": x[:37]}, COMPOSE)["b"])
    with pytest.raises(TypeError, match="32-bit mode"):
        sb.partial_reduce(np.ones(3), "sum", start=0).finish(like=head)
    with pytest.raises(RuntimeError, match=r"traced by jax\.jit"):
        jax.jit(lambda x: sb.partial_scan(x, "sum", before=None))(head)


def test_across_ranks(put: Callable) -> None:
    def check(r: Rank) -> None:
        x = r.draw((50,))
        r.compare(True, "sum", [x])
        r.compare(False, "sort_pairs", [x, -x])
        assert_same_bits(r.fetch(r.call("add_n", [put(x), put(x)] if r.rank else [])), x + x)
        assert r.call("top_k", put(x), 2).indices.dtype == np.int32
        cases.check_maps_and_operators(r)

    on_threads(2, check, put=put)
