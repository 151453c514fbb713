/* Building a module's source from the embedded kernel files and generated lines. */
#ifndef PORTABLE_SOURCE_H
#define PORTABLE_SOURCE_H

#include "plugins/common/host.h"

#include <stdio.h>

typedef struct kernel_file {
    const char *name; /* without its folder */
    const char *text;
} kernel_file;

/* Made by the build, and ended by a NULL name. */
extern const kernel_file kernel_files[];

/* Collects text; a failure on the way shows in source_finish. */
typedef struct source {
    char *text; /* NULL once memory has run out */
    size_t length, capacity;
    const char *missing_file;
} source;

/* A set of types, with a bit for each ag_dtype. */
typedef uint32_t type_set;
#define TYPE_BIT(dtype) ((type_set)1 << (dtype))

/* Starts with the device's AG_ON_ macro and AG_SUBGROUP_SIZE alone. */
void source_open(source *s, const ag_device *device);

/* Starts with dialect.h, for the device's dialect and the types that the module names. */
void source_begin(source *s, const ag_device *device, type_set types);

/* What source_begin adds after source_open. */
void source_use_types(source *s, const ag_device *device, type_set types);

/* The types that a finished module was begun with. */
type_set source_types(const char *text);

/* Undefines the AG_USES_ macros but for these types, and those that scalar.h adds for them. */
void source_keep_types(source *s, type_set types);

/* Do not print floats: their form follows the caller's locale. */
void source_printf(source *s, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds a kernel file, replacing each line `#include "folder/name"` with the file of that name. */
void source_include(source *s, const char *name);

/* Hands over the text, for the caller to free. */
ag_status source_finish(source *s, char **text);

#endif
