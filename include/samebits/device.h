/* Thread, warp and block routines for your own CUDA and HIP kernels, with the tree and the bits of sb_scan and
   sb_reduce. C++17, and nothing to link. docs/device.md is the manual. What is in `detail`, and any name that ends in
   an underscore, may change. */
#ifndef SAMEBITS_DEVICE_H
#define SAMEBITS_DEVICE_H

#if !defined(__CUDACC__) && !defined(__HIP__)
#error "samebits/device.h is for CUDA and HIP. Compile this file with nvcc, NVRTC, hipcc or hiprtc."
#elif __cplusplus < 201703L && !defined(__clang__)
#error "samebits/device.h needs C++17. Compile this file with -std=c++17."
#endif

#if defined(__HIP__) && !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif

#ifdef __clang__ /* hiprtc's default is C++14, where it has `if constexpr` all the same */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++17-extensions"
#endif
#include "samebits/detail/team.h"
#ifdef __clang__
#pragma clang diagnostic pop
#endif

namespace samebits {

/* Operators. `sum()(a, b)` combines two elements. In their place you can give any functor of (left, right), which sees
   f16 and bf16 as floats. For exclusive scans it needs a member `identity()`, the result of combining none. */
using sum = detail::built_in<detail::operation::sum>;
using product = detail::built_in<detail::operation::product>;
using minimum = detail::built_in<detail::operation::minimum>;
using maximum = detail::built_in<detail::operation::maximum>;
using bit_and = detail::built_in<detail::operation::bit_and>;
using bit_or = detail::built_in<detail::operation::bit_or>;
using bit_xor = detail::built_in<detail::operation::bit_xor>;
using logsumexp = detail::built_in<detail::operation::logsumexp>;

/* Over one thread's 1 to 128 items. The scans work in place, and return the total. */
template <class Element, int Items, class Op>
SB_FUNCTION_ Element thread_reduce(const Element (&items)[Items], Op op) {
  return detail::climber<Element, Op, Items, detail::goal::reduce>(items, op).result();
}

template <class Element, int Items, class Op>
SB_FUNCTION_ Element thread_scan(Element (&items)[Items], Op op) {
  return detail::climber<Element, Op, Items, detail::goal::scan>(items, op).finish(items, true);
}

template <class Element, int Items, class Op>
SB_FUNCTION_ Element thread_exclusive_scan(Element (&items)[Items], Op op) {
  return detail::climber<Element, Op, Items, detail::goal::exclusive_scan>(items, op).finish(items, true);
}

/* Over each group of `Lanes` adjacent lanes: a power of two, up to the size of a warp. The whole warp must call. All
   lanes of a group get the total of its first `count`, which is at least 1. */
template <int Lanes, class Element, class Op>
SB_FUNCTION_ Element warp_reduce(Element item, Op op, int count = Lanes) {
  detail::climber<Element, Op, 1, detail::goal::reduce> c(&item, op, detail::lane_of<Lanes>() < count);
  c.template cross_lanes<Lanes>();
  return c.result();
}

template <int Lanes, class Element, class Op>
SB_FUNCTION_ Element warp_scan(Element item, Op op) {
  return detail::scan_lanes<detail::goal::scan, Lanes>(item, op);
}

template <int Lanes, class Element, class Op>
SB_FUNCTION_ Element warp_exclusive_scan(Element item, Op op) {
  return detail::scan_lanes<detail::goal::exclusive_scan, Lanes>(item, op);
}

/* Over a tile of `Items` elements for each of a block's `Threads`. Only its first `count` elements exist; a count above
   `size` means a full tile, so it can be what is left of a row. */
template <class Element, int Threads, int Items = 1>
class block {
  static_assert(Threads >= 32 && Threads <= 1024 && !(Threads & (Threads - 1)),
                "samebits: Threads is a power of two, from 32 to 1024");
  static_assert(Items >= 1 && Items <= 128 && !(Items & (Items - 1)), "samebits: Items is a power of two, up to 128");

 public:
  static constexpr int size = Threads * Items;

  /* Declare it __shared__. It needs no initialising, and serves any operator. */
  class storage {
    friend block;
    alignas(16) unsigned words[(Threads / 32 + detail::tile_levels) * ((sizeof(Element) + 3) / 4 + 1)];
  };

