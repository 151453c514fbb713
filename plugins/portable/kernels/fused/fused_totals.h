/* What a fused kernel's reductions gather, and the tree in which threads join it.
 *
 * Reduction r has a type ag_total<r>, and the functions ag_join<r>, for totals in any order, and
 * ag_append<r>, for a term that lies after all that a total holds. */
#include "../subgroups.h"

#define AG_DEFINE_TOTAL(r, type, combine)                                                          \
    typedef type ag_total##r;                                                                      \
    AG_DEFINE_SHUFFLES(ag_total##r)                                                                \
    AG_INLINE type ag_join##r(type a, type b)                                                      \
    {                                                                                              \
        return combine(a, b);                                                                      \
    }                                                                                              \
    AG_INLINE type ag_append##r(type a, type b)                                                    \
    {                                                                                              \
        return combine(a, b);                                                                      \
    }

/* Where positions rise, a later term wins only if it is better. */
#define AG_DEFINE_EXTREME(r, type, better, positions_rise)                                         \
    typedef struct ag_total##r {                                                                   \
        type value;                                                                                \
        ag_offset position;                                                                        \
    } ag_total##r;                                                                                 \
    AG_DEFINE_SHUFFLES(ag_total##r)                                                                \
    AG_INLINE ag_total##r ag_total_of##r(type value, i64 position)                                 \
    {                                                                                              \
        ag_total##r total = {value, (ag_offset)position};                                          \
        return total;                                                                              \
    }                                                                                              \
    AG_INLINE ag_total##r ag_contest##r(ag_total##r a, ag_total##r b, bool b_is_earlier)           \
    {                                                                                              \
        bool takes_b = AG_REPLACES(better, type, b.value, a.value, b_is_earlier);                  \
        return ag_total_of##r(takes_b ? b.value : a.value, takes_b ? b.position : a.position);     \
    }                                                                                              \
    AG_INLINE ag_total##r ag_join##r(ag_total##r a, ag_total##r b)                                 \
    {                                                                                              \
        return ag_contest##r(a, b, b.position < a.position);                                       \
    }                                                                                              \
    AG_INLINE ag_total##r ag_append##r(ag_total##r a, ag_total##r b)                               \
    {                                                                                              \
        return positions_rise ? ag_contest##r(a, b, false) : ag_join##r(a, b);                     \
    }

#define AG_LAST_POSITION ((ag_offset)(~(ag_count)0 >> 1))

/* Where reduction r keeps a result of a split, after so many bytes of the other reductions'. */
#define AG_PARTIAL(r, earlier_bytes, result, split)                                                \
    AG_AT(ag_total##r, partials, (u64)grid->partial_count *(earlier_bytes))                        \
    [(u64)(result)*grid->result_pitch + (u64)(split)*grid->split_pitch]

/* TOTALS(X) lists X(r, k) for each variable t<r>_<k>, which has an array tree<r>_<k>.
 *
 * The upper half of the lanes that are left hands its totals down, level by level, as in
 * elementwise_reduce.h and the bytecode. Two levels share one barrier, and those that lie
 * within a sub-group need none. */
#define AG_IN_SUBGROUP(lanes) (AG_SUBGROUP_SIZE > 1 && (lanes)*me.lane_distance <= AG_SUBGROUP_SIZE)
#define AG_JOIN_LANES(TOTALS)                                                                      \
    {                                                                                              \
        u32 left = me.lanes;                                                                       \
        for (; left > 1 && !AG_IN_SUBGROUP(left); left /= 4) {                                     \
            const u32 staying = left > 2 ? left / 4 : 1, apart = staying * me.lane_distance;       \
            if (me.lane >= staying && me.lane < left) {                                            \
                TOTALS(AG_HAND_DOWN)                                                               \
            }                                                                                      \
            AG_BARRIER();                                                                          \
            if (me.lane < staying && left > 2) {                                                   \
                TOTALS(AG_JOIN_FOUR)                                                               \
            } else if (me.lane < staying) {                                                        \
                TOTALS(AG_JOIN_TWO)                                                                \
            }                                                                                      \
        }                                                                                          \
        if (left > 1 && (AG_IN_SUBGROUP(me.lanes) || ag_any(me.lane == 0))) {                      \
            for (; left > 1; left /= 2) {                                                          \
                TOTALS(AG_JOIN_SHUFFLED)                                                           \
            }                                                                                      \
        }                                                                                          \
    }

/* Then gives every lane the results. */
#define AG_SHARE_RESULTS(TOTALS)                                                                   \
    if (me.lanes == 1) {                                                                           \
    } else if (AG_IN_SUBGROUP(me.lanes)) {                                                         \
        TOTALS(AG_SHUFFLE_RESULT)                                                                  \
    } else {                                                                                       \
        if (me.lane == 0) {                                                                        \
            TOTALS(AG_HAND_DOWN)                                                                   \
        }                                                                                          \
        AG_BARRIER();                                                                              \
        TOTALS(AG_TAKE_RESULT)                                                                     \
    }

#define AG_DECLARE_TREE(r, k) AG_SHARED ag_total##r tree##r##_##k[AG_GROUP_SIZE];
#define AG_HAND_DOWN(r, k) tree##r##_##k[me.id] = t##r##_##k;
#define AG_PARTNER(r, k, steps) tree##r##_##k[me.id + (steps)*apart]
#define AG_JOIN_TWO(r, k) t##r##_##k = ag_join##r(t##r##_##k, AG_PARTNER(r, k, 1));
#define AG_JOIN_FOUR(r, k)                                                                         \
    t##r##_##k = ag_join##r(ag_join##r(t##r##_##k, AG_PARTNER(r, k, 2)),                           \
                            ag_join##r(AG_PARTNER(r, k, 1), AG_PARTNER(r, k, 3)));
#define AG_TAKE_RESULT(r, k) t##r##_##k = tree##r##_##k[me.id - me.lane * me.lane_distance];
#define AG_JOIN_SHUFFLED(r, k)                                                                     \
    t##r##_##k = ag_join##r(t##r##_##k,                                                            \
                            ag_shuffle_down_ag_total##r(t##r##_##k, left / 2 * me.lane_distance));
#define AG_SHUFFLE_RESULT(r, k)                                                                    \
    t##r##_##k = ag_shuffle_ag_total##r(t##r##_##k, me.id - me.lane * me.lane_distance);
