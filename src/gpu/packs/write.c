/* From records to a pack. */
#include <fcntl.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/growing_text.h"
#include "gpu/drivers/described.h"
#include "gpu/drivers/hiprtc.h"
#include "gpu/drivers/nvrtc.h"
#include "gpu/files.h"
#include "gpu/packs/packs.h"
#include "gpu/packs/record.h"

enum { SUMMARY_BYTES = 4096 };

typedef struct packer {
  blob *files;
  recorded_kernel *kernels; /* which point into the files; sorted, so that the pack does not depend on their order */
  size_t count, room;
  const char *wanted;
  pack_compiler *compile;
} packer;

static sb_status out_of_memory(void) { return FAIL(SB_ERROR_MEMORY, "out of memory for a pack"); }

static sb_status read_record(packer *p, const char *path, blob *file) {
  if (!path) return FAIL(SB_ERROR_ARGUMENT, "a record's path is NULL");
  TRY(read_whole_file(path, file));
  for (span rest = {file->data, file->size}; rest.size; p->count++) {
    if (p->count == p->room) {
      recorded_kernel *more = realloc(p->kernels, (p->room = 2 * p->room + 64) * sizeof *more);
      if (!more) return out_of_memory();
      p->kernels = more;
    }
    if (take_recorded(path, &rest, &p->kernels[p->count]) == SB_OK) continue;
    return FAIL(SB_ERROR_ARGUMENT, "%s; record the program again, in a new file", sb_last_error());
  }
  return SB_OK;
}

static int by_run(const void *a, const void *b) {
  return strcmp(((const recorded_kernel *)a)->run, ((const recorded_kernel *)b)->run);
}

static int by_text(const void *a, const void *b) {
  const recorded_kernel *x = a, *y = b;
  int order = strcmp(x->source->name, y->source->name);
  return order ? order : strcmp(x->settings, y->settings);
}

static int by_gpu_and_text(const void *a, const void *b) {
  int order = strcmp(((const recorded_kernel *)a)->gpu, ((const recorded_kernel *)b)->gpu);
  return order ? order : by_text(a, b);
}

/* Sorts them. */
static size_t count_distinct(recorded_kernel *kernels, size_t count, int (*compare)(const void *, const void *)) {
  size_t distinct = 0;
  qsort(kernels, count, sizeof *kernels, compare);
  for (size_t i = 0; i < count; i++) distinct += !i || compare(&kernels[i - 1], &kernels[i]) != 0;
  return distinct;
}

/* "sm_90" stands for every GPU of that architecture. */
static bool stands_for(const char *word, size_t length, const char *gpu) {
  return strncmp(word, gpu, length) == 0 && (!gpu[length] || gpu[length] == ':');
}

static bool is_wanted(const packer *p, const char *gpu) {
  for (const char *word = p->wanted; word; word = next_in_list(word)) {
    if (stands_for(word, strcspn(word, ","), gpu)) return true;
  }
  return !p->wanted;
}

static size_t end_of_gpu(const packer *p, size_t first) {
  size_t end = first;
  while (end < p->count && strcmp(p->kernels[end].gpu, p->kernels[first].gpu) == 0) end++;
  return end;
}

static phrase list_gpus(const packer *p, bool only_wanted) {
  phrase list = {""};
  for (size_t i = 0; i < p->count; i = end_of_gpu(p, i)) {
    size_t used = strlen(list.text);
    if (only_wanted && !is_wanted(p, p->kernels[i].gpu)) continue;
    snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? "," : "", p->kernels[i].gpu);
  }
  return list;
}

/* One GPU's kernels never stand in for another's, because a call's plan depends on the GPU. */
static sb_status check_all_are_recorded(const packer *p) {
  for (const char *word = p->wanted; word; word = next_in_list(word)) {
    size_t length = strcspn(word, ","), i = 0;
    while (i < p->count && !stands_for(word, length, p->kernels[i].gpu)) i++;
    if (i < p->count) continue;
    return FAIL(SB_ERROR_ARGUMENT,
                "the records have no kernels for \"%.*s\", only for %s, and GPUs differ in the kernels that they need; "
                "record again with it in SAMEBITS_RECORD_FOR, as in sm_80:108,sm_90:132",
                (int)lesser((int64_t)length, 64), word, list_gpus(p, false).text);
  }
  return SB_OK;
}

/* Leaves them sorted by GPU and text. */
static void summarize(packer *p, size_t all_runs, char *text) {
  text[0] = 0;
  for (size_t first = 0, end = 0; first < p->count; first = end) {
    end = end_of_gpu(p, first);
    if (!is_wanted(p, p->kernels[first].gpu)) continue;
    size_t runs = count_distinct(p->kernels + first, end - first, by_run);
    size_t kernels = count_distinct(p->kernels + first, end - first, by_text), used = strlen(text);
    char warning[128] = "";
    if (runs < all_runs) {
      snprintf(warning, sizeof warning,
               "; warning: only %zu of the %zu recorded runs planned for it, so it may lack some", runs, all_runs);
    }
    snprintf(text + used, SUMMARY_BYTES - used, "%s%s: %zu kernel%s%s", used ? "\n" : "", p->kernels[first].gpu,
             kernels, kernels == 1 ? "" : "s", warning);
  }
}

static void add_item(FILE *pack, cache_key key, const void *data, size_t size) {
  fwrite(&(pack_item){key, size}, sizeof(pack_item), 1, pack);
  fwrite(data, 1, size, pack);
  fwrite(&(uint64_t){0}, 1, item_padding(size), pack);
}

