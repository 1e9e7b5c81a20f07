/* What a rank reads from the others: envelopes, failures, the roll call and partials. An input names a call and a rank,
   and then has each message that arrives, as two bytes of length and then as many bytes. Zeros fill the rest. */
#include <pthread.h>

#include "fuzz/operands.h"
#include "group/letter.h"
#include "group/threads.h"

enum { RANKS = 4, MOST_SEED_BYTES = 4096, MOST_PARCEL_BYTES = 1 << 21 };
enum { SUM, SCAN_ACROSS, SCAN_BACK, SCAN_WITHIN, DISAGREEMENT, REFUSAL, CALLS };

static sb_context *cpu;

static sb_status issue(sb_context *ctx, const sb_group *group, int which, int rank) {
  float values[6] = {3, 1, 4, 1, 5, 9}, sums[2];
  const sb_tensor x = {values, SB_F32, 2, (int64_t[]){3, 2}}, total = {sums, SB_F32, 1, x.shape + 1};
  if (which == REFUSAL && rank == RANKS - 1) return sb_group_refuse(group, SB_ERROR_TYPE, "no");
  if (which == SUM) return sb_group_reduce(ctx, group, &total, &x, &(int){0}, 1, SB_SUM);
  sb_op op = which == DISAGREEMENT && rank == 2 ? SB_MAX : SB_SUM;
  return sb_group_scan(ctx, group, &x, &x, which == SCAN_WITHIN, op, which == SCAN_BACK ? SB_REVERSE : 0);
}

typedef struct listener {
  int32_t rank;
  const sb_group *engine; /* while seeds are made */
  uint8_t heard[MOST_SEED_BYTES];
  size_t size;
  reader script;
} listener;

static const char *join(void *user, int32_t *rank, int32_t *size) {
  *rank = ((listener *)user)->rank;
  *size = RANKS;
  return NULL;
}

/* ---- seeds, from real ranks ---- */

static const char *record(void *user, const sb_message *sends, int64_t send_count, const sb_message *receives,
                          int64_t receive_count) {
  listener *l = user;
  CHECK(!l->engine->exchange(l->engine->user, sends, send_count, receives, receive_count));
  for (const sb_message *m = receives; receive_count--; m++) {
    size_t length = m->bytes;
    while (length && !((const uint8_t *)m->data)[length - 1]) length--;
    CHECK(l->size + 2 + length <= sizeof l->heard);
    l->heard[l->size++] = length % 256;
    l->heard[l->size++] = length / 256;
    memcpy(l->heard + l->size, m->data, length);
    l->size += length;
  }
  return NULL;
}

static void make_seeds(const party *m, const void *unused) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  (void)unused;
  for (int which = 0; which < CALLS; which++) {
    listener l = {m->rank, m->engine, {which, m->rank}, 2};
    CHECK_EQUAL(issue(m->ctx, &(sb_group){join, record, &l}, which, m->rank) == SB_OK, which < DISAGREEMENT);
    pthread_mutex_lock(&lock);
    add_seed(l.heard, l.size);
    pthread_mutex_unlock(&lock);
  }
}

static void start(void) {
  run_world(&(world_plan){RANKS, find_target("cpu")}, make_seeds, NULL);
  CHECK_OK(sb_open(&cpu, "cpu"));
}

/* ---- one rank alone ---- */

/* The library may ask for any memory that a parcel needs, but the fuzzer would take a huge request for a fault.
   A parcel of an envelope's size comes here too, and may have any address. */
static void keep_parcels_small(void *message) {
  envelope e;
  memcpy(&e, message, sizeof e);
  for (int k = 0; k < 2; k++) {
    if (e.sizes[k] <= (uint64_t)LARGEST_TENSOR) e.sizes[k] %= MOST_PARCEL_BYTES;
  }
  memcpy(message, &e, sizeof e);
}

static const char *recite(void *user, const sb_message *sends, int64_t send_count, const sb_message *receives,
                          int64_t receive_count) {
  static uint8_t sent[MOST_PARCEL_BYTES];
  reader *r = &((listener *)user)->script;
  for (int64_t i = 0; i < send_count; i++) memcpy(sent, sends[i].data, sends[i].bytes);
  for (const sb_message *m = receives; receive_count--; m++) {
    if (r->next == r->end) return "the input has ended";
    size_t length = (size_t)take_byte(r);
    length += 256 * (size_t)take_byte(r);
    memset(m->data, 0, m->bytes);
    for (size_t i = 0; i < length && i < m->bytes; i++) ((uint8_t *)m->data)[i] = take_byte(r);
    if (m->bytes == sizeof(envelope)) keep_parcels_small(m->data);
  }
  return NULL;
}

static void run(const uint8_t *data, size_t size) {
  listener l = {.script = {data, data + size}};
  int which = take_byte(&l.script) % CALLS;
  l.rank = take_byte(&l.script) % RANKS;
  sb_status status = issue(cpu, &(sb_group){join, recite, &l}, which, l.rank);
  CHECK((unsigned)status <= SB_ERROR_EXCHANGE);
}

const fuzz_target letter_target = {"letters", start, run};
