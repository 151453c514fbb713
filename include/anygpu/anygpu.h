/* anygpu: NumPy's maths on whichever GPU is present, or on the CPU.
 *
 * Conventions that hold for every function:
 *
 * Errors.   A call that can fail returns an ag_status; ag_error_message() says why.
 * Results.  A parameter named `out` receives a result. Where *out is NULL it gets a new
 *           C-contiguous array, which the caller releases. Otherwise the result is written into
 *           *out, which may be a view or overlap an input, and must have the exact shape and a type
 *           that the result casts to within its kind. A NULL `out` skips the result. A failed
 *           call leaves *out as it was. Result parameters with other names are only written.
 * Options.  A struct that begins with its size, where zero is the default of every field and NULL
 *           the default of all. AG_OPTIONS builds one in place.
 * Reports.  A call named _describe or _get_native fills in a struct whose size the caller has set.
 * Order.    Work is enqueued before a call returns, and runs in order on its arrays' queue.
 * Threads.  Every call is thread-safe. */
#ifndef ANYGPU_H
#define ANYGPU_H

#include "array.h"
#include "base.h"
#include "create.h"
#include "device.h"
#include "elementwise.h"
#include "eval.h"
#include "fft.h"
#include "indexing.h"
#include "interop.h"
#include "kernel.h"
#include "linalg.h"
#include "precompile.h"
#include "products.h"
#include "queue.h"
#include "random.h"
#include "rearrange.h"
#include "recording.h"
#include "reduce.h"
#include "scan.h"
#include "sets.h"
#include "signals.h"
#include "sort.h"
#include "statistics.h"
#include "transfer.h"

#endif
