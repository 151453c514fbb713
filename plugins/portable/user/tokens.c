#include "tokens.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCE_BYTES = 4 << 20 };

typedef struct lexer {
    const char *at;
    span file;
    unsigned line;
    int directives;
    bool in_directive;
    token *tokens;
    size_t count, capacity;
    size_t directive_start;
} lexer;

bool token_is(const token *t, const char *word)
{
    return strncmp(t->word.text, word, t->word.length) == 0 && word[t->word.length] == '\0';
}

bool tokens_match(const token *a, const token *b)
{
    return a->word.length == b->word.length &&
           memcmp(a->word.text, b->word.text, a->word.length) == 0;
}

/* <ctype.h> would follow the caller's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool token_is_name(const token *t)
{
    return is_letter(t->word.text[0]);
}

bool token_is_defined_here(const token *t)
{
    return t->directive && token_is(t - 1, "define") && token_is(t - 2, "#");
}

void token_blame(const token *t)
{
    host_set_error(AG_ERR_COMPILE, "%.*s:%u: %s", SPAN(t->file), t->line, host->error_message());
}

/* Obeys the directive if it is a #line. */
static void end_directive(lexer *l)
{
    const token *words = &l->tokens[l->directive_start];
    size_t count = l->count - l->directive_start;
    l->in_directive = false;
    if (count < 3 || !token_is(&words[1], "line") || !is_digit(words[2].word.text[0]))
        return;
    l->line = (unsigned)strtoul(words[2].word.text, NULL, 10);
    if (count > 3 && words[3].word.text[0] == '"' && words[3].word.length > 1)
        l->file = (span){words[3].word.text + 1, words[3].word.length - 2};
}

/* The length of a backslash and the line end that it hides, or 0. */
static size_t splice_length(const char *at)
{
    return strncmp(at, "\\\n", 2) == 0 ? 2 : strncmp(at, "\\\r\n", 3) == 0 ? 3 : 0;
}

/* The length of the white space or comment at `at`, or 0. */
static size_t gap_length(const char *at)
{
    const char *end = at;
    if (strncmp(at, "/*", 2) == 0) {
        end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (strncmp(at, "//", 2) != 0)
        return *at && strchr(" \t\r\n\f\v", *at) ? 1 : splice_length(at);
    while (*end && *end != '\n')
        end += splice_length(end) ? splice_length(end) : 1;
    return end - at;
}

static void skip_gaps(lexer *l)
{
    for (size_t length; (length = gap_length(l->at)); l->at += length) {
        for (size_t i = 0; i < length; i++)
            l->line += l->at[i] == '\n';
        if (*l->at == '\n' && l->in_directive)
            end_directive(l);
    }
}

static int token_length(const char *at)
{
    int length = 0;
    while (is_letter(at[length]) || is_digit(at[length]))
        length++;
    if (length > 0 || *at == '\0')
        return length;
    if (*at != '"' && *at != '\'')
        return 1;
    for (length = 1; at[length] && at[length] != '\n' && at[length] != *at; length++)
        length += at[length] == '\\' && (at[length + 1] == *at || at[length + 1] == '\\');
    return length + (at[length] == *at);
}

static bool append(lexer *l, span word)
{
    if (l->count == l->capacity) {
        l->capacity = 2 * l->capacity + 256;
        token *larger = realloc(l->tokens, l->capacity * sizeof *larger);
        if (!larger)
            return false;
        l->tokens = larger;
    }
    int directive = l->in_directive && word.length ? l->directives : 0;
    l->tokens[l->count++] = (token){word, l->file, l->line, directive, NULL};
    return true;
}

const token *token_typedef_start(const token *t)
{
    if (!token_is_name(t) || !token_is(t + 1, ";"))
        return NULL;
    do
        t--;
    while (!token_is(t, "typedef") && (token_is_name(t) || token_is(t, "*")));
    return token_is(t, "typedef") ? t : NULL;
}

static void link_definitions(token *tokens)
{
    for (token *t = tokens + 1; token_exists(t); t++)
        t->definition = token_is_defined_here(t) || token_typedef_start(t) ? t : t[-1].definition;
}

ag_status tokens_read(const char *source, token **tokens)
{
    if (strnlen(source, MAX_SOURCE_BYTES + 1) > MAX_SOURCE_BYTES)
        return FAIL(AG_ERR_ARGUMENT,
                    "a kernel's source may have at most %d MiB; pass large tables as arrays",
                    MAX_SOURCE_BYTES >> 20);
    lexer l = {.at = source, .file = {USER_FILE, sizeof USER_FILE - 1}, .line = 1};
    for (span word = {"", 0}; append(&l, word); l.at += word.length) {
        if (word.length == 0 && l.count > 1) {
            link_definitions(l.tokens);
            *tokens = l.tokens;
            return AG_OK;
        }
        skip_gaps(&l);
        word = (span){l.at, token_length(l.at)};
        if (*l.at == '#' && !l.in_directive) {
            l.in_directive = true;
            l.directives++;
            l.directive_start = l.count;
        }
    }
    free(l.tokens);
    return FAIL_NO_MEMORY();
}
