#include "group/letter.h"

#include <string.h>

enum { PIECE_BYTES = 1 << 20 };

static bool holds_all(const envelope *e) { return e->sizes[0] + e->sizes[1] <= sizeof e->contents; }

static bool is_sound(const envelope *e) {
  if (e->status == SB_OK) return e->sizes[0] <= LARGEST_TENSOR && e->sizes[1] <= LARGEST_TENSOR;
  return is_error(e->status) && e->sizes[0] && e->sizes[0] <= sizeof((group_failure){0}.text) && !e->sizes[1];
}

/* In pieces, so that a rank with no memory for a parcel can still take it off the sender's hands. */
static sb_status move_parcel(group_call *g, int32_t peer, const parcel *p, bool sending) {
  static char sink[PIECE_BYTES]; /* never read */
  for (size_t done = 0; done < p->size; done += PIECE_BYTES) {
    sb_message m = {p->data ? (char *)p->data + done : sink, (size_t)lesser(PIECE_BYTES, (i64)(p->size - done)), peer};
    TRY(call_engine(g, &m, sending, &m, !sending));
  }
  return SB_OK;
}

sb_status send_letter(group_call *g, int32_t peer, parcel first, parcel second) {
  group_failure *f = &g->failure;
  envelope e = {0};
  if (f->status != SB_OK) {
    e = (envelope){(int32_t)f->status, f->culprit, f->is_final};
    first = (parcel){f->text, strlen(f->text) + 1};
    second = (parcel){0};
  }
  e.sizes[0] = first.size;
  e.sizes[1] = second.size;
  if (holds_all(&e) && first.size) memcpy(e.contents, first.data, first.size);
  if (holds_all(&e) && second.size) memcpy(e.contents + first.size, second.data, second.size);
  TRY(call_engine(g, &(sb_message){&e, sizeof e, peer}, 1, NULL, 0));
  if (holds_all(&e)) return SB_OK;
  TRY(move_parcel(g, peer, &first, true));
  return move_parcel(g, peer, &second, true);
}

static sb_status open_parcel(group_call *g, int32_t peer, const envelope *e, size_t offset, const parcel *p) {
  if (!holds_all(e)) return move_parcel(g, peer, p, false);
  if (p->data) memcpy(p->data, e->contents + offset, p->size);
  return SB_OK;
}

static sb_status receive_failure(group_call *g, int32_t peer, const envelope *e) {
  group_failure told = {(sb_status)e->status, e->culprit, e->is_final};
  TRY(open_parcel(g, peer, e, 0, &(parcel){told.text, e->sizes[0]}));
  told.text[sizeof told.text - 1] = 0;
  if (told.is_final || g->failure.status == SB_OK || told.culprit < g->failure.culprit) g->failure = told;
  return SB_OK;
}

static sb_status receive_parcel(group_call *g, int32_t peer, const envelope *e, int k, parcel *p) {
  *p = (parcel){NULL, e->sizes[k]};
  if (p->size) note_failure(g, hold_host(g, p->size, &p->data), g->rank);
  return open_parcel(g, peer, e, k ? e->sizes[0] : 0, p);
}

sb_status receive_letter(group_call *g, int32_t peer, parcel *first, parcel *second) {
  envelope e;
  TRY(call_engine(g, NULL, 0, &(sb_message){&e, sizeof e, peer}, 1));
  if (!is_sound(&e)) return fail_alone(g, foreign_message());
  if (e.status != SB_OK) return receive_failure(g, peer, &e);
  TRY(receive_parcel(g, peer, &e, 0, first));
  return receive_parcel(g, peer, &e, 1, second);
}
