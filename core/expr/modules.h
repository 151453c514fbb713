/* The modules of NumPy and SciPy that may stand before a name, and what each one holds. */
#ifndef EXPR_MODULES_H
#define EXPR_MODULES_H

#include "names.h"

typedef struct module {
    const char *path;        /* such as "scipy.linalg" */
    enum function_flag form; /* of the functions that are its own */
    const char *shared;      /* the names that mean the same as with no prefix; NULL for all */
} module;

/* The module of this name in `parent`, or at the top level where that is NULL. Else NULL. */
const module *module_find(const module *parent, span name);

/* The module's function of this name, or NULL. */
const function *module_find_function(const module *m, span name);

/* Whether `pi`, `float32` and their kin are in the module. */
static inline bool module_has_constants(const module *m)
{
    return !m->shared;
}

#endif
