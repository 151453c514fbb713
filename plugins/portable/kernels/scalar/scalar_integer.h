/* Template: an integer type T. Arithmetic is done in WRAPPING, which is unsigned and at least as
 * wide as T and as int, so that overflow is defined. */

#include "scalar_bits.h"
#include "scalar_order.h"

#if IS_SIGNED
#define IS_NEGATIVE(x) ((x) < 0)
#define IS_MINUS_ONE(x) ((x) == -1)
#else
#define IS_NEGATIVE(x) 0
#define IS_MINUS_ONE(x) 0
#endif

/* NVIDIA's compiler would do 8- and 16-bit arithmetic in 16-bit registers, and then loses some of
 * the wrapping. It cannot see through the empty assembly, and so keeps to 32 bits. */
AG_FN T OP(wrap)(WRAPPING x)
{
#if defined(AG_PTX_ARCH) || defined(__NV_CL_C_VERSION)
    if (sizeof(T) < 4) {
        u32 word = (u32)x;
        asm("" : "+r"(word));
        return (T)word;
    }
#endif
    return (T)x;
}

/* clang-format off */
AG_FN T OP(add)(T a, T b)      { return OP(wrap)((WRAPPING)a + (WRAPPING)b); }
AG_FN T OP(subtract)(T a, T b) { return OP(wrap)((WRAPPING)a - (WRAPPING)b); }
AG_FN T OP(multiply)(T a, T b) { return OP(wrap)((WRAPPING)a * (WRAPPING)b); }
AG_FN T OP(square)(T a)        { return OP(multiply)(a, a); }
AG_FN T OP(negative)(T a)      { return OP(subtract)(0, a); }
AG_FN T OP(positive)(T a)      { return a; }
AG_FN T OP(conj)(T a)          { return a; }
AG_FN T OP(invert)(T a)        { return (T)~a; }
AG_FN T OP(abs)(T a)           { return IS_NEGATIVE(a) ? OP(negative)(a) : a; }
AG_FN T OP(sign)(T a)          { return OP(subtract)(a > 0, IS_NEGATIVE(a)); }
AG_FN T OP(reciprocal)(T a)    { return a == 1 || IS_MINUS_ONE(a) ? a : 0; }
AG_FN T OP(fmod)(T a, T b)     { return b == 0 || IS_MINUS_ONE(b) ? 0 : (T)(a % b); }
/* clang-format on */

AG_FN T OP(remainder)(T a, T b)
{
    T rest = OP(fmod)(a, b);
    return rest != 0 && IS_NEGATIVE(rest ^ b) ? OP(add)(rest, b) : rest;
}

AG_FN T OP(floor_divide)(T a, T b)
{
    if (b == 0 || IS_MINUS_ONE(b))
        return OP(multiply)(a, b);
    return OP(subtract)((T)(a / b), IS_NEGATIVE(a ^ b) && a % b != 0);
}

AG_FN T OP(power)(T a, T b)
{
    /* Of a negative exponent only the parity counts, since the reciprocal is 0, 1 or -1. */
    T base = IS_NEGATIVE(b) ? OP(reciprocal)(a) : a, result = 1;
    for (WRAPPING bits = (WRAPPING)(IS_NEGATIVE(b) ? 2 + (b & 1) : b); bits; bits >>= 1) {
        if (bits & 1)
            result = OP(multiply)(result, base);
        base = OP(square)(base);
    }
    return result;
}

AG_FN T OP(left_shift)(T a, T b)
{
    return (WRAPPING)b < 8 * sizeof(T) ? OP(wrap)((WRAPPING)a << b) : 0;
}

AG_FN T OP(right_shift)(T a, T b)
{
    return (T)((WRAPPING)b < 8 * sizeof(T) ? a >> b : (T)-IS_NEGATIVE(a));
}

#undef IS_NEGATIVE
#undef IS_MINUS_ONE
#undef IS_SIGNED
#undef WRAPPING
#undef T
