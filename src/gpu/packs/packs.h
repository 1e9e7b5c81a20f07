/* Packs of compiled kernels. A pack is one seal, and items: first the names of its GPUs, then the kernels. */
#ifndef SB_GPU_PACKS_PACKS_H
#define SB_GPU_PACKS_PACKS_H

#include "gpu/packs/seal.h"

#define HOW_TO_PACK \
  "run the program with SAMEBITS_RECORD=FILE, and give that file to samebits-pack or to python -m samebits pack"

/* `size` bytes follow, and then zeros up to a multiple of 8. */
typedef struct pack_item {
  cache_key key;
  uint64_t size;
} pack_item;

static inline size_t item_padding(size_t size) { return -size % sizeof(uint64_t); }

/* Of a kernel's whole text. Anything after a colon in `architecture` is ignored. */
cache_key pack_key_of(const char *architecture, const char *text);

/* Those of SAMEBITS_PACK, once. One that is refused is only remembered for describe_packs; but if memory runs out,
   this fails, and the next call tries again. */
sb_status load_named_packs(void);

/* Whether the process has asked for any pack, good or bad. */
bool wants_packs(void);

/* The kernel in the `skipped` + 1-th pack that has it. It is the pack's memory, and lasts until the process ends. */
bool find_in_packs(cache_key key, int skipped, blob *binary);

/* One line: each pack with its GPUs, or why it is not used. */
void describe_packs(char *text, size_t size);

typedef sb_status pack_compiler(const char *architecture, const char *source, blob *binary);

/* sb_write_pack with any compiler. */
sb_status write_pack(const char *path, const char *const *records, int record_count, const char *gpus,
                     pack_compiler *compile, const char **summary);

#endif
