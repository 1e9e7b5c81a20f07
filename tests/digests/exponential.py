"""The library's own exp, log and logaddexp in NumPy. Their bits are defined by these steps, each rounded once."""

# ruff: noqa: ANN001, ANN201, ANN202

import numpy as np

F32, F64 = np.float32, np.float64

# 1 / log 2; log 2 in two parts; where exp becomes 0 and infinite; the terms of the series of exp and of log.
_CONSTANTS = {
    F32: (1.44269502, 0.693359375, -2.12194440e-4, -104, 89, 7, 4),
    F64: (1.4426950408889634, 0.6931471803691238, 1.9082149292705877e-10, -746, 710, 13, 10),
}
_POWER = (0.0013269406, 0.00967129413, 0.0555071123, 0.240222469, 0.693147004, 1)
_RATIO = (
    0.00536542246,
    -0.0300683007,
    0.0792088285,
    -0.137541875,
    0.191538483,
    -0.248572171,
    0.3332133,
    -0.499996483,
    1,
)


def _horner(x, falling):
    total = falling[0]
    for coefficient in falling[1:]:
        total = coefficient + x * total
    return total


@np.errstate(all="ignore")
def exp(x):
    real = x.dtype.type
    inverse, high, low, least, most, terms, _ = _CONSTANTS[real]
    x = np.clip(x, least, most)
    k = np.rint(x * real(inverse))
    r = x - k * real(high) - k * real(low)
    series = _horner(r, [1 / real(factorial) for factorial in np.cumprod(range(2, terms + 1))[::-1]])
    return np.ldexp(1 + (r + r * r * series), np.nan_to_num(k).astype(np.int32))


@np.errstate(all="ignore")
def log(x):
    real = x.dtype.type
    _, high, low, _, _, _, terms = _CONSTANTS[real]
    fraction, k = np.frexp(x)
    is_low = fraction < np.sqrt(real(0.5))
    f, k = np.where(is_low, 2 * fraction, fraction) - 1, (k - is_low).astype(real)
    s, h = f / (2 + f), real(0.5) * f * f
    tail = s * s * _horner(s * s, [2 / real(2 * n + 1) for n in range(terms, 0, -1)])
    result = k * real(high) + (f - (h - (s * (h + tail) + k * real(low))))
    return np.where((x > 0) & (x < np.inf), result, np.log(x))


def _fused(a, b, c):
    """a * b + c in f32. The product is exact in f64, and the sum is rounded to odd there, so f32 rounds as if once."""
    a, b, c = (np.asarray(x, F32).astype(F64) for x in (a, b, c))
    product = a * b
    total = product + c
    part = total - product
    lost = (product - (total - part)) + (c - part)
    is_even = np.asarray(total).view(np.int64) & 1 == 0
    return np.where(is_even & (abs(lost) > 0), np.nextafter(total, lost * np.inf), total).astype(F32)


def _fused_horner(x, falling):
    total = falling[0]
    for coefficient in falling[1:]:
        total = _fused(total, x, coefficient)
    return total


@np.errstate(all="ignore")
def logaddexp(x, y):
    if x.dtype == F64:
        t = exp(-np.fmin(abs(x - y), 746))
        return np.maximum(x, y) + (log(1 + t) + (t - ((1 + t) - 1)) / (1 + t))
    distance, scale = np.fmin(abs(x - y), F32(88)), F32(-1.44269502)
    k = _fused(distance, scale, 12583039) - F32(12583039)
    t = _fused_horner(_fused(distance, scale, -k), _POWER) * np.where(k > -127, np.ldexp(F32(1), k.astype(np.int32)), 0)
    return _fused(t, _fused_horner(t, _RATIO), np.maximum(x, y))
