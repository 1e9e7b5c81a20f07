"""Element types, as the numbers of sb_dtype."""

from typing import Any

# Any array, number or nested list; and any framework's dtype, its name, or bool, int, float or complex.
Array = Any
DType = Any
Shape = tuple[int, ...]

BOOL, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64, C64, C128 = range(1, 16)

CODES = {
    "bool": BOOL,
    "int8": I8,
    "int16": I16,
    "int32": I32,
    "int64": I64,
    "uint8": U8,
    "uint16": U16,
    "uint32": U32,
    "uint64": U64,
    "float16": F16,
    "bfloat16": BF16,
    "float32": F32,
    "float64": F64,
    "complex64": C64,
    "complex128": C128,
}
NAMES = {code: name for name, code in CODES.items()}

# The lowest and the highest value of each type that holds only whole numbers.
LIMITS = {
    BOOL: (0, 1),
    **{I8 + k: (-(1 << (8 << k) - 1), (1 << (8 << k) - 1) - 1) for k in range(4)},
    **{U8 + k: (0, (1 << (8 << k)) - 1) for k in range(4)},
}

# Sums and products of these widen, unless a dtype is given.
WIDENED = {code: U64 if code >= U8 else I64 for code in LIMITS}


def code_of(dtype: DType) -> int:
    """The number of a dtype of any framework, in either byte order."""
    name = dtype if isinstance(dtype, str) else getattr(dtype, "name", None)
    if not isinstance(name, str):
        name = str(dtype).rpartition(".")[2]  # as in torch.float32
    if name not in CODES:
        import numpy as np

        try:
            name = np.dtype(dtype).name
        except TypeError:
            name = str(dtype)
    if name not in CODES:
        raise TypeError(f"samebits has no element type {name}; it has {', '.join(CODES)}")
    return CODES[name]
