#include "cells.h"

#include <ctype.h>
#include <string.h>

static bool ends_line(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static const char *after_line_end(const char *at)
{
    return at + (at[0] == '\r' && at[1] == '\n') + (*at != '\0');
}

/* The bytes of the blank that stands here, if one does. */
static size_t blank_at(const char *at, char separator)
{
    if (*at == ' ' || (*at == '\t' && separator != '\t'))
        return 1;
    return strncmp(at, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static const char *after_blanks(const char *at, char separator)
{
    while (blank_at(at, separator))
        at += blank_at(at, separator);
    return at;
}

static const char *after_line(const char *at)
{
    return after_line_end(at + strcspn(at, "\r\n"));
}

static bool is_rule(const char *at)
{
    size_t marks = strspn(at, "#");
    return marks > 1 && ends_line(*after_blanks(at + marks, NO_SEPARATOR));
}

/* Data may begin with # too: a spreadsheet's errors, such as #N/A, or the #### that it shows in a
 * narrow cell, or labels such as #1. So a line of nothing but # is a comment only beside one. */
static bool is_comment(const char *at, bool follows_comment)
{
    at = after_blanks(at, NO_SEPARATOR);
    if (*at != '#')
        return false;
    if (is_rule(at))
        return follows_comment || strncmp(after_line(at), "# ", 2) == 0;
    size_t marks = strspn(at, "#"), numeric = strspn(at, "#0123456789+-.,;|eE \t");
    bool is_error = isupper((unsigned char)at[1]) && !islower((unsigned char)at[2]);
    bool is_whole_cell = at[marks] && strchr(marks > 1 ? ",;|\t" : ",;|", at[marks]);
    bool is_numeric = ends_line(at[numeric]) && strcspn(at, "0123456789\r\n") < numeric &&
                      !blank_at(at + 1, NO_SEPARATOR);
    return !is_error && !is_whole_cell && !is_numeric;
}

cursor cursor_below(const char *text, int64_t lines, char separator)
{
    cursor c = {.at = text, .separator = separator};
    for (; c.line < lines && *c.at; c.line++) {
        c.at = c.line ? after_line_end(c.at) : c.at;
        c.at += strcspn(c.at, "\r\n");
    }
    return c;
}

bool next_row(cursor *c)
{
    cell rest;
    while (next_cell(c, &rest))
        ;
    if (c->line++ > 0)
        c->at = after_line_end(c->at);
    for (bool follows = false; !c->reads_comments && is_comment(c->at, follows); follows = true) {
        c->at = after_line(c->at);
        c->line++;
    }
    if (c->reads_comments && *c->at == '#' && !strchr(",;|", c->at[1]))
        c->at = after_blanks(c->at + 1, NO_SEPARATOR);
    c->column = 0;
    c->is_in_row = *c->at != '\0';
    return c->is_in_row;
}

static bool ends_cell(const cursor *c, const char *at)
{
    return ends_line(*at) || *at == c->separator || (c->separator == ' ' && *at == '\t');
}

/* Takes a quoted cell, in which a quote is doubled. Any other quote is only a character. */
static bool take_quoted(cursor *c, cell *found)
{
    char quote = *c->at;
    if (quote != '"' && quote != '\'')
        return false;
    const char *end = c->at + 1;
    int64_t lines = 0;
    for (; *end && (*end != quote || end[1] == quote); end += 1 + (*end == quote))
        lines += *end == '\n' || (*end == '\r' && end[1] != '\n');
    if (!*end || (lines && quote == '\''))
        return false;
    const char *next = c->separator == ' ' ? end + 1 : after_blanks(end + 1, c->separator);
    if (!ends_cell(c, next))
        return false;
    *found = (cell){c->at + 1, end - c->at - 1, true};
    c->at = next;
    c->line += lines;
    return true;
}

static void trim(cell *found)
{
    const char *start = NULL, *end = found->start;
    for (const char *at = found->start; at < found->start + found->length;) {
        size_t blank = blank_at(at, NO_SEPARATOR);
        start = start || blank ? start : at;
        at += blank ? blank : 1;
        end = blank ? end : at;
    }
    found->start = start ? start : end;
    found->length = end - found->start;
}

bool next_cell(cursor *c, cell *found)
{
    if (!c->is_in_row)
        return false;
    c->at = after_blanks(c->at, c->separator);
    if (!take_quoted(c, found)) {
        *found = (cell){.start = c->at};
        while (!ends_cell(c, c->at))
            c->at++;
        found->length = c->at - found->start;
    }
    trim(found);
    if (c->separator == ' ')
        c->at = after_blanks(c->at, ' ');
    c->is_in_row = !ends_line(*c->at);
    c->at += c->is_in_row && c->separator != ' ';
    c->column++;
    return true;
}

int64_t count_cells(cursor row)
{
    for (cell c; next_cell(&row, &c);)
        continue;
    return row.column;
}

row_kind row_kind_of(cursor row)
{
    cell c = {0};
    while (next_cell(&row, &c))
        if (c.length)
            return ROW_FILLED;
    return row.column > 1 || c.is_quoted ? ROW_EMPTY : ROW_BLANK;
}

bool next_filled_row(cursor *c)
{
    while (next_row(c))
        if (row_kind_of(*c) == ROW_FILLED)
            return true;
    return false;
}

bool row_has_quotes(cursor row)
{
    for (cell c; next_cell(&row, &c);)
        if (c.is_quoted)
            return true;
    return false;
}

bool row_is_rule(cursor row)
{
    return is_rule(after_blanks(row.at, NO_SEPARATOR)) && count_cells(row) == 1;
}
