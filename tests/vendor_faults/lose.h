/* Loses a queue's device, as its driver would tell of that. Each back end has a file for it. */
#ifndef VENDOR_FAULTS_LOSE_H
#define VENDOR_FAULTS_LOSE_H

#include <anygpu/anygpu.h>

void lose_device(ag_queue *queue);

#endif
