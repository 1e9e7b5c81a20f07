/* Writing files so that a full disk or a kill leaves no half of one in use. Both return 0 or an errno. */
#ifndef SB_GPU_FILES_H
#define SB_GPU_FILES_H

#include "gpu/driver.h"

enum { DRAFT_SUFFIX_BYTES = 40 };

/* At the file's position. */
int write_all(int file, const void *data, size_t size);

/* Writes the parts to a draft, whose name is `name` and a suffix, and renames that. `folder` is as for openat. */
int publish_file(int folder, const char *name, const blob *parts, int count, bool must_last);

#endif
