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
#ifdef CANONICAL
  return IS_INTEGER(TYPE) ? x : CANONICAL(sizeof(PART), x);
#else
  return IS_INTEGER(TYPE) ? x : sizeof(PART) == 4 ? canonical_floats(x) : canonical_doubles(x);
#endif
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

/* Level by level, since one vector's steps wait for each other. */
INLINE void NAME(scan_lanes_of)(int count, vec *x) {
#if WORDS == 1
  UNROLLED for (int j = 0; j < count; j++) x[j] = SCAN_LEVEL(x[j], 1, 0xaaaa);
#endif
#if WORDS <= 2
  UNROLLED for (int j = 0; j < count; j++) x[j] = SCAN_LEVEL(x[j], 2, 0xcccc);
#endif
#if VECTOR_WORDS > 4
  UNROLLED for (int j = 0; j < count; j++) x[j] = SCAN_LEVEL(x[j], 4, 0xf0f0);
#endif
#if VECTOR_WORDS > 8
  UNROLLED for (int j = 0; j < count; j++) x[j] = SCAN_LEVEL(x[j], 8, 0xff00);
#endif
  (void)count, (void)x;
}

INLINE vec NAME(scan_lanes)(vec x) {
  NAME(scan_lanes_of)(1, &x);
  return x;
}

/* For each bit of `levels`, lowest first, puts the vector at rows + bit * period to the left of each of x. Compilers
   keep these in place only as the type that they are combined in. */
INLINE void NAME(prepend)(int count, vec *x, const char *rows, i64 period, u64 levels) {
  NAME(parts) y[GROUP];
  UNROLLED for (int j = 0; j < count; j++) y[j] = (NAME(parts))x[j];
  for (; levels; levels &= levels - 1) {
    vec carry = load(rows + lowest_bit(levels) * period);
    for (; IS_EXACT && levels & (levels - 1); levels &= levels - 1) { /* fewer steps, where order is free */
      carry = NAME(combine)(load(rows + lowest_bit(levels & (levels - 1)) * period), carry);
    }
    UNROLLED for (int j = 0; j < count; j++) y[j] = (NAME(parts))NAME(combine)(carry, (vec)y[j]);
  }
  UNROLLED for (int j = 0; j < count; j++) x[j] = (vec)y[j];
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

/* The first `bytes` of a vector, from a tile. */
INLINE vec NAME(load_stored)(const char *from, int bytes) {
#if STORED != TYPE
  return load_halves(STORED == TYPE_F16, from, IN_TILE(bytes));
#else
  return __builtin_constant_p(bytes) && bytes == VECTOR_BYTES ? load(from) : load_part(from, bytes);
#endif
}

/* A whole vector, whose NaNs are canonical if it must be rounded. */
INLINE void NAME(store_stored)(char *to, vec x) {
#if STORED == TYPE_F16
  store_f16(to, x);
#elif STORED == TYPE_BF16
  store_high_halves(to, x + 0x7fff + (x >> 16 & 1));
#else
  store(to, x);
#endif
}

/* Reads `count` vectors of `bytes` each, `pitch` apart. */
INLINE void NAME(load_group)(bool along, int count, vec *x, const char *in, i64 pitch, int bytes, i64 ahead) {
  UNROLLED for (i64 j = 0; j < count; j++) {
    if (!along || IN_TILE(j * VECTOR_BYTES) % CACHE_LINE == 0) prefetch(in + j * pitch + ahead);
    x[j] = NAME(load_stored)(in + j * pitch, bytes);
  }
}
