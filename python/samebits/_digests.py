"""Computes a row of digests.txt, the results on fixed inputs that every device and every release must give.

A row of the table is: operation, variant, input type, output type, data, input shape, axes, extra, digest.

    operation        variant              axes               extra
    scan             sum prod min max     axis               the C flags
    reduce           sum prod min max     axes               -
    argmin, argmax   -                    axis, or all axes  -
    add_n            -                    -                  the number of inputs
    fill             -                    -                  the output's shape
    copy             -                    -                  -
    gather           zero clamp wrap      axis, batch_dims   the shape of the i64 indices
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
    sort, argsort    up down              axis             -
    sort_pairs       up down              axis             -
    segment_argsort  up down              -                segments, longest
    top_k            up down              axis             k
    unique           sorted met           -                -
    scatter          its operator         -                rows
    bincount_weighted  -                  -                -
    coo_to_csr       -                    -                rows, columns
    csr_to_coo       -                    -                segments, longest
    csr_transpose    -                    -                segments, longest, columns

Part i of input k, in row-major order and with two parts to a complex element, comes from this, all modulo 2^64:

    u = (i + 1 + k * 2^32) * G;  u = (u xor u >> 32) * G;  G = 0x9e3779b97f4a7c15

With x as the f64 nearest to u, read as signed, times 2^-63, a part is, converted as by sb_copy:

    data   float                                     integer                            bool
    wide   x                                         the top bits of u                  u >> 62 == 0
    unit   1 + x / 64; x / 64 if it is imaginary     those, with the lowest bit set     the same
    bits   the top bits of u, as they are            the top bits of u                  the same
    few    FEW[u >> 60], for every type

Gather's indices are (u >> 32) mod (rows + 4) - 2, with k = 1.

With k = 1, a segment has length (u >> 32) mod longest >> (u mod 8), as far as the input reaches, and the last takes the
rest; a mask is of wide bools. With ramp(j, n) = (2j - n) / n: even bins go from -0.7 reach to 0.9 reach, given edge j
is ramp * |ramp| * reach, and sorted value j is ramp(j - j mod 2, values) * reach, converted. Positions and counts are
i64, nonzero gives coordinates, and the result of runs is their values and then their offsets.

The values of pairs are of "bits" and weights are as the input, both in the output type and with k = 1. Scatter's input
is its updates, its indices are as gather's, in mode zero, and its old values have k = 2. A matrix's input is its
values; rows (k = 1) and columns (k = 2) are (u >> 32) mod their number, and offsets are those of segments. Several
results follow each other as the package returns them, but csr_to_coo gives only the rows.

A digest is 64-bit FNV-1a of the result's bytes.

This imports nothing from the package, so that the table can be computed without the library that it judges.
"""

import math
from typing import Any, Protocol

import numpy as np

G = np.uint64(0x9E3779B97F4A7C15)
FEW = np.array([0.0, -0.0, 0.0, -0.0, 0.0, -0.0, 1, -1, 1, -1, 2.5, -2.5, 1e-40, math.inf, -math.inf, math.nan])
_KINDS = {"int": (8, 16, 32, 64), "uint": (8, 16, 32, 64), "float": (16, 32, 64), "complex": (64, 128)}

