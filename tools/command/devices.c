/* anygpu devices */
#include "command.h"
#include "options.h"
#include "pci.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: anygpu devices [--json] [--device SELECTOR]\n"
    "Lists the selected devices, best first, with what serves each kind of work on them, and\n"
    "their packs and compilers. Then says how each plugin stands, and what any GPU that no plugin\n"
    "serves is missing.";

enum { MAX_UNSERVED = 64, MAX_PACKS = 256 };

static const char *const domains[] = {[AG_DOMAIN_ELEMENTWISE] = "elementwise",
                                      [AG_DOMAIN_MATMUL] = "matmul",
                                      [AG_DOMAIN_FFT] = "fft",
                                      [AG_DOMAIN_LINALG] = "linalg"};
static const char *const types[] = {
    [AG_DEVICE_GPU] = "gpu", [AG_DEVICE_CPU] = "cpu", [AG_DEVICE_ACCELERATOR] = "accelerator"};
static const char *const states[] = {[AG_PLUGIN_UNOPENED] = "unopened",
                                     [AG_PLUGIN_READY] = "ready",
                                     [AG_PLUGIN_NO_DEVICES] = "no devices",
                                     [AG_PLUGIN_FAILED] = "failed"};

typedef struct device_list {
    const ag_device **devices;
    size_t count;
} device_list;

typedef struct survey {
    device_list selected;
    ag_plugin_info *plugins;
    size_t plugin_count;
    unserved_gpu unserved[MAX_UNSERVED];
    size_t unserved_count;
} survey;

/* Leaves the list empty on failure. */
static ag_status list_devices(const char *selector, device_list *list)
{
    size_t count = 0;
    ag_status status = ag_devices(selector, NULL, 0, &count);
    list->devices = calloc(count + 1, sizeof *list->devices);
    if (status != AG_OK || !list->devices)
        return status != AG_OK ? status : AG_ERR_NO_MEMORY;
    return ag_devices(selector, list->devices, count, &list->count);
}

static bool list_plugins(survey *s)
{
    size_t count = 0;
    if (ag_plugin_count(&count) != AG_OK)
        return false;
    s->plugins = calloc(count + 1, sizeof *s->plugins);
    for (; s->plugins && s->plugin_count < count; s->plugin_count++) {
        ag_plugin_info *info = &s->plugins[s->plugin_count];
        info->size = sizeof *info;
        if (ag_plugin_describe(s->plugin_count, info) != AG_OK)
            return false;
    }
    return s->plugins;
}

/* Asks the plugins that are open for all their devices, so that a GPU that was only left out by a
 * selector is known to be served. No other plugin is opened. */
static void find_unserved(survey *s)
{
    char selector[1024] = "";
    for (size_t i = 0, used = 0; i < s->plugin_count && used < sizeof selector; i++)
        if (s->plugins[i].state == AG_PLUGIN_READY)
            used += snprintf(selector + used, sizeof selector - used, "%s%s", used ? "," : "",
                             s->plugins[i].name);
    device_list offered = {0};
    unsetenv("DEVICE_SELECTOR");
    if (!*selector || list_devices(selector, &offered) == AG_OK) {
        inventory known = {s->plugins, s->plugin_count, offered.devices, offered.count};
        s->unserved_count = pci_find_unserved("", &known, s->unserved, MAX_UNSERVED);
    }
    free(offered.devices);
}

/* NULL where nothing does; the library's message then says why. */
static const char *implementation(const ag_device *device, size_t domain)
{
    const char *name;
    return ag_device_implementation(device, (ag_domain)domain, &name) == AG_OK ? name : NULL;
}

/* NULL where there is none; the library's message then says why. */
static const char *compiler(const ag_device *device)
{
    const char *name;
    return ag_device_compiler(device, &name) == AG_OK ? name : NULL;
}

static size_t list_packs(const ag_device *device, const ag_pack **packs)
{
    size_t count = 0;
    ag_device_packs(device, packs, MAX_PACKS, &count);
    return count < MAX_PACKS ? count : MAX_PACKS;
}

