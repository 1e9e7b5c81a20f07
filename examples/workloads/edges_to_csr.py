"""A graph's list of weighted edges as a matrix in CSR, with the weights of repeated edges summed."""

import runner
from inputs import Array, Random

import samebits as sb


def to_csr(sources: Array, targets: Array, weights: Array, nodes: int = 1 << 8) -> tuple[Array, ...]:
    """Offsets, columns and weights. The last two have room for every edge, and offsets[-1] of them count."""
    return sb.coo_to_csr(sources, targets, weights, shape=(nodes, nodes), size=sources.shape[0])


def make_inputs(random: Random, edges: int = 10000, node_bits: int = 8) -> tuple[Array, Array, Array]:
    return random.power_law(edges, node_bits), random.power_law(edges, node_bits), random.uniform(edges)


if __name__ == "__main__":
    runner.main(to_csr, make_inputs)
