/* Holds one target to the reference on random calls, bit for bit. A case depends only on the seed, the operation, its
   number and the options that choose cases, so a run can be split into shards, and one case can be run alone. */
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "emulator/emulator.h"
#include "harness/cases.h"
#include "operations/definition.h"
#include "reference/number.h"
#include "support/allocator.h"
#include "support/check.h"
#include "support/operators.h"
#include "support/verify.h"

static const char usage[] =
    "usage: harness [options]\n"
    "  --target NAME     cpu (default), sse2, avx2, avx512, neon, wide, emu32, emu64, emu90, emu942, emu1100, cuda,\n"
    "                    hip, hip64 or hip32\n"
    "  --operation NAME  a function less its sb_, such as segment_scan (default: all)\n"
    "  --operator NAME   only sum, prod, min, max, and, or, xor, logsumexp; own, for any of the next; or plus, blend,\n"
    "                    stir8, stir16, stir64, or on structs colors, tags, compose, triples, pads, wides, tinies,\n"
    "                    couples\n"
    "  --maps N          percent of the families of cases whose inputs have maps (default: 25)\n"
    "  --seed N          (default: 1)\n"
    "  --cases N         of each operation (default: 200)\n"
    "  --case N          only this one\n"
    "  --shard I/N       only every Nth family of cases, from the Ith; I counts from 0\n"
    "  --family N        cases in a row that share types and operator (default: 1 on a CPU, else 16)\n"
    "  --size-bits N     the largest cases have about 2^N elements (default: suits the target)\n"
    "  --verbose         print each case before it runs\n";

enum { MOST_FAILURES = 5 };

typedef struct settings {
  const char *program, *operation, *op;
  const target *target;
  int64_t seed, first_case, end_case, shard, shards, family, size_bits, maps;
  bool verbose;
} settings;

/* Contexts last for the whole run, so that state left by one call meets the next. */
typedef struct bench {
  sb_context *plain, *eager;
  watched_allocator *allocator;
} bench;

static char rerun_line[1024];

/* Also for a failed assertion, a sanitizer or a crash, after which nothing else can print it. */
static void print_rerun_line(void) {
  if (write(STDOUT_FILENO, rerun_line, strlen(rerun_line)) < 0) _exit(EXIT_FAILURE);
}

static void on_crash(int signal_number) {
  signal(signal_number, SIG_DFL); /* a library may have put this handler back without its flags */
  print_rerun_line();
  raise(signal_number);
}

/* Leaves alone the signals that a sanitizer explains better. */
static void catch_crashes(void) {
  static const int signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTERM};
  for (int i = 0; i < COUNT_OF(signals); i++) {
    struct sigaction old, action = {.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND};
    if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL) sigaction(signals[i], &action, NULL);
  }
}

/* Most cases are small, because those are quick and as likely to find a fault. */
static int64_t draw_size(dice *d, int64_t size_bits) {
  int64_t kind = below(d, 16);
  int64_t bits = kind < 2   ? size_bits - below(d, 3)
                 : kind < 9 ? size_bits - between(d, 3, 8)
                            : between(d, 0, size_bits - 6);
  return (int64_t)1 << (bits > 0 ? bits : 0);
}

/* Dense arrays fold, unless the reduced axes have others between them. The suite watches the scratch of maps. */
static bool surely_folds(const call *c) {
  for (int i = 0; i < c->count; i++) {
    if (has_array(c, i) && !is_dense(&c->arrays[i])) return false;
  }
  return c->axis_count <= 1 && !has_maps(c);
}

static bool verify_scratch(const call *c, const watched_allocator *w) {
  size_t input_bytes = 0;
  for (int i = IN; i < c->count; i++) {
    if (!is_output(c, i)) input_bytes += (size_t)(count_of(&c->arrays[i].shape) * bytes_of(c->arrays[i].type));
  }
  const extents *out = &c->arrays[OUT].shape;
  size_t edge_bytes = c->edges ? (size_t)out->lengths[out->rank - 1] * sizeof(double) : 0; /* a GPU needs a copy */
  size_t (*promise)(const call *) = definitions[c->operation]->scratch_bytes;
  size_t limit = scratch_limit(c->operation, input_bytes) + (promise ? promise(c) : 0) + edge_bytes;
  if (!w->live_blocks && (!surely_folds(c) || w->peak_bytes <= limit)) return true;
  print_call(c);
  printf("  took %zu bytes of scratch for %zu of input, and kept %d blocks\n", w->peak_bytes, input_bytes,
         w->live_blocks);
  return false;
}

static bool takes_any_operator(operation o) {
  return o == SCAN || o == REDUCE || o == SEGMENT_REDUCE || o == SEGMENT_SCAN || o == SCATTER;
}

static bool is_named(sb_op op, const char *name) {
  return strcmp(name, "own") == 0 ? is_own_op(op) : strcmp(name, operator_name(op)) == 0;
}

static family choose_family(const settings *s, dice *d, operation o, bool is_first) {
  if (strcmp(s->op, "any") == 0) return is_first ? usual_family(o) : draw_family(d, o);
  for (int tries = 0; tries < 10000; tries++) {
    family f = draw_family(d, o);
    if (is_named(f.op, s->op)) return f;
  }
  STOP("%s has no operator \"%s\"", operation_name(o), s->op);
}

