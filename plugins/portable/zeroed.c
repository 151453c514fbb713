#include "zeroed.h"

ag_status zeroed_memory(ag_context *context, void **buffer)
{
    static char zeros[ZEROED_BYTES]; /* never written; a constant would take room in the file */
    portable_state *state = core->queue_state(context);
    if (!state->zeroed) {
        ag_scratch *fresh;
        TRY(host->scratch_acquire(context, sizeof zeros, &fresh));
        ag_status status =
            core->upload_static(context, &(ag_address){fresh->buffer, 0}, zeros, sizeof zeros);
        if (status != AG_OK) {
            host->scratch_release(context, fresh);
            return status;
        }
        state->zeroed = fresh;
    }
    *buffer = state->zeroed->buffer;
    return AG_OK;
}

void zeroed_trim(ag_context *context)
{
    portable_state *state = core->queue_state(context);
    host->scratch_release(context, state->zeroed);
    state->zeroed = NULL;
}

ag_status zeroed_check(ag_context *context, ag_status status)
{
    if (status != AG_OK)
        zeroed_trim(context);
    return status;
}
