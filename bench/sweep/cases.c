#include "cases.h"

#include <math.h>
#include <stdio.h>

#include "../data.h"
#include "core/dtype.h"
#include "operations.h"

enum { CACHE_LINE = 64 };

int64_t roll(dice *d, int64_t sides) { return (int64_t)(random_bits(d->state++) % (uint64_t)sides); }

int64_t roll_size(dice *d, int64_t least, int64_t most) {
  return (int64_t)((double)least * pow(((double)most + 0.5) / (double)least, random_fraction(d->state++)));
}

static int64_t roll_axis(dice *d, int64_t most) {
  int64_t length = roll(d, 3) ? roll_size(d, 2, most) : roll_size(d, 2, 9);
  return roll(d, 4) ? length : P2(63 - __builtin_clzll((uint64_t)length));
}

/* One axis takes what the others leave, and those beside the middle one are often missing. */
static void draw_shape(dice *d, sweep_case *c) {
  int64_t left = (LEAST_BYTES + roll(d, LEAST_BYTES / 8)) / SIZE_OF(c->type);
  int longest = (int)roll(d, 3), first = (int)roll(d, 2);
  for (int i = 0; i < 2; i++) {
    int axis = (longest + 1 + (i ^ first)) % 3;
    bool is_missing = axis != 1 && roll(d, 2);
    c->shape[axis] = is_missing ? 1 : roll_axis(d, left / 128 + 9);
    left = (left + c->shape[axis] - 1) / c->shape[axis];
  }
  c->shape[longest] = left;
}

static sb_dtype draw_type(dice *d, const operation *o) {
  static const sb_dtype types[] = {SB_U8,  SB_I16, SB_I32, SB_I64, SB_F16, SB_BF16,
                                   SB_F32, SB_F32, SB_F64, SB_C64, SB_C128};
  static const sb_dtype words[] = {SB_I32, SB_I64, SB_F32, SB_F64};
  if (o->types == WORDS) return words[roll(d, 4)];
  return types[roll(d, o->types == INTEGERS ? 4 : o->types == REALS ? 9 : 11)];
}

sweep_case draw_case(const operation *o, int64_t seed, int number) {
  static const distribution skewed[] = {EQUAL, SIXTEEN_VALUES, ZIPF, RISING};
  dice d = {seed};
  for (const char *letter = o->name; *letter; letter++) d.state = (int64_t)(random_bits(d.state + *letter) >> 2);
  d.state += (int64_t)number << 10;
  sweep_case c = {o, number, draw_type(&d, o)};
  draw_shape(&d, &c);
  c.view = roll(&d, 3) ? (view_kind)roll(&d, VIEW_KINDS) : DENSE;
  c.turn = (int)roll(&d, 6);
  c.views_output = !roll(&d, 3);
  if (o->minds_values && roll(&d, 2)) c.values = skewed[roll(&d, 4)];
  o->draw(&d, &c);
  bool is_vector = (c.shape[0] > 1) + (c.shape[1] > 1) + (c.shape[2] > 1) == 1;
  if (is_vector && (c.view == TRANSPOSED || c.view == CROPPED)) c.view = MISALIGNED;
  return c;
}

static int64_t nearest_power(int64_t x) { return P2((int)lround(log2((double)x))); }

sweep_case like_of(const sweep_case *c) {
  sweep_case like = *c;
  like.view = DENSE;
  like.values = UNIFORM;
  like.skews_indices = false;
  if (c->operation->prefers_rows) like.shape[0] *= like.shape[2], like.shape[2] = 1;
  int longest = 0;
  for (int a = 0; a < 3; a++) {
    like.shape[a] = nearest_power(like.shape[a]);
    if (like.shape[a] > like.shape[longest]) longest = a;
  }
  like.shape[longest] = LEAST_BYTES / SIZE_OF(c->type) / (count_of(&like) / like.shape[longest]);
  return like;
}

int64_t lay_view(const sweep_case *c, const int64_t *shape, int64_t *strides, int64_t *span) {
  int axes[3], count = 0;
  for (int a = 0; a < 3; a++) {
    strides[a] = 1;
    if (shape[a] > 1) axes[count++] = a;
  }
  int chosen = count ? c->turn % count : 0;
  if (c->view == TRANSPOSED && count > 1) {
    int next = (chosen + 1) % count, held = axes[chosen];
    axes[chosen] = axes[next];
    axes[next] = held;
  }
  int64_t offset = c->view == MISALIGNED;
  *span = 1;
  for (int i = count - 1; i >= 0; i--) {
    int64_t length = shape[axes[i]], step = c->view == STEPPED && i == chosen ? 2 : 1;
    strides[axes[i]] = *span * step;
    if (c->view == REVERSED && i == chosen) offset += *span * (length - 1), strides[axes[i]] *= -1;
    bool crops = c->view == CROPPED && i == count - 1;
    offset += crops;
    *span *= length * step + crops;
  }
  *span += 1;
  return offset;
}

bool has_fine_gaps(const sweep_case *c) {
  if (c->view != STEPPED && c->view != CROPPED) return false;
  int64_t strides[3], span = 0, adjacent = 1;
  lay_view(c, c->shape, strides, &span);
  for (int a = 2; a >= 0 && (c->shape[a] == 1 || strides[a] == adjacent); a--) adjacent *= c->shape[a];
  return adjacent * SIZE_OF(c->type) < CACHE_LINE;
}

void describe_case(const sweep_case *c, char *text, size_t size) {
  static const char *const values[] = {
      [UNIFORM] = "", [EQUAL] = ", equal", [SIXTEEN_VALUES] = ", 16 values", [ZIPF] = ", Zipf", [RISING] = ", rising"};
  static const char *const views[] = {"", " misaligned", " transposed", " cropped", " stepped", " reversed"};
  int64_t strides[3], span = 0;
  lay_view(c, c->shape, strides, &span);
  phrase detail = {""};
  c->operation->describe(c, &detail);
  snprintf(text, size, "%s %d: %s %s%s%s%s%s%s%s%s", c->operation->name, c->number, dtype_text(c->type).text,
           tuple_text(c->shape, 3).text, views[c->view], is_dense(c) ? "" : " ",
           is_dense(c) ? "" : tuple_text(strides, 3).text, c->view && c->views_output ? " and out" : "", detail.text,
           values[c->values], c->skews_indices ? ", Zipf indices" : "");
}
