/* Arrays in the host's memory, and the file formats that hold them. */
#ifndef FILES_FORMATS_H
#define FILES_FORMATS_H

#include "tools/command/command.h"

typedef struct host_array {
    ag_dtype dtype;
    int ndim;
    int64_t shape[AG_MAX_DIMS];
    bool is_fortran; /* the first axis varies fastest; only a format's `read` sets it */
    bool is_decimal; /* its precision is only a choice, as for numbers that came from text */
    void *data;      /* its owner frees it, after a failure too */
    size_t bytes;
    const char *name; /* in an archive that is being written */
} host_array;

typedef enum empty_rows { EMPTY_ROWS_UNKNOWN, EMPTY_ROWS_SKIP, EMPTY_ROWS_NAN } empty_rows;

/* Zero leaves each to be worked out, or to its default. */
typedef struct read_options {
    const char *name;      /* that the array will have in the expression */
    const char *part;      /* from FILE:PART: an archive's array, or a table's columns */
    int64_t expansion_mib; /* to which any compressed file may expand */

    /* Of text tables. */
    const char *columns;
    int64_t header_lines, footer_lines;
    bool has_header_lines, has_footer_lines;
    char separator, decimal;
    empty_rows empty_rows;
} read_options;

typedef struct write_options {
    int white;      /* the greatest sample of the pictures among the inputs, or 0 for none */
    bool stretches; /* a picture goes from black at its least value to white at its greatest */
} write_options;

/* The functions report a failure themselves, naming the path, and return an exit status. The
 * writers leave errors of the stream to their caller. A format has at most one of them. */
typedef struct format {
    const char *extension;
    int (*read)(FILE *file, const char *path, const read_options *options, host_array *array);
    int (*write)(FILE *file, const char *path, const write_options *options,
                 const host_array *array);
    int (*write_archive)(FILE *file, const char *path, const host_array *arrays, int count);
    bool needs_regular_file; /* `read` seeks, or asks for the size */
    bool has_parts;          /* `read` heeds the option `part` */
    char separator;          /* that a text table is written with; 0 for other formats */
} format;

extern const format npy_format, npz_format, mtx_format, png_format, wav_format;
extern const format csv_format, tsv_format, txt_format, dat_format;

/* By the path's extension, before any .gz; or NULL. */
const format *format_find(const char *path);

/* By the signature among a file's first bytes; or NULL. */
const format *format_recognise(const char *start, size_t bytes);

bool path_is_gzip(const char *path);

/* The extensions, for a message. */
const char *format_list(void);

/* Reports that, and returns the exit status. */
static inline int format_out_of_memory(const char *path)
{
    command_failed("%s: the host has too little memory for it", path);
    return EXIT_FAILED;
}

/* Downloads x. Reports a failure, and returns an exit status. */
int array_fetch(const ag_array *x, host_array *array);

typedef struct shape_string {
    char text[AG_MAX_DIMS * 22 + 4];
} shape_string;

/* As Python writes it. */
shape_string shape_as_text(const host_array *array);

#endif
