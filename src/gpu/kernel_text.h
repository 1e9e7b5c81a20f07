/* The text that is compiled: users' functions, the settings as macros, and a kernel's source. */
#ifndef SB_GPU_KERNEL_TEXT_H
#define SB_GPU_KERNEL_TEXT_H

#include "gpu/kernel.h"

/* Both return memory from malloc, or NULL. The first gives the macros of the maps, for the second. */
char *map_text_of(const sb_context *ctx, const kernel_maps *maps);
char *kernel_text_of(const sb_context *ctx, const kernel_source *source, const kernel *k, const setting *settings,
                     const char *map_text);

#endif
