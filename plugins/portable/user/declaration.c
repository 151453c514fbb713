#include "declaration.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ALIAS_DEPTH = 8 };

/* A type's name comes first, and then C's other spellings of it. */
static const char *const spellings[][4] = {
    [AG_BOOL] = {"bool"},
    [AG_I8] = {"int8_t", "signed char"},
    [AG_I16] = {"int16_t", "short"},
    [AG_I32] = {"int32_t", "int"},
    [AG_I64] = {"int64_t", "long"},
    [AG_U8] = {"uint8_t", "unsigned char"},
    [AG_U16] = {"uint16_t", "unsigned short"},
    [AG_U32] = {"uint32_t", "unsigned", "unsigned int"},
    [AG_U64] = {"uint64_t", "unsigned long", "size_t"},
    [AG_F16] = {"ag_float16"},
    [AG_BF16] = {"ag_bfloat16"},
    [AG_F32] = {"float"},
    [AG_F64] = {"double"},
    [AG_C64] = {"ag_complex64"},
    [AG_C128] = {"ag_complex128"},
};

const char *user_type_name(ag_dtype dtype)
{
    return spellings[dtype][0];
}

static ag_dtype dtype_spelled(const char *words)
{
    for (size_t dtype = AG_BOOL; dtype < ARRAY_LENGTH(spellings); dtype++)
        for (const char *const *spelling = spellings[dtype]; *spelling; spelling++)
            if (strcmp(*spelling, words) == 0)
                return (ag_dtype)dtype;
    return AG_DTYPE_DEFAULT;
}

/* The tokens that the nearest earlier #define or typedef of a word stands for. */
static bool find_alias(const token *word, const token *before, const token **first,
                       const token **end)
{
    const token *t = before[-1].definition;
    while (t && !tokens_match(t, word))
        t = t[-1].definition;
    if (t && token_is_defined_here(t)) {
        for (*first = *end = t + 1; (*end)->directive == t->directive;)
            ++*end;
    } else if (t) {
        *first = token_typedef_start(t) + 1;
        *end = t;
    }
    return t != NULL;
}

typedef struct type {
    char words[2 * USER_NAME_BYTES];
    bool is_const, is_global;
    int stars;
    int aliases; /* followed so far, since they may be circular */
} type;

static void read_type(const token *t, const token *end, const token *place, type *result)
{
    for (const token *alias, *alias_end; t < end; t++) {
        if (token_is(t, "const")) {
            result->is_const |= result->stars == 0;
        } else if (token_is(t, "AG_GLOBAL")) {
            result->is_global = true;
        } else if (token_is(t, "*")) {
            result->stars++;
        } else if (result->aliases < MAX_ALIAS_DEPTH && find_alias(t, place, &alias, &alias_end)) {
            result->aliases++;
            read_type(alias, alias_end, place, result);
        } else if (!token_is(t, "restrict")) {
            size_t used = strlen(result->words);
            snprintf(result->words + used, sizeof result->words - used, "%s%.*s", used ? " " : "",
                     SPAN(t->word));
        }
    }
}

static ag_status read_local_array(parameter *p)
{
    p->kind = LOCAL_ARRAY;
    for (p->name = p->first; p->name + 1 < p->end && !token_is(p->name + 1, "[");)
        p->name++;
    if (p->name < p->first + 2 || !token_is(p->end - 1, "]") || token_is(p->name + 2, "]"))
        return FAIL_AT(p->first, "local memory is declared as in `AG_LOCAL float tile[16][16]`");
    return AG_OK;
}

/* Fills in the rest from `first` and `end`. */
static ag_status read_parameter(parameter *p)
{
    if (token_is(p->first, "AG_LOCAL"))
        return read_local_array(p);
    p->name = p->end - 1;
    if (p->name <= p->first || !token_is_name(p->name) || p->name->word.length >= USER_NAME_BYTES)
        return FAIL_AT(p->first,
                       "a parameter is a type and a name of under %d characters, as in "
                       "`ag_position i`, `float a` or `AG_GLOBAL const float *x`",
                       USER_NAME_BYTES);
    type t = {0};
    read_type(p->first, p->name, p->first, &t);
    p->kind = t.stars ? ARRAY : strcmp(t.words, "ag_position") == 0 ? POSITION : NUMBER;
    p->dtype = dtype_spelled(t.words);
    p->is_written = t.stars && !t.is_const;
    if (p->kind != POSITION && (!p->dtype || t.stars > 1))
        return FAIL_AT(p->name,
                       "no array or number has the type of `%.*s`: use bool, int8_t to uint64_t, "
                       "float, double, ag_float16, ag_bfloat16, ag_complex64, ag_complex128, or a "
                       "pointer to one",
                       SPAN(p->name->word));
    if (t.is_global != (p->kind == ARRAY))
        return FAIL_AT(p->name, "`%.*s` is %s", SPAN(p->name->word),
                       t.is_global ? "no pointer, so it cannot be AG_GLOBAL"
                                   : "a pointer, so it needs AG_GLOBAL before its type");
    return AG_OK;
}

