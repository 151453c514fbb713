/* Sub-groups: the runs of AG_SUBGROUP_SIZE threads that exchange values without memory. They are
 * NVIDIA's warps and AMD's waves. Where a device has none, each thread is a sub-group of its own,
 * so a kernel that is right for any power of two up to 64 runs everywhere.
 *
 * All threads of a sub-group must make each call together, and the size of a group must be a
 * multiple of AG_SUBGROUP_SIZE. source_open defines that as subgroup_size() gives it.
 *
 * AG_LANE, AG_SUBGROUP_ID        the thread's place in its sub-group, and that one's in the group
 * AG_SUBGROUP_BARRIER()          the sub-group meets; orders its use of group-local memory
 * ag_shuffle_T(x, lane)          the x of that lane, modulo the size
 * ag_shuffle_xor_T(x, bits)      of lane AG_LANE ^ bits, for bits under the size
 * ag_shuffle_up_T(x, distance)   of the lane so far below, or the thread's own if there is none
 * ag_shuffle_down_T(x, distance) likewise above; a distance is under the size
 * ag_ballot(condition)           an ag_lanes with a bit for each lane in which it holds
 * ag_any(condition), ag_all(condition)
 * ag_match(x, bits)              the lanes whose x has the same lowest bits as this thread's
 * ag_subgroup_sum_u32(x)         also min and max; every lane gets the result
 * ag_subgroup_scan_u32(x)        the sum up to and including this lane
 *
 * T is u32, or a type for which the module has AG_DEFINE_SHUFFLES(T). */
#ifndef AG_SUBGROUPS_H
#define AG_SUBGROUPS_H

/* A generated module's groups may have been planned smaller than a sub-group. */
#if !defined(AG_SUBGROUP_SIZE) || (defined(AG_GROUP_SIZE) && AG_GROUP_SIZE < AG_SUBGROUP_SIZE)
#undef AG_SUBGROUP_SIZE
#define AG_SUBGROUP_SIZE 1
#endif

#define AG_LANE (AG_LOCAL_ID % AG_SUBGROUP_SIZE)
#define AG_SUBGROUP_ID (AG_LOCAL_ID / AG_SUBGROUP_SIZE)
#define AG_COLLECTIVE AG_FN __attribute__((always_inline))

#if AG_SUBGROUP_SIZE > 32
typedef u64 ag_lanes;
#else
typedef u32 ag_lanes;
#endif

/* clang-format off */

#define AG_DEFINE_WORD_SHUFFLES(from_lane, across, up, down)                                       \
    AG_COLLECTIVE u32 ag_shuffle_u32(u32 x, u32 n)      { from_lane; return x; }                   \
    AG_COLLECTIVE u32 ag_shuffle_xor_u32(u32 x, u32 n)  { across; return x; }                      \
    AG_COLLECTIVE u32 ag_shuffle_up_u32(u32 x, u32 n)   { up; return x; }                          \
    AG_COLLECTIVE u32 ag_shuffle_down_u32(u32 x, u32 n) { down; return x; }

#if AG_SUBGROUP_SIZE == 1

#define AG_SUBGROUP_BARRIER() ((void)0)
AG_DEFINE_WORD_SHUFFLES((void)n, (void)n, (void)n, (void)n)
AG_COLLECTIVE ag_lanes ag_ballot(bool condition) { return condition; }

#elif defined(AG_ON_CUDA)

#define AG_SUBGROUP_BARRIER() __syncwarp()
AG_DEFINE_WORD_SHUFFLES(x = __shfl_sync(~0U, x, n), x = __shfl_xor_sync(~0U, x, n),
                        x = __shfl_up_sync(~0U, x, n), x = __shfl_down_sync(~0U, x, n))
AG_COLLECTIVE ag_lanes ag_ballot(bool condition) { return __ballot_sync(~0U, condition); }

#elif defined(AG_PTX_ARCH)

#define AG_SUBGROUP_BARRIER() __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#define AG_PTX_SHUFFLE(mode, limit)                                                                \
    __asm__ volatile("shfl.sync." mode ".b32 %0, %0, %1, " limit ", -1;" : "+r"(x) : "r"(n))
AG_DEFINE_WORD_SHUFFLES(AG_PTX_SHUFFLE("idx", "31"), AG_PTX_SHUFFLE("bfly", "31"),
                        AG_PTX_SHUFFLE("up", "0"), AG_PTX_SHUFFLE("down", "31"))
AG_COLLECTIVE ag_lanes ag_ballot(bool condition)
{
    ag_lanes lanes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                     : "=r"(lanes) : "r"((u32)condition));
    return lanes;
}

#else

#ifdef __AMDGCN_WAVEFRONT_SIZE
static_assert(__AMDGCN_WAVEFRONT_SIZE == AG_SUBGROUP_SIZE, "the target has waves of another size");
#endif
#define AG_SUBGROUP_BARRIER()                                                                      \
    do {                                                                                           \
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");                                     \
        __builtin_amdgcn_wave_barrier();                                                           \
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");                                     \
    } while (0)
#define AG_WORD_OF_LANE(x, lane) (u32)__builtin_amdgcn_ds_bpermute((int)((lane) * 4), (int)(x))
AG_DEFINE_WORD_SHUFFLES(x = AG_WORD_OF_LANE(x, n % AG_SUBGROUP_SIZE),
                        x = AG_WORD_OF_LANE(x, AG_LANE ^ n),
                        x = AG_WORD_OF_LANE(x, AG_LANE - (AG_LANE >= n ? n : 0)),
                        x = AG_WORD_OF_LANE(x, AG_LANE + (AG_LANE + n < AG_SUBGROUP_SIZE ? n : 0)))
