#include "subject.h"

#include "tools/command/command.h"

#include <string.h>

int choose_device(const char *selector, const ag_device **device)
{
    ag_queue *queue = NULL;
    ag_status status = ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = selector), &queue);
    if (status != AG_OK)
        return command_selector_failed(status);
    *device = ag_queue_device(queue);
    ag_queue_release(queue);
    return EXIT_DONE;
}

void print_device(const ag_device *device, bool json)
{
    static const char *const domains[] = {"elementwise", "matmul", "fft", "linalg"};
    if (json) {
        printf("{\"id\": ");
        json_string(stdout, device->id);
        printf(", \"name\": ");
        json_string(stdout, device->name);
    } else {
        command_show(stdout, "%s, %s", device->id, device->name);
    }
    for (ag_domain domain = 0; domain < ARRAY_LENGTH(domains); domain++) {
        const char *name = "unknown";
        ag_device_implementation(device, domain, &name);
        printf(json ? ", \"%s\": " : "; %s: ", domains[domain]);
        if (json)
            json_string(stdout, name);
        else
            command_show(stdout, "%s", name);
    }
    if (json)
        putchar('}');
}

bool starts_with_name(const char *names, const char *name)
{
    return strcspn(names, ",") == strlen(name) && strncmp(names, name, strlen(name)) == 0;
}

const char *next_name(const char *names)
{
    const char *comma = strchr(names, ',');
    return comma ? comma + 1 : NULL;
}
