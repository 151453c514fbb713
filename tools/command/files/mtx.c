/* Matrix Market files, read into a dense matrix. */
#include "formats.h"
#include "growing.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum storage { ARRAY, COORDINATE };
enum field { REAL, DOUBLE, INTEGER, UNSIGNED, COMPLEX, PATTERN };
enum symmetry { GENERAL, SYMMETRIC, SKEW, HERMITIAN };

enum { MAX_LINE_BYTES = 1 << 20 };

static const char spaces[] = " \t\r\n\v\f";

typedef struct reader {
    FILE *file;
    const char *path;
    growing line;
    char *at; /* what is left of the line */
    int64_t line_number;
    bool has_failed; /* to read a line, which has been reported */
    int storage, field, symmetry;
    growing entries; /* kept until the file has proved whole, as the matrix may be far larger */
    host_array *array;
} reader;

typedef struct entry {
    int64_t row, column; /* from 0 */
    union {
        uint64_t integer; /* of either sign: the arithmetic wraps */
        double parts[2];
    };
} entry;

/* Reports a fault in the file, and is false. */
#define COMPLAIN(...) (command_failed(__VA_ARGS__), false)

static bool refuse(const reader *r, const char *wanted, const char *word)
{
    if (!word)
        return COMPLAIN("%s:%" PRId64 ": expected %s, but the line ends", r->path, r->line_number,
                        wanted);
    return COMPLAIN("%s:%" PRId64 ": expected %s, not `%.40s`", r->path, r->line_number, wanted,
                    word);
}

static bool reserve(const reader *r, growing *g, size_t bytes)
{
    return growing_reserve(g, bytes, SIZE_MAX / 2) || (format_out_of_memory(r->path), false);
}

/* A zero byte would hide the rest of its line, so it becomes a character that nothing takes. */
static bool fill_line(reader *r, int c)
{
    for (size_t length = 0; reserve(r, &r->line, length); c = getc_unlocked(r->file)) {
        r->at = r->line.data;
        if (c == EOF || c == '\n') {
            r->at[length] = '\0';
            return !ferror(r->file) || COMPLAIN("%s: %s", r->path, strerror(errno));
        }
        if (length == MAX_LINE_BYTES)
            return COMPLAIN("%s:%" PRId64 ": a line may have at most %d MiB", r->path,
                            r->line_number, MAX_LINE_BYTES >> 20);
        r->at[length++] = (char)(c ? c : '?');
    }
    return false;
}

static bool read_line(reader *r)
{
    int first = getc_unlocked(r->file);
    r->line_number++;
    r->has_failed = !fill_line(r, first);
    return first != EOF && !r->has_failed;
}

/* Passes comments and blank lines. False at the end of the file, or on failure. */
static bool next_line(reader *r)
{
    while (read_line(r)) {
        r->at += strspn(r->at, spaces);
        if (*r->at && *r->at != '%')
            return true;
    }
    return false;
}

static char *next_word(reader *r)
{
    return strtok_r(NULL, spaces, &r->at);
}

static bool end_line(reader *r)
{
    const char *word = next_word(r);
    return !word || *word == '%' || refuse(r, "the end of the line", word);
}

/* `choices` are separated by ", ". */
static bool read_choice(reader *r, const char *choices, int *choice)
{
    const char *word = next_word(r);
    *choice = 0;
    for (const char *at = choices; word && *at; ++*choice) {
        size_t length = strcspn(at, ",");
        if (length == strlen(word) && strncasecmp(at, word, length) == 0)
            return true;
        at += length + strspn(at + length, ", ");
    }
    char wanted[96];
    snprintf(wanted, sizeof wanted, "%s%s", strchr(choices, ',') ? "one of " : "", choices);
    return refuse(r, wanted, word);
}

