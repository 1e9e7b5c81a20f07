"""Lists the kernels of a job's graph under the calls that launch them."""

import inspect
from collections.abc import Callable
from typing import Any
from unittest import mock

import torch
from runner import Job, capture
from workload_peers import Results

import samebits as sb

REPLAYS = 3
MARKER = "spin_kernel"  # of torch.cuda._sleep


def _capture_marked(job: Job, inputs: Results) -> tuple[Callable[[], object], list[str]]:
    """A marker goes before the job, and before each call of the package. Also returns their names."""
    names: list[str] = []

    def marked(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            if torch.cuda.is_current_stream_capturing():
                names.append(name)
                torch.cuda._sleep(1)
            return function(*arguments, **options)

        return call

    functions: dict[str, Any] = {name: marked(name, f) for name, f in inspect.getmembers(sb, inspect.isfunction)}
    with mock.patch.multiple(sb, **functions):
        return capture(marked("", job), inputs), names


def list_kernels(job: Job, inputs: Results) -> None:
    """A kernel that starts early is counted from then, so the times can add up to more than the whole."""
    replay, names = _capture_marked(job, inputs)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(REPLAYS):
            replay()
            torch.cuda.synchronize()
    events = [event for event in profile.events() if event.device_type == torch.autograd.DeviceType.CUDA]
    events.sort(key=lambda event: event.time_range.start)
    markers = [i for i, event in enumerate(events) if MARKER in event.name][-len(names) :]
    if len(markers) < len(names):
        print(f"    The profiler saw only {len(markers)} of {len(names)} calls, and {len(events)} kernels.")
        return
    for name, begin, end in zip(names, markers, [*markers[1:], len(events)], strict=True):
        if own := events[begin + 1 : end]:
            span = max(event.time_range.end for event in own) - own[0].time_range.start
            times = (f"{e.time_range.elapsed_us():.1f} ({e.name.removeprefix('samebits_')[:16]})" for e in own)
            print(f"    {name or 'the job':16}{span:9.1f} us: {', '.join(times)}", flush=True)
