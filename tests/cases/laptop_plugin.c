/* The mock plugin, with 32 GiB in an integrated GPU and 12 in any other. */
#define MOCK_NAME "laptop"
#include <anygpu/plugin.h>

#define ag_plugin_entry mock_entry
static ag_plugin_entry_fn mock_entry;
#include "tests/core/mocks/mock_plugin.c" /* NOLINT(bugprone-suspicious-include): extends it */
#undef ag_plugin_entry

static ag_status describe_with_memory(uint32_t index, ag_device *info)
{
    TRY(device_describe(index, info));
    info->memory_bytes = (uint64_t)(info->features & AG_FEATURE_INTEGRATED ? 32 : 12) << 30;
    return AG_OK;
}

const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *offered)
{
    static ag_plugin table;
    table = *mock_entry(abi_min, abi_max, offered);
    table.device_describe = describe_with_memory;
    return &table;
}
