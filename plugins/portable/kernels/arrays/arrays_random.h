/* Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). ELEMENT is f32, which
 * serves the half types and the integers too, or f64. docs/arrays.md specifies the bits. */
#include "../indexing.h"
#include "../scalar/scalar.h"
#include "arrays_tasks.h"

typedef struct philox_block {
    u32 words[4];
} philox_block;

ALWAYS_INLINE philox_block philox(u64 number, u64 stream, u64 seed)
{
    u32 a = (u32)number, b = (u32)(number >> 32), c = (u32)stream, d = (u32)(stream >> 32);
    u32 low_key = (u32)seed, high_key = (u32)(seed >> 32);
    AG_UNROLL
    for (int turn = 0; turn < 10; turn++) {
        u64 of_a = (u64)a * 0xD2511F53U, of_c = (u64)c * 0xCD9E8D57U;
        a = (u32)(of_c >> 32) ^ b ^ low_key;
        b = (u32)of_c;
        c = (u32)(of_a >> 32) ^ d ^ high_key;
        d = (u32)of_a;
        low_key += 0x9E3779B9U;
        high_key += 0xBB67AE85U;
    }
    philox_block block = {{a, b, c, d}};
    return block;
}

ALWAYS_INLINE u64 long_word(const philox_block *block, int which)
{
    return (u64)block->words[2 * which + 1] << 32 | block->words[2 * which];
}

#ifdef AG_USES_F64

#define PER_BLOCK 2
#define RANDOM_WORD(block, i) long_word(block, i)
#define WORD_SCALE 0x1p-64
#define TWO_PI 6.283185307179586476925

AG_FN f64 uniform_of(u64 word, int bits)
{
    (void)bits;
    return (f64)(word >> 11) * 0x1p-53;
}

AG_FN void store_real(AG_GLOBAL char *output, i64 place, f64 x, random_task task)
{
    AG_AT(f64, output, task.output)[place] = x;
}

#else

#define PER_BLOCK 4
#define RANDOM_WORD(block, i) (block)->words[i]
#define WORD_SCALE 0x1p-32F
#define TWO_PI 6.283185307179586476925F

AG_FN f32 uniform_of(u32 word, int bits)
{
    return (f32)(word >> (32 - bits) << (32 - bits)) * WORD_SCALE;
}

AG_FN void store_real(AG_GLOBAL char *output, i64 place, f32 x, random_task task)
{
    if (task.bytes == 4)
        AG_AT(f32, output, task.output)[place] = x;
    else
        AG_AT(u16, output, task.output)
    [place] = task.is_bfloat ? ag_narrow_bf16(x) : ag_narrow_f16(x);
}

AG_FN u64 high_product(u64 a, u64 b)
{
    u64 a_low = (u32)a, b_low = (u32)b, a_high = a >> 32, b_high = b >> 32;
    u64 middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (u32)middle) >> 32);
}

/* A block is a fraction of 128 bits, which scales the range: so no draw is ever rejected, and the
 * chances differ by under 2^-64 of themselves. */
AG_KERNEL(random_integers, GROUP_SIZE)(AG_GLOBAL char *output, random_task task)
{
    FOR_EACH_ITEM (item, task.items) {
        philox_block block = philox(task.first_block + item, task.stream, task.seed);
        u64 high = long_word(&block, 1), range = task.span + 1, carried = high * range;
        u64 carry = carried + high_product(long_word(&block, 0), range) < carried;
        u64 value = task.low + (range ? high_product(high, range) + carry : high);
        if (task.bytes == 8)
            AG_AT(u64, output, task.output)[item] = value;
        else if (task.bytes == 4)
            AG_AT(u32, output, task.output)[item] = (u32)value;
        else if (task.bytes == 2)
            AG_AT(u16, output, task.output)[item] = (u16)value;
        else
            AG_AT(u8, output, task.output)[item] = (u8)value;
    }
}

#endif

typedef struct AG_ALIGNED(16) real_block {
    ELEMENT values[PER_BLOCK];
} real_block;

/* Normal numbers come in pairs, by Box and Muller's method. */
AG_KERNEL(random_reals, GROUP_SIZE)(AG_GLOBAL char *output, random_task task)
{
    const int bits = task.is_normal || task.bytes > 2 ? 24 : task.is_bfloat ? 8 : 11;
    const int is_aligned = task.bytes == sizeof(ELEMENT) && !task.skipped && task.output % 16 == 0;
    FOR_EACH_ITEM (item, task.items) {
        philox_block block = philox(task.first_block + item, task.stream, task.seed);
        real_block reals;
        ELEMENT *values = reals.values;
        AG_UNROLL
        for (int i = 0; i < PER_BLOCK; i++)
            values[i] = uniform_of(RANDOM_WORD(&block, i), bits);
        AG_UNROLL
        for (int i = 0; i < PER_BLOCK; i += 2) {
            if (task.is_normal) {
                ELEMENT share = ((ELEMENT)RANDOM_WORD(&block, i) + 0.5F) * WORD_SCALE;
                ELEMENT radius = AG_MATH(ELEMENT, sqrt)(-2 * AG_MATH(ELEMENT, log)(share));
                ELEMENT angle = TWO_PI * values[i + 1];
                values[i] = radius * AG_MATH(ELEMENT, cos)(angle);
                values[i + 1] = radius * AG_MATH(ELEMENT, sin)(angle);
            }
        }
        if (is_aligned && item < task.count / PER_BLOCK) {
            AG_AT(real_block, output, task.output)[item] = reals;
            continue;
        }
        AG_UNROLL
        for (int i = 0; i < PER_BLOCK; i++) {
            i64 place = item * PER_BLOCK + i - task.skipped;
            if (place >= 0 && place < task.count)
                store_real(output, place, values[i], task);
        }
    }
}
