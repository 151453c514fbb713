/* The methods behind portable_sort. */
#ifndef ARRAYS_SORT_H
#define ARRAYS_SORT_H

#include "modules.h"

/* The order of a type's values, for keys of which only the lowest `bits` are looked at. */
key_order order_for(ag_dtype dtype, int bits);

/* onesweep.c: for rows of more than a tile. */
bool can_sort_in_sweeps(const ag_device *device, const ag_sort_job *job);
ag_status sort_in_sweeps(ag_context *context, const ag_sort_job *job);

/* select.c: for a job with ranks. */
ag_status select_ranks(ag_context *context, const ag_sort_job *job);

#endif
