#include "gpu/mailbox.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "gpu/state.h"

extern const kernel_source report_source;

enum { MAILBOX_PAGE = 1 << 16 };

static sb_status take_unused(sb_context *ctx, gpu_device *device, mailbox **box) {
  if (!device->unused_mailbox_count) {
    void *page = NULL;
    TRY(DRIVER(ctx, alloc_mapped, &page, MAILBOX_PAGE));
    device->unused_mailboxes = memset(page, 0, MAILBOX_PAGE);
    device->unused_mailbox_count = MAILBOX_PAGE / sizeof(mailbox);
  }
  *box = &device->unused_mailboxes[--device->unused_mailbox_count];
  return SB_OK;
}

sb_status address_report(sb_context *ctx, explanation *explain, report_arguments *a) {
  if (ctx->dry) return SB_OK;
  gpu_queue *queue = queue_of(ctx);
  if (!queue->box) {
    pthread_mutex_lock(&queue->device->lock);
    sb_status status = take_unused(ctx, queue->device, &queue->box);
    pthread_mutex_unlock(&queue->device->lock);
    TRY(status);
  }
  a->box = queue->box;
  a->check.call = (uintptr_t)ctx->call;
  a->check.explain = (uintptr_t)explain;
  queue->index_checks += !queue->has_number;
  queue->has_number = true;
  a->check.number = queue->index_checks;
  return SB_OK;
}

sb_status get_report_kernel(sb_context *ctx, kernel *found) {
  return get_kernel(ctx, &report_source, properties_of(ctx)->lanes, &(setting){NULL}, found);
}

sb_status begin_report(sb_context *ctx, explanation *explain, bool needs_second, report_arguments *a, kernel *second) {
  launch_state state;
  if (needs_second) TRY(get_report_kernel(ctx, second));
  if (explain) TRY(address_report(ctx, explain, a));
  TRY(take_state(ctx, (state_sizes){.counters = sizeof(u64)}, &state));
  a->lowest_bad = state.counters;
  return SB_OK;
}

sb_status end_report(sb_context *ctx, sb_status launched, const report_arguments *a, const kernel *second) {
  return release_state(ctx, launched == SB_OK && second->threads ? launch(ctx, *second, 1, a, sizeof *a) : launched);
}

sb_status poll_mailbox(sb_context *ctx) {
  mailbox *box = queue_of(ctx)->box;
  if (!box || __atomic_load_n(&box->published, __ATOMIC_ACQUIRE) == box->taken) return SB_OK;
  char call[128];
  snprintf(call, sizeof call, "an earlier %s (number %" PRId64 " of this context's calls that check indices)",
           (const char *)(uintptr_t)box->check.call, box->check.number);
  sb_status status = ((explanation *)(uintptr_t)box->check.explain)(box->position, box->check.rows);
  prefix_error(call);
  __atomic_store_n(&box->taken, box->taken + 1, __ATOMIC_RELEASE);
  return status;
}
