"""The rows for maps and operators, on a GPU."""

from functools import partial

from cases import Array, Library
from timing import Contender, Report, time_all

import samebits as sb

BAG = "embedding bag 2^16 x 32 of (2^20, 128)"
RECURRENCES = "recurrence (64, 2^20)", "recurrence (64, 2^20), ours jitted"
LOGCUMSUMEXP = "logcumsumexp (512, 131072)"


def _is_close(torch: Library, ours: Array, exact: Array) -> bool:
    return bool((ours - exact).abs().max() <= 16 * torch.finfo(ours.dtype).eps * exact.abs().max())


def _waiting(torch: Library) -> "partial[Contender]":
    return partial(Contender, wait=lambda _: torch.cuda.synchronize())


def _run_bag(report: Report, torch: Library) -> None:
    """Like PyTorch's, our call checks its indices."""
    table, weights = torch.randn(1 << 20, 128, device="cuda"), torch.rand(32 << 16, device="cuda")
    indices = torch.randint(len(table), (len(weights),), device="cuda")
    offsets = torch.arange(0, len(indices) + 1, 32, device="cuda")

    def ours() -> Array:
        return sb.segment_reduce(sb.rows(table, indices) * weights[:, None], offsets)

    def theirs(table: Array, weights: Array) -> Array:
        options = {"mode": "sum", "per_sample_weights": weights, "include_last_offset": True}
        return torch.nn.functional.embedding_bag(indices, table, offsets, **options)

    correct = _is_close(torch, ours(), theirs(table.double(), weights.double()))
    contender = _waiting(torch)
    times = time_all({"samebits": contender(ours), "PyTorch": contender(partial(theirs, table, weights))})
    report.row(BAG, times, correct, 1)


def _run_recurrence(report: Report, torch: Library, jax: Library) -> None:
    """Each gives the running products of a, and h. Ours are views of one buffer, which JAX has to copy apart."""
    body = "return (Result){left.a * right.a, right.a * left.b + right.b};"
    compose = sb.Operator(body, [("a", "float32"), ("b", "float32")], (1, 0))

    def ours(a: Array, b: Array) -> tuple[Array, ...]:
        return tuple(sb.scan({"a": a, "b": b}, compose, 1).values())

    def theirs(a: Array, b: Array) -> Array:
        return jax.lax.associative_scan(lambda p, q: (p[0] * q[0], q[0] * p[1] + q[1]), (a, b), axis=1)

    tensors = [torch.rand(64, 1 << 20, device="cuda") for _ in "ab"]
    arrays = list(map(jax.numpy.from_dlpack, tensors))
    peer = Contender(partial(jax.jit(theirs), *arrays), jax.block_until_ready)
    wanted = list(map(torch.from_dlpack, jax.block_until_ready(peer.call())))
    own = _waiting(torch)(partial(ours, *tensors)), Contender(partial(jax.jit(ours), *arrays), jax.block_until_ready)
    for name, contender, least in zip(RECURRENCES, own, (2, 0), strict=True):
        if report.wants(name):
            results = map(torch.from_dlpack, jax.block_until_ready(contender.call()))
            correct = all(map(partial(_is_close, torch), results, wanted))
            report.row(name, time_all({"samebits": contender, "JAX": peer}), correct, least)


def _run_logcumsumexp(report: Report, torch: Library) -> None:
    x, contender = torch.randn(512, 131072, device="cuda"), _waiting(torch)
    correct = _is_close(torch, sb.logcumsumexp(x, 1), x.double().logcumsumexp(1))
    calls = {"samebits": sb.logcumsumexp, "PyTorch": torch.logcumsumexp}
    report.row(LOGCUMSUMEXP, time_all({name: contender(partial(f, x, 1)) for name, f in calls.items()}), correct, 1.5)


def run_fused_on_gpu(report: Report, torch: Library, jax: Library) -> None:
    if report.wants(BAG):
        _run_bag(report, torch)
    if jax and any(map(report.wants, RECURRENCES)):
        _run_recurrence(report, torch, jax)
    if report.wants(LOGCUMSUMEXP):
        _run_logcumsumexp(report, torch)
