/* Template: the combiner of OP on TYPE. Undefines OP. */
#include "cpu/kernels/lanes.h"

#include "cpu/kernels/join.h"
#include "cpu/kernels/reduce.h"
#include "cpu/kernels/scan.h"
#include "cpu/kernels/segment_reduce.h"
#include "cpu/kernels/segment_scan.h"
#if OP == OP_SUM
#include "cpu/kernels/add.h"
#elif OP == OP_MIN || OP == OP_MAX
#include "cpu/kernels/locate.h"
#endif
#if OP == OP_SUM && IS_FLOAT(TYPE)
#include "cpu/kernels/products.h"
#endif

static const combiner NAME(combiner) = {
    .scan = NAME(scan),
    .reduce = NAME(reduce),
    .join = NAME(join),
    .reduce_segments = NAME(reduce_segments),
    .scan_segments = NAME(scan_segments),
#if OP == OP_SUM
    .add = NAME(add),
#elif OP == OP_MIN || OP == OP_MAX
    .locate = NAME(locate),
    .locate_segments = NAME(locate_segments),
#endif
#if OP == OP_SUM && IS_FLOAT(TYPE)
    .fold_products = NAME(fold_products),
#endif
};

#undef OP