# The name and the size in bytes of each type, by its word in the table.
TYPES = {f"{kind[0]}{bits}": (f"{kind}{bits}", bits // 8) for kind, sizes in _KINDS.items() for bits in sizes}
TYPES.update(bool=("bool", 1), bf16=("bfloat16", 2))


class Machine(Protocol):
    """What computes a row: functions with the package's names and arguments, and the arrays that they take."""

    functions: Any

    def array(self, content: bytes, dtype: str, shape: tuple[int, ...]) -> Any: ...

    def content(self, array: Any) -> bytes: ...


def is_row(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def _numbers(word: str) -> tuple[int, ...]:
    return () if word == "-" else tuple(map(int, word.split(",")))


def _scramble(count: int, k: int) -> Any:
    u = (np.arange(count, dtype=np.uint64) + np.uint64(1 + (k << 32))) * G
    return (u ^ u >> 32) * G


def _generate(machine: Machine, word: str, data: str, shape: tuple[int, ...], k: int = 0) -> Any:
    parts = 2 if word[0] == "c" else 1
    part, size = TYPES[f"f{int(word[1:]) // 2}" if parts == 2 else word]
    u = _scramble(parts * math.prod(shape), k)

    def converted(values: Any) -> bytes:
        return machine.content(machine.functions.astype(machine.array(values.tobytes(), "float64", u.shape), part))

    if data == "few":
        content = converted(FEW[u >> 60])
    elif part == "bool":
        content = (u >> 62 == 0).tobytes()
    elif "int" in part or data == "bits":
        content = (u >> (64 - 8 * size) | int(data == "unit")).astype(f"u{size}").tobytes()
    else:
        x = u.view(np.int64) * 2.0**-63
        content = converted(x if data == "wide" else x / 64 + (np.arange(len(u)) % parts == 0))
    return machine.array(content, TYPES[word][0], shape)


def _indices(machine: Machine, shape: tuple[int, ...], k: int, choices: int, spill: int = 0) -> Any:
    picks = (_scramble(math.prod(shape), k) >> 32).astype(np.int64) % (choices + 2 * spill) - spill
    return machine.array(picks.tobytes(), "int64", shape)


def _offsets(machine: Machine, rows: int, count: int, longest: int) -> Any:
    u = _scramble(count - 1, 1)
    ends = np.cumsum((u >> 32) % longest >> u % 8).astype(np.int64).clip(max=rows)
    return machine.array(np.r_[0, ends, rows].astype(np.int64).tobytes(), "int64", (count + 1,))


def _compute_plain(machine: Machine, row: list[str]) -> Any:
    operation, variant, in_type, out_type, data = row[:5]
    shape, axes, extra = map(_numbers, row[5:8])
    sb, x = machine.functions, _generate(machine, in_type, data, shape)
    dtype, size = TYPES[out_type]
    if operation == "scan":
        exclusive, reverse, initial = (bool(extra[0] & flag) for flag in (1, 2, 4))
        return sb.scan(x, variant, axes[0], exclusive=exclusive, reverse=reverse, include_initial=initial, dtype=dtype)
    if operation == "reduce":
        return sb.reduce(x, variant, axes, dtype=dtype)
    if operation in ("argmin", "argmax"):
        return sb.astype(getattr(sb, operation)(x, axes[0] if len(axes) == 1 else None), dtype)
    if operation == "add_n":
        return sb.add_n([_generate(machine, in_type, data, shape, k) for k in range(extra[0])], dtype=dtype)
    if operation == "fill":
        return sb.fill(machine.array(bytes(size * math.prod(extra)), dtype, extra), x)
    if operation == "copy":
        return sb.astype(x, dtype)
    return sb.gather(x, _indices(machine, extra, 1, shape[axes[0]], 2), axes[0], batch_dims=axes[1], mode=variant)


def _compute_segments(machine: Machine, row: list[str]) -> Any:
    operation, variant, in_type, out_type, data = row[:5]
    shape, _, (count, longest, *flags) = map(_numbers, row[5:8])
    sb, x, dtype = machine.functions, _generate(machine, in_type, data, shape), TYPES[out_type][0]
    offsets = _offsets(machine, shape[0], count, longest)
    if operation == "segment_argsort":
        return sb.segment_argsort(x, offsets, descending=variant == "down")
    if operation == "segment_reduce":
        return sb.segment_reduce(x, offsets, variant, dtype=dtype)
    if operation == "segment_scan":
        exclusive, reverse = (bool(flags[0] & flag) for flag in (1, 2))
        return sb.segment_scan(x, offsets, variant, exclusive=exclusive, reverse=reverse, dtype=dtype)
    return sb.segment_argmax(x, offsets)


def _compute_places(machine: Machine, row: list[str]) -> Any:
    operation, variant, in_type, _, data = row[:5]
    shape, (n, reach) = _numbers(row[5]), _numbers(row[7])
    sb, x = machine.functions, _generate(machine, in_type, data, shape)
    if operation == "histogram":
        return sb.histogram(x, n, (-0.7 * reach, 0.9 * reach), clamp=variant == "clamp")[0]
    ramp = (2 * np.arange(n + 1) - n) / n
    if operation == "histogram_edges":
        return sb.histogram(x, (ramp * abs(ramp) * reach).tolist(), clamp=variant == "clamp")[0]
    values = machine.array((ramp[np.arange(n) // 2 * 2] * reach).tobytes(), "float64", (n,))
    return sb.searchsorted(sb.astype(values, TYPES[in_type][0]), x, variant)


def _compute_counted(machine: Machine, row: list[str]) -> list[Any]:
    operation, shape = row[0], _numbers(row[5])
    sb, x = machine.functions, _generate(machine, row[2], row[4], shape)
    if operation == "runs":
        return list(sb.runs(x))
    if operation in ("nonzero", "bincount"):
        return [sb.argwhere(x) if operation == "nonzero" else sb.bincount(x)]
    mask = _generate(machine, "bool", "wide", shape[: int(row[6])], 1)
    return [sb.select(x, mask) if operation == "select" else sb.partition(x, mask)[0]]


def _compute_ordered(machine: Machine, row: list[str]) -> list[Any]:
    operation, variant, in_type, out_type, data = row[:5]
    shape, axes, extra = map(_numbers, row[5:8])
    sb, x, down = machine.functions, _generate(machine, in_type, data, shape), variant == "down"
    if operation == "unique":
        return list(sb.unique_all(x, sorted=variant == "sorted"))
    if operation == "top_k":
        return list(sb.top_k(x, extra[0], axes[0], largest=down))
    if operation == "sort_pairs":
        return list(sb.sort_pairs(x, _generate(machine, out_type, "bits", shape, 1), axes[0], descending=down))
    return [getattr(sb, operation)(x, axes[0], descending=down)]


def _compute_scattered(machine: Machine, row: list[str]) -> Any:
    operation, variant, in_type, out_type, data = row[:5]
    shape, _, extra = map(_numbers, row[5:8])
    sb, x = machine.functions, _generate(machine, in_type, data, shape)
    if operation == "bincount_weighted":
        return sb.bincount(x, _generate(machine, out_type, data, shape, 1))
    old = _generate(machine, out_type, data, (extra[0], *shape[1:]), 2)
    return sb.scatter(old, _indices(machine, shape[:1], 1, extra[0], 2), x, variant, mode="zero")


def _compute_sparse(machine: Machine, row: list[str]) -> list[Any]:
    operation, shape, extra = row[0], _numbers(row[5]), _numbers(row[7])
    sb, size = machine.functions, (extra[0], extra[-1])
    entries = _indices(machine, shape, 2, size[1]), _generate(machine, row[2], row[4], shape)
    if operation == "coo_to_csr":
        return list(sb.coo_to_csr(_indices(machine, shape, 1, size[0]), *entries, shape=size))
    offsets = _offsets(machine, shape[0], extra[0], extra[1])
    if operation == "csr_to_coo":
        return [sb.csr_to_coo(offsets, *entries)[0]]
    return list(sb.csr_transpose(offsets, *entries, shape=size))


def _compute(machine: Machine, row: list[str]) -> list[Any]:
    """The arrays whose bytes make the digest."""
    if row[0].startswith("segment_"):
        return [_compute_segments(machine, row)]
    if row[0] in ("histogram", "histogram_edges", "searchsorted"):
        return [_compute_places(machine, row)]
    if row[0] in ("select", "partition", "nonzero", "runs", "bincount"):
        return _compute_counted(machine, row)
    if row[0] in ("sort", "argsort", "sort_pairs", "top_k", "unique"):
        return _compute_ordered(machine, row)
    if row[0] in ("scatter", "bincount_weighted"):
        return [_compute_scattered(machine, row)]
    if row[0] in ("coo_to_csr", "csr_to_coo", "csr_transpose"):
        return _compute_sparse(machine, row)
    return [_compute_plain(machine, row)]


def digest_of(machine: Machine, line: str) -> str:
    """What the last column of a row should be, according to `machine`."""
    digest = 0xCBF29CE484222325
    for byte in b"".join(map(machine.content, _compute(machine, line.split()))):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{digest:016x}"
