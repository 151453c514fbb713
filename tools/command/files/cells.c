#include "cells.h"

#include "tools/command/command.h"

#include <ctype.h>
#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0"
#define NARROW_SPACE "\xE2\x80\xAF"
#define MINUS_SIGN "\xE2\x88\x92"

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

/* A spreadsheet's errors, such as #N/A, are not comments. */
static bool is_comment(const char *at)
{
    at = after_blanks(at, NO_SEPARATOR);
    return at[0] == '#' && !(isupper((unsigned char)at[1]) && !islower((unsigned char)at[2]));
}

bool next_row(cursor *c)
{
    cell rest;
    while (next_cell(c, &rest))
        ;
    if (c->line > 0)
        c->at = after_line_end(c->at);
    for (c->line++; is_comment(c->at); c->line++)
        c->at = after_line_end(c->at + strcspn(c->at, "\r\n"));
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

/* Copies what it takes of a cell into a numeral, which has room for all of it. */
typedef struct copier {
    const char *at, *end;
    char *to;
    numeral *numeral;
} copier;

static bool take(copier *c, const char *text, const char *copied)
{
    size_t length = strlen(text);
    if ((size_t)(c->end - c->at) < length || strncasecmp(c->at, text, length) != 0)
        return false;
    c->at += length;
    c->to = stpcpy(c->to, copied);
    return true;
}

static int take_digits(copier *c)
{
    int count = 0;
    for (; c->at < c->end && isdigit((unsigned char)*c->at); count++)
        *c->to++ = *c->at++;
    return count;
}

static bool take_sign(copier *c)
{
    return take(c, "-", "-") || take(c, "+", "+") || take(c, MINUS_SIGN, "-");
}

/* After one to three digits, one kind of mark, each time before three more. */
static bool take_thousands(copier *c, char decimal)
{
    const char *const marks[] = {decimal == '.' ? "," : ".", "'", NO_BREAK_SPACE, NARROW_SPACE};
    for (size_t i = 0; i < ARRAY_LENGTH(marks) && !c->numeral->is_grouped; i++)
        while (take(c, marks[i], "")) {
            c->numeral->is_grouped = true;
            if (take_digits(c) != 3)
                return false;
        }
    return true;
}

static bool take_unsigned(copier *c, char decimal)
{
    const char *start = c->at;
    int digits = take_digits(c);
    if (digits == 0 &&
        (take(c, "nan", "nan") || take(c, "infinity", "inf") || take(c, "inf", "inf"))) {
        c->numeral->is_whole = false;
        return true;
    }
    if (digits >= 1 && digits <= 3 && *start != '0' && !take_thousands(c, decimal))
        return false;
    if (take(c, decimal == '.' ? "." : ",", ".")) {
        c->numeral->is_whole = false;
        int decimals = take_digits(c);
        if (decimal == ',' && (!digits || !decimals))
            return false;
        digits += decimals;
    }
    if (digits && (take(c, "e", "e") || take(c, "d+", "e+") || take(c, "d-", "e-"))) {
        c->numeral->is_whole = false;
        if (c->to[-1] == 'e')
            take_sign(c);
        return take_digits(c) > 0;
    }
    return digits > 0;
}

/* A real number, or as Python writes a complex one: 2j, 1+2j or (1+2j). */
bool cell_to_numeral(cell from, char decimal, numeral *n)
{
    copier c = {from.start, from.start + from.length, n->text, n};
    n->is_whole = true;
    n->is_grouped = false;
    if (from.length >= sizeof n->text)
        return false;
    bool has_brackets = take(&c, "(", "");
    take_sign(&c);
    if (!take_unsigned(&c, decimal))
        return false;
    bool has_two_parts = c.at < c.end && take_sign(&c);
    if (has_two_parts && !take_unsigned(&c, decimal))
        return false;
    n->is_complex = take(&c, "j", "j");
    n->is_whole &= !n->is_complex;
    *c.to = '\0';
    if ((has_two_parts || has_brackets) && !n->is_complex)
        return false;
    return (!has_brackets || take(&c, ")", "")) && c.at == c.end;
}

bool cell_marks_absence(cell c)
{
    static const char *const missing[] = {"NA", "N/A", "null", "None", "nan", "-", "?"};
    for (size_t i = 0; i < ARRAY_LENGTH(missing); i++)
        if (c.length == strlen(missing[i]) && strncasecmp(c.start, missing[i], c.length) == 0)
            return true;
    return false;
}

bool cell_resembles_data(cell c)
{
    size_t digits = 0, letters = 0;
    for (size_t i = 0; i < c.length; i++) {
        digits += isdigit((unsigned char)c.start[i]) != 0;
        letters += isalpha((unsigned char)c.start[i]) != 0;
    }
    bool is_name = c.length && isalpha((unsigned char)*c.start);
    return (digits > 0 && digits >= letters && !is_name) || (c.length > 1 && *c.start == '#');
}
