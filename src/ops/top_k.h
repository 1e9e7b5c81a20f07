/* The checks of sb_top_k, for an input that may be one slice of a longer one. */
#ifndef SB_OPS_TOP_K_H
#define SB_OPS_TOP_K_H

#include "core/view.h"

/* Fills the views of the outputs that are given, which must be at least one. */
sb_status check_top_outputs(const sb_tensor *values, const sb_tensor *positions, view checked[2]);

/* One of the outputs may be NULL. `*axis` comes out not negative. k may be any number. */
sb_status check_top_call(const view *values, const view *positions, const view *in, int *axis, uint32_t flags);

#endif
