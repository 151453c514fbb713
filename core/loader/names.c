#include "names.h"

#include "search.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct vendor {
    uint32_t id;
    const char *plugin;
    const char *words[2];
} vendors[] = {
    {0x10de, "cuda", {"nvidia"}},
    {0x1002, "hip", {"amd", "rocm"}},
    {0x8086, "levelzero", {"intel"}},
};

/* As SYCL's selectors have them. */
static const struct {
    const char *word, *plugin;
} aliases[] = {
    {"level_zero", "levelzero"},
    {"level-zero", "levelzero"},
    {"ext_oneapi_level_zero", "levelzero"},
    {"ext_oneapi_cuda", "cuda"},
    {"ext_oneapi_hip", "hip"},
};

static const char *const keywords[] = {"gpu", "cpu", "accelerator", "all", "rank", GENERIC_PLUGIN};

/* Near to those, but other things. */
static const char *const other_backends[] = {"apu", "dpu", "fpga",  "ipu",    "npu",    "tpu",
                                             "vpu", "xpu", "zluda", "opengl", "openmp", "openacc"};

uint32_t vendor_of_plugin(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(vendors); i++)
        if (strcasecmp(name, vendors[i].plugin) == 0)
            return vendors[i].id;
    return 0;
}

uint32_t vendor_of_device(const ag_device *info)
{
    uint32_t id = vendor_of_plugin(info->backend);
    for (size_t i = 0; i < ARRAY_LENGTH(vendors) && !id; i++)
        if (strcasestr(info->name, vendors[i].words[0]))
            id = vendors[i].id;
    return id;
}

/* Whether so many letters added, dropped, changed or swapped can turn one word into the other. */
static bool is_within(const char *a, const char *b, int edits)
{
    for (; *a && *a == *b; a++)
        b++;
    if ((!*a && !*b) || edits-- == 0)
        return !*a && !*b;
    return (*a && is_within(a + 1, b, edits)) || (*b && is_within(a, b + 1, edits)) ||
           (*a && *b && is_within(a + 1, b + 1, edits)) ||
           (*a && *b && a[0] == b[1] && a[1] == b[0] && is_within(a + 2, b + 2, edits));
}

/* A known word within so many edits, or NULL. */
static const char *find_word(const char *typed, const plugin_list *list, int edits)
{
#define CONSIDER(word)                                                                             \
    if ((word) && is_within(typed, word, edits))                                                   \
    return word
    for (size_t i = 0; i < ARRAY_LENGTH(vendors); i++) {
        CONSIDER(vendors[i].plugin);
        CONSIDER(vendors[i].words[0]);
        CONSIDER(vendors[i].words[1]);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(keywords); i++)
        CONSIDER(keywords[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(aliases); i++)
        CONSIDER(aliases[i].word);
    for (size_t i = 0; i < list->count; i++)
        CONSIDER(list->plugins[i].name);
#undef CONSIDER
    return NULL;
}

static ag_status check_spelling(const char *typed, const plugin_list *list)
{
    enum { LONG_WORD = 5 }; /* from which on two edits still leave a word plain */
    for (size_t i = 0; i < ARRAY_LENGTH(other_backends); i++)
        if (strcmp(typed, other_backends[i]) == 0)
            return AG_OK;
    for (int edits = 0; edits <= (strlen(typed) < LONG_WORD ? 1 : 2); edits++) {
        const char *meant = find_word(typed, list, edits);
        if (meant && edits == 0)
            return AG_OK;
        if (meant)
            return FAIL(AG_ERR_SYNTAX, "\"%s\" is no backend, vendor or type. Did you mean %s?",
                        typed, meant);
    }
    return AG_OK;
}

static ag_status resolve(term *t, const plugin_list *list)
{
    if (!*t->backend || search_find(list, t->backend, strlen(t->backend)))
        return AG_OK;
    for (size_t i = 0; i < ARRAY_LENGTH(aliases); i++)
        if (strcmp(t->backend, aliases[i].word) == 0)
            snprintf(t->backend, sizeof t->backend, "%s", aliases[i].plugin);
    for (const struct vendor *v = vendors; v < vendors + ARRAY_LENGTH(vendors); v++)
        for (size_t i = 0; i < ARRAY_LENGTH(v->words) && v->words[i]; i++)
            if (strcmp(t->backend, v->words[i]) == 0)
                t->vendor_id = v->id;
    if (!t->vendor_id && strcmp(t->backend, "all") != 0)
        return check_spelling(t->backend, list);
    t->backend[0] = '\0';
    return AG_OK;
}

ag_status names_resolve(selector *s, const plugin_list *list)
{
    for (term *t = s->terms; t < s->terms + s->count; t++)
        if (resolve(t, list) != AG_OK)
            return FAIL(AG_ERR_SYNTAX, "%s \"%.200s\" is not valid: %s", s->origin, s->text,
                        ag_error_message());
    return AG_OK;
}
