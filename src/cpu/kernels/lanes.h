/* Template: OP on vectors of TYPE, lane by lane and across the lanes. Nothing here pads with an identity, since complex
   products have no exact one. */

typedef VECTOR_OF(PART) NAME(parts);

/* Sources for SHUFFLE. A span is the words of half a subtree. */
#define REAL_PART(i, words) ((i) & ~((words) / 2))
#define IMAGINARY_PART(i, words) ((i) | (words) / 2)
#define OTHER_PART(i, words) ((i) ^ (words) / 2)
#define SIGN_OF_REAL_PART(i, words) ((i) % (words) == (words) / 2 - 1 ? 0x80000000u : 0)
#define FIRST_LANE(i, words) ((i) % (words))
#define LAST_LANE(i, words) (VECTOR_WORDS - (words) + (i) % (words))
#define END_OF_LEFT_HALF(i, span) ((((i) & -2 * (span)) + (span) + VECTOR_WORDS - WORDS + (i) % WORDS) % VECTOR_WORDS)
#define SELF_OR_END_OF_LEFT_HALF(i, span) ((i) & (span) ? END_OF_LEFT_HALF(i, span) : (i))
#define MIDDLE_QUARTERS_SWAPPED(i, unused) ((i) / 2 == 1 || (i) / 2 == 2 ? (i) ^ 6 : (i))
#define EVEN_LANES_BY_HALF(i, words) EVEN_LANES(MIDDLE_QUARTERS_SWAPPED(i, 0), words)
#define ODD_LANES_BY_HALF(i, words) ODD_LANES(MIDDLE_QUARTERS_SWAPPED(i, 0), words)

/* A NaN comes out as any NaN. */
INLINE vec NAME(combine)(vec left, vec right) {
  NAME(parts) a = (NAME(parts))left, b = (NAME(parts))right;
#if OP == OP_SUM
  return (vec)(a + b);
#elif OP == OP_PROD && !IS_COMPLEX(TYPE)
  return (vec)(a * b);
#elif OP == OP_PROD
  NAME(parts) straight = (NAME(parts))SHUFFLE(a, a, REAL_PART, WORDS) * b;
  NAME(parts)
  crossed = (NAME(parts))SHUFFLE(a, a, IMAGINARY_PART, WORDS) * (NAME(parts))SHUFFLE(b, b, OTHER_PART, WORDS);
  return (vec)(straight + (NAME(parts))((vec)crossed ^ (vec){EACH_WORD(SIGN_OF_REAL_PART, WORDS)}));
#elif OP >= OP_AND
  return (vec)(OP == OP_AND ? a & b : OP == OP_OR ? a | b : a ^ b);
#elif IS_INTEGER(TYPE)
  return choose((vec)(OP == OP_MIN ? a < b : a > b), left, right);
#elif defined(EXTREME)
  return EXTREME(OP == OP_MAX, a, b);
#elif defined(X86_PICK)
  /* The two orders differ only for zeros and NaNs. Merging their bits puts -0 below +0, and for min keeps a NaN. */
  if (OP == OP_MIN) return X86_PICK(min, a, b) | X86_PICK(min, b, a);
  return (X86_PICK(max, a, b) & X86_PICK(max, b, a)) | unordered(sizeof(PART), left, right);
#else
  /* Unless one is lower, both sides' bits are merged. That keeps a NaN, and puts -0 below +0. Max is min, negated. */
  vec flip = OP == OP_MAX ? (vec)(-(NAME(parts)){0}) : (vec){0};
  vec left_loses = (vec)(OP == OP_MIN ? b < a : b > a), right_loses = (vec)(OP == OP_MIN ? a < b : a > b);
  return ((~left_loses & (left ^ flip)) | (~right_loses & (right ^ flip))) ^ flip;
#endif
}

INLINE vec NAME(canonical)(vec x) {
  return IS_INTEGER(TYPE) ? x : sizeof(PART) == 4 ? canonical_floats(x) : canonical_doubles(x);
}

/* The element at `from`, in every lane. */
INLINE vec NAME(repeat)(const void *from) {
  vec x = {0};
  memcpy(&x, from, SIZE);
  return SHUFFLE(x, x, FIRST_LANE, WORDS);
}

/* One level of a scan across lanes: the right half of each subtree takes in the last element of its left half. For
   min and max, the left half may take in itself. */
#define SCAN_LEVEL(x, span, right_halves)                                                         \
  (OP == OP_MIN || OP == OP_MAX ? NAME(combine)(SHUFFLE(x, x, SELF_OR_END_OF_LEFT_HALF, span), x) \
                                : BLEND(x, NAME(combine)(SHUFFLE(x, x, END_OF_LEFT_HALF, span), x), right_halves))

INLINE vec NAME(scan_lanes)(vec x) {
#if WORDS == 1
  x = SCAN_LEVEL(x, 1, 0xaaaa);
#endif
#if WORDS <= 2
  x = SCAN_LEVEL(x, 2, 0xcccc);
#endif
#if VECTOR_WORDS > 4
  x = SCAN_LEVEL(x, 4, 0xf0f0);
#endif
#if VECTOR_WORDS > 8
  x = SCAN_LEVEL(x, 8, 0xff00);
#endif
  return x;
}

/* The same for the rows within each of `count` packed vectors. */
INLINE void NAME(scan_packed)(const packing *p, int count, vec *x) {
  for (int level = 0; level < p->levels; level++) {
    vec left_end = ((p->row >> level << level) - 1) * p->row_words + p->column, is_right = -(p->row >> level & 1);
    UNROLLED for (int j = 0; j < count; j++) x[j] =
        choose(is_right, NAME(combine)(permute(x[j], left_end), x[j]), x[j]);
  }
}

/* Kernels go through a tile in one of three ways. `along` a line, a vector holds neighbours of that line. If `packed`
   is not NULL, it holds several rows. Otherwise it holds one row of several lines, and its lanes never meet. */

/* What a scanned vector passes on to those after it. */
INLINE vec NAME(carry_of)(bool along, const packing *packed, vec x) {
  return along ? SHUFFLE(x, x, LAST_LANE, WORDS) : packed ? last_packed_row(packed, x) : x;
}

/* One level of a reduction. Along a line, each lane of the result covers twice as many elements as before. */
INLINE vec NAME(merge)(bool along, vec left, vec right) {
  if (!along) return NAME(combine)(left, right);
#if VECTOR_BYTES == 32 && WORDS < 4 /* shuffles between the halves of a vector are slow, so make do with one */
  vec x =
      NAME(combine)(SHUFFLE(left, right, EVEN_LANES_BY_HALF, WORDS), SHUFFLE(left, right, ODD_LANES_BY_HALF, WORDS));
  return SHUFFLE(x, x, MIDDLE_QUARTERS_SWAPPED, 0);
#else
  return NAME(combine)(SHUFFLE(left, right, EVEN_LANES, WORDS), SHUFFLE(left, right, ODD_LANES, WORDS));
#endif
}

/* Reads `count` vectors of `bytes` each, `pitch` apart. */
INLINE void NAME(load_group)(bool along, int count, vec *x, const char *in, i64 pitch, int bytes, i64 ahead) {
  UNROLLED for (i64 j = 0; j < count; j++) {
    if (!along || j * VECTOR_BYTES % CACHE_LINE == 0) prefetch(in + j * pitch + ahead);
    x[j] =
        __builtin_constant_p(bytes) && bytes == VECTOR_BYTES ? load(in + j * pitch) : load_part(in + j * pitch, bytes);
  }
}
