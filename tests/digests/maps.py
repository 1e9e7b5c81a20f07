"""Computes a row of maps.txt, whose variant is some maps and then an operator, such as "multiply,exp,sum".

All else is as in digests.txt. Every map gives the output type. Operand j of map i, both from 0, is input 3 + 2i + j, of
the first input's type, data and shape. "rows" wraps, and reads the input through indices that are as gather's, with
that k. "pair", "compose" and "stir8" are those of tests/support, and the struct of the first two is listed as c64.
"""

# ruff: noqa: ANN001, ANN201, ANN202, ANN204

import operator

import exponential
import numpy as np
import reference


def _pair(x, a):
    return np.stack([x, a], -1).view(np.complex64)[..., 0]


reference.define_operator("compose", lambda x, y: _pair(x.real * y.real, y.real * x.imag + y.imag), 1)
reference.define_operator("stir8", lambda x, y: x * 3 + y * 5 + 1, 77)

# NumPy gives the contract's results for a divisor of 0 and for counts that shift every bit out.
ARITHMETIC = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": reference.OPS["prod"],
    "divide": lambda x, a: x / a if x.dtype.kind == "f" else x // a,
    "modulo": np.mod,
    "shift_left": np.left_shift,
    "shift_right": np.right_shift,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": lambda x, _: ~x,
    "negate": lambda x, _: -x,
    "abs": lambda x, _: abs(x),
    "square": lambda x, _: reference.OPS["prod"](x, x),
    "sqrt": lambda x, _: np.sqrt(x),
    "exp": lambda x, _: exponential.exp(x),
    "log": lambda x, _: exponential.log(x),
}


def _widened(x):
    return x.astype(np.float32) if x.dtype in reference.HALVES else x


@np.errstate(all="ignore")
def _apply(name, dtype, x, a, b, indices):
    computed = np.float32 if dtype in reference.HALVES else dtype
    if name == "pair":
        return _pair(reference.astype(x, np.float32), reference.astype(a, np.float32))
    if name == "position":
        result = np.arange(x.size).reshape(x.shape)
    elif name == "rows":
        result = x[indices % len(x)]
    elif name == "where":
        result = np.where(_widened(x) != 0, a, b)
    elif name in ARITHMETIC:
        result = ARITHMETIC[name](reference.astype(x, computed), reference.astype(a, computed))
    else:
        result = x if name == "convert" else getattr(np, name)(_widened(x), _widened(a))
    return reference.astype(result, dtype)


class Mapped:
    """Stands for reference.py, and puts a row's first input through its maps."""

    def __init__(self, formula, machine, row):
        self.formula, self.machine, self.row = formula, machine, row

    def __getattr__(self, name):
        function = getattr(reference, name)
        if name not in ("scan", "reduce", "segment_reduce", "segment_scan"):
            return function
        return lambda x, *others, **options: function(self._mapped(x), *others, **options)

    def _mapped(self, x):
        _, variant, in_type, out_type, data = self.row[:5]
        for i, name in enumerate(variant.split(",")[:-1]):
            a, b = (self.formula["_generate"](self.machine, in_type, data, x.shape, 3 + 2 * i + j) for j in (0, 1))
            indices = self.formula["_indices"](self.machine, x.shape[:1], 3 + 2 * i, len(x), 2)
            x = _apply(name, np.dtype(self.formula["TYPES"][out_type][0]), x, a, b, indices)
        return x


def digest_of(formula, machine, line):
    row = line.split()
    if "," not in row[1]:
        return formula["digest_of"](machine, line)
    machine.functions = Mapped(formula, machine, row)
    # The copy of a map's results is their sum over no axes.
    plain = ["reduce", "sum"] if row[0] == "copy" else [row[0], row[1].split(",")[-1]]
    return formula["digest_of"](machine, " ".join(plain + row[2:]))
