/* Text tables of numbers: .csv, .tsv, .txt and .dat. */
#include "table.h"

#include "decode.h"
#include "tools/command/digits.h"

#include <anygpu/jobs.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What a pass over the data finds. A cursor's line is 0 where there is no such place. */
typedef struct survey {
    int64_t cells;               /* of the first row */
    int64_t rows, columns;       /* of the result */
    int64_t leftmost, rightmost; /* of the columns that have a name or a value */
    cursor last_row;             /* that is not empty */
    cursor shortest_row;         /* at its end */
    int64_t wholes, fractions;   /* below the first row, as they are written */
    int64_t whole_labels;        /* in the first column */
    bool has_complex, has_fraction, has_negative;
    cursor first_wide; /* over 2^53, and whole */
    cursor first_missing;
    cell missing; /* the cell there */
    int64_t missing_cells;
} survey;

static row_kind kind_of(const survey *s, cursor row)
{
    return s->cells > 1 && row_is_rule(row) ? ROW_BLANK : row_kind_of(row);
}

/* In a table of one column, a spreadsheet saves an empty cell as a blank line. */
static bool may_be_missing(const table *t, const survey *s, cursor row, row_kind kind)
{
    return kind == ROW_EMPTY || (s->cells == 1 && row.line > t->first_row.line);
}

static bool is_kept(const table *t, const survey *s, cursor row, row_kind kind)
{
    return kind == ROW_FILLED ||
           (t->options.empty_rows == EMPTY_ROWS_NAN && may_be_missing(t, s, row, kind));
}

static bool is_wide(const numeral *n)
{
    return n->is_whole && strlen(n->text) > 15 && fabsl(strtold(n->text, NULL)) > 0x1p53L;
}

static void note_number(const table *t, survey *s, cursor at, const numeral *n)
{
    s->has_complex |= n->is_complex;
    s->has_fraction |= !n->is_whole;
    s->has_negative |= *n->text == '-';
    s->whole_labels += at.column == 1 && n->is_whole;
    if (at.line > t->first_row.line && !strpbrk(n->text, "n")) /* nan and inf are neither */
        ++*(n->is_whole ? &s->wholes : &s->fractions);
    if (!s->first_wide.line && is_wide(n))
        s->first_wide = at;
}

static void note_column(survey *s, int64_t column)
{
    s->leftmost = MIN(s->leftmost, column);
    s->rightmost = MAX(s->rightmost, column);
}

static int survey_row(const table *t, survey *s, cursor row)
{
    const cursor start = row;
    numeral n;
    for (cell c; next_cell(&row, &c);) {
        if (!c.length)
            continue;
        bool is_read = columns_place(&t->columns, row.column) >= 0 && !cell_is_missing(c);
        if (is_read && !cell_to_numeral(c, t->options.decimal, &n))
            return refuse_word(t, start);
        if (row.column > s->cells)
            return command_failed(PLACE "`%.*s` lies beyond the %" PRId64
                                        " columns of line %" PRId64,
                                  PLACE_OF(t, row), CELL_SHOWN(c), s->cells, t->first_row.line);
        note_column(s, row.column);
        if (is_read)
            note_number(t, s, row, &n);
    }
    if (!s->shortest_row.line || row.column < s->shortest_row.column)
        s->shortest_row = row;
    return EXIT_DONE;
}

/* The first lines of each kind that have data above them, and might stand for missing values. */
typedef struct gaps {
    int64_t blank, empty;
} gaps;

static int settle_gaps(const table *t, gaps between)
{
    const char *remedy =
        "say --empty-rows nan if its values are missing, or --empty-rows skip if it is only a gap";
    if (t->options.empty_rows != EMPTY_ROWS_UNKNOWN)
        return EXIT_DONE;
    if (between.empty)
        return command_failed(LINE " is an empty row; %s", t->path, between.empty, remedy);
    if (between.blank)
        command_warn(LINE " is blank, and is left out; %s", t->path, between.blank, remedy);
    return EXIT_DONE;
}

