/* All the kernels of one instruction set. Needs ISA_NAME, VECTOR_BYTES, and KERNELS as the name of the table. */
#include "cpu/kernels.h"
#include "cpu/kernels/classifier_table.h"
#include "cpu/kernels/convert.h"
#include "cpu/kernels/logsumexp.h"
#include "cpu/kernels/map.h"
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/packing.h"
#include "cpu/kernels/reverse.h"
#include "cpu/kernels/sorter_table.h"
#include "element/empty.h"
#ifdef HAS_STREAMING
#include "cpu/kernels/stream.h"
#endif
#ifdef HAS_BYTE_MASKS
#include "cpu/kernels/pick.h"
#include "cpu/kernels/shuffle.h"
#include "cpu/kernels/transpose.h"
#endif

/* The templates see TYPE, PART (the C type of an element, or of half a complex one) and OP, and these. */
#define STORED TYPE /* what a tile holds */
#define IN_TILE(bytes) ((bytes) >> (SIZE_OF(STORED) < SIZE_OF(TYPE)))
#define SIZE ((i64)SIZE_OF(TYPE))
#define WORDS (SIZE_OF(TYPE) / 4)
#define LANES (VECTOR_BYTES / SIZE)
#define IS_EXACT (IS_INTEGER(TYPE) || OP == OP_MIN || OP == OP_MAX) /* any order gives the same bits */
#define PASTE(name, type, op) name##_##type##_##op
#define NAME_FOR(name, type, op) PASTE(name, type, op)
#define NAME(name) NAME_FOR(name, STORED, OP)

/* The subtrees that a kernel keeps: one for each bit of the count of vectors or rows in a tile. */
enum { TILE_LEVELS = 16 };
_Static_assert(BLOCK_BYTES / 4 < 1 << (TILE_LEVELS - 1), "a tile has too many rows");
_Static_assert(GROUP *VECTOR_BYTES <= SEGMENT_SLACK, "a segment is read in whole groups");

#define TYPE TYPE_I32
#define PART i32
#include "cpu/kernels/each_operator.h"
#define TYPE TYPE_U32
#define PART u32
#include "cpu/kernels/each_operator.h"
#define TYPE TYPE_I64
#define PART i64
#include "cpu/kernels/each_operator.h"
#define TYPE TYPE_U64
#define PART u64
#include "cpu/kernels/each_operator.h"
#define TYPE TYPE_F32
#define PART f32
#include "cpu/kernels/each_operator.h"
#define TYPE TYPE_F64
#define PART f64
#include "cpu/kernels/each_operator.h"
#define TYPE TYPE_C64
#define PART f32
#include "cpu/kernels/each_operator.h"
#define TYPE TYPE_C128
#define PART f64
#include "cpu/kernels/each_operator.h"

#ifdef HAS_BYTE_MASKS
#undef STORED
#define TYPE TYPE_F32
#define PART f32
#define OP OP_SUM
#define STORED TYPE_F16
#include "cpu/kernels/half_sum.h"
#define STORED TYPE_BF16
#include "cpu/kernels/half_sum.h"
#endif

#define COMBINER(type, op) [op] = &NAME_FOR(combiner, type, op)
#define ARITHMETIC(type) COMBINER(type, OP_SUM), COMBINER(type, OP_PROD)
#define ORDER(type) COMBINER(type, OP_MIN), COMBINER(type, OP_MAX)
#define BITWISE(type) COMBINER(type, OP_AND), COMBINER(type, OP_OR), COMBINER(type, OP_XOR)
#define LIST_CONVERTER(to, from) [TYPE_##to][TYPE_##from] = to##_from_##from,

const kernels KERNELS = {
    .name = ISA_NAME,
    .vector_bytes = VECTOR_BYTES,
    .combiners =
        {
            [TYPE_I32] = {ARITHMETIC(TYPE_U32), BITWISE(TYPE_U32), ORDER(TYPE_I32)},
            [TYPE_U32] = {ARITHMETIC(TYPE_U32), BITWISE(TYPE_U32), ORDER(TYPE_U32)},
            [TYPE_I64] = {ARITHMETIC(TYPE_U64), BITWISE(TYPE_U64), ORDER(TYPE_I64)},
            [TYPE_U64] = {ARITHMETIC(TYPE_U64), BITWISE(TYPE_U64), ORDER(TYPE_U64)},
            [TYPE_F32] = {ARITHMETIC(TYPE_F32), ORDER(TYPE_F32)},
            [TYPE_F64] = {ARITHMETIC(TYPE_F64), ORDER(TYPE_F64)},
            [TYPE_C64] = {ARITHMETIC(TYPE_C64)},
            [TYPE_C128] = {ARITHMETIC(TYPE_C128)},
        },
    .narrow_combiners =
        {
            [TYPE_I8] = NARROW_COMBINERS(i8, 8),
            [TYPE_U8] = NARROW_COMBINERS(u8, 8),
            [TYPE_I16] = NARROW_COMBINERS(i16, 16),
            [TYPE_U16] = NARROW_COMBINERS(u16, 16),
            [TYPE_F16] = {NARROW_ORDER(f16)},
            [TYPE_BF16] = {NARROW_ORDER(bf16)},
        },
#ifdef HAS_BYTE_MASKS
    .half_sums = {&NAME_FOR(combiner, TYPE_F16, OP_SUM), &NAME_FOR(combiner, TYPE_BF16, OP_SUM)},
    .shuffle = shuffle,
    .pick_lines = pick_lines,
    .turn_strip = turn_strip,
#endif
    .logsumexp = {{&logsumexp_f32, tidy_logsumexp}, {&logsumexp_f64, tidy_logsumexp}},
    .tidy = tidy,
    .classifiers = &classifier_table,
    .mappers = &mapper_table,
    .sorters = &sorter_table,
    .converters = {EACH_CONVERSION(LIST_CONVERTER)},
    .reverse = reverse,
#ifdef HAS_STREAMING
    .stream = stream,
    .fence = fence,
#endif
};
