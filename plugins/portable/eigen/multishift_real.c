/* The host's part of the QR iteration, for real matrices. */
#define AG_USES_F64 1
#define ELEMENT f64
#define HOST_STEPS real_host_steps
#include "multishift.h"
