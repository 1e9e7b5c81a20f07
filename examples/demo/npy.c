/* A file is "\x93NUMPY", a version, the header's length, the header and the elements. The header is a Python dict:
   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#include "npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char refusal[256];
#define REFUSE(...) (snprintf(refusal, sizeof refusal, __VA_ARGS__), refusal)
#define WANTED "save an array of floats (16, 32 or 64 bits) or integers"

enum { MAX_HEADER_BYTES = 1 << 20 };

typedef struct storage {
  int element_bytes;
  bool swapped, fortran_order;
} storage;

/* Steps over `word` and any space before it, if that is what comes next. */
static bool take(const char **text, const char *word) {
  while (isspace((unsigned char)**text)) ++*text;
  if (strncmp(*text, word, strlen(word)) != 0) return false;
  *text += strlen(word);
  return true;
}

static bool take_quote(const char **text) { return take(text, "'") || take(text, "\""); }

/* The text after "'key':", or none. */
static const char *value_of(const char *header, const char *key) {
  const char *text = strstr(header, key);
  return text && take(&text, key) && take_quote(&text) && take(&text, ":") ? text : "";
}

static const char *parse_type(const char *text, npy_array *array, storage *stored) {
  static const struct {
    const char *code, *name;
    sb_dtype dtype;
  } types[] = {
      {"b1", "bool", SB_BOOL},  {"i1", "int8", SB_I8},     {"i2", "int16", SB_I16},   {"i4", "int32", SB_I32},
      {"i8", "int64", SB_I64},  {"u1", "uint8", SB_U8},    {"u2", "uint16", SB_U16},  {"u4", "uint32", SB_U32},
      {"u8", "uint64", SB_U64}, {"f2", "float16", SB_F16}, {"f4", "float32", SB_F32}, {"f8", "float64", SB_F64},
  };
  static const char *const other_kinds[128] = {
      ['O'] = "Python objects", ['c'] = "complex numbers", ['S'] = "strings",      ['U'] = "strings",
      ['M'] = "dates",          ['m'] = "durations",       ['f'] = "long doubles", ['V'] = "raw bytes or bfloat16",
  };

  if (take(&text, "[")) return "it holds records with named fields; " WANTED;
  if (!take_quote(&text)) return "its header is damaged: 'descr' is missing or is not a type";
  char order = '=';
  if (*text && strchr("<>|=", *text)) order = *text++;
  stored->swapped = order == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');

  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    const char *rest = text;
    if (!take(&rest, types[i].code) || !take_quote(&rest)) continue;
    array->dtype = types[i].dtype;
    array->type_name = types[i].name;
    stored->element_bytes = types[i].code[1] - '0';
    return NULL;
  }
  const char *kind = other_kinds[*text & 127];
  return REFUSE("it holds %s ('%.*s'); " WANTED, kind ? kind : "an unknown type", (int)strcspn(text, "'\"\n"), text);
}

static const char *parse_shape(const char *text, npy_array *array) {
  const char *damaged = "its header is damaged: 'shape' is missing or is not a tuple of lengths";
  if (!take(&text, "(")) return damaged;
  while (!take(&text, ")")) {
    if (!isdigit((unsigned char)*text)) return damaged;
    if (array->rank == NPY_MAX_RANK) return REFUSE("it has more than %d axes", NPY_MAX_RANK);
    char *end;
    errno = 0;
    array->shape[array->rank++] = strtoll(text, &end, 10);
    if (errno) return "its shape is too large: a length does not fit in 64 bits";
    text = end;
    take(&text, "L"); /* Python 2 wrote (2L, 3L) */
    if (!take(&text, ",") && *text != ')') return damaged;
  }
  return NULL;
}

