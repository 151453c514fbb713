/* Text tables of numbers: .csv, .tsv and .txt. */
#include "decode.h"
#include "dialect.h"
#include "tools/command/digits.h"

#include <anygpu/jobs.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PLACE "%s: line %" PRId64 ", column %" PRId64 ": "
#define PLACE_OF(r, at) (r)->path, (at).line, (at).column
#define SHOWN(c) (int)((c).length < 40 ? (c).length : 40), (c).start

typedef struct reader {
    const char *path;
    char decimal;
    cursor first_row; /* of the numbers */
    int64_t rows, columns;
    cursor shortest_row; /* at its end */
    bool has_complex, has_fraction, has_negative;
    cursor first_empty, first_wide; /* line 0 where there is none; wide: over 2^53, and whole */
    int64_t empty_cells;
} reader;

static int refuse_word(const reader *r, cursor row, char decimal, const char *remedy)
{
    cell c;
    numeral n;
    while (next_cell(&row, &c) && (!c.length || cell_to_numeral(c, decimal, &n)))
        ;
    bool has_other_mark = cell_to_numeral(c, decimal == '.' ? ',' : '.', &n);
    return command_failed(PLACE "`%.*s` %s%s", PLACE_OF(r, row), SHOWN(c),
                          has_other_mark ? "has another decimal mark than the rest of the table"
                                         : "is not a number",
                          has_other_mark ? "" : remedy);
}

static bool resembles_data(cursor row)
{
    bool has_name = false;
    for (cell c; next_cell(&row, &c);) {
        if (cell_resembles_data(c))
            return true;
        has_name |= c.length && !cell_marks_absence(c);
    }
    return !has_name;
}

/* Passes titles and the header. A row below all of those that is like data is damaged data. */
static int find_numbers(reader *r, const char *text, char separator)
{
    cursor row = cursor_at(text, separator), suspect = {0};
    while (next_row(&row)) {
        row_census census = count_row(row, r->decimal);
        if (census.numbers && !census.words)
            break;
        if (census.words && !resembles_data(row)) {
            suspect.line = 0;
            r->columns = census.filled;
        } else if (census.words && !suspect.line) {
            suspect = row;
        }
    }
    if (suspect.line)
        return refuse_word(r, suspect, r->decimal, "; if the line is not data, begin it with `# `");
    if (!row.is_in_row)
        return command_failed("%s has no row of numbers", r->path);
    r->first_row = row;
    /* A named column counts though it is empty. */
    row_census census = count_row(row, r->decimal);
    r->columns = r->columns <= census.cells ? r->columns : 0;
    return EXIT_DONE;
}

static bool is_wide(const numeral *n)
{
    return n->is_whole && strlen(n->text) > 15 && fabsl(strtold(n->text, NULL)) > 0x1p53L;
}

static int survey_row(reader *r, cursor row, int64_t cells)
{
    const cursor start = row;
    numeral n;
    for (cell c; next_cell(&row, &c);) {
        if (!c.length)
            continue;
        if (!cell_to_numeral(c, r->decimal, &n))
            return refuse_word(r, start, r->decimal, "");
        if (row.column > cells)
            return command_failed(PLACE "`%.*s` lies beyond the %" PRId64
                                        " columns of line %" PRId64,
                                  PLACE_OF(r, row), SHOWN(c), cells, r->first_row.line);
        r->columns = row.column > r->columns ? row.column : r->columns;
        r->has_complex |= n.is_complex;
        r->has_fraction |= !n.is_whole;
        r->has_negative |= *n.text == '-';
        if (!r->first_wide.line && is_wide(&n))
            r->first_wide = row;
    }
    if (!r->shortest_row.line || row.column < r->shortest_row.column)
        r->shortest_row = row;
    return EXIT_DONE;
}

static bool is_blank(cursor row)
{
    for (cell c; next_cell(&row, &c);)
        if (c.length)
            return false;
    return true;
}

/* Finds the size and the type. */
static int survey(reader *r)
{
    int64_t cells = count_row(r->first_row, r->decimal).cells, gap = 0;
    cursor row = r->first_row;
    bool has_warned = cells > 1;
    do {
        if (is_blank(row)) {
            gap = gap ? gap : row.line;
            continue;
        }
        if (gap && !has_warned)
            command_warn("%s: line %" PRId64 " is blank, and is left out", r->path, gap);
        has_warned |= gap > 0;
        if (survey_row(r, row, cells) != EXIT_DONE)
            return EXIT_FAILED;
        r->rows++;
    } while (next_row(&row));
    if (r->shortest_row.column < r->columns)
        return command_failed(PLACE "the row ends here, but the table has %" PRId64 " columns",
                              PLACE_OF(r, r->shortest_row), r->columns);
    return EXIT_DONE;
}

