/* The end of a linear algebra call: reporting a bad matrix, and storing several results. */
#include "core/ops/result.h"
#include "core/runtime/text.h"
#include "routine.h"

#include <anygpu/transfer.h>
#include <inttypes.h>
#include <stdlib.h>

static ag_status report(const char *name, const lazy *info, int64_t position, int32_t status)
{
    char which[AG_MAX_DIMS * 22 + 32] = "the matrix";
    if (info->ndim > 0) {
        int64_t strides[AG_MAX_DIMS];
        shape_contiguous_strides(info->ndim, info->shape, strides);
        which[0] = '\0';
        for (int d = 0; d < info->ndim; d++)
            text_append(which, sizeof which, "%s%" PRId64, d ? ", " : "matrix [",
                        position / strides[d] % info->shape[d]);
        text_append(which, sizeof which, "]");
    }
    char cause[96] = "";
    if (status > 0)
        text_append(cause, sizeof cause,
                    strcmp(name, "cholesky") == 0
                        ? "is not positive definite: its leading minor of order %d is not"
                        : "is singular: its pivot number %d is zero",
                    status);
    else
        text_append(cause, sizeof cause, "%s",
                    status == AG_INFO_NOT_FINITE  ? "holds NaN or Inf"
                    : status == AG_INFO_BAD_PIVOT ? "has a pivot that is not one of its rows"
                                                  : "made an iteration fail to converge");
    return FAIL(AG_ERR_LINALG, "in %s, %s %s%s", name, which, cause,
                info->ndim ? "; ask for `info` to get the other results" : "");
}

ag_status info_check(graph *g, const char *name, lazy *info)
{
    enum { FEW = 4096 }; /* these are quicker to fetch than to reduce */
    const ag_array *statuses = lazy_computed(g, info);
    if (!statuses)
        return g->status;
    int64_t count = ag_array_size(statuses);
    bool has_failure = count > 0;
    if (count > FEW) {
        const ag_array *any = lazy_computed(g, reduced(g, REDUCE_ANY, info, NULL));
        TRY(any ? ag_download(any, &has_failure, sizeof has_failure) : g->status);
    }
    if (!has_failure)
        return AG_OK;

    int32_t *fetched = malloc(count * sizeof *fetched);
    if (!fetched)
        return FAIL_NO_MEMORY();
    ag_status status = ag_download(statuses, fetched, count * sizeof *fetched);
    for (int64_t i = 0; status == AG_OK && i < count; i++)
        if (fetched[i] != AG_INFO_OK)
            status = report(name, info, i, fetched[i]);
    free(fetched);
    return status;
}

/* An array that this call made, laid out as a new result is, can be handed over as it stands. */
static bool is_ready(const lazy *x)
{
    return x->op == AG_OP_INPUT && x->owned && x->owned->block && array_is_contiguous(x->owned);
}

enum { MAX_DELIVERIES = 5 };

/* Where one result goes into the caller's array and there are others, that array may be an input
 * of theirs: so all are computed first. */
static ag_status store_all(graph *g, int count, const delivery *deliveries, ag_array **made)
{
    TRY(g->status);
    for (const delivery *d = deliveries; d < deliveries + count; d++)
        if (d->out)
            TRY(result_check(d->out, g->queue, d->value->dtype, d->value->ndim, d->value->shape));
    for (int i = 0; i < count; i++) {
        const delivery *d = &deliveries[i];
        if (!d->out || (*d->out && count == 1))
            continue;
        if (!lazy_computed(g, d->value))
            return g->status;
        if (!*d->out)
            TRY(is_ready(d->value) ? array_share(d->value->owned, &made[i])
                                   : lazy_store(g, d->value, &made[i]));
    }
    for (const delivery *d = deliveries; d < deliveries + count; d++)
        if (d->out && *d->out)
            TRY(lazy_store(g, d->value, d->out));
    return AG_OK;
}

ag_status deliver(graph *g, int count, const delivery *deliveries)
{
    ag_array *made[MAX_DELIVERIES] = {0};
    ag_status status = store_all(g, count, deliveries, made);
    for (int i = 0; i < count; i++) {
        if (status == AG_OK && made[i] && !*deliveries[i].out)
            *deliveries[i].out = made[i];
        else
            ag_array_release(made[i]);
    }
    return graph_end(g, status);
}

ag_status deliver_checked(graph *g, const char *name, int count, const delivery *deliveries)
{
    const delivery *info = &deliveries[count - 1];
    if (!info->out)
        graph_check(g, info_check(g, name, info->value));
    return deliver(g, count, deliveries);
}
