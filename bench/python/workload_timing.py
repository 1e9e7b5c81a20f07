"""Checks and times the rows of one workload, in a process of its own."""

import os
import warnings
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection

import torch
from inputs import Random
from kernel_times import list_kernels
from runner import capture
from timing import Contender, Report, time_all
from workload_peers import Results
from workload_rows import ROWS, Row

import samebits as sb

CPU_LEAST = 1.5


def _prepare(row: Row, random: Random, device: str) -> tuple[Results, bool]:
    """The inputs on the device, and whether our results there are the CPU's in every bit and agree with PyTorch's."""
    on_host = row.make_inputs(random)
    inputs = [x.to(device) for x in on_host]
    ours = row.ours(*inputs)
    is_same = device == "cpu" or all(torch.equal(x.cpu(), y) for x, y in zip(ours, row.ours(*on_host), strict=True))
    return inputs, is_same and row.agree(inputs, ours, row.theirs(*inputs))


def _time_on_cpu(report: Report, name: str, row: Row, inputs: Results, correct: bool) -> None:
    calls = {"samebits": row.ours, "PyTorch": row.theirs}
    report.row(name, time_all({who: Contender(partial(f, *inputs)) for who, f in calls.items()}), correct, CPU_LEAST)


def _time_on_gpu(report: Report, name: str, row: Row, inputs: Results, correct: bool) -> None:
    replay = capture(row.ours, inputs)
    correct &= all(map(torch.equal, replay(), row.ours(*inputs)))
    calls: dict[str, Callable[[], object]] = {"samebits": replay, "samebits eager": partial(row.ours, *inputs)}
    if not row.peer_waits:
        try:
            calls["PyTorch"] = capture(row.theirs, inputs)
        except RuntimeError as error:
            print(f"Skipped PyTorch's graph: {str(error).splitlines()[0]}")
    calls["PyTorch eager"] = partial(row.theirs, *inputs)
    times = time_all({who: Contender(call, lambda _: torch.cuda.synchronize()) for who, call in calls.items()})
    report.row(name, times, correct, row.gpu_least)


def serve(pipe: Connection, workload: str, text: str, device: str, lists_kernels: bool) -> None:
    """Prepares, says so, waits for its turn, and sends a report."""
    warnings.filterwarnings("ignore", "Sparse|.*Profiler clears")
    threads = len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    sb.set_num_threads(threads)
    random, report = Random(0, torch.from_numpy), Report(text)
    named = {f"workload {workload} {row.name}": row for row in ROWS[workload](device != "cpu")}
    rows = [(name, row, *_prepare(row, random, device)) for name, row in named.items() if report.wants(name)]
    pipe.send(None)
    pipe.recv()
    for name, row, inputs, correct in rows:
        (_time_on_cpu if device == "cpu" else _time_on_gpu)(report, name, row, inputs, correct)
    for name, row, inputs, _ in rows if lists_kernels else ():  # last, since the profiler slows later launches
        print(f"  Kernels of {name}")
        list_kernels(row.ours, inputs)
    pipe.send(report)
