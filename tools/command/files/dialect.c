/* Working out a text table's separator and decimal mark. */
#include "table.h"

#include <string.h>

row_census count_row(cursor row, char decimal, const column_list *columns)
{
    row_census census = {0};
    numeral n;
    for (cell c; next_cell(&row, &c);) {
        census.cells++;
        if (c.length == 0)
            continue;
        census.filled = census.cells;
        if (columns && columns_place(columns, row.column) < 0)
            continue;
        ++*(cell_to_numeral(c, decimal, &n) ? &census.numbers
            : cell_is_missing(c)            ? &census.missing
                                            : &census.words);
    }
    return census;
}

/* How well a separator explains the text. Only rows that have the separator count. */
typedef struct evidence {
    int64_t rows;       /* of numbers and nothing else */
    int64_t mixed_rows; /* of numbers and words */
    int64_t numbers;
    int64_t header_cells, last_cells;
} evidence;

static evidence weigh(cursor row, char separator, char decimal)
{
    evidence e = {0};
    if (separator != NO_SEPARATOR && separator != ' ' && !strchr(row.at, separator))
        return e;
    for (row.separator = separator; next_row(&row);) {
        row_census census = count_row(row, decimal, NULL);
        bool has_data = census.numbers || census.missing;
        if (census.words && !census.numbers && !e.rows)
            e.header_cells = census.cells;
        if (!has_data || (census.cells == 1 && separator != NO_SEPARATOR))
            continue;
        ++*(census.words ? &e.mixed_rows : &e.rows);
        e.numbers += census.numbers;
        e.last_cells = census.cells;
    }
    return e;
}

/* Beside words, the count of numbers says little: spaces split a date into several. */
static bool explains_more(evidence a, evidence b)
{
    int64_t lead = 2 * (a.rows - b.rows) + a.mixed_rows - b.mixed_rows;
    if (lead != 0)
        return lead > 0;
    if (a.rows != b.rows)
        return a.rows > b.rows;
    if (a.mixed_rows == 0)
        return a.numbers > b.numbers;
    return a.header_cells == a.last_cells && b.header_cells != b.last_cells;
}

/* The first number that has a comma outside quotes, where the text is taken as one column. */
static bool find_bare_comma(cursor *row, cell *c)
{
    numeral n;
    for (row->separator = NO_SEPARATOR; next_row(row);)
        if (next_cell(row, c) && !c->is_quoted && memchr(c->start, ',', c->length) &&
            cell_to_numeral(*c, 0, &n))
            return true;
    return false;
}

/* `1,5` on every line is two columns, or one with a decimal comma. Two names above them settle it.
 * Failing that the extension does, with a warning. */
static int settle_bare_commas(table *t, cursor row, evidence columns, int64_t rows)
{
    cell c;
    bool may_be_columns = columns.rows == rows;
    if (!find_bare_comma(&row, &c) || (may_be_columns && columns.header_cells > 1))
        return EXIT_DONE;
    const format *named = format_find(t->path);
    char usual = (named ? named : &csv_format)->separator;
    const char *remedy = "say which with --separator , or --decimal ,";
    if (may_be_columns && (usual == ' ' || (usual == ',' && columns.header_cells == 1)))
        return command_failed(PLACE "`%.*s` may be one number or two; %s", PLACE_OF(t, row),
                              CELL_SHOWN(c), remedy);
    t->top.separator = may_be_columns && usual == ',' ? ',' : NO_SEPARATOR;
    command_warn(LINE ": `%.*s` is read as %s; %s", t->path, row.line, CELL_SHOWN(c),
                 t->top.separator == ',' ? "separate numbers" : "one number", remedy);
    return EXIT_DONE;
}

static int guess_separator(table *t)
{
    static const char candidates[] = {'\t', ';', '|', ',', ' ', NO_SEPARATOR};
    char decimal = t->options.decimal;
    cursor start = cursor_below(t->text, t->options.header_lines - 1, NO_SEPARATOR);
    evidence best = {.rows = -1}, commas = {0}, e = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(candidates); i++) {
        if (candidates[i] == decimal)
            continue;
        e = weigh(start, candidates[i], decimal);
        commas = candidates[i] == ',' ? e : commas;
        if (explains_more(e, best)) {
            best = e;
            t->top.separator = candidates[i];
        }
    }
    bool may_be_one_column = e.rows == best.rows && commas.rows > 0 && !decimal;
    return may_be_one_column ? settle_bare_commas(t, start, commas, e.rows) : EXIT_DONE;
}

int settle_separator(table *t)
{
    const char *text = t->text;
    bool has_excel_line = strncasecmp(text, "sep=", 4) == 0 && text[4] &&
                          !strchr("\r\n", text[4]) && strchr("\r\n", text[5]);
    t->top = cursor_below(text, has_excel_line, t->options.separator);
    if (!t->top.separator && has_excel_line)
        t->top.separator = text[4];
    return t->top.separator ? EXIT_DONE : guess_separator(t);
}

/* Where every number with a mark is like 1,234 or 1.234. A comma is usually decimal beside
 * semicolons, and a point beside all else; beside commas or spaces, a point always is. */
static int settle_doubtful_mark(const table *t, cursor at, cell c)
{
    const char *remedy = "say which with --decimal . or --decimal ,";
    if (!memchr(c.start, t->options.decimal, c.length))
        return command_failed(PLACE "`%.*s` may have a decimal mark or a mark of thousands; %s",
                              PLACE_OF(t, at), CELL_SHOWN(c), remedy);
    if (t->top.separator != ',' && t->top.separator != ' ')
        command_warn(PLACE "`%.*s` is read with a decimal mark, and not a mark of thousands; %s",
                     PLACE_OF(t, at), CELL_SHOWN(c), remedy);
    return EXIT_DONE;
}

/* A number that only one mark can read settles it. */
int settle_decimal(table *t)
{
    if (t->options.decimal)
        return EXIT_DONE;
    cursor doubt_at = {0};
    cell doubt = {0};
    t->options.decimal = t->top.separator == ';' ? ',' : '.';
    for (cursor row = t->preamble; next_row(&row);) {
        for (cell c; next_cell(&row, &c);) {
            if (columns_place(&t->columns, row.column) < 0)
                continue;
            numeral by_point, by_comma;
            bool takes_point = cell_to_numeral(c, '.', &by_point);
            bool takes_comma = cell_to_numeral(c, ',', &by_comma);
            if (takes_point != takes_comma) {
                t->options.decimal = takes_point ? '.' : ',';
                return EXIT_DONE;
            }
            /* The first with the unusual mark, or failing that the first with the usual one. */
            bool is_worse =
                !doubt.start || (memchr(doubt.start, t->options.decimal, doubt.length) &&
                                 !memchr(c.start, t->options.decimal, c.length));
            if (takes_point && is_worse && strcmp(by_point.text, by_comma.text) != 0) {
                doubt = c;
                doubt_at = row;
            }
        }
    }
    return doubt.start ? settle_doubtful_mark(t, doubt_at, doubt) : EXIT_DONE;
}
