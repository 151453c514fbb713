/* Planning the kernel for many products of small matrices, and its specialised modules. */
#ifndef MATMUL_SMALL_H
#define MATMUL_SMALL_H

#include "plugins/portable/kernels/matmul/matmul_task.h"
#include "plugins/portable/launch.h"

/* A module's key, as kernels/matmul/matmul_small.h describes it. */
typedef struct small_form {
    int dtype, group_size, elements, width, patch_rows, patch_columns;
    matmul_small_shape shape;
} small_form;

/* Whether matmul_small takes the task: in the baseline module, or if `is_fixed`, in one of its own.
 */
bool small_plan(const ag_device *device, ag_dtype dtype, const matmul_task *task, bool is_fixed,
                small_form *form);

/* Points at `form`, which is fixed. */
module_recipe small_recipe(const small_form *form);

/* Shows the visitor the commonest fixed forms. */
ag_status small_modules(module_visitor *visitor, ag_dtype dtype);

#endif
