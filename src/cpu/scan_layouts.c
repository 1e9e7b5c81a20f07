/* Layouts that a scan rearranges before it sweeps them. */
#include "core/fold.h"
#include "cpu/scan.h"

enum { WIDEST_FLIPPED_ROW = 32 }; /* bytes; wider rows are read where they lie */

/* Whether the input's cache lines go across `outer`, of which a bundle has little, and the output's across `inner`. */
static bool is_crossed(const lines *l) {
  const i64 across = magnitude(l->in.outer);
  if (l->inner == 1 || !across || 2 * across >= CACHE_LINE || across >= magnitude(l->in.axis)) return false;
  return l->out.inner < magnitude(l->out.axis) && 2 * l->out.outer >= CACHE_LINE;
}

/* A copy transposes in squares, and the scan is then in place. */
static sb_status scan_in_output(sb_context *ctx, scan_task task) {
  copy_task copy;
  copy_of_lines(&task.lines, &copy);
  task.lines.in = task.lines.out;
  return scan_by_sweep(ctx, &task, &copy);
}

static bool runs_backward_by_rows(const side *s, i64 inner) { return s->inner > 0 && s->axis == -inner * s->inner; }

/* With the lines in reverse order too, a tile is one run, which is turned by vectors. */
static sb_status scan_flipped(sb_context *ctx, scan_task task) {
  side *sides[] = {&task.lines.in, &task.lines.out};
  for (int i = 0; i < 2; i++) {
    sides[i]->data += (task.lines.inner - 1) * sides[i]->inner;
    sides[i]->inner = -sides[i]->inner;
  }
  return scan_by_sweep(ctx, &task, NULL);
}

sb_status scan_any_layout(sb_context *ctx, const scan_task *task) {
  const lines *l = &task->lines;
  if (l->inner == 1 || task->carry_count || mapping_at(ctx, l->in.data)) return scan_by_sweep(ctx, task, NULL);
  if (is_crossed(l) && l->in.type == l->out.type && task->out_length == l->length) return scan_in_output(ctx, *task);
  if (l->out.inner * l->inner <= WIDEST_FLIPPED_ROW && runs_backward_by_rows(&l->in, l->inner) &&
      runs_backward_by_rows(&l->out, l->inner))
    return scan_flipped(ctx, *task);
  return scan_by_sweep(ctx, task, NULL);
}
