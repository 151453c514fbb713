/* What the driver and the cards mean for the choice of a toolkit and a compiler. */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include "plugins/common/library.h"

typedef struct driver_needs {
    int newest_toolkit; /* the major version of CUDA that the driver is made for */
    int oldest_card;    /* the lowest compute capability present: 75 for 7.5 */
    library libcuda;
    int card_count;
    _Atomic bool has_started;
} driver_needs;

/* Set by vendor_start. With no driver, the first two are INT_MAX. */
extern driver_needs installed_driver;

/* Whether anygpu has opened the card with this UUID. */
bool driver_has_opened(const uint8_t uuid[16]);

/* Fails with AG_ERR_UNSUPPORTED if a card admits no context beside the primary one. */
ag_status driver_check_second_context(void);

#endif
