#include "gpu/kernel.h"
#include "gpu/kernels/table_arguments.h"

extern const kernel_source search_source;

sb_status gpu_search(sb_context *ctx, const search_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  TRY(check_reach(ctx, "out", task->out.data));
  TRY(check_reach(ctx, "sorted", task->sorted.data));
  TRY(check_reach(ctx, "queries", task->queries.data));
  TRY(check_reach(ctx, "the length of sorted", task->length_limit.at));
  TRY(check_reach(ctx, "the length of queries", task->queries_limit.at));
  search_arguments a = {.out = side_of(&task->out, false, 0),
                        .sorted = side_of(&task->sorted, false, task->length),
                        .queries = side_of(&task->queries, false, 0),
                        .count = task->rows * task->queries_each,
                        .queries_each = divisor_of(task->queries_each),
                        .length_limit = task->length_limit,
                        .queries_limit = task->queries_limit,
                        .right = task->right};
  int64_t processors = properties_of(ctx)->processors;
  bool samples = (task->rows == 1 || !task->sorted.outer) && a.count >= processors * t->table_threads * t->search_items;
  int threads = samples ? t->table_threads : t->walk_threads, items = samples ? t->search_items : 1;
  int key_bytes = SIZE_OF(task->queries.type) == 8 ? 8 : 4;
  const setting settings[] = {
      {"IN", task->queries.type},
      {"OUT", task->out.type},
      {"ONE_ROW", task->rows == 1},
      {"ITEMS", items},
      {"FAR", task->length >= t->near_limit},
      {"SAMPLES", samples ? t->table_bytes / key_bytes : 0},
      {"SHARED_BYTES", samples ? t->table_bytes + t->table_bytes / 16 : key_bytes},
      {NULL},
  };
  kernel k;
  TRY(get_kernel(ctx, &search_source, threads, settings, &k));
  int64_t most = samples ? processors : task->queries_limit.at ? most_limited_blocks(ctx) : INT32_MAX;
  return launch(ctx, k, lesser(divide_up(a.count, (int64_t)threads * items), most), &a, sizeof a);
}
