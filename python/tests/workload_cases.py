"""The workloads of examples/, their digests on their own inputs, and plain statements of what they should give."""

import pathlib
import sys

import numpy as np

sys.path.append(str(pathlib.Path(__file__).parents[2] / "examples" / "workloads"))

import edges_to_csr
import embedding_gradient
import expert_routing
import group_by
import splat_sort

JOBS = {
    "expert_routing": (expert_routing.route, expert_routing.make_inputs),
    "embedding_gradient": (embedding_gradient.table_gradient, embedding_gradient.make_inputs),
    "splat_sort": (splat_sort.sort_splats, splat_sort.make_inputs),
    "group_by": (group_by.group_by, group_by.make_inputs),
    "edges_to_csr": (edges_to_csr.to_csr, edges_to_csr.make_inputs),
}
DIGESTS = {
    "token_sampling": "3e99459e57b36d4c",
    "expert_routing": "33403db8caffd33b",
    "embedding_gradient": "609ac40ab951c5d9",
    "splat_sort": "24222ce7a8e78255",
    "group_by": "f0eb57200792e469",
    "edges_to_csr": "dda2fc7c0bf4113a",
}


def tree(terms: list) -> np.ndarray:
    """The contract's sum."""
    if len(terms) == 1:
        return terms[0]
    half = 1 << (len(terms) - 1).bit_length() - 1
    return tree(terms[:half]) + tree(terms[half:])


def grouped(keys: object, values: np.ndarray) -> dict:
    """By rising key, each list in its order."""
    groups = {}
    for key, value in zip(keys, values, strict=True):
        groups.setdefault(key, []).append(value)
    return dict(sorted(groups.items()))


def plain_token(logits: np.ndarray, temperature: float, k: int, p: float, draw: float) -> int:
    """In float64. No draw of these tests is so near a boundary that float32 would pick another token."""
    best = np.argsort(-logits, kind="stable")[:k]
    sums = np.cumsum(np.exp((logits[best] - logits.max()) / temperature))
    kept = sums[sums >= p * sums[-1]][0]
    return best[sums > draw * kept][0]
