/* Matrix Market files, read into a dense matrix. */
#include "formats.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum storage { ARRAY, COORDINATE };
enum field { REAL, DOUBLE, INTEGER, UNSIGNED, COMPLEX, PATTERN };
enum symmetry { GENERAL, SYMMETRIC, SKEW, HERMITIAN };

static const char spaces[] = " \t\r\n\v\f";

typedef struct reader {
    FILE *file;
    const char *path;
    char *line, *at; /* what is left of the line begins at `at` */
    size_t capacity;
    int64_t line_number;
    int storage, field, symmetry;
    host_array *array;
} reader;

typedef union entry {
    uint64_t integer; /* of either sign: the arithmetic wraps */
    double parts[2];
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

/* A zero byte would hide the rest of its line, so it becomes a character that nothing takes. */
static bool read_line(reader *r)
{
    ssize_t length = getline(&r->line, &r->capacity, r->file);
    for (ssize_t i = 0; i < length; i++)
        if (r->line[i] == '\0')
            r->line[i] = '?';
    r->at = r->line;
    r->line_number += length >= 0;
    return length >= 0;
}

/* Passes comments and blank lines. False at the end of the file. */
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

static bool read_entry(reader *r, entry *e)
{
    *e = (entry){.parts = {1, 0}};
    if (r->field == PATTERN)
        return end_line(r);
    if (is_integer(r))
        return read_integer(r, &e->integer) && end_line(r);
    return read_real(r, &e->parts[0]) && (r->field != COMPLEX || read_real(r, &e->parts[1])) &&
           end_line(r);
}

/* Entries that name one place add up, as in SciPy. The first keeps the sign of its zero. */
static void add_entry(const reader *r, int64_t row, int64_t column, entry e)
{
    int64_t place = row * r->array->shape[1] + column;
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

static void add_with_mirror(const reader *r, int64_t row, int64_t column, entry e)
{
    add_entry(r, row, column, e);
    if (r->symmetry == GENERAL || row == column)
        return;
    if (r->symmetry == SKEW && is_integer(r))
        e.integer = -e.integer;
    else if (r->symmetry == SKEW)
        e = (entry){.parts = {-e.parts[0], -e.parts[1]}};
    else if (r->symmetry == HERMITIAN && r->field == COMPLEX)
        e.parts[1] = -e.parts[1];
    add_entry(r, column, row, e); /* NOLINT(readability-suspicious-call-argument): the mirror */
}

/* Believes the sizes only as far as the file's own bears them out. */
static bool allocate(const reader *r, int64_t entries)
{
    static const ag_dtype dtypes[] = {[REAL] = AG_F64,     [DOUBLE] = AG_F64,   [INTEGER] = AG_I64,
                                      [UNSIGNED] = AG_U64, [COMPLEX] = AG_C128, [PATTERN] = AG_F64};
    host_array *a = r->array;
    struct stat info;
    if (fstat(fileno(r->file), &info) == 0 && S_ISREG(info.st_mode) && entries > info.st_size / 2)
        return COMPLAIN("%s is truncated: it is too short for %" PRId64 " entries", r->path,
                        entries);
    a->dtype = dtypes[r->field];
    a->is_decimal = true;
    size_t count = a->shape[0] * a->shape[1];
    a->data = calloc(count + 1, ag_dtype_size(a->dtype));
    a->bytes = count * ag_dtype_size(a->dtype);
    return a->data || COMPLAIN("%s: the host has no memory for a dense matrix of shape %s", r->path,
                               shape_as_text(a).text);
}

static bool read_sizes(reader *r, int64_t *entries)
{
    int64_t *shape = r->array->shape;
    r->array->ndim = 2;
    if (!next_line(r))
        return COMPLAIN("%s ends before the line with its sizes", r->path);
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
    return end_line(r) && allocate(r, *entries);
}

/* An array goes down each column in turn; with a symmetry, from the diagonal or just below it. */
static bool read_entries(reader *r, int64_t entries)
{
    const int64_t *shape = r->array->shape;
    int64_t row = r->symmetry == SKEW, column = 0;
    for (int64_t done = 0; done < entries; done++) {
        entry e;
        if (!next_line(r))
            return COMPLAIN("%s is truncated: it has %" PRId64 " of its %" PRId64 " entries",
                            r->path, done, entries);
        bool is_placed = r->storage == COORDINATE;
        if (is_placed && (!read_count(r, "a row", 1, shape[0], &row) ||
                          !read_count(r, "a column", 1, shape[1], &column)))
            return false;
        if (!read_entry(r, &e))
            return false;
        add_with_mirror(r, row - is_placed, column - is_placed, e);
        if (!is_placed && ++row == shape[0]) {
            column++;
            row = r->symmetry == GENERAL ? 0 : column + (r->symmetry == SKEW);
        }
    }
    return !next_line(r) || refuse(r, "no more entries", next_word(r));
}

static int mtx_read(FILE *file, const char *path, table_style style, host_array *array)
{
    (void)style;
    reader r = {.file = file, .path = path, .array = array};
    int64_t entries = 0;
    bool is_read = read_banner(&r) && read_sizes(&r, &entries) && read_entries(&r, entries);
    free(r.line);
    if (ferror(file))
        return command_failed("%s could not be read", path);
    return is_read ? EXIT_DONE : EXIT_FAILED;
}

const format mtx_format = {".mtx", mtx_read, NULL};
