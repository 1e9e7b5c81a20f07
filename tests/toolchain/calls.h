/* Public calls that between them reach every kernel, layout class and operator. Their addresses are made up, so they
   suit only a driver that runs nothing. */
#ifndef SB_TOOLCHAIN_CALLS_H
#define SB_TOOLCHAIN_CALLS_H

#include "samebits.h"

void make_every_kind_of_call(sb_context *ctx);

/* Its part for lengths, segments, selection, histograms and search. */
void make_ragged_calls(sb_context *ctx);

/* And for the sorts and what is built on them. */
void make_sorting_calls(sb_context *ctx);

/* And for maps, and the operators besides sum, product, min and max. */
void make_mapped_calls(sb_context *ctx);

#endif
