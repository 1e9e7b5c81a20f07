"""Lazy expressions against NumPy's evaluation of them, bit for bit."""

import itertools
import operator
import weakref
from collections.abc import Callable

import numpy as np
import pytest
from comparison import assert_all_same_bits, assert_same_bits
from map_cases import CALLS, EAGER, FUSED, arrays, expected, horner
from operands import BF16, FLOATS, TYPES, values
from targets import Target

import samebits as sb
from samebits import _core

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ON_INTEGERS = ["floordiv", "mod", "lshift", "rshift", "and_", "or_", "xor"]
ORDERING = ["lt", "le", "gt", "ge"]
BINARY = ["add", "sub", "mul", "truediv", "eq", "ne", *ORDERING, *ON_INTEGERS]
X, Y, W, I = arrays()  # noqa: E741


def sample(dtype: np.dtype, seed: int) -> np.ndarray:
    if dtype.kind == "c":  # whole parts, since NumPy may fuse the steps of a product
        return values((48,), "i1", seed=seed).astype("f4").view("c8").astype(dtype).repeat(2)
    return np.concatenate([values((16,), dtype, style, seed) for style in ("plain", "special", "bits")])


def tidied(x: np.ndarray) -> np.ndarray:
    """With every NaN the positive quiet one."""
    x = np.array(x)
    parts = x.view(x.real.dtype) if x.dtype.kind == "c" else x
    if parts.dtype in FLOATS:
        parts[parts != parts] = np.nan
    return x


def check_operator(name: str, x: object, y: object) -> None:
    """NumPy's result, or a refusal where NumPy refuses or the operator is for fewer types."""
    function, kinds = getattr(operator, name), {np.asarray(z).dtype.kind for z in (x, y)}
    given = (sb.lazy(x), y) if isinstance(x, np.ndarray) else (x, sb.lazy(y))
    try:
        want = function(x, y)
    except (TypeError, OverflowError):
        want = None
    is_lacking = "c" in kinds and name in (*ORDERING, "truediv")
    if want is None or is_lacking or (name in ON_INTEGERS and want.dtype.kind not in "biu"):
        with pytest.raises((TypeError, ValueError), match=r"not defined|cannot hold"):
            function(*given)
        return
    got = function(*given)
    assert (got.shape, got.ndim, got.dtype) == (want.shape, want.ndim, want.dtype), (x, y)
    assert_same_bits(sb.evaluate(got), tidied(want))


@pytest.mark.parametrize("name", BINARY)
def test_operators_on_every_pair_of_types(name: str) -> None:
    lefts, rights = ([sample(dtype, seed) for dtype in TYPES] for seed in (1, 2))
    for x, y in itertools.product(lefts, rights):
        kinds = {x.dtype.kind, y.dtype.kind}
        if not ("c" in kinds and name == "mul" and kinds != {"c"}):
            check_operator(name, x, y)


@pytest.mark.parametrize("name", BINARY)
def test_numbers_have_no_width(name: str) -> None:
    for x in [sample(dtype, 3) for dtype in TYPES if dtype != BF16]:  # ml_dtypes gives them one
        for number in (True, 3, -2, 300, 2**63 + 5, 0.1, -0.0, np.float32(0.1), np.int8(-3), 2j):
            is_unordered = x.dtype == bool and number == 2**63 + 5  # which NumPy refuses to compare
            if not is_unordered and not (name == "mul" and (x.dtype.kind == "c") != (number == 2j)):
                check_operator(name, x, number)
                check_operator(name, number, x)


def test_bfloat16_keeps_its_type_beside_numbers() -> None:
    x = values((99,), BF16)
    assert_same_bits(sb.evaluate(sb.lazy(x) * 0.1 + 3), x * BF16.type(0.1) + BF16.type(3))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_functions_of_one_argument(dtype: np.dtype) -> None:
    x = sample(dtype, 4)
    pairs = [(sb.square, np.square), (lambda x: x**2, np.square), (operator.pos, np.array)]
    pairs += [(operator.neg,) * 2] * (dtype.kind != "b") + [(operator.invert,) * 2] * (dtype.kind in "biu")
    for ours, theirs in pairs + [(abs, abs), (sb.sqrt, np.sqrt)] * (dtype.kind != "c"):
        assert_same_bits(tidied(sb.evaluate(ours(sb.lazy(x)))), tidied(theirs(x)))
    for other in [other for other in TYPES if dtype.kind != "c" or other.kind == "c"]:
        assert_same_bits(sb.evaluate(sb.lazy(x).astype(other)), sb.astype(x, other))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_exp_and_log_are_within_two_ulp(dtype: str) -> None:
    x = np.linspace(-80, 80, 2001).astype(dtype)
    for ours, theirs, given in ((sb.exp, np.exp, x), (sb.log, np.log, np.exp(x))):
        exact = theirs(given.astype(np.longdouble))
        assert (abs(sb.evaluate(ours(given)) - exact) <= 2 * np.spacing(abs(exact).astype(dtype))).all()


