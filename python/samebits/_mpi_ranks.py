"""Messages over mpi4py. They are all in host memory, so MPI need know nothing of GPUs."""

import contextlib
import functools
import os
from collections.abc import Iterator, Sequence
from typing import Any

from mpi4py import MPI

from ._ranks import Message, Ranks

_LARGEST_PIECE = 1 << 30  # before MPI 4, a count is an int
_Buffer = getattr(MPI, "buffer", None) or MPI.memory  # its name before mpi4py 4


@functools.cache
def _key() -> int:
    return int(MPI.Comm.Create_keyval(delete_fn=lambda comm, key, twin: twin.Free()))


def _twin_of(comm: Any) -> Any:
    """A duplicate, whose messages cannot match the caller's. It is freed with `comm`."""
    twin = comm.Get_attr(_key())
    if twin is None:
        twin = MPI.Intracomm(comm).Dup()  # a subclass, such as pkl5's, may send in a way of its own
        twin.Set_errhandler(MPI.ERRORS_RETURN)
        comm.Set_attr(_key(), twin)
    return twin


def _pieces(messages: Sequence[Message]) -> Iterator[tuple[Any, int]]:
    for peer, address, size, _ in messages:
        for done in range(0, size, _LARGEST_PIECE):
            yield [_Buffer.fromaddress(address + done, min(size - done, _LARGEST_PIECE)), MPI.BYTE], peer


class MpiRanks(Ranks):
    def __init__(self, comm: Any) -> None:
        comm = MPI.COMM_WORLD if comm is None else comm
        if not isinstance(comm, MPI.Comm):
            raise TypeError(f"comm is of type {type(comm).__name__}, but must be a communicator of mpi4py")
        if not MPI.Is_initialized() or MPI.Is_finalized():
            raise RuntimeError("MPI has not been initialized, or has been finalized")
        if comm == MPI.COMM_NULL or comm.Is_inter():
            raise ValueError("comm is null or an intercommunicator, but must be an intracommunicator")
        super().__init__(comm.Get_rank(), comm.Get_size())
        self._comm = _twin_of(comm)

    def exchange(self, sends: Sequence[Message], receives: Sequence[Message]) -> None:
        incoming = []
        try:
            for piece, peer in _pieces(receives):
                incoming.append(self._comm.Irecv(piece, peer, 0))
            requests = incoming + [self._comm.Isend(piece, peer, 0) for piece, peer in _pieces(sends)]
            while not MPI.Request.Testall(requests):  # Waitall would spin through a time slice that a peer may need
                os.sched_yield()
        except BaseException:
            for request in filter(None, incoming):  # their memory is about to be freed
                with contextlib.suppress(MPI.Exception):
                    request.Cancel()
                    request.Wait()
            raise
