/* Sharing streams and buffers with other people's GPU code. */
#ifndef ANYGPU_INTEROP_H
#define ANYGPU_INTEROP_H

#include "base.h"

#endif
