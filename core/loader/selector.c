#include "selector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"
#define HEX_DIGITS "0123456789abcdef"

enum { MAX_SELECTOR_BYTES = 4096, MAX_TERMS = 256 };

typedef struct span {
    const char *start, *end;
} span;

enum field { BACKEND, TYPE, INDEX, FIELD_COUNT };

/* The caller's locale must not matter. */
static char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static int length_of(span s)
{
    return (int)(s.end - s.start);
}

static span trimmed(const char *start, const char *end)
{
    while (start < end && strchr(SPACES, *start))
        start++;
    while (start < end && strchr(SPACES, end[-1]))
        end--;
    return (span){start, end};
}

/* Moves past the word, if the text begins with it. */
static bool skip_word(span *s, const char *word)
{
    const char *c = s->start;
    for (; c < s->end && *word && lower(*c) == *word; word++)
        c++;
    s->start = *word ? s->start : c;
    return !*word;
}

static bool is_word(span s, const char *word)
{
    return skip_word(&s, word) && s.start == s.end;
}

static bool is_made_of(span s, const char *characters)
{
    for (const char *c = s.start; c < s.end; c++)
        if (!strchr(characters, lower(*c)))
            return false;
    return s.start < s.end;
}

static bool is_number(span s)
{
    return is_made_of(s, "0123456789");
}

static ag_status read_index(span s, int64_t *index)
{
    if (length_of(s) > 9)
        return FAIL(AG_ERR_SYNTAX, "the index %.*s is too large", length_of(s), s.start);
    *index = strtol(s.start, NULL, 10);
    return AG_OK;
}

static ag_status read_text(span s, char *text, size_t capacity)
{
    if ((size_t)length_of(s) >= capacity)
        return FAIL(AG_ERR_SYNTAX, "a name has at most %zu characters", capacity - 1);
    for (int i = 0; i < length_of(s); i++)
        text[i] = lower(s.start[i]);
    return AG_OK;
}

static ag_status read_local_rank(int64_t *rank)
{
    /* Slurm's is last: it is 0 in every process of an mpirun inside one job step. */
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
        "PALS_LOCAL_RANKID",          "SLURM_LOCALID",
    };
    *rank = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++) {
        const char *value = getenv(variables[i]);
        if (!value || !*value)
            continue;
        span number = trimmed(value, value + strlen(value));
        if (!is_number(number))
            return FAIL(AG_ERR_SYNTAX, "%s is \"%s\", which is no rank", variables[i], value);
        return read_index(number, rank);
    }
    return AG_OK;
}

static ag_device_type type_named(span s)
{
    if (is_word(s, "gpu"))
        return AG_DEVICE_GPU;
    if (is_word(s, "cpu"))
        return AG_DEVICE_CPU;
    return is_word(s, "accelerator") ? AG_DEVICE_ACCELERATOR : 0;
}

/* `*next` is the first field that the term may still have. */
static ag_status parse_field(span s, enum field *next, term *t)
{
    enum field field = BACKEND;
    bool is_wild = s.start == s.end || is_word(s, "*");
    if (is_wild)
        field = *next;
    else if (is_number(s) || is_word(s, "rank"))
        field = INDEX;
    else if (type_named(s) && !(*next == BACKEND && is_word(s, "cpu")))
        field = TYPE;
    else if (!is_made_of(s, "abcdefghijklmnopqrstuvwxyz0123456789_-") || *s.start == '-')
        return FAIL(AG_ERR_SYNTAX, "\"%.*s\" is no backend, type or index", length_of(s), s.start);

    if (field < *next || field == FIELD_COUNT)
        return FAIL(AG_ERR_SYNTAX, "\"%.*s\" is out of place", length_of(s), s.start);
    *next = field + 1;
    if (is_wild)
        return AG_OK;
    if (field == TYPE) {
        t->type = type_named(s);
        return AG_OK;
    }
    if (field == INDEX) {
        t->is_rank = !is_number(s);
        return t->is_rank ? read_local_rank(&t->index) : read_index(s, &t->index);
    }
    return read_text(s, t->backend, sizeof t->backend);
}

/* As `anygpu devices`, lspci or nvidia-smi prints it: with a domain of any length, or none. */
static bool read_pci_address(span s, term *t)
{
    enum { SLOT_LENGTH = sizeof "3b:00.0" - 1, MOST_DIGITS = 8 };
    if (skip_word(&s, "pci:") || skip_word(&s, "pci "))
        s = trimmed(s.start, s.end);
    if (length_of(s) < SLOT_LENGTH)
        return false;
    const char *slot = s.end - SLOT_LENGTH;
    if (!is_made_of((span){slot, slot + 2}, HEX_DIGITS) || slot[2] != ':' ||
        !is_made_of((span){slot + 3, slot + 5}, HEX_DIGITS) || slot[5] != '.' ||
        !is_number((span){slot + 6, s.end}))
        return false;
    bool has_domain = slot > s.start;
    if (has_domain && (slot[-1] != ':' || slot - 1 - s.start > MOST_DIGITS ||
                       !is_made_of((span){s.start, slot - 1}, HEX_DIGITS)))
        return false;
    unsigned domain = has_domain ? (unsigned)strtoul(s.start, NULL, 16) : 0;
    return snprintf(t->pci_address, sizeof t->pci_address, "%04x:%.7s", domain, slot) > 0;
}

