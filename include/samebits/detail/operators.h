/* The operators of samebits/device.h. A `rule` says how an element enters its accumulator `value`, how two of those
   combine, and how a result leaves. Its `padding` changes no bit of what it is combined with. */
#ifndef SAMEBITS_DETAIL_OPERATORS_H
#define SAMEBITS_DETAIL_OPERATORS_H

#include "samebits/detail/lanes.h"
#include "samebits/detail/logsumexp.h"

/* The vendors' types. Whoever has one has included its definition. */
struct __half;
struct __nv_bfloat16;
struct __hip_bfloat16;

#define SB_MEMBER_ __device__ __inline__ __attribute__((always_inline))

namespace samebits {
namespace detail {

template <class To, class From>
SB_FUNCTION_ To same_bits(const From &x) {
  union {
    From given;
    To same;
  } both = {x};
  return both.same;
}

template <class Element, int Count>
struct array {
  Element of[Count];
};

template <bool Is64>
struct word_for {
  using type = unsigned;
};
template <>
struct word_for<true> {
  using type = unsigned long long;
};

enum class kind { other, boolean, integer, f16, bf16, f32, f64 };

template <class Element>
struct type_of {
  static constexpr kind is = kind::other;
  using wide = Element;
};
#define SB_TYPE_OF_(type, which, wider)     \
  template <>                               \
  struct type_of<type> {                    \
    static constexpr kind is = kind::which; \
    using wide = wider;                     \
  };
#define SB_INTEGERS_(type) \
  SB_TYPE_OF_(signed type, integer, signed type) SB_TYPE_OF_(unsigned type, integer, unsigned type)
/* clang-format off */
SB_INTEGERS_(char) SB_INTEGERS_(short) SB_INTEGERS_(int) SB_INTEGERS_(long) SB_INTEGERS_(long long)
SB_TYPE_OF_(char, integer, char) SB_TYPE_OF_(bool, boolean, bool)
SB_TYPE_OF_(float, f32, float) SB_TYPE_OF_(double, f64, double)
SB_TYPE_OF_(__half, f16, float) SB_TYPE_OF_(__nv_bfloat16, bf16, float) SB_TYPE_OF_(__hip_bfloat16, bf16, float)

/* An element, and the `wide` type in which it is combined. */
template <class Element>
    /* clang-format on */
    struct number : type_of<Element> {
  using typename type_of<Element>::wide;
  using type_of<Element>::is;

  static SB_MEMBER_ wide widen(const Element &x) {
    if constexpr (is == kind::f16)
      return sb_f32_of_f16_(same_bits<unsigned short>(x));
    else if constexpr (is == kind::bf16)
      return sb_f32_of_bf16_(same_bits<unsigned short>(x));
    else
      return x;
  }

  static SB_MEMBER_ Element narrow(const wide &x) {
    if constexpr (is == kind::f16)
      return same_bits<Element>((unsigned short)sb_f16_of_f32_(x));
    else if constexpr (is == kind::bf16)
      return same_bits<Element>((unsigned short)sb_bf16_of_f32_(x));
    else if constexpr (is == kind::f32)
      return sb_f32_of_bits_(sb_canonical_f32_(x));
    else if constexpr (is == kind::f64)
      return sb_f64_of_bits_(sb_canonical_f64_(x));
    else
      return x;
  }
};

/* A user's functor has no padding, so its accumulator says whether it is there. */
template <class Element, class Op>
struct rule {
  using wide = typename type_of<Element>::wide;
  using words = array<unsigned, (sizeof(wide) + 3) / 4>;
  struct value {
    words bits;
    unsigned exists;
  };
  Op op;

  SB_MEMBER_ rule(const Op &given) : op(given) {}
  static SB_MEMBER_ value hold(const wide &x) {
    struct filled {
      wide x;
      unsigned char rest[3];
    };
    return {same_bits<words>(filled{x, {}}), 1};
  }
  static SB_MEMBER_ value padding() { return {}; }
  static SB_MEMBER_ value enter(const Element &x) { return hold(number<Element>::widen(x)); }
  static SB_MEMBER_ Element leave(value x) { return number<Element>::narrow(same_bits<wide>(x.bits)); }
  SB_MEMBER_ Element empty() { return number<Element>::narrow(op.identity()); }
  SB_MEMBER_ value combine(value left, value right) {
    if (!left.exists || !right.exists) return left.exists ? left : right;
    return hold(op(same_bits<wide>(left.bits), same_bits<wide>(right.bits)));
  }
};

enum class operation { sum, product, minimum, maximum, bit_and, bit_or, bit_xor, logsumexp };

template <operation Which>
struct built_in {
  template <class Element>
  SB_MEMBER_ Element operator()(const Element &left, const Element &right) const {
    using its = rule<Element, built_in>;
    return its::leave(its::combine(its::enter(left), its::enter(right)));
  }
};

/* Sums, products and logsumexp of floats. */
template <class Element, operation Which>
struct rounding_rule {
  using value = typename type_of<Element>::wide;

