#include "toolchain/amd_checks.h"

#include <stdlib.h>
#include <string.h>

#include "support/check.h"

enum {
  MOST_SHARED_BYTES = 64 << 10,
  FLOAT_MODES_SHIFT = 12, /* two bits each: rounding of f32, of f16 and f64, then subnormals likewise */
  NEAREST_WITH_SUBNORMALS = 0xf0,
  IEEE_MODE = 1 << 23,
  HAS_32_LANES = 1 << 10,
  HAS_DYNAMIC_STACK = 1 << 11,
};

static const char *breach_of_resources(const amd_code *code, int lanes) {
  const amd_descriptor *d = &code->descriptor;
  if (code->vector_spills) return "it spills vector registers";
  if (code->scalar_spills) return "it spills scalar registers";
  if (d->private_bytes || d->properties & HAS_DYNAMIC_STACK) return "it uses private memory";
  if (d->shared_bytes > MOST_SHARED_BYTES) return "it has too much shared memory";
  return lanes == (d->properties & HAS_32_LANES ? 32 : 64) ? NULL : "it has another number of lanes";
}

/* A correctly rounded quotient or root is an estimate and a fixed number of fused steps. So too few of those show an
   estimate that was left as it is, and too many a multiply and an add of ours that were fused. */
static const char *compare_fused(int fused, int needed, int optional) {
  if (fused < needed) return "a quotient or a root is not correctly rounded";
  return fused > needed + optional ? "it fuses a multiply and an add" : NULL;
}

static const char *breach_of_f32(const amd_code *code, bool fuses) {
  int fused = count_like(code, "v_fma*_f32*|v_ma[cd]*_f32*|v_fma_mix*|v_dual_fma*") +
              count_like(code, "v_dual_*:: v_dual_fma*") + 2 * count_like(code, "v_pk_fma_f32*");
  int quotients = count_like(code, "v_div_fixup_f32*"), roots = count_like(code, "v_sqrt_f32*|v_rsq_f32*");
  int wide_integer_quotients = count_like(code, "v_rcp_f32*") - quotients;
  int optional = fuses ? fused : count_like(code, "v_rcp_iflag_f32*"); /* for quotients of 24-bit integers */
  return compare_fused(fused, 5 * quotients + 2 * roots + 2 * wide_integer_quotients, optional);
}

static const char *breach_of_f64(const amd_code *code) {
  int estimates = count_like(code, "v_rcp_f64*"), roots = count_like(code, "v_sqrt_f64*|v_rsq_f64*");
  int to_integers = count_like(code, "v_floor_f64*"); /* an exact fused step finds the low word */
  return compare_fused(count_like(code, "v_fma*_f64*"), 5 * estimates + 7 * roots, to_integers);
}

static const char *breach_of_floats(const amd_code *code, bool fuses) {
  uint32_t modes = code->descriptor.modes;
  if ((modes >> FLOAT_MODES_SHIFT & 0xff) != NEAREST_WITH_SUBNORMALS || !(modes & IEEE_MODE))
    return "it starts in a mode that flushes subnormals or rounds otherwise";
  if (count_like(code, "s_setreg*|s_denorm_mode*|s_round_mode*")) return "it changes the float modes";
  if (count_like(code, "v_exp_f*|v_log_f*")) return "it uses the chip's own exp or log";
  const char *breach = breach_of_f32(code, fuses);
  return breach ? breach : breach_of_f64(code);
}

/* The instructions that reach memory as the whole device sees it. Flat loads are left out, since volatile reads of
   shared memory look the same. */
typedef struct device_scope {
  const char *architecture, *load, *store, *release, *acquire;
} device_scope;

