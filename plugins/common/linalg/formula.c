#include "formula.h"

#include <math.h>
#include <string.h>

typedef enum result_type { SAME, BOOL, PART } result_type;

#define OPERATION_ROW(ID, name, arity, types, result, others) [AG_OP_##ID] = {arity, result},
static const struct {
    uint8_t arity, result;
} operations[AG_OP_COUNT] = {
    [AG_OP_CAST] = {1, SAME}, [AG_OP_WHERE] = {3, SAME}, AG_OPERATIONS(OPERATION_ROW)};
#undef OPERATION_ROW

ag_scalar scalar_of(ag_dtype dtype, double value)
{
    ag_scalar scalar = {{0}};
    int parts = is_complex_type(dtype) && isnan(value) ? 2 : 1;
    for (int part = 0; part < parts; part++)
        if (real_type_of(dtype) == AG_F32)
            scalar.f32[part] = (float)value;
        else if (real_type_of(dtype) == AG_F64)
            scalar.f64[part] = value;
        else if (ag_type(dtype)->bytes == 4)
            memcpy(&scalar, &(int32_t){(int32_t)value}, sizeof(int32_t));
        else
            scalar.bits[0] = (uint64_t)(int64_t)value;
    return scalar;
}

/* Terms */

/* Beyond the limit the last place is used again, and the formula refuses to run. */
static term append(formula *f, ag_node node)
{
    term t = (term)min_i64(f->count++, MAX_TERMS - 1);
    f->nodes[t] = node;
    return t;
}

static ag_dtype type_of(const formula *f, term t)
{
    return f->nodes[t].dtype;
}

static term input(formula *f, ag_operand operand)
{
    term t = append(f, (ag_node){AG_OP_INPUT, operand.dtype, {0}});
    f->leaves[t].input = operand;
    return t;
}

term term_read(formula *f, matrices x)
{
    const int64_t extents[] = {x.batch, x.rows, x.columns};
    for (int d = 0; d < 3; d++)
        if (extents[d] == 1)
            x.operand.strides[d] = 0;
    return input(f, x.operand);
}

term term_scalar(formula *f, ag_dtype dtype, ag_scalar value)
{
    term t = append(f, (ag_node){AG_OP_SCALAR, dtype, {0}});
    f->leaves[t].scalar = value;
    return t;
}

term term_number(formula *f, ag_dtype dtype, double value)
{
    return term_scalar(f, dtype, scalar_of(dtype, value));
}

term term_like(formula *f, term other, double value)
{
    return term_number(f, type_of(f, other), value);
}

term term_ramp(formula *f, int64_t start, int64_t batch_step, int64_t row_step, int64_t column_step)
{
    return input(f, (ag_operand){{NULL, start}, AG_I64, {batch_step, row_step, column_step}});
}

term term_in_band(formula *f, band b)
{
    term offset = term_ramp(f, 0, 0, -1, 1);
    term lowest = term_scalar(f, AG_I64, (ag_scalar){{(uint64_t)b.lowest}});
    term highest = term_scalar(f, AG_I64, (ag_scalar){{(uint64_t)b.highest}});
    term is_high_enough = TERM(f, LESS_EQUAL, lowest, offset);
    return TERM(f, LOGICAL_AND, is_high_enough, TERM(f, LESS_EQUAL, offset, highest));
}

term term_on_diagonal(formula *f)
{
    term offset = term_ramp(f, 0, 0, -1, 1);
    return TERM(f, EQUAL, offset, term_like(f, offset, 0));
}

term term_apply(formula *f, ag_op op, const term arguments[2])
{
    ag_dtype dtype = type_of(f, arguments[0]);
    const ag_dtype results[] = {[SAME] = dtype, [BOOL] = AG_BOOL, [PART] = real_type_of(dtype)};
    term second = operations[op].arity == 2 ? term_cast(f, arguments[1], dtype) : 0;
    return append(f, (ag_node){op, results[operations[op].result], {arguments[0], second}});
}

term term_where(formula *f, term condition, term then, term otherwise)
{
    ag_dtype dtype = type_of(f, then);
    otherwise = term_cast(f, otherwise, dtype);
    return append(f, (ag_node){AG_OP_WHERE, dtype, {condition, then, otherwise}});
}

term term_cast(formula *f, term x, ag_dtype dtype)
{
    return type_of(f, x) == dtype ? x : append(f, (ag_node){AG_OP_CAST, dtype, {x}});
}

