/* Template: comparisons of a type that C can compare. */

/* clang-format off */
AG_FN b8 OP(equal)(T a, T b)         { return a == b; }
AG_FN b8 OP(not_equal)(T a, T b)     { return a != b; }
AG_FN b8 OP(less)(T a, T b)          { return a < b; }
AG_FN b8 OP(less_equal)(T a, T b)    { return a <= b; }
AG_FN b8 OP(greater)(T a, T b)       { return a > b; }
AG_FN b8 OP(greater_equal)(T a, T b) { return a >= b; }
/* clang-format on */
