"""Trains a small model on 12 micro-batches a step with 1 to 4 processes, and prints a digest of the final weights.

With samebits.distributed.add_n the four digests are equal. With all_reduce they are not.
"""

import hashlib
import os
import tempfile

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

import samebits.distributed

MICRO_BATCHES, STEPS, RATE = 12, 10, 0.01


def sum_with_all_reduce(gradients: list[Tensor]) -> Tensor:
    total = torch.stack(gradients).sum(0)
    dist.all_reduce(total)
    return total


def train(method: str, rank: int, size: int) -> str:
    sum_gradients = samebits.distributed.add_n if method == "add_n" else sum_with_all_reduce
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(8, 32), nn.Tanh(), nn.Linear(32, 1))
    weights = list(model.parameters())
    for _ in range(STEPS):
        batch = torch.randn(MICRO_BATCHES, 16, 8)
        gradients = []  # one for each of this rank's micro-batches: summing them here would fix an order
        for x in batch.tensor_split(size)[rank]:
            loss = nn.functional.mse_loss(model(x), x.sin().sum(1, keepdim=True))
            gradients.append(parameters_to_vector(torch.autograd.grad(loss, weights)))
        with torch.no_grad():
            vector_to_parameters(parameters_to_vector(weights) - RATE * sum_gradients(gradients), weights)
    return hashlib.sha256(parameters_to_vector(weights).detach().numpy()).hexdigest()[:16]


def run(rank: int, size: int, folder: str) -> None:
    torch.set_num_threads(1)  # PyTorch's own kernels may depend on that number
    dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=rank, world_size=size)
    digests = [train(method, rank, size) for method in ("add_n", "all_reduce")]
    if rank == 0:
        print(f"{size:9}", *digests, sep="  ", flush=True)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    print("processes  add_n             all_reduce", flush=True)
    for size in (1, 2, 3, 4):
        with tempfile.TemporaryDirectory() as folder:
            torch.multiprocessing.start_processes(run, (size, folder), size, start_method="fork")
