"""Checks that the operations share."""

import operator
from collections.abc import Mapping, Sequence

from ._dispatch import kind_of
from ._fusing import Fusing, kind_of_call, refuse_structs
from ._kind import Kind
from ._types import I8, I32, I64, LIMITS, NAMES, U32, U64, Array, DType, Shape

Axes = int | Sequence[int] | None


def take_all(arrays: Sequence[Array], outs: Sequence[Array] = ()) -> tuple[Kind, tuple[Array, ...]]:
    kind, like = kind_of_call((*arrays, *outs))
    if type(kind) is Fusing:
        refuse_structs(arrays)
    for out in outs:
        own = kind_of(out)
        own.check_output(out)
        if own.name != kind.name:
            raise TypeError(f"out is a {own.name} array, but an input is a {kind.name} one; they must be of one kind")
    return kind, tuple([kind.adopt(x, like) for x in arrays])


def result_type(kind: Kind, default: int, dtype: DType, shape: Shape, out: Array | None) -> int:
    """The type that `dtype` or `out` asks for, or else the default. Also checks the shape of `out`."""
    if out is None:
        return kind.default_type(default) if dtype is None else kind.code_of(dtype)
    if kind.shape_of(out) != shape:
        raise ValueError(f"out has shape {kind.shape_of(out)}, but the result has shape {shape}")
    code = kind.type_of(out)
    if dtype is not None and kind.code_of(dtype) != code:
        raise TypeError(f"dtype is {NAMES[kind.code_of(dtype)]}, but out has type {NAMES[code]}")
    return code


def moved_type(kind: Kind, x: Array, shape: Shape, out: Array | None) -> int:
    code = kind.type_of(x)
    if out is not None and result_type(kind, code, None, shape, out) != code:
        raise TypeError(f"out has type {NAMES[kind.type_of(out)]}, but the result has type {NAMES[code]}")
    return code


def positions_type(kind: Kind, among: int, dtype: DType, shape: Shape, out: Array | None) -> int:
    """For positions among so many elements."""
    code = result_type(kind, I64, dtype, shape, out)
    if code not in (I32, I64):
        raise TypeError(f"positions are asked for as {NAMES[code]}, but must be int32 or int64")
    if code == I32 and among - 1 > LIMITS[I32][1]:
        remedy = "set jax_enable_x64" if kind.default_type(I64) == I32 else "ask for int64"
        raise ValueError(f"positions among {among} elements do not fit in int32; {remedy}")
    return code


def as_indices(kind: Kind, name: str, indices: Array, wrap_at: int = 0) -> Array:
    """As int32 or int64."""
    code = kind.type_of(indices)
    if code in (I32, I64):
        return indices
    if not I8 <= code <= U64 and 0 not in kind.shape_of(indices):  # an empty list has no type of its own
        raise TypeError(f"{name} has type {NAMES[code]}, but must be of an integer type")
    if code == U32 and kind.default_type(I64) == I32:  # without int64, the upper half would turn negative
        indices = kind.evaluated(indices) % wrap_at if wrap_at else kind.evaluated(indices).clip(0, LIMITS[I32][1])
    return kind.convert(indices, kind.default_type(I64))


def choose(name: str, given: str, choices: Mapping[str, int]) -> int:
    if isinstance(given, str) and given in choices:
        return choices[given]
    raise ValueError(f"{name} is {given!r}, but must be one of {', '.join(map(repr, choices))}")


def as_integer(name: str, given: int) -> int:
    if type(given) is int:
        return given
    if isinstance(given, bool) or not hasattr(given, "__index__") or getattr(given, "shape", ()) != ():
        raise TypeError(f"{name} is {given!r}, but must be an integer")
    return operator.index(given)


def as_size(name: str, given: int) -> int:
    size = as_integer(name, given)
    if size < 0:
        raise ValueError(f"{name} is {size}, but must not be negative")
    if size > LIMITS[I64][1]:
        raise ValueError(f"{name} is {size}, but must be less than 2^63")
    return size


def check_axis(axis: int, rank: int) -> int:
    """The axis counted from the front."""
    if type(axis) is not int:
        axis = as_integer("axis", axis)
    if not -rank <= axis < rank:
        raise ValueError(f"axis {axis} is out of range for an array of rank {rank}")
    return operator.index(axis + rank if axis < 0 else axis)  # a constant, where torch.compile has made it a symbol


def check_axes(axis: Axes, rank: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(rank))
    if not isinstance(axis, (tuple, list, range)):
        return (check_axis(axis, rank),)  # type: ignore[arg-type]
    axes = tuple(sorted([check_axis(a, rank) for a in axis]))
    if len(set(axes)) < len(axes):
        raise ValueError(f"axis is {axis}, which names an axis twice")
    return axes


def tag_of(axis: Axes) -> object:
    return tuple([type(a) for a in axis]) if type(axis) is tuple else type(axis)
