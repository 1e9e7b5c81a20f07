/* Template: the combiners of TYPE. Undefines TYPE and PART. */

#if !IS_SIGNED(TYPE) /* these wrap, so signed integers use the unsigned kernels */
#define OP OP_SUM
#include "cpu/kernels/combiner.h"
#define OP OP_PROD
#include "cpu/kernels/combiner.h"
#endif

#if IS_INTEGER(TYPE) && !IS_SIGNED(TYPE)
#define OP OP_AND
#include "cpu/kernels/combiner.h"
#define OP OP_OR
#include "cpu/kernels/combiner.h"
#define OP OP_XOR
#include "cpu/kernels/combiner.h"
#endif

#if !IS_COMPLEX(TYPE)
#define OP OP_MIN
#include "cpu/kernels/combiner.h"
#define OP OP_MAX
#include "cpu/kernels/combiner.h"
#endif

#undef TYPE
#undef PART
