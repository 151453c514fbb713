/* Plays the core, so that a test can call a plugin's slots. */
#include "slots.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

const ag_plugin *plugin;
ag_device info;
void *device, *queue;
const char *disabled_library;

static _Thread_local char message[4096], logged[4096];

const char *slot_message(void)
{
    return message;
}

const char *last_log(void)
{
    return logged;
}

static ag_status keep_message(ag_status status, const char *text)
{
    snprintf(message, sizeof message, "%s", text);
    return status;
}

static void keep_log(ag_log_level level, const char *text)
{
    (void)level;
    snprintf(logged, sizeof logged, "%s", text);
}

static bool is_disabled(const char *library, bool is_maths)
{
    (void)is_maths;
    char list[256], word[64];
    snprintf(list, sizeof list, ",%s,", disabled_library ? disabled_library : "");
    snprintf(word, sizeof word, ",%s,", library);
    return strstr(list, word) != NULL;
}

void load_plugin(void)
{
    static const ag_host host = {
        .size = sizeof host,
        .fail = keep_message,
        .error_message = slot_message,
        .log = keep_log,
        .is_disabled = is_disabled,
    };
    void *library = dlopen(getenv("TESTED_PLUGIN"), RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    ag_plugin_entry_fn *entry = (ag_plugin_entry_fn *)dlsym(library, "ag_plugin_entry");
    ck_assert_ptr_nonnull(entry);
    plugin = entry(AG_PLUGIN_ABI, AG_PLUGIN_ABI, &host);
    ck_assert_ptr_nonnull(plugin);
}

void open_device(void)
{
    uint32_t count;
    load_plugin();
    assert_slot(plugin->device_count(&count));
    ck_assert_uint_eq(count, 1);
    assert_slot(plugin->device_describe(0, &info));
    assert_slot(plugin->device_open(0, &device));
    assert_slot(plugin->queue_open(device, &queue));
}

void *build_kernel(const char *source)
{
    ag_binary binary;
    void *module, *kernel;
    assert_slot(plugin->compile(info.target, source, &binary));
    assert_slot(plugin->module_load(device, binary.data, binary.bytes, &module));
    binary.release(binary.data);
    assert_slot(plugin->kernel_get(device, module, "test", &kernel));
    return kernel;
}

ag_status launch_on(void *on_queue, void *kernel, void *buffer, uint64_t number)
{
    const ag_argument arguments[] = {
        {AG_ARGUMENT_BUFFER, sizeof buffer, &buffer},
        {AG_ARGUMENT_VALUE, sizeof number, &number},
    };
    ag_launch launch = {sizeof launch, {1, 1, 1}, {GROUP_SIZE, 1, 1}, arguments, 2};
    return plugin->launch(on_queue, kernel, &launch);
}
