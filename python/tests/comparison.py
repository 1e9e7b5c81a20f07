"""Equality of bits."""

import numpy as np


def assert_same_bits(got: np.ndarray, want: np.ndarray) -> None:
    got, want = np.asarray(got), np.asarray(want)
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    if got.tobytes() != want.tobytes():
        differs = np.frombuffer(got.tobytes(), np.uint8) != np.frombuffer(want.tobytes(), np.uint8)
        first = differs.argmax() // got.itemsize
        found, wanted = (f"{x.flat[first]} (bytes {x.flat[first].tobytes().hex()})" for x in (got, want))
        raise AssertionError(f"flat position {first} holds {found}, but should hold {wanted}")


def assert_all_same_bits(got: object, want: object) -> None:
    """For an array, or tuples of them."""
    assert isinstance(got, tuple) == isinstance(want, tuple)
    if not isinstance(want, tuple):
        return assert_same_bits(got, want)
    for x, y in zip(got, want, strict=True):
        assert_all_same_bits(x, y)
