"""Drawing the lengths, offsets, sizes and outputs of calls, and what those make of a result."""

from collections.abc import Sequence

import numpy as np
from hypothesis import strategies as st
from operands import FLOATS, INTEGERS, Draw, operands

REALS = [*FLOATS, *INTEGERS, np.dtype(bool)]


def generator(draw: Draw) -> np.random.Generator:
    return np.random.default_rng(draw(st.integers(0, 999)))


def draw_length(draw: Draw, shape: tuple[int, ...], always: bool = False) -> tuple[dict[str, object], slice]:
    """The option, as a number or an array, and what it leaves of axis 0."""
    if not always and (not shape or draw(st.booleans())):
        return {}, slice(None)
    length = draw(st.sampled_from([shape[0] // 2, shape[0] - 1, 1, 0, -1, shape[0] + 2]))
    return {"length": draw(st.sampled_from([np.array(length), length, np.array(length, "i2")]))}, slice(max(length, 0))


def in_front(whole: np.ndarray, front: np.ndarray) -> np.ndarray:
    whole = np.array(whole)
    whole[: len(front)] = front[: len(whole)]
    return whole


def start_of(draw: Draw, options: dict, shape: tuple[int, ...], dtype: np.dtype, fresh: object = 0) -> np.ndarray:
    """What the result holds where the call writes nothing. Half the calls get an `out`."""
    if draw(st.booleans()):
        return np.full(shape, fresh, dtype)
    options["out"] = draw(operands(shape, dtype, writable=True))
    return options["out"].host


def starts_of(draw: Draw, options: dict, fresh: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The same for results that would start as `fresh`. The `out` for several is a list."""
    if draw(st.booleans()):
        return list(fresh)
    outs = [draw(operands(x.shape, x.dtype, writable=True)) for x in fresh]
    options["out"] = outs if outs[1:] else outs[0]
    return [out.host for out in outs]


def draw_offsets(draw: Draw, rows: int, may_pair: bool = True) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """The argument, and each segment's begin and end."""
    count, paired = draw(st.sampled_from([3, 1, 6, 40, 0])), may_pair and draw(st.booleans())
    cuts = np.sort(generator(draw).integers(0, rows + 1, 2 * count if paired else count + 1))
    if len(cuts) > 1 and draw(st.booleans()):
        cuts[0], cuts[-1] = 0, rows
    offsets = cuts.astype(draw(st.sampled_from(["i8", "i4", "u2"])))
    pairs = cuts.reshape(-1, 2) if paired else np.stack([cuts[:-1], cuts[1:]], 1)
    return offsets.reshape(-1, 2) if paired else offsets, pairs.tolist()


def draw_size(draw: Draw, count: int) -> int | None:
    return draw(st.sampled_from([None, count + 3, count // 2, count, 0]))
