/* The bytes of a partial, as docs/partials.md describes them. Users store them, so version 1 is read for ever. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/xxh64.h"
#include "ops/partial.h"
#include "ops/types.h"

enum { FORMAT_VERSION = 1 };
static const char MAGIC[8] = "\x89sbpart\n";

/* The library runs only on little-endian processors. The shape follows, and then the values. */
typedef struct header {
  char magic[8];
  uint64_t checksum; /* of all that follows it */
  uint32_t version;
  uint16_t reversed, rank;
  uint64_t size;
  int32_t op, type; /* sb_op, or 0 for a user's; sb_dtype */
  uint64_t op_hash;
  int64_t begin, end;
  uint64_t along;
} header;
_Static_assert(sizeof(header) == 72, "the header has no padding");

static size_t values_offset(int rank) { return sizeof(header) + (size_t)rank * sizeof(int64_t); }

static uint64_t checksum_in(const char *bytes, size_t size) {
  return xxh64(bytes + offsetof(header, version), size - offsetof(header, version));
}

static size_t size_with(const partial_kind *kind, int subtrees) {
  int64_t bytes = 0;
  if (__builtin_mul_overflow(kind->row_bytes, subtrees, &bytes) || bytes > LARGEST_TENSOR) return SIZE_MAX;
  return values_offset(kind->rank) + (size_t)bytes;
}

size_t partial_size(const partial_kind *kind, int64_t begin, int64_t end) {
  return size_with(kind, list_subtrees(kind, begin, end, NULL));
}

/* ---- writing ---- */

sb_status draft_partial(const partial_kind *kind, int64_t begin, int64_t end, sb_partial *draft, char **values) {
  size_t size = partial_size(kind, begin, end);
  if (size == SIZE_MAX) return FAIL(SB_ERROR_MEMORY, "out of memory: the partial is over 2^60 bytes");
  char *bytes = malloc(size);
  if (!bytes) return FAIL(SB_ERROR_MEMORY, "out of memory for a partial of %zu bytes", size);
  header h = {.version = FORMAT_VERSION,
              .reversed = kind->reversed,
              .rank = (uint16_t)kind->rank,
              .size = size,
              .op = kind->op < FIRST_DEFINED ? kind->op : 0,
              .type = kind->type,
              .op_hash = kind->op_hash,
              .begin = begin,
              .end = end,
              .along = kind->along};
  memcpy(h.magic, MAGIC, sizeof MAGIC);
  memcpy(bytes, &h, sizeof h);
  memcpy(bytes + sizeof h, kind->shape, (size_t)kind->rank * sizeof(int64_t));
  *draft = (sb_partial){bytes, size, bytes};
  *values = bytes + values_offset(kind->rank);
  return SB_OK;
}

void seal_partial(sb_partial *result, sb_partial *draft) {
  ((header *)draft->owned)->checksum = checksum_in(draft->data, draft->size);
  sb_partial_release(result);
  *result = *draft;
  *draft = (sb_partial){0};
}

void sb_partial_release(sb_partial *partial) {
  if (!partial) return;
  free(partial->owned);
  *partial = (sb_partial){0};
}

/* ---- reading ---- */

/* The version comes before the size and the checksum, which a later one may keep in another way. */
static sb_status read_header(const char *name, const char *bytes, size_t size, header *h) {
  if (memcmp(bytes, MAGIC, size < sizeof MAGIC ? size : sizeof MAGIC) != 0) {
    return FAIL(SB_ERROR_ARGUMENT, "%s is no partial, or is damaged: it does not begin with the magic bytes", name);
  }
  *h = (header){0};
  memcpy(h, bytes, size < sizeof *h ? size : sizeof *h);
  if (size >= offsetof(header, reversed) && h->version != FORMAT_VERSION) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has format version %" PRIu32 ", but this library reads only %d: it is %sdamaged",
                name, h->version, FORMAT_VERSION, h->version ? "from a newer release, or " : "");
  }
  if (size < sizeof *h) {
    return FAIL(SB_ERROR_ARGUMENT, "%s is truncated: it has %zu bytes, but a header takes %zu", name, size, sizeof *h);
  }
  if (h->size != size) {
    return FAIL(SB_ERROR_ARGUMENT, "%s is %s or damaged: it has %zu bytes, but its header says %" PRIu64, name,
                size < h->size ? "truncated" : "extended", size, h->size);
  }
  if (h->checksum == checksum_in(bytes, size)) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s is damaged: its checksum does not match its bytes", name);
}

