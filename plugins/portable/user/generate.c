/* A user's module: the dialect, a macro for each kernel that defines its entry point, and then the
 * user's text, in which every token keeps its line and column. */
#include "../launch.h"
#include "../source.h"
#include "declaration.h"
#include "plugins/common/operands.h"
#include "user.h"

#include <stdlib.h>
#include <string.h>

/* The dialect's maths functions, by their number of arguments. */
static const char *const maths_functions[] = {
    ("acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor log "
     "log10 log1p log2 rint round sin sinh sqrt tan tanh trunc"),
    "atan2 copysign fmax fmin fmod hypot nextafter pow",
    "fma",
};

/* CUDA and HIP have both `sin` for every real type and `sinf`. The others lack one each, and a
 * CUDA device's module may be read as OpenCL C. */
static void write_maths(source *s, ag_dialect dialect)
{
    static const char *const arguments[] = {"a", "a, b", "a, b, c"};
    static const char *const sums[] = {"(a)", "(a) + (b)", "(a) + (b) + (c)"};
    source_printf(s, "#ifndef AG_ON_CUDA\n");
    for (size_t i = 0; i < ARRAY_LENGTH(maths_functions); i++) {
        for (const char *at = maths_functions[i]; *at; at += strspn(at, " ")) {
            span name = {at, (int)strcspn(at, " ")};
            at += name.length;
            if (dialect == AG_DIALECT_HOST)
                source_printf(s, "#define %.*s(%s) AG_FOR_TYPE_OF(%s, %.*s)(%s)\n", SPAN(name),
                              arguments[i], sums[i], SPAN(name), arguments[i]);
            else if (dialect != AG_DIALECT_HIP)
                source_printf(s, "#define %.*sf(%s) %.*s(AG_AS_FLOATS_%zu(%s))\n", SPAN(name),
                              arguments[i], SPAN(name), i + 1, arguments[i]);
        }
    }
    source_printf(s, "#endif\n");
}

static bool is_macro(const token *last, const token *name)
{
    for (const token *t = last->definition; t; t = t[-1].definition)
        if (tokens_match(t, name) && token_is_defined_here(t))
            return true;
    return false;
}

/* The name of the kernel, helper or table that starts at t, or NULL. */
static const token *name_declared_by(const token *t)
{
    if (t->directive || !(starts_kernel(t) || token_is(t, "AG_FN") || token_is(t, "AG_CONSTANT")))
        return NULL;
    while (token_is_name(t + 1) || token_is(t + 1, "*"))
        t++;
    bool is_declared = token_is(t + 1, "(") || token_is(t + 1, "[") || token_is(t + 1, "=");
    bool is_reserved = t->word.text[0] == '_' || strncmp(t->word.text, "AG_", 3) == 0 ||
                       token_is(t, "re") || token_is(t, "im"); /* a complex number's members */
    return is_declared && token_is_name(t) && !is_reserved ? t : NULL;
}

/* Each language builds in names of its own, such as dot, step and max. */
static void write_renamings(source *s, const token *tokens)
{
    const token *last = tokens;
    while (token_exists(last + 1))
        last++;
    for (const token *t = tokens + 1; token_exists(t); t++) {
        const token *name = name_declared_by(t);
        if (name && !is_macro(last, name))
            source_printf(s, "#undef %.*s\n#define %.*s ag_user_%.*s\n", SPAN(name->word),
                          SPAN(name->word), SPAN(name->word));
    }
}

/* On one line, with a space wherever there was a gap. */
static void write_tokens(source *s, const token *t, const token *end)
{
    for (; t < end; t++) {
        bool touches = t[-1].word.text + t[-1].word.length == t->word.text;
        source_printf(s, "%s%.*s", touches ? "" : " ", SPAN(t->word));
    }
}

