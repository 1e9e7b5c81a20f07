"""The workloads of examples/ as a user of PyTorch would write them, and whether two sets of results agree."""

from collections.abc import Sequence

import torch
from cases import Array

Results = Sequence[Array]


def is_close(ours: Array, theirs: Array, tolerance: float) -> bool:
    return bool(torch.allclose(ours, theirs, rtol=tolerance, atol=0))


def sample(logits: Array, requests: Array, most_k: int) -> Results:
    temperature, _, p, draw = requests.view(torch.float32).split(1, 1)
    if most_k < logits.shape[1]:
        best, tokens = logits.topk(most_k)
        is_out = torch.arange(most_k, device=logits.device) >= requests[:, 1:2]
        scaled = (best / temperature).masked_fill_(is_out, -torch.inf)
    else:
        best, tokens = logits.sort(descending=True)
        scaled = best / temperature
    sums = scaled.softmax(1).cumsum(1)
    kept = sums.gather(1, torch.searchsorted(sums, p.contiguous()).clamp_(max=most_k - 1))
    return (tokens.gather(1, torch.searchsorted(sums, draw * kept, right=True)),)


def same_samples(inputs: Results, ours: Results, theirs: Results) -> bool:
    """PyTorch's order among equal logits is open, and its rounding may lead to a neighbour."""
    return is_close(inputs[0].gather(1, ours[0][:, None].long()), inputs[0].gather(1, theirs[0]), 2**-7)


def route(x: Array, scores: Array) -> Results:
    best, chosen = scores.topk(8)
    chosen, weights = chosen.view(-1), best.softmax(1).to(x.dtype)
    counts = chosen.new_zeros(scores.shape[1]).scatter_add_(0, chosen, torch.ones_like(chosen))  # bincount would wait
    order = chosen.to(torch.uint8).argsort(stable=True)
    rows = x.index_select(0, order // 8)
    slots = torch.empty_like(order).scatter_(0, order, torch.arange(len(order), device=x.device))
    return counts, rows, rows.index_select(0, slots).view(len(x), 8, -1).mul_(weights[..., None]).sum(1)


def same_routes(inputs: Results, ours: Results, theirs: Results) -> bool:
    return all(map(torch.equal, ours[:2], theirs[:2])) and is_close(ours[2], theirs[2], 2**-5)


def index_add(table: Array, ids: Array, gradients: Array) -> Results:
    torch.use_deterministic_algorithms(True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # which costs time, and decides no result
    try:
        return (torch.zeros_like(table).index_add_(0, ids, gradients),)
    finally:
        torch.use_deterministic_algorithms(False)


def dense_backward(table: Array, ids: Array, gradients: Array) -> Results:
    return (torch.ops.aten.embedding_dense_backward(gradients, ids, len(table), -1, False),)


def same_gradients(inputs: Results, ours: Results, theirs: Results) -> bool:
    return is_close(ours[0], theirs[0], 1e-4)


def sort_splats(keys: Array, splats: Array) -> Results:
    keys, order = keys.sort(stable=True)
    return splats[order], torch.searchsorted(keys, torch.arange(2**14 + 1, device=keys.device) << 32)


def same_splats(inputs: Results, ours: Results, theirs: Results) -> bool:
    return all(map(torch.equal, ours, theirs))


def group_by(keys: Array, values: Array) -> Results:
    keys, order = keys.sort()
    values = values[order]
    distinct, counts = keys.unique_consecutive(return_counts=True)
    sums, greatest = (torch.segment_reduce(values, op, lengths=counts, unsafe=True) for op in ("sum", "max"))
    return distinct, sums, counts, greatest


def same_groups(inputs: Results, ours: Results, theirs: Results) -> bool:
    distinct, sums, counts, greatest = (column[: ours[4]] for column in ours[:4])
    exact = map(torch.equal, (distinct, counts, greatest), (theirs[0], *theirs[2:]))
    return all(exact) and is_close(sums, theirs[1], 1e-3)  # on the CPU, PyTorch adds one by one


def to_csr(edges: Array, weights: Array, nodes: int) -> Results:
    matrix = torch.sparse_coo_tensor(edges, weights, (nodes, nodes), check_invariants=False).coalesce().to_sparse_csr()
    return matrix.crow_indices(), matrix.col_indices(), matrix.values()


def same_matrices(inputs: Results, ours: Results, theirs: Results) -> bool:
    offsets, columns, weights = ours
    exact = map(torch.equal, (offsets, columns[: offsets[-1]]), theirs[:2])
    return all(exact) and is_close(weights[: offsets[-1]], theirs[2], 1e-4)
