"""Gaussian splatting: lists the splats of each tile of the screen from near to far."""

import numpy as np
import runner
from inputs import Array, Random

import samebits as sb

TILE_BITS, DEPTH_BITS = 14, 32


def sort_splats(keys: Array, splats: Array) -> tuple[Array, Array]:
    """A key is a tile above the bits of a positive float32 depth. Tile t gets splats[starts[t] : starts[t + 1]]."""
    keys, splats = sb.sort_pairs(keys, splats, bits=(0, TILE_BITS + DEPTH_BITS))
    starts = sb.searchsorted(keys, sb.positions((1 << TILE_BITS) + 1) << DEPTH_BITS)
    return splats, starts


def make_inputs(random: Random, count: int = 20000) -> tuple[Array, Array]:
    """A splat touches four tiles on average."""
    depths = 0.2 + 100 * random.generator.random(count // 4, np.float32)
    splats = np.arange(count, dtype=np.int32) // 4
    keys = sb.lazy(random.integers(count, 1 << TILE_BITS)) << DEPTH_BITS | random.wrap(depths.view(np.int32)[splats])
    return sb.evaluate(keys), random.wrap(splats)


if __name__ == "__main__":
    runner.main(sort_splats, make_inputs)
