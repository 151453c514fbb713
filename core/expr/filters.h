/* Running `ifft(fft(a) * h)` as one call. */
#ifndef EXPR_FILTERS_H
#define EXPR_FILTERS_H

#include "script.h"

/* Finds such expressions in a script that is being finished, and gives them functions that do so.
 */
void filters_join(script *s);

#endif
