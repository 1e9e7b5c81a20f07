"""What test_mpi.py starts on each rank. usage: mpi_ranks.py cpu|gpu SIZES..., where "3,4" splits 7 ranks in two."""

import itertools
import sys

import numpy as np
import rank_cases as cases
from mpi4py import MPI
from rank_cases import Rank

import samebits.mpi
from samebits import _mpi_ranks

WORLD = MPI.COMM_WORLD


def check(comm: MPI.Intracomm, places: list[dict]) -> None:
    rank, size = comm.Get_rank(), comm.Get_size()
    note = np.zeros(1)
    waiting = comm.Irecv(note, MPI.ANY_SOURCE, MPI.ANY_TAG)
    for seed, place in enumerate(places):
        r = Rank(samebits.mpi, {} if comm == WORLD else {"comm": comm}, rank, size, seed=seed, **place)
        cases.check_each_operation(r)
        found = cases.check_disagreements(r)
        assert comm.allgather(found) == [found] * size
    assert not waiting.Test()
    comm.Barrier()
    comm.Send(np.array([42.0]), (rank + 1) % size)
    waiting.Wait()
    assert note == 42
    if rank == 0:
        sys.stdout.write(f"passed on {size}\n")


def places_on_gpu() -> list[dict]:
    """CuPy's and PyTorch's arrays, as far as those are installed."""
    import targets

    found = []
    for kind in (targets.CuPy, targets.PyTorch):
        try:
            target = kind()
        except ImportError:
            continue
        if kind is targets.CuPy or target.torch.cuda.is_available():
            found.append({"put": target.put, "get": target.get})
    assert found
    return found


def check_bad_communicators() -> None:
    alone = Rank(samebits.mpi, {}, 0, 1)
    cases.raised(alone, TypeError, "comm is of type int", "sum", [1], comm=0)
    cases.raised(alone, ValueError, "comm is null", "sum", [1], comm=MPI.COMM_NULL)


def main(device: str, *splits: str) -> None:
    _mpi_ranks._LARGEST_PIECE = 3000  # so that long messages go in several
    places = places_on_gpu() if device == "gpu" else [{}]
    check_bad_communicators()
    check(WORLD, places)
    for split in splits:
        ends = itertools.accumulate(map(int, split.split(",")))
        comm = WORLD.Split(sum(end <= WORLD.Get_rank() for end in ends), -WORLD.Get_rank())
        check(comm, places)
        twin = _mpi_ranks._twin_of(comm)
        comm.Free()
        assert twin == MPI.COMM_NULL


if __name__ == "__main__":
    main(*sys.argv[1:])
