#include "results.h"

ag_status results_begin(call *c, int count, int info, results *r)
{
    bool has_info = false;
    if (info)
        TRY(arg_bool(c, info, &has_info));
    *r = (results){.count = count + has_info};
    for (int i = 0; i < count; i++)
        r->outs[i] = r->count == 1 ? c->out : &r->arrays[i];
    r->info = has_info ? &r->arrays[count] : NULL;
    return AG_OK;
}

ag_status results_pack(call *c, results *r, ag_status status)
{
    sequence *tuple = NULL;
    if (status == AG_OK)
        status = sequence_new(c->heap, r->count, &tuple);
    for (int i = 0; i < r->count; i++) {
        if (status == AG_OK)
            status = value_adopt(c->heap, r->arrays[i], &tuple->items[i]);
        else
            ag_array_release(r->arrays[i]);
    }
    return status == AG_OK ? sequence_seal(tuple, VALUE_TUPLE, &c->result) : status;
}

ag_status results_end(call *c, results *r, ag_status status)
{
    return r->count == 1 ? status : results_pack(c, r, status);
}