term term_conjugate(formula *f, term x)
{
    return is_complex_type(type_of(f, x)) ? TERM(f, CONJ, x) : x;
}

term term_total(formula *f, term value)
{
    return input(f, (ag_operand){.dtype = type_of(f, value)});
}

/* Jobs */

typedef struct assembly {
    ag_elementwise_job job;
    ag_operand inputs[MAX_TERMS];
    ag_scalar scalars[2 * MAX_TERMS];
    ag_node map[MAX_TERMS], finish[MAX_TERMS];
} assembly;

static int input_index(assembly *a, const ag_operand *x)
{
    for (int i = 0; i < a->job.input_count; i++) {
        const ag_operand *known = &a->inputs[i];
        if (known->at.buffer == x->at.buffer && known->at.offset == x->at.offset &&
            known->dtype == x->dtype && memcmp(known->strides, x->strides, sizeof x->strides) == 0)
            return i;
    }
    a->inputs[a->job.input_count] = *x;
    return a->job.input_count++;
}

/* The terms that lead to `last`, as a program. */
static ag_program assemble(assembly *a, const formula *f, term last, ag_node *nodes)
{
    bool is_needed[MAX_TERMS] = {false};
    is_needed[last] = true;
    for (term t = last; t >= 0; t--)
        for (int i = 0; is_needed[t] && i < operations[f->nodes[t].op].arity; i++)
            is_needed[f->nodes[t].args[i]] = true;

    int places[MAX_TERMS], count = 0;
    for (term t = 0; t <= last; t++) {
        if (!is_needed[t])
            continue;
        ag_node node = f->nodes[t];
        for (int i = 0; i < operations[node.op].arity; i++)
            node.args[i] = places[node.args[i]];
        if (node.op == AG_OP_INPUT && nodes == a->map)
            node.args[0] = input_index(a, &f->leaves[t].input);
        if (node.op == AG_OP_SCALAR)
            a->scalars[node.args[0] = a->job.scalar_count++] = f->leaves[t].scalar;
        nodes[places[t] = count++] = node;
    }
    return (ag_program){nodes, count};
}

/* `job` lacks its programs, and what they read. */
static ag_status run(ag_context *context, const formula *f, ag_elementwise_job job, term value,
                     term finish)
{
    if (f->count > MAX_TERMS)
        return FAIL(AG_ERR_UNSUPPORTED, "a formula may have only %d terms", MAX_TERMS);
    if (shape_size(3, job.shape) == 0)
        return AG_OK;
    assembly a;
    a.job = job;
    a.job.size = sizeof job;
    a.job.ndim = 3;
    a.job.inputs = a.inputs;
    a.job.scalars = a.scalars;
    a.job.map = assemble(&a, f, value, a.map);
    if (job.reduction)
        a.job.finish = assemble(&a, f, finish, a.finish);
    return host->elementwise(context, &a.job);
}

ag_status formula_store(ag_context *context, formula *f, matrices to, term value)
{
    ag_elementwise_job job = {.shape = {to.batch, to.rows, to.columns}, .output = to.operand};
    return run(context, f, job, term_cast(f, value, to.operand.dtype), 0);
}

static ag_scalar identity_of(ag_reduction reduction, ag_dtype dtype)
{
    if (reduction == AG_REDUCE_ADD || reduction == AG_REDUCE_MULTIPLY)
        return scalar_of(dtype, reduction == AG_REDUCE_MULTIPLY);
    bool is_least = reduction == AG_REDUCE_MAXIMUM;
    if (dtype == AG_I64)
        return (ag_scalar){{(uint64_t)(is_least ? INT64_MIN : INT64_MAX)}};
    double most = dtype == AG_I32 ? (double)INT32_MAX : INFINITY;
    return scalar_of(dtype, is_least ? -most - 1 : most);
}

ag_status formula_reduce(ag_context *context, formula *f, matrices to, ag_reduction reduction,
                         int64_t rows, int64_t columns, term value, term finish)
{
    bool keeps_rows = to.rows == rows;
    const int64_t *strides = to.operand.strides;
    ag_elementwise_job job = {
        .shape = {to.batch, rows, columns},
        .output = {to.operand.at, to.operand.dtype, {strides[0], keeps_rows ? strides[1] : 0}},
        .reduction = reduction,
        .reduced_ndim = keeps_rows ? 1 : 2,
        .identity = identity_of(reduction, type_of(f, value)),
    };
    return run(context, f, job, value, term_cast(f, finish, to.operand.dtype));
}
