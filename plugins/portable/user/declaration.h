/* Reading the signatures of a user's kernels. The compiler then confirms what was read. */
#ifndef PORTABLE_USER_DECLARATION_H
#define PORTABLE_USER_DECLARATION_H

#include "core/shared/user_abi.h"
#include "tokens.h"

typedef enum parameter_kind { POSITION, NUMBER, ARRAY, LOCAL_ARRAY } parameter_kind;

typedef struct parameter {
    parameter_kind kind;
    ag_dtype dtype; /* of a number or an array */
    bool is_written;
    const token *first, *name, *end;
} parameter;

typedef struct declaration {
    const token *name;
    bool by_groups;
    int ndim;
    int count;
    parameter parameters[USER_MAX_PARAMETERS]; /* those after the positions */
} declaration;

/* Whether t is the AG_KERNEL or AG_GROUP_KERNEL that starts one. */
bool starts_kernel(const token *t);

ag_status declaration_read(const token *start, declaration *kernel);

/* A type's name in the users' dialect. */
const char *user_type_name(ag_dtype dtype);

#endif
