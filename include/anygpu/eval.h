/* NumPy code as text. A whole text is scheduled at once, and its elementwise work, views and
 * reductions fuse into few kernels. Parsing and schedules are cached, and numbers are kernel
 * arguments: changing one that is no shape or index compiles nothing. */
#ifndef ANYGPU_EVAL_H
#define ANYGPU_EVAL_H

#include "base.h"

AG_BEGIN_DECLS

/* A name for the expression to use, with either an array or a number. */
typedef struct ag_arg {
    const char *name;
    const ag_array *array;
    const ag_number *number;
} ag_arg;

#define AG_ARRAY(name, array) AG_VALUE_(ag_arg, name, array, NULL)
#define AG_INT(name, value) AG_VALUE_(ag_arg, name, NULL, AG_INT_VALUE(value))
#define AG_REAL(name, value) AG_VALUE_(ag_arg, name, NULL, AG_REAL_VALUE(value))
#define AG_COMPLEX(name, re, im) AG_VALUE_(ag_arg, name, NULL, AG_COMPLEX_VALUE(re, im))
#define AG_ARGS(...) AG_LIST(ag_arg, __VA_ARGS__)

/* Gives the value of the last statement. A number comes as a 0-d array, or fills the array that is
 * given. A text may assign to an argument, as in "u[0] = 0", but the caller's array changes only if
 * it is also the output.
 *
 *     ag_eval(q, "abs(f)**2 / n", AG_ARGS(AG_ARRAY("f", f), AG_INT("n", n)), &power); */
AG_API ag_status ag_eval(ag_queue *queue, const char *text, int arg_count, const ag_arg *args,
                         ag_array **out);

typedef struct ag_eval_options {
    size_t size;
    bool allow_tf32; /* as in ag_gemm_options */
} ag_eval_options;

typedef struct ag_output {
    const char *name; /* that the text binds or assigns to; NULL for its last statement's value */
    ag_array **out;
} ag_output;

#define AG_OUTPUT(name, out) AG_VALUE_(ag_output, name, out)
#define AG_OUTPUTS(...) AG_LIST(ag_output, __VA_ARGS__)

/* The same, with options and several results. All are computed from the arguments as they were
 * before the call. */
AG_API ag_status ag_eval_outputs(ag_queue *queue, const char *text, int arg_count,
                                 const ag_arg *args, const ag_eval_options *options,
                                 int output_count, const ag_output *outputs);

typedef struct ag_function_info {
    size_t size;       /* set by the caller */
    const char *topic; /* such as "linalg"; never freed */
    char name[32];
    /* Such as "a|x axis? * keepdims?". `|` stands between a parameter's names, and `?` after an
     * optional one. Those after `*` go by keyword only. */
    char parameters[96];
    const char *help; /* one line; never freed */
} ag_function_info;

/* The functions that a text may call, by topic. */
AG_API ag_status ag_function_count(size_t *count);
AG_API ag_status ag_function_describe(size_t index, ag_function_info *info);

AG_END_DECLS

#endif
