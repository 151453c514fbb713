/* The vector loads and stores of users' kernels. An array may lie at any offset, so each asks
 * whether its address is aligned. */

/* clang-format off */

#ifdef AG_ON_HOST
#define AG_IS_ALIGNED(at) 1
#define AG_VECTOR_ALIGNMENT(bytes)
#else
#define AG_IS_ALIGNED(at) ((uint64_t)(at) % sizeof(ag_vector) == 0)
#define AG_VECTOR_ALIGNMENT(bytes) __attribute__((__aligned__(bytes)))
#endif

#define AG_DECLARE_VECTOR(type, width)                                                             \
    AG_REQUIRE(((width) & ((width) - 1)) == 0 && sizeof(type) * (width) <= 16,                     \
               ag_a_vector_is_a_power_of_2_up_to_16_bytes);                                        \
    typedef struct AG_VECTOR_ALIGNMENT(sizeof(type) * (width)) { type ag_lanes[width]; } ag_vector; \
    ag_vector ag_whole
#define AG_EACH_LANE(width) for (int ag_k = 0; ag_k < (width); ag_k++)

#define AG_LOAD_VECTOR(type, width, values, from)                                                  \
    do {                                                                                           \
        AG_DECLARE_VECTOR(type, width);                                                            \
        AG_GLOBAL const type *ag_at = (from);                                                      \
        if (AG_IS_ALIGNED(ag_at))                                                                  \
            ag_whole = *(AG_GLOBAL const ag_vector *)ag_at;                                        \
        else                                                                                       \
            AG_EACH_LANE(width) ag_whole.ag_lanes[ag_k] = ag_at[ag_k];                             \
        AG_EACH_LANE(width) (values)[ag_k] = ag_whole.ag_lanes[ag_k];                              \
    } while (0)

#define AG_STORE_VECTOR(type, width, to, values)                                                   \
    do {                                                                                           \
        AG_DECLARE_VECTOR(type, width);                                                            \
        AG_GLOBAL type *ag_at = (to);                                                              \
        AG_EACH_LANE(width) ag_whole.ag_lanes[ag_k] = (values)[ag_k];                              \
        if (AG_IS_ALIGNED(ag_at))                                                                  \
            *(AG_GLOBAL ag_vector *)ag_at = ag_whole;                                              \
        else                                                                                       \
            AG_EACH_LANE(width) ag_at[ag_k] = ag_whole.ag_lanes[ag_k];                             \
    } while (0)

/* clang-format on */
