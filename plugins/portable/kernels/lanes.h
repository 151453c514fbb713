/* For modules that keep much in registers, after dialect.h. The lanes of an Intel GPU's thread
 * share its registers, and where it has 16 or 32 a compiler may keep to 32 however much then
 * spills. So levelzero.so defines AG_FEWEST_LANES for such a GPU. No kernel's results depend on it.
 */
#ifdef AG_FEWEST_LANES
#undef AG_KERNEL
#define AG_KERNEL(name, group_size)                                                                \
    __kernel __attribute__((reqd_work_group_size(group_size, 1, 1)))                               \
    __attribute__((intel_reqd_sub_group_size(AG_FEWEST_LANES))) void name
#endif