@pytest.mark.parametrize("name", CALLS)
def test_calls(name: str) -> None:
    for seed in (0, 1):  # the second time, the plan is remembered
        assert_same_bits(CALLS[name](sb, *arrays(seed)), expected(name, *arrays(seed)))


def test_on_each_target(target: Target) -> None:
    x, y, w, i = map(target.put, (X, Y, W[:, None], I))
    results = {
        "dot": sb.sum(sb.lazy(x) * y),
        "bag": sb.segment_reduce(sb.rows(x, i) * w, sb.positions(16) * 4),
        "predicate": sb.select(x, sb.lazy(x) > 0, size=200),
    }
    sb.sync()
    for name, got in results.items():
        assert_same_bits(target.get(got), expected(name, X, Y, W, I))
    assert_same_bits(target.get(sb.evaluate(sb.positions(5, x) * 3)), np.arange(5) * 3)


def test_every_function_takes_a_lazy() -> None:
    cuts, few = np.array([0, 7, 7, 60]), I % 4
    calls = [
        *[(f, X) for f in (sb.cumprod, sb.prod, sb.argmin, sb.argmax, sb.argwhere, sb.flatnonzero, sb.nonzero)],
        *[(f, few) for f in (sb.runs, sb.bincount, sb.sort, sb.argsort, sb.unique, sb.unique_all)],
        *[(f, W, cuts) for f in (sb.segment_argmin, sb.segment_argmax, sb.segment_sort, sb.segment_argsort)],
        *[(f, X, few) for f in (sb.select, sb.partition)],
        (sb.segment_sort_pairs, W, I, cuts),
        (sb.take_along_axis, W, I),
        (sb.searchsorted, cuts, few),
        (sb.bincount, few, W),
        (sb.full_like, X, W[0, ...]),
        (sb.csr_to_coo, cuts, few, W),
        (sb.histogram, X, np.unique(cuts)),
        (lambda x: sb.histogram(x, 5), X),
        (lambda x: sb.full_like(x, 3), X),
        (lambda x: sb.searchsorted(x, [7, 8.5]), few[:1]),
        (lambda x: sb.top_k(x, 3, None), X),
        (lambda x: sb.sum(x, 0, length=9), X),
        (lambda x, i: sb.scatter(x, i, x, "assign", out=np.empty_like(X)), X, I),
        (lambda *xs: sb.coo_to_csr(*xs, shape=(60, 4)), I, few, W),
        (lambda *xs: sb.csr_transpose(*xs, shape=(3, 4)), cuts, few, W),
    ]
    for f, *given in calls:
        assert_all_same_bits(f(*[-sb.lazy(-x) for x in given]), f(*given))
        assert_all_same_bits(f(*map(sb.lazy, given)), f(*given))


def test_layouts_ranks_and_empty_arrays() -> None:
    for x, y in [
        (X[::-2].T, W[::2]),
        (X[:, :1], Y[0]),
        (X[:0], Y[0]),
        (X[0, 0, ...], Y[1, 1, ...]),
        (X.astype(">f4"), [1]),
    ]:
        assert_same_bits(sb.evaluate(sb.lazy(x) - y), x - y)
    assert_same_bits(sb.evaluate(sb.rows(X[::-1, ::2], I.reshape(6, 10).T)), X[::-1, ::2][I.reshape(6, 10).T])
    assert_same_bits(sb.evaluate(sb.rows(X, [])), X[:0])
    assert_same_bits(sb.evaluate(sb.positions(()) + sb.positions((2, 1)) * sb.positions(3)), [[0, 0, 0], [0, 1, 2]])
    assert_same_bits(sb.evaluate(sb.where(True, 1, 2.5)), 1.0)


