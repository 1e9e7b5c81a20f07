"""Partial results: any cuts, merged in any order, give the bits of one call."""

import copy
import functools
import itertools
import pathlib
import pickle
import subprocess
import sys

import numpy as np
import pytest
import reference
from bodies import AFFINE, COMPOSE, HALVE, MERGE, records, steps
from comparison import assert_same_bits
from operands import BF16, values
from targets import Target

import samebits as sb

X = values((100,), "f4")


def spans(random: np.random.Generator, length: int) -> list[tuple[int, int]]:
    """One of them is empty."""
    cuts = random.integers(0, length + 1, 3).tolist()
    return list(itertools.pairwise(sorted([0, *cuts, cuts[0], length])))


def merged(random: np.random.Generator, parts: list[sb.Partial]) -> sb.Partial:
    while len(parts) > 1:
        i = random.integers(len(parts) - 1)
        parts[i : i + 2] = [parts[i].merge(parts[i + 1])]
    return parts[0]


@pytest.mark.parametrize(
    ("shape", "dtype", "op", "axis", "result"),
    [
        ((1000,), "f4", "sum", None, None),
        ((77, 3), "f4", "sum", None, None),
        ((77, 3), BF16, "sum", 0, None),
        ((2, 77, 3), "f4", "sum", (-1, 1), "f8"),
        ((77,), "i1", "sum", 0, None),
        ((0, 2), "f4", "min", 0, None),
    ],
)
def test_slices_reduce_as_the_whole(
    target: Target, shape: tuple, dtype: object, op: str, axis: object, result: str | None
) -> None:
    random, x, cut = np.random.default_rng(1), values(shape, dtype), 1 if isinstance(axis, tuple) else 0
    parts = []
    for start, stop in spans(random, shape[cut]):
        piece = x.take(range(start, stop), cut)
        parts.append(sb.partial_reduce(target.put(piece), op, axis, start=start, dtype=result))
        assert parts[-1] == sb.partial_reduce(piece, op, axis, start=start, dtype=result)
        assert (parts[-1].start, parts[-1].stop) == (start, stop)
    whole, want = merged(random, parts), np.asarray(reference.reduce(x, op, axis, dtype=result))
    assert (whole.shape, whole.dtype, whole.reverse) == (want.shape, want.dtype.name, False)
    assert_same_bits(whole.finish(), want)
    there, out = whole.finish(like=target.put(X)), target.put(np.zeros_like(want))
    assert type(there) is target.kind and whole.finish(out=out) is out
    assert_same_bits(target.get(there), want)
    assert_same_bits(target.get(out), want)


@pytest.mark.parametrize(("axis", "reverse", "exclusive"), [(0, False, False), (0, True, True), (None, False, True)])
def test_slices_scan_as_the_whole(target: Target, axis: int | None, reverse: bool, exclusive: bool) -> None:
    x, options, before, pieces = values((90, 3), "f4"), {"reverse": reverse, "exclusive": exclusive}, None, []
    for start, stop in spans(np.random.default_rng(2), len(x))[:: -1 if reverse else 1]:
        piece = target.put(x[start:stop])
        alone = target.get(sb.partial_scan(piece, "sum", axis, before=before, **options))
        out = piece if axis == 0 else None
        got, before = sb.partial_scan(piece, "sum", axis, before=before, return_partial=True, out=out, **options)
        assert_same_bits(target.get(got), alone)
        pieces.insert(0 if reverse else len(pieces), alone)
    assert_same_bits(np.concatenate(pieces), reference.scan(x, "sum", axis, **options))
    assert before == sb.partial_reduce(x if axis == 0 else x.ravel(), "sum", 0, start=0, reverse=reverse)
    assert before.reverse == reverse


