/* Reading a text file whole, as UTF-8. */
#ifndef FILES_DECODE_H
#define FILES_DECODE_H

#include "formats.h"

/* Gives text that ends in its only zero byte, for the caller to free, after a failure too. Only a
 * byte-order mark tells of another encoding. Reports a failure, and returns an exit status. */
int read_text(FILE *file, const char *path, char **text);

#endif
