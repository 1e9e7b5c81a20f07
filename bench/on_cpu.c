/* The CPU's table. Samples of its results are recomputed by the definition. */
#include <stdio.h>

#include "data.h"
#include "stands.h"
#include "team.h"

static failure copy_floor(void *to, const void *from, int64_t bytes) {
  threaded_memcpy(to, from, bytes);
  return NULL;
}

static failure run_peer(const workload *w, const buffers *b) {
  w->family->on_cpu(w, b);
  return NULL;
}

stand open_cpu(void) {
  stand cpu = {"cpu", .copy = copy_floor, run_peer, P2(28), 0.012};
  must(sb_open(&cpu.ctx, cpu.name));
  must(sb_set_threads(cpu.ctx, team_size()));
  allocate_buffers(&cpu);
  return cpu;
}

void run_on_cpu(const stand *cpu, agenda *a) {
  make_input(cpu->b.in, SB_F32, UNIFORM, cpu->copy_bytes / 4);
#ifndef HAS_HIGHWAY
  printf("\nSkipped vqsort beside the sorts: it needs Highway, which was not found when this was built\n");
#endif
  begin_table(cpu);
  for (trial *t = a->trials; t < a->trials + a->count; t++) {
    workload *w = &t->w;
    make_input(cpu->b.in, w->c->type, w->c->values, w->in_count);
    if (w->family->draw) w->family->draw(w, &cpu->b);
    must(sb_set_threads(cpu->ctx, w->c->one_thread ? 1 : team_size()));
    failure failed = run_fresh(cpu, w);
    if (failed) {
      report_failure(t, failed);
    } else {
      measure_row(cpu, t, w->family->agrees(w, &cpu->b) ? NULL : "WRONG RESULT");
    }
  }
}