AG_COLLECTIVE ag_lanes ag_ballot(bool condition) { return (ag_lanes)__ballot(condition); }

#endif

/* For any number or struct. */
#define AG_DEFINE_SHUFFLES(type) AG_DEFINE_SHUFFLES_(type)
#define AG_DEFINE_SHUFFLES_(type)                                                                  \
    AG_DEFINE_SHUFFLE(ag_shuffle_, type) AG_DEFINE_SHUFFLE(ag_shuffle_xor_, type)                  \
    AG_DEFINE_SHUFFLE(ag_shuffle_up_, type) AG_DEFINE_SHUFFLE(ag_shuffle_down_, type)
#define AG_DEFINE_SHUFFLE(name, type)                                                              \
    AG_COLLECTIVE type name##type(type x, u32 n)                                                   \
    {                                                                                              \
        union { u32 words[(sizeof(type) + 3) / 4]; type value; } both = {{0}};                     \
        both.value = x;                                                                            \
        AG_UNROLL                                                                                  \
        for (u32 i = 0; i < (sizeof(type) + 3) / 4; i++)                                           \
            both.words[i] = name##u32(both.words[i], n);                                           \
        return both.value;                                                                         \
    }

/* Leaves in every lane's x the join of all. `shuffle_xor` is that of x's type, and `join(a, b)`
 * must not depend on the order of its two arguments. */
#define AG_SUBGROUP_REDUCE(x, shuffle_xor, join)                                                   \
    AG_UNROLL                                                                                      \
    for (u32 ag_bits = AG_SUBGROUP_SIZE / 2; ag_bits > 0; ag_bits /= 2)                            \
        x = join(x, shuffle_xor(x, ag_bits))

#if defined(AG_PTX_ARCH) && AG_PTX_ARCH >= 800 && AG_SUBGROUP_SIZE > 1
#define AG_REDUCE_WORD(x, instruction, join)                                                       \
    __asm__ volatile("redux.sync." instruction ".u32 %0, %0, -1;" : "+r"(x))
#else
#define AG_REDUCE_WORD(x, instruction, join) AG_SUBGROUP_REDUCE(x, ag_shuffle_xor_u32, join)
#endif
#define AG_DEFINE_WORD_REDUCTION(name, instruction, joined)                                        \
    AG_COLLECTIVE u32 ag_join_##name(u32 a, u32 b) { return joined; }                              \
    AG_COLLECTIVE u32 ag_subgroup_##name##_u32(u32 x)                                              \
    {                                                                                              \
        AG_REDUCE_WORD(x, instruction, ag_join_##name);                                            \
        return x;                                                                                  \
    }
AG_DEFINE_WORD_REDUCTION(sum, "add", a + b)
AG_DEFINE_WORD_REDUCTION(min, "min", a < b ? a : b)
AG_DEFINE_WORD_REDUCTION(max, "max", a > b ? a : b)

/* clang-format on */

AG_COLLECTIVE u32 ag_subgroup_scan_u32(u32 x)
{
    AG_UNROLL
    for (u32 distance = 1; distance < AG_SUBGROUP_SIZE; distance *= 2) {
        u32 below = ag_shuffle_up_u32(x, distance);
        x += AG_LANE >= distance ? below : 0;
    }
    return x;
}

AG_COLLECTIVE bool ag_any(bool condition)
{
    return ag_ballot(condition) != 0;
}

AG_COLLECTIVE bool ag_all(bool condition)
{
    return !ag_any(!condition);
}

/* The lanes whose x agrees with this thread's in one bit. The PTX lets the compiler test all bits
 * at once. It negates by multiplying, with a -1 that the compiler cannot see, because the
 * multiplier is idle where the logic unit is not. */
AG_COLLECTIVE ag_lanes ag_match_bit(u32 x, u32 bit)
{
#if defined(AG_PTX_ARCH) && AG_SUBGROUP_SIZE > 1
    ag_lanes same, below, rest;
    __asm__("mov.u32 %0, %%lanemask_lt; mov.u32 %1, %%lanemask_ge;" : "=r"(below), "=r"(rest));
    __asm__ volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                     "vote.sync.ballot.b32 %0, p, -1; @!p mad.lo.s32 %0, %0, %3, %3; }"
                     : "=&r"(same)
                     : "r"(x), "r"(1U << bit), "r"(below + rest));
    return same;
#else
    ag_lanes set = ag_ballot(x >> bit & 1);
    return x >> bit & 1 ? set : ~set;
#endif
}

AG_COLLECTIVE ag_lanes ag_match(u32 x, u32 bits)
{
    ag_lanes same = ~(ag_lanes)0 >> (8 * sizeof(ag_lanes) - AG_SUBGROUP_SIZE);
    AG_UNROLL
    for (u32 bit = 0; bit < bits; bit++)
        same &= ag_match_bit(x, bit);
    return same;
}

/* The rest need no other thread. */

AG_COLLECTIVE ag_lanes ag_lanes_below(void)
{
    return ((ag_lanes)1 << AG_LANE) - 1;
}

AG_COLLECTIVE u32 ag_count_lanes(ag_lanes lanes)
{
#if defined(AG_ON_OPENCL)
    return (u32)popcount(lanes);
#elif defined(AG_ON_CUDA)
    return (u32)__popc(lanes);
#else
    return (u32)__builtin_popcountl(lanes);
#endif
}

/* The lowest of some lanes. */
AG_COLLECTIVE u32 ag_first_lane(ag_lanes lanes)
{
    return ag_count_lanes(~lanes & (lanes - 1));
}

#endif