static void print_row(const char *label, const char *name)
{
    command_show(stdout, "  %-12s %s%s\n", label,
                 name ? name : "none: ", name ? "" : ag_error_message());
}

/* 0 too where that cannot be told. */
static size_t count_stale(const ag_pack *pack)
{
    size_t count = 0;
    return ag_pack_count_stale(pack, &count) == AG_OK ? count : 0;
}

/* NULL if it can compute. */
static const char *obstacle(const ag_device *device)
{
    return ag_device_check(device) == AG_OK ? NULL : ag_error_message();
}

typedef struct uuid_text {
    char chars[sizeof "GPU-01234567-0123-0123-0123-0123456789ab"];
} uuid_text;

/* As nvidia-smi prints it; empty if it is not known. */
static uuid_text format_uuid(const ag_device *d)
{
    static const uint8_t unknown[sizeof d->uuid];
    uuid_text text = {""};
    if (memcmp(d->uuid, unknown, sizeof unknown) == 0)
        return text;
    for (size_t i = 0, used = 0; i < sizeof d->uuid; i++) {
        const char *before = i == 0 ? "GPU-" : i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "";
        used += snprintf(text.chars + used, sizeof text.chars - used, "%s%02x", before, d->uuid[i]);
    }
    return text;
}

static void print_packs(const ag_device *device)
{
    const ag_pack *packs[MAX_PACKS];
    size_t count = list_packs(device, packs);
    if (count == 0)
        print_row("packs", "none");
    for (size_t i = 0; i < count; i++) {
        const ag_pack *pack = packs[i];
        command_show(stdout, "  %-12s %s (%s, %zu modules", i ? "" : "packs", pack->path,
                     pack->recipe->target, pack->module_count);
        if (strcmp(pack->version, ag_version()) != 0)
            command_show(stdout, ", from anygpu %s", pack->version);
        puts(")");
        size_t stale = count_stale(pack);
        if (stale)
            command_show(stdout, "  %-12s stale: " STALE_PACK_ADVICE "\n", "", stale, pack->path);
    }
}

static void print_device(const ag_device *d)
{
    command_show(stdout, "%s  %s\n  %s%s", d->id, d->name,
                 d->features & AG_FEATURE_INTEGRATED ? "integrated " : "", types[d->type]);
    if (*d->target)
        command_show(stdout, ", %s", d->target);
    printf(", %" PRIu32 " compute units, %.1f GiB", d->compute_units,
           (double)d->memory_bytes / (1 << 30));
    if (!(d->features & AG_FEATURE_FLOAT64))
        printf(", no float64");
    if (*d->pci_address)
        command_show(stdout, ", PCI %s", d->pci_address);
    putchar('\n');
    uuid_text uuid = format_uuid(d);
    if (*uuid.chars && d->type != AG_DEVICE_CPU)
        print_row("uuid", uuid.chars);
    const char *why = obstacle(d);
    if (why)
        print_row("unusable", why);
    for (size_t domain = 0; domain < ARRAY_LENGTH(domains); domain++)
        print_row(domains[domain], implementation(d, domain));
    print_packs(d);
    print_row("compiler", compiler(d));
    putchar('\n');
}

static void print_text(const survey *s)
{
    for (size_t i = 0; i < s->selected.count; i++)
        print_device(s->selected.devices[i]);
    puts(s->plugin_count ? "Plugins" : "No plugin is installed.");
    for (const ag_plugin_info *p = s->plugins; p < s->plugins + s->plugin_count; p++)
        command_show(stdout, "  %-12s %s%s%s\n", p->name, states[p->state], *p->reason ? ": " : "",
                     p->reason);
    if (s->unserved_count)
        puts("\nGPUs that no plugin serves");
    for (const unserved_gpu *g = s->unserved; g < s->unserved + s->unserved_count; g++)
        command_show(stdout, "  %s (%s): %s\n", g->pci_address, g->vendor, g->advice);
}

/* `before` is the punctuation that leads up to the key. */
static void json_field(const char *before, const char *key, const char *text)
{
    printf("%s\"%s\": ", before, key);
    if (text)
        json_string(stdout, text);
    else
        fputs("null", stdout);
}