def test_the_initial_entry_is_the_total_so_far() -> None:
    got = sb.partial_scan(X[37:], "sum", before=sb.partial_reduce(X[:37], "sum", start=0), include_initial=True)
    assert_same_bits(got, sb.cumsum(X, include_initial=True)[37:])


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_mapped_file_piece_by_piece(tmp_path: pathlib.Path, mode: str) -> None:
    x, step = values((300_001,), "f4"), 70_001
    x.tofile(tmp_path / "x")
    mapped = np.memmap(tmp_path / "x", np.float32, mode)
    sums = mapped if mode == "r+" else np.memmap(tmp_path / "sums", np.float32, "w+", shape=x.shape)
    parts = [sb.partial_reduce(mapped[i : i + step], "sum", start=i) for i in range(0, len(x), step)]
    assert_same_bits(functools.reduce(sb.Partial.merge, parts).finish(), sb.sum(x))
    assert max(len(bytes(part)) for part in parts) < 250
    before = None
    for i in range(0, len(x), step):
        here = slice(i, i + step)
        _, before = sb.partial_scan(mapped[here], "sum", before=before, return_partial=True, out=sums[here])
    sums.flush()
    assert_same_bits(np.fromfile(sums.filename, np.float32), sb.cumsum(x))


def test_lazy_inputs(target: Target) -> None:
    head, tail = [sb.square(target.put(piece)) for piece in (X[:37], X[37:])]
    first = sb.partial_reduce(head, "sum", start=0)
    assert_same_bits(first.merge(sb.partial_reduce(tail, "sum", start=37)).finish(), sb.sum(X * X))
    assert_same_bits(target.get(sb.partial_scan(tail, "sum", before=first)), sb.cumsum(X * X)[37:])
    assert sb.partial_reduce(sb.positions(10), "sum", start=0).finish() == 45


@pytest.mark.parametrize(("op", "x"), [(COMPOSE, steps()), (MERGE, records())], ids=["compose", "merge"])
def test_operators_on_structs(target: Target, op: sb.Operator, x: dict[str, np.ndarray]) -> None:
    head, tail = [{name: target.put(x[name][span]) for name in x} for span in (slice(11), slice(11, None))]
    first = sb.partial_reduce(head, op, 0, start=0)
    whole = first.merge(sb.partial_reduce(tail, op, 0, start=11))
    total, sums = whole.finish(like=target.put(X)), sb.partial_scan(tail, op, 0, before=first)
    assert whole.dtype == [(name, x[name].dtype.name) for name in x]
    for name in x:
        assert_same_bits(target.get(total[name]), sb.reduce(x, op, 0)[name])
        assert_same_bits(target.get(sums[name]), sb.scan(x, op, 0)[name][11:])


def test_a_partial_is_an_immutable_value() -> None:
    p = sb.partial_reduce(X, "sum", start=3)
    changing = bytearray(bytes(p))
    twins = [sb.Partial.from_bytes(changing), sb.Partial.from_bytes(memoryview(changing)), copy.deepcopy(p)]
    changing[-1] ^= 1
    assert {p, *twins, pickle.loads(pickle.dumps(p))} == {p}
    assert p != sb.partial_reduce(X, "sum", start=4) and p != bytes(p)
    for name in ("start", "stop", "shape", "dtype", "other"):
        with pytest.raises(AttributeError):
            setattr(p, name, 0)


def test_another_process_gets_the_operator_with_a_pickle_but_not_with_bytes() -> None:
    program = """if True:
        import pickle, sys, samebits as sb
        data, pickled = pickle.load(sys.stdin.buffer)
        early = sb.Partial.from_bytes(data)
        try:
            early.finish()
        except ValueError as error:
            print(early, error)
        print(early.merge(pickle.loads(pickled)).finish()["b"])
    """
    first, second = [sb.partial_reduce({"a": 0.5, "b": b}, COMPOSE, start=i) for i, b in ((0, [8, 1]), (2, [1]))]
    given = pickle.dumps((bytes(first), pickle.dumps(second)))
    printed = subprocess.run([sys.executable, "-c", program], input=given, stdout=subprocess.PIPE, check=True).stdout
    assert printed.decode().splitlines() == [
        "Partial(start=0, stop=2, shape=(), dtype=struct) "
        "the partial is of structs, whose Operator this process lacks; make it first",
        "3.5",
    ]


