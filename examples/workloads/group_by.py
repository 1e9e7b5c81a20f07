"""SELECT key, SUM(value), COUNT(*), MAX(value) GROUP BY key ORDER BY key"""

import runner
from inputs import Array, Random

import samebits as sb


def group_by(keys: Array, values: Array, most_groups: int = 1 << 10) -> tuple[Array, ...]:
    """Four columns with room for `most_groups`, and the number of groups. Past that, the groups are empty."""
    keys, values = sb.sort_pairs(keys, values)  # which skips the digits that all keys share
    distinct, offsets, counts, groups = sb.runs(keys, return_lengths=True, size=most_groups, return_count=True)
    return distinct, sb.segment_reduce(values, offsets), counts, sb.segment_reduce(values, offsets, "max"), groups


def make_inputs(random: Random, count: int = 10000, key_bits: int = 10) -> tuple[Array, Array]:
    return random.zipf(count, key_bits), random.uniform(count)


if __name__ == "__main__":
    runner.main(group_by, make_inputs)
