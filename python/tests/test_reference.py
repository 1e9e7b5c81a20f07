"""Every operation gives the bits of reference.py, and refuses what that refuses."""

import numpy as np
import reference
from hypothesis import strategies as st
from operands import INTEGERS, TYPES, Draw, Operand, operands, shapes
from properties import OPS, agree, arrays, axes_of, holds, ordered, subsets_of_axes, types_or_none
from targets import Target


@st.composite
def indices(draw: Draw, shape: tuple[int, ...], lowest: int, limit: int) -> Operand:
    """From `lowest` up to `limit`, and in one array of four a little beyond both."""
    x = draw(operands(shape, draw(st.sampled_from(INTEGERS))))
    margin = draw(st.sampled_from([0, 0, 0, 2]))
    bounds = np.iinfo(x.base.dtype)
    low, high = max(lowest - margin, bounds.min), min(max(limit + margin, 1), bounds.max)
    x.base[...] = np.random.default_rng(draw(st.integers(0, 999))).integers(low, high, x.base.shape)
    return x


@holds
def test_scan_cumsum_and_cumprod(target: Target, draw: Draw) -> None:
    x, op = draw(arrays()), draw(OPS)
    options = {flag: draw(st.booleans()) for flag in ("exclusive", "reverse", "include_initial")}
    options |= {"axis": draw(axes_of(x) | st.none()), "dtype": draw(types_or_none())}
    call = (f"cum{op}", x) if op in ("sum", "prod") and draw(st.booleans()) else ("scan", x, op)
    agree(target, draw, lambda: reference.scan(ordered(x, op, options["dtype"]), op, **options), *call, **options)


@holds
def test_reduce_and_its_short_forms(target: Target, draw: Draw) -> None:
    x, op = draw(arrays()), draw(OPS)
    options = {"axis": draw(subsets_of_axes(x)), "keepdims": draw(st.booleans()), "dtype": draw(types_or_none())}
    call = (op, x) if draw(st.booleans()) else ("reduce", x, op)
    agree(target, draw, lambda: reference.reduce(ordered(x, op, options["dtype"]), op, **options), *call, **options)


@holds
def test_argmin_and_argmax(target: Target, draw: Draw) -> None:
    x, name = draw(arrays()), draw(st.sampled_from(["argmin", "argmax"]))
    axis, keepdims = draw(subsets_of_axes(x)), draw(st.booleans())

    def expected() -> np.ndarray:
        if not isinstance(axis, tuple):
            return getattr(reference, name)(ordered(x, name), axis, keepdims=keepdims)
        axes = sorted(a % len(x.shape) for a in axis)
        lines = np.moveaxis(ordered(x, name), axes, range(len(axes)))
        lines = lines.reshape(np.prod(lines.shape[: len(axes)], dtype=int), *lines.shape[len(axes) :])
        best = getattr(reference, name)(lines, 0)
        return np.expand_dims(best, axes) if keepdims else best

    agree(target, draw, expected, name, x, axis, keepdims=keepdims)


@holds
def test_add_n(target: Target, draw: Draw) -> None:
    shape, own, dtype = draw(shapes()), draw(types_or_none()), draw(types_or_none())
    inputs = [draw(operands(shape, own)) for _ in range(draw(st.sampled_from([3, 2, 1, 5, 13])))]

    def expected() -> np.ndarray:
        return reference.add_n([x.host for x in inputs], dtype=None if dtype is None else dtype.name)

    agree(target, draw, expected, "add_n", inputs, dtype=dtype)


@holds
def test_astype(target: Target, draw: Draw) -> None:
    x, dtype = draw(arrays()), draw(st.sampled_from(TYPES))
    agree(target, draw, lambda: reference.astype(x.host, dtype), "astype", x, dtype)


@holds
def test_fill_and_full_like(target: Target, draw: Draw) -> None:
    x = draw(operands(draw(shapes()), writable=True))
    dtype = draw(types_or_none())
    scalars = operands(()).map(lambda scalar: scalar.base[()])
    numbers = st.integers(-(2**63), 2**64 - 1) | st.integers(-200, 300) | st.floats() | st.complex_numbers()
    value = draw(numbers | st.booleans() | scalars | st.just(Operand.dense(np.array(7, x.base.dtype))))
    if isinstance(value, Operand):
        dtype = None

    def expected() -> np.ndarray:
        out = np.empty(x.shape, x.base.dtype if dtype is None else dtype)
        return reference.fill(out, value.host if isinstance(value, Operand) else value)

    if dtype is None and draw(st.booleans()):
        agree(target, draw, expected, "fill", x, value)
    else:
        agree(target, draw, expected, "full_like", x, value, dtype=dtype)


@holds
def test_gather(target: Target, draw: Draw) -> None:
    x = draw(arrays(1))
    axis = draw(axes_of(x))
    batch_dims = draw(st.integers(0, axis % len(x.shape)))
    shape = x.shape[:batch_dims] + tuple(draw(st.lists(st.sampled_from([3, 1, 6, 2, 0]), max_size=2)))
    picks = draw(indices(shape, 0, x.shape[axis]))
    options = {"batch_dims": batch_dims, "mode": draw(st.sampled_from(["error", "zero", "clamp", "wrap"]))}
    options["axis"] = None if axis == batch_dims else axis
    agree(target, draw, lambda: reference.gather(x.host, picks.host, **options), "gather", x, picks, **options)


@holds
def test_take_along_axis(target: Target, draw: Draw) -> None:
    shape = draw(shapes(1))
    x = draw(operands(tuple(draw(st.sampled_from([n, n, 1])) for n in shape)))
    axis = draw(axes_of(x) | st.none())
    lengths = [1] if axis is None else [draw(st.sampled_from([n, n, 1])) for n in shape]
    lengths[axis or 0] = draw(st.sampled_from([3, 1, 9, 0]))
    limit = x.host.size if axis is None else x.shape[axis]
    picks = draw(indices(tuple(lengths), -limit, limit))
    agree(target, draw, lambda: reference.take_along_axis(x.host, picks.host, axis), "take_along_axis", x, picks, axis)
