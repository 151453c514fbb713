/* A plugin that forks as it is opened, as drivers do that run a helper program. It has no table. */
#include <anygpu/plugin.h>
#include <sys/wait.h>
#include <unistd.h>

const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *host)
{
    (void)abi_min, (void)abi_max, (void)host;
    pid_t helper = fork();
    if (helper == 0)
        _exit(0);
    waitpid(helper, NULL, 0);
    return NULL;
}
