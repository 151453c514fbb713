/* Stands between the program and the slots that run a vendor's code at length. */
#ifndef COMMON_GUARDED_SLOTS_H
#define COMMON_GUARDED_SLOTS_H

#include <anygpu/plugin.h>

/* For ag_plugin_entry: a static copy of the plugin's one table. Its slots that start a driver,
 * compile or call a maths library get a large stack, and the first two kinds keep the program's
 * signals. */
const ag_plugin *guard_slots(const ag_plugin *table);

#endif
