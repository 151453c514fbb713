/* A user's kernel, as portable.so describes it to the core. */
#ifndef SHARED_USER_ABI_H
#define SHARED_USER_ABI_H

#include <anygpu/plugin.h>

/* An array takes two of a launch's AG_MAX_ARGUMENTS. */
enum { USER_MAX_PARAMETERS = 30, USER_MAX_DIMS = 3, USER_NAME_BYTES = 64 };

typedef struct user_parameter {
    char name[USER_NAME_BYTES];
    ag_dtype dtype;
    bool is_array, is_written;
} user_parameter;

typedef struct user_kernel {
    char name[USER_NAME_BYTES];
    int ndim;
    bool by_groups; /* a whole group runs each position */
    int parameter_count;
    user_parameter parameters[USER_MAX_PARAMETERS]; /* those that take an argument */
    void *handle;
} user_kernel;

typedef union user_argument {
    ag_address at; /* of a contiguous array; its buffer may be NULL if it is empty */
    ag_scalar number;
} user_argument;

#endif
