/* The process's worker threads, shared by all contexts. */
#ifndef SB_CPU_POOL_H
#define SB_CPU_POOL_H

#include "core/integers.h"
#include "cpu/tuning.h"

/* Does items `begin` to `end` - 1 of a job. */
typedef void job_function(void *job, i64 begin, i64 end);

/* Does `count` items, `share` at a time, on the calling thread and up to `threads` - 1 workers: as many as are idle or
   can be started. Shares begin in rising order, so one may wait for an earlier one. */
void run_in_shares(int threads, i64 count, i64 share, job_function *function, void *job);

/* For items that are independent and of like cost. */
INLINE void run_items(int threads, i64 count, job_function *function, void *job) {
  if (threads == 1 || count == 1) {
    function(job, 0, count);
  } else {
    run_in_shares(threads, count, divide_up(count, (i64)threads * SHARES_PER_THREAD), function, job);
  }
}

/* One turn of a loop that waits for another thread; `turns` starts at 0. Soon it yields, in case that thread is waiting
   for this core. */
void wait_a_moment(int *turns);

#endif