static int store(const reader *r, cursor at, cell c, ag_dtype dtype, void *element)
{
    numeral n = {.text = "nan"};
    if (c.length)
        cell_to_numeral(c, r->decimal, &n);
    char *end = n.text;
    errno = 0;
    bool overflows = false;
    if (dtype == AG_I64 || dtype == AG_U64) {
        *(uint64_t *)element =
            dtype == AG_I64 ? (uint64_t)strtoll(n.text, NULL, 10) : strtoull(n.text, NULL, 10);
        overflows = errno == ERANGE;
    }
    while (ag_type(dtype)->kind != 'i' && ag_type(dtype)->kind != 'u' && *end && *end != 'j') {
        double part = strtod(end, &end);
        ((double *)element)[*end == 'j'] = part;
        overflows |= errno == ERANGE && isinf(part);
    }
    if (overflows)
        return command_failed(PLACE "`%.*s` does not fit in %s", PLACE_OF(r, at), SHOWN(c),
                              ag_dtype_name(dtype));
    return EXIT_DONE;
}

static int store_row(reader *r, cursor row, ag_dtype dtype, char *elements)
{
    for (cell c; row.column < r->columns && next_cell(&row, &c); elements += ag_dtype_size(dtype)) {
        if (!c.length && r->empty_cells++ == 0)
            r->first_empty = row;
        if (store(r, row, c, dtype, elements) != EXIT_DONE)
            return EXIT_FAILED;
    }
    return EXIT_DONE;
}

static bool allocate(const reader *r, host_array *array)
{
    ag_dtype dtype = r->has_complex ? AG_C128 : AG_F64;
    size_t count = r->rows * r->columns;
    *array = (host_array){.dtype = dtype,
                          .ndim = 2,
                          .shape = {r->rows, r->columns},
                          .is_decimal = true,
                          .data = calloc(count + 1, ag_dtype_size(dtype)),
                          .bytes = count * ag_dtype_size(dtype)};
    if (!array->data)
        format_out_of_memory(r->path);
    return array->data != NULL;
}

static int store_all(reader *r, const host_array *array)
{
    char *elements = array->data;
    cursor row = r->first_row;
    do {
        if (is_blank(row))
            continue;
        if (store_row(r, row, array->dtype, elements) != EXIT_DONE)
            return EXIT_FAILED;
        elements += r->columns * ag_dtype_size(array->dtype);
    } while (next_row(&row));
    return EXIT_DONE;
}

/* float64, unless that would round whole numbers, and nothing else needs it. */
static int read_numbers(reader *r, host_array *array)
{
    if (survey(r) != EXIT_DONE || !allocate(r, array) || store_all(r, array) != EXIT_DONE)
        return EXIT_FAILED;
    if (r->empty_cells)
        command_warn(PLACE "an empty cell is read as NaN (%" PRId64 " in all)",
                     PLACE_OF(r, r->first_empty), r->empty_cells);
    if (!r->first_wide.line)
        return EXIT_DONE;
    double greatest = 0;
    for (int64_t i = 0; i < r->rows * r->columns; i++)
        greatest = fmax(greatest, fabs(element_part(array, i, 0)));
    if (!r->has_fraction && !r->empty_cells && greatest <= (r->has_negative ? 0x1p63 : 0x1p64)) {
        array->dtype =
            r->has_negative || greatest < 0x1p63 ? AG_I64 : AG_U64; /* of the same size */
        return store_all(r, array);
    }
    command_warn(PLACE "a whole number this large is rounded to float64",
                 PLACE_OF(r, r->first_wide));
    return EXIT_DONE;
}

static char usual_separator(const char *path)
{
    const format *f = format_find(path);
    return (char)(f == &csv_format ? ',' : f == &tsv_format ? '\t' : 0);
}

static int table_read(FILE *file, const char *path, table_style style, host_array *array)
{
    char *text = NULL;
    int status = read_text(file, path, &text);
    if (status == EXIT_DONE) {
        const char *start = text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
        status = settle_style(start, path, usual_separator(path), &style);
        reader r = {.path = path, .decimal = style.decimal};
        if (status == EXIT_DONE)
            status = find_numbers(&r, start, style.separator);
        if (status == EXIT_DONE)
            status = read_numbers(&r, array);
    }
    free(text);
    return status;
}

/* Floats get the digits of their value as a float64, which is how they are read back. */
static void write_element(FILE *file, const host_array *array, int64_t index)
{
    char kind = ag_type(array->dtype)->kind;
    if (kind != 'f' && kind != 'c')
        fputs(integer_digits(array, index).text, file);
    else
        fputs(real_digits(element_part(array, index, 0), AG_F64, 1e16, "").text, file);
    if (kind == 'c')
        fprintf(file, "%sj", real_digits(element_part(array, index, 1), AG_F64, 1e16, "+").text);
}

static int table_write(FILE *file, const char *path, const host_array *array)
{
    if (array->ndim > 2)
        return command_failed("%s: a table has two axes, but the shape is %s: reshape it, or write "
                              ".npy",
                              path, shape_as_text(array).text);
    int separator = usual_separator(path) ? usual_separator(path) : ' ';
    int64_t count = (int64_t)(array->bytes / ag_dtype_size(array->dtype));
    for (int64_t i = 0; i < count && !ferror(file); i++) {
        write_element(file, array, i);
        fputc(array->ndim == 2 && (i + 1) % array->shape[1] ? separator : '\n', file);
    }
    return EXIT_DONE;
}

const format csv_format = {".csv", table_read, table_write};
const format tsv_format = {".tsv", table_read, table_write};
const format txt_format = {".txt", table_read, table_write};
