/* What the driver and the cards mean for the choice of a toolkit. */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

typedef struct driver_needs {
    int newest_toolkit; /* the major version of CUDA that the driver is made for */
    int oldest_card;    /* the lowest compute capability present: 75 for 7.5 */
} driver_needs;

/* Set by vendor_start. With no driver, both are INT_MAX. */
extern driver_needs installed_driver;

#endif
