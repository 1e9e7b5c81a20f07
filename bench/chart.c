#include "chart.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OURS "#0b6bcb"
#define PEER "#a0a8b3"

enum { LEFT = 290, FULL = 400 /* pixels for the floor's speed */, WIDTH = 800, TOP = 56, PITCH = 30, BAR = 11 };

static const struct {
  const char *name, *label;
} rows[] = {
    {"scan 2^28 f32", "scan, 2^28 f32"},
    {"reduce 2^28 f32", "sum, 2^28 f32"},
    {"segsum mix 4096", "segmented sum, 4096 each"},
    {"segsum mix power", "segmented sum, power law"},
    {"select half 2^28", "select half of 2^28"},
    {"runs reduce-by-key", "reduce by key"},
    {"hist normal 4096", "histogram, 4096 bins"},
    {"sort keys 2^28", "sort, 2^28 u32"},
};
enum { ROWS = sizeof rows / sizeof *rows };

static const trial *find_trial(const agenda *a, const char *name) {
  for (const trial *t = a->trials; t < a->trials + a->count; t++) {
    if (strcmp(t->w.c->name, name) == 0 && t->peer_seconds > 0) return t;
  }
  return NULL;
}

static void draw_bar(FILE *svg, int x, int y, double width, const char *colour) {
  fprintf(svg, "<rect x='%d' y='%d' width='%.0f' height='%d' fill='%s'/>\n", x, y, width, BAR, colour);
}

/* A sort's floor is one read and one write of its keys. */
static void draw_row(FILE *svg, int row, const trial *t, double floor) {
  double bytes = (double)(t->w.floor_bytes ? t->w.floor_bytes : 2 * t->w.input_bytes), pixels = FULL * bytes / floor;
  int y = TOP + row * PITCH;
  fprintf(svg, "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", LEFT - 10, y + 15, rows[row].label);
  draw_bar(svg, LEFT, y, pixels / t->seconds, OURS);
  draw_bar(svg, LEFT, y + BAR, pixels / t->peer_seconds, PEER);
  fprintf(svg, "<text x='%d' y='%d'>%.2fx CUB</text>\n", LEFT + FULL + 16, y + 15, t->peer_seconds / t->seconds);
}

static void draw_frame(FILE *svg, const char *device) {
  int bottom = TOP + ROWS * PITCH;
  fprintf(svg,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>\n"
          "<rect width='100%%' height='100%%' fill='white'/>\n"
          "<text x='12' y='20' font-weight='bold'>Share of the speed of a copy, on %.*s</text>\n",
          WIDTH, bottom + 24, (int)strcspn(device, ",<&"), device);
  draw_bar(svg, LEFT, 32, BAR, OURS);
  draw_bar(svg, LEFT + 100, 32, BAR, PEER);
  fprintf(svg, "<text x='%d' y='42'>samebits</text><text x='%d' y='42'>CUB</text>\n", LEFT + 16, LEFT + 116);
  for (int percent = 0; percent <= 100; percent += 25) {
    int x = LEFT + FULL * percent / 100;
    fprintf(svg, "<path d='M%d %dV%d' stroke='%s'/><text x='%d' y='%d' text-anchor='middle'>%d%%%s</text>\n", x,
            TOP - 6, bottom, percent == 100 ? "black" : "#ddd", x, bottom + 15, percent,
            percent == 100 ? ", the floor" : "");
  }
}

void draw_chart(const agenda *a, double floor, const char *device) {
  for (int row = 0; row < ROWS; row++) {
    if (!find_trial(a, rows[row].name)) return;
  }
  char path[PATH_MAX + sizeof "speed.svg"] = "";
  if (readlink("/proc/self/exe", path, PATH_MAX) < 0) return;
  memcpy(strrchr(path, '/') + 1, "speed.svg", sizeof "speed.svg");
  FILE *svg = fopen(path, "w");
  if (svg) {
    draw_frame(svg, strchr(device, ' ') + 1);
    for (int row = 0; row < ROWS; row++) draw_row(svg, row, find_trial(a, rows[row].name), floor);
    fprintf(svg, "</svg>\n");
  }
  printf(svg && fclose(svg) == 0 ? "The chart is in %s\n" : "The chart could not be written to %s\n", path);
}
