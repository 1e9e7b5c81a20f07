"""The rows of each workload: its inputs, the example's own code, PyTorch's, and the target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import edges_to_csr
import embedding_gradient
import expert_routing
import group_by
import splat_sort
import token_sampling
import torch
import workload_peers as peers
from inputs import Array, Random
from runner import Job
from workload_peers import Results

import samebits as sb


@dataclass
class Row:
    name: str
    make_inputs: Callable[[Random], Results]
    ours: Job
    theirs: Job
    agree: Callable[[Results, Results, Results], bool]
    gpu_least: float
    peer_waits: bool = False  # for the GPU, so that no graph can capture it


def sampling(on_gpu: bool) -> Iterator[Row]:
    for style, k, least in ("k = 50", 50, 3), ("p alone", 131072, 1.3):
        for rows in 1, 64:
            make = partial(token_sampling.make_inputs, rows=rows, vocabulary=131072, k=k)
            ours, theirs = partial(token_sampling.sample, most_k=k), partial(peers.sample, most_k=k)
            yield Row(f"({rows}, 131072) {style}", make, ours, theirs, peers.same_samples, least)


def routing(on_gpu: bool) -> Iterator[Row]:
    make = partial(expert_routing.make_inputs, tokens=16384, width=2048)
    yield Row("(16384, 2048)", make, expert_routing.route, peers.route, peers.same_routes, 1.5)


def embedding(on_gpu: bool) -> Iterator[Row]:
    make = cache(partial(embedding_gradient.make_inputs, count=1 << 18, width=1024))
    for name, theirs, least in ("dense_backward", peers.dense_backward, 1), ("index_add_", peers.index_add, 2):
        yield Row(f"2^18, {name}", make, embedding_gradient.table_gradient, theirs, peers.same_gradients, least)


def splatting(on_gpu: bool) -> Iterator[Row]:
    make = partial(splat_sort.make_inputs, count=1 << 23)
    yield Row("2^23", make, splat_sort.sort_splats, peers.sort_splats, peers.same_splats, 1.3)


def groups(on_gpu: bool) -> Iterator[Row]:
    """Keys that are numbered from 0, and the same as hashes, of which a sort can skip no digit."""
    bits = 26 if on_gpu else 24
    numbered = cache(partial(group_by.make_inputs, count=1 << bits, key_bits=20))

    def hashed(random: Random) -> Results:
        keys, values = numbered(random)
        return sb.evaluate(sb.lazy(keys) * 6364136223846793005), values

    ours = partial(group_by.group_by, most_groups=1 << 20)
    for name, make in ("numbered", numbered), ("hashed", hashed):
        yield Row(f"2^{bits}, {name} keys", make, ours, peers.group_by, peers.same_groups, 2, peer_waits=True)


def graph(on_gpu: bool) -> Iterator[Row]:
    """PyTorch wants both ends of the edges in one tensor."""
    bits, node_bits = (26, 22) if on_gpu else (23, 19)

    def make(random: Random) -> Results:
        *ends, weights = edges_to_csr.make_inputs(random, 1 << bits, node_bits)
        return torch.stack(ends), weights

    def ours(edges: Array, weights: Array) -> Results:
        return edges_to_csr.to_csr(edges[0], edges[1], weights, 1 << node_bits)

    theirs = partial(peers.to_csr, nodes=1 << node_bits)
    yield Row(f"2^{bits} edges, 2^{node_bits} nodes", make, ours, theirs, peers.same_matrices, 1.5, peer_waits=True)


ROWS = {"sampling": sampling, "routing": routing, "embedding": embedding}
ROWS |= {"splatting": splatting, "groups": groups, "CSR": graph}