static bool run_case(const settings *s, const bench *b, operation o, int64_t index) {
  static const int thread_counts[] = {1, 2, 3, 7};
  uint64_t seed = (uint64_t)s->seed << 8 | o;
  dice of_family = dice_of(seed, (uint64_t)(index / s->family)), d = dice_of(~seed, (uint64_t)index);
  family f = choose_family(s, &of_family, o, index < s->family);
  if (below(&of_family, 100) < s->maps && (index >= s->family || s->maps == 100)) f.maps = roll(&of_family) | 1;
  int64_t elements = draw_size(&d, s->size_bits);
  call c = draw_call(&d, &f, f.maps ? 1 + elements / 3 : elements); /* maps make the reference three times slower */

  int threads = PICK(&d, thread_counts);
  bool eager = !one_in(&d, 3), watched = one_in(&d, 2);
  sb_context *ctx = eager ? b->eager : b->plain;
  CHECK_OK(sb_set_threads(ctx, threads));
  watch_scratch(ctx, b->allocator);
  if (!watched) CHECK_OK(sb_set_allocator(ctx, NULL));
  emulator_seed(roll(&d));

  snprintf(rerun_line, sizeof rerun_line,
           "FAILED with %s allocator; on a CPU, %d threads and %s thresholds. To run it alone:\n  %s --target %s "
           "--operation %s --operator %s --maps %" PRId64 " --seed %" PRId64 " --family %" PRId64
           " --size-bits %" PRId64 " --case %" PRId64 " --verbose\n\n",
           watched ? "the caller's" : "the default", threads, eager ? "small" : "the usual", s->program,
           s->target->name, operation_name(o), s->op, s->maps, s->seed, s->family, s->size_bits, index);
  if (s->verbose) {
    printf("case %" PRId64 "\n", index);
    print_call(&c);
  }
  bool passed = verify_call(ctx, &c) && verify_scratch(&c, b->allocator);
  if (!passed) print_rerun_line();
  free_call(&c);
  rerun_line[0] = '\0';
  return passed;
}

static int run_cases(const settings *s, const bench *b) {
  int64_t ran = 0, failed = 0;
  for (operation o = 0; o < OPERATIONS; o++) {
    if (s->operation && strcmp(s->operation, operation_name(o)) != 0) continue;
    if (strcmp(s->op, "any") != 0 && !takes_any_operator(o)) continue;
    int64_t failed_before = failed;
    for (int64_t i = s->first_case; i < s->end_case && failed - failed_before < MOST_FAILURES; i++) {
      if ((i / s->family + o) % s->shards != s->shard) continue;
      failed += !run_case(s, b, o, i);
      ran++;
    }
  }
  if (!ran) STOP("these options select no case");
  printf("%" PRId64 " of %" PRId64 " cases passed on %s", ran - failed, ran, sb_describe(b->plain));
  if (s->target->kind == ON_EMULATOR) {
    printf(" (%" PRId64 " launches of %" PRId64 " kernels)", emulator_count(DRIVER_LAUNCH),
           emulator_count(DRIVER_LOAD));
  }
  putchar('\n');
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

__attribute__((noreturn)) static void exit_with_usage(void) {
  fputs(usage, stderr);
  exit(2);
}

/* The number at `text`, which must be followed by `follower`. */
static int64_t parse_number(const char *text, char follower, int64_t least) {
  char *end = NULL;
  int64_t value = strtoll(text, &end, 10);
  if (end == text || *end != follower || value < least) exit_with_usage();
  return value;
}

static settings parse_options(int count, char **words) {
  static const struct option options[] = {
      {"target", required_argument, NULL, 't'}, {"operation", required_argument, NULL, 'o'},
      {"seed", required_argument, NULL, 's'},   {"cases", required_argument, NULL, 'n'},
      {"case", required_argument, NULL, 'c'},   {"shard", required_argument, NULL, 'h'},
      {"family", required_argument, NULL, 'f'}, {"size-bits", required_argument, NULL, 'b'},
      {"verbose", no_argument, NULL, 'v'},      {"operator", required_argument, NULL, 'p'},
      {"maps", required_argument, NULL, 'm'},   {0}};
  settings s = {.program = words[0],
                .op = "any",
                .maps = 25,
                .target = find_target("cpu"),
                .seed = 1,
                .end_case = 200,
                .shards = 1};
  for (int option = 0; (option = getopt_long(count, words, "", options, NULL)) != -1;) {
    switch (option) {
      case 't': s.target = find_target(optarg); break;
      case 'o': s.operation = optarg; break;
      case 'p': s.op = optarg; break;
      case 'm': s.maps = parse_number(optarg, '\0', 0); break;
      case 's': s.seed = parse_number(optarg, '\0', 0); break;
      case 'n': s.end_case = parse_number(optarg, '\0', 1); break;
      case 'f': s.family = parse_number(optarg, '\0', 1); break;
      case 'b': s.size_bits = parse_number(optarg, '\0', 1); break;
      case 'v': s.verbose = true; break;
      case 'c':
        s.first_case = parse_number(optarg, '\0', 0);
        s.end_case = s.first_case + 1;
        break;
      case 'h':
        s.shard = parse_number(optarg, '/', 0);
        s.shards = parse_number(strchr(optarg, '/') + 1, '\0', s.shard + 1);
        break;
      default: exit_with_usage();
    }
  }
  if (optind < count || s.size_bits > 30) exit_with_usage();
  if (!s.family) s.family = s.target->kind == ON_CPU ? 1 : 16;
  if (!s.size_bits) s.size_bits = s.target->size_bits;
  return s;
}

int main(int count, char **words) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  settings s = parse_options(count, words);
  bench b = {open_target(s.target), open_eager_target(s.target), open_allocator(s.target)};
  catch_crashes();
  when_test_stops(print_rerun_line);
  int code = run_cases(&s, &b);
  close_allocator(b.allocator);
  sb_close(b.eager);
  sb_close(b.plain);
  return code;
}
