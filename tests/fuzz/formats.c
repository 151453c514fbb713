/* Reads the input as a file with the extension EXTENSION, both from disk and from a pipe. The two
 * must agree, and what was read must be written and read back unchanged. */
#include "tools/command/files/formats.h"
#include "fuzz.h"
#include "tools/command/digits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A few entries can make a large matrix, which is slow to go through. */
enum { MAX_COMPARED_BYTES = 64 << 10 };

static const char name[] = "input" EXTENSION;

/* Closes the file, and checks what the reader prints. */
static bool read_file(FILE *file, const read_options *options, host_array *array)
{
    char *printed;
    size_t length;
    FILE *terminal = stderr;
    stderr = open_memstream(&printed, &length);
    EXPECT(file && stderr);
    *array = (host_array){0};
    bool is_read = format_find(name)->read(file, name, options, array) == EXIT_DONE;
    fclose(file);
    fclose(stderr);
    stderr = terminal;
    if (!is_read || length > 0) {
        expect_message(printed);
        EXPECT(strstr(printed, name) && length < 1000);
    }
    free(printed);
    return is_read;
}

static size_t element_count(const host_array *a)
{
    size_t count = 1;
    for (int d = 0; d < a->ndim; d++) {
        EXPECT(a->shape[d] >= 0);
        count *= a->shape[d];
    }
    EXPECT(a->data && a->bytes == count * ag_dtype_size(a->dtype));
    return count;
}

/* Text keeps neither a NaN's bits, nor the type of whole numbers that float64 holds. */
static void expect_same(const host_array *a, const host_array *b)
{
    size_t count = element_count(a);
    EXPECT(a->ndim == b->ndim && memcmp(a->shape, b->shape, a->ndim * sizeof *a->shape) == 0);
    if (a->dtype == b->dtype && memcmp(a->data, b->data, a->bytes) == 0)
        return;
    EXPECT(a->is_decimal && (a->dtype == AG_C128) == (b->dtype == AG_C128));
    for (size_t i = 0; i < count; i++)
        for (int part = 0; part <= (a->dtype == AG_C128); part++) {
            double x = element_part(a, (int64_t)i, part), y = element_part(b, (int64_t)i, part);
            EXPECT(x == y || (isnan(x) && isnan(y)));
        }
}

static void expect_round_trip(const host_array *array)
{
    char *written;
    size_t bytes;
    FILE *stream = open_memstream(&written, &bytes);
    EXPECT(stream &&
           format_find(name)->write(stream, name, &(write_options){0}, array) == EXIT_DONE);
    fclose(stream);
    host_array again;
    EXPECT(read_file(fmemopen(written, bytes, "r"), &(read_options){0}, &again));
    expect_same(array, &again);
    free(again.data);
    free(written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static const read_options choices[16] = {
        {.separator = ','},
        {.decimal = ','},
        {.separator = ';', .decimal = '.'},
        {.columns = "2-"},
        {.columns = "b,1"},
        {.columns = "a", .empty_rows = EMPTY_ROWS_NAN},
        {.has_header_lines = true, .empty_rows = EMPTY_ROWS_NAN},
        {.has_header_lines = true,
         .header_lines = 2,
         .footer_lines = 1,
         .empty_rows = EMPTY_ROWS_SKIP},
    };
    const read_options *options = &choices[bytes % ARRAY_LENGTH(choices)];
    host_array stored, piped;
    bool is_read = read_file(fopen(fuzz_file(data, bytes), "re"), options, &stored);
    /* Like a pipe, this stream has no size to ask for. */
    EXPECT(read_file(fmemopen((void *)data, bytes, "r"), options, &piped) == is_read);
    if (is_read && stored.bytes < MAX_COMPARED_BYTES)
        expect_same(&stored, &piped);
    if (is_read && format_find(name)->write)
        expect_round_trip(&stored);
    free(stored.data);
    free(piped.data);
    return 0;
}
