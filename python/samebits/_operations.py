"""The numbers that the C extension knows operations by; src/operations.h lists their inputs and parameters."""

SCAN, REDUCE, ARGMIN, ARGMAX, ADD_N, FILL, COPY, FLATTEN, GATHER, TAKE_ALONG_AXIS = range(10)

SUM, PROD, MIN, MAX = range(1, 5)
OPERATORS = {"sum": SUM, "prod": PROD, "min": MIN, "max": MAX}

EXCLUSIVE, REVERSE, INCLUDE_INITIAL = 1, 2, 4

INDEX_MODES = {"error": 0, "zero": 1, "clamp": 2, "wrap": 3}
