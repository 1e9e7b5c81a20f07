/* For threads that keep something from one share of a job to the next: the pool's items are then seats, one for each
   thread, and the work is drawn from here in rising order. A seat that is taken late may find none left. */
#ifndef SB_CPU_TICKETS_H
#define SB_CPU_TICKETS_H

#include <stdalign.h>
#include <stdatomic.h>

#include "cpu/pool.h"

typedef struct tickets {
  alignas(CACHE_LINE) _Atomic i64 next;
  i64 count, share;
} tickets;

/* Calls `function` with each seat's number as `begin`. */
INLINE void run_seats(int threads, tickets *t, i64 count, i64 share, job_function *function, void *job) {
  atomic_init(&t->next, 0);
  t->count = count;
  t->share = share;
  run_items(threads, threads, function, job);
}

INLINE bool draw_share(tickets *t, i64 *begin, i64 *end) {
  *begin = atomic_load_explicit(&t->next, memory_order_relaxed);
  if (*begin >= t->count) return false;
  *begin = atomic_fetch_add_explicit(&t->next, t->share, memory_order_relaxed);
  *end = lesser(*begin + t->share, t->count);
  return *begin < t->count;
}

#endif
