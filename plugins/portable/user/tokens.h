/* A user's source as C tokens, before any preprocessing. */
#ifndef PORTABLE_USER_TOKENS_H
#define PORTABLE_USER_TOKENS_H

#include "plugins/common/host.h"

/* What messages call the source, until a #line of its own says otherwise. */
#define USER_FILE "<source>"
#define USER_TEXT_MARK "#line 1 \"" USER_FILE "\"\n"

typedef struct span {
    const char *text;
    int length;
} span;

/* For printf's "%.*s". */
#define SPAN(s) (s).length, (s).text

/* A word, a quoted literal, or any other one character. */
typedef struct token {
    span word;
    span file;
    unsigned line;
    int directive; /* counts the source's directives from 1; 0 outside one */
    /* The nearest name up to here that a #define or a typedef declares, or NULL. */
    const struct token *definition;
} token;

/* Makes a list for the caller to free, which starts and ends with an empty token. */
ag_status tokens_read(const char *source, token **tokens);

static inline bool token_exists(const token *t)
{
    return t->word.length > 0;
}

bool token_is(const token *t, const char *word);
bool tokens_match(const token *a, const token *b);
bool token_is_name(const token *t);

/* Whether t is the name in a #define. */
bool token_is_defined_here(const token *t);

/* The word `typedef`, if t is the name that one of plain words and stars declares; else NULL. */
const token *token_typedef_start(const token *t);

/* Puts the token's place before the error message, and gives AG_ERR_COMPILE. */
#define FAIL_AT(t, ...)                                                                            \
    (host_set_error(AG_ERR_COMPILE, __VA_ARGS__), token_blame(t), AG_ERR_COMPILE)
void token_blame(const token *t);

#endif
