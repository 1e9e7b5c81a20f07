/* Copies whose input and output run along different axes. */
#ifndef SB_CPU_CROSSED_COPY_H
#define SB_CPU_CROSSED_COPY_H

#include "cpu/device.h"

/* For an input in memory, whose bits stay as they are. Does nothing, and returns false, unless the two sides' runs
   together span a tile. */
bool copy_crossed(const sb_context *ctx, const copy_task *task);

#endif
