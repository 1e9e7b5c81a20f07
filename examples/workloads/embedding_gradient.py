"""The gradient of an embedding table: for each token, the sum of the gradients at the places where it occurs."""

import lzma
from pathlib import Path

import numpy as np
import runner
from inputs import Array, Random

import samebits as sb

VOCABULARY = 50257


def table_gradient(table: Array, ids: Array, gradients: Array) -> tuple[Array]:
    sums = sb.full_like(table, 0)
    return (sb.scatter(sums, ids, gradients, out=sums),)


def make_inputs(random: Random, count: int = 2000, width: int = 16) -> tuple[Array, Array, Array]:
    """The text has 2^18 tokens."""
    with lzma.open(Path(__file__).with_name("tokens.npy.xz")) as file:
        ids = np.load(file)[:count].astype(np.int64)
    return random.uniform(VOCABULARY, width), random.wrap(ids), random.uniform(count, width)


if __name__ == "__main__":
    runner.main(table_gradient, make_inputs)
