/* Template: what bool and the integers share. */

/* clang-format off */
AG_FN T OP(bitwise_and)(T a, T b) { return a & b; }
AG_FN T OP(bitwise_or)(T a, T b)  { return a | b; }
AG_FN T OP(bitwise_xor)(T a, T b) { return a ^ b; }
AG_FN T OP(maximum)(T a, T b)     { return a > b ? a : b; }
AG_FN T OP(minimum)(T a, T b)     { return a < b ? a : b; }
/* clang-format on */
