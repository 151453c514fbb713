#include "lines.h"

#include "tokens.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODULE_PLACE "<kernel>:"

/* The lines of the module that come before the user's text. */
static long lines_before_text(const char *module)
{
    const char *mark = strstr(module, USER_TEXT_MARK);
    long lines = 1;
    for (const char *at = module; at < mark; at++)
        lines += *at == '\n';
    return lines;
}

/* The first token from a line of the text on, which knows that line by the user's count. */
static const token *token_at_line(const char *text, const token *tokens, long line)
{
    for (; line > 1 && *text; text++)
        line -= *text == '\n';
    const token *t = tokens + 1;
    while (token_exists(t) && t->word.text < text)
        t++;
    return t;
}

static void write_corrected(FILE *out, const char *message, const char *text, const token *tokens,
                            long skipped)
{
    for (const char *place; (place = strstr(message, MODULE_PLACE));) {
        char *end;
        long line = strtol(place + strlen(MODULE_PLACE), &end, 10);
        fwrite(message, 1, (line > skipped ? place : end) - message, out);
        if (line > skipped) {
            const token *t = token_at_line(text, tokens, line - skipped);
            fprintf(out, "%.*s:%u", SPAN(t->file), t->line);
        }
        message = end;
    }
    fputs(message, out);
}

void correct_lines_in_message(const module_recipe *recipe, const ag_device *device)
{
    if (device->dialect != AG_DIALECT_OPENCL || !strstr(host->error_message(), MODULE_PLACE))
        return;
    char *module = NULL, *corrected = NULL;
    token *tokens = NULL;
    size_t bytes;
    FILE *out = open_memstream(&corrected, &bytes);
    if (out && recipe->write_source(recipe->key, device, &module) == AG_OK &&
        tokens_read(recipe->key, &tokens) == AG_OK)
        write_corrected(out, host->error_message(), recipe->key, tokens, lines_before_text(module));
    if (out && fclose(out) == 0 && bytes > 0)
        host->fail(AG_ERR_COMPILE, corrected);
    free(corrected);
    free(tokens);
    free(module);
}