static const char *json_item(size_t index)
{
    return index ? ",\n  {" : "\n  {";
}

static void print_packs_json(const ag_device *device)
{
    const ag_pack *packs[MAX_PACKS];
    printf(", \"packs\": [");
    for (size_t i = 0, count = list_packs(device, packs); i < count; i++) {
        json_field(i ? ", {" : "{", "path", packs[i]->path);
        json_field(", ", "target", packs[i]->recipe->target);
        json_field(", ", "version", packs[i]->version);
        printf(", \"modules\": %zu, \"stale_modules\": %zu}", packs[i]->module_count,
               count_stale(packs[i]));
    }
    putchar(']');
}

static void print_device_json(const ag_device *d, size_t index)
{
    json_field(json_item(index), "id", d->id);
    json_field(", ", "name", d->name);
    json_field(", ", "type", types[d->type]);
    json_field(", ", "backend", d->backend);
    json_field(", ", "target", d->target);
    json_field(", ", "pci_address", *d->pci_address ? d->pci_address : NULL);
    uuid_text uuid = format_uuid(d);
    json_field(", ", "uuid", *uuid.chars ? uuid.chars : NULL);
    json_field(", ", "unusable", obstacle(d));
    printf(", \"integrated\": %s, \"float64\": %s, \"compute_units\": %" PRIu32
           ", \"memory_bytes\": %" PRIu64 ", \"max_buffer_bytes\": %" PRIu64,
           d->features & AG_FEATURE_INTEGRATED ? "true" : "false",
           d->features & AG_FEATURE_FLOAT64 ? "true" : "false", d->compute_units, d->memory_bytes,
           d->max_buffer_bytes);
    for (size_t domain = 0; domain < ARRAY_LENGTH(domains); domain++)
        json_field(domain ? ", " : ", \"implementations\": {", domains[domain],
                   implementation(d, domain));
    json_field("}, ", "compiler", compiler(d));
    print_packs_json(d);
    putchar('}');
}

static void print_json(const survey *s)
{
    printf("{\"devices\": [");
    for (size_t i = 0; i < s->selected.count; i++)
        print_device_json(s->selected.devices[i], i);
    printf("],\n \"plugins\": [");
    for (size_t i = 0; i < s->plugin_count; i++) {
        json_field(json_item(i), "name", s->plugins[i].name);
        json_field(", ", "status", states[s->plugins[i].state]);
        json_field(", ", "reason", s->plugins[i].reason);
        json_field(", ", "path", s->plugins[i].path);
        putchar('}');
    }
    printf("],\n \"unserved_gpus\": [");
    for (size_t i = 0; i < s->unserved_count; i++) {
        json_field(json_item(i), "pci_address", s->unserved[i].pci_address);
        json_field(", ", "vendor", s->unserved[i].vendor);
        json_field(", ", "advice", s->unserved[i].advice);
        putchar('}');
    }
    puts("]}");
}

static int report(const char *selector, bool json, survey *s)
{
    ag_status status = list_devices(selector, &s->selected);
    int exit_status = status == AG_OK ? EXIT_DONE : command_selector_failed(status);
    if (status != AG_OK && status != AG_ERR_NO_DEVICE)
        return exit_status;
    if (!list_plugins(s))
        return command_failed("the plugins cannot be listed: the host is out of memory");
    find_unserved(s);
    (json ? print_json : print_text)(s);
    return exit_status;
}

int devices_main(int argc, char **argv)
{
    const char *selector = NULL;
    bool json = false, wants_help = false;
    const command_option options[] = {
        DEVICE_OPTION(&selector), {"--json", .flag = &json}, {"--help", .flag = &wants_help}, {0}};
    if (command_parse(argc, argv, (command_syntax){.options = options}) != EXIT_DONE)
        return EXIT_USAGE;
    if (wants_help) {
        puts(help);
        return EXIT_DONE;
    }
    survey s = {0};
    int status = report(selector, json, &s);
    free(s.selected.devices);
    free(s.plugins);
    return status;
}
