/* Stands between anygpu and the C library, by rewriting the tables through which anygpu's objects
 * call it. So the product needs no hooks, drivers are untouched, and a sanitizer sees every call.
 */
#ifndef FAULTS_HOOKS_H
#define FAULTS_HOOKS_H

#include <link.h>
#include <stdbool.h>

/* A list of these ends with one that has no symbol. */
typedef struct hook {
    const char *symbol;
    void (*function)(void);
} hook;

/* clang-format off */
#define HOOK(symbol, function) {#symbol, (void (*)(void))(function)}
/* clang-format on */

/* In the core and each plugin, even those that are opened later. */
void hook_anygpu(const hook *hooks);

/* For the calls that the C library makes to its own replaceable functions. */
void hook_c_library(const hook *hooks);

bool is_anygpu(const struct dl_phdr_info *object);
bool is_c_library(const struct dl_phdr_info *object);

/* From a hook of the C library: where anygpu called it, or NULL if someone else did. */
const void *call_from_anygpu(void);

/* "malloc from cpu.so+0x1234", for addr2line. Valid until the thread's next call. */
const char *describe_call(const char *function, const void *return_address);

#endif
