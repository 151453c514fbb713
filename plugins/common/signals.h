/* Keeps the program's signals its own. Drivers and compilers, LLVM above all, install handlers for
 * the whole process as they load, start or compile. */
#ifndef COMMON_SIGNALS_H
#define COMMON_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

typedef struct saved_signals {
    struct sigaction actions[SIGSYS + 1]; /* the standard signals */
    sigset_t mask;
    stack_t stack;
    bool was_only_thread;
} saved_signals;

saved_signals signals_save(void);
void signals_restore(const saved_signals *saved);

/* When the enclosing block ends, undoes what a driver has done to the handlers, and to this
 * thread's mask and alternate stack. Takes some 70 system calls, so it is not for every job. */
#define KEEP_SIGNALS()                                                                             \
    __attribute__((cleanup(signals_restore))) const saved_signals kept_signals = signals_save()

#endif
