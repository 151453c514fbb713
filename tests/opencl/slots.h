/* Tests that call a plugin's slots with no core between, for any plugin that takes OpenCL C. The
 * plugin is the file that TESTED_PLUGIN names. */
#ifndef TESTS_OPENCL_SLOTS_H
#define TESTS_OPENCL_SLOTS_H

#include "tests/support/support.h"

#include <anygpu/plugin.h>

/* Set by load_plugin, and the rest by open_device. */
extern const ag_plugin *plugin;
extern ag_device info;
extern void *device, *queue;

/* The library that the host says is disabled, or a comma list of them, or NULL. */
extern const char *disabled_library;

/* The message of this thread's last failure, and the last line logged. */
const char *slot_message(void);
const char *last_log(void);

#define assert_slot(call) ck_assert_msg((call) == AG_OK, "%s: %s", #call, slot_message())
#define assert_slot_fails(call, status, words)                                                     \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        ck_assert_msg(strstr(slot_message(), words), "\"%s\" lacks \"%s\"", slot_message(),        \
                      words);                                                                      \
    } while (0)

void load_plugin(void);
/* Loads the plugin, and opens its first device and a queue. */
void open_device(void);

/* The kernel named `test` in this source. */
void *build_kernel(const char *source);

/* Launches one group of GROUP_SIZE, for a kernel that takes a buffer and a 64-bit number. */
enum { GROUP_SIZE = 64 };
ag_status launch_on(void *on_queue, void *kernel, void *buffer, uint64_t number);

/* Adds what every such plugin must pass. oclgrind cannot run the second kind. */
void add_slot_tests(TCase *tests);
void add_threaded_slot_tests(TCase *tests);

#endif
