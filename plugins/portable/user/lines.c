#include "lines.h"

#include "core/shared/text.h"
#include "tokens.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODULE_PLACE "<kernel>:"

enum { MESSAGE_BYTES = 4096 };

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

static void write_corrected(char *out, const char *message, const char *text, const token *tokens,
                            long skipped)
{
    for (const char *place; (place = strstr(message, MODULE_PLACE));) {
        char *end;
        long line = strtol(place + strlen(MODULE_PLACE), &end, 10);
        text_append(out, MESSAGE_BYTES, "%.*s", (int)((line > skipped ? place : end) - message),
                    message);
        if (line > skipped) {
            const token *t = token_at_line(text, tokens, line - skipped);
            text_append(out, MESSAGE_BYTES, "%.*s:%u", SPAN(t->file), t->line);
        }
        message = end;
    }
    text_append(out, MESSAGE_BYTES, "%s", message);
}

void correct_lines_in_message(const module_recipe *recipe, const ag_device *device)
{
    bool may_be_opencl = device->dialect == AG_DIALECT_OPENCL || device->dialect == AG_DIALECT_CUDA;
    if (!may_be_opencl || !strstr(host->error_message(), MODULE_PLACE))
        return;
    char *module = NULL, message[MESSAGE_BYTES], corrected[MESSAGE_BYTES] = "";
    token *tokens = NULL;
    snprintf(message, sizeof message, "%s", host->error_message());
    if (recipe->write_source(recipe->key, device, &module) == AG_OK &&
        tokens_read(recipe->key, &tokens) == AG_OK)
        write_corrected(corrected, message, recipe->key, tokens, lines_before_text(module));
    host->fail(AG_ERR_COMPILE, *corrected ? corrected : message);
    free(tokens);
    free(module);
}
