/* NumPy's .npy files: a magic string, a version, a length, a Python dict, and the elements. */
#include "npy.h"

#include "growing.h"

#include <anygpu/jobs.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

static const char magic[] = "\x93NUMPY";
static const char native_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

enum { MAGIC_BYTES = sizeof magic - 1, MAX_HEADER_BYTES = 1 << 20, HEADER_ALIGNMENT = 64 };

typedef struct reader {
    FILE *file;
    const char *path;
    host_array *array;
    const char *at; /* in the header */
    bool swaps_bytes;
} reader;

static int read_bytes(const reader *r, void *to, size_t bytes, const char *part)
{
    if (fread(to, 1, bytes, r->file) == bytes)
        return EXIT_DONE;
    if (ferror(r->file))
        return command_failed("%s: %s", r->path, strerror(errno));
    return command_failed("%s is truncated: it ends within its %s", r->path, part);
}

/* Ends them with a zero byte. The caller frees *data, after a failure too. */
static int read_claimed_bytes(const reader *r, size_t bytes, const char *part, void **data)
{
    enum { BLOCK_BYTES = 64 << 10 };
    growing g = {0};
    do {
        size_t done = g.capacity;
        if (!growing_reserve(&g, MIN(done + BLOCK_BYTES, bytes), bytes))
            return format_out_of_memory(r->path);
        *data = g.data;
        if (read_bytes(r, (char *)g.data + done, g.capacity - done, part) != EXIT_DONE)
            return EXIT_FAILED;
    } while (g.capacity < bytes);
    ((char *)g.data)[bytes] = '\0';
    return EXIT_DONE;
}

static int damaged(const reader *r, const char *wanted)
{
    return command_failed("%s has a damaged header: expected %s", r->path, wanted);
}

/* Passes white space, and the text if it comes next. */
static bool take(reader *r, const char *text)
{
    while (isspace((unsigned char)*r->at))
        r->at++;
    bool found = strncmp(r->at, text, strlen(text)) == 0;
    r->at += found ? strlen(text) : 0;
    return found;
}

typedef struct word {
    char text[32];
} word;

static bool take_string(reader *r, word *string)
{
    take(r, "u"); /* from Python 2 */
    const char *end = *r->at == '\'' || *r->at == '"' ? strchr(r->at + 1, *r->at) : NULL;
    if (!end)
        return false;
    snprintf(string->text, sizeof string->text, "%.*s", (int)(end - r->at - 1), r->at + 1);
    for (char *c = string->text; *c; c++)
        *c = isprint((unsigned char)*c) ? *c : '?';
    r->at = end + 1;
    return true;
}

static const char *describe_kind(char kind)
{
    switch (kind) {
    case 'O':
        return "pickled Python objects";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates or durations";
    case 'V':
        return "raw bytes";
    case 'f':
    case 'c':
        return "floats of extended precision";
    default:
        return "elements of an unknown type";
    }
}

static int parse_descr(reader *r)
{
    word descr;
    if (take(r, "[") || take(r, "("))
        return command_failed("%s holds a structured array, which is not supported: save each "
                              "field to a file of its own",
                              r->path);
    if (!take_string(r, &descr) || !*descr.text)
        return damaged(r, "a type after 'descr'");
    const char *code = descr.text + (strchr("<>|=", *descr.text) != NULL);
    r->swaps_bytes = *descr.text == (native_order == '<' ? '>' : '<');
    /* float16 comes before bfloat16. */
    for (ag_dtype dtype = AG_BOOL; ag_dtype_size(dtype); dtype++) {
        word name;
        snprintf(name.text, sizeof name.text, "%c%d", ag_type(dtype)->kind, ag_type(dtype)->bytes);
        if (strcmp(code, name.text) == 0) {
            r->array->dtype = dtype;
            return EXIT_DONE;
        }
    }
    return command_failed("%s holds %s ('%s'), which are not supported: save it as bool, integers, "
                          "or floats of up to 64 bits",
                          r->path, describe_kind(*code), descr.text);
}

static int parse_order(reader *r)
{
    r->array->is_fortran = take(r, "True");
    return r->array->is_fortran || take(r, "False") ? EXIT_DONE : damaged(r, "True or False");
}

static int parse_shape(reader *r)
{
    host_array *a = r->array;
    if (!take(r, "("))
        return damaged(r, "a tuple after 'shape'");
    for (a->ndim = 0; !take(r, ")"); a->ndim++) {
        if (a->ndim == AG_MAX_DIMS)
            return command_failed("%s has more than %d axes", r->path, AG_MAX_DIMS);
        char *end;
        errno = 0;
        a->shape[a->ndim] = strtoll(r->at, &end, 10);
        if (!isdigit((unsigned char)*r->at) || errno)
            return damaged(r, "extents from 0 to 2^63 - 1 in the shape");
        r->at = end + (*end == 'L'); /* from Python 2 */
        if (!take(r, ",") && *r->at != ')')
            return damaged(r, "`,` or `)` in the shape");
    }
    return EXIT_DONE;
}

