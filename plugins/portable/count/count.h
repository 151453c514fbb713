/* The family that counts: its maths slot, which takes every job, and its generic modules. */
#ifndef PORTABLE_COUNT_H
#define PORTABLE_COUNT_H

#include "plugins/portable/fused/ends.h"

ag_status portable_count(ag_context *context, const ag_count_job *job);
ag_status count_modules(module_visitor *visitor);

extern const fusing_family count_fusing;

#endif
