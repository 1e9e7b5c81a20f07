#include "reference/fields.h"

#include "support/structs.h"

#define FIELD(type, whole, name) \
  { type, offsetof(whole, name), SB_SUM }

const field *fields_of(sb_dtype type) {
  static const field none[1];
  static const field of_size[sizeof(number) + 1][7] = {
      [sizeof(tiny)] = {FIELD(SB_U8, tiny, n)},
      [sizeof(couple)] = {FIELD(SB_I8, couple, p), FIELD(SB_I8, couple, q)},
      [sizeof(color)] = {FIELD(SB_U8, color, r), FIELD(SB_U8, color, g), FIELD(SB_U8, color, b)},
      [sizeof(tagged)] = {FIELD(SB_I8, tagged, tag), FIELD(SB_U16, tagged, n)},
      [sizeof(affine)] = {{SB_F32, offsetof(affine, a), SB_PROD}, FIELD(SB_F32, affine, b)},
      [sizeof(triple)] = {FIELD(SB_U32, triple, hash), FIELD(SB_F32, triple, sum), FIELD(SB_I16, triple, low),
                          FIELD(SB_I16, triple, high)},
      [sizeof(padded)] = {FIELD(SB_U8, padded, tag), FIELD(SB_F64, padded, x)},
      [sizeof(wide)] = {FIELD(SB_U64, wide, hash), FIELD(SB_F32, wide, v[0]), FIELD(SB_F32, wide, v[1]),
                        FIELD(SB_F32, wide, v[2]), FIELD(SB_U32, wide, n), FIELD(SB_F64, wide, x)},
  };
  return is_opaque_type(type) && bytes_of(type) <= (int)sizeof(number) ? of_size[bytes_of(type)] : none;
}

number tidied(sb_dtype type, number x) {
  number tidy = {{0}};
  if (!is_opaque_type(type)) convert_at(type, &tidy, type, &x);
  for (const field *f = fields_of(type); f->type; f++) {
    convert_at(f->type, tidy.bytes + f->offset, f->type, x.bytes + f->offset);
  }
  return tidy;
}
