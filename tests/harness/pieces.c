#include "harness/pieces.h"

#include "harness/shapes.h"

enum { ALL_EMPTY, TINY, EQUAL, UNIFORM, NEAR_POWERS, POWER_LAW, ONE_HUGE, MANY_EMPTY, FEW };

piece_mix draw_piece_mix(dice *d, int64_t total) {
  static const int kinds[] = {ALL_EMPTY,   TINY,        TINY,        EQUAL,      EQUAL,     UNIFORM,   UNIFORM,
                              NEAR_POWERS, NEAR_POWERS, NEAR_POWERS, POWER_LAW,  POWER_LAW, POWER_LAW, ONE_HUGE,
                              ONE_HUGE,    ONE_HUGE,    MANY_EMPTY,  MANY_EMPTY, FEW,       FEW};
  piece_mix m = {PICK(d, kinds), total};
  m.scale = length_up_to(d, m.kind == TINY || m.kind == ONE_HUGE ? 8 : total / 2);
  m.event = one_in(d, 4) ? 0 : below(d, total / (2 * m.scale));
  return m;
}

static int64_t draw_near_power(dice *d, int64_t most) {
  int64_t power = (int64_t)1 << between(d, 0, 63 - __builtin_clzll((uint64_t)most));
  return power + between(d, -1, 1);
}

int64_t draw_piece(dice *d, piece_mix *m) {
  bool is_event = m->drawn++ == m->event;
  switch (m->kind) {
    case ALL_EMPTY: return 0;
    case TINY: return between(d, 0, m->scale);
    case EQUAL: return m->scale;
    case UNIFORM: return between(d, 0, 2 * m->scale);
    case NEAR_POWERS: return draw_near_power(d, 2 * m->scale);
    case POWER_LAW: return m->total / between(d, 1, m->total + m->total / 4);
    case ONE_HUGE: return is_event ? length_near(d, m->total / 2) : between(d, 0, m->scale);
    case MANY_EMPTY:
      if (is_event) m->empties = length_near(d, m->total / 4);
      if (m->empties == 0) return between(d, 0, m->scale);
      if (--m->empties == 0) m->event = m->drawn + between(d, 1, 3);
      return 0;
    default: return between(d, 1, 2 * m->total);
  }
}
