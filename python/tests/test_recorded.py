"""Results recorded from TensorFlow 2.19.1 on a CPU.

recorded/cases.tsv has a name, operation, parameters, inputs, outputs, and `exact` or `close`. Inputs and outputs are
keys of recorded/arrays.npz, where bf16 is stored as uint16 and bool as uint8. An `exact` case has the same bits in any
order of additions. Left out: one cumsum in which TensorFlow turns -0 into +0.
"""

import functools
import pathlib
from collections.abc import Callable

import numpy as np
import pytest
from operands import BF16
from targets import Target

FOLDER = pathlib.Path(__file__).with_name("recorded")
CASES = [line.split("\t") for line in (FOLDER / "cases.tsv").read_text().splitlines()]
CASES_ON_GPU = 2  # of each operation, since nearly each compiles a kernel


def perform(call: Callable, op: str, p: dict[str, str], xs: list[np.ndarray], shape: tuple[int, ...]) -> object:
    """TensorFlow's operation `op` with parameters `p`; `shape` is the first result's."""
    x = xs[0] if xs else None

    def number(key: str) -> int:
        return int(p.get(key, 0))

    if op.startswith("cum"):
        modes = {"exclusive": bool(number("exclusive")), "reverse": bool(number("reverse"))}
        return call("scan", x, op[3:], number("axis"), dtype=x.dtype, **modes)
    if op.startswith("reduce_"):
        axis = None if p["axis"] == "all" else tuple(int(a) for a in p["axis"].split(",") if a)
        return call("reduce", x, op[7:], axis, keepdims=bool(number("keepdims")), dtype=x.dtype)
    match op:
        case "add_n":
            return call(op, xs)
        case "fill":
            return call(op, np.ones(shape, x.dtype), x)
        case "zeros":
            return call("fill", np.ones(shape, f"{p['dtype'][0]}{int(p['dtype'][1:]) // 8}"), 0)
        case "gather":
            return call(op, *xs, number("axis"), batch_dims=number("batch_dims"))
        case "argmin" | "argmax":
            return call(op, x, number("axis"))
        case "sort" | "argsort":
            return call(op, x, number("axis"), descending=bool(number("descending")))
        case "top_k":
            return call(op, x, number("k"))
        case "histogram":
            return call(op, x, number("nbins"), xs[1].tolist(), clamp=True)[0]
        case "bincount":
            return call(op, *xs, minlength=number("minlength"))[: number("maxlength") or None]
        case "segment_sum":
            offsets = call("searchsorted", xs[1], np.arange(shape[0] + 1, dtype=xs[1].dtype))
            return call("segment_reduce", x, offsets, dtype=x.dtype)
        case "unsorted_segment_sum":
            return call("scatter", np.zeros(shape, x.dtype), xs[1], x, mode="zero")
        case "where" | "boolean_mask":
            return call("argwhere" if op == "where" else "select", *xs)
        case "unique_with_counts":
            values, _, inverse, counts = call("unique_all", x, sorted=False)
            return values, inverse, counts
        case "searchsorted":
            return call(op, *xs, p["side"])
    raise NotImplementedError(op)


def agrees(got: np.ndarray, want: np.ndarray, p: dict[str, str], comparison: str) -> bool:
    if got.shape != want.shape:
        return False
    if want.dtype.kind in "iu":
        return got.dtype.kind in "iu" and got.tolist() == want.tolist()
    if got.dtype != want.dtype:
        return False
    if comparison == "exact":
        return got.tobytes() == want.tobytes()
    return np.allclose(got.astype(complex), want.astype(complex), float(p["rtol"]), float(p["atol"]))


@functools.cache
def recorded_arrays() -> dict[str, np.ndarray]:
    views = {"bf16": BF16, "bool": np.bool_}
    with np.load(FOLDER / "arrays.npz") as arrays:
        return {key: x.view(views.get(key.split("_")[1], x.dtype)) for key, x in arrays.items()}


def load(keys: str) -> list[np.ndarray]:
    return [recorded_arrays()[key] for key in keys.split(",") if key != "-"]


@pytest.mark.parametrize("op", sorted({case[1] for case in CASES}))
def test_recorded_results(target: Target, op: str) -> None:
    cases = [case for case in CASES if case[1] == op]
    if target.is_gpu:
        cases = [cases[(2 * i + 1) * len(cases) // (2 * CASES_ON_GPU)] for i in range(CASES_ON_GPU)]
    wrong = []
    for name, _, parameters, inputs, outputs, comparison in cases:
        p, wanted = dict(pair.split("=") for pair in parameters.split()), load(outputs)
        got = perform(target.call, op, p, load(inputs), wanted[0].shape)
        if not all(agrees(g, w, p, comparison) for g, w in zip(got if len(wanted) > 1 else [got], wanted, strict=True)):
            wrong.append(name)
    assert not wrong
