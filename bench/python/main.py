"""Times the Python package beside PyTorch, JAX, CuPy and NumPy in one run, and checks our results.

usage: main.py [cpu | gpu] [--kernels] [TEXT]

TEXT       only the rows whose names contain it; "workload" gives the whole jobs of examples/
--kernels  under each workload on a GPU, the time of each of our kernels
"""

import importlib
import os
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from cases import CPU_CASES, GPU_CASES, Array, Case, Library, with_namespace, with_samebits, with_torch
from fusing import RECURRENCES, run_fused_on_gpu
from searching import run_histogram, run_search_on_gpu, run_select
from sorting import (
    GPU_SORTS,
    run_columns_on_gpu,
    run_scatter_on_gpu,
    run_sorts_on_cpu,
    run_sorts_on_gpu,
    run_top_and_unique,
)
from timing import Contender, Report, time_all
from workloads import run_workloads

import samebits as sb

SmallCall = tuple[str, Callable[[], Array], Callable[[], Array]]  # a name, our call and the peer's


def load(name: str) -> Library:
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"Skipped {name}: it is not installed")
        return None


def make_inputs(torch: Library, case: Case, device: str) -> list[Array]:
    x = torch.empty(case.shape, dtype=getattr(torch, case.dtype), device=device).uniform_(-1, 1)
    if case.operation == "gather":
        return [x, torch.randint(case.shape[1], (case.shape[0], case.picks), device=device)]
    return list(x) if case.operation == "add_n" else [x]


def is_close(torch: Library, case: Case, xs: list[Array], ours: Array) -> bool:
    """Against PyTorch in float64. The bits are the tests' business."""
    if case.operation in ("gather", "copy", "fill"):
        return bool(torch.equal(ours, with_torch(torch, case, xs, torch.empty_like(ours))))
    if case.operation == "cumsum":  # along the last axis, where it is quick
        exact = xs[0].double().movedim(case.axis, -1).contiguous().cumsum(-1).movedim(-1, case.axis)
    else:
        exact = with_torch(torch, case, [x.double() for x in xs])
    scale = exact.abs().max()
    if case.operation == "sum":  # whose terms may cancel, while their rounding errors do not
        scale = scale.maximum(xs[0].double().norm(dim=case.axis).max())
    return bool((ours - exact).abs().max() <= 16 * torch.finfo(ours.dtype).eps * scale)


def run_gpu(report: Report, torch: Library) -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    cases = [case for case in GPU_CASES if report.wants(case.name)]
    jax, cupy = (
        (load("jax"), load("cupy")) if cases or any(map(report.wants, (*GPU_SORTS, *RECURRENCES))) else (None, None)
    )
    versions = ", ".join(f"{m.__name__} {m.__version__}" for m in (torch, jax, cupy) if m)
    print(f"\n{torch.cuda.get_device_name()}; {versions}. Microseconds a call; each allocates its result.")
    if jax:
        jax.config.update("jax_enable_x64", True)  # for the same int64 indices

    def wait(_: object) -> None:
        torch.cuda.synchronize()

    for case in cases:
        xs = make_inputs(torch, case, "cuda")
        contenders = {
            "samebits": Contender(partial(with_samebits, case, xs), wait),
            "PyTorch": Contender(partial(with_torch, torch, case, xs), wait),
        }
        if jax:
            compiled = jax.jit(partial(with_namespace, jax.numpy, case))
            contenders["JAX"] = Contender(
                partial(compiled, list(map(jax.numpy.from_dlpack, xs))), jax.block_until_ready
            )
        if cupy and case.dtype == "float32":
            contenders["CuPy"] = Contender(partial(with_namespace, cupy, case, list(map(cupy.from_dlpack, xs))), wait)
        correct = is_close(torch, case, xs, with_samebits(case, xs))
        # A vector has no other axis to run along, so its cumsum is held to the lower target.
        report.row(case.name, time_all(contenders), correct, 1.8 if case.scans_across and case.shape[1:] else 0.95)
    run_search_on_gpu(report, torch)
    run_sorts_on_gpu(report, torch, jax, cupy)
    run_scatter_on_gpu(report, torch)
    run_columns_on_gpu(report, torch)
    run_fused_on_gpu(report, torch, jax)

    x, i = torch.rand(16, device="cuda"), torch.randint(16, (16,), device="cuda")
    small_calls: list[SmallCall] = [
        ("cumsum", lambda: sb.cumsum(x, 0), lambda: torch.cumsum(x, 0)),
        ("sum", lambda: sb.sum(x), lambda: torch.sum(x)),
        ("add_n", lambda: sb.add_n([x, x]), lambda: torch.add(x, x)),
        ("gather", lambda: sb.gather(x, i), lambda: torch.gather(x, 0, i)),
        ("full_like", lambda: sb.full_like(x, 0.1), lambda: torch.full_like(x, 0.1)),
    ]
    for name, ours, theirs in (call for call in small_calls if report.wants(f"{call[0]} (16)")):
        times = time_all({"samebits": Contender(ours, wait), "PyTorch": Contender(theirs, wait)})
        report.row(f"{name} (16)", times, torch.allclose(ours(), theirs()), 0.5)


