/* The family's maths slots, which take every job, and its generic modules. */
#ifndef PORTABLE_ARRAYS_H
#define PORTABLE_ARRAYS_H

#include "plugins/portable/fused/ends.h"

ag_status portable_scan(ag_context *context, const ag_scan_job *job);
ag_status portable_sort(ag_context *context, const ag_sort_job *job);
ag_status portable_search(ag_context *context, const ag_search_job *job);
ag_status portable_gather(ag_context *context, const ag_gather_job *job);
ag_status portable_scatter(ag_context *context, const ag_scatter_job *job);
ag_status portable_compact(ag_context *context, const ag_compact_job *job);
ag_status portable_random(ag_context *context, const ag_random_job *job);

extern const fusing_family scan_fusing;

ag_status arrays_modules(module_visitor *visitor);

#endif
