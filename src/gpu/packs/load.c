/* The packs that the process has loaded. Each is read whole and checked before any of it is used, so what later happens
   to its file does not matter. */
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/integers.h"
#include "gpu/packs/packs.h"

/* One that was refused has only its path and the reason. */
typedef struct loaded_pack {
  struct loaded_pack *next;
  blob file;
  span gpus, kernels;
  int count;
  char path[256], refusal[384];
} loaded_pack;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static loaded_pack *packs;

cache_key pack_key_of(const char *architecture, const char *text) {
  char chip[sizeof((gpu_properties *)NULL)->architecture];
  snprintf(chip, sizeof chip, "%.*s", (int)strcspn(architecture, ":"), architecture);
  return cache_key_of((const char *[]){chip, text, NULL});
}

static bool take_item(span *rest, cache_key *key, span *content) {
  pack_item item;
  if (rest->size < sizeof item) return false;
  memcpy(&item, rest->data, sizeof item);
  size_t room = rest->size - sizeof item, padded = item.size + item_padding(item.size);
  if (!item.size || item.size > room || padded > room) return false;
  *key = item.key;
  *content = (span){rest->data + sizeof item, item.size};
  *rest = (span){content->data + padded, room - padded};
  return true;
}

static sb_status parse(const char *path, loaded_pack *p) {
  span rest = {p->file.data, p->file.size}, binary;
  cache_key key;
  TRY(break_seal(path, PACK_MAGIC, &rest, &p->kernels));
  if (!rest.size && take_item(&p->kernels, &key, &p->gpus)) {
    for (rest = p->kernels; take_item(&rest, &key, &binary);) p->count++;
    if (!rest.size) return SB_OK;
  }
  return FAIL(SB_ERROR_ARGUMENT, "%.200s is damaged: its parts do not add up to its size", path);
}

static void discard(loaded_pack *p) {
  free(p->file.data);
  free(p);
}

/* A path's earlier refusal is forgotten, and the same content is kept only once. */
static void keep(loaded_pack *p) {
  bool is_new = true;
  pthread_mutex_lock(&lock);
  loaded_pack **place = &packs;
  for (loaded_pack *other = packs; other; other = *place) {
    if (!other->file.data && strcmp(other->path, p->path) == 0) {
      *place = other->next;
      discard(other);
      continue;
    }
    if (other->file.data && p->file.data && memcmp(other->file.data, p->file.data, sizeof(seal)) == 0) is_new = false;
    place = &other->next;
  }
  if (is_new) *place = p;
  pthread_mutex_unlock(&lock);
  if (!is_new) discard(p);
}

static sb_status load_pack(const char *path) {
  if (!path) return FAIL(SB_ERROR_ARGUMENT, "path is NULL, but must name a pack");
  loaded_pack *p = calloc(1, sizeof *p);
  if (!p) return FAIL(SB_ERROR_MEMORY, "out of memory for a pack");
  snprintf(p->path, sizeof p->path, "%s", path);
  sb_status status = read_whole_file(path, &p->file);
  if (status == SB_OK) status = parse(path, p);
  if (status != SB_OK) {
    free(p->file.data);
    p->file = (blob){0};
    p->kernels = (span){0};
    snprintf(p->refusal, sizeof p->refusal, "%s", sb_last_error());
  }
  keep(p);
  if (status != SB_ERROR_ARGUMENT) return status;
  return FAIL(status, "%s; to make a new pack, " HOW_TO_PACK, sb_last_error());
}

sb_status sb_load_pack(const char *path) { return from_function(__func__, load_pack(path)); }

/* Threads that come together each load them all, and one copy is kept. */
sb_status load_named_packs(void) {
  static atomic_bool is_done;
  for (const char *list = is_done ? NULL : secure_getenv("SAMEBITS_PACK"); list && *list;) {
    char path[PATH_MAX];
    size_t length = strcspn(list, ":");
    snprintf(path, sizeof path, "%.*s", (int)length, list);
    if (length && load_pack(path) == SB_ERROR_MEMORY) return SB_ERROR_MEMORY;
    list += length + (list[length] == ':');
  }
  is_done = true;
  return SB_OK;
}

bool wants_packs(void) {
  pthread_mutex_lock(&lock);
  bool wants = packs != NULL;
  pthread_mutex_unlock(&lock);
  return wants;
}

static bool find_in(span rest, cache_key wanted, blob *binary) {
  cache_key key;
  for (span content; take_item(&rest, &key, &content);) {
    if (!are_same_keys(key, wanted)) continue;
    *binary = (blob){(void *)content.data, content.size};
    return true;
  }
  return false;
}

bool find_in_packs(cache_key key, int skipped, blob *binary) {
  pthread_mutex_lock(&lock);
  const loaded_pack *p = packs;
  while (p && (!find_in(p->kernels, key, binary) || skipped-- > 0)) p = p->next;
  pthread_mutex_unlock(&lock);
  return p;
}

void describe_packs(char *text, size_t size) {
  size_t used = 0;
  snprintf(text, size, "none");
  pthread_mutex_lock(&lock);
  for (const loaded_pack *p = packs; p && used < size; p = p->next) {
    if (!p->file.data) {
      used += (size_t)snprintf(text + used, size - used, "%snot used: %s", used ? "; " : "", p->refusal);
      continue;
    }
    used += (size_t)snprintf(text + used, size - used, "%s%s has %d kernel%s for %.*s", used ? "; " : "", p->path,
                             p->count, p->count == 1 ? "" : "s", (int)lesser((int64_t)p->gpus.size, 200), p->gpus.data);
  }
  pthread_mutex_unlock(&lock);
}
