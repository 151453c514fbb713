#include "explain.h"

#include "command.h"

#include <math.h>
#include <sys/param.h>

void explain_step(void *data, const ag_step *step)
{
    explainer *e = data;
    double speed = step->seconds > 0 ? (double)step->bytes / step->seconds : 0;
    if (e->is_timing_copies)
        e->copy_speed = fmax(e->copy_speed, speed);
    if (!e->device)
        return;
    char share[32] = "";
    if (e->copy_speed > 0)
        snprintf(share, sizeof share, ", %.0f%%", 100 * speed / e->copy_speed);
    command_show(stderr, "%s [%s] %s (%.3g ms%s)\n", e->device->id, step->implementation,
                 step->description, 1e3 * step->seconds, share);
}

/* Of an array that is larger than the device's caches. The first copy may be slow to start. */
static void time_copies(explainer *e, ag_queue *queue)
{
    enum { COPIES = 3 };
    const ag_device *device = ag_queue_device(queue);
    uint64_t most_bytes = (device->type == AG_DEVICE_CPU ? 64 : 256) << 20;
    int64_t count = (int64_t)(MIN(most_bytes, device->max_buffer_bytes / 8) / sizeof(float));
    ag_array *from = NULL, *to = NULL;
    ag_status status = ag_ones(queue, AG_F32, AG_SHAPE(count), &from);
    ag_queue_wait(queue);
    e->is_timing_copies = true;
    for (int i = 0; i < COPIES && status == AG_OK; i++)
        status = ag_copy(from, &to);
    ag_queue_wait(queue);
    e->is_timing_copies = false;
    ag_array_release(from);
    ag_array_release(to);
}

void explain_begin(explainer *e, ag_queue *queue)
{
    time_copies(e, queue);
    e->device = ag_queue_device(queue);
    command_show(stderr, "%s is %s", e->device->id, e->device->name);
    if (e->copy_speed > 0)
        fprintf(stderr, ", where a copy moves %.0f GB/s", e->copy_speed / 1e9);
    fputc('\n', stderr);
}