static int survey_rows(const table *t, survey *s)
{
    gaps seen = {0}, between = {0};
    int64_t kept = 0;
    for (cursor row = t->preamble; next_row(&row);) {
        row_kind kind = kind_of(s, row);
        kept += is_kept(t, s, row, kind);
        s->rows = kind == ROW_BLANK ? s->rows : kept;
        if (kind == ROW_FILLED) {
            between = seen;
            s->last_row = row;
            if (survey_row(t, s, row) != EXIT_DONE)
                return EXIT_FAILED;
        } else if (row.line > t->first_row.line && may_be_missing(t, s, row, kind)) {
            int64_t *first = kind == ROW_EMPTY ? &seen.empty : &seen.blank;
            *first = *first ? *first : row.line;
        }
    }
    return settle_gaps(t, between);
}

/* A named column counts though it is empty. Returns whether the first has no name. */
static bool survey_header(const table *t, survey *s)
{
    if (!t->header.line)
        return false;
    int indent = header_indent(t->header);
    cursor row = t->header;
    for (cell c; next_cell(&row, &c) && row.column + indent <= s->cells;)
        if (c.length)
            note_column(s, row.column + indent);
    return s->leftmost > 1;
}

/* Unless columns were picked: all but the empty ones at the sides, and the rows' labels. */
static int choose_columns(table *t, survey *s, bool has_labels)
{
    if (t->columns.count == 0) {
        t->columns.ranges = malloc(sizeof *t->columns.ranges);
        if (!t->columns.ranges)
            return format_out_of_memory(t->path);
        t->columns.ranges[t->columns.count++] =
            (column_range){.first = s->leftmost + has_labels, .last = s->rightmost};
        if (has_labels)
            command_warn(LINE " has no name for column 1, so that is left out as the rows' labels; "
                              "--columns 1- keeps it, and --columns 2- does not",
                         t->path, t->header.line);
    }
    return columns_fit(&t->columns, s->rightmost, t->path, &s->columns);
}

static int survey_table(table *t, survey *s)
{
    *s = (survey){.cells = count_cells(t->first_row), .leftmost = INT64_MAX};
    bool has_corner = survey_header(t, s);
    if (survey_rows(t, s) != EXIT_DONE)
        return EXIT_FAILED;
    if (s->shortest_row.column < s->rightmost)
        return command_failed(PLACE "the row ends here, but the table has %" PRId64 " columns",
                              PLACE_OF(t, s->shortest_row), s->rightmost);
    if (check_first_row(t, s->wholes, s->fractions) != EXIT_DONE ||
        check_last_row(t, s->last_row) != EXIT_DONE)
        return EXIT_FAILED;
    return choose_columns(t, s, has_corner && s->whole_labels == s->rows && s->rightmost > 1);
}

static int store(const table *t, cursor at, cell c, ag_dtype dtype, void *element)
{
    numeral n;
    if (!cell_to_numeral(c, t->options.decimal, &n))
        strcpy(n.text, "nan");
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
        return command_failed(PLACE "`%.*s` does not fit in %s", PLACE_OF(t, at), CELL_SHOWN(c),
                              ag_dtype_name(dtype));
    return EXIT_DONE;
}

/* A row with no values may have fewer cells than the others. */
static int store_row(const table *t, survey *s, cursor row, ag_dtype dtype, char *elements)
{
    bool is_filled = row_kind_of(row) == ROW_FILLED;
    for (int64_t column = 1; column <= s->rightmost; column++) {
        cell c = {"", 0, false};
        next_cell(&row, &c);
        int64_t place = columns_place(&t->columns, column);
        if (place < 0)
            continue;
        if (is_filled && cell_is_missing(c) && s->missing_cells++ == 0) {
            s->first_missing = row;
            s->missing = c;
        }
        s->has_fraction |= !is_filled;
        if (store(t, row, c, dtype, elements + place * ag_dtype_size(dtype)) != EXIT_DONE)
            return EXIT_FAILED;
    }
    return EXIT_DONE;
}

static int store_all(const table *t, survey *s, const host_array *array)
{
    char *elements = array->data, *end = elements + array->bytes;
    for (cursor row = t->preamble; elements < end && next_row(&row);) {
        if (!is_kept(t, s, row, kind_of(s, row)))
            continue;
        if (store_row(t, s, row, array->dtype, elements) != EXIT_DONE)
            return EXIT_FAILED;
        elements += s->columns * ag_dtype_size(array->dtype);
    }
    return EXIT_DONE;
}

