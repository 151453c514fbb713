/* Fills a vector with random numbers. ELEMENT is f32, which serves the half types and the integers
 * too, or f64. */
#include "../scalar/scalar.h"
#include "arrays_philox.h"
#include "arrays_tasks.h"

#define PER_BLOCK (int)(16 / sizeof(ELEMENT))

#ifdef AG_USES_F64

AG_FN void store_real(AG_GLOBAL char *output, i64 place, f64 x, random_task task)
{
    AG_AT(f64, output, task.output)[place] = x;
}

#else

AG_FN void store_real(AG_GLOBAL char *output, i64 place, f32 x, random_task task)
{
    if (task.bytes == 4)
        AG_AT(f32, output, task.output)[place] = x;
    else
        AG_AT(u16, output, task.output)
    [place] = task.is_bfloat ? ag_narrow_bf16(x) : ag_narrow_f16(x);
}

AG_KERNEL(random_integers, GROUP_SIZE)(AG_GLOBAL char *output, random_task task)
{
    FOR_EACH_ITEM (item, task.items) {
        philox_block block = philox(task.first_block + item, task.stream, task.seed);
        u64 value = draw_integer(block, task.low, task.span);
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

typedef AG_PASTE(reals_, ELEMENT) real_block;

AG_KERNEL(random_reals, GROUP_SIZE)(AG_GLOBAL char *output, random_task task)
{
    const int bits = drawn_bits(task.is_normal, task.bytes, task.is_bfloat);
    const int is_aligned = task.bytes == sizeof(ELEMENT) && !task.skipped && task.output % 16 == 0;
    FOR_EACH_ITEM (item, task.items) {
        philox_block block = philox(task.first_block + item, task.stream, task.seed);
        real_block reals = AG_PASTE(draw_reals_, ELEMENT)(block, task.is_normal, bits);
        if (is_aligned && item < task.count / PER_BLOCK) {
            AG_AT(real_block, output, task.output)[item] = reals;
            continue;
        }
        AG_UNROLL
        for (int i = 0; i < PER_BLOCK; i++) {
            i64 place = item * PER_BLOCK + i - task.skipped;
            if (place >= 0 && place < task.count)
                store_real(output, place, reals.lane[i], task);
        }
    }
}
