"""Dry runs of calls from JAX, on the CPU and on a GPU."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from test_jax import jax
from test_shipping import python

import samebits as sb

random = np.random.default_rng(0)
ROWS, OUTSIDE = np.arange(4, dtype=np.float32), np.array([4], np.int32)
WAYS = {
    "eager": lambda f: f,
    "jit": jax.jit,
    "jit in jit": lambda f: jax.jit(jax.jit(f)),
    "vmap": lambda f: lambda *xs: jax.vmap(f)(*[x[None] for x in xs])[0],
    "loop": lambda f: lambda *xs: jax.lax.map(lambda row: f(*row), [x[None] for x in xs])[0],
}
each_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request: pytest.FixtureRequest) -> jax.Device:
    try:
        return jax.devices(request.param)[-1]
    except RuntimeError as error:
        pytest.skip(f"JAX has no CUDA device: {error}")


def new_keys(device: jax.Device) -> jax.Array:
    """Whose order no memory holds yet."""
    return jax.device_put(random.permutation(1 << 16).astype(np.float32), device)


def is_order(order: jax.Array, keys: jax.Array) -> bool:
    return np.array_equal(order, np.argsort(np.asarray(keys)))


def runs(argsort: Callable, device: jax.Device) -> bool:
    keys = new_keys(device)
    return is_order(argsort(keys), keys)


@each_way
def test_only_the_calls_in_the_block_are_dry(device: jax.Device, way: Callable) -> None:
    argsort, scratch = way(lambda x: sb.argsort(x)), []  # the lambda is new to JAX's caches
    for _ in range(2):
        keys = new_keys(device)
        with sb.dry_run() as run:
            order = argsort(keys)
        scratch.append(run.scratch_bytes)
        assert order.shape == keys.shape
        assert not is_order(order, keys)
        assert runs(argsort, device)
    assert scratch[0] == scratch[1] > 0


def test_a_dry_call_meets_no_bad_index(device: jax.Device) -> None:
    with sb.dry_run():
        for gather in sb.gather, jax.jit(sb.gather):
            gather(*jax.device_put((ROWS, OUTSIDE), device))
    sb.sync()


def test_a_program_compiled_in_the_block_is_real_after_it(device: jax.Device) -> None:
    with sb.dry_run():
        program = jax.jit(sb.argsort).lower(new_keys(device)).compile()
        assert not runs(program, device)
    assert runs(program, device)
    with ThreadPoolExecutor(1) as other, sb.dry_run():
        assert other.submit(runs, program, device).result()


def test_other_threads_go_on(device: jax.Device) -> None:
    with ThreadPoolExecutor(1) as other, sb.dry_run():
        for argsort in sb.argsort, jax.jit(sb.argsort):
            assert not runs(argsort, device)
            assert other.submit(runs, argsort, device).result()


def test_what_an_earlier_block_traced_follows_the_thread_that_runs_it(device: jax.Device) -> None:
    """JAX keeps its metadata with each operation of a trace, and puts it back when it runs that."""
    with sb.dry_run():
        traced = jax.make_jaxpr(sb.argsort)(new_keys(device))

    def argsort(x: jax.Array) -> jax.Array:
        return jax.core.eval_jaxpr(traced.jaxpr, traced.consts, x)[0]

    for _ in range(2):
        with ThreadPoolExecutor(1) as other, sb.dry_run():
            assert not runs(argsort, device)
            assert other.submit(runs, argsort, device).result()


def test_the_block_waits_for_queued_work_and_counts_it_as_numpys() -> None:
    keys = new_keys(jax.devices("cpu")[0])
    late = jax.jit(lambda x: sb.argsort(jax.lax.fori_loop(0, 300, lambda _, y: jax.numpy.sin(y), x)))
    with sb.dry_run() as whole:
        with sb.dry_run() as queued:
            late(keys)
        with sb.dry_run() as small:
            sb.cumsum(keys[:5])
    with sb.dry_run() as host:
        sb.argsort(np.asarray(keys), out=np.zeros(keys.shape, late.eval_shape(keys).dtype))
    assert whole.scratch_bytes == queued.scratch_bytes == host.scratch_bytes > small.scratch_bytes == 0


def test_jax_must_be_imported_before_the_block() -> None:
    ran = python("-c", "import samebits as sb\nwith sb.dry_run(): import jax; sb.sum(jax.numpy.ones(3))")
    assert "import it before the block" in ran.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("device", ["cuda"], indirect=True)
@pytest.mark.usefixtures("device")
def test_the_real_call_compiles_no_kernel(tmp_path: Path) -> None:
    program = f"""
import os, jax, samebits as sb
f, x = jax.jit(lambda x: sb.cumsum(sb.sort(x))), jax.numpy.ones(1 << 16)
with sb.dry_run():
    f(x), sb.max(x)
kernels = sorted(name for _, _, names in os.walk("{tmp_path}") for name in names)
assert len(kernels) >= 3, kernels
assert f(x)[-1] == x.size and sb.max(x) == 1
assert kernels == sorted(name for _, _, names in os.walk("{tmp_path}") for name in names)
"""
    ran = python("-c", program, SAMEBITS_CACHE=str(tmp_path))
    assert ran.returncode == 0, ran.stderr
