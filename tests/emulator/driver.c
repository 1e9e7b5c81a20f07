/* The emulator as a gpu_driver. It refuses what gpu/driver.h forbids and what CUDA would. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "emulator/compiler.h"
#include "emulator/memory.h"
#include "emulator/stream.h"

enum { MODELS = 5, MAX_ARGUMENT_BYTES = 4096 };

static gpu_properties models[MODELS] = {
    {"emu32", "emulator", 32, 4, 48 << 10},   {"emu64", "emulator", 64, 4, 48 << 10},
    {"emu90", "sm_90", 32, 132, 227 << 10},   {"emu942", "gfx942", 64, 304, 64 << 10},
    {"emu1100", "gfx1100", 32, 48, 64 << 10},
};

static atomic_int_fast64_t counts[DRIVER_CALLS], failing_count[DRIVER_CALLS];
static _Thread_local void *current_device;

int64_t emulator_count(driver_call call) { return counts[call]; }
int64_t emulator_work(void) {
  return counts[DRIVER_LAUNCH] + counts[DRIVER_CLEAR] + counts[DRIVER_ALLOC] + counts[DRIVER_TRANSFER] +
         counts[DRIVER_WAIT];
}
void emulator_fail(driver_call call, int64_t successes) { failing_count[call] = counts[call] + successes + 1; }

static sb_status admit(const void *device, driver_call call) {
  if (call != DRIVER_COMPILE && call != DRIVER_ENTER && device != current_device) {
    return FAIL(SB_ERROR_DEVICE, "emulator: a call outside enter and leave");
  }
  if (++counts[call] != failing_count[call]) return SB_OK;
  if (call == DRIVER_ALLOC) return FAIL(SB_ERROR_MEMORY, EMULATOR_FAILURE);
  return FAIL(call == DRIVER_COMPILE ? SB_ERROR_COMPILE : SB_ERROR_DEVICE, EMULATOR_FAILURE);
}

static sb_status open_model(int model, int ordinal, void **device, gpu_properties *properties) {
  if (ordinal != 0) return FAIL(SB_ERROR_DEVICE, "there is no %s:%d, only device 0", models[model].name, ordinal);
  *device = &models[model];
  *properties = models[model];
  return SB_OK;
}

static sb_status open_32(int ordinal, void **device, gpu_properties *p) { return open_model(0, ordinal, device, p); }
static sb_status open_64(int ordinal, void **device, gpu_properties *p) { return open_model(1, ordinal, device, p); }
static sb_status open_90(int ordinal, void **device, gpu_properties *p) { return open_model(2, ordinal, device, p); }
static sb_status open_942(int ordinal, void **device, gpu_properties *p) { return open_model(3, ordinal, device, p); }
static sb_status open_1100(int ordinal, void **device, gpu_properties *p) { return open_model(4, ordinal, device, p); }

static sb_status identify_compiler(void *device, char *text, size_t size) {
  (void)device;
  return identify_c_compiler(text, size);
}

static sb_status compile(void *device, const char *source, blob *binary) {
  TRY(admit(device, DRIVER_COMPILE));
  return compile_as_c(source, binary);
}

static sb_status enter(void *device, void **token) {
  TRY(admit(device, DRIVER_ENTER));
  *token = current_device;
  current_device = device;
  return SB_OK;
}

static void leave(void *device, void *token) {
  (void)device;
  current_device = token;
}

static sb_status load(void *device, const blob *binary, const char *name, void **function) {
  (void)name;
  TRY(admit(device, DRIVER_LOAD));
  return load_shared_object(binary, function);
}

static sb_status launch(void *device, void *function, uint32_t blocks, uint32_t threads, const void *arguments,
                        size_t size, void *stream) {
  TRY(admit(device, DRIVER_LAUNCH));
  const emulated_kernel *kernel = function;
  uint32_t lanes = (uint32_t)((const gpu_properties *)device)->lanes;
  if (blocks == 0 || blocks > INT32_MAX || threads == 0 || threads > MAX_BLOCK_THREADS || threads % lanes) {
    return FAIL(SB_ERROR_DEVICE, "emulator: cannot launch %u blocks of %u threads", blocks, threads);
  }
  if (threads != kernel->threads || lanes != kernel->lanes) {
    return FAIL(SB_ERROR_DEVICE, "emulator: a kernel for %u threads and %u lanes is launched with %u and %u",
                kernel->threads, kernel->lanes, threads, lanes);
  }
  if (kernel->shared_bytes > (size_t)((const gpu_properties *)device)->shared_bytes) {
    return FAIL(SB_ERROR_DEVICE, "emulator: a kernel asks for %zu bytes of shared memory", kernel->shared_bytes);
  }
  if (size != kernel->argument_bytes || size > MAX_ARGUMENT_BYTES) {
    return FAIL(SB_ERROR_DEVICE, "emulator: a kernel takes %zu bytes of arguments (%d at most), and is given %zu",
                kernel->argument_bytes, MAX_ARGUMENT_BYTES, size);
  }
  return submit(stream, (work){WORK_LAUNCH, (void *)arguments, size, kernel, blocks});
}

static sb_status query_stream(void *device, void *stream, gpu_stream_info *info) {
  TRY(admit(device, DRIVER_QUERY_STREAM));
  *info = describe_stream(stream);
  return SB_OK;
}

static sb_status clear(void *device, void *data, size_t bytes, void *stream) {
  TRY(admit(device, DRIVER_CLEAR));
  return submit(stream, (work){WORK_CLEAR, data, bytes});
}

static sb_status alloc(void *device, void **data, size_t bytes) {
  TRY(admit(device, DRIVER_ALLOC));
  lock_device();
  *data = allocate_global(bytes);
  unlock_device();
  return *data ? SB_OK : FAIL(SB_ERROR_MEMORY, "the emulator has no memory for %zu bytes", bytes);
}

static void free_memory(void *device, void *data) {
  (void)device;
  lock_device();
  free_global(data);
  unlock_device();
}

static bool reaches(void *device, const void *address) {
  (void)device;
  lock_device();
  bool inside = is_global(address, 1);
  unlock_device();
  return inside;
}

static sb_status alloc_on_stream(void *device, void **data, size_t bytes, void *stream) {
  TRY(alloc(device, data, bytes));
  return submit(stream, (work){WORK_ALLOCATE, *data, bytes});
}

static void free_on_stream(void *device, void *data, void *stream) {
  if (!describe_stream(stream).capturing) free_memory(device, data);
}

static sb_status admit_waiting(const void *device, driver_call call, const emulated_stream *stream) {
  TRY(admit(device, call));
  return describe_stream(stream).capturing ? FAIL(SB_ERROR_DEVICE, "emulator: a wait for a captured stream") : SB_OK;
}

static sb_status transfer(void *device, void *to, const void *from, size_t bytes, const void *global, void *stream) {
  TRY(admit_waiting(device, DRIVER_TRANSFER, stream));
  lock_device();
  bool inside = is_global(global, bytes);
  if (inside) memcpy(to, from, bytes);
  unlock_device();
  return inside ? SB_OK : FAIL(SB_ERROR_DEVICE, "emulator: a transfer reaches outside every allocation");
}

static sb_status upload(void *device, void *to, const void *host, size_t bytes, void *stream) {
  return transfer(device, to, host, bytes, to, stream);
}

static sb_status download(void *device, void *host, const void *from, size_t bytes, void *stream) {
  return transfer(device, host, from, bytes, from, stream);
}

static sb_status wait_for(void *device, void *stream) { return admit_waiting(device, DRIVER_WAIT, stream); }

#define DRIVER(model, opener)                                                                                     \
  {                                                                                                               \
    .name = models[model].name, .open = (opener), .identify_compiler = identify_compiler, .compile = compile,     \
    .enter = enter, .leave = leave, .load = load, .launch = launch, .query_stream = query_stream, .clear = clear, \
    .alloc = alloc, .free = free_memory, .alloc_on_stream = alloc_on_stream, .free_on_stream = free_on_stream,    \
    .alloc_mapped = alloc, .upload = upload, .download = download, .wait = wait_for, .reaches = reaches           \
  }
static const gpu_driver drivers[MODELS] = {DRIVER(0, open_32), DRIVER(1, open_64), DRIVER(2, open_90),
                                           DRIVER(3, open_942), DRIVER(4, open_1100)};

static void add_drivers(void) {
  for (int i = 0; i < MODELS; i++) gpu_add_driver(&drivers[i]);
}

void emulator_install(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, add_drivers);
}

const gpu_driver *emulator_driver(const char *name) {
  for (int i = 0; i < MODELS; i++) {
    if (strcmp(name, drivers[i].name) == 0) return &drivers[i];
  }
  return NULL;
}

void emulator_seed(uint64_t seed) {
  lock_device();
  seed_schedule(seed);
  unlock_device();
}

int64_t emulator_live_allocations(void) {
  lock_device();
  int64_t count = count_global_allocations();
  unlock_device();
  return count;
}
