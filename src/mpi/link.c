#include "mpi/link.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef LONGEST_MPI_MESSAGE
#define LONGEST_MPI_MESSAGE (1 << 30) /* MPI counts in an int */
#endif

/* A rank that only spins keeps the one that it waits for off a core that they share. */
enum { POLLS_PER_YIELD = 32, REQUESTS_ON_STACK = 64 };

/* An attribute of the caller's communicator. Our messages go through a duplicate, so they never meet the caller's. */
typedef struct channel {
  MPI_Comm comm;
  bool is_broken; /* messages of a failed exchange may still be on their way */
} channel;

static int channel_key = MPI_KEYVAL_INVALID, key_error;

static int close_channel(MPI_Comm comm, int key, void *value, void *user) {
  (void)comm, (void)key, (void)user;
  channel *c = value;
  int finalized = 0; /* some MPIs come here for MPI_COMM_WORLD when it is too late for any call */
  MPI_Finalized(&finalized);
  int code = finalized ? MPI_SUCCESS : MPI_Comm_free(&c->comm);
  free(c);
  return code;
}

static void make_key(void) {
  key_error = MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_channel, &channel_key, NULL);
}

/* If not, the link's fault says why. */
static bool went_well(mpi_link *link, const char *doing, int code) {
  if (code == MPI_SUCCESS) return true;
  char words[MPI_MAX_ERROR_STRING];
  int length = 0;
  if (MPI_Error_string(code, words, &length) != MPI_SUCCESS) snprintf(words, sizeof words, "error %d", code);
  snprintf(link->fault, sizeof link->fault, "%s: %s", doing, words);
  return false;
}

/* The duplicate inherits the error handler that is set meanwhile. */
static int duplicate(MPI_Comm callers, channel *c) {
  MPI_Errhandler handler;
  int code = MPI_Comm_get_errhandler(callers, &handler);
  if (code != MPI_SUCCESS) return code;
  MPI_Comm_set_errhandler(callers, MPI_ERRORS_RETURN);
  code = MPI_Comm_dup(callers, &c->comm);
  if (code == MPI_SUCCESS) {
    code = MPI_Comm_set_attr(callers, channel_key, c);
    if (code != MPI_SUCCESS) MPI_Comm_free(&c->comm);
  }
  MPI_Comm_set_errhandler(callers, handler);
  MPI_Errhandler_free(&handler);
  return code;
}

static bool find_channel(mpi_link *link) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  if (key_error != MPI_SUCCESS) return went_well(link, "MPI_Comm_create_keyval", key_error);
  int found = 0, code = MPI_Comm_get_attr(link->callers, channel_key, (void *)&link->channel, &found);
  if (code != MPI_SUCCESS || found) return went_well(link, "MPI_Comm_get_attr", code);
  link->channel = calloc(1, sizeof *link->channel);
  if (!link->channel) return went_well(link, "calloc", MPI_ERR_NO_MEM);
  code = duplicate(link->callers, link->channel);
  if (code != MPI_SUCCESS) free(link->channel);
  return went_well(link, "MPI_Comm_dup", code);
}

static const char *join(void *user, int32_t *rank, int32_t *size) {
  mpi_link *link = user;
  if (!find_channel(link)) return link->fault;
  if (link->channel->is_broken) return "an earlier exchange on this communicator failed; use another";
  MPI_Comm_rank(link->channel->comm, rank);
  MPI_Comm_size(link->channel->comm, size);
  return NULL;
}

typedef struct requests {
  MPI_Request *list;
  size_t count;
} requests;

static size_t count_pieces(const sb_message *messages, int64_t count) {
  size_t pieces = 0;
  for (int64_t i = 0; i < count; i++) pieces += (messages[i].bytes + LONGEST_MPI_MESSAGE - 1) / LONGEST_MPI_MESSAGE;
  return pieces;
}

