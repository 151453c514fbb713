/* Recordings: calls that are checked and planned once, and then replayed at almost no cost to the
 * host. A replay gives the same bits as making the calls again on the same arrays. */
#ifndef ANYGPU_RECORDING_H
#define ANYGPU_RECORDING_H

#include "base.h"

AG_BEGIN_DECLS

typedef struct ag_recording ag_recording;

/* From now on the queue's calls, from any thread, are checked and noted, and nothing runs. Numbers
 * and uploaded values are noted as they are, so one that is to change belongs in an array. A call
 * that waits, or reads data on the host, fails with AG_ERR_UNSUPPORTED. */
AG_API ag_status ag_record_begin(ag_queue *queue);

/* Ends the recording, even if it fails. A NULL `recording` discards it. Arrays that the calls made
 * have no value until the first replay. */
AG_API ag_status ag_record_end(ag_queue *queue, ag_recording **recording);

/* Enqueues the calls `count` times. Draws that name no seed give new numbers each time. */
AG_API ag_status ag_replay(ag_recording *recording, int64_t count);

/* A recording holds its queue, its arrays and its temporaries. This waits for its replays. NULL is
 * ignored. */
AG_API void ag_recording_release(ag_recording *recording);

AG_END_DECLS

#endif
