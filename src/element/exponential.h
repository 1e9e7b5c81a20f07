/* exp, log and the operator of logsumexp. They have no branches, so that loops over them become vector code. */
#ifndef SB_ELEMENT_EXPONENTIAL_H
#define SB_ELEMENT_EXPONENTIAL_H

#include "element/types.h"
#include "samebits/detail/logsumexp.h"

INLINE f32 exp_f32(f32 x) { return sb_expf(x); }
INLINE f64 exp_f64(f64 x) { return sb_exp(x); }
INLINE f32 log_f32(f32 x) { return sb_logf(x); }
INLINE f64 log_f64(f64 x) { return sb_log(x); }

#define logaddexp_f32 sb_logaddexp_f32_
#define logaddexp_f64 sb_logaddexp_f64_

#endif
