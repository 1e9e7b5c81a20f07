"""Computes digests of results on fixed inputs with reference.py, the contract as code.

    digests.py --check             the digests in digests.txt and maps.txt are those of reference.py
    digests.py --write             puts them there; a digest that changes is a break of the contract
    digests.py --compare PROGRAM   PROGRAM, which is main.c, gets them from the C reference for every pair of types

python/samebits/_digests.py says how to read a row, and where its inputs come from.
"""

from __future__ import annotations

import argparse
import itertools
import pathlib
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator

try:
    import maps
    import numpy as np
    import reference
except ImportError as missing:
    print(f"skipped: this needs NumPy 2 and ml_dtypes: {missing}")
    sys.exit(77)

TABLES = [pathlib.Path(__file__).with_name(name) for name in ("digests.txt", "maps.txt")]
# By its path, since importing the package would need the library built.
FORMULA = runpy.run_path(str(pathlib.Path(__file__).resolve().parents[2] / "python/samebits/_digests.py"))
TYPES = FORMULA["TYPES"]
# By the first letters of bools, integers, floats and complex numbers.
MAPS_OF_KINDS = {
    "bifc": "rows where equal not_equal",
    "bif": "position less less_equal greater greater_equal",
    "ifc": "add subtract multiply negate square",
    "if": "divide abs",
    "bi": "and or xor not",
    "i": "modulo shift_left shift_right",
    "f": "sqrt exp log",
}
np.seterr(invalid="ignore")  # some inputs hold signalling NaNs


class Reference:
    functions = reference

    def array(self, content: bytes, dtype: str, shape: tuple[int, ...]) -> np.ndarray:
        return np.frombuffer(content, dtype).reshape(shape).copy()

    def content(self, array: np.ndarray) -> bytes:
        return array.tobytes()


def with_digest(line: str) -> str:
    """The line with its last column computed afresh."""
    if not FORMULA["is_row"](line):
        return line
    return f"{line[: line.rindex(' ')]} {maps.digest_of(FORMULA, Reference(), line)}"


def rows_of_positions_and_counts(source: str, pair: str) -> Iterator[str]:
    yield f"nonzero - {pair} 4,5,3 - -"
    if source[0] == "c":
        return
    yield f"segment_argmax - {pair} 100 - 12,60"
    for kind, variant, reach in itertools.product(("histogram", "histogram_edges"), ("drop", "clamp"), (1, 100)):
        yield f"{kind} {variant} {pair} 10,30 - 16,{reach}"
    if source in ("bool", "u8"):
        yield f"bincount - {pair} 300 - -"
    if source != "bool":
        yield from (f"searchsorted {side} {pair} 10,9 - 32,{reach}" for side in ("left", "right") for reach in (4, 128))


def rows_of_sorts(source: str, pair: str, with_positions: bool) -> Iterator[str]:
    for direction in ("up", "down") if source[0] != "c" else ():
        if with_positions:
            yield f"argsort {direction} {pair} 30,4 0 -"
            yield f"segment_argsort {direction} {pair} 100 - 12,60"
        else:
            yield from (f"{sort} {direction} {pair} 3,40 1 -" for sort in ("sort", "sort_pairs"))
            yield f"top_k {direction} {pair} 40,3 0 7"
            yield f"unique {'sorted' if direction == 'up' else 'met'} {pair} 10,9 - -"


def rows_of_maps(source: str, result: str, pair: str) -> Iterator[str]:
    names = ["convert"]
    if source == result:
        kind = "f" if result == "bf16" else result[0].replace("u", "i")
        names += [name for kinds, some in MAPS_OF_KINDS.items() if kind in kinds for name in some.split()]
    elif result == "f32":
        names += ["add", "where", "rows", "less"]
    yield from (f"copy {name},- {pair} 100,3 - -" for name in names)


def rows_for_types(source: str, result: str) -> Iterator[str]:
    """Every operation that takes these types, less its data and digest, which go in the braces."""
    pair = f"{source} {result} {{}}"
    if source[0] == "c" and result[0] != "c":
        return
    yield f"copy - {pair} 300 - -"
    yield from rows_of_maps(source, result, pair)
    if source == result:
        yield f"fill - {pair} - - 3,2"
        yield from (f"gather {mode} {pair} 2,3,5,2 2,1 2,3,4" for mode in ("zero", "clamp", "wrap"))
        yield from (f"{move} - {pair} 9,4,2 {rank} -" for move in ("select", "partition") for rank in (1, 3))
        yield f"runs - {pair} 200 - -"
        yield f"scatter assign {pair} 30,2 - 9"
        yield from rows_of_sorts(source, pair, with_positions=False)
    if result == "i64":
        yield from rows_of_positions_and_counts(source, pair)
        yield from rows_of_sorts(source, pair, with_positions=True)
        yield f"coo_to_csr - {pair} 60 - 5,4"
        yield f"csr_transpose - {pair} 60 - 9,40,7"
    if result in ("i32", "i64") and source[0] != "c":
        yield from (f"{find} - {pair} 20,7 {axes} -" for find in ("argmin", "argmax") for axes in ("0", "1", "0,1"))
    if source == "u8" and (result in ("i64", "u64") or result[0] in "fc" or result == "bf16"):
        yield f"bincount_weighted - {pair} 900 - -"
    if "f" in source and result[0] in "iu":
        return
    yield from (f"add_n - {pair} 20 - {count}" for count in (1, 7))
    ops = ["sum", "prod"] if result[0] == "c" else ["sum", "prod", "min", "max"]
    if source == result and result[0] != "c":
        ops += ["logsumexp"] if "f" in result else ["and", "or", "xor"]
    for op in ops:
        yield from (f"scan {op} {pair} 11,6 {flags % 3 % 2} {flags}" for flags in (0, 1, 2, 6))
        yield from (f"reduce {op} {pair} {shape} -" for shape in ("3,9,2 0,2", "50,2 0", "2,0 1"))
        if source == result:
            yield f"scatter {op} {pair} 30,2 - 9"
            yield f"segment_reduce {op} {pair} 60,2 - 9,40"
            yield from (f"segment_scan {op} {pair} 60,2 - 9,40,{flags}" for flags in (0, 3))


def compare_every_type(program: str) -> int:
    rows = (row for pair in itertools.product(TYPES, TYPES) for row in rows_for_types(*pair))
    with tempfile.NamedTemporaryFile("w") as table:
        for row, data in itertools.product(rows, ("wide", "unit", "few", "bits")):
            print(with_digest(row.format(data) + " ?"), file=table)
        table.flush()
        return subprocess.run([program, "reference", table.name], check=False).returncode


def renew(table: pathlib.Path, write: bool) -> int:
    """Returns how many rows differ."""
    old = table.read_text().splitlines()
    new = [with_digest(line) for line in old]
    changed = [line for line, before in zip(new, old) if line != before]
    print(*changed, f"{len(changed)} rows of {table.name} differ from reference.py", sep="\n")
    if write:
        table.write_text("\n".join(new) + "\n")
    return len(changed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    modes = parser.add_mutually_exclusive_group(required=True)
    modes.add_argument("--check", action="store_true")
    modes.add_argument("--write", action="store_true")
    modes.add_argument("--compare", metavar="PROGRAM")
    options = parser.parse_args()
    if options.compare:
        return compare_every_type(options.compare)
    changed = sum(renew(table, options.write) for table in TABLES)
    return int(options.check and bool(changed))


if __name__ == "__main__":
    sys.exit(main())
