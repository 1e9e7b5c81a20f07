/* A move towards the front of an array, by all threads. One thread's target may be another's source, so they go in
   rounds: all fill their seats, and only then empty them. */
#include "cpu/sort.h"

typedef struct joining {
  const stripe_heads *heads;
  char *data, *seat;
  i64 size, seat_bytes;
  i64 first, each; /* elements: where this round starts, and what a seat holds */
} joining;

static i64 start_of(const joining *j, i64 number) { return lesser(j->first + number * j->each, j->heads->wanted); }

static void fill_seats(void *argument, i64 begin, i64 end) {
  const joining *j = argument;
  const stripe_heads *h = j->heads;
  for (i64 number = begin; number < end; number++) {
    const i64 first = start_of(j, number), stop = start_of(j, number + 1);
    for (int stripe = 0; stripe < h->threads; stripe++) {
      i64 at = greater(first, h->places[stripe]), count = lesser(stop, h->places[stripe + 1]) - at;
      if (count <= 0) continue;
      i64 source = stripe_start(h->count, h->threads, stripe) + at - h->places[stripe];
      memcpy(j->seat + number * j->seat_bytes + (at - first) * j->size, j->data + source * j->size,
             (size_t)(count * j->size));
    }
  }
}

static void empty_seats(void *argument, i64 begin, i64 end) {
  const joining *j = argument;
  for (i64 number = begin; number < end; number++) {
    const i64 first = start_of(j, number), count = start_of(j, number + 1) - first;
    memcpy(j->data + first * j->size, j->seat + number * j->seat_bytes, (size_t)(count * j->size));
  }
}

void join_heads(const sort_job *job, char *seat, const stripe_heads *heads, char *data, i64 size) {
  joining j = {heads, data, seat, size, job->seat_bytes, heads->places[1], lesser(job->leaf, split_bytes() / size)};
  for (; j.first < heads->wanted; j.first += heads->threads * j.each) {
    int threads = (int)lesser(heads->threads, divide_up(heads->wanted - j.first, j.each));
    run_items(threads, threads, fill_seats, &j);
    run_items(threads, threads, empty_seats, &j);
  }
}
