/* Template: the sums in f32 of tiles that hold STORED, a 16-bit float. Undefines STORED. */
#include "cpu/kernels/lanes.h"

#include "cpu/kernels/add.h"
#include "cpu/kernels/join.h"
#include "cpu/kernels/reduce.h"
#include "cpu/kernels/scan.h"

static const combiner NAME(combiner) = {NAME(scan), NAME(reduce), NULL, NAME(add)};

#undef STORED