  static SB_MEMBER_ value padding() {
    return Which == operation::sum ? -0.0f : Which == operation::product ? 1.0f : sb_f32_of_bits_(0xff800000u);
  }
  static SB_MEMBER_ value enter(const Element &x) { return number<Element>::widen(x); }
  static SB_MEMBER_ Element leave(value x) {
    SB_UNFUSED_
    return number<Element>::narrow(Which == operation::logsumexp ? SB_ADD_(x, (value)0) : x);
  }
  static SB_MEMBER_ Element empty() { return leave(Which == operation::sum ? 0 : padding()); }
  static SB_MEMBER_ value combine(value left, value right) {
    SB_UNFUSED_
    if constexpr (Which == operation::sum)
      return SB_ADD_(left, right);
    else if constexpr (Which == operation::product)
      return SB_MUL_(left, right);
    else if constexpr (sizeof(value) == 4)
      return sb_logaddexp_f32_(left, right);
    else
      return sb_logaddexp_f64_(left, right);
  }
};

/* Min and max, and all but xor of bools, are a maximum of keys. */
template <class Element, bool Least>
struct key_rule {
  using wide = typename type_of<Element>::wide;
  using value = typename word_for<sizeof(wide) == 8>::type;
  static constexpr bool is_float = type_of<Element>::is >= kind::f16, is_signed = wide(-1) < wide(1);
  static constexpr value all = type_of<Element>::is == kind::boolean ? 1 : ~0ull >> (64 - 8 * sizeof(wide));

  static SB_MEMBER_ value padding() { return 0; }
  static SB_MEMBER_ value enter(const Element &x) {
    if constexpr (is_float)
      return key_of(same_bits<value>(number<wide>::narrow(number<Element>::widen(x))));
    else
      return key_of((value)x & all);
  }
  static SB_MEMBER_ value key_of(value bits) { return (value)sb_key_(bits, all, is_float, is_signed, Least); }
  static SB_MEMBER_ Element leave(value x) {
    value bits = (value)sb_bits_of_key_(x, all, is_float, is_signed, Least);
    if constexpr (is_float)
      return number<Element>::narrow(same_bits<wide>(bits));
    else
      return (Element)bits;
  }
  static SB_MEMBER_ Element empty() {
    if constexpr (is_float)
      return number<Element>::narrow(sb_f32_of_bits_(Least ? 0x7f800000u : 0xff800000u));
    else
      return leave(padding());
  }
  static SB_MEMBER_ value combine(value left, value right) { return right > left ? right : left; }
};

/* The low bits of wider sums and products are those of narrow ones. */
template <class Element, operation Which>
struct wrapping_rule {
  using value = typename word_for<sizeof(Element) == 8>::type;

  static SB_MEMBER_ value padding() { return Which == operation::bit_and ? ~(value)0 : Which == operation::product; }
  static SB_MEMBER_ value enter(const Element &x) { return (value)x; }
  static SB_MEMBER_ Element leave(value x) { return (Element)x; }
  static SB_MEMBER_ Element empty() { return leave(padding()); }
  static SB_MEMBER_ value combine(value left, value right) {
    if (Which == operation::sum || Which == operation::product)
      return Which == operation::sum ? left + right : left * right;
    return Which == operation::bit_and ? left & right : Which == operation::bit_or ? left | right : left ^ right;
  }
};

template <class Element, operation Which>
SB_MEMBER_ auto choose_rule() {
  constexpr kind is = type_of<Element>::is;
  constexpr bool is_bitwise = Which == operation::bit_and || Which == operation::bit_or || Which == operation::bit_xor;
  static_assert(is != kind::other, "samebits: the built-in operators take bool, integers, f16, bf16, float and double");
  static_assert(is < kind::f16 || !is_bitwise, "samebits: bit_and, bit_or and bit_xor take bool and integers");
  static_assert(is >= kind::f16 || Which != operation::logsumexp, "samebits: logsumexp takes floats");
  if constexpr (Which == operation::minimum || Which == operation::maximum ||
                (is == kind::boolean && Which != operation::bit_xor)) {
    return key_rule < Element,
           Which == operation::minimum || Which == operation::product || Which == operation::bit_and > ();
  } else if constexpr (is >= kind::f16) {
    return rounding_rule<Element, Which>();
  } else {
    return wrapping_rule<Element, Which>();
  }
}

template <class Element, operation Which>
struct rule<Element, built_in<Which>> : decltype(choose_rule<Element, Which>()) {
  SB_MEMBER_ rule(built_in<Which>) {}
};

} // namespace detail
} // namespace samebits

#endif
