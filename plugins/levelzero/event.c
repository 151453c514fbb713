/* A device's events, which are recycled. */
#include "levelzero.h"

#include <stdlib.h>

enum { EVENTS_IN_POOL = 64 };

/* Needs the event lock. */
static ag_status create_handle(levelzero_device *device, ze_event_handle_t *handle)
{
    if (device->event_pool_room == 0) {
        ze_event_pool_desc_t pool = {
            .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
            .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
            .count = EVENTS_IN_POOL,
        };
        TRY(ZE_CALL(EventPoolCreate, device->context, &pool, 1, &device->handle,
                    &device->event_pool));
        device->event_pool_room = EVENTS_IN_POOL;
    }
    ze_event_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
        .index = --device->event_pool_room,
        .signal = ZE_EVENT_SCOPE_FLAG_HOST, /* flushes the caches that the host cannot see */
        .wait = ZE_EVENT_SCOPE_FLAG_HOST,
    };
    return ZE_CALL(EventCreate, device->event_pool, &desc, handle);
}

/* Needs the event lock. */
static ag_status add_spare(levelzero_device *device)
{
    levelzero_event *event = calloc(1, sizeof *event);
    if (!event)
        return FAIL_NO_MEMORY();
    ag_status status = create_handle(device, &event->handle);
    if (status == AG_OK)
        device->spare_events = event;
    else
        free(event);
    return status;
}

ag_status event_acquire(levelzero_device *device, levelzero_event **event)
{
    pthread_mutex_lock(&device->event_lock);
    ag_status status = device->spare_events ? AG_OK : add_spare(device);
    if (status == AG_OK) {
        *event = device->spare_events;
        device->spare_events = (*event)->next;
        (*event)->next = NULL;
        atomic_store(&(*event)->references, 1);
    }
    pthread_mutex_unlock(&device->event_lock);
    return status;
}

void event_free(void *device, void *event)
{
    levelzero_device *d = device;
    levelzero_event *e = event;
    if (atomic_fetch_sub(&e->references, 1) > 1)
        return;
    if (ze.EventHostReset(e->handle) != ZE_RESULT_SUCCESS) {
        ze.EventDestroy(e->handle);
        if (e->ticks)
            pinned_free(d, e->ticks);
        free(e);
        return;
    }
    pthread_mutex_lock(&d->event_lock);
    e->next = d->spare_events;
    d->spare_events = e;
    pthread_mutex_unlock(&d->event_lock);
}

/* On a lost device an event stays not ready for ever. Only a wait looks for the cause. */
ag_status event_query(void *device, void *event, bool *done)
{
    ze_result_t result = ze.EventQueryStatus(((levelzero_event *)event)->handle);
    *done = result == ZE_RESULT_SUCCESS;
    if (result != ZE_RESULT_NOT_READY)
        return levelzero_status(result, "zeEventQueryStatus");
    if (ze.DeviceGetStatus(((levelzero_device *)device)->handle) == ZE_RESULT_ERROR_DEVICE_LOST)
        return levelzero_status(ZE_RESULT_ERROR_DEVICE_LOST, "zeDeviceGetStatus");
    return AG_OK;
}

ag_status event_wait(void *device, void *event)
{
    (void)device;
    return ZE_CALL(EventHostSynchronize, ((levelzero_event *)event)->handle, UINT64_MAX);
}

/* The timer wraps, so a span of over half its period counts as negative. */
ag_status event_elapsed(void *device, void *from, void *to, double *seconds)
{
    const levelzero_device *d = device;
    unsigned spare_bits = d->tick_bits > 0 && d->tick_bits < 64 ? 64 - d->tick_bits : 0;
    uint64_t ticks = *((levelzero_event *)to)->ticks - *((levelzero_event *)from)->ticks;
    *seconds =
        (double)((int64_t)(ticks << spare_bits) >> spare_bits) * (double)d->tick_nanoseconds * 1e-9;
    return AG_OK;
}
