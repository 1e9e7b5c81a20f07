"""The rows for searchsorted, select and histogram, each of which has its own peers and its own check."""

from collections.abc import Callable
from functools import partial

import numpy as np
from cases import Array, Library
from timing import Contender, Report, time_all

import samebits as sb

SEARCH = "searchsorted (2^24) in (2^20)"
SELECT = "select half (2^26)"
HISTOGRAM = "histogram (2^26) normal, 4096 bins"
COUNT, BINS, RANGE = 1 << 26, 4096, (-4.0, 4.0)
SAMPLE = 1 << 20  # of the values, for a check by the definition


def run_search_on_gpu(report: Report, torch: Library) -> None:
    if not report.wants(SEARCH):
        return
    rows, queries = torch.rand(1 << 20, device="cuda").sort().values, torch.rand(1 << 24, device="cuda")
    contenders = {
        name: Contender(partial(search, rows, queries), lambda _: torch.cuda.synchronize())
        for name, search in (("samebits", sb.searchsorted), ("PyTorch", torch.searchsorted))
    }
    correct = torch.equal(sb.searchsorted(rows, queries), torch.searchsorted(rows, queries))
    report.row(SEARCH, time_all(contenders), correct, 1.2)


def run_select(report: Report, torch: Library) -> None:
    """Beside PyTorch, or NumPy if that is None. Each peer gets its quicker way."""
    if not report.wants(SELECT):
        return
    random = np.random.default_rng(0)
    x: Array = random.random(COUNT, np.float32)
    mask: Array = random.integers(2, size=COUNT, dtype=bool)
    want = np.compress(mask, x)
    out: Array = np.zeros_like(want)
    peers: dict[str, Callable[[], Array]]
    if torch:
        x, mask, out = map(torch.from_numpy, (x, mask, out))
        peers = {"PyTorch": partial(torch.masked_select, x, mask, out=out), "PyTorch x[mask]": lambda: x[mask]}
    else:
        peers = {"NumPy": partial(np.compress, mask, x, out=out), "NumPy x[mask]": lambda: x[mask]}
    ours: Callable[[], Array] = partial(sb.select, x, mask, return_count=True, out=out)
    correct = int(ours()[1]) == len(want) and np.array_equal(np.asarray(out), want)
    contenders = {name: Contender(call) for name, call in {"samebits": ours, **peers}.items()}
    report.row(SELECT, time_all(contenders), correct, 5)


def _is_right(x: Array, counts: Array) -> bool:
    """The peers round their bins' edges to float32, so only the total and a sample are compared, in float64."""
    inside = np.count_nonzero(np.abs(x) <= RANGE[1])
    want = np.histogram(x[:SAMPLE].astype(np.float64), BINS, RANGE)[0]
    return bool(counts.sum() == inside) and np.array_equal(sb.histogram(x[:SAMPLE], BINS, RANGE)[0], want)


def run_histogram(report: Report, torch: Library) -> None:
    """Beside PyTorch, or NumPy if that is None."""
    if not report.wants(HISTOGRAM):
        return
    host = np.random.default_rng(0).standard_normal(COUNT, np.float32)
    x = torch.from_numpy(host) if torch else host
    calls: dict[str, Callable[[], Array]] = {"samebits": partial(sb.histogram, x, BINS, RANGE)}
    if torch:
        calls["PyTorch histc"] = partial(torch.histc, x, BINS, *RANGE)
        calls["PyTorch histogram"] = partial(torch.histogram, x, BINS, range=RANGE)
    else:
        calls["NumPy"] = partial(np.histogram, x, BINS, RANGE)
    correct = _is_right(host, np.asarray(calls["samebits"]()[0]))
    report.row(HISTOGRAM, time_all({name: Contender(call) for name, call in calls.items()}), correct, 3 if torch else 5)
