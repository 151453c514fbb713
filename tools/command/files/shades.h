/* Turning the values of any real array into the samples of a picture. */
#ifndef FILES_SHADES_H
#define FILES_SHADES_H

#include "formats.h"

/* Gives uint8 or uint16 samples of the same shape, for the caller to free. Warns of what is clipped
 * or would hardly be seen, reports a failure, and returns an exit status. */
int shade(const host_array *array, const char *path, const write_options *options,
          host_array *samples);

#endif
