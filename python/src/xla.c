#include "xla.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "contexts.h"
#include "forms.h"
#include "maps.h"
#include "xla_dry.h"

/* Places in the attribute. */
enum { FAILS_AT_ONCE, DRY_RUN, OPERATION, LIMITED, STARTS };
enum { PARAMETER_COUNT = STARTS + MOST_OUTPUTS, STEP_COUNT, PARAMETERS };

typedef struct custom_call {
  request request;
  bool fails_at_once;
  int64_t dry_run;
} custom_call;

/* XLA picks the thread, and may end it, so a GPU's bad index has to stay in a context that all threads share. Each GPU
   has its own lock: loading a kernel can wait for a collective, which waits for the other GPUs' launches. */
static struct {
  pthread_mutex_t lock;
  sb_context *ctx;
} gpus[MOST_GPUS];
static atomic_int gpus_with_locks;

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER; /* for making those locks, and for the message */
static char cpu_bad_index[MESSAGE_BYTES];

static void lock_gpu(int gpu) {
  pthread_mutex_lock(&state_lock);
  for (; gpus_with_locks <= gpu; gpus_with_locks++) pthread_mutex_init(&gpus[gpus_with_locks].lock, NULL);
  pthread_mutex_unlock(&state_lock);
  pthread_mutex_lock(&gpus[gpu].lock);
}

static void keep_bad_index(void) {
  pthread_mutex_lock(&state_lock);
  if (!cpu_bad_index[0]) snprintf(cpu_bad_index, MESSAGE_BYTES, "an earlier %s", sb_last_error());
  pthread_mutex_unlock(&state_lock);
}

sb_status poll_xla(char message[MESSAGE_BYTES]) {
  pthread_mutex_lock(&state_lock);
  sb_status status = cpu_bad_index[0] ? SB_ERROR_INDEX : SB_OK;
  if (status != SB_OK) snprintf(message, MESSAGE_BYTES, "%s", cpu_bad_index);
  cpu_bad_index[0] = 0;
  pthread_mutex_unlock(&state_lock);

  /* All are emptied, because a replicated call meets the same index on each. */
  for (int gpu = 0; gpu < gpus_with_locks; gpu++) {
    lock_gpu(gpu);
    sb_status found = gpus[gpu].ctx ? sb_poll(gpus[gpu].ctx) : SB_OK;
    pthread_mutex_unlock(&gpus[gpu].lock);
    if (found == SB_OK || status != SB_OK) continue;
    status = found;
    snprintf(message, MESSAGE_BYTES, "%s", sb_last_error());
  }
  return status;
}

static xla_error *fail(const xla_frame *frame, int code, const char *message) {
  return frame->api->create_error(&(xla_error_request){XLA_SIZE(xla_error_request, errc), NULL, message, code});
}

static xla_error *error_of(const xla_frame *frame, sb_status status) {
  switch (status) {
    case SB_OK: return NULL;
    case SB_ERROR_ARGUMENT:
    case SB_ERROR_TYPE: return fail(frame, XLA_INVALID_ARGUMENT, sb_last_error());
    case SB_ERROR_INDEX: return fail(frame, XLA_OUT_OF_RANGE, sb_last_error());
    case SB_ERROR_MEMORY: return fail(frame, XLA_RESOURCE_EXHAUSTED, sb_last_error());
    default: return fail(frame, XLA_INTERNAL, sb_last_error());
  }
}

static xla_error *run_on_cpu(const xla_frame *frame, const custom_call *call) {
  sb_context *ctx = NULL;
  sb_status status = take_context(CPU, &ctx);
  if (status != SB_OK) return error_of(frame, status);
  status = perform_in(call->dry_run, ctx, &call->request, true);
  return_context(CPU, ctx);
  if (status != SB_ERROR_INDEX || call->fails_at_once) return error_of(frame, status);
  keep_bad_index();
  return NULL;
}

/* Scratch comes from the library's own pool. XLA's allocator frees at once, which is in order only with its main
   stream, and a handler may be given another; it also refuses to promise more than 16 bytes of alignment. */
static xla_error *run_on_gpu(const xla_frame *frame, const custom_call *call, int first_device) {
  if (frame->api->struct_size < sizeof(xla_api)) {
    return fail(frame, XLA_INTERNAL, "samebits: this jaxlib does not say which GPU a call is for; upgrade JAX");
  }
  xla_stream_request stream = {sizeof stream, NULL, frame->ctx};
  xla_device_request device = {XLA_SIZE(xla_device_request, device_ordinal), NULL, frame->ctx};
  xla_error *error = frame->api->get_stream(&stream);
  if (!error) error = frame->api->get_device(&device);
  if (error) return error;
  if (device.device_ordinal < 0 || device.device_ordinal >= GPUS_PER_VENDOR)
    return fail(frame, XLA_INTERNAL, "samebits: the GPU's number is out of range");

  int gpu = first_device + device.device_ordinal;
  lock_gpu(gpu);
  sb_status status = gpus[gpu].ctx ? SB_OK : open_device(gpu, &gpus[gpu].ctx);
  if (status == SB_OK) {
    sb_set_stream(gpus[gpu].ctx, stream.stream);
    status = perform_in(call->dry_run, gpus[gpu].ctx, &call->request, false);
    sb_set_stream(gpus[gpu].ctx, NULL);
  }
  pthread_mutex_unlock(&gpus[gpu].lock);
  return error_of(frame, status);
}

