"""Computes a row of maps.txt, whose variant is some maps and then an operator, such as "multiply,exp,sum".

All else is as in _digests.py. Every map gives the output type. The operand of map i, from 0, is input 3 + 2i, of the
first input's type, data and shape. "rows" wraps, and reads the input through indices that are as gather's, with that k.
"""

import copy
import operator
from collections.abc import Callable, Mapping
from typing import Any

from . import _digests
from ._digests import TYPES, Machine
from ._maps import exp, lazy, log, rows, sqrt
from ._operations import OPERATORS

# Of a Lazy and its operand, both in the output type.
Maps = Mapping[str, Callable[[Any, Any], Any]]
MAPS: Maps = {
    "multiply": operator.mul,
    "divide": lambda x, a: x // a if "int" in str(x.dtype) else x / a,
    "modulo": operator.mod,
    "shift_right": operator.rshift,
    "abs": lambda x, _: abs(x),
    "sqrt": lambda x, _: sqrt(x),
    "exp": lambda x, _: exp(x),
    "log": lambda x, _: log(x),
}


def is_built_in(line: str) -> bool:
    """The other rows have users' bodies, for which the CPU needs a compiler."""
    return set(line.split()[1].split(",")) <= {*MAPS, *OPERATORS, "rows", "-"}


class _Mapped:
    """Stands for a machine's functions, and puts a row's first input through its maps."""

    def __init__(self, machine: Machine, row: list[str], maps: Maps) -> None:
        self._machine, self._row, self._maps = machine, row, maps

    def __getattr__(self, name: str) -> Any:
        function = getattr(self._machine.functions, name)
        if name not in ("scan", "reduce", "segment_reduce", "segment_scan"):
            return function
        return lambda x, *others, **options: function(self._apply(lazy(x)), *others, **options)

    def _apply(self, x: Any) -> Any:
        _, variant, in_type, out_type, data = self._row[:5]
        dtype = TYPES[in_type if out_type[0] == "c" else out_type][0]  # a complex output stands for a pair
        for i, name in enumerate(variant.split(",")[:-1]):
            if name == "rows":
                x = rows(x, _digests._indices(self._machine, x.shape[:1], 3 + 2 * i, x.shape[0], 2), "wrap")
            else:
                a = lazy(_digests._generate(self._machine, in_type, data, x.shape, 3 + 2 * i))
                x = self._maps[name](x.astype(dtype), a.astype(dtype))
        return x


def digest_of(machine: Machine, line: str, maps: Maps = MAPS) -> str:
    """For a row of either table."""
    row = line.split()
    if "," not in row[1]:
        return _digests.digest_of(machine, line)
    mapped = copy.copy(machine)
    mapped.functions = _Mapped(machine, row, maps)
    # The copy of a map's results is their sum over no axes.
    plain = ["reduce", "sum"] if row[0] == "copy" else [row[0], row[1].split(",")[-1]]
    return _digests.digest_of(mapped, " ".join(plain + row[2:]))