/* A whole UUID, or after GPU- or MIG- its start, as in CUDA_VISIBLE_DEVICES. */
static bool read_uuid(span s, term *t)
{
    enum { FEWEST_DIGITS = 4, DIGITS = sizeof t->uuid - 1 };
    bool is_marked = skip_word(&s, "gpu-") || skip_word(&s, "mig-");
    int count = 0;
    for (const char *c = s.start; c < s.end; c++)
        count += *c != '-';
    if (!is_made_of(s, HEX_DIGITS "-") || count > DIGITS ||
        count < (is_marked ? FEWEST_DIGITS : DIGITS))
        return false;
    for (char *digit = t->uuid; s.start < s.end; s.start++)
        if (*s.start != '-')
            *digit++ = lower(*s.start);
    return true;
}

static ag_status parse_term(span s, const term *previous, term *t)
{
    if (previous && is_number(s)) {
        if (previous->index == NO_INDEX || previous->is_rank)
            return FAIL(AG_ERR_SYNTAX, "the bare number %.*s must follow a term that ends in one",
                        length_of(s), s.start);
        *t = *previous;
        return read_index(s, &t->index);
    }

    *t = (term){.index = NO_INDEX, .removes = s.start < s.end && *s.start == '!'};
    s = trimmed(s.start + t->removes, s.end);
    if (s.start == s.end)
        return FAIL(AG_ERR_SYNTAX, "a term is empty");

    const char *equals = memchr(s.start, '=', length_of(s));
    if (equals && is_word(trimmed(s.start, equals), "name")) {
        span name = trimmed(equals + 1, s.end);
        if (name.start == name.end)
            return FAIL(AG_ERR_SYNTAX, "name= needs some text after it");
        return read_text(name, t->name, sizeof t->name);
    }

    if (s.end[-1] == ':')
        return FAIL(AG_ERR_SYNTAX, "nothing follows the colon in \"%.*s\"", length_of(s), s.start);
    enum field next = BACKEND;
    for (const char *start = s.start; start < s.end;) {
        span rest = trimmed(start, s.end);
        if (next <= INDEX && (read_pci_address(rest, t) || read_uuid(rest, t)))
            break;
        const char *colon = memchr(start, ':', s.end - start);
        TRY(parse_field(trimmed(start, colon ? colon : s.end), &next, t));
        start = colon ? colon + 1 : s.end;
    }
    return AG_OK;
}

static ag_status parse_terms(const char *text, selector *parsed)
{
    for (bool more = selector_is_set(text); more;) {
        const char *end = text + strcspn(text, ",;");
        term *t = &parsed->terms[parsed->count];
        TRY(parse_term(trimmed(text, end), parsed->count ? t - 1 : NULL, t));
        parsed->count++;
        more = *end != '\0';
        text = end + 1;
    }
    for (size_t i = 0; i < parsed->count; i++)
        if (!parsed->terms[i].removes)
            return AG_OK;
    parsed->terms[parsed->count++] = (term){.index = NO_INDEX};
    return AG_OK;
}

bool selector_is_set(const char *text)
{
    return text && text[strspn(text, SPACES)];
}

ag_status selector_parse(const char *text, const char *origin, selector *parsed)
{
    size_t bytes = text ? strnlen(text, MAX_SELECTOR_BYTES + 1) : 0, terms = 1;
    for (size_t i = 0; i < bytes; i++)
        terms += text[i] == ',' || text[i] == ';';
    if (bytes > MAX_SELECTOR_BYTES || terms > MAX_TERMS)
        return FAIL(AG_ERR_SYNTAX, "%s may have at most %d bytes and %d terms", origin,
                    MAX_SELECTOR_BYTES, MAX_TERMS);
    *parsed = (selector){text, origin, calloc(terms + 1, sizeof(term)), 0};
    if (!parsed->terms)
        return FAIL_NO_MEMORY();
    ag_status status = parse_terms(text, parsed);
    if (status == AG_OK)
        return AG_OK;
    free(parsed->terms);
    parsed->terms = NULL;
    return FAIL(status,
                "%s \"%.200s\" is not valid: %s. A term is [!]backend:type:index, as in cuda:0, "
                "gpu or !hip, or a PCI address, a UUID or name=TEXT",
                origin, text, ag_error_message());
}
