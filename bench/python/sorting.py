"""The rows for sort, top-k, unique and scatter."""

import os
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from cases import Array, Library
from timing import Contender, Report, time_all

import samebits as sb

# The shape, the type, and k, where 0 means argsort.
_TENSOR_CASES = [
    ((64, 131072), "float32", 0),
    ((64, 131072), "bfloat16", 0),
    ((1, 131072), "float32", 0),
    ((65536, 256), "float32", 0),
    ((64, 131072), "float32", 50),
    ((64, 131072), "bfloat16", 50),
    ((1, 131072), "float32", 50),
    ((65536, 256), "float32", 8),
]
GPU_SORTS = {
    f"{f'top {k}' if k else 'argsort'}{' bf16' if dtype == 'bfloat16' else ''} {shape}": (shape, dtype, k)
    for shape, dtype, k in _TENSOR_CASES
}
SCATTER = "scatter (2^20, 128) into 2^17, Zipf"
TOP = "top 50 (64, 131072)"
UNIQUE = "unique i64 (2^24) below 2^20"
COUNT = 1 << 24


def _with_peers(x: Array, k: int, torch: Library, jax: Library, cupy: Library) -> dict[str, Contender]:
    def wait(_: object) -> None:
        torch.cuda.synchronize()

    contenders = {
        "samebits": Contender(partial(sb.top_k, x, k) if k else partial(sb.argsort, x), wait),
        "PyTorch": Contender(partial(torch.topk, x, k) if k else partial(torch.argsort, x, stable=True), wait),
    }
    if jax:
        compiled = jax.jit(partial(jax.lax.top_k, k=k) if k else partial(jax.numpy.argsort, stable=True))
        contenders["JAX"] = Contender(partial(compiled, jax.numpy.from_dlpack(x)), jax.block_until_ready)
    if cupy and not k and x.dtype == torch.float32:  # its argsort is always stable, and it has no top-k
        contenders["CuPy"] = Contender(partial(cupy.argsort, cupy.from_dlpack(x)), wait)
    return contenders


def _is_top(torch: Library, x: Array, k: int) -> bool:
    values, order = torch.sort(x, stable=True, descending=True)
    ours = sb.top_k(x, k)
    return bool(torch.equal(ours.values, values[:, :k]) and torch.equal(ours.indices, order[:, :k]))


def run_sorts_on_gpu(report: Report, torch: Library, jax: Library, cupy: Library) -> None:
    for name in filter(report.wants, GPU_SORTS):
        shape, dtype, k = GPU_SORTS[name]
        x = torch.randn(shape, dtype=getattr(torch, dtype), device="cuda")
        correct = _is_top(torch, x, k) if k else torch.equal(sb.argsort(x), torch.argsort(x, stable=True))
        report.row(name, time_all(_with_peers(x, k, torch, jax, cupy)), correct, 4 if k else 1.3)


def run_columns_on_gpu(report: Report, torch: Library) -> None:
    for shape in ((4096, 512), (131072, 64)):
        if report.wants(name := f"argsort {shape} axis 0"):
            x = torch.randn(shape, device="cuda")
            ours, theirs = partial(sb.argsort, x, 0), partial(torch.argsort, x, dim=0, stable=True)
            calls: dict[str, Callable[[], Array]] = {"samebits": ours, "PyTorch": theirs}
            times = time_all({who: Contender(call, lambda _: torch.cuda.synchronize()) for who, call in calls.items()})
            report.row(name, times, torch.equal(ours(), theirs()))


def run_scatter_on_gpu(report: Report, torch: Library) -> None:
    """Both work in place. The row of rank r, wherever it lies, is named with a chance in proportion to 1 / r."""
    if not report.wants(SCATTER):
        return
    random, rows = np.random.default_rng(0), 1 << 17
    chances = random.permutation(1 / np.arange(1, rows + 1))
    indices = torch.from_numpy(random.choice(rows, 1 << 20, p=chances / chances.sum())).cuda()
    updates, table = torch.randn(1 << 20, 128, device="cuda"), torch.zeros(rows, 128, device="cuda")
    exact = table.double().index_add_(0, indices, updates.double())
    error = (sb.scatter(table, indices, updates) - exact).abs().max()
    correct = bool(error <= 16 * torch.finfo(table.dtype).eps * exact.abs().max())
    calls: dict[str, Callable[[], Array]] = {
        "samebits": partial(sb.scatter, table, indices, updates, out=table),
        "PyTorch": partial(table.index_add_, 0, indices, updates),
    }
    torch.use_deterministic_algorithms(True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # which would slow both, and decides no result
    try:
        times = time_all({name: Contender(call, lambda _: torch.cuda.synchronize()) for name, call in calls.items()})
    finally:
        torch.use_deterministic_algorithms(False)
    report.row(SCATTER, times, correct, 2)


def run_top_and_unique(report: Report, torch: Library) -> None:
    """Each allocates its results."""
    if report.wants(TOP):
        x = torch.randn(64, 131072)
        contenders = {"samebits": Contender(partial(sb.top_k, x, 50)), "PyTorch": Contender(partial(torch.topk, x, 50))}
        ours = sb.top_k(x, 50)  # PyTorch's order among ties is open, so only its values are compared
        correct = torch.equal(ours.values, x.topk(50).values) and torch.equal(ours.values, x.gather(1, ours.indices))
        report.row(TOP, time_all(contenders), correct, 1.5)
    if report.wants(UNIQUE):
        x = torch.randint(1 << 20, (COUNT,))
        contenders = {
            name: Contender(partial(unique, x, return_inverse=True, return_counts=True))
            for name, unique in (("samebits", sb.unique), ("PyTorch", torch.unique))
        }
        values, inverse, counts = sb.unique(x, return_inverse=True, return_counts=True)
        bins = torch.bincount(x)
        correct = all(map(torch.equal, (values, values[inverse], counts), (bins.nonzero()[:, 0], x, bins[bins > 0])))
        report.row(UNIQUE, time_all(contenders), correct, 3)


def _sort_into(x: Array, out: Array) -> Array:
    np.copyto(out, x)
    out.sort()
    return out


def run_sorts_on_cpu(report: Report) -> None:
    """NumPy has one thread, so one time of it serves two rows."""
    threads, random = len(os.sched_getaffinity(0)), np.random.default_rng(0)
    for title, leasts in {"sort f32": (0.8, 5), "sort i64": (0.8, 5), "stable argsort f32": (5, 30)}.items():
        names = f"{title} (2^24), 1 thread", f"{title} (2^24), {threads} threads"
        if not any(map(report.wants, names)):
            continue
        x: Array = (
            random.standard_normal(COUNT, np.float32) if "f32" in title else random.integers(-(2**63), 2**63, COUNT)
        )
        ours: Callable[[], Array]
        if "argsort" in title:  # it takes seconds, so one call gives both the time and the result
            start = time.perf_counter()
            want = np.argsort(x, kind="stable")
            peer, ours = time.perf_counter() - start, partial(sb.argsort, x)
        else:
            want, ours = np.empty_like(x), partial(sb.sort, x, out=np.empty_like(x))
            peer = time_all({"NumPy": Contender(partial(_sort_into, x, want))})["NumPy"]
        for name, count, least in zip(names, (1, threads), leasts, strict=True):
            if report.wants(name):
                sb.set_num_threads(count)
                correct = np.array_equal(ours(), want)
                report.row(name, {**time_all({"samebits": Contender(ours)}), "NumPy": peer}, correct, least)
