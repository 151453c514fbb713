/* A GPU of an H100's size that has no memory and runs nothing, so that large shapes cost nothing.
 * It counts its launches and copies. */
#define MOCK_NAME "hollow"
#include <anygpu/plugin.h>

#define ag_plugin_entry mock_entry
static ag_plugin_entry_fn mock_entry;
#include "tests/core/mocks/mock_plugin.c"
#undef ag_plugin_entry

AG_API int hollow_launches;

static ag_status hollow_device_describe(uint32_t index, ag_device *info)
{
    TRY(device_describe(index, info));
    strcpy(info->target, "sm_90");
    info->vendor_id = 0x10de;
    info->features = AG_FEATURE_FLOAT64 | AG_FEATURE_ROUNDED_DIVIDE_SQRT | AG_FEATURE_SUBNORMALS;
    info->memory_bytes = info->max_buffer_bytes = (uint64_t)80 << 30;
    info->compute_units = 132;
    info->max_group_size = 1024;
    info->local_memory_bytes = 48 << 10;
    info->max_argument_bytes = 4096;
    return AG_OK;
}

static ag_status hollow_buffer_alloc(void *device, uint64_t bytes, void **buffer)
{
    (void)bytes;
    return buffer_alloc(device, 0, buffer);
}

static ag_status hollow_upload(void *queue, const ag_address *to, const void *from, size_t bytes,
                               bool blocking)
{
    (void)queue, (void)to, (void)from, (void)bytes, (void)blocking;
    return AG_OK;
}

static ag_status hollow_download(void *queue, void *to, const ag_address *from, size_t bytes)
{
    (void)queue, (void)from;
    memset(to, 0, bytes);
    return AG_OK;
}

static ag_status hollow_copy(void *queue, const ag_address *to, const ag_address *from,
                             uint64_t bytes)
{
    (void)queue, (void)to, (void)from, (void)bytes;
    hollow_launches++;
    return AG_OK;
}

static ag_status hollow_launch(void *queue, void *kernel, const ag_launch *work)
{
    (void)queue, (void)kernel, (void)work;
    hollow_launches++;
    return AG_OK;
}

const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *offered)
{
    static ag_plugin table;
    table = *mock_entry(abi_min, abi_max, offered);
    table.device_describe = hollow_device_describe;
    table.buffer_alloc = hollow_buffer_alloc;
    table.upload = hollow_upload;
    table.download = hollow_download;
    table.copy = hollow_copy;
    table.launch = hollow_launch;
    return &table;
}