static bool read_banner(reader *r)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *word = NULL;
    if (read_line(r)) {
        r->at += strncmp(r->at, byte_order_mark, 3) == 0 ? 3 : 0;
        word = next_word(r);
    }
    if (r->has_failed)
        return false;
    if (!word || *word != '%' || strcasecmp(word + strspn(word, "%"), "MatrixMarket") != 0)
        return COMPLAIN("%s does not begin with %%%%MatrixMarket", r->path);
    int object;
    if (!read_choice(r, "matrix", &object) || !read_choice(r, "array, coordinate", &r->storage) ||
        !read_choice(r, "real, double, integer, unsigned-integer, complex, pattern", &r->field) ||
        !read_choice(r, "general, symmetric, skew-symmetric, hermitian", &r->symmetry))
        return false;
    if (r->storage == ARRAY && r->field == PATTERN)
        return refuse(r, "an array to have values", "pattern");
    return end_line(r);
}

static bool read_count(reader *r, const char *what, int64_t least, int64_t most, int64_t *count)
{
    char *word = next_word(r), *end = NULL;
    errno = 0;
    *count = word ? strtoll(word, &end, 10) : 0;
    if (word && !*end && !errno && *count >= least && *count <= most)
        return true;
    char wanted[96];
    snprintf(wanted, sizeof wanted, most == INT64_MAX ? "%s" : "%s from 1 to %" PRId64, what, most);
    return refuse(r, wanted, word);
}

static bool read_integer(reader *r, uint64_t *integer)
{
    char *word = next_word(r), *end = NULL;
    errno = 0;
    if (word)
        *integer =
            r->field == INTEGER ? (uint64_t)strtoll(word, &end, 10) : strtoull(word, &end, 10);
    if (word && !*end && !errno && (r->field == INTEGER || *word != '-'))
        return true;
    return refuse(r, r->field == INTEGER ? "a 64-bit integer" : "an unsigned 64-bit integer", word);
}

static bool read_real(reader *r, double *real)
{
    char *word = next_word(r), *end = NULL;
    char *fortran_exponent = word && !strpbrk(word, "xX") ? strpbrk(word, "dD") : NULL;
    if (fortran_exponent && fortran_exponent > word &&
        !isalpha((unsigned char)fortran_exponent[-1]))
        *fortran_exponent = 'e';
    if (word)
        *real = strtod(word, &end);
    return (word && !*end) || refuse(r, "a number", word);
}

static bool is_integer(const reader *r)
{
    return r->field == INTEGER || r->field == UNSIGNED;
}

static bool read_value(reader *r, entry *e)
{
    e->parts[0] = 1;
    if (r->field == PATTERN)
        return end_line(r);
    if (is_integer(r))
        return read_integer(r, &e->integer) && end_line(r);
    return read_real(r, &e->parts[0]) && (r->field != COMPLEX || read_real(r, &e->parts[1])) &&
           end_line(r);
}

/* Entries that name one place add up, as in SciPy. The first keeps the sign of its zero. */
static void add_entry(const reader *r, int64_t place, entry e)
{
    int parts = r->field == COMPLEX ? 2 : 1;
    if (is_integer(r)) {
        ((uint64_t *)r->array->data)[place] += e.integer;
        return;
    }
    for (int i = 0; i < parts; i++) {
        double *sum = (double *)r->array->data + place * parts + i;
        *sum = *sum == 0 ? e.parts[i] : *sum + e.parts[i];
    }
}

static void add_with_mirror(const reader *r, entry e)
{
    int64_t columns = r->array->shape[1];
    add_entry(r, e.row * columns + e.column, e);
    if (r->symmetry == GENERAL || e.row == e.column)
        return;
    if (r->symmetry == SKEW && is_integer(r))
        e.integer = -e.integer;
    else if (r->symmetry == SKEW)
        e.parts[0] = -e.parts[0];
    if (r->symmetry != SYMMETRIC && r->field == COMPLEX)
        e.parts[1] = -e.parts[1];
    add_entry(r, e.column * columns + e.row, e);
}

