/* The file that ANYGPU_PROFILE names: a list of events in the Trace Event format, which Perfetto
 * opens. It is whole JSON after every write, so nothing is left to do at exit. */
#ifndef RUNTIME_PROFILE_FILE_H
#define RUNTIME_PROFILE_FILE_H

#include <anygpu/queue.h>

/* A track for a new queue, counting from 1; or 0 where no file is asked for. */
ag_status profile_file_add_track(const ag_device *device, int *track);

void profile_file_write(int track, const ag_step *step);

/* A child writes a file of its own. */
void profile_file_after_fork(void);

#endif