static int parse_header(reader *r)
{
    static const struct {
        const char *key;
        int (*parse)(reader *r);
    } fields[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    const char *keys = "the keys 'descr', 'fortran_order' and 'shape'";
    unsigned seen = 0;
    if (!take(r, "{"))
        return damaged(r, "`{`");
    while (!take(r, "}")) {
        word key;
        size_t i = take_string(r, &key) && take(r, ":") ? 0 : ARRAY_LENGTH(fields);
        while (i < ARRAY_LENGTH(fields) && strcmp(key.text, fields[i].key) != 0)
            i++;
        if (i == ARRAY_LENGTH(fields))
            return damaged(r, keys);
        if (fields[i].parse(r) != EXIT_DONE)
            return EXIT_FAILED;
        seen |= 1U << i;
        if (!take(r, ",") && *r->at != '}')
            return damaged(r, "`,` or `}`");
    }
    return seen == (1U << ARRAY_LENGTH(fields)) - 1 ? EXIT_DONE : damaged(r, keys);
}

static int read_header_length(const reader *r, size_t *length)
{
    unsigned char start[MAGIC_BYTES] = "", version[2], field[4] = "";
    size_t got = fread(start, 1, sizeof start, r->file);
    if (memcmp(start, magic, got) != 0)
        return command_failed("%s is not a .npy file", r->path);
    if (read_bytes(r, version, sizeof version, "header") != EXIT_DONE)
        return EXIT_FAILED;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return command_failed("%s has .npy version %d.%d; versions 1.0, 2.0 and 3.0 are supported",
                              r->path, version[0], version[1]);
    if (read_bytes(r, field, version[0] == 1 ? 2 : 4, "header") != EXIT_DONE)
        return EXIT_FAILED;
    *length = field[0] | field[1] << 8 | field[2] << 16 | (size_t)field[3] << 24;
    return *length <= MAX_HEADER_BYTES ? EXIT_DONE : damaged(r, "a length of at most 1 MiB");
}

static int read_header(reader *r)
{
    size_t length = 0;
    if (read_header_length(r, &length) != EXIT_DONE)
        return EXIT_FAILED;
    void *header = NULL;
    int status = read_claimed_bytes(r, length, "header", &header);
    r->at = header;
    if (status == EXIT_DONE)
        status = parse_header(r);
    free(header);
    return status;
}

/* A regular file that is too short is refused unread. */
static int read_data(const reader *r)
{
    host_array *a = r->array;
    ptrdiff_t bytes = (ptrdiff_t)ag_dtype_size(a->dtype);
    for (int d = 0; d < a->ndim; d++)
        if (__builtin_mul_overflow(bytes, a->shape[d], &bytes))
            return command_failed("%s claims a shape whose size overflows", r->path);
    struct stat info;
    off_t position = ftello(r->file);
    if (fstat(fileno(r->file), &info) == 0 && S_ISREG(info.st_mode) &&
        info.st_size - position < bytes)
        return command_failed("%s is truncated: its header claims %td bytes of data, and %lld "
                              "follow",
                              r->path, bytes, (long long)(info.st_size - position));
    a->bytes = bytes;
    return read_claimed_bytes(r, a->bytes, "data", &a->data);
}

static void swap_bytes(const host_array *a)
{
    size_t width = ag_dtype_size(a->dtype) / (ag_type(a->dtype)->kind == 'c' ? 2 : 1);
    for (char *part = a->data, *end = part + a->bytes; part < end; part += width)
        for (char *low = part, *high = part + width - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
}

static int npy_read(FILE *file, const char *path, const read_options *options, host_array *array)
{
    (void)options;
    reader r = {.file = file, .path = path, .array = array};
    if (read_header(&r) != EXIT_DONE || read_data(&r) != EXIT_DONE)
        return EXIT_FAILED;
    if (r.swaps_bytes)
        swap_bytes(array);
    if (array->dtype == AG_BOOL)
        for (char *truth = array->data, *end = truth + array->bytes; truth < end; truth++)
            *truth = *truth != 0;
    return EXIT_DONE;
}

int npy_make_header(const char *path, const host_array *array, npy_header *header)
{
    if (array->dtype == AG_BF16)
        return command_failed("%s: .npy has no form for bfloat16: add .astype(float32)", path);
    const ag_type_info *type = ag_type(array->dtype);
    char dict[sizeof header->text - 2 * HEADER_ALIGNMENT];
    int length = snprintf(
        dict, sizeof dict, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }",
        type->bytes == 1 ? '|' : native_order, type->kind, type->bytes, shape_as_text(array).text);
    /* The version and the length take four bytes, and a newline ends the padding. */
    int padded = length + 1;
    padded += -(MAGIC_BYTES + 4 + padded) & (HEADER_ALIGNMENT - 1);
    header->bytes = snprintf(header->text, sizeof header->text, "%s%c%c%c%c%-*s\n", magic, 1, 0,
                             padded & 0xff, padded >> 8, padded - 1, dict);
    return EXIT_DONE;
}

static int npy_write(FILE *file, const char *path, const write_options *options,
                     const host_array *array)
{
    (void)options;
    npy_header header = {0};
    if (npy_make_header(path, array, &header) != EXIT_DONE)
        return EXIT_FAILED;
    fwrite(header.text, 1, header.bytes, file);
    fwrite(array->data, 1, array->bytes, file);
    return EXIT_DONE;
}

const format npy_format = {".npy", .read = npy_read, .write = npy_write};
