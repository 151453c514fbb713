/* Which work depends on its compiler for its last bits. NVRTC and NVIDIA's driver each have their
 * own maths library, so a kernel from one must not take over from a pack that the other built. */
#ifndef PORTABLE_ROUNDING_H
#define PORTABLE_ROUNDING_H

#include <anygpu/plugin.h>

/* For an operation whose result has this type. */
bool rounds_by_compiler(ag_op op, ag_dtype dtype);

/* For normal random numbers of this type. */
bool normal_draws_round_by_compiler(ag_dtype dtype);

#endif
