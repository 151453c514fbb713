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

/* A tall matrix times a small one, as a batch of small products that share b. Any other task stays
 * as it is. */
matmul_task small_cut(const ag_device *device, const matmul_task *task);

/* Whether the task is large enough for a module of its own. */
bool small_is_worth_fixing(const matmul_task *task);

/* Whether matmul_small takes the task: in the baseline module, or if `is_fixed`, in one of its own.
 */
bool small_plan(const ag_device *device, ag_dtype dtype, const matmul_task *task, bool is_fixed,
                small_form *form);

/* Points at `form`, which is fixed. */
module_recipe small_recipe(const small_form *form);

/* Shows the visitor the commonest fixed forms. */
ag_status small_modules(module_visitor *visitor, ag_dtype dtype);

#endif
