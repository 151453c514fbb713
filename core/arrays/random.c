/* Random arrays: checks the arguments, and makes the job. */
#include "arrays.h"
#include "core/runtime/generator.h"

/* Sets the job's seed, stream and offset: the caller's, or else the next of the queue's generator.
 * Options too short to hold `seeded` have no other way to ask for zeros, so they count as given. */
static ag_status choose_stream(ag_queue *queue, const ag_random_options *options,
                               ag_random_job *job, bool *is_given)
{
    ag_random_options chosen;
    TRY(options_read(options, &chosen, sizeof chosen));
    job->seed = chosen.seed;
    job->stream = chosen.stream;
    job->offset = chosen.offset;
    *is_given = chosen.seed || chosen.stream || chosen.offset || chosen.seeded ||
                (options && chosen.size == offsetof(ag_random_options, seeded));
    return *is_given ? AG_OK : generator_next(queue, &job->seed, &job->stream);
}

static ag_status draw(ag_queue *queue, ag_random_job job, int ndim, const int64_t *shape,
                      const ag_random_options *options, ag_array **out)
{
    bool is_given;
    TRY(shape_check(ndim, shape, job.dtype));
    TRY(choose_stream(queue, options, &job, &is_given));
    job.count = shape_size(ndim, shape);
    if (job.count > 0 && job.offset > UINT64_MAX - (job.count - 1))
        return FAIL(AG_ERR_ARGUMENT, "a stream ends after 2^64 elements: lower the offset");

    graph g;
    graph_begin(&g, queue);
    return deliver_one(&g, lazy_draw(&g, &job, is_given, ndim, shape), out);
}

static ag_status draw_reals(ag_queue *queue, ag_distribution distribution, ag_dtype dtype, int ndim,
                            const int64_t *shape, const ag_random_options *options, ag_array **out)
{
    REQUIRE(queue);
    dtype = dtype ? dtype : dtype_on_device(queue->context.info, AG_F64);
    TRY(dtype_check(queue->context.info, dtype));
    if (ag_type(dtype)->kind != 'f')
        return FAIL(AG_ERR_TYPE, "these random numbers have a real floating type, not %s",
                    ag_type(dtype)->name);
    const ag_random_job job = {.distribution = distribution, .dtype = dtype};
    return draw(queue, job, ndim, shape, options, out);
}

ag_status ag_random_uniform(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                            const ag_random_options *options, ag_array **out)
{
    return draw_reals(queue, AG_DISTRIBUTION_UNIFORM, dtype, ndim, shape, options, out);
}

ag_status ag_random_normal(ag_queue *queue, ag_dtype dtype, int ndim, const int64_t *shape,
                           const ag_random_options *options, ag_array **out)
{
    return draw_reals(queue, AG_DISTRIBUTION_NORMAL, dtype, ndim, shape, options, out);
}

__extension__ typedef __int128 bound;

static ag_status read_bound(const ag_number *number, bound *value)
{
    if (!number)
        return AG_OK;
    TRY(number_check(number));
    if (!number_is_whole(number))
        return FAIL(AG_ERR_TYPE, "the bounds of random integers must be integers");
    *value = number->kind == AG_NUMBER_UINT   ? (bound)(uint64_t)number->integer
             : number->kind == AG_NUMBER_BOOL ? number->integer != 0
                                              : number->integer;
    return AG_OK;
}

ag_status ag_random_integers(ag_queue *queue, const ag_number *low, const ag_number *high,
                             ag_dtype dtype, int ndim, const int64_t *shape,
                             const ag_random_options *options, ag_array **out)
{
    REQUIRE(queue);
    dtype = dtype ? dtype : AG_I64;
    TRY(dtype_check(queue->context.info, dtype));
    const ag_type_info *type = ag_type(dtype);
    if (dtype_is_inexact(dtype))
        return FAIL(AG_ERR_TYPE, "random integers cannot be %s", type->name);
    bound end = (bound)1 << (dtype == AG_BOOL ? 1 : 8 * type->bytes - (type->kind == 'i'));
    bound from = 0, to = end;
    TRY(read_bound(low, &from));
    TRY(read_bound(high, &to));
    if (from >= to)
        return FAIL(AG_ERR_ARGUMENT, "random integers need `low` to be less than `high`");
    if (from < (type->kind == 'i' ? -end : 0) || to > end)
        return FAIL(AG_ERR_ARGUMENT, "`low` and `high` go beyond the values of %s", type->name);
    const ag_random_job job = {.distribution = AG_DISTRIBUTION_INTEGERS,
                               .dtype = dtype,
                               .low = (uint64_t)from,
                               .span = (uint64_t)(to - from - 1)};
    return draw(queue, job, ndim, shape, options, out);
}
