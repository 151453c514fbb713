#include "profile.h"

#include "profile_file.h"
#include "queue.h"
#include "timer.h"
#include "trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_UNREPORTED = 512 };

typedef struct timed_step {
    time_mark start, end;
    bool has_start; /* else it starts where the one before it ends */
    uint64_t bytes;
    char description[TRACE_STEP_BYTES], implementation[96];
} timed_step;

typedef struct profile {
    ag_queue_options options; /* with the caller's functions */
    int track;                /* in the file, or 0 */

    time_mark start; /* of the running step */
    bool has_start, has_work;

    time_mark reported; /* the last mark whose time is known... */
    double seconds;     /* ...and that time, or 0 before the first */

    int count;
    timed_step steps[MOST_UNREPORTED];
} profile;

/* A timer's precision falls with the span, so each mark is measured from the one before it. */
static void advance_to(ag_queue *queue, time_mark mark)
{
    profile *p = queue->profile;
    double span = 0;
    if (p->seconds == 0) {
        p->seconds = mark.seconds;
    } else {
        p->seconds += marks_apart(queue, p->reported, mark, &span) == AG_OK ? span : 0;
        mark_free(queue, p->reported);
    }
    p->reported = mark;
}

void profile_report(ag_queue *queue)
{
    profile *p = queue->profile;
    for (const timed_step *s = p->steps; s < p->steps + p->count; s++) {
        if (s->has_start)
            advance_to(queue, s->start);
        double start = p->seconds;
        advance_to(queue, s->end);
        const ag_step step = {sizeof step, s->description,     s->implementation,
                              start,       p->seconds - start, s->bytes};
        if (p->options.profile)
            p->options.profile(p->options.profile_data, &step);
        if (p->track)
            profile_file_write(p->track, &step);
    }
    p->count = 0;
}

static void drop_start(ag_queue *queue)
{
    profile *p = queue->profile;
    if (p->has_start)
        mark_free(queue, p->start);
    p->has_start = false;
}

/* A step whose time cannot be marked is left out: profiling never fails a call. */
static void add_step(ag_queue *queue, const char *description, const char *implementation)
{
    profile *p = queue->profile;
    if (p->count == MOST_UNREPORTED)
        profile_report(queue);
    timed_step *s = &p->steps[p->count];
    if (mark_time(queue, &s->end) != AG_OK)
        return;
    s->start = p->start;
    s->has_start = p->has_start;
    s->bytes = 0;
    snprintf(s->description, sizeof s->description, "%s", description);
    snprintf(s->implementation, sizeof s->implementation, "%s", implementation);
    p->has_start = false;
    p->count++;
}

static void listen(void *data, const char *step, const char *implementation)
{
    ag_queue *queue = data;
    const ag_queue_options *options = &queue->profile->options;
    add_step(queue, step, implementation);
    if (options->trace)
        options->trace(options->trace_data, step, implementation);
}

void profile_begin(ag_queue *queue)
{
    profile *p = queue->profile;
    drop_start(queue);
    p->has_start = mark_time(queue, &p->start) == AG_OK;
    p->has_work = false;
}

void profile_note_work(ag_queue *queue, bool is_kernel)
{
    profile *p = queue->profile;
    if (is_kernel && p->has_start && !p->has_work)
        profile_begin(queue);
    p->has_work = true;
}

void profile_end(ag_queue *queue, uint64_t bytes)
{
    profile *p = queue->profile;
    if (!p->has_start && p->count > 0)
        p->steps[p->count - 1].bytes = bytes;
    drop_start(queue);
}

void profile_end_transfer(ag_queue *queue, const char *direction, uint64_t bytes)
{
    char description[TRACE_STEP_BYTES];
    snprintf(description, sizeof description, "%s %" PRIu64 " bytes", direction, bytes);
    add_step(queue, description, queue->context.info->backend);
    profile_end(queue, bytes);
}

ag_status profile_open(ag_queue *queue, const ag_queue_options *options)
{
    int track = 0;
    if (!queue->device->kernels.recorder)
        TRY(profile_file_add_track(queue->context.info, &track));
    if (!track && !options->profile)
        return AG_OK;
    if (!(queue->profile = calloc(1, sizeof *queue->profile)))
        return FAIL_NO_MEMORY();
    queue->profile->options = *options;
    queue->profile->track = track;
    queue->trace = listen;
    queue->trace_data = queue;
    return AG_OK;
}

void profile_close(ag_queue *queue)
{
    profile_report(queue);
    drop_start(queue);
    if (queue->profile->seconds != 0)
        mark_free(queue, queue->profile->reported);
    free(queue->profile);
    queue->profile = NULL;
}

void profile_after_fork(ag_queue *queue)
{
    queue->profile->count = 0;
}
