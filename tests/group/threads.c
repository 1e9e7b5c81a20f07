#include "group/threads.h"

#include <pthread.h>
#include <stdlib.h>

#include "emulator/emulator.h"

typedef struct seat {
  struct world *world;
  party party;
  sb_group group;
  pthread_t thread;
  traffic traffic;

  /* The exchange in progress. `taken` has a flag for each send. */
  const sb_message *sends;
  int64_t send_count, untaken;
  bool *taken;

  sb_status status; /* for check_alike */
  const char *message;
} seat;

typedef struct world {
  const world_plan *plan;
  void (*body)(const party *m, const void *argument);
  const void *argument;
  seat *seats;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  int64_t changes, meetings;
  int stuck, ended, met; /* ranks that have waited since the latest change, that have returned, and at the barrier */
} world;

static void announce(world *w) {
  w->changes++;
  w->stuck = 0;
  pthread_cond_broadcast(&w->changed);
}

static void await_change(world *w) {
  if (++w->stuck + w->ended == w->plan->size) STOP("deadlock: every rank waits for another");
  for (int64_t seen = w->changes; seen == w->changes;) pthread_cond_wait(&w->changed, &w->lock);
}

static const char *join(void *user, int32_t *rank, int32_t *size) {
  *rank = ((seat *)user)->party.rank;
  *size = ((seat *)user)->party.size;
  return NULL;
}

static void check_message(const seat *s, const sb_message *m) {
  CHECK(m->bytes && m->peer >= 0 && m->peer < s->party.size && m->peer != s->party.rank);
  CHECK(s->group.reaches_device || !m->on_device);
  CHECK_EQUAL(m->on_device, emulator_driver("emu32")->reaches(NULL, m->data));
}

static bool take_message(const seat *s, const sb_message *wanted) {
  seat *from = &s->world->seats[wanted->peer];
  for (int64_t i = 0; i < from->send_count; i++) {
    if (from->taken[i] || from->sends[i].peer != s->party.rank) continue;
    CHECK_EQUAL(wanted->bytes, from->sends[i].bytes);
    memcpy(wanted->data, from->sends[i].data, wanted->bytes);
    from->taken[i] = true;
    if (!--from->untaken) announce(s->world);
    return true;
  }
  return false;
}

static const char *exchange(void *user, const sb_message *sends, int64_t send_count, const sb_message *receives,
                            int64_t receive_count) {
  seat *s = user;
  for (int64_t i = 0; i < receive_count; i++) check_message(s, &receives[i]);
  for (int64_t i = 0; i < send_count; i++) {
    check_message(s, &sends[i]);
    s->traffic.bytes += (int64_t)sends[i].bytes;
    s->traffic.messages++;
    s->traffic.device_messages += sends[i].on_device;
  }
  pthread_mutex_lock(&s->world->lock);
  s->sends = sends;
  s->send_count = s->untaken = send_count;
  s->taken = zeroed((size_t)send_count, sizeof(bool));
  if (send_count) announce(s->world);
  for (int64_t i = 0; i < receive_count; i++) {
    while (!take_message(s, &receives[i])) await_change(s->world);
  }
  while (s->untaken) await_change(s->world);
  s->send_count = 0;
  free(s->taken);
  pthread_mutex_unlock(&s->world->lock);
  return NULL;
}

static void meet(world *w) {
  pthread_mutex_lock(&w->lock);
  int64_t meeting = w->meetings;
  if (++w->met == w->plan->size) {
    w->met = 0;
    w->meetings++;
    announce(w);
  }
  while (meeting == w->meetings) await_change(w);
  pthread_mutex_unlock(&w->lock);
}

void check_alike(const party *m, sb_status status) {
  seat *s = m->engine->user, *first = s->world->seats;
  s->status = status;
  s->message = status == SB_OK ? "" : sb_last_error();
  meet(s->world);
  if (status != first->status || strcmp(s->message, first->message) != 0) {
    STOP("rank 0 has status %d and \"%s\", but rank %d has %d and \"%s\"", first->status, first->message, m->rank,
         status, s->message);
  }
  meet(s->world);
}

traffic take_traffic(const party *m) {
  seat *s = m->engine->user;
  traffic sent = s->traffic;
  s->traffic = (traffic){0};
  return sent;
}

static void *run_seat(void *argument) {
  seat *s = argument;
  s->world->body(&s->party, s->world->argument);
  pthread_mutex_lock(&s->world->lock);
  s->world->ended++;
  announce(s->world);
  pthread_mutex_unlock(&s->world->lock);
  return NULL;
}

void run_world(const world_plan *plan, void (*body)(const party *m, const void *argument), const void *argument) {
  const target *cpu = find_target("cpu");
  world w = {plan,
             body,
             argument,
             zeroed((size_t)plan->size, sizeof(seat)),
             PTHREAD_MUTEX_INITIALIZER,
             PTHREAD_COND_INITIALIZER};
  for (int r = 0; r < plan->size; r++) {
    seat *s = &w.seats[r];
    s->world = &w;
    s->group = (sb_group){join, exchange, s, plan->reaches_device};
    s->party =
        (party){open_target(plan->has_cpus && r % 2 ? cpu : plan->target), open_target(cpu), r, plan->size, &s->group};
  }
  for (seat *s = w.seats; s < w.seats + plan->size; s++) CHECK(pthread_create(&s->thread, NULL, run_seat, s) == 0);
  for (seat *s = w.seats; s < w.seats + plan->size; s++) {
    CHECK(pthread_join(s->thread, NULL) == 0);
    sb_close(s->party.ctx);
    sb_close(s->party.cpu);
  }
  free(w.seats);
}
