/* The readers of files. Where there are checksums, an input's last byte says whether to mend them. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "demo/npy.h"
#include "emulator/compiler.h"
#include "fuzz/fuzz.h"
#include "gpu/kernel.h"
#include "gpu/packs/packs.h"
#include "support/bytes.h"
#include "support/random.h"

static const char *as_file(const void *data, size_t size) {
  static char path[32];
  static int file = -1;
  if (file < 0) file = memfd_create("input", MFD_CLOEXEC);
  CHECK(file >= 0 && ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return path;
}

static bool take_wish_to_mend(const uint8_t *data, size_t *size) { return *size && data[--*size] % 8; }

/* ---- .npy ---- */

static void seed_npy(void) {
  static const char *const headers[] = {"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }\n",
                                        "{\"descr\": \">i2\", \"fortran_order\": True, \"shape\": (2L, 0L, 4L)}",
                                        "{'descr': '|b1', 'fortran_order': False, 'shape': (), }",
                                        "{'descr': '>f8', 'fortran_order': True, 'shape': (0, 1152921504606846975)}"};
  for (int i = 0; i < COUNT_OF(headers); i++) {
    char file[160] = "\x93NUMPY";
    file[6] = (char)(1 + i % 3);
    file[8] = (char)strlen(headers[i]);
    memcpy(file + (file[6] == 1 ? 10 : 12), headers[i], strlen(headers[i]));
    add_seed(file, sizeof file);
  }
}

static void read_npy(const uint8_t *data, size_t size) {
  npy_array a;
  const char *refusal = npy_read(as_file(data, size), &a);
  CHECK(refusal ? *refusal && !a.data : a.data && a.rank <= NPY_MAX_RANK && a.count <= (int64_t)size);
  if (refusal) return;
  int64_t last = 0;
  for (int axis = 0; a.count && axis < a.rank; axis++) last += (a.shape[axis] - 1) * a.strides[axis];
  CHECK(!a.count || last == a.count - 1);
  free(exact_copy(a.data, (size_t)(a.count * dtype_size(a.dtype))));
  free(a.data);
}

const fuzz_target npy_target = {"npy", seed_npy, read_npy};

/* ---- the cache's entries ---- */

#define ENTRY "00000000000000010000000000000002" CACHE_SUFFIX
static const cache_key KEY = {{1, 2}};
static const char CODE[] = "the code of a kernel";

static void seed_cache(void) {
  size_t size = 0;
  setenv("SAMEBITS_CACHE", scratch_path(""), 1);
  cache_write(KEY, &(blob){(void *)CODE, sizeof CODE});
  char *entry = read_file(scratch_path(ENTRY), &size);
  CHECK(entry != NULL);
  add_seed(entry, size + 1);
  free(entry);
}

/* A hit is a file that the library would have written, to the byte. */
static void read_entry(const uint8_t *data, size_t size) {
  bool mends = take_wish_to_mend(data, &size);
  unlink(scratch_path(ENTRY)); /* replacing a file would wait for the disk */
  if (mends) {
    cache_write(KEY, &(blob){(void *)data, size});
  } else {
    CHECK(write_file(scratch_path(ENTRY), data, size));
  }
  blob found, written = {0};
  bool hit = cache_read(KEY, &found);
  CHECK(!mends || hit == (size > 0));
  if (!hit) return;
  unlink(scratch_path(ENTRY));
  cache_write(KEY, &found);
  written.data = read_file(scratch_path(ENTRY), &written.size);
  blob expected = mends ? found : written;
  CHECK(expected.data && expected.size == size && memcmp(expected.data, data, size) == 0);
  free(written.data);
  free(found.data);
}

const fuzz_target cache_target = {"cache", seed_cache, read_entry};

/* ---- packs and records ---- */

/* Seals each piece anew. One that claims too much ends with the file. */
static const char *as_sealed_file(const uint8_t *data, size_t size, const char *magic) {
  bool mends = take_wish_to_mend(data, &size);
  char *bytes = exact_copy(data, size);
  seal s;
  for (size_t at = 0; mends && size - at >= sizeof s; at += sizeof s + s.size) {
    memcpy(&s, bytes + at, sizeof s);
    if (s.size > size - at - sizeof s) s.size = size - at - sizeof s;
    put_seal(bytes + at, magic, s.size);
  }
  const char *path = as_file(bytes, size);
  free(bytes);
  return path;
}

static sb_status pack_record(const char *record, const char *gpus) {
  const char *summary = NULL;
  unlink(scratch_path("pack"));
  sb_status status = write_pack(scratch_path("pack"), &record, 1, gpus, compile_junk, &summary);
  CHECK(status == SB_OK ? *summary : status == SB_ERROR_ARGUMENT && !*summary);
  return status;
}

/* Ends with a wish to mend. */
static blob sample_record(void) {
  static const char *const gpus[] = {"sm_90:132", "sm_90:114", "gfx942:304"};
  static char record[1024];
  size_t size = 0;
  for (int i = 0; i < COUNT_OF(gpus); i++) {
    int used = sprintf(record + size + sizeof(seal), "run %d%c%s%creport%c#define LANES 32\n", i / 2, 0, gpus[i], 0, 0);
    put_seal(record + size, RECORD_MAGIC, (size_t)used + 1);
    size += sizeof(seal) + (size_t)used + 1;
  }
  record[size] = 1;
  CHECK_OK(pack_record(as_file(record, size), NULL));
  return (blob){record, size + 1};
}

static void seed_record(void) {
  blob record = sample_record();
  add_seed(record.data, record.size);
}

static void seed_pack(void) {
  size_t size = 0;
  sample_record();
  char *pack = read_file(scratch_path("pack"), &size);
  CHECK(pack != NULL);
  pack[size] = 1;
  add_seed(pack, size + 1);
  free(pack);
}

static void read_record(const uint8_t *data, size_t size) {
  const char *record = as_sealed_file(data, size, RECORD_MAGIC);
  if (pack_record(record, size % 4 ? NULL : "sm_90,gfx942:304") == SB_OK) CHECK_OK(sb_load_pack(scratch_path("pack")));
}

static void read_pack(const uint8_t *data, size_t size) {
  char words[512];
  blob found;
  sb_status status = sb_load_pack(as_sealed_file(data, size, PACK_MAGIC));
  check_status(status, "sb_load_pack");
  describe_packs(words, sizeof words);
  cache_key key = {{0}};
  if (size >= sizeof(seal) + 64 + sizeof key) memcpy(&key, data + sizeof(seal) + 56, sizeof key); /* the seed's first */
  if (status == SB_OK && find_in_packs(key, 0, &found)) free(exact_copy(found.data, found.size));
}

const fuzz_target record_target = {"record", seed_record, read_record}, pack_target = {"pack", seed_pack, read_pack};
