"""A mixture of experts: sends each token to its 8 best experts, and sums what comes back with their weights."""

from collections.abc import Callable

import runner
from inputs import Array, Random

import samebits as sb

CHOSEN = 8
Experts = Callable[[Array, Array], Array]  # takes rows in the order of their experts, and how many each expert has


def route(x: Array, scores: Array, experts: Experts = lambda rows, counts: rows) -> tuple[Array, Array, Array]:
    """The count for each expert, the rows that the experts get, and the mixture for each token."""
    tokens, expert_count = scores.shape
    best, chosen = sb.top_k(scores, CHOSEN, dtype="int32")
    powers = sb.exp(sb.lazy(best) - sb.max(best, 1, keepdims=True))
    weights = sb.evaluate(powers / sb.sum(powers, 1, keepdims=True))

    counts = sb.bincount(chosen.reshape(-1), size=expert_count)
    order = sb.argsort(chosen.reshape(-1), bits=(0, (expert_count - 1).bit_length()), dtype="int32")
    rows = sb.gather(x, sb.lazy(order) // CHOSEN, mode="clamp")  # these indices need no check

    slots = sb.scatter(order, order, sb.positions(order.shape), "assign", mode="clamp", unique_indices=True)
    answers = sb.rows(experts(rows, counts), slots.reshape(tokens, CHOSEN), mode="clamp")
    return counts, rows, sb.sum(answers * weights.reshape(tokens, CHOSEN, 1), 1, dtype=x.dtype)


def make_inputs(random: Random, tokens: int = 100, width: int = 64) -> tuple[Array, Array]:
    return sb.astype(random.uniform(tokens, width), "bfloat16"), sb.evaluate(sb.lazy(random.uniform(tokens, 256)) * 64)


if __name__ == "__main__":
    runner.main(route, make_inputs)
