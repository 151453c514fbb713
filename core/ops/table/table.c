#include "table.h"

#include <anygpu/eval.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

bool name_matches(span name, const char *alternatives)
{
    for (const char *at = alternatives;; at++) {
        /* An alternative may itself be `|` or a parenthesis. */
        int length = 1 + (int)strcspn(at + 1, "|? ()");
        if (length == name.length && memcmp(at, name.start, length) == 0)
            return true;
        at += length;
        if (*at != '|')
            return false;
    }
}

#define TABLE(topic, rows) {#topic, rows##_functions},
static const struct {
    char topic[16];
    const function *functions;
} tables[] = {FUNCTION_TABLES(TABLE)};
#undef TABLE

const function *function_find(span name, int flags)
{
    for (size_t t = 0; t < ARRAY_LENGTH(tables); t++)
        for (const function *f = tables[t].functions; f->synopsis; f++)
            if ((f->flags & flags) && name_matches(name, f->synopsis))
                return f;
    return NULL;
}

/* They end at a parenthesis. */
static const char *parameters_of(const function *f)
{
    return strchr(f->synopsis, '(') + 1;
}

const char *function_help(const function *f)
{
    return strchr(f->synopsis, ')') + strlen("): ");
}

static void describe(const function *f, span name, ag_function_info *info)
{
    const char *parameters = parameters_of(f);
    snprintf(info->name, sizeof info->name, "%.*s", SPAN_ARGS(name));
    snprintf(info->parameters, sizeof info->parameters, "%.*s", (int)strcspn(parameters, ")"),
             parameters);
    info->help = function_help(f);
}

/* Counts the functions' names as far as the one of that index, which it describes. */
static size_t list_functions(size_t index, ag_function_info *found)
{
    size_t count = 0;
    for (size_t t = 0; t < ARRAY_LENGTH(tables); t++) {
        for (const function *f = tables[t].functions; f->synopsis; f++) {
            for (const char *at = f->synopsis; *at != '(' && (f->flags & AS_FUNCTION);
                 at += *at == '|') {
                span name = {at, (int)strcspn(at, "|(")};
                at += name.length;
                if (count++ != index)
                    continue;
                found->topic = tables[t].topic;
                describe(f, name, found);
                return count;
            }
        }
    }
    return count;
}

ag_status ag_function_count(size_t *count)
{
    REQUIRE(count);
    *count = list_functions(SIZE_MAX, &(ag_function_info){0});
    return AG_OK;
}

ag_status ag_function_describe(size_t index, ag_function_info *info)
{
    REQUIRE(info);
    ag_function_info found = {0};
    size_t count = list_functions(index, &found);
    if (index >= count)
        return FAIL(AG_ERR_ARGUMENT, "there is no function %zu: there are %zu", index, count);
    return report_write(info, &found, sizeof found);
}

enum { LONGEST_NAME = 31 };

/* Whatever their case, swapping two characters costs 1, and adding, dropping or changing one 2. */
static int edit_distance(span a, span b)
{
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= a.length; i++) {
        for (int j = 0; j <= b.length; j++) {
            int least = 2 * (i + j);
            if (i && j) {
                least = cost[i - 1][j - 1] + 2 * ((a.start[i - 1] | 32) != (b.start[j - 1] | 32));
                least = MIN(least, 2 + MIN(cost[i - 1][j], cost[i][j - 1]));
            }
            if (i > 1 && j > 1 && a.start[i - 1] == b.start[j - 2] &&
                a.start[i - 2] == b.start[j - 1])
                least = MIN(least, 1 + cost[i - 2][j - 2]);
            cost[i][j] = least;
        }
    }
    return cost[a.length][b.length];
}

/* Short names are often only one letter from others that mean something else. So are these, which
 * NumPy, SciPy or Python's math has. */
static int tolerated_distance(span name)
{
    static const char others[] =
        "array_equiv|bool_|convolve2d|correlate2d|coshm|deconvolve|dist|erfcx|float128|histogramdd|"
        "insert|integer|isnat|isqrt|oaconvolve|pinvh|radian|rq|short|signm|sinhm|sqrtm|tanhm|"
        "uintc|uintp";
    if (name.length > LONGEST_NAME || name_matches(name, others))
        return -1;
    return name.length <= 4 ? 1 : name.length <= 7 ? 2 : 4;
}

span function_nearest(span name)
{
    span nearest = {"", 0};
    int least = tolerated_distance(name) + 1;
    for (size_t t = 0; least && t < ARRAY_LENGTH(tables); t++) {
        for (const function *f = tables[t].functions; f->synopsis; f++) {
            for (const char *at = f->synopsis; *at != '(' && (f->flags & AS_FUNCTION);
                 at += *at == '|') {
                span known = {at, (int)strcspn(at, "|(")};
                int distance = edit_distance(name, known);
                if (distance < least) {
                    least = distance;
                    nearest = known;
                }
                at += known.length;
            }
        }
    }
    return nearest;
}

bool function_parameter(const function *f, int index, parameter *p)
{
    bool keywords = false;
    for (const char *at = parameters_of(f); *at != ')'; at += *at == ' ') {
        int length = (int)strcspn(at, " )");
        bool starred = *at == '*';
        if (!(starred && length == 1) && index-- == 0) {
            *p = (parameter){.name = {at + starred, (int)strcspn(at + starred, "|? )")},
                             .is_optional = at[length - 1] == '?',
                             .is_keyword_only = keywords,
                             .gathers = starred};
            return true;
        }
        keywords |= starred;
        at += length;
    }
    return false;
}

ag_dtype dtype_named(span name)
{
    static const struct {
        const char *names;
        ag_dtype dtype;
    } others[] = {
        {"bool_", AG_BOOL}, {"int|intp", AG_I64},     {"half", AG_F16},
        {"single", AG_F32}, {"float|double", AG_F64}, {"complex", AG_C128},
    };
    for (ag_dtype dtype = AG_BOOL; dtype_is_valid(dtype); dtype++)
        if (name_matches(name, ag_type(dtype)->name))
            return dtype;
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        if (name_matches(name, others[i].names))
            return others[i].dtype;
    return AG_DTYPE_DEFAULT;
}

ag_dtype dtype_find(span name)
{
    /* "f2" finds float16, which comes before bfloat16. */
    for (ag_dtype dtype = AG_BOOL; dtype_is_valid(dtype) && name.length <= 3; dtype++) {
        char code[16];
        snprintf(code, sizeof code, "%c%d", ag_type(dtype)->kind, ag_type(dtype)->bytes);
        if (name_matches(name, code))
            return dtype;
    }
    return dtype_named(name);
}
