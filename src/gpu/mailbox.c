#include "gpu/mailbox.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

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

sb_status address_report(sb_context *ctx, int call, report_arguments *a) {
  gpu_queue *queue = queue_of(ctx);
  if (!queue->box) {
    pthread_mutex_lock(&queue->device->lock);
    sb_status status = take_unused(ctx, queue->device, &queue->box);
    pthread_mutex_unlock(&queue->device->lock);
    TRY(status);
  }
  a->box = queue->box;
  a->check.call = call;
  a->check.number = ++queue->index_checks;
  return SB_OK;
}

sb_status get_report_kernel(sb_context *ctx, kernel *found) {
  return get_kernel(ctx, &report_source, properties_of(ctx)->lanes, &(setting){NULL}, found);
}

static const char *const checking_calls[] = {
    [CHECK_GATHER] = "sb_gather",
    [CHECK_TAKE_ALONG_AXIS] = "sb_take_along_axis",
    [CHECK_SEGMENT_REDUCE] = "sb_segment_reduce",
    [CHECK_SEGMENT_ARGMIN] = "sb_segment_argmin",
    [CHECK_SEGMENT_ARGMAX] = "sb_segment_argmax",
    [CHECK_SEGMENT_SCAN] = "sb_segment_scan",
    [CHECK_BINCOUNT] = "sb_bincount",
};

static sb_status fail_as_reported(const mailbox *box) {
  switch (box->check.call) {
    case CHECK_GATHER: return fail_bad_index(INDEX_ERROR, box->position, box->check.rows);
    case CHECK_TAKE_ALONG_AXIS: return fail_bad_index(INDEX_FROM_END, box->position, box->check.rows);
    case CHECK_BINCOUNT: return fail_negative_value(box->position);
    default: return fail_bad_offset(box->position, box->check.rows);
  }
}

sb_status poll_mailbox(sb_context *ctx) {
  mailbox *box = queue_of(ctx)->box;
  if (!box || __atomic_load_n(&box->published, __ATOMIC_ACQUIRE) == box->taken) return SB_OK;
  char call[128];
  snprintf(call, sizeof call, "an earlier %s (number %" PRId64 " of this context's calls that check indices)",
           checking_calls[box->check.call], box->check.number);
  sb_status status = fail_as_reported(box);
  prefix_error(call);
  __atomic_store_n(&box->taken, box->taken + 1, __ATOMIC_RELEASE);
  return status;
}