def test_c_names_an_operator_by_the_same_hash(tmp_path: pathlib.Path) -> None:
    if not pathlib.Path(sb.get_library_dir()).exists():
        pytest.skip("only the built package carries the C library")
    (tmp_path / "main.c").write_text("""
        #include <samebits/define.h>
        #include <samebits/partial.h>
        #include <stdio.h>
        SB_STRUCT(affine, float a, b;)
        SB_OPERATOR(compose, affine, return (affine){left.a*right.a, right.a*left.b + right.b};)
        int main(void) {
          affine x[] = {{0.5f, 8}, {0.5f, 1}};
          sb_tensor in = {x, SB_BYTES(sizeof *x), 1, (int64_t[]){2}};
          sb_context *ctx;
          sb_partial p = {0};
          sb_op op;
          return sb_open(&ctx, "cpu") || sb_define_operator(&op, &compose, &(affine){1, 0}) ||
                 sb_partial_reduce(ctx, &p, in.dtype, &in, NULL, -1, 0, op, 0) || !fwrite(p.data, p.size, 1, stdout);
        }""")
    folder = sb.get_library_dir()
    command = ["cc", "-ffp-contract=off", "main.c", "-I", sb.get_include(), "-L", folder, f"-Wl,-rpath,{folder}"]
    subprocess.run([*command, "-lsamebits", "-lm"], cwd=tmp_path, check=True)
    from_c = sb.Partial.from_bytes(subprocess.check_output(tmp_path / "a.out"))
    assert from_c == sb.partial_reduce({"a": 0.5, "b": [8, 1]}, COMPOSE, start=0)
    assert from_c.dtype == AFFINE
    assert from_c.merge(sb.partial_reduce({"a": 0.5, "b": [1]}, COMPOSE, start=2)).finish()["b"] == 3.5


def part(start: int, op: object = "sum", **options: object) -> sb.Partial:
    return sb.partial_reduce(X[:10], op, start=start, **options)


def in_a_dry_run() -> None:
    with sb.dry_run():
        part(0)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: part(0).merge(part(11)), ValueError, "not neighbours"),
        (lambda: part(0).merge(part(10, HALVE)), ValueError, "operator"),
        (lambda: part(0).merge(part(10, dtype="f8")), TypeError, "f64"),
        (lambda: part(0).merge(bytes(part(10))), TypeError, "following is of type bytes, but must be a Partial"),
        (lambda: part(10).finish(), ValueError, "10"),
        (lambda: part(0).finish(out=np.zeros(2, "f4")), ValueError, r"out has shape \(2,\)"),
        (lambda: part(0).finish(out=np.zeros((), "f8")), TypeError, "out has type float64"),
        (lambda: part(-1), ValueError, "start is -1"),
        (lambda: part(1.0), TypeError, "start is 1.0"),
        (lambda: sb.partial_reduce(1.0, "sum", start=0), ValueError, "axis|axes"),
        (lambda: sb.partial_scan(X, "sum", before=part(10)), ValueError, "before"),
        (lambda: sb.partial_scan(X, "max", before=part(0)), ValueError, "before"),
        (lambda: sb.partial_scan(X, "sum", before=part(0), reverse=True), ValueError, "before"),
        (lambda: sb.partial_scan(X, "sum", before=0), TypeError, "before is of type int"),
        (lambda: sb.Partial.from_bytes(bytes(part(0))[:-1]), ValueError, "truncated"),
        (lambda: sb.Partial.from_bytes(bytes(part(0))[:-1] + b"?"), ValueError, "damaged"),
        (lambda: sb.Partial.from_bytes(b""), ValueError, "partial"),
        (lambda: sb.Partial.from_bytes(80), TypeError, "bytes-like"),
        (lambda: sb.Partial(b""), TypeError, "from_bytes"),
        (in_a_dry_run, RuntimeError, "dry run"),
    ],
)
def test_refusals(call: object, error: type, words: str) -> None:
    with pytest.raises(error, match=words):
        call()
