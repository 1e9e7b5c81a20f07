"""NumPy's odd arrays give what a clean one gives, as inputs and as outputs."""

import pathlib
import tracemalloc
import weakref

import numpy as np
import pytest
import reference
from comparison import assert_same_bits
from operands import BF16, TYPES, values

import samebits as sb

FORMS = ["big-endian", "unaligned", "packed field", "aligned field", "Fortran", "subclass", "memmap"]


class Subclass(np.ndarray):
    pass


def empty_in_form(form: str, shape: tuple[int, ...], dtype: np.dtype, folder: pathlib.Path) -> np.ndarray:
    match form:
        case "big-endian":
            return np.empty(shape, dtype.newbyteorder(">"))
        case "unaligned":
            return np.ndarray(shape, dtype, bytearray(1 + np.empty(shape, dtype).nbytes), 1)
        case "packed field" | "aligned field":
            return np.empty(shape, np.dtype([("tag", "u1"), ("x", dtype)], align=form == "aligned field"))["x"]
        case "Fortran":
            return np.empty(shape, dtype, order="F")
        case "subclass":
            return np.empty(shape, dtype).view(Subclass)
    return np.memmap(folder / "array", dtype, "w+", shape=shape)


@pytest.mark.parametrize(
    ("form", "dtype"), [(f, t) for f in FORMS for t in TYPES if (f, t) != ("big-endian", BF16)], ids=str
)
def test_odd_arrays(form: str, dtype: np.dtype, tmp_path: pathlib.Path) -> None:
    clean, odd = values((5, 7), dtype), empty_in_form(form, (5, 7), dtype, tmp_path)
    want = reference.scan(clean, "sum", 1, dtype=dtype)
    odd[...] = clean
    assert type(sb.sum(odd)) is np.ndarray
    assert_same_bits(sb.sum(odd), reference.reduce(clean, "sum"))
    assert_same_bits(sb.gather(odd, [4, 0]), clean[[4, 0]])
    for source in (odd, clean):
        assert sb.cumsum(source, 1, out=odd) is odd
        assert_same_bits(odd.astype(dtype), want)
    assert sb.fill(odd, 1) is odd
    assert_same_bits(odd.astype(dtype), np.ones_like(clean))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_scalars_and_rank_0(dtype: np.dtype) -> None:
    x = values((), dtype)
    for given in (x, x[()]):
        assert_same_bits(sb.sum(given, dtype=dtype), x)
        assert_same_bits(sb.cumsum(given, dtype=dtype), x[None])
        assert_same_bits(sb.add_n([given], out=np.empty((), dtype)), x)


@pytest.mark.parametrize("x", [3, 2.5, True, 1j, [], [[1, 2], [3, 4]], (0.1, 0.2), range(5), [np.ones(2)] * 2], ids=str)
def test_numbers_and_lists(x: object) -> None:
    assert_same_bits(sb.cumsum(x), reference.scan(np.array(x), "sum"))


@pytest.mark.parametrize("dtype", ["float32", "f4", np.float32, np.dtype(">f4"), float, int, bool, complex], ids=str)
def test_names_of_types(dtype: object) -> None:
    assert sb.astype([1], dtype).dtype == np.dtype(dtype).newbyteorder("=")


def test_the_highest_rank() -> None:
    assert sb.sum(np.ones((1,) * 63 + (3,)), tuple(range(1, 64))).tolist() == [3]


@pytest.mark.parametrize("dtype", [np.dtype("f4"), BF16, np.dtype("c8")], ids=str)
def test_a_read_only_strided_input_is_not_copied(dtype: np.dtype) -> None:
    x = np.ones((512, 1024), dtype)[::-1, ::2].T
    x.flags.writeable = False
    out = sb.cumsum(x, 0)
    tracemalloc.start()
    try:
        assert sb.sum(x) == x.size
        sb.cumsum(x, 1, out=out)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < x.nbytes / 10


def test_a_remembered_call_is_checked_like_the_first() -> None:
    x, odd = np.arange(4.0), np.frombuffer(bytearray(33), offset=1)
    odd[...] = x
    frozen = np.empty(4)
    frozen.flags.writeable = False
    for _ in range(2):
        assert sb.cumsum(x, 0).tolist() == sb.cumsum(odd, 0).tolist() == [0, 1, 3, 6]
        assert sb.cumsum(x, 0, out=np.empty(4)).tolist() == sb.cumsum(x, 0, out=odd.copy()).tolist() == [0, 1, 3, 6]
        assert [np.signbit(sb.full_like(x, zero)[0]) for zero in (0.0, -0.0, 0)] == [False, True, False]
        with pytest.raises(TypeError, match="axis"):
            sb.cumsum(x, 0.0)
        with pytest.raises(ValueError, match="read-only"):
            sb.cumsum(x, 0, out=frozen)


def test_mistakes_inside_lists_tuples_and_numbers_are_named() -> None:
    masked, x = np.ma.array([1.0, 2.0], mask=[0, 1]), np.ones((2, 2))
    with pytest.raises(TypeError, match="masked"):
        sb.sum([[masked], [masked]])
    assert sb.sum(x, (1,)).tolist() == [2, 2]
    for axis in ((1.0,), (True,), np.array([0, 1])):
        with pytest.raises(TypeError, match="axis"):
            sb.sum(x, axis)
    with pytest.raises(ValueError, match="cannot hold"):
        sb.fill(x, 10**400)
    with pytest.raises(TypeError, match="NoneType"):
        sb.sum(None)


def test_a_repeated_call_gives_all_its_results_and_keeps_none() -> None:
    x, mask, out = np.arange(4), np.array([0, 1, 0, 1]), np.full(4, 9)
    for length, want in ((4, [1, 3, 0, 2]), (3, [1, 0, 2, 0]), (2, [1, 0, 0, 0])):
        moved, count = sb.partition(x, mask, length=np.array(length))
        assert (moved.tolist(), count) == (want, length // 2)
        chosen, count = sb.select(x, mask, length=np.array(length), return_count=True, out=out)
        assert chosen is out
        assert (out.tolist(), count) == ([1, 3, 9, 9], length // 2)
        results = [weakref.ref(moved), weakref.ref(count)]
        del moved, count
        assert [result() for result in results] == [None, None]
