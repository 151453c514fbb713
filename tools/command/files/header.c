/* Telling a table's titles, header and footer from its data. */
#include "table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int refuse_word(const table *t, cursor row)
{
    int64_t header_line = MAX(row.line, t->preamble.line);
    char decimal = t->options.decimal;
    cell c = {"", 0, false};
    numeral n;
    bool is_word = false;
    while (!is_word && next_cell(&row, &c))
        is_word = columns_place(&t->columns, row.column) >= 0 && !cell_is_missing(c) &&
                  !cell_to_numeral(c, decimal, &n);
    if (!is_word)
        return command_failed(LINE
                              " may be data or a title; say how many lines are above the data, "
                              "as with --header %" PRId64,
                              t->path, row.line, header_line);
    if (cell_to_numeral(c, 0, &n))
        return command_failed(PLACE "`%.*s` has another decimal mark than the rest of the table",
                              PLACE_OF(t, row), CELL_SHOWN(c));
    return command_failed(PLACE "`%.*s` is not a number; pick other columns with --columns, or "
                                "leave the line out with --header %" PRId64
                                ", with --footer, or with `# ` before it",
                          PLACE_OF(t, row), CELL_SHOWN(c), header_line);
}

static bool resembles_data(cursor row)
{
    bool has_name = false;
    numeral n;
    for (cell c; next_cell(&row, &c);) {
        if (cell_resembles_data(c) || (!cell_is_placeholder(c) && cell_to_numeral(c, 0, &n)))
            return true;
        has_name |= !cell_is_missing(c) && !cell_is_placeholder(c);
    }
    return !has_name;
}

/* A row that ends in rising whole numbers, as a header of years or of positions does. */
typedef struct numbering {
    int64_t lead;  /* cells before the numbers */
    int64_t count; /* of the numbers; 0 where the row is not of this kind */
    int64_t first;
    bool is_consecutive, is_quoted;
} numbering;

static numbering read_numbering(cursor row)
{
    numbering found = {.is_consecutive = true, .is_quoted = true};
    int64_t last = -1;
    numeral n;
    for (cell c; next_cell(&row, &c);) {
        if (!cell_to_numeral(c, 0, &n)) {
            if (found.count && c.length)
                return (numbering){0};
            found.lead += !found.count;
            continue;
        }
        int64_t value = strtoll(n.text, NULL, 10);
        if (!n.is_whole || value <= last)
            return (numbering){0};
        found.first = found.count++ ? found.first : value;
        found.is_consecutive &= found.count == 1 || value - 1 == last;
        found.is_quoted &= c.is_quoted;
        last = value;
    }
    return found;
}

static bool counts_from_zero(numbering n)
{
    return n.count && n.is_consecutive && n.first == 0;
}

/* `,0,1,2` above rows that have labels, as pandas writes an array. */
static bool is_pandas_header(cursor row)
{
    numbering names = read_numbering(row);
    cell corner, label;
    numeral n;
    return counts_from_zero(names) && names.lead == 1 && next_cell(&row, &corner) &&
           !corner.length && next_filled_row(&row) && next_cell(&row, &label) && label.length &&
           (!cell_to_numeral(label, 0, &n) || n.is_whole);
}

int check_first_row(const table *t, int64_t wholes, int64_t fractions)
{
    enum { EARLIEST_YEAR = 1800, LATEST_YEAR = 2200 };
    numbering n = read_numbering(t->first_row);
    if (t->options.has_header_lines || t->header.line || !n.count || wholes + fractions == 0)
        return EXIT_DONE;
    cursor second = t->first_row;
    bool alone_has_quotes = n.is_quoted && next_filled_row(&second) && !row_has_quotes(second);
    bool is_likely, is_possible;
    if (counts_from_zero(n) && !n.lead) {
        /* pandas does not mix 1 and 1.5 in a column, but a signal that starts at 0 often does. */
        is_likely = fractions && (!wholes || n.count > 2);
        is_possible = !fractions || n.count > 1;
    } else {
        bool has_years = n.first >= EARLIEST_YEAR && n.first <= LATEST_YEAR && n.is_consecutive;
        is_likely = !wholes && n.is_consecutive && (n.count > 2 || (has_years && n.count > 1));
        is_possible = n.lead + n.count > 1 && (!wholes || (has_years && n.count > 1));
    }
    int64_t line = t->first_row.line;
    if (is_likely || alone_has_quotes)
        return command_failed(LINE " may be a header of numbers, or data; say --header %" PRId64
                                   " if it is a header, or --header %" PRId64 " if it is data",
                              t->path, line, line, line - 1);
    if (is_possible)
        command_warn(LINE " is read as data; say --header %" PRId64 " if it is a header of "
                          "numbers, or --header %" PRId64 " if it is not",
                     t->path, line, line, line - 1);
    return EXIT_DONE;
}

int check_last_row(const table *t, cursor row)
{
    for (cell c; !t->options.has_footer_lines && next_cell(&row, &c);)
        if (cell_names_total(c))
            return command_failed(PLACE "`%.*s` may mark a row of totals; say --footer 1 to leave "
                                        "it out, or --footer 0 if it is data",
                                  PLACE_OF(t, row), CELL_SHOWN(c));
    return EXIT_DONE;
}

void cut_footer(char *text, int64_t lines)
{
    char *end = text + strlen(text);
    for (; lines > 0 && end > text; lines--) {
        while (end > text && strchr(" \t\r\n,;", end[-1]))
            end--;
        while (end > text && !strchr("\r\n", end[-1]))
            end--;
    }
    *end = '\0';
}

