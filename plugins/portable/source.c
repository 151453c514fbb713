#include "source.h"

#include "launch.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough for most modules. The C library would map fresh pages for more, which are slow to touch.
 */
enum { FIRST_CAPACITY = 124 << 10 };

/* Makes room for more text and its end. */
static bool reserve(source *s, size_t bytes)
{
    if (s->text && s->length + bytes >= s->capacity) {
        s->capacity = 2 * (s->length + bytes);
        char *grown = realloc(s->text, s->capacity);
        if (!grown)
            free(s->text);
        s->text = grown;
    }
    return s->text != NULL;
}

static void append(source *s, const char *text, size_t bytes)
{
    if (!reserve(s, bytes))
        return;
    memcpy(s->text + s->length, text, bytes);
    s->length += bytes;
}

void source_printf(source *s, const char *format, ...)
{
    for (size_t bytes = 0; reserve(s, bytes);) {
        va_list args;
        va_start(args, format);
        int needed = vsnprintf(s->text + s->length, s->capacity - s->length, format, args);
        va_end(args);
        bytes = needed > 0 ? needed : 0;
        if (s->length + bytes < s->capacity) {
            s->length += bytes;
            return;
        }
    }
}

static void include_file(source *s, const char *name, size_t name_length)
{
    const kernel_file *file = kernel_files;
    while (file->name &&
           (strlen(file->name) != name_length || memcmp(file->name, name, name_length) != 0))
        file++;
    if (!file->name) {
        s->missing_file = name;
        return;
    }

    static const char directive[] = "#include \"";
    const char *rest = file->text, *line;
    while ((line = strstr(rest, directive))) {
        const char *path = line + strlen(directive), *close = strchr(path, '"');
        const char *slash = memrchr(path, '/', close - path);
        const char *base = slash ? slash + 1 : path;
        append(s, rest, line - rest);
        include_file(s, base, close - base);
        rest = strchr(close, '\n') + 1;
    }
    append(s, rest, strlen(rest));
}

void source_include(source *s, const char *name)
{
    include_file(s, name, strlen(name));
}

void source_open(source *s, const ag_device *device)
{
    static const char *const dialects[] = {
        [AG_DIALECT_HOST] = "HOST",
        [AG_DIALECT_HIP] = "HIP",
        [AG_DIALECT_OPENCL] = "OPENCL",
    };
    *s = (source){.text = malloc(FIRST_CAPACITY), .capacity = FIRST_CAPACITY};
    if (device->dialect == AG_DIALECT_CUDA)
        source_include(s, "nvidia.h");
    else
        source_printf(s, "#define AG_ON_%s 1\n", dialects[device->dialect]);
    source_printf(s, "#define AG_SUBGROUP_SIZE %u\n", subgroup_size(device));
}

#define TYPE_MACRO(ID, ...) [AG_##ID] = "AG_USES_" #ID,
static const char *const type_macros[] = {AG_TYPES(TYPE_MACRO)};
#undef TYPE_MACRO

void source_use_types(source *s, const ag_device *device, type_set types)
{
    for (; types; types &= types - 1)
        source_printf(s, "#define %s 1\n", type_macros[__builtin_ctz(types)]);
    source_include(s, "dialect.h");
    if (device->dialect == AG_DIALECT_HOST)
        source_include(s, "host_exports.h");
}

void source_begin(source *s, const ag_device *device, type_set types)
{
    source_open(s, device);
    source_use_types(s, device, types);
}

type_set source_types(const char *text)
{
    const char *dialect = strstr(text, "#define AG_DIALECT_H");
    type_set types = 0;
    for (ag_dtype dtype = AG_BOOL; dialect && dtype <= AG_C128; dtype++) {
        char line[32];
        int bytes = snprintf(line, sizeof line, "#define %s 1\n", type_macros[dtype]);
        types |= memmem(text, dialect - text, line, bytes) ? TYPE_BIT(dtype) : 0;
    }
    return types;
}

void source_keep_types(source *s, type_set types)
{
    if (types & (TYPE_BIT(AG_F16) | TYPE_BIT(AG_BF16) | TYPE_BIT(AG_C64)))
        types |= TYPE_BIT(AG_F32);
    if (types & TYPE_BIT(AG_C128))
        types |= TYPE_BIT(AG_F64);
    for (ag_dtype dtype = AG_BOOL; dtype <= AG_C128; dtype++)
        if (!(types & TYPE_BIT(dtype)))
            source_printf(s, "#undef %s\n", type_macros[dtype]);
}

ag_status source_finish(source *s, char **text)
{
    if (s->text && !s->missing_file) {
        s->text[s->length] = '\0';
        *text = s->text;
        return AG_OK;
    }
    free(s->text);
    if (s->missing_file)
        return FAIL(AG_ERR_COMPILE, "portable.so lacks the kernel file %.*s",
                    (int)strcspn(s->missing_file, "\""), s->missing_file);
    return FAIL_NO_MEMORY();
}
