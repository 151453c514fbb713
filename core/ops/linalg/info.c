/* Reporting a bad matrix, where the caller takes no `info`. */
#include "core/shared/text.h"
#include "routine.h"

#include <inttypes.h>
#include <stdlib.h>

static ag_status report(const char *name, lazy *info, int64_t position, int32_t status)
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
                    strcmp(name, "cholesky") == 0 || strcmp(name, "eigh(a, b)") == 0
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

static ag_status check_statuses(graph *g, const char *name, lazy *info)
{
    enum { FEW = 4096 }; /* these are quicker to fetch than to reduce */
    int64_t count = ag_array_size(info);
    bool has_failure = count > 0;
    TRY(graph_check_host(g, "checking for a bad matrix", "ask for `info`, with info=True in text"));
    if (count > FEW)
        TRY(fetch(g, reduce_or_zero(g, REDUCE_ANY, info, NULL), &has_failure, sizeof has_failure));
    if (!has_failure)
        return AG_OK;

    int32_t *fetched = malloc(count * sizeof *fetched);
    if (!fetched)
        return FAIL_NO_MEMORY();
    ag_status status = fetch(g, info, fetched, count * sizeof *fetched);
    for (int64_t i = 0; status == AG_OK && i < count; i++)
        if (fetched[i] != AG_INFO_OK)
            status = report(name, info, i, fetched[i]);
    free(fetched);
    return status;
}

ag_status deliver_checked(graph *g, const char *name, int count, delivery *deliveries)
{
    enum { MOST_DELIVERIES = 5 };
    const delivery *info = &deliveries[count - 1];
    if (!info->out && g->status == AG_OK) {
        lazy *wanted[MOST_DELIVERIES];
        for (int i = 0; i < count; i++)
            wanted[i] = deliveries[i].out || i == count - 1 ? deliveries[i].value : NULL;
        graph_keep_only(g, count, wanted);
        graph_check(g, check_statuses(g, name, info->value));
    }
    return deliver(g, count, deliveries);
}
