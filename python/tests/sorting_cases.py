"""Calls of the sorts, unique, scatter and the sparse conversions. Each takes the ARRAYS of ragged_cases.py."""

from collections.abc import Callable

import samebits as sb


def _sparse(x: object, k: object, n: object) -> tuple:
    columns = sb.astype(x[:, 1] > 0, "int32")
    *csr, count = sb.coo_to_csr(k, columns, x[:, 0], shape=(9, 2), size=20, return_count=True)
    short = sb.coo_to_csr(k, columns, shape=(9, 2), size=20, length=n)
    return count, short, sb.csr_to_coo(*csr), sb.csr_transpose(*csr, shape=(9, 2))


SORTING: dict[str, Callable] = {
    "sort": lambda x, m, k, o, n: (sb.sort(x, 0), sb.argsort(k, descending=True, bits=(0, 2), length=n)),
    "sort_pairs": lambda x, m, k, o, n: sb.sort_pairs(m, k),
    "top_k": lambda x, m, k, o, n: sb.top_k(x, 5, 0),
    "segment sorts": lambda x, m, k, o, n: (sb.segment_argsort(m, o), sb.segment_sort_pairs(x[:, 0], k, o, length=n)),
    "unique": lambda x, m, k, o, n: sb.unique_all(k, size=12, fill_value=-1, return_count=True, length=n + 20),
    "scatter": lambda x, m, k, o, n: (sb.scatter(x, k, x), sb.scatter(k, o, o, "assign", length=n)),
    "weights": lambda x, m, k, o, n: sb.bincount(k, x[:, 0], size=6, return_count=True),
    "sparse": lambda x, m, k, o, n: _sparse(x, k, n),
}
SORTING_WITH_A_WAIT: dict[str, Callable] = {
    "unique": lambda x, m, k, o, n: (sb.unique_all(k, sorted=False), sb.unique(n, return_inverse=True)),
    "coo_to_csr": lambda x, m, k, o, n: sb.coo_to_csr(k, k, x[:, 0], shape=(9, 9)),
}
