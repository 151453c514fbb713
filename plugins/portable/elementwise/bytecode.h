/* The generic form of elementwise work: a job as a program for one of a few interpreters. */
#ifndef ELEMENTWISE_BYTECODE_H
#define ELEMENTWISE_BYTECODE_H

#include "parameters.h"

#include "plugins/portable/kernels/elementwise/bytecode_format.h"

#define BYTECODE_KERNEL "ag_bytecode"

/* bytecode_modules.c */

/* An interpreter for a class of types, and the key of its module. */
typedef struct interpreter {
    uint8_t type_class, has_long_index;
    uint8_t cell_bytes, width; /* a chunk has `width` lanes */
    uint16_t group_size, shared_slots;
} interpreter;

/* The smallest that has these types, for a job of so many points. */
interpreter interpreter_with(const ag_device *device, type_set types, bool has_long_index,
                             int64_t points);

/* The smallest that can run the job of this form. */
interpreter interpreter_for(const ag_device *device, const kernel_form *form,
                            const ag_elementwise_job *job);
module_recipe interpreter_recipe(const interpreter *machine);

static inline int interpreter_lanes(const interpreter *machine)
{
    return BC_CHUNKS * machine->width;
}

/* Beyond ag_op: whether x replaces y in an argmin or argmax; the parts of scalar_product.h; and a
 * cast to each type. */
enum {
    OP_ARGMIN = AG_OP_COUNT,
    OP_ARGMAX,
    OP_PRODUCT_VALUE,
    OP_PRODUCT_EXPONENT,
    OP_UNSCALE,
    OP_CAST_TO
};

/* The code of an operation on arguments of this type. */
unsigned interpreter_code(const interpreter *machine, int op, ag_dtype dtype);

/* bytecode_layout.c */

/* Some axes of the operands, in the order in which a grid numbers their elements. */
typedef struct axis_order {
    int count;
    int axes[AG_MAX_DIMS + 1];
    int64_t extents[AG_MAX_DIMS + 1];
    bool aligns_chunks; /* each lies along a row, from a multiple of its width on */
} axis_order;

typedef struct bytecode {
    interpreter machine;
    axis_order elements, results;
    bytecode_parameters parameters;
    int64_t groups;
    const ag_operand *inputs[AG_MAX_INPUTS]; /* the kernel's, in the order that it loads them */
    int input_count;
} bytecode;

/* Fills in all but the program, for a machine that is set. */
void bytecode_lay_out(bytecode *b, const planned_job *plan);

/* bytecode_assemble.c: fills in the program. False if it needs too many words or slots. */
bool bytecode_assemble(bytecode *b, const planned_job *plan);

/* bytecode_run.c */
ag_status bytecode_run(ag_context *context, const planned_job *plan);

#endif
