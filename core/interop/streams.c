/* Queues around a caller's stream, and the streams behind ours. */
#include "core/loader/devices.h"
#include "core/runtime/queue.h"

#include <stdlib.h>
#include <string.h>

/* A device in a context of the caller's. No buffer, event or kernel crosses between contexts, so to
 * the rest of the core it is another device. Never freed. */
typedef struct guest_device {
    device device;
    struct guest_device *next;
} guest_device;

static guest_device *guests; /* guarded by the loader's lock, which a fork takes too */

static void lose_guests(void)
{
    for (guest_device *guest = guests; guest; guest = guest->next)
        guest->device.lost_in_fork = true;
}

static ag_status find_or_add_guest(const device *home, void *handle, device **found)
{
    guest_device *guest = guests;
    while (guest && (guest->device.plugin != home->plugin || guest->device.handle != handle))
        guest = guest->next;
    if (!guest) {
        guest = calloc(1, sizeof *guest);
        if (!guest || (!guests && pthread_atfork(NULL, NULL, lose_guests) != 0)) {
            free(guest);
            return FAIL_NO_MEMORY();
        }
        guest->device.info = home->info;
        guest->device.plugin = home->plugin;
        guest->device.index = home->index;
        guest->device.is_open = true;
        guest->device.handle = handle;
        guest->next = guests;
        guests = guest;
    }
    *found = &guest->device;
    return device_check_fork(*found);
}

static ag_status find_plugin(const char *backend, const plugin **found)
{
    if (!backend)
        return FAIL(AG_ERR_ARGUMENT, "say whose the stream is: set `backend`, to \"cuda\", say");
    device *any;
    TRY(devices_best(backend, &any));
    if (strcmp(any->info.backend, backend) != 0)
        return FAIL(AG_ERR_ARGUMENT, "'%s' is a selector, and not a back end's name such as '%s'",
                    backend, any->info.backend);
    if (!any->plugin->slots.queue_locate || !any->plugin->slots.queue_wrap)
        return FAIL(AG_ERR_UNSUPPORTED, "%s.so cannot wrap a stream", backend);
    *found = any->plugin;
    return device_check_fork(any);
}

static ag_status open_device_of(const ag_native_queue *native, device **opened)
{
    const plugin *p;
    uint32_t index = 0;
    void *guest_handle = NULL;
    TRY(find_plugin(native->backend, &p));
    TRY(p->slots.queue_locate(native, &index, &guest_handle));
    if (index >= p->device_count)
        return FAIL(AG_ERR_DEVICE, "%s.so finds the stream on a device that it lacks", p->name);
    ag_status status = devices_best(p->devices[index].id, opened);
    if (status != AG_OK)
        return FAIL(status, "the stream is on %s, but %s", p->devices[index].id,
                    ag_error_message());
    if (!guest_handle)
        return device_open(*opened);
    plugin_list *list;
    TRY(plugins_enter(&list));
    return plugins_leave(find_or_add_guest(*opened, guest_handle, opened));
}

ag_status ag_queue_wrap(const ag_native_queue *native, const ag_queue_options *options,
                        ag_queue **queue)
{
    REQUIRE(native);
    REQUIRE(queue);
    ag_native_queue given;
    ag_queue_options chosen;
    TRY(options_read(native, &given, sizeof given));
    TRY(queue_read_options(options, &chosen));
    if (chosen.selector)
        return FAIL(AG_ERR_ARGUMENT, "the stream decides the device, so give no selector");
    device *d;
    TRY(open_device_of(&given, &d));
    return queue_open_on(d, &chosen, &given, queue);
}

ag_status ag_queue_get_native(ag_queue *queue, ag_native_queue *native)
{
    REQUIRE(queue);
    REQUIRE(native);
    const device *d = queue->device;
    if (!queue->slots->queue_native)
        return FAIL(AG_ERR_UNSUPPORTED, "%s.so gives out no native queue", d->info.backend);
    ag_native_queue now = {sizeof now, d->info.backend, .index = (int32_t)d->index};
    TRY(queue_check_unrecorded(queue, "work on a native queue", "use ag_kernel_launch"));
    TRY(ag_queue_flush(queue));
    TRY(queue_enter(queue));
    TRY(queue_leave(queue, queue->slots->queue_native(queue->context.queue, &now)));
    return report_write(native, &now, sizeof now);
}
