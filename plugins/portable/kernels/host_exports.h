/* Follows dialect.h in a module that a host plugin compiles, and exports each kernel in the form
 * that plugin.h promises: a function of the group, and of a pointer to each argument.
 *
 * The preprocessor cannot take a parameter's declaration apart, but can make it the only member of
 * a struct. Every 64-bit Linux ABI passes such a struct as it does the member, if that is at least
 * as large as an int. */

#include <stdbool.h> /* the other languages build it in */

/* clang-format off */

static _Thread_local u32 ag_export_group, ag_export_groups;
#undef AG_GROUP_ID
#undef AG_GROUP_COUNT
#define AG_GROUP_ID ag_export_group
#define AG_GROUP_COUNT ag_export_groups

/* X(a name of its own, item) for each item, up to the most arguments that a launch has. */
#define AG_EXPORT_EACH(X, ...) AG_RESCAN_64(AG_EXPORT_EACH_(X, ag_export_, __VA_ARGS__))
#define AG_EXPORT_EACH_(X, name, item, ...)                                                        \
    X(name, item) __VA_OPT__(AG_EXPORT_REST AG_ON_RESCAN (X, name##i, __VA_ARGS__))
#define AG_EXPORT_REST() AG_EXPORT_EACH_
#define AG_ON_RESCAN ()
#define AG_RESCAN_64(...) AG_RESCAN_16(AG_RESCAN_16(AG_RESCAN_16(AG_RESCAN_16(__VA_ARGS__))))
#define AG_RESCAN_16(...) AG_RESCAN_4(AG_RESCAN_4(AG_RESCAN_4(AG_RESCAN_4(__VA_ARGS__))))
#define AG_RESCAN_4(...) AG_RESCAN(AG_RESCAN(AG_RESCAN(AG_RESCAN(__VA_ARGS__))))
#define AG_RESCAN(...) __VA_ARGS__

#define AG_EXPORT_POINTER(name, parameter) , const void *name##_at
#define AG_EXPORT_COPY(name, parameter)                                                            \
    union { struct name { parameter; } value; char bytes[sizeof(struct name)]; } name;             \
    _Static_assert(sizeof name >= sizeof(int), "a kernel's parameter is too small");               \
    __builtin_memcpy(name.bytes, name##_at, sizeof name);
#define AG_EXPORT_TYPE(name, parameter) , struct name
#define AG_EXPORT_VALUE(name, parameter) , name.value
#define AG_EXPORT_LIST(...) AG_EXPORT_LIST_(__VA_ARGS__)
#define AG_EXPORT_LIST_(nothing, ...) __VA_ARGS__

#undef AG_KERNEL
#define AG_KERNEL(name, group_size) __attribute__((visibility("default"))) void name AG_EXPORT
#define AG_EXPORT(...) AG_EXPORT_(AG_PASTE(ag_exported_, __COUNTER__), __VA_ARGS__)
#define AG_EXPORT_(kernel, ...)                                                                    \
    (u32 group, u32 groups AG_EXPORT_EACH(AG_EXPORT_POINTER, __VA_ARGS__))                         \
    {                                                                                              \
        __attribute__((visibility("hidden"))) void kernel(__VA_ARGS__);                            \
        void (*volatile opaque)(void) = (void (*)(void))kernel;                                    \
        AG_EXPORT_EACH(AG_EXPORT_COPY, __VA_ARGS__)                                                \
        ag_export_group = group;                                                                   \
        ag_export_groups = groups;                                                                 \
        ((void (*)(AG_EXPORT_LIST(AG_EXPORT_EACH(AG_EXPORT_TYPE, __VA_ARGS__))))opaque)(           \
            AG_EXPORT_LIST(AG_EXPORT_EACH(AG_EXPORT_VALUE, __VA_ARGS__)));                         \
    }                                                                                              \
    void kernel(__VA_ARGS__)

/* clang-format on */
