/* What Level Zero has gained since API 1.4, the oldest headers that we build with. The names are
 * our own, so that they do not clash with newer headers. */
#ifndef LEVELZERO_NEWER_API_H
#define LEVELZERO_NEWER_API_H

#include <level_zero/ze_api.h>

#define API_WITH_HOST_SYNCHRONIZE ZE_MAKE_VERSION(1, 6)
typedef ze_result_t host_synchronize_fn(ze_command_list_handle_t list, uint64_t timeout);

#define API_WITH_IN_ORDER ZE_MAKE_VERSION(1, 7)
enum { QUEUE_FLAG_IN_ORDER = 2 };

#define API_WITH_INIT_DRIVERS ZE_MAKE_VERSION(1, 10)
enum { STRUCTURE_TYPE_INIT_DRIVERS = 0x20021, INIT_DRIVERS_GPU = 1 };
typedef struct init_drivers_desc {
    uint32_t stype;
    const void *pNext;
    uint32_t flags;
} init_drivers_desc;
typedef ze_result_t init_drivers_fn(uint32_t *count, ze_driver_handle_t *drivers,
                                    init_drivers_desc *desc);

#endif
