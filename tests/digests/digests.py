"""Computes digests of results on fixed inputs with reference.py, the contract as code.

    digests.py --check             the digests in digests.txt are those of reference.py
    digests.py --write             puts them there; a digest that changes is a break of the contract
    digests.py --compare PROGRAM   PROGRAM, which is main.c, gets them from the C reference for every pair of types

A row of the table is: operation, variant, input type, output type, data, input shape, axes, extra, digest.

    operation        variant              axes               extra
    scan             sum prod min max     axis               the C flags
    reduce           sum prod min max     axes               -
    argmin, argmax   -                    axis, or all axes  -
    add_n            -                    -                  the number of inputs
    fill             -                    -                  the output's shape
    copy             -                    -                  -
    gather           zero clamp wrap      axis, batch_dims   the shape of the i64 indices

Part i of input k, in row-major order and with two parts to a complex element, comes from this, all modulo 2^64:

    u = (i + 1 + k * 2^32) * G;  u = (u xor u >> 32) * G;  G = 0x9e3779b97f4a7c15

With x as the f64 nearest to u, read as signed, times 2^-63, a part is, converted as by sb_copy:

    data   float                                     integer                            bool
    wide   x                                         the top bits of u                  u >> 62 == 0
    unit   1 + x / 64; x / 64 if it is imaginary     those, with the lowest bit set     the same
    bits   the top bits of u, as they are            the top bits of u                  the same
    few    FEW[u >> 60], for every type

Gather's indices are (u >> 32) mod (rows + 4) - 2, with k = 1. A digest is 64-bit FNV-1a of the result's bytes.
"""

from __future__ import annotations

import argparse
import itertools
import math
import pathlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator

try:
    import ml_dtypes
    import numpy as np
    import reference
except ImportError as missing:
    print(f"skipped: this needs NumPy 2 and ml_dtypes: {missing}")
    sys.exit(77)

TABLE = pathlib.Path(__file__).with_name("digests.txt")
G = np.uint64(0x9E3779B97F4A7C15)
FEW = np.array([0.0, -0.0, 0.0, -0.0, 0.0, -0.0, 1, -1, 1, -1, 2.5, -2.5, 1e-40, math.inf, -math.inf, math.nan])
KINDS = {"i": (8, 16, 32, 64), "u": (8, 16, 32, 64), "f": (16, 32, 64), "c": (64, 128)}
TYPES = {f"{kind}{bits}": np.dtype(f"{kind}{bits // 8}") for kind, sizes in KINDS.items() for bits in sizes}
TYPES.update(bool=np.dtype(bool), bf16=np.dtype(ml_dtypes.bfloat16))


def numbers(word: str) -> tuple[int, ...]:
    return () if word == "-" else tuple(map(int, word.split(",")))


def scramble(count: int, k: int) -> np.ndarray:
    u = (np.arange(count, dtype=np.uint64) + (1 + (k << 32))) * G
    return (u ^ u >> 32) * G


def generate(dtype: np.dtype, data: str, shape: tuple[int, ...], k: int = 0) -> np.ndarray:
    parts = 2 if dtype.kind == "c" else 1
    part = np.dtype(f"f{dtype.itemsize // 2}") if parts == 2 else dtype
    u = scramble(parts * math.prod(shape), k)
    if data == "few":
        values = reference.astype(FEW[u >> 60], part)
    elif part.kind == "b":
        values = u >> 62 == 0
    elif part.kind in "iu" or data == "bits":
        values = (u >> (64 - 8 * part.itemsize) | int(data == "unit")).astype(f"u{part.itemsize}").view(part)
    else:
        x = u.view(np.int64) * 2.0**-63
        values = reference.astype(x if data == "wide" else x / 64 + (np.arange(len(u)) % parts == 0), part)
    return values.view(dtype).reshape(shape)


