/* Host memory. The system maps a large block anew each time, and the faults on its fresh pages can take several times
   as long as the operation that wanted it. So a context keeps such scratch for its next calls. */
#ifndef SB_CPU_MEMORY_H
#define SB_CPU_MEMORY_H

#include "core/context.h"

enum { MOST_KEPT_BLOCKS = 16 };

typedef struct kept_block {
  void *data; /* NULL in a free slot */
  size_t bytes;
  bool is_idle;
} kept_block;

sb_status cpu_alloc(sb_context *ctx, void **data, size_t bytes);
void cpu_free(sb_context *ctx, void *data);

sb_status cpu_alloc_scratch(sb_context *ctx, void **data, size_t bytes);
void cpu_free_scratch(sb_context *ctx, void *data, size_t bytes);
void drop_idle_scratch(sb_context *ctx);

/* What all contexts together keep now, and the most that they may. */
size_t idle_scratch_bytes(void);
size_t most_idle_scratch(void);

#endif
