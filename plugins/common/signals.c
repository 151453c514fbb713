#include "signals.h"

#include "core/shared/macros.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/single_threaded.h>

saved_signals signals_save(void)
{
    saved_signals saved = {.was_only_thread = __libc_single_threaded};
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &saved.actions[number]);
    sigaltstack(NULL, &saved.stack);

    /* LLVM's handler would swallow this one, so it waits until the program's is back. */
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &held, &saved.mask);
    return saved;
}

typedef struct load_order {
    const char *plugin, *other;
    bool has_met_plugin;
} load_order;

static int find_other_after_plugin(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    load_order *order = data;
    order->has_met_plugin |= strcmp(object->dlpi_name, order->plugin) == 0;
    return order->has_met_plugin && strcmp(object->dlpi_name, order->other) == 0;
}

/* A driver's code was loaded after this plugin, or is a compiler that the program has too. */
static bool is_drivers_handler(void (*handler)(int))
{
    static const char *const compilers[] = {"/libLLVM", "/libamd_comgr", "/libnvrtc",  "/libocloc",
                                            "/libigc",  "/libpocl",      "/libnvidia-"};
    void *address;
    memcpy(&address, &handler, sizeof address);
    Dl_info owner, plugin;
    if (!dladdr(address, &owner) || !dladdr(compilers, &plugin))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(compilers); i++)
        if (strstr(owner.dli_fname, compilers[i]))
            return true;
    return dl_iterate_phdr(find_other_after_plugin,
                           &(load_order){plugin.dli_fname, owner.dli_fname, false});
}

/* Another thread of the program may have set a handler meanwhile, and that one must stay. */
void signals_restore(const saved_signals *saved)
{
    for (int number = 1; number <= SIGSYS; number++) {
        const struct sigaction *before = &saved->actions[number];
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != before->sa_handler &&
            (saved->was_only_thread || is_drivers_handler(now.sa_handler)))
            sigaction(number, before, NULL);
    }
    sigaltstack(&saved->stack, NULL);
    pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
}
