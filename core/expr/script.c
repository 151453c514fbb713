#include "script.h"

#include "core/shared/hash.h"

#include <stdlib.h>
#include <string.h>

ag_status script_new(const char *text, size_t length, script **made)
{
    static _Atomic uint64_t serials;
    script *s = calloc(1, sizeof *s + length + 1);
    if (!s)
        return FAIL_NO_MEMORY();
    atomic_init(&s->references, 1);
    s->serial = ++serials;
    s->length = length;
    memcpy(s->text, text, length);
    *made = s;
    return AG_OK;
}

void script_release(script *s)
{
    if (!s || atomic_fetch_sub(&s->references, 1) != 1)
        return;
    free(s->code);
    free(s->variables);
    free(s);
}

size_t script_bytes(const script *s)
{
    size_t used = s->code_count * sizeof *s->code + s->variable_count * sizeof *s->variables;
    return sizeof *s + s->length + 2 * used;
}

/* Makes room for one more item, by doubling whenever the count is a power of two. */
static void *grow(void *items, int count, size_t size)
{
    return count & (count - 1) ? items : realloc(items, (count ? 2 * count : 1) * size);
}

ag_status script_emit(script *s, const instruction *next)
{
    instruction *code = grow(s->code, s->code_count, sizeof *code);
    if (!code)
        return FAIL_NO_MEMORY();
    s->code = code;
    code[s->code_count++] = *next;
    if (next->op == PUSH_VARIABLE)
        s->variables[next->variable].uses++;
    return AG_OK;
}

static size_t bucket_of(span name)
{
    return hash_bytes(0, name.start, name.length) % NAME_BUCKETS;
}

ag_status script_add_variable(script *s, const variable *next, int *index)
{
    if (s->variable_count == MAX_VARIABLES)
        return FAIL(AG_ERR_SYNTAX, "a text may have at most %d statements and names together",
                    MAX_VARIABLES);
    variable *variables = grow(s->variables, s->variable_count, sizeof *variables);
    if (!variables)
        return FAIL_NO_MEMORY();
    s->variables = variables;
    *index = s->variable_count++;
    variables[*index] = *next;
    if (next->name.length > 0) {
        uint16_t *latest = &s->latest[bucket_of(next->name)];
        variables[*index].earlier = *latest;
        *latest = *index + 1;
    }
    return AG_OK;
}

int script_find_variable(const script *s, span name)
{
    for (int i = s->latest[bucket_of(name)] - 1; i >= 0; i = s->variables[i].earlier - 1) {
        span other = s->variables[i].name;
        if (other.length == name.length && memcmp(other.start, name.start, name.length) == 0)
            return i;
    }
    return -1;
}

static int pushes(const instruction *step)
{
    return step->op == UNPACK || step->op == DUPLICATE ? step->count : step->op != POP_VARIABLE;
}

void script_finish(script *s)
{
    for (int i = 0, depth = 0; i < s->code_count; i++) {
        depth += pushes(&s->code[i]) - instruction_pops(&s->code[i]);
        s->stack_size = depth > s->stack_size ? depth : s->stack_size;
    }
}

static bool continues_character(char c)
{
    return (c & 0xc0) == 0x80;
}

static int count_characters(const char *from, const char *to)
{
    int count = 0;
    for (; from < to; from++)
        count += !continues_character(*from);
    return count;
}

void script_locate_error(const script *s, int position)
{
    enum { REACH = 60, ROOM = MESSAGE_BYTES - 8 * REACH };
    const char *at = s->text + position, *line = s->text;
    int line_number = 1;
    for (const char *c = s->text; c < at; c++)
        if (*c == '\n') {
            line = c + 1;
            line_number++;
        }

    /* A long line is cut to the part around the place, between characters. */
    const char *end = at + strcspn(at, "\r\n");
    const char *from = at - line > REACH ? at - REACH : line;
    const char *to = end - at > REACH ? at + REACH : end;
    while (from < at && continues_character(*from))
        from++;
    while (to > at && continues_character(*to))
        to--;
    char shown[2 * REACH + 1] = "";
    for (const char *c = from; c < to; c++)
        shown[c - from] = (unsigned char)*c < ' ' ? ' ' : *c;

    const char *before = from > line ? "..." : "";
    error_set("line %d, column %d: %.*s\n    %s%s%s\n    %*s", line_number,
              count_characters(line, at) + 1, ROOM, ag_error_message(), before, shown,
              to < end ? "..." : "", (int)strlen(before) + count_characters(from, at) + 1, "^");
}