static sb_status read_operator(const header *h, partial_kind *kind) {
  if (!is_number(h->type) && !(is_opaque(h->type) && dtype_size(h->type) <= LARGEST_STRUCT)) {
    return FAIL(SB_ERROR_ARGUMENT, "%" PRId32 " is no type of a result", h->type);
  }
  kind->type = h->type;
  kind->op_hash = h->op_hash;
  kind->op = h->op ? h->op : operator_with_hash(h->op_hash);
  if (!h->op) {
    if (!kind->op || find_operator(kind->op)->type == ACCUMULATOR_OF(h->type)) return SB_OK;
    return FAIL(SB_ERROR_ARGUMENT, "%s gives no %s", operator_text(kind).text, dtype_text(h->type).text);
  }
  if (h->op < SB_SUM || h->op > SB_LOGSUMEXP || h->op == SB_ASSIGN) {
    return FAIL(SB_ERROR_ARGUMENT, "%" PRId32 " is no operator", h->op);
  }
  if (h->op_hash) return FAIL(SB_ERROR_ARGUMENT, "its operator is built in, but has a hash");
  view result; /* too large to clear */
  result.name = "the result";
  result.type = h->type;
  return check_combination(&result, &result, h->op);
}

static sb_status read_shape(const header *h, const char *bytes, partial_kind *kind) {
  if (h->rank > MAX_RANK || values_offset(h->rank) > h->size) {
    return FAIL(SB_ERROR_ARGUMENT, "it has no room for a shape of rank %d", h->rank);
  }
  kind->rank = h->rank;
  kind->along = h->along;
  if (!h->along || h->along & ~all_axes(h->rank)) {
    return FAIL(SB_ERROR_ARGUMENT, "its axes 0x%" PRIx64 " do not fit the rank %d", h->along, h->rank);
  }
  memcpy(kind->shape, bytes + sizeof *h, h->rank * sizeof(int64_t));
  for (int a = 0; a < h->rank; a++) {
    if (kind->shape[a] >= 0 && (a != cut_axis_of(kind) || !kind->shape[a])) continue;
    return FAIL(SB_ERROR_ARGUMENT, "axis %d of its shape is %" PRId64, a, kind->shape[a]);
  }
  return SB_OK;
}

static sb_status read_content(const header *h, const char *bytes, partial_view *p) {
  if (h->reversed > 1) return FAIL(SB_ERROR_ARGUMENT, "%d is no direction", h->reversed);
  p->kind.reversed = h->reversed;
  TRY(read_operator(h, &p->kind));
  TRY(read_shape(h, bytes, &p->kind));
  TRY(complete_kind(&p->kind));
  if (h->begin < 0 || h->end < h->begin) {
    return FAIL(SB_ERROR_ARGUMENT, "[%" PRId64 ", %" PRId64 ") is no range of positions", h->begin, h->end);
  }
  TRY(check_position(&p->kind, h->begin, h->end - h->begin));
  p->begin = h->begin;
  p->end = h->end;
  p->count = list_subtrees(&p->kind, p->begin, p->end, NULL);
  p->values = bytes + values_offset(h->rank);
  if (size_with(&p->kind, p->count) == h->size) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "its size does not fit %d values for each of %" PRId64 " lines", p->count,
              p->kind.lines);
}

sb_status open_partial(const char *name, const sb_partial *partial, partial_view *opened) {
  if (!partial) return FAIL(SB_ERROR_ARGUMENT, "%s is NULL, but must point to an sb_partial", name);
  if (is_no_partial(partial)) {
    return FAIL(SB_ERROR_ARGUMENT, "%s holds no partial; for no entries, use that of an empty slice", name);
  }
  if (!partial->data) return FAIL(SB_ERROR_ARGUMENT, "%s has %zu bytes, but its data is NULL", name, partial->size);
  header h;
  TRY(read_header(name, partial->data, partial->size, &h));
  opened->name = name;
  if (read_content(&h, partial->data, opened) == SB_OK) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s is malformed: %s", name, sb_last_error());
}

static sb_status inspect(sb_partial_info *info, const sb_partial *partial) {
  if (!info) return FAIL(SB_ERROR_ARGUMENT, "info is NULL, but must point to an sb_partial_info");
  partial_view p;
  TRY(open_partial("partial", partial, &p));
  *info = (sb_partial_info){p.begin, p.end, p.kind.op, p.kind.reversed ? SB_REVERSE : 0, p.kind.type};
  info->rank = drop_axes(p.kind.shape, p.kind.rank, p.kind.along, info->shape);
  return SB_OK;
}

sb_status sb_partial_inspect(sb_partial_info *info, const sb_partial *partial) {
  return from_function(__func__, inspect(info, partial));
}
