#include "toolchain/coverage.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/kernels/segment_arguments.h"
#include "gpu/kernels/sort_arguments.h"
#include "gpu/kernels/table_arguments.h"
#include "support/bytes.h"
#include "support/check.h"

enum { MOST_FILES = 64, GIVEN = -1000 /* stands for any value of a setting that most kernels lack */ };

/* A setting that chooses between pieces of a file's code, and the range of values that must each be reached. */
typedef struct setting_class {
  const char *file, *name;
  int first, last;
  bool needs_32_lanes;
} setting_class;

static const setting_class classes[] = {
    {"scan.c", "OP", OP_SUM, OP_MAX},
    {"scan.c", "IN_MOVE", MOVE_EACH, MOVE_STAGED},
    {"scan.c", "OUT_MOVE", MOVE_EACH, MOVE_STAGED},
    {"scan.c", "LINES", LINES_FLAT, LINES_NARROW},
    {"scan.c", "SHORT", 0, 1},
    {"scan.c", "BRIEF", 0, 1},
    {"scan.c", "SPREAD", 0, 1, .needs_32_lanes = true},
    {"scan.c", "OVERLAP", 8, 8},
    {"scan.c", "SKEWED", 0, 1},
    {"scan.c", "EXCLUSIVE", 0, 1},
    {"scan.c", "CARRIED", 0, 1},
    {"reduce.c", "OP", OP_SUM, OP_MAX},
    {"reduce.c", "OP", OP_ARGMAX, OP_ARGMIN},
    {"reduce.c", "IN_MOVE", MOVE_EACH, MOVE_FORWARD},
    {"reduce.c", "IN_MOVE", MOVE_ACROSS, MOVE_STAGED},
    {"reduce.c", "LINES", LINES_FLAT, LINES_CROSSED},
    {"reduce.c", "SHORT", 0, 1},
    {"reduce.c", "BRIEF", 0, 1},
    {"reduce.c", "SHIFTED", 0, 1},
    {"reduce.c", "FAR", 0, 1},
    {"add_n.c", "ALIKE", 0, 1},
    {"add_n.c", "TABLE_INLINE", 0, 1},
    {"add_n.c", "ALIGNED", 0, 1},
    {"add_n.c", "LOOSE", 0, 1},
    {"add_n.c", "FAR", 0, 1},
    {"copy.c", "SOURCE", SOURCE_VALUE, SOURCE_EACH},
    {"copy.c", "ALIGNED", 0, 1},
    {"copy.c", "FAR", 0, 1},
    {"transpose.c", "TALL_PAIRED", 0, 1},
    {"transpose.c", "BROAD_PAIRED", 0, 1},
    {"transpose.c", "LIST_SIZE", 4, 4},
    {"gather.c", "PACK", 8, 8},
    {"gather.c", "STRIP_AXIS", -1, 0},
    {"gather.c", "MODE", INDEX_ZERO, INDEX_WRAP},
    {"gather.c", "WORD", 0, 2},
    {"gather.c", "FAR", 0, 1},
    {"gather.c", "LIMITED", 0, 1},
    {"scan.c", "LIMITED", 0, 1},
    {"reduce.c", "LIMITED", 0, 1},
    {"survey.c", "PAIRED", 0, 1},
    {"segment_reduce.c", "FOR_SCAN", 0, 1},
    {"segment_reduce.c", "IN_TURNED", 0, 1},
    {"segment_reduce.c", "FAR", 0, 1},
    {"segment_scan.c", "OUT_TURNED", 0, 1},
    {"segment_reduce.c", "SPREAD", 0, SPREAD_ANY},
    {"segment_scan.c", "SPREAD", 0, SPREAD_DENSE},
    {"segment_scan.c", "REVERSE", 0, 1},
    {"select.c", "WORD", 0, 1},
    {"select.c", "PARTITION", 0, 1},
    {"select.c", "HOLDS", 0, 1},
    {"select.c", "PARTS", 8, 8},
    {"select.c", "FAR", 0, 1},
    {"runs.c", "FAR", 0, 1},
    {"histogram.c", "KIND", BINS_EVEN, BINS_OF_VALUES},
    {"histogram.c", "TABLE", TABLE_BINS, TABLE_LOOKUP},
    {"histogram.c", "BATCHED", 0, 1},
    {"histogram.c", "GROUP", GROUP_SINGLE, GROUP_COLUMNS},
    {"histogram.c", "STACKED", 0, 1},
    {"segment_reduce.c", "SCATTERS", 0, 1},
    {"sort_pass.c", "WITH", WITH_NOTHING, WITH_POSITIONS},
    {"sort_pass.c", "BY_SLOTS", 0, 1},
    {"sort_pass.c", "SEGMENTED", 0, 1},
    {"sort_pass.c", "FAR", 0, 1},
    {"sort_pass.c", "TAIL", 0, 1},
    {"sort_tiny.c", "SEGMENTED", 0, 1},
    {"sort_tiny.c", "WINDOWED", 0, 1},
    {"sort_columns.c", "OVERFLOWS", 0, 1},
    {"sort_columns.c", "MOVED_TURNS", 0, 1},
    {"top_cells.c", "STRIDED", 0, 1},
    {"top_pick.c", "STRIDED", 0, 1},
    {"top_split.c", "FAR", 0, 1},
    {"search.c", "ONE_ROW", 0, 1},
    {"scan.c", "OP", SB_LOGSUMEXP, SB_LOGSUMEXP},
    {"reduce.c", "OP", SB_LOGSUMEXP, SB_LOGSUMEXP},
    {"copy.c", "MAP_WORDS", GIVEN, GIVEN},
    {"scan.c", "MAP_WORDS", GIVEN, GIVEN},
    {"reduce.c", "MAP_WORDS", GIVEN, GIVEN},
    {"segment_reduce.c", "MAP_WORDS", GIVEN, GIVEN},
    {"segment_scan.c", "MAP_WORDS", GIVEN, GIVEN},
    {"select.c", "MAP_WORDS", GIVEN, GIVEN},
    {"histogram.c", "MAP_WORDS", GIVEN, GIVEN},
    {"survey.c", "MAP_WORDS", GIVEN, GIVEN},
    {"scan.c", "DEFINED_OPERATOR", GIVEN, GIVEN},
    {"reduce.c", "DEFINED_OPERATOR", GIVEN, GIVEN},
    {"segment_reduce.c", "DEFINED_OPERATOR", GIVEN, GIVEN},
    {"segment_scan.c", "DEFINED_OPERATOR", GIVEN, GIVEN},
};
enum { CLASSES = sizeof classes / sizeof *classes };