static sb_status add_kernel(const packer *p, const recorded_kernel *k, FILE *pack) {
  gpu_name architecture;
  snprintf(architecture.text, sizeof architecture.text, "%.*s", (int)strcspn(k->gpu, ":"), k->gpu);
  char *text = NULL;
  if (asprintf(&text, "%s%s", k->settings, k->source->text) < 0) return out_of_memory();
  blob binary = {0};
  sb_status status = p->compile(architecture.text, text, &binary);
  if (status == SB_OK) {
    add_item(pack, pack_key_of(architecture.text, text), binary.data, binary.size);
    free(binary.data);
  }
  free(text);
  return status;
}

/* GPUs of one architecture share most of their kernels. */
static bool repeats_earlier(const packer *p, const recorded_kernel *k) {
  size_t length = strcspn(k->gpu, ":");
  for (const recorded_kernel *next = k; next > p->kernels && stands_for(k->gpu, length, next[-1].gpu); next--) {
    if (by_text(next - 1, k) == 0 && is_wanted(p, next[-1].gpu)) return true;
  }
  return false;
}

static sb_status fill(const packer *p, FILE *pack) {
  phrase gpus = list_gpus(p, true);
  fwrite(&(seal){0}, sizeof(seal), 1, pack);
  add_item(pack, (cache_key){0}, gpus.text, strlen(gpus.text) + 1);
  for (const recorded_kernel *k = p->kernels; k < p->kernels + p->count; k++) {
    if (is_wanted(p, k->gpu) && !repeats_earlier(p, k)) TRY(add_kernel(p, k, pack));
  }
  return SB_OK;
}

static sb_status publish(const char *path, char *data, size_t size) {
  put_seal(data, PACK_MAGIC, size - sizeof(seal));
  int error = publish_file(AT_FDCWD, path, &(blob){data, size}, 1, true);
  return error ? FAIL(SB_ERROR_ARGUMENT, "cannot write %.200s: %s", path, strerror(error)) : SB_OK;
}

static sb_status compile_and_publish(const packer *p, const char *path) {
  growing_text pack;
  if (!open_text(&pack)) return out_of_memory();
  fenv_t callers; /* as in kernel.c */
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  sb_status status = fill(p, pack.file);
  fesetenv(&callers);
  char *data = close_text(&pack);
  if (status == SB_OK) status = data ? publish(path, data, pack.size) : out_of_memory();
  free(data);
  return status;
}

/* With the pack's name forgotten, as in `-o *.record`, the first record would be lost. */
static sb_status check_target(const char *path) {
  if (access(path, F_OK) != 0) return SB_OK;
  blob old = {0};
  TRY(read_whole_file(path, &old));
  bool is_record = old.size >= strlen(RECORD_MAGIC) && memcmp(old.data, RECORD_MAGIC, strlen(RECORD_MAGIC)) == 0;
  free(old.data);
  return is_record ? FAIL(SB_ERROR_ARGUMENT, "the pack would replace the record %.200s", path) : SB_OK;
}

static sb_status pack_records(packer *p, const char *path, const char *const *records, int count, char *summary) {
  TRY(check_target(path));
  for (int i = 0; i < count; i++) TRY(read_record(p, records[i], &p->files[i]));
  if (!p->count) return FAIL(SB_ERROR_ARGUMENT, "the records hold no kernels");
  size_t runs = count_distinct(p->kernels, p->count, by_run);
  qsort(p->kernels, p->count, sizeof *p->kernels, by_gpu_and_text);
  TRY(check_all_are_recorded(p));
  summarize(p, runs, summary);
  return compile_and_publish(p, path);
}

sb_status write_pack(const char *path, const char *const *records, int record_count, const char *gpus,
                     pack_compiler *compile, const char **summary) {
  static _Thread_local char text[SUMMARY_BYTES];
  if (summary) *summary = "";
  if (!path) return FAIL(SB_ERROR_ARGUMENT, "path is NULL, but must name the pack's file");
  if (!records || record_count < 1) return FAIL(SB_ERROR_ARGUMENT, "records is empty, but must name at least one file");
  packer p = {calloc((size_t)record_count, sizeof(blob)), .wanted = gpus, .compile = compile};
  if (!p.files) return out_of_memory();
  sb_status status = pack_records(&p, path, records, record_count, text);
  for (int i = 0; i < record_count; i++) free(p.files[i].data);
  free(p.files);
  free(p.kernels);
  if (status == SB_OK && summary) *summary = text;
  return status;
}

static sb_status compile_for_vendor(const char *architecture, const char *source, blob *binary) {
  if (strncmp(architecture, "gfx", 3) == 0) return hiprtc_compile(architecture, source, binary);
  if (strncmp(architecture, "sm_", 3) != 0) return FAIL(SB_ERROR_COMPILE, "no compiler knows \"%s\"", architecture);
  bool is_old = strtol(architecture + 3, NULL, 10) < OLDEST_FOR_NVRTC_13;
  return nvrtc_compile(is_old ? OLDEST_NVRTC : NEWEST_NVRTC, architecture, source, binary);
}

sb_status sb_write_pack(const char *path, const char *const *records, int record_count, const char *gpus,
                        const char **summary) {
  return from_function(__func__, write_pack(path, records, record_count, gpus, compile_for_vendor, summary));
}
