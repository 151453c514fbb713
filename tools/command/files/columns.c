#include "columns.h"

#include "formats.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static int64_t take_count(const char **at)
{
    int64_t count = 0;
    for (; isdigit((unsigned char)**at); ++*at)
        count = MIN(10 * count + (**at - '0'), LAST_COLUMN);
    return count;
}

/* 3, 5-7 or 9-. Anything else is a name, as is whatever has quotes. */
static column_range parse_range(cell item)
{
    const char *at = item.start;
    column_range range = {.first = take_count(&at)};
    bool has_number = at > item.start;
    range.last = range.first;
    if (*at == '-')
        range.last = isdigit((unsigned char)*++at) ? take_count(&at) : LAST_COLUMN;
    bool is_range = has_number && !item.is_quoted && at == item.start + item.length;
    return is_range ? range : (column_range){.name = item};
}

int columns_parse(const char *text, const char *path, column_list *list)
{
    list->ranges = calloc(strlen(text) + 1, sizeof *list->ranges);
    if (!list->ranges)
        return format_out_of_memory(path);
    cursor items = {.at = text, .separator = ',', .is_in_row = true};
    for (cell item; next_cell(&items, &item);) {
        column_range range = list->ranges[list->count++] = parse_range(item);
        if (!range.name.length && (range.first < 1 || range.last < range.first))
            return command_usage("%s: `%.*s` picks no column: give names, or numbers from 1, or "
                                 "ranges such as 2-5 and 2-",
                                 path, CELL_SHOWN(item));
    }
    return EXIT_DONE;
}

int header_indent(cursor header)
{
    cursor row = header;
    cell name, label;
    if (!next_filled_row(&row) || !next_cell(&header, &name) || !next_cell(&row, &label))
        return 0;
    return name.is_quoted && label.is_quoted && count_cells(row) == count_cells(header) + 1;
}

/* How often the row has the name. Gives the last such column. */
static int64_t find_name(cursor row, cell name, int64_t *column)
{
    int64_t count = 0;
    for (cell c; next_cell(&row, &c);)
        if (c.length == name.length && memcmp(c.start, name.start, c.length) == 0) {
            *column = row.column;
            count++;
        }
    return count;
}

/* Counts the list's names that the row lacks, and gives one of them. */
static size_t count_absent(const column_list *list, cursor row, cell *absent)
{
    size_t count = 0;
    int64_t column;
    for (const column_range *r = list->ranges; r < list->ranges + list->count; r++)
        if (r->name.length && !find_name(row, r->name, &column) && count++ == 0)
            *absent = r->name;
    return count;
}

static int number_names(column_list *list, cursor names, const char *path)
{
    int indent = header_indent(names);
    for (column_range *r = list->ranges; r < list->ranges + list->count; r++) {
        if (!r->name.length)
            continue;
        if (find_name(names, r->name, &r->first) > 1)
            return command_failed("%s: line %" PRId64 " has several columns named `%.*s`; pick one "
                                  "by its number",
                                  path, names.line, CELL_SHOWN(r->name));
        r->last = r->first += indent;
    }
    return EXIT_DONE;
}

int columns_find_names(column_list *list, cursor top, int64_t last_line, const char *path,
                       cursor *names)
{
    cell absent = {0}, lacked = {0};
    size_t fewest = count_absent(list, (cursor){0}, &absent);
    if (fewest == 0)
        return EXIT_DONE;
    cursor row = top, nearest = {0};
    int64_t most_cells = 0;
    row.reads_comments = true;
    while (next_row(&row) && row.line <= last_line) {
        size_t count = count_absent(list, row, &lacked);
        if (count == 0) {
            row.reads_comments = false;
            *names = row;
            return number_names(list, row, path);
        }
        if (count < fewest || (count == fewest && count_cells(row) > most_cells)) {
            most_cells = count_cells(row);
            fewest = count;
            nearest = row;
            absent = lacked;
        }
    }
    if (!nearest.line)
        return command_failed("%s has no header with the name `%.*s`", path, CELL_SHOWN(absent));
    return command_failed("%s has no column named `%.*s`; line %" PRId64 " has `%.*s`", path,
                          CELL_SHOWN(absent), nearest.line,
                          (int)MIN(strcspn(nearest.at, "\r\n"), 200), nearest.at);
}

int columns_fit(column_list *list, int64_t width, const char *path, int64_t *count)
{
    *count = 0;
    for (column_range *r = list->ranges; r < list->ranges + list->count; r++) {
        r->last = r->last == LAST_COLUMN ? MAX(width, r->first) : r->last;
        if (r->last > width)
            return command_failed("%s has no column %" PRId64 ", as its last is %" PRId64
                                  "; a name that is a number needs double quotes",
                                  path, r->last, width);
        for (const column_range *earlier = list->ranges; earlier < r; earlier++)
            if (earlier->first <= r->last && r->first <= earlier->last)
                return command_failed("%s: column %" PRId64 " is picked twice", path,
                                      MAX(earlier->first, r->first));
        *count += r->last - r->first + 1;
    }
    return EXIT_DONE;
}

int64_t columns_place(const column_list *list, int64_t column)
{
    int64_t before = 0;
    for (size_t i = 0; i < list->count; i++) {
        const column_range *r = &list->ranges[i];
        if (column >= r->first && column <= r->last)
            return before + column - r->first;
        before += r->last - r->first + 1;
    }
    return list->count ? -1 : column - 1;
}
