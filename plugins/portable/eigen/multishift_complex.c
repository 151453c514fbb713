/* The host's part of the QR iteration, for complex matrices. */
#define AG_USES_C128 1
#define ELEMENT c128
#define HOST_STEPS complex_host_steps
#include "multishift.h"
