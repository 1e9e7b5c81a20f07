#include <hwy/contrib/sort/vqsort.h>

#include <cstring>

#include "../peers.h"

/* It sorts in place, so the copy counts, as it does in NumPy's sort. */
template <typename Key>
static void copy_and_sort(const buffers *b, size_t count) {
  static const hwy::Sorter sorter;
  std::memcpy(b->out, b->in, count * sizeof(Key));
  sorter(reinterpret_cast<Key *>(b->out), count, hwy::SortAscending());
}

void vqsort_peer(const workload *w, const buffers *b) {
  (w->c->type == SB_F32 ? copy_and_sort<float> : copy_and_sort<int64_t>)(b, static_cast<size_t>(w->c->length));
}
