/* Arrays in the host's memory, and the file formats that hold them. */
#ifndef FILES_FORMATS_H
#define FILES_FORMATS_H

#include "tools/command/command.h"

typedef struct host_array {
    ag_dtype dtype;
    int ndim;
    int64_t shape[AG_MAX_DIMS];
    bool is_fortran; /* the first axis varies fastest; only a format's `read` sets it */
    bool is_decimal; /* it came from text, so its precision is only a choice */
    void *data;      /* its owner frees it, after a failure too */
    size_t bytes;
} host_array;

/* How a text table is written; 0 for what is to be worked out. */
typedef struct table_style {
    char separator, decimal;
} table_style;

/* Both functions report a failure themselves, naming the path, and return an exit status. `write`
 * leaves errors of the stream to its caller, and is NULL for a format that is only read. */
typedef struct format {
    const char *extension;
    int (*read)(FILE *file, const char *path, table_style style, host_array *array);
    int (*write)(FILE *file, const char *path, const host_array *array);
} format;

extern const format npy_format, mtx_format, csv_format, tsv_format, txt_format, png_format;

/* By the path's extension, or NULL. */
const format *format_find(const char *path);

/* The extensions, for a message. */
const char *format_list(void);

/* Reports that, and returns the exit status. */
static inline int format_out_of_memory(const char *path)
{
    command_failed("%s: the host has too little memory for it", path);
    return EXIT_FAILED;
}

/* These too report their failures, and return an exit status. The path must have a format. */
int array_load(ag_queue *queue, const char *path, table_style style, ag_array **array);
int array_fetch(const ag_array *x, host_array *array);

typedef struct shape_string {
    char text[AG_MAX_DIMS * 22 + 4];
} shape_string;

/* As Python writes it. */
shape_string shape_as_text(const host_array *array);

#endif