static const device_scope *scope_of(const amd_code *code) {
  /* Only gfx942 has several second caches. The others write through to theirs, so a release only waits. */
  static const device_scope scopes[] = {
      {"gfx90a", "global_load* glc*", "global_store*", "s_waitcnt vmcnt(0)*", "buffer_wbinvl1*"},
      {"gfx942", "global_load* sc1*", "global_store* sc1*", "buffer_wbl2 *sc1*", "buffer_inv *sc1*"},
      {"gfx1100", "global_load* glc*", "global_store*", "s_waitcnt_vscnt null, 0x0*", "buffer_gl1_inv*"},
  };
  for (size_t i = 0; i < sizeof scopes / sizeof *scopes; i++) {
    if (strcmp(scopes[i].architecture, code->architecture) == 0) return &scopes[i];
  }
  STOP("the instructions of %s are not known here", code->architecture);
}

enum { AFTER = 1, BEFORE = 2, IN_LOOP = AFTER | BEFORE };

/* Marks IN_LOOP all that lies on a way from `start` back to it. Barriers end a way, since no wait has one. */
static void mark_loop(const amd_code *code, int start, char *marks) {
  memset(marks, 0, (size_t)code->count);
  for (bool grew = true; grew;) {
    grew = false;
    for (int step = 0; step < 4 * code->count; step++) {
      int i = step < 2 * code->count ? step / 2 : 2 * code->count - 1 - step / 2;
      int next = code->instructions[i].next[step % 2];
      if (next == NO_INSTRUCTION || strcmp(code->instructions[i].text, "s_barrier") == 0) continue;
      if ((i == start || marks[i] & AFTER) && !(marks[next] & AFTER)) marks[next] |= AFTER, grew = true;
      if ((next == start || marks[next] & BEFORE) && !(marks[i] & BEFORE)) marks[i] |= BEFORE, grew = true;
    }
  }
}

static int count_in_loop(const amd_code *code, const char *marks, const char *patterns) {
  int count = 0;
  for (int i = 0; i < code->count; i++) count += marks[i] == IN_LOOP && is_like(&code->instructions[i], patterns);
  return count;
}

/* In a kernel that is not meant to wait, a loop that polls is one that writes nothing. */
static const char *breach_of_loop(const amd_code *code, const char *marks, bool waits) {
  int polls = count_in_loop(code, marks, scope_of(code)->load);
  if (count_in_loop(code, marks, "s_sleep*")) {
    bool all_poll = polls && polls == count_in_loop(code, marks, "global_load*|flat_load*");
    return all_poll ? NULL : "it waits on a load that a cache may answer";
  }
  bool spins = polls && (waits || !count_in_loop(code, marks, "global_store*|global_atomic*|flat_store*|flat_atomic*"));
  return spins ? "it spins without a sleep" : NULL;
}

static const char *breach_of_exchange(const amd_code *code, kernel_intent intent) {
  const device_scope *scope = scope_of(code);
  const char *breach = NULL;
  char *marks = zeroed((size_t)code->count, 1);
  for (int i = 0; i < code->count && !breach; i++) {
    const amd_instruction *in = &code->instructions[i];
    if (marks[i] == IN_LOOP || !(is_like(in, scope->load) || is_like(in, "s_sleep*"))) continue;
    mark_loop(code, i, marks);
    breach = breach_of_loop(code, marks, intent.waits);
  }
  free(marks);
  if (breach) return breach;
  if (intent.waits && !count_like(code, "s_sleep*")) return "it should wait, but never sleeps";
  if (intent.waits && !count_like(code, scope->store)) return "it publishes nothing to the whole device";
  if ((intent.waits || intent.hands_in) && !count_like(code, "global_atomic_add*|flat_atomic_add*"))
    return "it has no atomic counter";
  if (intent.hands_in && !(count_like(code, scope->release) && count_like(code, scope->acquire)))
    return "it hands in results without the device's fences";
  return NULL;
}

const char *find_breach(const amd_code *code, kernel_intent intent) {
  const char *breach = breach_of_resources(code, intent.lanes);
  if (!breach) breach = breach_of_floats(code, intent.fuses);
  return breach ? breach : breach_of_exchange(code, intent);
}
