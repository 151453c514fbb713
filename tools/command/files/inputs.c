#include "inputs.h"

#include "streams.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool exists(const char *path)
{
    return strcmp(path, STANDARD_INPUT) == 0 || access(path, F_OK) == 0;
}

bool input_find(char *word, input_file *input)
{
    *input = (input_file){.path = word};
    if (exists(word))
        return true;
    for (char *colon = strchr(word, ':'); colon; colon = strchr(colon + 1, ':')) {
        *colon = '\0';
        if (exists(word) || format_find(word)) {
            input->part = colon + 1;
            return true;
        }
        *colon = ':';
    }
    return format_find(word);
}

typedef struct file_start {
    char text[20];
    size_t bytes;
} file_start;

/* Leaves the bytes to be read again. */
static int peek(FILE *file, const char *path, file_start *start)
{
    start->bytes = fread(start->text, 1, sizeof start->text, file);
    if (ferror(file))
        return command_failed("%s: %s", path, strerror(errno));
    for (size_t i = start->bytes; i-- > 0;)
        if (ungetc((unsigned char)start->text[i], file) == EOF)
            return format_out_of_memory(path);
    return EXIT_DONE;
}

/* Replaces a file in gzip's format with its contents, and gives the first bytes. */
static int unwrap(FILE **file, const char *path, const read_options *options, file_start *start)
{
    if (peek(*file, path, start) != EXIT_DONE)
        return EXIT_FAILED;
    if (start->bytes < 2 || memcmp(start->text, "\x1F\x8B", 2) != 0)
        return EXIT_DONE;
    if (stream_make_regular(file, path) != EXIT_DONE)
        return EXIT_FAILED;
    FILE *expanded = gzip_expand(*file, path, options);
    if (!expanded)
        return EXIT_FAILED;
    fclose(*file);
    *file = expanded;
    return peek(*file, path, start);
}

/* A signature counts for more than the extension. What has neither is a text table. */
static int read_stream(input_file *input, FILE **file, const char *path,
                       const read_options *options, host_array *array)
{
    file_start start;
    if (unwrap(file, path, options, &start) != EXIT_DONE)
        return EXIT_FAILED;
    const format *f = format_recognise(start.text, start.bytes);
    f = f ? f : format_find(path);
    input->format = f = f ? f : &csv_format;
    if (options->part && !f->has_parts)
        return command_failed("%s holds one array, so it has no part `%s`", path, options->part);
    if (f->needs_regular_file && stream_make_regular(file, path) != EXIT_DONE)
        return EXIT_FAILED;
    return f->read(*file, path, options, array);
}

/* An array in Fortran order is the transpose of one in C order. */
static ag_status upload(ag_queue *queue, const host_array *from, ag_array **array)
{
    int64_t shape[AG_MAX_DIMS];
    for (int d = 0; d < from->ndim; d++)
        shape[d] = from->shape[from->is_fortran ? from->ndim - 1 - d : d];
    ag_array *stored = NULL;
    ag_status status = ag_upload(queue, from->data, from->bytes, from->dtype, from->ndim, shape,
                                 from->is_fortran ? &stored : array);
    if (stored)
        status = ag_transpose(stored, 0, NULL, array);
    ag_array_release(stored);
    return status;
}

/* Decimal numbers are still of use on a device with no float64. */
static void fit_to_device(const ag_device *device, const char *path, host_array *array)
{
    bool is_wide = array->dtype == AG_F64 || array->dtype == AG_C128;
    if (!array->is_decimal || !is_wide || device->features & AG_FEATURE_FLOAT64)
        return;
    command_warn("%s is rounded to single precision, as %s has no float64", path, device->id);
    array->dtype = array->dtype == AG_F64 ? AG_F32 : AG_C64;
    array->bytes /= 2;
    for (size_t i = 0; i < array->bytes / sizeof(float); i++) {
        float narrow = (float)((double *)array->data)[i];
        memcpy((float *)array->data + i, &narrow, sizeof narrow);
    }
}

int input_load(input_file *input, read_options options, ag_queue *queue, ag_array **array)
{
    bool is_standard = strcmp(input->path, STANDARD_INPUT) == 0;
    const char *path = is_standard ? "standard input" : input->path;
    FILE *file = is_standard ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rbe");
    if (!file)
        return command_failed("%s: %s", path, strerror(errno));
    host_array contents = {0};
    options.part = input->part;
    int status = read_stream(input, &file, path, &options, &contents);
    fclose(file);
    if (status == EXIT_DONE)
        fit_to_device(ag_queue_device(queue), path, &contents);
    if (status == EXIT_DONE && upload(queue, &contents, array) != AG_OK)
        status = command_failed("%s: %s", path, ag_error_message());
    free(contents.data);
    return status;
}
