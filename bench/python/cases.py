"""The cases, and how a user of each library would write them."""

import functools
import math
import operator
from dataclasses import dataclass
from typing import Any

import samebits as sb

Array = Any
Library = Any  # a module that may not be installed


@dataclass(frozen=True)
class Case:
    operation: str
    shape: tuple[int, ...]  # for add_n, the count of inputs first; for gather, (batch, rows, width)
    axis: int = 0
    picks: int = 0
    dtype: str = "float32"

    @property
    def name(self) -> str:
        lengths = ", ".join(f"2^{int(math.log2(n))}" if n >= 1 << 19 and n & n - 1 == 0 else str(n) for n in self.shape)
        has_axis = self.operation in ("cumsum", "sum") and len(self.shape) > 1
        detail = f" x {self.picks}" if self.picks else f" axis {self.axis}" if has_axis else ""
        return f"{self.operation}{' bf16' if self.dtype == 'bfloat16' else ''} ({lengths}){detail}"

    @property
    def scans_across(self) -> bool:
        """Whether it is a cumsum along axis 0 or a middle axis."""
        return self.operation == "cumsum" and self.axis < max(len(self.shape) - 1, 1)


_SHARED = [
    Case("cumsum", (1 << 26,)),
    *(Case("cumsum", shape, axis) for shape in ((8192, 8192), (1 << 22, 16)) for axis in (0, 1)),
    *(Case("sum", (1 << 22, 16), axis) for axis in (0, 1)),
]
GPU_CASES = [
    *_SHARED,
    Case("cumsum", (16, 1 << 22), 1),
    Case("cumsum", (64, 4096, 256), 1),
    Case("cumsum", (22369621, 3)),
    Case("cumsum", (512, 131072), 1, dtype="bfloat16"),
    Case("sum", (8192, 8192)),
    *(Case("add_n", shape) for shape in ((2, 1 << 26), (9, 1 << 25), (64, 1 << 22))),
    Case("gather", (1, 1 << 20, 128), picks=1 << 20),
    Case("gather", (1, 131072, 4096), picks=32768, dtype="bfloat16"),
    Case("gather", (64, 16384, 64), picks=16384),
    Case("gather", (256, 65536, 1), picks=65536),
    Case("gather", (64, 65536, 3), picks=262144),
]
CPU_CASES = [
    *_SHARED,
    Case("sum", (1 << 26,)),
    Case("copy", (1 << 26,)),
    Case("fill", (1 << 26,)),
    Case("add_n", (8, 1 << 23)),
    Case("gather", (1, 1 << 19, 128), picks=1 << 19),
]


def with_samebits(case: Case, xs: list[Array], out: Array = None) -> Array:
    match case.operation:
        case "cumsum":
            return sb.cumsum(xs[0], case.axis, out=out)
        case "sum":
            return sb.sum(xs[0], case.axis, out=out)
        case "add_n":
            return sb.add_n(xs, out=out)
        case "gather":
            return sb.gather(xs[0], xs[1], batch_dims=1, out=out)
        case "copy":
            return sb.astype(xs[0], case.dtype, out=out)
    return sb.full_like(xs[0], 0.1, out=out)


def with_torch(torch: Library, case: Case, xs: list[Array], out: Array = None) -> Array:
    match case.operation:
        case "cumsum" | "sum":
            return getattr(torch, case.operation)(xs[0], case.axis, out=out)
        case "add_n":
            return functools.reduce(torch.Tensor.add_, xs[2:], torch.add(xs[0], xs[1], out=out))
        case "gather" if case.shape[0] == 1:
            return torch.index_select(xs[0][0], 0, xs[1][0], out=None if out is None else out[0])[None]
        case "gather":
            return torch.gather(xs[0], 1, xs[1][..., None].expand(-1, -1, case.shape[2]), out=out)
        case "copy":
            return out.copy_(xs[0])
    return out.fill_(0.1)


def with_namespace(xp: Library, case: Case, xs: list[Array]) -> Array:
    """For jax.numpy and CuPy."""
    match case.operation:
        case "add_n":
            return functools.reduce(operator.add, xs)
        case "gather" if case.shape[0] == 1:
            return xp.take(xs[0], xs[1][0], axis=1)
        case "gather":
            return xp.take_along_axis(xs[0], xs[1][..., None], axis=1)
    return getattr(xp, case.operation)(xs[0], axis=case.axis)
