#include "gpu/survey.h"

extern const kernel_source survey_source;

enum { SURVEY_ITEMS = 4 };

sb_status describe_offsets(sb_context *ctx, const segments *s, int64_t rows, size_limit rows_limit,
                           segment_arguments *a) {
  *a = (segment_arguments){
      .begins = s->begins,
      .ends = s->ends,
      .step = s->step,
      .count = s->count,
      .rows = rows,
      .count_limit = s->count_limit,
      .most_pieces = 1,
      .report = {.check.rows = rows, .rows_limit = rows_limit},
  };
  TRY(check_reach(ctx, "offsets", s->begins));
  TRY(check_reach(ctx, "the length of the input", rows_limit.at));
  return check_reach(ctx, "the length of offsets", s->count_limit.at);
}

sb_status get_survey_kernel(sb_context *ctx, const segments *s, kernel *found) {
  const setting settings[] = {{"INDEX", s->type}, {"PAIRED", s->paired}, {"ITEMS", SURVEY_ITEMS}, {NULL}};
  return get_reading_kernel(ctx, &survey_source, queue_of(ctx)->tuning.walk_threads, settings, NULL, s->begins, found);
}

sb_status launch_survey(sb_context *ctx, kernel k, const segment_arguments *a) {
  return launch(ctx, k, lesser(divide_up(a->count, (int64_t)SURVEY_ITEMS * k.threads), most_limited_blocks(ctx)), a,
                sizeof *a);
}
