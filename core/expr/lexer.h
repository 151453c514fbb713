/* Splits a text into Python's tokens. */
#ifndef EXPR_LEXER_H
#define EXPR_LEXER_H

#include "core/ops/table/value.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_BREAK, /* `;`, or the end of a line outside brackets */
    TOKEN_NAME,
    TOKEN_LITERAL, /* a number, a string or `...` */
    TOKEN_SYMBOL,
} token_kind;

/* A copy serves to look ahead. */
typedef struct lexer {
    token_kind kind;
    span text;     /* of the current token; the next is sought after it */
    value literal; /* its value, if it has one */
    int brackets;  /* that are open */
} lexer;

/* Stands before the first token. */
static inline lexer lexer_begin(const char *text)
{
    return (lexer){.text = {text, 0}};
}

static inline bool ends_statement(const lexer *l)
{
    return l->kind == TOKEN_END || l->kind == TOKEN_BREAK;
}

/* Moves to the next token. On failure, `text` starts at the fault. */
ag_status lexer_next(lexer *l);

#endif
