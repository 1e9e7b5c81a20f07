"""Runs a workload on the CPU, and as one CUDA graph if there is a GPU, and prints a digest of each result."""

import hashlib
import importlib.util
import sys
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from inputs import Array, Random

Job = Callable[..., Sequence[Array]]


def digest(results: Iterable[Array]) -> str:
    """Of arrays on the host that hold the results' bytes."""
    return hashlib.sha256(b"".join(x.tobytes() for x in results)).hexdigest()[:16]


def digest_of_tensors(results: Iterable[Array]) -> str:
    import torch

    return digest(x.cpu().reshape(-1).view(torch.uint8).numpy() for x in results)


def capture(job: Job, inputs: Sequence[Array]) -> Callable[[], Sequence[Array]]:
    """A function that replays the job on what `inputs` hold by then, always into the same results."""
    import torch

    job(*inputs)  # compiles the kernels
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = job(*inputs)

    def replay() -> Sequence[Array]:
        graph.replay()
        return results

    return replay


def main(job: Job, make_inputs: Callable[[Random], Sequence[Array]]) -> None:
    if not importlib.util.find_spec("torch"):
        print("CPU:", digest(job(*make_inputs(Random(0, np.asarray)))))
        print("GPU: not run, since that needs PyTorch")
        return
    import torch

    inputs = make_inputs(Random(0, torch.from_numpy))
    on_cpu = digest_of_tensors(job(*inputs))
    print("CPU:", on_cpu)
    if not torch.cuda.is_available():
        print("GPU: not run, since PyTorch sees none")
        return
    inputs = [x.cuda() for x in inputs]
    on_gpu = digest_of_tensors(capture(job, inputs)())
    print("GPU:", on_gpu)
    if on_gpu != on_cpu:
        sys.exit("The devices DISAGREE.")