/* A row of the list that user_entry.h describes. */
static void write_parameter(source *s, const parameter *p, int index)
{
    if (p->kind == LOCAL_ARRAY) {
        source_printf(s, " AG_USE##_LOCAL(ag_%d,", index);
        write_tokens(s, p->first + 1, p->name);
        source_printf(s, ", ");
        write_tokens(s, p->name + 1, p->end);
        source_printf(s, ")");
        return;
    }
    const char *qualifier = p->kind == ARRAY && !p->is_written ? "const " : "";
    source_printf(s, " AG_USE##_%s(ag_%d, %s%s, %s%s)", p->kind == ARRAY ? "ARRAY" : "NUMBER",
                  index, qualifier, user_type_name(p->dtype), qualifier,
                  user_type_name(p->dtype == AG_BOOL ? AG_U8 : p->dtype));
}

/* The macro that takes the place of a kernel's first token, and is as long. */
static void write_mark(source *s, const token *start, int number)
{
    source_printf(s, "AG_K%0*d", start->word.length - (int)strlen("AG_K"), number);
}

static ag_status write_entries(source *s, const token *tokens)
{
    int number = 0;
    for (const token *t = tokens + 1; token_exists(t); t++) {
        if (!starts_kernel(t))
            continue;
        declaration kernel;
        TRY(declaration_read(t, &kernel));
        source_printf(s, "#define AG_LIST_%d(AG_USE)", ++number);
        for (int i = 0; i < kernel.count; i++)
            write_parameter(s, &kernel.parameters[i], i);
        source_printf(s, "\n#define ");
        write_mark(s, t, number);
        source_printf(s, " AG_ENTRY(%.*s, " USER_ENTRY_PREFIX "%.*s, %s, %d, AG_LIST_%d)\n",
                      SPAN(kernel.name->word), SPAN(kernel.name->word),
                      kernel.by_groups ? "AG_BY_GROUPS" : "AG_BY_THREADS", kernel.ndim, number);
    }
    return AG_OK;
}

static void write_text(source *s, const char *text, const token *tokens)
{
    source_printf(s, USER_TEXT_MARK);
    int number = 0;
    for (const token *t = tokens + 1; token_exists(t); t++) {
        if (!starts_kernel(t))
            continue;
        source_printf(s, "%.*s", (int)(t->word.text - text), text);
        write_mark(s, t, ++number);
        text = t->word.text + t->word.length;
    }
    source_printf(s, "%s\n", text);
}

/* Whether a reserved name has this start, or could be pasted into one that has. */
static bool mentions(const token *tokens, const char *start)
{
    for (const token *t = tokens + 1; token_exists(t); t++)
        if (t->word.length >= (int)strlen("ag_") &&
            strncmp(t->word.text, start, min_i64(t->word.length, (int64_t)strlen(start))) == 0)
            return true;
    return false;
}

/* Each part costs time to compile, so only those that the text mentions are added. */
static void write_dialect(source *s, const token *tokens)
{
    static const struct {
        const char *file, *words[8];
    } parts[] = {
        {"user_half.h", {"ag_float16", "ag_bfloat16", "ag_from_", "ag_to_"}},
        {"user_vectors.h", {"AG_LOAD_VECTOR", "AG_STORE_VECTOR"}},
        {"user_atomics.h", {"ag_atomic_", "ag_local_"}},
        {"user_subgroups.h",
         {"ag_shuffle", "ag_subgroup", "AG_SUBGROUP_", "ag_lane", "ag_ballot", "ag_any", "ag_all"}},
    };
    source_include(s, "user_dialect.h");
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        const char *const *word = parts[i].words;
        while (*word && !mentions(tokens, *word))
            word++;
        if (*word)
            source_include(s, parts[i].file);
    }
    source_include(s, "user_entry.h");
}

static ag_status write_source(const void *key, const ag_device *device, char **result)
{
    const char *text = key;
    token *tokens;
    TRY(tokens_read(text, &tokens));

    source s;
    source_open(&s, device);
    source_printf(&s, "#define AG_THREADS %u\n", usual_group_size(device));
    write_dialect(&s, tokens);
    write_maths(&s, device->dialect);
    write_renamings(&s, tokens);
    ag_status status = write_entries(&s, tokens);
    write_text(&s, text, tokens);
    free(tokens);

    char *module;
    TRY(source_finish(&s, &module));
    if (status == AG_OK)
        *result = module;
    else
        free(module);
    return status;
}

module_recipe user_module(const char *text)
{
    return (module_recipe){
        .key = text, .key_bytes = strlen(text) + 1, .write_source = write_source};
}
