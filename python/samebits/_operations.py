"""The numbers that the C extension knows operations by; src/operations.h lists their inputs and parameters."""

SCAN, REDUCE, ARGMIN, ARGMAX, ADD_N, FILL, COPY, FLATTEN, GATHER, TAKE_ALONG_AXIS = range(10)
SEGMENT_REDUCE, SEGMENT_ARGMIN, SEGMENT_ARGMAX, SEGMENT_SCAN = SEGMENTED = range(10, 14)
SELECT, PARTITION, NONZERO, RUNS, HISTOGRAM, HISTOGRAM_EDGES, BINCOUNT, SEARCHSORTED = range(14, 22)

# Of these, a last result of rank 0 is the count.
COUNTING = (SELECT, PARTITION, NONZERO, RUNS, BINCOUNT)

# The inputs that `length=` cuts, where that is not the first alone.
CUT_INPUTS = {SELECT: (0, 1), PARTITION: (0, 1), **dict.fromkeys((GATHER, *SEGMENTED, SEARCHSORTED), (1,))}

# What a result holds before an operation that may not write all of it: anything, what the caller's `out` held, zeros,
# or a copy of input i for FROM_INPUT + i.
UNSET, KEPT, ZEROS, FROM_INPUT = range(4)
MOST_OUTPUTS = 5

SUM, PROD, MIN, MAX = range(1, 5)
OPERATORS = {"sum": SUM, "prod": PROD, "min": MIN, "max": MAX}

EXCLUSIVE, REVERSE, INCLUDE_INITIAL, CLAMP = 1, 2, 4, 8

INDEX_MODES = {"error": 0, "zero": 1, "clamp": 2, "wrap": 3}
SIDES = {"left": 0, "right": 1}
