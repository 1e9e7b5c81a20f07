"""The numbers that the C extension knows operations by; src/operations.h lists their inputs and parameters."""

SCAN, REDUCE, ARGMIN, ARGMAX, ADD_N, FILL, COPY, FLATTEN, GATHER, TAKE_ALONG_AXIS = range(10)
SEGMENT_REDUCE, SEGMENT_ARGMIN, SEGMENT_ARGMAX, SEGMENT_SCAN = SEGMENTED = range(10, 14)
SELECT, PARTITION, NONZERO, RUNS, HISTOGRAM, HISTOGRAM_EDGES, BINCOUNT, SEARCHSORTED = range(14, 22)
SORT, ARGSORT, SORT_PAIRS, TOP_K = SORTS = range(22, 26)
SEGMENT_SORT, SEGMENT_ARGSORT, SEGMENT_SORT_PAIRS = SEGMENT_SORTS = range(26, 29)
UNIQUE, SCATTER, BINCOUNT_WEIGHTED = range(29, 32)
COO_TO_CSR, CSR_TO_COO, CSR_TRANSPOSE = SPARSE = range(32, 35)
FRONT = 35

# Of these, a last result of rank 0 is the count.
COUNTING = (SELECT, PARTITION, NONZERO, RUNS, BINCOUNT, BINCOUNT_WEIGHTED, COO_TO_CSR)

# The inputs that `length=` cuts, where that is not the first alone.
CUT_INPUTS = {
    SELECT: (0, 1),
    PARTITION: (0, 1),
    **dict.fromkeys((GATHER, *SEGMENTED, SEARCHSORTED, *SEGMENT_SORTS), (1,)),
}

# What a result holds before an operation that may not write all of it: anything, what the caller's `out` held, zeros,
# or a copy of input i for FROM_INPUT + i.
UNSET, KEPT, ZEROS, FROM_INPUT = range(4)
MOST_OUTPUTS = 5

SUM, PROD, MIN, MAX, ASSIGN, AND, OR, XOR, LOGSUMEXP = range(1, 10)
OPERATORS = {"sum": SUM, "prod": PROD, "min": MIN, "max": MAX, "and": AND, "or": OR, "xor": XOR, "logsumexp": LOGSUMEXP}

# Among the parameters. An Operator is named there by its number from `_steps.add_definition`.
PLACE_OF_OPERATOR = {SCAN: 1, **dict.fromkeys((REDUCE, SEGMENT_REDUCE, SEGMENT_SCAN, SCATTER), 0)}

EXCLUSIVE, REVERSE, INCLUDE_INITIAL, CLAMP = 1, 2, 4, 8
DESCENDING, SMALLEST, BY_APPEARANCE, UNIQUE_INDICES = 16, 32, 64, 128
LOW_BIT_SHIFT, HIGH_BIT_SHIFT = 16, 24  # as in SB_KEY_BITS

INDEX_MODES = {"error": 0, "zero": 1, "clamp": 2, "wrap": 3}
SIDES = {"left": 0, "right": 1}
