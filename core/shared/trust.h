/* Whether another user could change where a path leads. Code is kept only where none can. */
#ifndef SHARED_TRUST_H
#define SHARED_TRUST_H

#include <stdbool.h>

enum { TRUST_EXPOSED = -1 };

/* Goes down a folder's path, and perhaps makes what is missing. Each folder and link on the way
 * must be this user's or root's, and a folder that others can write to must be sticky, as /tmp is.
 * Gives 0, an errno or TRUST_EXPOSED; `path` is then cut after the part at fault. */
int trust_folder(char *path, bool creates);

/* What such a failure says of that part. */
const char *trust_failure(int failure);

#endif