def test_index_modes() -> None:
    indices = np.array([2, -1, 60, 5])
    for mode in ("zero", "clamp", "wrap"):
        assert_same_bits(sb.evaluate(sb.rows(X, indices, mode)), sb.gather(X, indices, mode=mode))
    with pytest.raises(IndexError, match="flat position 1"):
        sb.sum(sb.rows(X, indices))
    assert_same_bits(sb.sum(sb.rows(X, indices), 0, length=1), X[2])


@pytest.fixture
def calls_made(monkeypatch: pytest.MonkeyPatch) -> list:
    plans, run = [], _core.run
    monkeypatch.setattr(_core, "run", lambda plan, *rest: (plans.append(plan.operation), run(plan, *rest)))
    return plans


@pytest.mark.parametrize("name", [*FUSED, "flat scan", "rows of rows", "segment scan"])
def test_one_call_of_the_library(name: str, calls_made: list) -> None:
    CALLS[name](sb, X, Y, W, I)
    assert len(calls_made) == 1


def test_long_expressions_are_evaluated_in_parts(calls_made: list) -> None:
    def squaring(m: object) -> object:
        x = m.lazy(W / 1000)
        for _ in range(60):
            x = x * x - 1.5
        return x

    got = sb.evaluate(squaring(sb))
    assert len(calls_made) <= 60  # and not one for each of 2^60 paths
    assert_same_bits(got, squaring(EAGER))
    assert_same_bits(sb.evaluate(sum(map(sb.lazy, X))), sum(X))
    x = np.float32([0.5, -0.9])
    assert_same_bits(sb.evaluate(horner(x, sb.lazy(x), 8000)), horner(x, x, 8000))  # deeper than Python recurses


def test_arrays_are_read_by_each_call_and_may_be_out() -> None:
    x = X.copy()
    halved, alive = sb.lazy(x) / 2, weakref.ref(x)
    for _ in range(2):
        assert sb.evaluate(halved, x) is x
    assert_same_bits(x, X / 4)
    assert_same_bits(sb.evaluate(halved, np.empty(X.shape, "i2")), (X / 8).astype("i2"))
    del x, halved
    assert alive() is None


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: bool(sb.lazy(x) > 0), TypeError, "no truth value"),
        (lambda x: np.asarray(sb.lazy(x) * 2), TypeError, "make an array of it with sb.evaluate"),
        (lambda x: sb.lazy(x) + W, ValueError, r"\(60, 5\) and \(60,\) do not broadcast"),
        (lambda x: sb.lazy(x) // 2, TypeError, "// is not defined for a Lazy of float32"),
        (lambda x: ~sb.lazy(x), TypeError, "~ is not defined"),
        (lambda x: -(sb.lazy(x) > 0), TypeError, "- is not defined for a Lazy of bool"),
        (lambda x: sb.lazy(x) ** 3, TypeError, r"only \*\* 2"),
        (lambda x: sb.exp(sb.lazy(x) * 1j), TypeError, "exp is not defined for a Lazy of complex64"),
        (lambda x: (sb.lazy(x) * 1j).astype(float), TypeError, "complex64 cannot be converted to float64"),
        (lambda x: sb.lazy(I) + 2**31, ValueError, "int32 cannot hold 2147483648"),
        (lambda x: sb.lazy(x) + None, TypeError, "NoneType"),
        (lambda x: sb.lazy(np.ma.array(x)), TypeError, "masked"),
        (lambda x: sb.positions((2, -1)), ValueError, "must not be negative"),
        (lambda x: sb.positions(2.5), TypeError, "must be an integer"),
        (lambda x: sb.positions([1] * 65), ValueError, "rank 65"),
        (lambda x: sb.rows(x, W), TypeError, "indices has type float32"),
        (lambda x: sb.rows(1.5, I), ValueError, "table has rank 0"),
        (lambda x: sb.rows(x, I, "drop"), ValueError, "mode is 'drop'"),
        (lambda x: sb.rows(x[:0], I, "wrap"), ValueError, "no rows"),
        (lambda x: sb.cumsum(x, 0, out=sb.lazy(x)), TypeError, "out is of type Lazy"),
        (lambda x: sb.evaluate(sb.lazy(x) + 1, x[1:]), ValueError, "out has shape"),
        (lambda x: sb.evaluate(sb.lazy(x) + x[0], x), ValueError, "overlap"),
        (lambda x: sb.evaluate(sb.rows(x, I), x), ValueError, "overlap"),
    ],
)
def test_refusals(call: Callable, error: type, message: str) -> None:
    x = X.copy()
    with pytest.raises(error, match=message):
        call(x)
    assert_same_bits(x, X)
