/* Threads that build modules while the program goes on. One starts when a module is due, and ends
 * when none is. No call depends on them: it either runs a generic kernel or builds its own. */
#ifndef RUNTIME_BACKGROUND_H
#define RUNTIME_BACKGROUND_H

#include "core/shared/portable_abi.h"

struct device;

/* Notes a call that ran without the module, in about so many seconds of the device's time. Work
 * that goes on repeating is built, the costliest first. */
void background_note_call(struct device *d, const module_recipe *recipe, double seconds);

/* Builds a module before all of those, since a call is about to need it. */
void background_build_now(struct device *d, const module_recipe *recipe);

/* A fork waits for the builds that have begun, so that the child inherits no compiler's locks. */
void background_before_fork(void);
void background_after_fork(bool in_child);

#endif
