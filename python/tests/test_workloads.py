"""The Python workloads of examples/ do their jobs, and give their digests on each target."""

import copy
import math
import sys

import numpy as np
import pytest
from foreign import Foreign
from targets import Target
from workload_cases import DIGESTS, JOBS, grouped, tree

# isort: split
from inputs import Random
from runner import digest, main


def run(name: str, **options: object) -> tuple[tuple, tuple]:
    job, make_inputs = JOBS[name]
    inputs = make_inputs(Random(0, np.asarray))
    return inputs, job(*inputs, **options)


def reshape_dense(self: Foreign, *shape: int) -> Foreign:
    view, like = copy.copy(self), np.empty(math.prod(self.shape), np.uint8).reshape(shape)
    view.shape, view.strides, view.owner = like.shape, like.strides, self
    return view


@pytest.mark.parametrize("name", JOBS)
def test_digests(name: str, target: Target, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(Foreign, "reshape", reshape_dense, raising=False)
    job, make_inputs = JOBS[name]
    results = job(*map(target.put, make_inputs(Random(0, np.asarray))))
    assert digest(map(target.get, results)) == DIGESTS[name]


def test_a_program_runs_without_pytorch(monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture) -> None:
    monkeypatch.setitem(sys.modules, "torch", None)
    main(*JOBS["group_by"])
    assert capsys.readouterr().out == f"CPU: {DIGESTS['group_by']}\nGPU: not run, since that needs PyTorch\n"


def test_expert_routing() -> None:
    def experts(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Expert e multiplies by e + 1."""
        return (rows * np.repeat(np.arange(1.0, 257), counts)[:, None]).astype(np.float32)

    (x, scores), (counts, rows, mixed) = run("expert_routing", experts=experts)
    chosen = np.argsort(-scores, kind="stable")[:, :8]
    tokens_of = [[token for token in range(len(x)) if expert in chosen[token]] for expert in range(256)]
    assert counts.tolist() == [len(tokens) for tokens in tokens_of]
    assert rows.tobytes() == x[[token for tokens in tokens_of for token in tokens]].tobytes()
    weights = np.exp(np.take_along_axis(scores.astype(float), chosen, 1))
    factors = (weights * (chosen + 1)).sum(1) / weights.sum(1)
    np.testing.assert_allclose(mixed.astype(float), x.astype(float) * factors[:, None], rtol=2**-8)


def test_embedding_gradient() -> None:
    (table, ids, gradients), (result,) = run("embedding_gradient")
    expected = np.zeros_like(table)
    for token, rows in grouped(ids, gradients).items():
        expected[token] = tree(rows)
    np.testing.assert_array_equal(result, expected, strict=True)


def test_the_text_has_all_its_tokens() -> None:
    _, ids, _ = JOBS["embedding_gradient"][1](Random(0, np.asarray), 1 << 18, 1)
    assert len(ids) == 1 << 18 and ids[:3].tolist() == [818, 262, 3726]  # "In the beginning"


def test_splat_sort() -> None:
    (keys, splats), (listed, starts) = run("splat_sort")
    tiles, depths = keys >> 32, keys.astype(np.uint32).view(np.float32)
    assert listed.tolist() == splats[np.lexsort((depths, tiles))].tolist()
    assert starts.tolist() == [0, *np.bincount(tiles, minlength=1 << 14).cumsum()]


def test_group_by() -> None:
    (keys, values), (*columns, count) = run("group_by")
    expected = [(key, tree(group), len(group), max(group)) for key, group in grouped(keys, values).items()]
    assert count == len(expected) < 1 << 10
    assert list(zip(*columns, strict=True)) == expected + [(0, 0, 0, -np.inf)] * ((1 << 10) - len(expected))


def test_edges_to_csr() -> None:
    (sources, targets, weights), (offsets, columns, sums) = run("edges_to_csr")
    entries = grouped(zip(sources, targets, strict=True), weights)
    listed = [((row, columns[i]), sums[i]) for row in range(1 << 8) for i in range(offsets[row], offsets[row + 1])]
    assert listed == [(place, tree(group)) for place, group in entries.items()]
    assert len(entries) < len(weights)
