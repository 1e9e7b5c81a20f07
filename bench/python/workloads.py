"""The rows for the whole jobs of examples/.

Each workload has a process, so that one that fails or hangs stops no other. All make their inputs and compile their
kernels at once, and are then timed in turn.
"""

import multiprocessing
import os
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from timing import Report

WORKLOADS = "sampling", "routing", "embedding", "splatting", "groups", "CSR"
PATIENCE_SECONDS = 120


def _serve(*arguments: Any) -> None:
    sys.path.append(str(Path(__file__).resolve().parents[2] / "examples" / "workloads"))
    from workload_timing import serve

    serve(*arguments)


def _answer(pipe: Connection) -> Any:
    if not pipe.poll(PATIENCE_SECONDS):
        raise TimeoutError
    return pipe.recv()


def run_workloads(report: Report, device: str, lists_kernels: bool = False) -> None:
    names = [name for name in WORKLOADS if report.wants(f"workload {name}") or f"{name} " in report.text]
    if not names:
        return
    if device == "cpu":
        print(f"\nWorkloads on the CPU, {len(os.sched_getaffinity(0))} threads. Microseconds a job.", flush=True)
    else:
        print("\nWorkloads on the GPU. Microseconds a job, as one CUDA graph unless eager.", flush=True)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch"])
    workers = {}
    for name in names:
        pipe, far_end = context.Pipe()
        process = context.Process(target=_serve, args=(far_end, name, report.text, device, lists_kernels), daemon=True)
        process.start()
        far_end.close()
        workers[name] = process, pipe

    for is_timing in False, True:
        for name, (process, pipe) in list(workers.items()):
            try:
                if not is_timing:
                    _answer(pipe)
                    continue
                pipe.send(None)
                report.add(_answer(pipe))
            except (EOFError, OSError) as error:
                cause = f"no answer in {PATIENCE_SECONDS} s" if isinstance(error, TimeoutError) else "its process ended"
                report.failure(f"workload {name}", cause)
                process.kill()
            process.join()
            del workers[name]