static glob_t files;
static bool file_reached[MOST_FILES];
static unsigned values_reached[CLASSES]; /* one bit for each, from `first` */

static const char *file_name(size_t file) { return strrchr(files.gl_pathv[file], '/') + 1; }

/* Headers are pasted into a kernel's text, but what follows a file's last #include is the end of that text. */
static bool comes_from(const char *source, const char *path) {
  size_t size = 0;
  char *content = read_file(path, &size);
  if (!content) STOP("cannot read %s", path);
  const char *tail = content;
  for (const char *at = content; (at = strstr(at, "\n#include")) && (at = strchr(at + 1, '\n'));) tail = at;
  bool matches = strlen(source) >= strlen(tail) && strcmp(source + strlen(source) - strlen(tail), tail) == 0;
  free(content);
  return matches;
}

static bool note_class(int index, const char *source, const kernel_text *text) {
  const setting_class *c = &classes[index];
  char line[64];
  int length = snprintf(line, sizeof line, "#define %s ", c->name);
  const char *found = strstr(source, line);
  if (strcmp(c->file, text->file) != 0 || !found || found >= source + text->settings_length) return false;
  long value = c->first == GIVEN ? GIVEN : strtol(found + length + (found[length] == '('), NULL, 10);
  if (value < c->first || value > c->last) return false;
  unsigned before = values_reached[index];
  values_reached[index] |= 1u << (value - c->first);
  return values_reached[index] != before;
}

kernel_text note_kernel(const char *source) {
  if (!files.gl_pathc) CHECK_EQUAL(glob(KERNELS_FOLDER "/*.c", 0, NULL, &files), 0);
  CHECK(files.gl_pathc <= MOST_FILES);
  size_t file = 0;
  while (file < files.gl_pathc && !comes_from(source, files.gl_pathv[file])) file++;
  if (file == files.gl_pathc) STOP("a kernel's text is that of no file in %s; is the build stale?", KERNELS_FOLDER);

  const char *body = strstr(source, "#define LANES "); /* after any text of users' */
  CHECK(body != NULL);
  while (strncmp(body, "#define ", strlen("#define ")) == 0) body += strcspn(body, "\n") + 1;
  kernel_text text = {file_name(file), (int)(body - source), !file_reached[file], !file_reached[file]};
  file_reached[file] = true;
  for (int i = 0; i < CLASSES; i++) text.is_new |= note_class(i, source, &text);
  return text;
}

void check_coverage(int lanes) {
  for (size_t file = 0; file < files.gl_pathc; file++) {
    if (!file_reached[file]) STOP("no call in calls.c reaches %s", file_name(file));
  }
  for (int i = 0; i < CLASSES; i++) {
    const setting_class *c = &classes[i];
    if (c->needs_32_lanes && lanes != 32) continue;
    for (int value = c->first; value <= c->last; value++) {
      if (values_reached[i] >> (value - c->first) & 1) continue;
      STOP("no call in calls.c reaches %s with %s = %d", c->file, c->name, value);
    }
  }
}
