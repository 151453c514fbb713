/* Built as a library, and as a plugin that needs it under a name that no file has. */
#include <anygpu/plugin.h>

AG_API const ag_plugin *needed_table(void);

#ifdef IS_PLUGIN
const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *host)
{
    (void)abi_min, (void)abi_max, (void)host;
    return needed_table();
}
#else
const ag_plugin *needed_table(void)
{
    return NULL;
}
#endif
