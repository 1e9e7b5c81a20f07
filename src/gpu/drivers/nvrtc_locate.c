/* Where NVRTC may be. Loading it takes 10 ms, as much as all of a first call should with a warm cache, so we look for
   its file ourselves. */
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/nvrtc.h"

typedef struct search {
  char file[32]; /* "libnvrtc.so.13" */
  char *path;
} search;

static bool ask_loader(const search *s, int flags) {
  struct link_map *map = NULL;
  void *library = dlopen(s->file, RTLD_LAZY | RTLD_LOCAL | flags); /* stays open: it is about to be used */
  return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 && realpath(map->l_name, s->path);
}

static int lacks_memory(const char *folder, int error) {
  (void)folder;
  return error == ENOMEM;
}

/* The first `length` bytes of `root` are a folder's name, to the letter; `pattern` continues it as for glob. A lack of
   memory ends the search with an empty path, since it would go on to another compiler. */
static bool look_under(const search *s, const char *root, size_t length, const char *pattern) {
  char text[2 * PATH_MAX + 128];
  size_t used = 0;
  if (length >= PATH_MAX) return false;
  for (size_t i = 0; i < length; i++) {
    if (strchr("*?[]{}\\,", root[i])) text[used++] = '\\';
    text[used++] = root[i];
  }
  snprintf(text + used, sizeof text - used, "%s/%s", pattern, s->file);
  glob_t matches = {0};
  int result = glob(text, GLOB_BRACE, lacks_memory, &matches);
  bool found = result == 0 && realpath(matches.gl_pathv[0], s->path);
  globfree(&matches);
  if (!found) *s->path = 0;
  return found || result == GLOB_NOSPACE || result == GLOB_ABORTED;
}

#define PIP_FOLDERS "/nvidia/{cu13,cuda_nvrtc}/lib"
#define UNDER_PREFIX "{/lib64,/lib,/lib/python3*/{site,dist}-packages" PIP_FOLDERS "}"

static bool look_by_variable(const search *s, const char *variable, const char *pattern) {
  const char *list = secure_getenv(variable);
  while (list && *list) {
    size_t length = strcspn(list, ":");
    if (length && look_under(s, list, length, pattern)) return true;
    list += length + (list[length] == ':');
  }
  return false;
}

/* Where pip puts it if it also installed this library. */
static bool look_beside_us(const search *s) {
  static const char anchor;
  Dl_info us;
  const char *slash = dladdr(&anchor, &us) && us.dli_fname ? strrchr(us.dli_fname, '/') : NULL;
  return slash && look_under(s, us.dli_fname, (size_t)(slash - us.dli_fname), "{/..,/../..}" PIP_FOLDERS);
}

static bool look_everywhere(const search *s) {
  return ask_loader(s, RTLD_NOLOAD) || look_by_variable(s, "LD_LIBRARY_PATH", "") || look_beside_us(s) ||
         look_by_variable(s, "VIRTUAL_ENV", UNDER_PREFIX) || look_by_variable(s, "CONDA_PREFIX", UNDER_PREFIX) ||
         look_by_variable(s, "CUDA_HOME", UNDER_PREFIX) || look_by_variable(s, "CUDA_PATH", UNDER_PREFIX) ||
         look_under(s, "", 0, "/usr/local/cuda{/lib64,/lib}") || ask_loader(s, 0) ||
         look_by_variable(s, "HOME", "/.local" UNDER_PREFIX) || look_under(s, "", 0, "/usr/local" UNDER_PREFIX);
}

sb_status nvrtc_locate(int newest, char *path) {
  const char *chosen = secure_getenv("SAMEBITS_NVRTC");
  if (chosen && *chosen) {
    if (realpath(chosen, path)) return SB_OK;
    return FAIL(SB_ERROR_COMPILE, "SAMEBITS_NVRTC is \"%s\", but there is no such file", chosen);
  }
  for (int major = newest; major >= OLDEST_NVRTC; major--) {
    search s = {.path = path};
    snprintf(s.file, sizeof s.file, "libnvrtc.so.%d", major);
    if (look_everywhere(&s)) return *path ? SB_OK : FAIL(SB_ERROR_MEMORY, "out of memory in the search for NVRTC");
  }
  return FAIL(SB_ERROR_COMPILE,
              "GPU kernels need NVIDIA's run-time compiler NVRTC, but libnvrtc.so.%d%s was not found; install the CUDA "
              "toolkit or pip's nvidia-cuda-nvrtc%s, or set SAMEBITS_NVRTC to the library's file",
              newest, newest > OLDEST_NVRTC ? " or .12" : "", newest > OLDEST_NVRTC ? "" : "-cu12");
}
