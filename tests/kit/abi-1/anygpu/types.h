/* The one table of element types, for code that is generated or instantiated per type.
 *
 * X(ID, tag, name, bytes, kind)
 *
 * tag   The type's name in kernel source.
 * kind  NumPy's letter: 'b' bool, 'i' signed, 'u' unsigned, 'f' real, 'c' complex. */
#ifndef ANYGPU_TYPES_H
#define ANYGPU_TYPES_H

/* clang-format off */
#define AG_TYPES(X)                      \
    X(BOOL, b8,   "bool",        1, 'b') \
    X(I8,   i8,   "int8",        1, 'i') \
    X(I16,  i16,  "int16",       2, 'i') \
    X(I32,  i32,  "int32",       4, 'i') \
    X(I64,  i64,  "int64",       8, 'i') \
    X(U8,   u8,   "uint8",       1, 'u') \
    X(U16,  u16,  "uint16",      2, 'u') \
    X(U32,  u32,  "uint32",      4, 'u') \
    X(U64,  u64,  "uint64",      8, 'u') \
    X(F16,  f16,  "float16",     2, 'f') \
    X(BF16, bf16, "bfloat16",    2, 'f') \
    X(F32,  f32,  "float32",     4, 'f') \
    X(F64,  f64,  "float64",     8, 'f') \
    X(C64,  c64,  "complex64",   8, 'c') \
    X(C128, c128, "complex128", 16, 'c')
/* clang-format on */

#endif
