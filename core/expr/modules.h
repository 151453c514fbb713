/* The modules of NumPy and SciPy that may stand before a name, and the constants. */
#ifndef EXPR_MODULES_H
#define EXPR_MODULES_H

#include "core/ops/table/table.h"

typedef struct module {
    char path[24]; /* such as "scipy.linalg" */
    int flags;     /* its functions have one of these */
} module;

/* The module of this name in `parent`, or at the top level where that is NULL. Else NULL. */
const module *module_find(const module *parent, span name);

/* Whether the module has this constant. NumPy has them all. */
static inline bool module_has_constant(const module *m, span name)
{
    return m->flags == AS_FUNCTION || (m->flags == IN_MATH && name_matches(name, "pi|e|inf|nan"));
}

/* The value of a name such as `pi` or `float32`; absent for any other. */
value constant_find(span name);

#endif
