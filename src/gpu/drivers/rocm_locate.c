/* A copy that the process has loaded comes first: a framework's streams and memory mean nothing to another runtime.
   The compiler is sought beside that runtime, which may not load what a newer one makes. */
#include "gpu/drivers/rocm_locate.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* PyTorch's wheels drop the number. */
static const char *const endings[] = {".so.7", ".so.6", ".so"};
enum { ENDINGS = sizeof endings / sizeof *endings };

typedef struct search {
  const char *library;
  char *path;
} search;

/* A wheel may put a hash into the name, as in libhiprtc-0a1b2c3d.so, which libhiprtc-builtins.so must not pass for. */
static int match_loaded(struct dl_phdr_info *object, size_t size, void *wanted) {
  (void)size;
  const search *s = wanted;
  const char *slash = strrchr(object->dlpi_name, '/');
  if (!slash || strncmp(slash + 1, s->library, strlen(s->library)) != 0) return 0;
  const char *rest = slash + 1 + strlen(s->library);
  if (*rest == '-') rest += 1 + strspn(rest + 1, "0123456789abcdef");
  return strncmp(rest, ".so", 3) == 0 && realpath(object->dlpi_name, s->path);
}

static bool look_in_process(search s) { return dl_iterate_phdr(match_loaded, &s) != 0; }

/* The folder is the first `length` bytes of `root`, and then `below`. */
static bool look_under(search s, const char *root, size_t length, const char *below) {
  char file[PATH_MAX + 64];
  for (int i = 0; i < ENDINGS && length < PATH_MAX; i++) {
    snprintf(file, sizeof file, "%.*s%s/%s%s", (int)length, root, below, s.library, endings[i]);
    if (realpath(file, s.path)) return true;
  }
  return false;
}

static bool look_beside_runtime(search s) {
  char runtime[PATH_MAX];
  return look_in_process((search){HIP_RUNTIME, runtime}) &&
         look_under(s, runtime, (size_t)(strrchr(runtime, '/') - runtime), "");
}

static bool look_by_variable(search s, const char *variable, const char *below) {
  const char *list = secure_getenv(variable);
  while (list && *list) {
    size_t length = strcspn(list, ":");
    if (length && look_under(s, list, length, below)) return true;
    list += length + (list[length] == ':');
  }
  return false;
}

static bool ask_loader(search s) {
  char file[64];
  for (int i = 0; i < ENDINGS; i++) {
    snprintf(file, sizeof file, "%s%s", s.library, endings[i]);
    if (dlopen(file, RTLD_LAZY | RTLD_LOCAL)) return look_in_process(s); /* stays open: it is about to be used */
  }
  return false;
}

bool rocm_locate(const char *library, char *path) {
  search s = {library, path};
  return look_in_process(s) || look_beside_runtime(s) || look_by_variable(s, "ROCM_PATH", "/lib") ||
         look_by_variable(s, "LD_LIBRARY_PATH", "") || look_by_variable(s, "CONDA_PREFIX", "/lib") ||
         look_under(s, "", 0, "/opt/rocm/lib") || ask_loader(s);
}