  /* Blocked: item i of thread t is element t * Items + i. A load gives Element() for those that do not exist. */
  static SB_MEMBER_ void load(Element (&items)[Items], const Element *tile, long long count = size) {
    const Element *from = tile + first();
    if (!is_in_vectors(from, count)) {
      SB_EACH_ (i, Items) items[i] = i < present(count) ? from[i] : Element();
      return;
    }
    words bits;
#ifdef __HIP__ /* whose compiler takes words and elements for different memory */
    __builtin_memcpy(&bits, __builtin_assume_aligned(from, vector), bytes);
#else
    SB_EACH_ (i, bytes / vector) sb_load_plain_(bits.of + i * vector / 4, (const char *)from + i * vector, vector);
#endif
    run loaded = detail::same_bits<run>(bits);
    SB_EACH_ (i, Items) items[i] = loaded.of[i];
  }

  static SB_MEMBER_ void store(Element *tile, const Element (&items)[Items], long long count = size) {
    Element *to = tile + first();
    if (!is_in_vectors(to, count)) {
      SB_EACH_ (i, Items) {
        if (i < present(count)) to[i] = items[i];
      }
      return;
    }
    run stored;
    SB_EACH_ (i, Items) stored.of[i] = items[i];
    words bits = detail::same_bits<words>(stored);
#ifdef __HIP__
    __builtin_memcpy(__builtin_assume_aligned(to, vector), &bits, bytes);
#else
    SB_EACH_ (i, bytes / vector) sb_store_plain_((char *)to + i * vector, bits.of + i * vector / 4, vector);
#endif
  }

  /* Striped: item i of thread t is element i * Threads + t. */
  static SB_MEMBER_ void load_striped(Element (&items)[Items], const Element *tile, long long count = size) {
    int thread = (int)detail::thread_rank();
    SB_EACH_ (i, Items) items[i] = i * Threads + thread < within(count) ? tile[i * Threads + thread] : Element();
  }

  static SB_MEMBER_ void store_striped(Element *tile, const Element (&items)[Items], long long count = size) {
    int thread = (int)detail::thread_rank();
    SB_EACH_ (i, Items) {
      if (i * Threads + thread < within(count)) tile[i * Threads + thread] = items[i];
    }
  }

  /* These take blocked items and a `count` of at least 1, and return the total to every thread. The whole block must
     call, and may pass `shared` to the next of them at once.

     A longer row goes tile by tile, in order, with one `shared` that nothing else uses meanwhile. `start` is the tile's
     place in the row: 0, size, 2 * size and so on. Prefixes and totals then count from the row's first element. */
  template <class Op>
  static SB_MEMBER_ Element reduce(const Element (&items)[Items], Op op, storage &shared, long long count = size,
                                   long long start = 0) {
    return climb<detail::goal::reduce>(items, op, shared, count, start).result();
  }

  template <class Op>
  static SB_MEMBER_ Element scan(Element (&items)[Items], Op op, storage &shared, long long count = size,
                                 long long start = 0) {
    return climb<detail::goal::scan>(items, op, shared, count, start).finish(items, false);
  }

  template <class Op>
  static SB_MEMBER_ Element exclusive_scan(Element (&items)[Items], Op op, storage &shared, long long count = size,
                                           long long start = 0) {
    return climb<detail::goal::exclusive_scan>(items, op, shared, count, start).finish(items, start + first() == 0);
  }

 private:
  static constexpr int bytes = Items * (int)sizeof(Element);
  static constexpr int vector = bytes % 16 ? bytes & -bytes : 16;
  using run = detail::array<Element, Items>;
  using words = detail::array<unsigned, (bytes + 3) / 4>;

  static SB_MEMBER_ int first() { return (int)detail::thread_rank() * Items; }
  static SB_MEMBER_ int within(long long count) { return count < 0 ? 0 : count < size ? (int)count : size; }
  static SB_MEMBER_ int present(long long count) { return within(count) - first(); }
  static SB_MEMBER_ bool is_in_vectors(const Element *at, long long count) {
    return vector >= 4 && present(count) >= Items && (unsigned long long)at % vector == 0;
  }

  template <detail::goal Goal, class Op>
  static SB_MEMBER_ auto climb(const Element *items, const Op &op, storage &shared, long long count, long long start) {
    detail::climber<Element, Op, Items, Goal> c(items, op, present(count));
    auto *totals = (decltype(c.total) *)shared.words;
    c.template cross_lanes<(Threads < 64 ? Threads : 64)>();
    c.template cross_warps<Threads>(totals);
    c.cross_tiles(totals + Threads / 32, (unsigned)((unsigned long long)start / size));
    return c;
  }
};

} // namespace samebits

#endif