/* As in NumPy, an empty axis does not excuse the others from fitting. */
static const char *lay_out(npy_array *array, const storage *stored) {
  int64_t stride = 1;
  array->count = 1;
  for (int i = 0; i < array->rank; i++) {
    int axis = stored->fortran_order ? i : array->rank - 1 - i;
    int64_t length = array->shape[axis];
    if (length > INT64_MAX / stored->element_bytes / stride) return "its shape is too large: over 2^63 bytes";
    array->strides[axis] = stride;
    array->count *= length;
    stride *= length ? length : 1;
  }
  return NULL;
}

static const char *parse_header(const char *header, npy_array *array, storage *stored) {
  const char *problem = parse_type(value_of(header, "descr"), array, stored);
  if (!problem) problem = parse_shape(value_of(header, "shape"), array);
  if (problem) return problem;
  const char *order = value_of(header, "fortran_order");
  stored->fortran_order = take(&order, "True");
  if (!stored->fortran_order && !take(&order, "False")) {
    return "its header is damaged: 'fortran_order' is missing or is neither True nor False";
  }
  return lay_out(array, stored);
}

static const char *read_header(FILE *file, npy_array *array, storage *stored) {
  const char *truncated = "it is truncated: it ends inside its header";
  unsigned char start[8] = {0}, length[4] = {0};
  size_t got = fread(start, 1, sizeof start, file);
  if (got == 0) return "the file is empty";
  if (memcmp(start, "PK", 2) == 0) return "it is a zip archive (.npz); unzip it and give one of the .npy files inside";
  if (memcmp(start, "\x93NUMPY", got < 6 ? got : 6) != 0) return "it is not a .npy file; write one with numpy.save";
  if (got < sizeof start) return truncated;
  if (start[6] < 1 || start[6] > 3) return REFUSE("its format is version %d.%d, not 1, 2 or 3", start[6], start[7]);

  if (fread(length, start[6] == 1 ? 2 : 4, 1, file) != 1) return truncated;
  size_t bytes = length[0] | length[1] << 8 | length[2] << 16 | (size_t)length[3] << 24;
  if (bytes > MAX_HEADER_BYTES) return REFUSE("its header is damaged: it claims to be %zu bytes long", bytes);
  static char header[MAX_HEADER_BYTES + 1];
  if (fread(header, 1, bytes, file) != bytes) return truncated;
  header[bytes] = '\0';
  return parse_header(header, array, stored);
}

static void reverse_bytes(unsigned char *element, int bytes) {
  for (int low = 0, high = bytes - 1; low < high; low++, high--) {
    unsigned char held = element[low];
    element[low] = element[high];
    element[high] = held;
  }
}

static const char *read_elements(FILE *file, int64_t file_bytes, npy_array *array, const storage *stored) {
  int64_t bytes = array->count * stored->element_bytes, present = file_bytes - ftello(file);
  if (bytes > present) {
    return REFUSE("it is truncated: its shape needs %" PRId64 " bytes of data, and it has %" PRId64, bytes, present);
  }
  unsigned char *data = malloc(bytes ? bytes : 1);
  if (!data) return REFUSE("there is not enough memory for its %" PRId64 " bytes", bytes);
  if (fread(data, 1, bytes, file) != (size_t)bytes) {
    free(data);
    return "reading its data failed";
  }
  for (int64_t at = 0; stored->swapped && at < bytes; at += stored->element_bytes) {
    reverse_bytes(data + at, stored->element_bytes);
  }
  array->data = data;
  return NULL;
}

const char *npy_read(const char *path, npy_array *array) {
  *array = (npy_array){0};
  struct stat about;
  if (stat(path, &about) != 0) return REFUSE("%s", strerror(errno));
  if (S_ISDIR(about.st_mode)) return "it is a folder; give a .npy file";
  if (!S_ISREG(about.st_mode)) return "it is a pipe or a device; give a .npy file";
  FILE *file = fopen(path, "rb");
  if (!file) return REFUSE("%s", strerror(errno));

  storage stored = {0};
  const char *problem = read_header(file, array, &stored);
  if (!problem) problem = read_elements(file, about.st_size, array, &stored);
  fclose(file);
  return problem;
}
