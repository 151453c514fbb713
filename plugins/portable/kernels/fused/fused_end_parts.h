/* What the generated functions of a job's ends are made of, and the fused forms of the macros of
 * fused_ends.h that call them. The epilogue is end 2, and the middle end 3. */
#define AG_HAS_LONG_INDEX 0
#include "../elementwise/elementwise_common.h"
#include "fused_access.h"
#include "fused_totals.h"

#define AG_ENDS_PARAMETERS                                                                         \
    AG_END_0_PARAMETERS AG_END_1_PARAMETERS AG_END_2_PARAMETERS AG_END_3_PARAMETERS
#define AG_ENDS_ARGUMENTS                                                                          \
    AG_END_0_ARGUMENTS AG_END_1_ARGUMENTS AG_END_2_ARGUMENTS AG_END_3_ARGUMENTS

/* Divides *number, and returns the remainder. */
AG_INLINE ag_offset ag_split_off(ag_offset *number, ag_offset extent, u64 divisor)
{
    ag_offset whole = *number;
    *number = (ag_offset)ag_divide_short((u32)whole, divisor);
    return whole - *number * extent;
}

#define AG_DEFINE_LOAD(which, type)                                                                \
    AG_INLINE type ag_load##which(ag_offset position AG_END_##which##_OWN_PARAMETERS)              \
    {                                                                                              \
        type value;                                                                                \
        ag_move##which##_1(position, &value AG_END_##which##_OWN_ARGUMENTS);                       \
        return value;                                                                              \
    }
#define AG_FUSED_LOAD(which, position)                                                             \
    ag_load##which((ag_offset)(position)AG_END_##which##_ARGUMENTS)

#define AG_DEFINE_STORE(type)                                                                      \
    AG_INLINE void ag_store2(ag_offset position, type value AG_END_2_OWN_PARAMETERS)               \
    {                                                                                              \
        ag_move2_1(position, &value AG_END_2_OWN_ARGUMENTS);                                       \
    }
#define AG_FUSED_STORE(elements, position, value)                                                  \
    ag_store2((ag_offset)(position), (value)AG_END_2_ARGUMENTS)

#define AG_RUN_BATCH(which, values, row, start, places)                                            \
    ag_batch##which(values, (ag_offset)(row), (ag_offset)(start), places AG_END_##which##_ARGUMENTS)

#define AG_DEFINE_MIDDLE(type)                                                                     \
    AG_INLINE type ag_middle(ag_offset position, type value AG_END_3_OWN_PARAMETERS)               \
    {                                                                                              \
        ag_move3_1(position, &value AG_END_3_OWN_ARGUMENTS);                                       \
        return value;                                                                              \
    }
#define AG_MIDDLE(position, value) ag_middle((ag_offset)(position), (value)AG_END_3_ARGUMENTS)

/* What AG_PARTIAL reads of a grid. */
typedef struct ag_partial_layout {
    u64 partial_count, result_pitch, split_pitch;
} ag_partial_layout;

#define AG_NO_TERMS() ag_no_terms(0 AG_END_2_ARGUMENTS)
#define AG_ADD_TERM(totals, position, value)                                                       \
    ag_add_term(totals, (ag_offset)(position), (value)AG_END_2_ARGUMENTS)
#define AG_ADD_TERM_AT(totals, result, term, value)                                                \
    ag_add_term_at(totals, (ag_offset)(result), (ag_offset)(term), (value)AG_END_2_ARGUMENTS)
#define AG_JOIN_TOTALS ag_join_totals
#define AG_STORE_TOTALS(totals, result, split)                                                     \
    ag_store_totals(totals, (ag_offset)(result), (ag_offset)(split)AG_END_2_ARGUMENTS)
