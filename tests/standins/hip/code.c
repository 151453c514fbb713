/* A code object describes its kernels in MessagePack maps whose keys are sorted, so finding keys
 * one after another reads all that is needed. */
#include "code.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_STRING_LENGTH = 0x1F, BYTE_NUMBER = 0xCC, SHORT_NUMBER = 0xCD, BYTE_STRING = 0xD9 };

typedef struct cursor {
    const unsigned char *at, *end;
} cursor;

static bool skip_past(cursor *c, const char *key)
{
    const unsigned char *found = memmem(c->at, c->end - c->at, key, strlen(key));
    if (found)
        c->at = found + strlen(key);
    return found != NULL;
}

static unsigned number_at(const cursor *c)
{
    return c->at[0] == SHORT_NUMBER  ? c->at[1] << 8 | c->at[2]
           : c->at[0] == BYTE_NUMBER ? c->at[1]
                                     : c->at[0];
}

static const char *string_at(const cursor *c, size_t *length)
{
    bool is_short = c->at[0] != BYTE_STRING;
    *length = is_short ? c->at[0] & SHORT_STRING_LENGTH : c->at[1];
    return (const char *)c->at + (is_short ? 1 : 2);
}

static bool is_for_device(cursor c, int device)
{
    if (!skip_past(&c, "amdhsa.target"))
        return false;
    size_t length;
    const char *text = string_at(&c, &length);
    char *found = text_of("%.*s:", (int)length, text);
    char *wanted = text_of("amdgcn-amd-amdhsa--%s:", device_target(device));
    bool matches = strncmp(found, wanted, strlen(wanted)) == 0 && !strstr(found, ":sramecc-") &&
                   !strstr(found, ":xnack+"); /* no device here runs with these */
    free(found);
    free(wanted);
    return matches;
}

outcome read_hip_code(struct module *m, const char *code, size_t bytes)
{
    cursor c = {(const unsigned char *)code, (const unsigned char *)code + bytes};
    if (!is_for_device(c, current_device()))
        return WRONG_TARGET;
    while (skip_past(&c, ".max_flat_workgroup_size")) {
        unsigned max_group_size = number_at(&c);
        if (!skip_past(&c, ".name"))
            return BAD_IMAGE;
        size_t length;
        const char *name = string_at(&c, &length);
        if (!skip_past(&c, ".wavefront_size") ||
            (int)number_at(&c) != wave_size_of(current_device()))
            return WRONG_TARGET;
        module_add_kernel(m, name, length, max_group_size);
    }
    return DONE;
}