/* One column or one row is a vector. */
static int allocate(const table *t, const survey *s, host_array *array)
{
    ag_dtype dtype = s->has_complex ? AG_C128 : AG_F64;
    int64_t count = s->rows * s->columns;
    bool is_vector = s->rows == 1 || s->columns == 1;
    *array = (host_array){.dtype = dtype,
                          .ndim = is_vector ? 1 : 2,
                          .shape = {is_vector ? count : s->rows, s->columns},
                          .is_decimal = true,
                          .data = calloc(count + 1, ag_dtype_size(dtype)),
                          .bytes = count * ag_dtype_size(dtype)};
    return array->data ? EXIT_DONE : format_out_of_memory(t->path);
}

/* float64, unless that would round whole numbers, and nothing else needs it. */
static int read_numbers(table *t, host_array *array)
{
    survey s;
    if (survey_table(t, &s) != EXIT_DONE || allocate(t, &s, array) != EXIT_DONE ||
        store_all(t, &s, array) != EXIT_DONE)
        return EXIT_FAILED;
    if (s.missing_cells)
        command_warn(PLACE "%s%.*s is read as NaN (%" PRId64 " in all)",
                     PLACE_OF(t, s.first_missing), s.missing.length ? "" : "an empty cell",
                     CELL_SHOWN(s.missing), s.missing_cells);
    if (!s.first_wide.line)
        return EXIT_DONE;
    double greatest = 0;
    for (int64_t i = 0; i < s.rows * s.columns; i++)
        greatest = fmax(greatest, fabs(element_part(array, i, 0)));
    if (!s.has_fraction && !s.missing_cells && greatest <= (s.has_negative ? 0x1p63 : 0x1p64)) {
        array->dtype = s.has_negative || greatest < 0x1p63 ? AG_I64 : AG_U64; /* of the same size */
        return store_all(t, &s, array);
    }
    command_warn(PLACE "a whole number this large is rounded to float64",
                 PLACE_OF(t, s.first_wide));
    return EXIT_DONE;
}

static int read_table(table *t, host_array *array)
{
    t->text += strncmp(t->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (settle_separator(t) != EXIT_DONE || find_data(t) != EXIT_DONE ||
        settle_decimal(t) != EXIT_DONE)
        return EXIT_FAILED;
    return read_numbers(t, array);
}

static int table_read(FILE *file, const char *path, const read_options *options, host_array *array)
{
    table t = {.path = path, .options = *options};
    const char *picks = options->part ? options->part : options->columns;
    char *text = NULL;
    int status = picks ? columns_parse(picks, path, &t.columns) : EXIT_DONE;
    if (status == EXIT_DONE)
        status = read_text(file, path, &text);
    t.text = text;
    if (status == EXIT_DONE) {
        cut_footer(text, options->footer_lines);
        status = read_table(&t, array);
    }
    free(t.columns.ranges);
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

static int table_write(FILE *file, const char *path, const write_options *options,
                       const host_array *array)
{
    (void)options;
    if (array->ndim > 2)
        return command_failed("%s: a table has two axes, but the shape is %s: reshape it, or write "
                              ".npy",
                              path, shape_as_text(array).text);
    char separator = format_find(path)->separator;
    int64_t count = (int64_t)(array->bytes / ag_dtype_size(array->dtype));
    for (int64_t i = 0; i < count && !ferror(file); i++) {
        write_element(file, array, i);
        fputc(array->ndim == 2 && (i + 1) % array->shape[1] ? separator : '\n', file);
    }
    return EXIT_DONE;
}

#define TABLE_FORMAT(extension, between)                                                           \
    {                                                                                              \
        extension, .read = table_read, .write = table_write, .has_parts = true,                    \
                   .separator = (between)                                                          \
    }

const format csv_format = TABLE_FORMAT(".csv", ',');
const format tsv_format = TABLE_FORMAT(".tsv", '\t');
const format txt_format = TABLE_FORMAT(".txt", ' ');
const format dat_format = TABLE_FORMAT(".dat", ' ');