/* The library refuses the type 0, which all types that it lacks become. */
static sb_tensor tensor_of(const xla_operands *operands, int64_t i) {
  static const sb_dtype types[] = {
      [XLA_PRED] = SB_BOOL, [XLA_S8] = SB_I8,   [XLA_S16] = SB_I16, [XLA_S32] = SB_I32,   [XLA_S64] = SB_I64,
      [XLA_U8] = SB_U8,     [XLA_U16] = SB_U16, [XLA_U32] = SB_U32, [XLA_U64] = SB_U64,   [XLA_F16] = SB_F16,
      [XLA_F32] = SB_F32,   [XLA_F64] = SB_F64, [XLA_C64] = SB_C64, [XLA_BF16] = SB_BF16, [XLA_C128] = SB_C128,
  };
  const xla_buffer *b = operands->items[i];
  if (operands->types[i] != XLA_BUFFER || b->dtype < 0 || b->dtype > XLA_C128) return (sb_tensor){0};
  return (sb_tensor){b->data, types[b->dtype], (int32_t)b->rank, b->dims};
}

static bool read_call(const xla_frame *frame, sb_tensor *tensors, custom_call *call, void **maps) {
  if (frame->attrs.size != 1 || frame->attrs.types[0] != XLA_ARRAY) return false;
  const xla_array *attribute = frame->attrs.items[0];
  const int64_t *words = attribute->data, numbers = (int64_t)attribute->size - PARAMETERS;
  if (attribute->dtype != XLA_S64 || numbers < 0) return false;
  if (words[PARAMETER_COUNT] < 0 || words[PARAMETER_COUNT] > numbers) return false;
  if (words[STEP_COUNT] < 0 || words[STEP_COUNT] > numbers - words[PARAMETER_COUNT]) return false;
  const int64_t *steps = words + PARAMETERS + words[PARAMETER_COUNT];
  call->fails_at_once = words[FAILS_AT_ONCE];
  call->dry_run = words[DRY_RUN];
  request *r = &call->request;
  *r = (request){.operation = (int)words[OPERATION],
                 .outputs = tensors,
                 .inputs = tensors + frame->rets.size,
                 .output_count = frame->rets.size,
                 .input_count = frame->args.size,
                 .parameters = words + PARAMETERS,
                 .parameter_count = words[PARAMETER_COUNT],
                 .reals = (const double *)(steps + words[STEP_COUNT]),
                 .real_count = numbers - words[PARAMETER_COUNT] - words[STEP_COUNT],
                 .limited = words[LIMITED]};
  memcpy(r->starts, words + STARTS, sizeof r->starts);
  for (int64_t i = 0; i < r->output_count; i++) r->outputs[i] = tensor_of(&frame->rets, i);
  for (int64_t i = 0; i < r->input_count; i++) r->inputs[i] = tensor_of(&frame->args, i);
  return apply_steps(r, steps, words[STEP_COUNT], maps) == SB_OK && is_well_formed(r);
}

/* XLA refuses a handler that is newer than itself or too old, and older ones ask without saying what they are. We claim
   no traits: a call that XLA captured in a graph would get memory nodes for its scratch. */
static void describe_handler(const xla_api *api, xla_metadata *metadata) {
  int minor = api ? api->api_version.minor_version : XLA_OLDEST_MINOR;
  if (minor > XLA_NEWEST_MINOR) minor = XLA_NEWEST_MINOR;
  metadata->api_version = (xla_version){sizeof(xla_version), NULL, XLA_MAJOR, minor};
  metadata->traits = 0;
}

/* `first_device` is the platform's. */
static xla_error *handle(const xla_frame *frame, int first_device) {
  for (xla_extension *e = frame->extension_start; e; e = e->next) {
    if (e->type != XLA_METADATA) continue;
    describe_handler(frame->api, ((xla_metadata_extension *)e)->metadata);
    return NULL;
  }
  if (frame->stage != XLA_EXECUTE) return NULL;
  const char *foreign = "samebits: the custom call was not made by this version of the package";
  if (frame->struct_size < sizeof *frame || frame->rets.size < 1) return fail(frame, XLA_INVALID_ARGUMENT, foreign);
  sb_tensor *tensors = malloc((size_t)(frame->rets.size + frame->args.size) * sizeof *tensors);
  if (!tensors) return fail(frame, XLA_RESOURCE_EXHAUSTED, "samebits: out of memory for the list of arrays");
  custom_call call;
  void *maps = NULL;
  bool is_ours = read_call(frame, tensors, &call, &maps);
  xla_error *error = !is_ours              ? fail(frame, XLA_INVALID_ARGUMENT, foreign)
                     : first_device != CPU ? run_on_gpu(frame, &call, first_device)
                                           : run_on_cpu(frame, &call);
  free(maps);
  free(tensors);
  return error;
}

xla_error *handle_on_cpu(xla_frame *frame) { return handle(frame, CPU); }

xla_error *handle_on_cuda(xla_frame *frame) { return handle(frame, 0); }

xla_error *handle_on_rocm(xla_frame *frame) { return handle(frame, FIRST_HIP); }
