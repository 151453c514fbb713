/* The chains of calls by which this process has reached fault points. */
#ifndef FAULTS_PATHS_H
#define FAULTS_PATHS_H

#include <stdbool.h>

/* Both are about the caller's chain, but for the frames of the test's own program. */
void path_remember(void);
bool path_is_known(void);

#endif
