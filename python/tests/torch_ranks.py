"""What test_distributed.py starts. It imports PyTorch once and forks. usage: torch_ranks.py BACKEND DEVICE SIZE..."""

import datetime
import sys
import tempfile

import numpy as np
import rank_cases as cases
import torch
import torch.distributed as dist
from comparison import assert_same_bits
from rank_cases import Rank

import samebits as sb
import samebits.distributed
from samebits._places import CPU, gpu_number
from samebits._torch import TORCH
from samebits._torch_ranks import TorchRanks


def rank_in(group: object, device: str) -> Rank:
    on, rank, size = {} if group is None else {"group": group}, dist.get_rank(group), dist.get_world_size(group)

    def get(x: torch.Tensor) -> np.ndarray:
        assert x.device.type == device
        return x.cpu().numpy()

    return Rank(samebits.distributed, on, rank, size, lambda x: torch.from_numpy(x.copy()).to(device), get)


def check_group(group: object, device: str) -> None:
    r = rank_in(group, device)
    cases.check_each_operation(r)
    cases.check_outs(r)
    weight = r.put(np.ones(2, "f4")).requires_grad_(r.rank == r.size - 1)
    found = [*cases.check_disagreements(r), cases.raised(r, RuntimeError, "needs a gradient", "add_n", [weight])]
    with torch.no_grad():
        assert r.call("add_n", [weight]).tolist() == [r.size] * 2
    everyones = [None] * r.size
    dist.all_gather_object(everyones, found, group)
    assert everyones == [found] * r.size


def check_beside_the_callers_messages(rank: int, size: int, device: str) -> None:
    note = torch.zeros(1)
    waiting = dist.irecv(note, (rank - 1) % size)
    check_group(None, device)
    dist.send(torch.tensor([42.0]), (rank + 1) % size)
    waiting.wait()
    assert note == 42


def check_a_subgroup(rank: int, size: int, device: str) -> None:
    group = dist.new_group([r for r in range(size) if r != 1])
    if rank == 1:
        cases.raised(rank_in(None, device), ValueError, "not a member", "sum", [1], group=group)
    else:
        check_group(group, device)


def check_messages_to_itself() -> None:
    """One rank needs no messages, so this hands some to the adapter: from the GPU and the host, to both."""
    ranks, gpu = TorchRanks(None), gpu_number(torch.cuda.current_device(), bool(torch.version.hip))
    assert ranks.reaches_device_of(TORCH)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)  # so that a message that did not follow the stream would be early
        devices = [("cuda", "cuda"), ("cpu", "cpu"), ("cuda", "cpu"), ("cpu", "cuda")]
        sent = [torch.arange(1000 + i, device=source) * (i + 1) for i, (source, _) in enumerate(devices)]
        received = [torch.zeros_like(x, device=target) for x, (_, target) in zip(sent, devices, strict=True)]
        ranks.exchange(
            *[[(0, x.data_ptr(), x.nbytes, gpu if x.is_cuda else CPU) for x in xs] for xs in (sent, received)]
        )
        for i, x in enumerate(received):
            assert x.tolist() == list(range(0, (1000 + i) * (i + 1), i + 1))


def check_partials(device: str) -> None:
    r = rank_in(None, device)
    x = r.draw((100,), "c8")
    head, tail = r.put(x[:37]).conj(), r.put(x[37:]).conj()
    first = sb.partial_reduce(head, "sum", start=0)
    total = first.merge(sb.partial_reduce(tail, "sum", start=37)).finish(like=head)
    assert_same_bits(r.fetch(total), sb.sum(x.conj()))
    assert_same_bits(r.fetch(sb.partial_scan(tail, "sum", before=first)), sb.cumsum(x.conj())[37:])


def run(rank: int, size: int, backend: str, device: str, folder: str) -> None:
    torch.set_num_threads(1)
    patience = datetime.timedelta(seconds=200)
    dist.init_process_group(backend, f"file://{folder}/store", patience, world_size=size, rank=rank)
    if size == 1:
        check_group(None, device)
        check_partials(device)
    else:
        check_beside_the_callers_messages(rank, size, device)
    if size == 4:
        check_a_subgroup(rank, size, device)
    if backend == "nccl":
        check_messages_to_itself()
    dist.barrier()
    dist.destroy_process_group()


def main(backend: str, device: str, *sizes: str) -> None:
    cases.raised(Rank(samebits.distributed, {}, 0, 1), RuntimeError, "init_process_group", "sum", [1])
    for size in map(int, sizes):
        with tempfile.TemporaryDirectory() as folder:
            method = "fork" if device == "cpu" else "spawn"  # CUDA may not survive a fork
            torch.multiprocessing.start_processes(run, (size, backend, device, folder), size, start_method=method)
        print(f"passed on {size}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
