"""The rows of digests.txt that python/samebits/_digests.py does not compute yet. They belong there.

    operation        variant              axes             extra
    segment_reduce   sum prod min max     -                segments, longest
    segment_argmax   -                    -                segments, longest
    segment_scan     sum prod min max     -                segments, longest, the C flags
    select           -                    the mask's rank  -
    partition        -                    the mask's rank  -
    nonzero          -                    -                -
    runs             -                    -                -
    histogram        drop clamp           -                bins, reach
    histogram_edges  drop clamp           -                bins, reach
    bincount         -                    -                -
    searchsorted     left right           -                values, reach

With k = 1, a segment has length (u >> 32) mod longest >> (u mod 8), as far as the input reaches, and the last takes the
rest; a mask is of wide bools. With ramp(j, n) = (2j - n) / n: even bins go from -0.7 reach to 0.9 reach, given edge j
is ramp * |ramp| * reach, and sorted value j is ramp(j - j mod 2, values) * reach, converted. Positions and counts are
i64, nonzero gives coordinates, and the result of runs is their values and then their offsets.
"""

from collections.abc import Callable
from typing import Any

import numpy as np


def _ramp(places: Any, n: int) -> Any:
    return (2 * places - n) / n


def compute(formula: dict[str, Any], machine: Any, row: list[str]) -> list[Any] | None:
    """The arrays whose bytes make the digest."""
    operation, variant, in_type, out_type, data = row[:5]
    shape, axes, extra = map(formula["_numbers"], row[5:8])
    sb, dtype = machine.functions, formula["TYPES"][out_type][0]

    def x() -> Any:
        return formula["_generate"](machine, in_type, data, shape)

    def offsets() -> Any:
        u = formula["_scramble"](extra[0] - 1, 1)
        ends = np.cumsum((u >> 32) % extra[1] >> u % 8).astype(np.int64).clip(max=shape[0])
        return machine.array(np.r_[0, ends, shape[0]].astype(np.int64).tobytes(), "int64", (extra[0] + 1,))

    def mask() -> Any:
        return formula["_generate"](machine, "bool", "wide", shape[: axes[0]], 1)

    def edges() -> list[float]:
        ramp = _ramp(np.arange(extra[0] + 1), extra[0])
        return list(ramp * abs(ramp) * extra[1])

    def rising() -> Any:
        values = _ramp(np.arange(extra[0]) // 2 * 2, extra[0]) * extra[1]
        return sb.astype(machine.array(values.tobytes(), "float64", values.shape), formula["TYPES"][in_type][0])

    def segment_scan() -> Any:
        exclusive, reverse = bool(extra[2] & 1), bool(extra[2] & 2)
        return sb.segment_scan(x(), offsets(), variant, exclusive=exclusive, reverse=reverse, dtype=dtype)

    clamp = variant == "clamp"
    results: dict[str, Callable[[], list[Any]]] = {
        "segment_reduce": lambda: [sb.segment_reduce(x(), offsets(), variant, dtype=dtype)],
        "segment_argmax": lambda: [sb.segment_argmax(x(), offsets())],
        "segment_scan": lambda: [segment_scan()],
        "select": lambda: [sb.select(x(), mask())],
        "partition": lambda: [sb.partition(x(), mask())[0]],
        "nonzero": lambda: [sb.argwhere(x())],
        "runs": lambda: list(sb.runs(x())[:2]),
        "histogram": lambda: [sb.histogram(x(), extra[0], (-0.7 * extra[1], 0.9 * extra[1]), clamp=clamp)[0]],
        "histogram_edges": lambda: [sb.histogram(x(), edges(), clamp=clamp)[0]],
        "bincount": lambda: [sb.bincount(x())],
        "searchsorted": lambda: [sb.searchsorted(rising(), x(), variant)],
    }
    return results[operation]() if operation in results else None


def digest_of(formula: dict[str, Any], machine: Any, line: str) -> str:
    arrays = compute(formula, machine, line.split())
    if arrays is None:
        return str(formula["digest_of"](machine, line))
    digest = 0xCBF29CE484222325
    for byte in b"".join(map(machine.content, arrays)):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{digest:016x}"
