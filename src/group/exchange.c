/* Bulk data between any ranks. All that can fail on one rank comes before a round, or after the messages. */
#include <string.h>

#include "group/call.h"

static sb_status copy_within_rank(group_call *g, const sb_message *to, const sb_message *from) {
  if (to->data == from->data) return SB_OK;
  if (runs_on_host(g->ctx) || (!to->on_device && !from->on_device)) {
    memcpy(to->data, from->data, from->bytes);
    return SB_OK;
  }
  if (!from->on_device) return sb_upload(g->ctx, to->data, from->data, from->bytes);
  if (!to->on_device) return sb_download(g->ctx, to->data, from->data, from->bytes);
  int64_t bytes = (int64_t)from->bytes;
  return sb_copy(g->ctx, &(sb_tensor){to->data, SB_U8, 1, &bytes}, &(sb_tensor){from->data, SB_U8, 1, &bytes});
}

static bool stays(const group_call *g, const sb_message *m) { return m->bytes && m->peer == g->rank; }

static sb_status deliver_own(group_call *g, const sb_message *sends, int64_t send_count, const sb_message *receives,
                             int64_t receive_count) {
  for (int64_t s = 0, r = 0; s < send_count; s++) {
    if (!stays(g, &sends[s])) continue;
    while (r < receive_count && !stays(g, &receives[r])) r++;
    if (r < receive_count) TRY(copy_within_rank(g, &receives[r++], &sends[s]));
  }
  return SB_OK;
}

/* Leaves those that the engine has to move. */
static int64_t sift(const group_call *g, sb_message *messages, int64_t count) {
  int64_t kept = 0;
  for (int64_t i = 0; i < count; i++) {
    if (!messages[i].bytes || messages[i].peer == g->rank) continue;
    messages[kept] = messages[i];
    messages[kept++].on_device = messages[i].on_device && !runs_on_host(g->ctx);
  }
  return kept;
}

/* What goes to several ranks in a row is staged once. */
static bool repeats(const sb_message *m, const sb_message *last) {
  return m->data == last->data && m->bytes == last->bytes;
}

static size_t bytes_to_stage(const sb_message *messages, int64_t count) {
  size_t bytes = 0;
  for (int64_t i = 0; i < count; i++) {
    if (messages[i].on_device && !(i && repeats(&messages[i], &messages[i - 1]))) bytes += messages[i].bytes;
  }
  return bytes;
}

/* The stage is kept for the next exchange, whose pages are then not fresh. */
static sb_status widen_stage(group_call *g, size_t bytes) {
  if (bytes <= g->stage_bytes) return SB_OK;
  let_go(g, g->stage);
  g->stage_bytes = 0;
  TRY(hold_host(g, bytes, (void **)&g->stage));
  g->stage_bytes = bytes;
  return SB_OK;
}

/* `staged` gets the same messages in the host's memory, from `*place` on. */
static sb_status stage(group_call *g, sb_message *staged, const sb_message *messages, int64_t count, char **place,
                       bool sending) {
  for (int64_t i = 0; i < count; i++) {
    const sb_message *m = &messages[i];
    staged[i] = (sb_message){m->data, m->bytes, m->peer};
    if (!m->on_device) continue;
    if (i && repeats(m, m - 1)) {
      staged[i].data = staged[i - 1].data;
      continue;
    }
    staged[i].data = *place;
    *place += m->bytes;
    if (sending) TRY(sb_download(g->ctx, staged[i].data, m->data, m->bytes));
  }
  return SB_OK;
}

static sb_status exchange_staged(group_call *g, const sb_message *sends, int64_t send_count, const sb_message *receives,
                                 int64_t receive_count) {
  sb_message *staged;
  TRY(widen_stage(g, bytes_to_stage(sends, send_count) + bytes_to_stage(receives, receive_count)));
  TRY(hold_host(g, (size_t)(send_count + receive_count) * sizeof *staged, (void **)&staged));
  sb_message *arriving = staged + send_count;
  char *place = g->stage;
  TRY(stage(g, staged, sends, send_count, &place, true));
  TRY(stage(g, arriving, receives, receive_count, &place, false));
  TRY(agree(g));
  TRY(call_engine(g, staged, send_count, arriving, receive_count));
  for (int64_t i = 0; i < receive_count; i++) {
    if (receives[i].on_device) TRY(sb_upload(g->ctx, receives[i].data, arriving[i].data, receives[i].bytes));
  }
  let_go(g, staged);
  return SB_OK;
}

sb_status exchange(group_call *g, sb_message *sends, int64_t send_count, sb_message *receives, int64_t receive_count) {
  TRY(deliver_own(g, sends, send_count, receives, receive_count));
  send_count = sift(g, sends, send_count);
  receive_count = sift(g, receives, receive_count);
  if (!runs_on_host(g->ctx) && !g->group->reaches_device) {
    return exchange_staged(g, sends, send_count, receives, receive_count);
  }
  TRY(agree(g));
  return call_engine(g, sends, send_count, receives, receive_count);
}
