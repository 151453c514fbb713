/* Choosing a format, and moving arrays between files and a device. */
#include "formats.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const format *const formats[] = {&npy_format, &csv_format, &tsv_format,
                                        &txt_format, &mtx_format, &png_format};

const format *format_find(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < ARRAY_LENGTH(formats); i++)
        if (strcasecmp(extension, formats[i]->extension) == 0)
            return formats[i];
    return NULL;
}

const char *format_list(void)
{
    static char list[128];
    for (size_t i = 0, used = 0; i < ARRAY_LENGTH(formats); i++)
        used +=
            snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", formats[i]->extension);
    return list;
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

int array_load(ag_queue *queue, const char *path, table_style style, ag_array **array)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return command_failed("%s: %s", path, strerror(errno));
    host_array contents = {0};
    int status = format_find(path)->read(file, path, style, &contents);
    fclose(file);
    if (status == EXIT_DONE)
        fit_to_device(ag_queue_device(queue), path, &contents);
    if (status == EXIT_DONE && upload(queue, &contents, array) != AG_OK)
        status = command_failed("%s: %s", path, ag_error_message());
    free(contents.data);
    return status;
}

int array_fetch(const ag_array *x, host_array *array)
{
    *array = (host_array){.dtype = ag_array_dtype(x), .ndim = ag_array_ndim(x)};
    memcpy(array->shape, ag_array_shape(x), array->ndim * sizeof *array->shape);
    array->bytes = ag_array_size(x) * ag_dtype_size(array->dtype);
    array->data = malloc(array->bytes + 1);
    if (!array->data)
        return command_failed("the host has no memory for a result of %zu bytes", array->bytes);
    if (ag_download(x, array->data, array->bytes) != AG_OK)
        return command_failed("%s", ag_error_message());
    return EXIT_DONE;
}

shape_string shape_as_text(const host_array *array)
{
    shape_string s = {"("};
    size_t used = 1;
    for (int d = 0; d < array->ndim; d++)
        used += snprintf(s.text + used, sizeof s.text - used, "%s%" PRId64, d ? ", " : "",
                         array->shape[d]);
    snprintf(s.text + used, sizeof s.text - used, "%s", array->ndim == 1 ? ",)" : ")");
    return s;
}
