/* Macros for all the C in this tree. */
#ifndef SHARED_MACROS_H
#define SHARED_MACROS_H

#include <anygpu/base.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Returns a failure, or AG_DECLINED, to the caller. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        ag_status tried = (call);                                                                  \
        if (tried != AG_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

#endif
