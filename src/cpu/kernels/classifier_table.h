/* The classifiers of one instruction set. */
#include "cpu/kernels/bin.h"
#include "cpu/kernels/compact.h"
#include "cpu/kernels/mark.h"

#define LIST_NONZERO(type, kernel) [TYPE_##type] = mark_nonzero_##kernel,
#define LIST_CHANGES(type, kernel) [TYPE_##type] = mark_changes_##kernel,

static const classifiers classifier_table = {
    .mark_nonzero = {EACH_MARKER(LIST_NONZERO)},
    .mark_changes = {EACH_MARKER(LIST_CHANGES)},
    .count_marks = count_marks,
    .list_marks = list_marks,
#ifdef HAS_COMPRESS
    .compact = {compact_1, compact_2, compact_4, compact_8},
#endif
    .bin_f32 = bin_f32,
    .bin_f32_narrowly = bin_f32_narrowly,
    .bin_f64 = bin_f64,
    .bin_values = {[TYPE_I32] = bin_values_i32,
                   [TYPE_U32] = bin_values_u32,
                   [TYPE_I64] = bin_values_i64,
                   [TYPE_U64] = bin_values_u64},
    .sample_integers = sample_integers,
    .drop_outside = drop_outside,
    .keep_bins = keep_bins,
};