static ag_status add_parameter(declaration *kernel, const parameter *p)
{
    if (p->kind == POSITION ? kernel->count > 0 || kernel->ndim == USER_MAX_DIMS : !kernel->ndim)
        return FAIL_AT(p->name, "a kernel's ag_position parameters come first: one to %d of them",
                       USER_MAX_DIMS);
    if (p->kind == LOCAL_ARRAY && !kernel->by_groups)
        return FAIL_AT(p->name, "only an AG_GROUP_KERNEL has local memory");
    if (kernel->count == USER_MAX_PARAMETERS)
        return FAIL_AT(p->name, "a kernel has at most %d parameters besides its positions",
                       USER_MAX_PARAMETERS);
    if (p->kind == POSITION)
        kernel->ndim++;
    else
        kernel->parameters[kernel->count++] = *p;
    return AG_OK;
}

/* The comma or parenthesis after a parameter, or NULL. */
static const token *parameter_end(const token *t)
{
    for (int depth = 0; token_exists(t) && !t->directive && !token_is(t, "{"); t++) {
        if (depth == 0 && (token_is(t, ",") || token_is(t, ")")))
            return t;
        depth += token_is(t, "(") - token_is(t, ")");
    }
    return NULL;
}

/* These would work on the CPU, and give wrong values on a GPU. */
static bool needs_group(const token *t)
{
    static const char *const starts[] = {"ag_shuffle", "ag_subgroup", "ag_local_"};
    static const char *const words[] = {"AG_BARRIER", "AG_FOR_EACH", "AG_SUBGROUP_BARRIER",
                                        "ag_lane",    "ag_ballot",   "ag_any",
                                        "ag_all"};
    bool found = false;
    for (size_t i = 0; i < ARRAY_LENGTH(starts); i++)
        found |= strncmp(t->word.text, starts[i], strlen(starts[i])) == 0;
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        found |= token_is(t, words[i]);
    return found;
}

static ag_status refuse_group_words(const token *body)
{
    const token *t = body + 1;
    for (int depth = 1; depth > 0 && token_exists(t) && !starts_kernel(t); t++) {
        if (needs_group(t))
            return FAIL_AT(t, "only an AG_GROUP_KERNEL can use %.*s", SPAN(t->word));
        depth += token_is(t, "{") - token_is(t, "}");
    }
    return AG_OK;
}

static bool writes_an_array(const declaration *kernel)
{
    for (int i = 0; i < kernel->count; i++)
        if (kernel->parameters[i].is_written)
            return true;
    return false;
}

bool starts_kernel(const token *t)
{
    return !t->directive && (token_is(t, "AG_KERNEL") || token_is(t, "AG_GROUP_KERNEL"));
}

ag_status declaration_read(const token *start, declaration *kernel)
{
    if (!token_is(start + 1, "void") || !token_is_name(start + 2) || !token_is(start + 3, "(") ||
        start[2].word.length >= USER_NAME_BYTES)
        return FAIL_AT(start,
                       "a kernel begins `%.*s void name(`, with a name of under %d characters",
                       SPAN(start->word), USER_NAME_BYTES);
    *kernel = (declaration){.name = start + 2, .by_groups = token_is(start, "AG_GROUP_KERNEL")};

    const token *t = start + 3;
    while (!token_is(t, ")")) {
        parameter p = {.first = t + 1, .end = parameter_end(t + 1)};
        if (!p.end)
            return FAIL_AT(t, "the parameters must end with `)`, and hold no directive");
        TRY(read_parameter(&p));
        TRY(add_parameter(kernel, &p));
        t = p.end;
    }
    if (!token_is(t + 1, "{"))
        return FAIL_AT(t, "a kernel's body must follow its parameters");
    if (!writes_an_array(kernel))
        return FAIL_AT(start, "the kernel has no result: it needs a pointer that is not const");
    return kernel->by_groups ? AG_OK : refuse_group_words(t + 1);
}
