/* The first launch of every call that takes offsets: kernels/survey.c. */
#ifndef SB_GPU_SURVEY_H
#define SB_GPU_SURVEY_H

#include "gpu/kernel.h"
#include "gpu/kernels/segment_arguments.h"

/* Sets all of `a`, to zero where the offsets and the rows do not say. */
sb_status describe_offsets(sb_context *ctx, const segments *s, int64_t rows, size_limit rows_limit,
                           segment_arguments *a);

sb_status get_survey_kernel(sb_context *ctx, const segments *s, kernel *found);

sb_status launch_survey(sb_context *ctx, kernel k, const segment_arguments *a);

#endif
