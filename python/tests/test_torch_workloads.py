"""The workloads of examples/ on PyTorch's tensors: directly, and replayed from a graph."""

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from workload_cases import DIGESTS, JOBS, plain_token

# isort: split
import runner
import token_sampling
from inputs import Random
from token_sampling import REQUEST, sample

ALL_JOBS = {**JOBS, "token_sampling": (sample, token_sampling.make_inputs)}
ON_GPU = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU")]
GPU = pytest.param("cuda", marks=ON_GPU)
on_each_device = pytest.mark.parametrize("device", ["cpu", GPU])


def inputs_of(name: str, device: str, seed: int = 0, **options: int) -> list[torch.Tensor]:
    return [x.to(device) for x in ALL_JOBS[name][1](Random(seed, torch.from_numpy), **options)]


def requests_of(device: str, *requests: tuple) -> torch.Tensor:
    return torch.from_numpy(np.array(list(requests), REQUEST).view(np.int32).reshape(-1, 4)).to(device)


@pytest.mark.parametrize("name", ALL_JOBS)
def test_the_program_prints_its_digest(name: str, capsys: pytest.CaptureFixture) -> None:
    runner.main(*ALL_JOBS[name])
    assert f"CPU: {DIGESTS[name]}\n" in capsys.readouterr().out


@pytest.mark.parametrize("device", [GPU])
@pytest.mark.parametrize("name", ALL_JOBS)
def test_a_graph_follows_fresh_inputs(name: str, device: str) -> None:
    job, held = ALL_JOBS[name][0], inputs_of(name, device, seed=1)
    assert runner.digest_of_tensors(job(*inputs_of(name, device))) == DIGESTS[name]
    replay = runner.capture(job, held)
    for seed, expected in (2, runner.digest_of_tensors(job(*inputs_of(name, "cpu", 2)))), (0, DIGESTS[name]):
        for x, fresh in zip(held, inputs_of(name, device, seed), strict=True):
            x.copy_(fresh)
        assert runner.digest_of_tensors(replay()) == expected


@on_each_device
def test_each_row_follows_its_own_request(device: str) -> None:
    logits, requests = inputs_of("token_sampling", device, rows=16)
    rows = zip(logits.double().cpu().numpy(), requests.cpu().numpy().view(REQUEST)[:, 0].tolist(), strict=True)
    assert sample(logits, requests)[0].tolist() == [plain_token(row, *request) for row, request in rows]


@on_each_device
def test_a_row_draws_the_same_token_in_any_batch(device: str) -> None:
    """Draws lie on either side of the boundaries between tokens, where one bit of a sum would show."""
    logits = torch.from_numpy(np.load(token_sampling.DEMO / "logits.npy")[1:, :3000]).to(device)
    steps = np.exp(np.sort(logits[0].double().cpu().numpy())[::-1][:50] - logits.max().item()).cumsum()
    edges = (steps / steps[-1])[[9, 19, 29, 39]].astype(np.float32).view(np.int32)
    draws = (edges[:, None] + np.arange(-4, 5, dtype=np.int32)).view(np.float32).ravel()
    requests = [(1, 50, 1, draw) for draw in draws]
    alone = [sample(logits, requests_of(device, request), most_k=50)[0].item() for request in requests]
    assert len(set(alone)) == 2 * len(edges)

    batch = logits.repeat(2 * len(draws), 1)
    batch[::2] = batch[::2].flip(1)
    batch[0, 0] = torch.nan
    mixed = requests_of(device, *[each for request in requests for each in ((0.5, 777, 0.9, 0.5), request)])
    for most_k in 777, 3000:
        assert sample(batch, mixed, most_k)[0][1::2].tolist() == alone


@on_each_device
def test_requests_at_and_beyond_their_limits(device: str) -> None:
    last = 1 - 2**-24
    expected = {
        (0, 3, 1, 0): 1,
        (0, 3, 1, last): 3,
        (1, 3, 1, last): 2,
        (1, 3, 0, last): 1,
        **dict.fromkeys([(-1, 3, 1, 0), (1, 0, 1, 0), (1, 4, 1, 0), (1, 3, 2, 0), (1, 3, 1, 1), (1, 3, 1, -1)], -1),
    }
    logits = torch.tensor([0.0, 2, 1, 2, -1], device=device).expand(len(expected), -1)
    assert sample(logits, requests_of(device, *expected), most_k=3)[0].tolist() == list(expected.values())