/* The first row below `last_header_line` with numbers and no words in the columns that are read.
 * Below a header, a row may also have nothing in them. */
static bool find_first_row(table *t, int64_t last_header_line)
{
    bool is_below_names = last_header_line > 0;
    for (t->first_row = t->top; next_filled_row(&t->first_row);) {
        cursor row = t->first_row;
        if (row.line <= last_header_line)
            continue;
        row_census census = count_row(row, t->options.decimal, &t->columns);
        if (t->options.has_header_lines)
            return true;
        if (!is_below_names && is_pandas_header(row))
            t->header = row;
        else if (!census.words && (census.numbers || census.missing || is_below_names))
            return true;
        is_below_names |= census.words || t->header.line;
    }
    return false;
}

static int refuse_lack_of_numbers(const table *t)
{
    for (cursor row = t->top; !t->options.has_header_lines && next_filled_row(&row);)
        if (row.line > t->header.line && resembles_data(row))
            return refuse_word(t, row);
    return command_failed("%s has no row of numbers", t->path);
}

/* What the rows above the data turn out to be. */
typedef struct preamble {
    cursor suspect;        /* like data, and with no header below it */
    bool is_firm;          /* the suspect is right below a header, so no later one clears it */
    bool is_below_names;   /* with no empty row between */
    int64_t doubtful_line; /* the first that is left out though it might hold data */
} preamble;

/* Above one column, `about 12` may be a damaged value, though `Channel 2` is a name. */
static bool has_number_among_words(cursor row)
{
    row.separator = ' ';
    return count_row(row, 0, NULL).numbers;
}

static void note_row(table *t, preamble *p, cursor row, row_census data)
{
    row_census census = count_row(row, 0, NULL);
    bool is_known = row.line == t->header.line || t->options.has_header_lines;
    bool lacks_names = !count_row(row, 0, &t->columns).words && census.cells == data.cells;
    bool is_suspect = !is_known && (resembles_data(row) || lacks_names);
    bool has_number = data.cells == 1 ? has_number_among_words(row) : census.numbers;
    if (!p->doubtful_line && !is_known && (p->is_below_names || has_number))
        p->doubtful_line = row.line;
    if (is_suspect) {
        p->suspect = p->suspect.line ? p->suspect : row;
        p->is_firm |= p->is_below_names;
        return;
    }
    int64_t names = census.filled + header_indent(row);
    if (names < data.filled || p->is_below_names)
        return;
    p->suspect.line = p->is_firm ? p->suspect.line : 0;
    p->is_below_names = names <= data.cells;
    t->header = p->is_below_names && row.line > t->header.line ? row : t->header;
}

static int check_preamble(table *t)
{
    row_census data = count_row(t->first_row, 0, NULL);
    preamble p = {0};
    t->preamble = t->top;
    for (cursor row = t->top; next_row(&row) && row.line < t->first_row.line;) {
        bool is_filled = row_kind_of(row) == ROW_FILLED && !(data.cells > 1 && row_is_rule(row));
        if (is_filled || row.line <= t->options.header_lines)
            t->preamble = row;
        if (is_filled)
            note_row(t, &p, row, data);
        else
            p.is_below_names = false;
    }
    if (p.suspect.line)
        return refuse_word(t, p.suspect);
    if (p.doubtful_line)
        command_warn(LINE " is left out as part of the header; if that is right, --header %" PRId64
                          " says so",
                     t->path, p.doubtful_line, t->preamble.line);
    return EXIT_DONE;
}

/* Cells may have been split at marks of thousands or decimal commas, or names at their spaces. */
static int check_width(const table *t, cursor picked_names)
{
    cursor names = picked_names.line ? picked_names : t->header.line ? t->header : t->preamble;
    if (names.line == t->top.line)
        return EXIT_DONE;
    row_census data = count_row(t->first_row, 0, NULL);
    int64_t count = count_row(names, 0, NULL).filled + header_indent(names);
    if (count >= data.filled && count <= data.cells)
        return EXIT_DONE;
#define MISMATCH LINE " has %" PRId64 " name%s, but line %" PRId64 " has %" PRId64 " cells; "
    if (picked_names.line)
        return command_failed(MISMATCH "pick the columns by number", t->path, names.line, count,
                              count == 1 ? "" : "s", t->first_row.line, data.cells);
    /* One cell is usually a title, and so are several words; but one word above spaces is a name.
     */
    bool is_header = t->top.separator == ' ' ? count == 1 : count > 1;
    if (is_header && !t->options.has_header_lines)
        command_warn(MISMATCH "if that is right, --header %" PRId64 " says so", t->path, names.line,
                     count, count == 1 ? "" : "s", t->first_row.line, data.cells, t->preamble.line);
    return EXIT_DONE;
}

int find_data(table *t)
{
    const read_options *o = &t->options;
    cursor names = {0};
    if (columns_find_names(&t->columns, t->top, o->has_header_lines ? o->header_lines : INT64_MAX,
                           t->path, &names) != EXIT_DONE)
        return EXIT_FAILED;
    t->header = names;
    if (!find_first_row(t, o->has_header_lines ? o->header_lines : names.line))
        return refuse_lack_of_numbers(t);
    return check_preamble(t) == EXIT_DONE ? check_width(t, names) : EXIT_FAILED;
}
