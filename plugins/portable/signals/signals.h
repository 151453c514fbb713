/* The family's maths slots, and its generic modules. Only the filter may decline a job. */
#ifndef PORTABLE_SIGNALS_H
#define PORTABLE_SIGNALS_H

#include "core/shared/portable_abi.h"

ag_status portable_dct(ag_context *context, const ag_dct_job *job);
ag_status portable_convolve(ag_context *context, const ag_convolve_job *job);
ag_status portable_filter(ag_context *context, const ag_filter_job *job);

ag_status signals_modules(module_visitor *visitor);

#endif
