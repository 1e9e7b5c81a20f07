/* How the routines of samebits/device.h climb the tree: in a thread, across lanes, across warps and across tiles. */
#ifndef SAMEBITS_DETAIL_TEAM_H
#define SAMEBITS_DETAIL_TEAM_H

#include "samebits/detail/operators.h"

namespace samebits {
namespace detail {

constexpr int tile_levels = 32;

SB_FUNCTION_ unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

/* A constant once the code is optimised. */
SB_FUNCTION_ int warp_lanes() {
#ifdef __HIP__
  return (int)__builtin_amdgcn_wavefrontsize();
#else
  return 32;
#endif
}

template <int Lanes>
SB_FUNCTION_ int lane_of() {
  static_assert(Lanes >= 1 && Lanes <= 64 && !(Lanes & (Lanes - 1)), "samebits: Lanes is a power of two, up to 64");
#ifdef __HIP__
  if (Lanes > warp_lanes()) __builtin_trap();
#else
  static_assert(Lanes <= 32, "samebits: NVIDIA's warps have 32 lanes");
#endif
  return (int)(thread_rank() % Lanes);
}

enum class goal { reduce, scan, exclusive_scan };

/* One thread's share of the work: `Items` adjacent elements, and the total of the subtree that it has climbed to. */
template <class Element, class Op, int Items, goal Goal>
struct climber : rule<Element, Op> {
  static_assert(Items >= 1 && Items <= 128, "samebits: a thread has 1 to 128 items");
  using value = typename rule<Element, Op>::value;
  static constexpr int room = 1 << SB_LOG_OF_(Items);
  value x[room], total;

#define SB_TREE_ SB_MEMBER_
#define SB_VALUE_ value
#define SB_COMBINE_ this->combine
#define SB_PADDING_ this->padding()
#define SB_PADS_ 0
#define SB_LANE_ thread_rank()
#define SB_SHUFFLE_XOR_ sb_shuffle_xor_
#include "samebits/detail/tree.h"

  SB_MEMBER_ climber(const Element *items, const Op &given, int present = Items) : rule<Element, Op>(given) {
    SB_EACH_ (i, room) x[i] = i < Items && i < present ? this->enter(items[i]) : this->padding();
    total = Goal == goal::reduce ? sb_tree_of_first_(x, room, 1, Items)
                                 : sb_scan_run_(x, Items, 1, Goal == goal::exclusive_scan);
  }

  SB_MEMBER_ void prepend(value left) {
    if (Goal != goal::reduce) sb_prepend_(x, Items, 1, left);
  }

  template <int Lanes>
  SB_MEMBER_ void cross_lanes() {
    SB_EACH_LEVEL_ (lanes, 1, Lanes) {
      if (lanes >= warp_lanes()) continue;
      value other = sb_join_lanes_(&total, lanes);
      if (thread_rank() & lanes) prepend(other);
    }
  }

  template <int Threads>
  SB_MEMBER_ void cross_warps(value *totals) {
    constexpr int most = Threads / 32;
    unsigned warp = thread_rank() / warp_lanes(), count = (Threads + warp_lanes() - 1) / warp_lanes();
    if (thread_rank() % warp_lanes() == 0) totals[warp] = total;
    __syncthreads();
    SB_EACH_LEVEL_ (warps, 1, most) {
      if (warp & warps) prepend(sb_tree_of_warps_(totals + (warp & -2 * warps), warps, 1, (most + 1) / 2));
    }
    total = sb_tree_of_warps_(totals, count, 1, most);
  }

  /* `subtrees` counts in binary: it has a total for each set bit of `tile`. What this tile completes goes to the lowest
     clear bit, which no thread reads now. */
  SB_MEMBER_ void cross_tiles(value *subtrees, unsigned tile) {
    int vacant = __ffs((int)~tile) - 1;
    value completed = total;
    for (unsigned bits = tile; bits; bits &= bits - 1) {
      int level = __ffs((int)bits) - 1;
      value left = subtrees[level];
      prepend(left);
      total = this->combine(left, total);
      if (level < vacant) completed = total;
    }
    if (thread_rank() == 0) subtrees[vacant] = completed;
    __syncthreads();
  }

  SB_MEMBER_ Element result() { return this->leave(total); }

  /* `is_first` if nothing lies before this thread's items. */
  SB_MEMBER_ Element finish(Element *items, bool is_first) {
    SB_EACH_ (i, Items) items[i] = this->leave(x[i]);
    if constexpr (Goal == goal::exclusive_scan) {
      if (is_first) items[0] = this->empty();
    }
    return result();
  }
};

template <goal Goal, int Lanes, class Element, class Op>
SB_FUNCTION_ Element scan_lanes(Element item, const Op &op) {
  climber<Element, Op, 1, Goal> c(&item, op);
  c.template cross_lanes<Lanes>();
  c.finish(&item, lane_of<Lanes>() == 0);
  return item;
}

} // namespace detail
} // namespace samebits

#endif
