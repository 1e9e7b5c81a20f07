"""An engine whose ranks are threads, which makes many cases cheap and needs nothing installed."""

import ctypes
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from rank_cases import Rank

from samebits._collectives import FUNCTIONS
from samebits._ranks import Message, Ranks, bind

_PATIENCE = 120  # seconds


class ThreadRanks(Ranks):
    def __init__(self, post: SimpleNamespace) -> None:
        super().__init__(post.rank, post.size)
        self._boxes = post.boxes

    def exchange(self, sends: Sequence[Message], receives: Sequence[Message]) -> None:
        for peer, address, size, _ in sends:
            self._boxes[self.rank, peer].put(ctypes.string_at(address, size))
        for peer, address, size, _ in receives:
            content = self._boxes[peer, self.rank].get(timeout=_PATIENCE)
            if content is None:
                raise ConnectionError(f"rank {peer} has left")
            assert len(content) == size
            ctypes.memmove(address, content, size)


def module_over(engine: type) -> SimpleNamespace:
    return SimpleNamespace(**{name: bind(function, __name__, "post", engine) for name, function in FUNCTIONS.items()})


def on_threads(size: int, check: Callable[[Rank], object], engine: type = ThreadRanks, **options: object) -> list:
    """What each rank's check returns."""
    boxes, module = {(a, b): queue.SimpleQueue() for a in range(size) for b in range(size)}, module_over(engine)

    def run(rank: int) -> object:
        try:
            return check(
                Rank(module, {"post": SimpleNamespace(rank=rank, size=size, boxes=boxes)}, rank, size, **options)
            )
        finally:
            for peer in range(size):
                boxes[rank, peer].put(None)

    with ThreadPoolExecutor(size) as threads:
        futures = [threads.submit(run, rank) for rank in range(size)]
    futures_by_blame = sorted(futures, key=lambda future: isinstance(future.exception(), ConnectionError))
    for future in futures_by_blame:
        future.result()
    return [future.result() for future in futures]
