#include "numerals.h"

#include "core/shared/macros.h"

#include <ctype.h>
#include <string.h>

#define NARROW_SPACE "\xE2\x80\xAF"
#define MINUS_SIGN "\xE2\x88\x92"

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
    bool is_grouped = false;
    for (size_t i = 0; i < ARRAY_LENGTH(marks) && !is_grouped; i++)
        while (take(c, marks[i], "")) {
            is_grouped = true;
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

/* Between a complex number's parts: a sign, with spaces on both sides or neither. */
static bool take_joining_sign(copier *c)
{
    return take(c, " + ", "+") || take(c, " - ", "-") || take(c, "+-", "-") || take_sign(c);
}

/* A real number, or a complex one such as 2j, (1+2j), 1+2i or 1 + 2im. */
static bool read_numeral(cell from, char decimal, numeral *n)
{
    copier c = {from.start, from.start + from.length, n->text, n};
    n->is_whole = true;
    if (from.length >= sizeof n->text)
        return false;
    bool has_brackets = take(&c, "(", "");
    take_sign(&c);
    if (!take_unsigned(&c, decimal))
        return false;
    bool has_two_parts = c.at < c.end && take_joining_sign(&c);
    if (has_two_parts && !take_unsigned(&c, decimal))
        return false;
    n->is_complex =
        c.at < c.end && (take(&c, "j", "j") || take(&c, "im", "j") || take(&c, "i", "j"));
    n->is_whole &= !n->is_complex;
    *c.to = '\0';
    if ((has_two_parts || has_brackets) && !n->is_complex)
        return false;
    return (!has_brackets || take(&c, ")", "")) && c.at == c.end;
}

bool cell_to_numeral(cell c, char decimal, numeral *n)
{
    return (decimal != ',' && read_numeral(c, '.', n)) ||
           (decimal != '.' && read_numeral(c, ',', n));
}

static bool is_among(cell c, const char *const *words,
                     int (*compare)(const char *, const char *, size_t))
{
    for (; *words; words++)
        if (c.length == strlen(*words) && compare(c.start, *words, c.length) == 0)
            return true;
    return false;
}

bool cell_is_missing(cell c)
{
    static const char *const words[] = {"NA",   "N/A",  "n/a",  "#N/A", "<NA>",
                                        "NULL", "null", "None", NULL};
    return !c.length || (!isdigit((unsigned char)*c.start) && is_among(c, words, strncmp));
}

bool cell_is_placeholder(cell c)
{
    static const char *const words[] = {"-", "--", "?", ".", "nan", "n.a.", "missing", NULL};
    return is_among(c, words, strncasecmp);
}

bool cell_names_total(cell c)
{
    static const char *const words[] = {"total", "total:",  "totals", "grand total", "sum",
                                        "mean",  "average", "summe",  "gesamt",      NULL};
    return is_among(c, words, strncasecmp);
}

/* Such as ####, #3 or #DIV/0!. A lone # or #ID may name a column. */
static bool is_spreadsheet_error(cell c)
{
    return c.length > 1 && *c.start == '#' &&
           (!isalpha((unsigned char)c.start[1]) || strchr("!?", c.start[c.length - 1]) ||
            (c.start[1] == 'N' && c.length <= 4 && !cell_is_missing(c)));
}

static bool is_full_width_digit(const char *at)
{
    return strncmp(at, "\xEF\xBC", 2) == 0 && (unsigned char)(at[2] - 0x90) < 10;
}

bool cell_resembles_data(cell c)
{
    size_t digits = 0, letters = 0;
    for (size_t i = 0; i < c.length; i++) {
        digits += isdigit((unsigned char)c.start[i]) || is_full_width_digit(c.start + i);
        letters += isalpha((unsigned char)c.start[i]) != 0;
    }
    bool is_name = c.length && isalpha((unsigned char)*c.start);
    return (digits > 0 && digits >= letters && !is_name) || is_spreadsheet_error(c);
}