static bool fill_matrix(const reader *r, int64_t entries)
{
    static const ag_dtype dtypes[] = {[REAL] = AG_F64,     [DOUBLE] = AG_F64,   [INTEGER] = AG_I64,
                                      [UNSIGNED] = AG_U64, [COMPLEX] = AG_C128, [PATTERN] = AG_F64};
    host_array *a = r->array;
    a->dtype = dtypes[r->field];
    a->is_decimal = true;
    size_t count = a->shape[0] * a->shape[1];
    bool overflows = __builtin_mul_overflow(count, ag_dtype_size(a->dtype), &a->bytes);
    a->data = overflows ? NULL : calloc(a->bytes + 1, 1);
    if (!a->data)
        return COMPLAIN("%s: the host has no memory for a dense matrix of shape %s", r->path,
                        shape_as_text(a).text);
    for (int64_t i = 0; i < entries; i++)
        add_with_mirror(r, ((const entry *)r->entries.data)[i]);
    return true;
}

static bool read_sizes(reader *r, int64_t *entries)
{
    int64_t *shape = r->array->shape;
    r->array->ndim = 2;
    if (!next_line(r))
        return !r->has_failed && COMPLAIN("%s ends before the line with its sizes", r->path);
    if (!read_count(r, "the number of rows", 0, INT64_MAX, &shape[0]) ||
        !read_count(r, "the number of columns", 0, INT64_MAX, &shape[1]))
        return false;
    if (__builtin_mul_overflow(shape[0], shape[1], entries))
        return COMPLAIN("%s claims a shape whose size overflows", r->path);
    if (r->symmetry != GENERAL && shape[0] != shape[1])
        return COMPLAIN("%s has a symmetry, but the shape %s", r->path,
                        shape_as_text(r->array).text);
    if (r->symmetry != GENERAL)
        *entries = (*entries - shape[0]) / 2 + (r->symmetry == SKEW ? 0 : shape[0]);
    if (r->storage == COORDINATE && !read_count(r, "the number of entries", 0, INT64_MAX, entries))
        return false;
    return end_line(r);
}

static bool read_place(reader *r, entry *e)
{
    if (!read_count(r, "a row", 1, r->array->shape[0], &e->row) ||
        !read_count(r, "a column", 1, r->array->shape[1], &e->column))
        return false;
    e->row--;
    e->column--;
    return true;
}

/* An array goes down each column in turn; with a symmetry, from the diagonal or just below it. */
static bool read_entries(reader *r, int64_t entries)
{
    entry e = {.row = r->symmetry == SKEW};
    for (int64_t done = 0; done < entries; done++) {
        if (!next_line(r))
            return !r->has_failed &&
                   COMPLAIN("%s is truncated: it has %" PRId64 " of its %" PRId64 " entries",
                            r->path, done, entries);
        if ((r->storage == COORDINATE && !read_place(r, &e)) || !read_value(r, &e) ||
            !reserve(r, &r->entries, (done + 1) * sizeof e))
            return false;
        ((entry *)r->entries.data)[done] = e;
        if (r->storage == ARRAY && ++e.row == r->array->shape[0]) {
            e.column++;
            e.row = r->symmetry == GENERAL ? 0 : e.column + (r->symmetry == SKEW);
        }
    }
    return next_line(r) ? refuse(r, "no more entries", next_word(r)) : !r->has_failed;
}

static int mtx_read(FILE *file, const char *path, const read_options *options, host_array *array)
{
    (void)options;
    reader r = {.file = file, .path = path, .array = array};
    int64_t entries = 0;
    bool is_read = read_banner(&r) && read_sizes(&r, &entries) && read_entries(&r, entries) &&
                   fill_matrix(&r, entries);
    free(r.line.data);
    free(r.entries.data);
    return is_read ? EXIT_DONE : EXIT_FAILED;
}

const format mtx_format = {".mtx", .read = mtx_read};
