#include "dialect.h"

#include <inttypes.h>
#include <string.h>

static bool is_number(cell c, char decimal)
{
    numeral n;
    return (decimal != ',' && cell_to_numeral(c, '.', &n)) ||
           (decimal != '.' && cell_to_numeral(c, ',', &n));
}

row_census count_row(cursor row, char decimal)
{
    row_census census = {0};
    for (cell c; next_cell(&row, &c);) {
        census.cells++;
        if (c.length == 0)
            continue;
        census.filled = census.cells;
        ++*(is_number(c, decimal) ? &census.numbers : &census.words);
    }
    return census;
}

/* How well a separator explains the text. */
typedef struct evidence {
    int64_t rows;    /* that hold only numbers, and the separator */
    int64_t numbers; /* in all rows */
    int64_t header_cells;
} evidence;

static evidence weigh(const char *text, char separator, char decimal)
{
    evidence e = {0};
    if (separator != NO_SEPARATOR && separator != ' ' && !strchr(text, separator))
        return e;
    for (cursor row = cursor_at(text, separator); next_row(&row);) {
        row_census census = count_row(row, decimal);
        if (census.words && !e.rows)
            e.header_cells = census.cells;
        if (census.cells == 1 && separator != NO_SEPARATOR)
            continue;
        e.rows += census.numbers && !census.words;
        e.numbers += census.numbers;
    }
    return e;
}

/* The first number that has a comma outside quotes, where the text is taken as one column. */
static bool find_bare_comma(const char *text, cursor *row, cell *c)
{
    for (*row = cursor_at(text, NO_SEPARATOR); next_row(row);)
        if (next_cell(row, c) && !c->is_quoted && memchr(c->start, ',', c->length) &&
            is_number(*c, 0))
            return true;
    return false;
}

/* `1,5` on every line is two columns, or one with a decimal comma. Two names above them settle it.
 * Failing that the extension does, with a warning. */
static int settle_bare_commas(const char *text, const char *path, char usual, evidence columns,
                              int64_t rows, table_style *style)
{
    cursor row;
    cell c;
    bool may_be_columns = columns.rows == rows;
    if (!find_bare_comma(text, &row, &c) || (may_be_columns && columns.header_cells > 1))
        return EXIT_DONE;
    const char *remedy = "say which with --separator , or --decimal ,";
    if (may_be_columns && (!usual || (usual == ',' && columns.header_cells == 1)))
        return command_failed("%s: line %" PRId64 ", column 1: `%.*s` may be one number or two; %s",
                              path, row.line, (int)c.length, c.start, remedy);
    style->separator = may_be_columns && usual == ',' ? ',' : NO_SEPARATOR;
    command_warn("%s: line %" PRId64 ": `%.*s` is read as %s; %s", path, row.line, (int)c.length,
                 c.start, style->separator == ',' ? "separate numbers" : "one number", remedy);
    return EXIT_DONE;
}

static int settle_separator(const char *text, const char *path, char usual, table_style *style)
{
    static const char candidates[] = {'\t', ';', '|', ',', ' ', NO_SEPARATOR};
    evidence best = {-1, 0, 0}, commas = {0}, e = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(candidates); i++) {
        if (candidates[i] == style->decimal)
            continue;
        e = weigh(text, candidates[i], style->decimal);
        commas = candidates[i] == ',' ? e : commas;
        if (e.rows > best.rows || (e.rows == best.rows && e.numbers > best.numbers)) {
            best = e;
            style->separator = candidates[i];
        }
    }
    bool may_be_one_column = e.rows == best.rows && commas.rows > 0 && !style->decimal;
    return may_be_one_column ? settle_bare_commas(text, path, usual, commas, e.rows, style)
                             : EXIT_DONE;
}

/* A number that only one mark can read settles it. Otherwise there may be some such as 1,234 and
 * 1.234, where a comma is taken as decimal beside semicolons, and a point beside all else. */
static int settle_decimal(const char *text, const char *path, table_style *style)
{
    cursor doubt_at = {0};
    cell doubt = {0};
    style->decimal = style->separator == ';' ? ',' : '.';
    for (cursor row = cursor_at(text, style->separator); next_row(&row);) {
        if (count_row(row, 0).words)
            continue;
        for (cell c; next_cell(&row, &c);) {
            numeral by_point, by_comma;
            bool takes_point = cell_to_numeral(c, '.', &by_point);
            bool takes_comma = cell_to_numeral(c, ',', &by_comma);
            if (takes_point != takes_comma) {
                style->decimal = takes_point ? '.' : ',';
                return EXIT_DONE;
            }
            const numeral *usual = style->decimal == '.' ? &by_point : &by_comma;
            if (takes_point && !doubt.start && usual->is_grouped &&
                strcmp(by_point.text, by_comma.text) != 0) {
                doubt = c;
                doubt_at = row;
            }
        }
    }
    if (!doubt.start)
        return EXIT_DONE;
    return command_failed("%s: line %" PRId64 ", column %" PRId64
                          ": `%.*s` may have a decimal mark "
                          "or a mark of thousands; say which with --decimal . or --decimal ,",
                          path, doubt_at.line, doubt_at.column, (int)doubt.length, doubt.start);
}

int settle_style(const char *text, const char *path, char usual, table_style *style)
{
    if (!style->separator && strncasecmp(text, "sep=", 4) == 0 && text[4] &&
        strchr("\r\n", text[5]))
        style->separator = text[4]; /* Excel's convention */
    if (!style->separator && settle_separator(text, path, usual, style) != EXIT_DONE)
        return EXIT_FAILED;
    return style->decimal ? EXIT_DONE : settle_decimal(text, path, style);
}
