/* The contract's tree in a thread, across lanes and across warps. The library's kernels include it as functions, and
   samebits/device.h as the members of a class template. They first define:

   SB_TREE_             what goes before each function
   SB_VALUE_            a type whose size is a multiple of 4 bytes
   SB_COMBINE_(l, r)    the operator
   SB_PADDING_          a value for places that hold nothing
   SB_PADS_             whether a value that does not exist may be combined all the same
   SB_LANE_, SB_SHUFFLE_XOR_(word, mask)

   Every `count` and `step` is a constant, unless it says otherwise. */
#ifndef SAMEBITS_DETAIL_TREE_H
#define SAMEBITS_DETAIL_TREE_H

SB_TREE_ SB_VALUE_ sb_combine_if_(SB_VALUE_ left, SB_VALUE_ right, bool exists) {
  return SB_PADS_ || exists ? SB_COMBINE_(left, right) : left;
}

/* The tree of the first `present` of x[0], x[step], ...; `count` is a power of two. Uses x as its room. */
SB_TREE_ SB_VALUE_ sb_tree_of_first_(SB_VALUE_ *x, int count, int step, int present) {
  SB_EACH_LEVEL_ (half, 1, count) {
    SB_EACH_ (i, count) {
      if (i % (2 * half) == 0) x[i * step] = sb_combine_if_(x[i * step], x[(i + half) * step], i + half < present);
    }
  }
  return x[0];
}

SB_TREE_ void sb_prepend_(SB_VALUE_ *x, int count, int step, SB_VALUE_ left) {
  SB_EACH_ (k, count) x[k * step] = SB_COMBINE_(left, x[k * step]);
}

/* The prefix of a position is the fold of its left siblings, from the lowest level up. So each level prepends one
   total to the right half of each pair, and an exclusive scan only has to begin each run one place later. Returns the
   run's total. */
SB_TREE_ SB_VALUE_ sb_scan_run_(SB_VALUE_ *x, int count, int step, bool exclusive) {
  SB_EACH_LEVEL_ (half, 1, count) {
    SB_EACH_ (k, count) {
      if (k & half) sb_prepend_(x + k * step, 1, step, x[((k & -half) - 1) * step]);
    }
  }
  SB_VALUE_ total = x[(count - 1) * step];
  if (exclusive) {
    SB_EACH_ (k, count - 1) x[(count - 1 - k) * step] = x[(count - 2 - k) * step];
    x[0] = SB_PADDING_;
  }
  return total;
}

SB_TREE_ SB_VALUE_ sb_of_other_lane_(SB_VALUE_ x, int distance) {
  union {
    SB_VALUE_ whole;
    unsigned words[sizeof(SB_VALUE_) / 4];
  } other = {x};
  SB_EACH_ (i, sizeof(SB_VALUE_) / 4) other.words[i] = SB_SHUFFLE_XOR_(other.words[i], distance);
  return other.whole;
}

/* Joins `total` with that of the lane `distance` away, and returns the other's. */
SB_TREE_ SB_VALUE_ sb_join_lanes_(SB_VALUE_ *total, int distance) {
  SB_VALUE_ other = sb_of_other_lane_(*total, distance);
  *total = SB_LANE_ & distance ? SB_COMBINE_(other, *total) : SB_COMBINE_(*total, other);
  return other;
}

/* The tree of `present` warps' totals, where `most` is a power of two. A constant `present` leaves no
   trace of the padding. */
SB_TREE_ SB_VALUE_ sb_tree_of_warps_(const SB_VALUE_ *totals, unsigned present, int step, int most) {
  SB_VALUE_ x[32];
  SB_EACH_ (i, most) x[i] = (unsigned)i < present ? totals[i * step] : SB_PADDING_;
  return sb_tree_of_first_(x, most, 1, (int)present);
}

#endif