static int start(MPI_Comm comm, const sb_message *messages, int64_t count, bool sending, requests *r) {
  for (int64_t i = 0; i < count; i++) {
    const sb_message *m = &messages[i];
    for (size_t done = 0; done < m->bytes; done += LONGEST_MPI_MESSAGE) {
      char *data = (char *)m->data + done;
      int bytes = m->bytes - done < LONGEST_MPI_MESSAGE ? (int)(m->bytes - done) : LONGEST_MPI_MESSAGE;
      int code = sending ? MPI_Isend(data, bytes, MPI_BYTE, m->peer, 0, comm, &r->list[r->count])
                         : MPI_Irecv(data, bytes, MPI_BYTE, m->peer, 0, comm, &r->list[r->count]);
      if (code != MPI_SUCCESS) return code;
      r->count++;
    }
  }
  return MPI_SUCCESS;
}

static int finish(const requests *r) {
  unsigned polls = 0;
  for (size_t i = 0; i < r->count;) {
    int done = 0, code = MPI_Test(&r->list[i], &done, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS) return code;
    i += done != 0;
    if (!done && ++polls % POLLS_PER_YIELD == 0) sched_yield();
  }
  return MPI_SUCCESS;
}

/* So that nothing is written after the call has returned. A send cannot be taken back. */
static void abandon(const requests *r, size_t receives) {
  for (size_t i = 0; i < r->count; i++) {
    if (r->list[i] == MPI_REQUEST_NULL) continue;
    if (i >= receives) {
      MPI_Request_free(&r->list[i]);
    } else if (MPI_Cancel(&r->list[i]) == MPI_SUCCESS) {
      MPI_Wait(&r->list[i], MPI_STATUS_IGNORE);
    }
  }
}

static const char *exchange(void *user, const sb_message *sends, int64_t send_count, const sb_message *receives,
                            int64_t receive_count) {
  mpi_link *link = user;
  MPI_Request few[REQUESTS_ON_STACK];
  size_t arriving = count_pieces(receives, receive_count), all = arriving + count_pieces(sends, send_count);
  requests r = {all > REQUESTS_ON_STACK ? (MPI_Request *)malloc(all * sizeof(MPI_Request)) : few, 0};
  int code = r.list ? start(link->channel->comm, receives, receive_count, false, &r) : MPI_ERR_NO_MEM;
  if (code == MPI_SUCCESS) code = start(link->channel->comm, sends, send_count, true, &r);
  if (code == MPI_SUCCESS) code = finish(&r);
  link->channel->is_broken = !went_well(link, "MPI", code);
  if (code != MPI_SUCCESS) abandon(&r, arriving);
  if (r.list != few) free((void *)r.list);
  return code == MPI_SUCCESS ? NULL : link->fault;
}

static const char *join_nobody(void *user, int32_t *rank, int32_t *size) {
  (void)user;
  *rank = 0;
  *size = 1;
  return NULL;
}

static const char *objection_to(MPI_Comm comm) {
  int initialized = 0, finalized = 0, is_inter = 0;
  MPI_Initialized(&initialized);
  if (!initialized) return "MPI is not initialised; call MPI_Init first";
  MPI_Finalized(&finalized);
  if (finalized) return "MPI is finalised, but this call must come before MPI_Finalize";
  if (comm == MPI_COMM_NULL) return "comm is MPI_COMM_NULL, but must be a communicator that this rank is in";
  if (MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS) return "comm is no communicator";
  return is_inter ? "comm is an intercommunicator, but must be an intracommunicator; see MPI_Intercomm_merge" : NULL;
}

sb_status sb_mpi_open_link_(mpi_link *link, MPI_Comm comm, const char *function) {
  link->group = (sb_group){.join = join, .exchange = exchange, .user = link, .name = "sb_mpi"};
  link->callers = comm;
  const char *objection = objection_to(comm);
  if (!objection) return SB_OK;
  snprintf(link->fault, sizeof link->fault, "%s: %s", function, objection);
  link->group.join = join_nobody;
  return sb_group_refuse(&link->group, SB_ERROR_ARGUMENT, link->fault);
}
