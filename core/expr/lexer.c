#include "lexer.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* <ctype.h> would follow the caller's locale. */
static bool is_letter(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Above every base for a character that is no digit. */
static int digit_value(char c)
{
    return is_digit(c) ? c - '0' : is_letter(c) && c != '_' ? (c | 0x20) - 'a' + 10 : 99;
}

/* Passes digits, with single underscores between them. */
static const char *skip_digits(const char *at, int base)
{
    while (digit_value(*at) < base)
        at += at[1] == '_' && digit_value(at[2]) < base ? 2 : 1;
    return at;
}

static const char *skip_blanks(const char *at, bool in_brackets)
{
    for (;;) {
        if (*at == '#')
            at += strcspn(at, "\n");
        else if (*at == ' ' || *at == '\t' || *at == '\r' || (*at == '\n' && in_brackets))
            at++;
        else if (*at == '\\' && at[1 + (at[1] == '\r')] == '\n')
            at += 2 + (at[1] == '\r');
        else
            return at;
    }
}

static ag_status read_integer(const char *at, const char *end, int base, value *number)
{
    wide_int n = 0;
    bool leading_zero = base == 10 && *at == '0';
    for (; at < end; at++) {
        if (*at == '_')
            continue;
        if (__builtin_mul_overflow(n, base, &n) ||
            __builtin_add_overflow(n, digit_value(*at), &n) || n >> WIDE_BITS)
            return FAIL(AG_ERR_SYNTAX, "this integer exceeds %d bits; write it as a float",
                        WIDE_BITS);
    }
    if (leading_zero && n != 0)
        return FAIL(AG_ERR_SYNTAX, "an integer cannot begin with 0; octal is written 0o17");
    *number = value_of_integer(n);
    return AG_OK;
}

static ag_status read_real(const char *at, const char *end, double *real)
{
    char *digits = calloc(end - at + 1, 1);
    locale_t plain = digits ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (plain) {
        for (char *to = digits; at < end; at++)
            if (*at != '_')
                *to++ = *at;
        *real = strtod_l(digits, NULL, plain);
        freelocale(plain);
    }
    free(digits);
    return plain ? AG_OK : FAIL_NO_MEMORY();
}

/* Passes the fraction and exponent that may follow decimal digits. */
static const char *skip_real_tail(const char *at)
{
    if (*at == '.')
        at = skip_digits(at + 1, 10);
    if (*at != 'e' && *at != 'E')
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return is_digit(*exponent) ? skip_digits(exponent, 10) : at;
}

static ag_status lex_number(lexer *l)
{
    const char *start = l->text.start, *digits = start;
    int mark = *start == '0' ? start[1] | 0x20 : 0;
    int base = mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
    if (base != 10)
        digits += start[2] == '_' ? 3 : 2;
    const char *whole_end = skip_digits(digits, base);
    const char *end = base == 10 ? skip_real_tail(whole_end) : whole_end;
    bool imaginary = base == 10 && (*end == 'j' || *end == 'J');
    l->text.length = (int)(end - start) + imaginary;
    if (end == digits || is_letter(end[imaginary]) || is_digit(end[imaginary]))
        return FAIL(AG_ERR_SYNTAX, "this is not a number; a product needs `*`");
    if (end == whole_end && !imaginary)
        return read_integer(digits, end, base, &l->literal);

    ag_number number = {.kind = imaginary ? AG_NUMBER_COMPLEX : AG_NUMBER_REAL};
    TRY(read_real(start, end, imaginary ? &number.imag : &number.real));
    l->literal = value_of_number(number);
    return AG_OK;
}

static ag_status lex_string(lexer *l)
{
    const char *start = l->text.start;
    int length = (int)strcspn(start + 1, *start == '"' ? "\"\n" : "'\n");
    if (start[1 + length] != *start)
        return FAIL(AG_ERR_SYNTAX, "this string is never closed");
    l->text.length = length + 2;
    l->literal = (value){.kind = VALUE_STRING, .string = {start + 1, length}};
    return AG_OK;
}

/* Takes `&&`, `||` and `!` too, so that the parser can say what to write instead. */
static ag_status lex_symbol(lexer *l)
{
    const char *at = l->text.start;
    if (!strchr("+-*/%@&|^~<>=!()[],.:", *at)) {
        if (*at > ' ' && *at <= '~')
            return FAIL(AG_ERR_SYNTAX, "`%c` has no meaning here", *at);
        return FAIL(AG_ERR_SYNTAX, "the byte 0x%02x has no meaning here; use plain ASCII",
                    (unsigned char)*at);
    }
    if ((at[1] == *at && strchr("*/<>&|", *at)) || (at[1] == '=' && strchr("<>=!", *at)))
        l->text.length = 2;
    l->brackets += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    return AG_OK;
}

ag_status lexer_next(lexer *l)
{
    const char *at = skip_blanks(l->text.start + l->text.length, l->brackets > 0);
    l->text = (span){at, *at != '\0'};
    l->kind = TOKEN_LITERAL;
    if (*at == '\0') {
        l->kind = TOKEN_END;
    } else if (*at == ';' || *at == '\n') {
        l->kind = TOKEN_BREAK;
    } else if (is_letter(*at)) {
        l->kind = TOKEN_NAME;
        while (is_letter(at[l->text.length]) || is_digit(at[l->text.length]))
            l->text.length++;
    } else if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        TRY(lex_number(l));
        l->literal.is_literal = true;
    } else if (*at == '"' || *at == '\'') {
        return lex_string(l);
    } else if (strncmp(at, "...", 3) == 0) {
        l->text.length = 3;
        l->literal = (value){.kind = VALUE_ELLIPSIS};
    } else {
        l->kind = TOKEN_SYMBOL;
        return lex_symbol(l);
    }
    return AG_OK;
}
