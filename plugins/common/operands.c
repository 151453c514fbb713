#include "operands.h"

#include <string.h>

ag_operand operand_contiguous(ag_address at, ag_dtype dtype, int ndim, const int64_t *shape)
{
    ag_operand operand = {.at = at, .dtype = dtype};
    for (int d = 0; d < ndim; d++)
        operand.strides[d] = shape_size(ndim - d - 1, shape + d + 1);
    return operand;
}

ag_status operand_scratch(ag_context *context, ag_dtype dtype, int ndim, const int64_t *shape,
                          ag_operand *operand, ag_scratch **scratch)
{
    uint64_t bytes = (uint64_t)shape_size(ndim, shape) * ag_type(dtype)->bytes;
    TRY(host->scratch_acquire(context, bytes, scratch));
    *operand = operand_contiguous((ag_address){(*scratch)->buffer, 0}, dtype, ndim, shape);
    return AG_OK;
}

/* Runs a program of at most one input and one scalar. */
static ag_status run(ag_context *context, int ndim, const int64_t *shape, const ag_operand *to,
                     const ag_operand *from, const ag_scalar *scalar, ag_program map)
{
    ag_elementwise_job job = {
        .size = sizeof job,
        .ndim = ndim,
        .output = *to,
        .inputs = from,
        .input_count = from != NULL,
        .scalars = scalar,
        .scalar_count = scalar != NULL,
        .map = map,
    };
    memcpy(job.shape, shape, ndim * sizeof *shape);
    return host->elementwise(context, &job);
}

ag_status operand_copy(ag_context *context, int ndim, const int64_t *shape, const ag_operand *to,
                       const ag_operand *from)
{
    const ag_node nodes[] = {{AG_OP_INPUT, from->dtype, {0}}, {AG_OP_CAST, to->dtype, {0}}};
    ag_program map = {nodes, to->dtype == from->dtype ? 1 : 2};
    return run(context, ndim, shape, to, from, NULL, map);
}

ag_status operand_scale(ag_context *context, ag_dtype dtype, int64_t count, ag_address to,
                        ag_address from, double factor)
{
    ag_dtype real = dtype == AG_F32 || dtype == AG_C64 ? AG_F32 : AG_F64;
    int64_t reals = dtype == real ? count : 2 * count;
    ag_scalar scalar = {{0}};
    if (real == AG_F32)
        scalar.f32[0] = (float)factor;
    else
        scalar.f64[0] = factor;

    const ag_node nodes[] = {
        {AG_OP_INPUT, real, {0}},
        {AG_OP_SCALAR, real, {0}},
        {AG_OP_MULTIPLY, real, {0, 1}},
    };
    ag_operand output = {to, real, {1}}, input = {from, real, {1}};
    return run(context, 1, &reals, &output, &input, &scalar, (ag_program){nodes, 3});
}

ag_status operand_zero(ag_context *context, int ndim, const int64_t *shape, const ag_operand *to)
{
    const ag_node node = {AG_OP_SCALAR, to->dtype, {0}};
    const ag_scalar zero = {{0}};
    return run(context, ndim, shape, to, NULL, &zero, (ag_program){&node, 1});
}
