"""Timing contenders in turn, and printing a row."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

BATCHES = 7
BATCH_SECONDS = 0.008
SLOW_SECONDS = 0.1  # a call this slow is timed once: it is far from the fastest anyway
PAUSE_SECONDS = 0.005  # lets one library's threads stop spinning before another's start


@dataclass
class Contender:
    call: Callable[[], object]
    wait: Callable[[object], object] = lambda last_result: None

    def seconds(self, calls: int) -> float:
        call = self.call
        time.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        for _ in range(calls):
            result = call()
        self.wait(result)
        return (time.perf_counter() - start) / calls


def time_all(contenders: Mapping[str, Contender]) -> dict[str, float]:
    """Seconds a call: the median over batches of calls made back to back."""
    calls, times = {}, {}
    for name, contender in contenders.items():
        contender.seconds(1)
        calls[name] = 1
        while (seconds := contender.seconds(calls[name])) * calls[name] < BATCH_SECONDS:
            calls[name] *= 4
        times[name] = [seconds]
    for _ in range(BATCHES - 1):
        for name, contender in contenders.items():
            if times[name][0] < SLOW_SECONDS:
                times[name].append(contender.seconds(calls[name]))
    return {name: statistics.median(seconds) for name, seconds in times.items()}


@dataclass
class Report:
    text: str = ""
    rows: int = 0
    targets: int = 0
    reached: int = 0
    wrong: int = 0

    def wants(self, case: str) -> bool:
        return self.text in case

    def row(self, case: str, times: Mapping[str, float], correct: bool, least: float = 0, most_us: float = 0) -> None:
        """`least` is for the fastest peer's time over ours, and `most_us` for our time."""
        ours = times["samebits"]
        ratio = min(seconds for name, seconds in times.items() if not name.startswith("samebits")) / ours
        reached = ratio >= least and (not most_us or ours * 1e6 <= most_us)
        cells = "  ".join(f"{name} {seconds * 1e6:9.1f}" for name, seconds in times.items())
        target = f"at most {most_us:g} us" if most_us else f"least {least:g}x" if least else "no target"
        verdict = ("ok" if reached else "SHORT") + ("" if correct else " WRONG RESULT")
        print(f"{case:38} {cells}  {ratio:6.2f}x  {target}  {verdict}", flush=True)
        self.rows += 1
        self.targets += bool(least or most_us)
        self.reached += bool(least or most_us) and reached
        self.wrong += not correct

    def failure(self, case: str, cause: str) -> None:
        print(f"{case:38} FAILED: {cause}", flush=True)
        self.add(Report(rows=1, targets=1, wrong=1))

    def add(self, other: "Report") -> None:
        self.rows += other.rows
        self.targets += other.targets
        self.reached += other.reached
        self.wrong += other.wrong