def compute(row: list[str]) -> np.ndarray:
    operation, variant, in_type, out_type, data = row[:5]
    shape, axes, extra = map(numbers, row[5:8])
    x, dtype = generate(TYPES[in_type], data, shape), TYPES[out_type]
    if operation == "scan":
        exclusive, reverse, initial = (bool(extra[0] & flag) for flag in (1, 2, 4))
        return reference.scan(
            x, variant, axes[0], exclusive=exclusive, reverse=reverse, include_initial=initial, dtype=dtype
        )
    if operation == "reduce":
        return reference.reduce(x, variant, axes, dtype=dtype)
    if operation in ("argmin", "argmax"):
        return getattr(reference, operation)(x, axes[0] if len(axes) == 1 else None).astype(dtype)
    if operation == "add_n":
        return reference.add_n([generate(x.dtype, data, shape, k) for k in range(extra[0])], dtype=dtype)
    if operation == "fill":
        return reference.fill(np.empty(extra, dtype), x)
    if operation == "copy":
        return reference.astype(x, dtype)
    indices = (scramble(math.prod(extra), 1) >> 32).astype(np.int64) % (shape[axes[0]] + 4) - 2
    return reference.gather(x, indices.reshape(extra), axes[0], batch_dims=axes[1], mode=variant)


def with_digest(line: str) -> str:
    """The line with its last column computed afresh."""
    if not line or line.startswith("#"):
        return line
    digest = 0xCBF29CE484222325
    for byte in compute(line.split()).tobytes():
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{line[: line.rindex(' ')]} {digest:016x}"


def rows_for_types(source: str, result: str) -> Iterator[str]:
    """Every operation that takes these types, less its data and digest, which go in the braces."""
    pair = f"{source} {result} {{}}"
    if source[0] == "c" and result[0] != "c":
        return
    yield f"copy - {pair} 300 - -"
    if source == result:
        yield f"fill - {pair} - - 3,2"
        yield from (f"gather {mode} {pair} 2,3,5,2 2,1 2,3,4" for mode in ("zero", "clamp", "wrap"))
    if result in ("i32", "i64") and source[0] != "c":
        yield from (f"{find} - {pair} 20,7 {axes} -" for find in ("argmin", "argmax") for axes in ("0", "1", "0,1"))
    if "f" in source and result[0] in "iu":
        return
    yield from (f"add_n - {pair} 20 - {count}" for count in (1, 7))
    for op in ("sum", "prod") if result[0] == "c" else ("sum", "prod", "min", "max"):
        yield from (f"scan {op} {pair} 11,6 {flags % 3 % 2} {flags}" for flags in (0, 1, 2, 6))
        yield from (f"reduce {op} {pair} {shape} -" for shape in ("3,9,2 0,2", "50,2 0", "2,0 1"))


def compare_every_type(program: str) -> int:
    rows = (row for pair in itertools.product(TYPES, TYPES) for row in rows_for_types(*pair))
    with tempfile.NamedTemporaryFile("w") as table:
        for row, data in itertools.product(rows, ("wide", "unit", "few", "bits")):
            print(with_digest(row.format(data) + " ?"), file=table)
        table.flush()
        return subprocess.run([program, "reference", table.name], check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    modes = parser.add_mutually_exclusive_group(required=True)
    modes.add_argument("--check", action="store_true")
    modes.add_argument("--write", action="store_true")
    modes.add_argument("--compare", metavar="PROGRAM")
    options = parser.parse_args()
    if options.compare:
        return compare_every_type(options.compare)
    old = TABLE.read_text().splitlines()
    new = [with_digest(line) for line in old]
    changed = [line for line, before in zip(new, old) if line != before]
    print(*changed, f"{len(changed)} rows of {TABLE.name} differ from reference.py", sep="\n")
    if options.write:
        TABLE.write_text("\n".join(new) + "\n")
    return int(options.check and bool(changed))


if __name__ == "__main__":
    sys.exit(main())
