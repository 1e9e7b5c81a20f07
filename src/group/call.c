/* How an operation on a group begins and ends. */
#include "group/call.h"

#include <stdio.h>
#include <string.h>

static const char OWN_NAME[] = "sb_group";

static const char *name_of(const sb_group *group) { return group && group->name ? group->name : OWN_NAME; }

/* A local call's message without that call's name, which the caller never typed. */
static const char *without_function(const char *message) {
  if (strncmp(message, "sb_", 3) != 0) return message;
  const char *end = message + strspn(message, "abcdefghijklmnopqrstuvwxyz_");
  return strncmp(end, ": ", 2) == 0 ? end + 2 : message;
}

void note_failure(group_call *g, sb_status status, int32_t culprit) {
  group_failure *f = &g->failure;
  if (status == SB_OK || f->is_final || (f->status != SB_OK && f->culprit <= culprit)) return;
  char function[96] = "", rank[32] = "";
  if (g->operation) {
    snprintf(function, sizeof function, "%.48s_%s: ", name_of(g->group), g->operation);
  }
  if (culprit != NO_CULPRIT && g->size > 1) snprintf(rank, sizeof rank, "rank %d: ", culprit);
  f->status = status;
  f->culprit = culprit;
  snprintf(f->text, sizeof f->text, "%s%s%.1900s", function, rank,
           g->operation ? without_function(sb_last_error()) : sb_last_error());
}

sb_status fail_alone(group_call *g, sb_status status) {
  g->failure.status = SB_OK;
  g->failure.is_final = false;
  note_failure(g, status, NO_CULPRIT);
  g->failure.is_final = true;
  return status;
}

sb_status foreign_message(void) {
  return FAIL(SB_ERROR_EXCHANGE, "a message is damaged, or not of this call; is other traffic pending on the group?");
}

sb_status call_engine(group_call *g, const sb_message *sends, int64_t send_count, const sb_message *receives,
                      int64_t receive_count) {
  if (!send_count && !receive_count) return SB_OK;
  const char *fault = g->group->exchange(g->group->user, sends, send_count, receives, receive_count);
  return fault ? fail_alone(g, FAIL(SB_ERROR_EXCHANGE, "an exchange failed on rank %d: %s", g->rank, fault)) : SB_OK;
}

static sb_status join_group(group_call *g) {
  const sb_group *group = g->group;
  if (!group) return FAIL(SB_ERROR_ARGUMENT, "group is NULL, but must point to an sb_group");
  if (!group->join || !group->exchange) {
    return FAIL(SB_ERROR_ARGUMENT, "group has a NULL %s, but needs both functions", group->join ? "exchange" : "join");
  }
  const char *fault = group->join(group->user, &g->rank, &g->size);
  if (fault) return FAIL(SB_ERROR_EXCHANGE, "cannot join the group: %s", fault);
  if (g->rank >= 0 && g->rank < g->size) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "group gives rank %d and size %d, but a rank is 0 to size - 1", g->rank, g->size);
}

static sb_status start(group_call *g, sb_context *ctx, const sb_group *group, const char *operation) {
  memset(g, 0, offsetof(group_call, terms));
  g->failure.status = SB_OK;
  g->failure.is_final = false;
  g->ctx = ctx;
  g->group = group;
  g->operation = operation;
  sb_status status = join_group(g);
  return status == SB_OK ? SB_OK : fail_alone(g, status);
}

/* Not sb_sync, so that a bad index of earlier work is reported at the end, like one of this call. */
static sb_status refuse_capture(sb_context *ctx) {
  paused_run paused;
  TRY(begin_service(ctx, __func__, &paused));
  return end_service(ctx, &paused, ctx->backend->wait(ctx));
}

sb_status begin_group_call(group_call *g, sb_context *ctx, const sb_group *group, const char *function) {
  TRY(start(g, ctx, group, function + sizeof OWN_NAME));
  if (group->reserved[0] || group->reserved[1]) {
    return FAIL(SB_ERROR_ARGUMENT, "group has reserved fields that are not zero; initialise the whole sb_group");
  }
  TRY(check_context(ctx));
  ctx->peak_bytes = 0;
  if (ctx->dry) return FAIL(SB_ERROR_ARGUMENT, "ctx is in a dry run, but an operation on a group has none");
  add_term(g, "the version of samebits", "%s", sb_version());
  add_term(g, "the operation", "%s", g->operation);
  add_term(g, "the caller", "%.48s", name_of(group));
  return refuse_capture(ctx);
}

sb_status end_group_call(group_call *g, sb_status status) {
  if (status == SB_OK) status = sb_sync(g->ctx);
  if (g->failure.status == SB_OK) note_failure(g, status, g->rank);
  if (!g->failure.is_final) agree(g);
  let_all_go(g);
  return g->failure.status == SB_OK ? SB_OK : FAIL(g->failure.status, "%s", g->failure.text);
}

static sb_status refusal(sb_status status, const char *reason) {
  if (!is_error(status)) {
    return FAIL(SB_ERROR_ARGUMENT, "sb_group_refuse: status is %d, but must be one of the errors", (int)status);
  }
  return FAIL(status, "%s", reason ? reason : "the call was refused");
}

sb_status sb_group_refuse(const sb_group *group, sb_status status, const char *reason) {
  group_call g;
  sb_status begun = start(&g, NULL, group, NULL);
  if (begun != SB_OK) return from_function(__func__, begun);
  return end_group_call(&g, refusal(status, reason));
}
