/* Plays a scene once for each of its points, and fails that point. The step that meets it either gets by, or gives a
   status and a message that fit and succeeds when it is tried again. The scene must then end with the results of a
   faultless round, and hold no more. On emu32 the device is the CUDA driver, on its stand-in. */
#ifndef SB_FAULTS_ROUNDS_H
#define SB_FAULTS_ROUNDS_H

#include "faults/errand.h"
#include "faults/points.h"

typedef void scene(const target *t);

/* Both return the plan as a faultless round left it. The first has a new process for each round, so that what happens
   only once in a process fails too. The second starts when all that is done. */
fault_plan fail_each_in_new_process(scene *play, const target *t);
fault_plan fail_each_in_this_process(scene *play, const target *t);

/* A step. A statement after TRIED runs after each failure. */
#define TRIED(function, ...) while (!went_through(#function, (begin_step(), function(__VA_ARGS__))))
#define STEP(...) TRIED(__VA_ARGS__) continue
void begin_step(void);
bool went_through(const char *function, sb_status status);

/* More steps. The second verifies the results, in memory that another context owns. */
sb_context *open_watched(const target *t);
void run_watched(const target *t, sb_context *ctx, errand *e);
void close_watched(sb_context *ctx);

/* Adds to the round's results. */
void note_result(const void *data, size_t size);

extern const test in_turn_tests[], disk_tests[];

#endif
