/* levelzero.so: Intel GPUs. No Intel library has a C API, so all maths is the portable kernels'. */
#include "levelzero.h"
#include "plugins/common/guarded_slots.h"

const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *offered)
{
    static const ag_plugin plugin = {
        .size = sizeof plugin,
        .abi = AG_PLUGIN_ABI,
        .device_count = device_count,
        .device_describe = device_describe,
        .device_open = device_open,
        .queue_open = queue_open,
        .queue_close = queue_close,
        .queue_wait = queue_wait,
        .event_record = event_record,
        .event_query = event_query,
        .event_wait = event_wait,
        .event_free = event_free,
        .queue_wait_event = queue_wait_event,
        .buffer_alloc = buffer_alloc,
        .buffer_free = buffer_free,
        .pinned_alloc = pinned_alloc,
        .pinned_free = pinned_free,
        .upload = upload,
        .download = download,
        .copy = copy,
        .compiler_version = compiler_version,
        .compile = compile,
        .module_load = module_load,
        .kernel_get = kernel_get,
        .launch = kernel_launch,
        .target_describe = target_describe,
        .target_fit = target_fit,
        .target_names = target_names,
        .queue_locate = queue_locate,
        .queue_wrap = queue_wrap,
        .queue_native = queue_native,
        .buffer_native = buffer_native,
        .buffer_wrap = buffer_wrap,
        .buffer_unwrap = buffer_unwrap,
        .event_record_timed = event_record_timed,
        .event_elapsed = event_elapsed,
        .capture_begin = capture_begin,
        .capture_end = capture_end,
        .graph_launch = graph_launch,
        .graph_free = graph_free,
    };
    return host_agree(abi_min, abi_max, offered) ? guard_slots(&plugin) : NULL;
}