def run_threads(report: Report, torch: Library) -> None:
    threads = len(os.sched_getaffinity(0))
    print(f"\nCPU, {threads} threads; torch {torch.__version__}. Microseconds a call, with out= through select.")
    torch.set_num_threads(threads)
    sb.set_num_threads(threads)
    for case in (case for case in CPU_CASES if report.wants(case.name)):
        xs = make_inputs(torch, case, "cpu")
        out = with_samebits(case, xs)
        correct = is_close(torch, case, xs, out)
        ours, theirs = partial(with_samebits, case, xs, out), partial(with_torch, torch, case, xs, out)
        times = time_all({"samebits": Contender(ours), "PyTorch": Contender(theirs)})
        report.row(case.name, times, correct, 6 if case.scans_across else 0.9)
    run_select(report, torch)
    run_histogram(report, torch)
    run_top_and_unique(report, torch)


def run_numpy(report: Report) -> None:
    print(f"\nCPU, one thread; numpy {np.__version__}. Microseconds a call, with out= but for the small calls.")
    sb.set_num_threads(1)
    random = np.random.default_rng(0)
    for case in (case for case in CPU_CASES if case.operation == "cumsum" and report.wants(case.name)):
        x = random.random(case.shape, np.float32)
        out = sb.cumsum(x, case.axis)
        correct = np.allclose(out.take(-1, case.axis), x.sum(case.axis, np.float64), rtol=1e-5)
        contenders = {
            name: Contender(partial(cumsum, x, case.axis, out=out))
            for name, cumsum in (("samebits", sb.cumsum), ("NumPy", np.cumsum))
        }
        report.row(case.name, time_all(contenders), correct, 3)
    run_select(report, None)
    run_histogram(report, None)

    x, i = random.random(16, np.float32), random.integers(16, size=16)
    small_calls: list[SmallCall] = [
        ("cumsum", lambda: sb.cumsum(x), lambda: np.cumsum(x)),
        ("sum", lambda: sb.sum(x), lambda: np.sum(x)),
        ("add_n", lambda: sb.add_n([x, x]), lambda: np.add(x, x)),
        ("gather", lambda: sb.gather(x, i), lambda: np.take(x, i)),
        ("full_like", lambda: sb.full_like(x, 0.1), lambda: np.full_like(x, 0.1)),
    ]
    for name, ours, theirs in (call for call in small_calls if report.wants(f"{call[0]} (16)")):
        times = time_all({"samebits": Contender(ours), "NumPy": Contender(theirs)})
        report.row(f"{name} (16)", times, np.allclose(ours(), theirs()), most_us=3)


def main(arguments: list[str]) -> int:
    lists_kernels = "--kernels" in arguments
    arguments = [word for word in arguments if word != "--kernels"]
    device = arguments[0] if arguments[:1] in (["cpu"], ["gpu"]) else None
    text = " ".join(arguments[1:] if device else arguments)
    if text.startswith("-"):
        sys.exit(__doc__)
    report, torch = Report(text), load("torch")
    if torch:
        torch.manual_seed(0)
    if device != "cpu":
        if torch and torch.cuda.is_available():
            run_workloads(report, "cuda", lists_kernels)
            run_gpu(report, torch)
        else:
            print("Skipped the GPU: PyTorch sees none")
    if device != "gpu":
        if torch:
            run_workloads(report, "cpu")
            run_threads(report, torch)
        run_numpy(report)
        print(f"\nCPU; numpy {np.__version__} on one thread. Microseconds a call; sort with out=, argsort without.")
        run_sorts_on_cpu(report)
    if text and not report.rows:
        sys.exit(f"No row that can run here has {text!r} in its name")
    print(f"\n{report.reached} of {report.targets} targets reached; {report.wrong} wrong results")
    return report.wrong > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
