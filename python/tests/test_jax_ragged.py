"""Segments, selection, runs, bins, search and sorts on JAX's arrays, in its 64-bit and its 32-bit mode."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pytest
from comparison import assert_all_same_bits
from ragged_cases import ARRAYS, FIXED, OFFSETS, REMEDY, UPLOADING, WAITING, X, mapped, results_of
from test_jax import jax, narrow, wide  # noqa: F401 (fixtures)

import samebits as sb

CALLS = FIXED | UPLOADING
each_mode = pytest.mark.parametrize("mode", ["wide", "narrow"])


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def put(request: pytest.FixtureRequest) -> Callable:
    try:
        return partial(jax.device_put, device=jax.devices(request.param)[-1])
    except RuntimeError as error:
        pytest.skip(f"JAX has no CUDA device: {error}")


def expected(calls: dict, *arrays: np.ndarray) -> object:
    return mapped(lambda x: x.astype(jax.dtypes.canonicalize_dtype(x.dtype)), results_of(calls, *arrays))


@each_mode
def test_jit(request: pytest.FixtureRequest, put: Callable, mode: str) -> None:
    request.getfixturevalue(mode)
    assert_all_same_bits(jax.jit(partial(results_of, CALLS))(*put(ARRAYS)), expected(CALLS, *ARRAYS))


@pytest.mark.usefixtures("narrow")
def test_eager(put: Callable) -> None:
    given = put(ARRAYS)
    results = results_of(WAITING, *given)
    assert_all_same_bits(results, expected(WAITING, *ARRAYS))
    assert all(x.devices() == given[0].devices() for x in jax.tree.leaves(results))


@pytest.mark.usefixtures("narrow")
@pytest.mark.parametrize("batched", [(0, 3), (1, 2, 4), (0,)], ids=str)
def test_vmap(put: Callable, batched: tuple[int, ...]) -> None:
    others = -X, ~ARRAYS[1], ARRAYS[2] // 2, OFFSETS + 1, np.array(17, "i4")
    given = [np.stack([x, others[i]], -1) if i in batched else x for i, x in enumerate(ARRAYS)]
    function = jax.vmap(partial(results_of, CALLS), tuple(-1 if i in batched else None for i in range(len(given))))
    want = expected(CALLS, *[others[i] if i in batched else x for i, x in enumerate(ARRAYS)])
    assert_all_same_bits(mapped(lambda x: np.asarray(x)[1], jax.jit(function)(*put(given))), want)


@pytest.mark.parametrize("name", WAITING)
def test_a_trace_says_how_to_fix_the_shape(name: str) -> None:
    with pytest.raises(RuntimeError, match=REMEDY):
        jax.eval_shape(WAITING[name], *ARRAYS)


@pytest.mark.parametrize(
    ("error", "message", "f"),
    [
        (TypeError, "sb_segment_reduce", lambda x: sb.segment_reduce(x, [0, 1], dtype="int32")),
        (ValueError, "sb_histogram_edges", lambda x: sb.histogram(x, [1, 0])),
        (TypeError, "no type of JAX holds float32 and the given numbers", lambda x: sb.searchsorted(x, 0.1)),
        (TypeError, "no type of JAX holds", lambda x: sb.searchsorted(x, np.array([0.5, 0.1]))),
        (TypeError, "sb_argsort", lambda x: sb.argsort(x + 1j)),
        (ValueError, "sb_segment_sort.*BITS", lambda x: sb.segment_sort(x, [[0, 1]], bits=(0, 33))),
        (ValueError, "sb_scatter", lambda x: sb.scatter(x[:0], [0], x[:1], mode="wrap")),
        (NotImplementedError, "no derivatives", jax.grad(lambda x: sb.partition(x, x > 0)[0][0])),
    ],
)
@pytest.mark.usefixtures("narrow")
def test_refusals_come_while_tracing(error: type[Exception], message: str, f: Callable) -> None:
    with pytest.raises(error, match=message):
        jax.eval_shape(f, X[:, 0])


@pytest.mark.usefixtures("narrow")
def test_lengths_and_counts_without_int64(put: Callable) -> None:
    assert sb.sum(*put([np.int32([5, 6])]), length=put(np.int32(-1))) == 0
    counts, count = sb.bincount(put(np.uint32([1, 2**32 - 1])), size=2, return_count=True)
    assert (counts.tolist(), count.item()) == ([0, 1], 2**31 - 1)


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
@pytest.mark.parametrize("name", ["segment_reduce", "segment_sort", "scatter"])
def test_bad_offsets_and_indices_are_raised_once(put: Callable, name: str, wrap: Callable) -> None:
    with pytest.raises(IndexError, match=rf"sb_{name}.*position 1"):
        wrap(getattr(sb, name))(*put((X[:, 0], np.int32([0, 41]), X[:2, 0])[: 3 if name == "scatter" else 2]))
        sb.sync()
    sb.sync()
