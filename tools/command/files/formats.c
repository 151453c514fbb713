#include "formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const format *const formats[] = {&npy_format, &npz_format, &csv_format,
                                        &tsv_format, &txt_format, &dat_format,
                                        &mtx_format, &png_format, &wav_format};

static const char gzip_extension[] = ".gz";

static bool ends_with(const char *text, size_t length, const char *end)
{
    return length >= strlen(end) && strncasecmp(text + length - strlen(end), end, strlen(end)) == 0;
}

bool path_is_gzip(const char *path)
{
    return ends_with(path, strlen(path), gzip_extension);
}

const format *format_find(const char *path)
{
    size_t length = strlen(path) - (path_is_gzip(path) ? strlen(gzip_extension) : 0);
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
        if (ends_with(path, length, formats[i]->extension))
            return formats[i];
    return NULL;
}

const format *format_recognise(const char *start, size_t bytes)
{
    static const struct {
        const char *text;
        const format *format;
    } signatures[] = {
        {"\x93NUMPY", &npy_format},
        {"PK\3\4", &npz_format},
        {"\x89PNG", &png_format},
        {"RIFF", &wav_format},
        {"RIFX", &wav_format},
        {"RF64", &wav_format},
        {"%MatrixMarket", &mtx_format},
        {"%%MatrixMarket", &mtx_format},
        {"\xEF\xBB\xBF%%MatrixMarket", &mtx_format},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(signatures); i++) {
        size_t length = strlen(signatures[i].text);
        if (bytes >= length && memcmp(start, signatures[i].text, length) == 0)
            return signatures[i].format;
    }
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
