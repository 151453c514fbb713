#include "repeat.h"

#include "core/runtime/queue.h"
#include "core/shared/hash.h"
#include "work.h"

#include <stdlib.h>

enum { KNOWN_SETS = 32, KNOWN_WAYS = 4, MOST_SCALARS = 256, ALIGNMENT = 64 };

/* A terminal of the schedule: one of the outline's storages, or a new result. */
typedef struct known_terminal {
    int64_t origin; /* that the storage had in the outline */
    int storage;    /* or -1 */
    int result;     /* the delivery */
    ag_dtype dtype;
    int ndim;
    int64_t shape[AG_MAX_DIMS];
} known_terminal;

typedef struct known_call {
    uint64_t hash;
    schedule *schedule; /* NULL while it is empty */
    int word_count;
    uint64_t *words; /* then all the other arrays, in one allocation */
    formula_list formulas;
    ag_scalar *scalars;
    known_terminal *terminals;
    fresh_draw *draws;
    int draw_count;
} known_call;

void outline_begin(call_outline *call, ag_queue *queue)
{
    memset(call, 0, offsetof(call_outline, words));
    call->queue = queue;
    call->formulas.items = call->formula_room;
    call->formulas.uses = call->use_room;
}

void outline_add_word(call_outline *call, uint64_t word)
{
    if (call->word_count < OUTLINE_WORDS)
        call->words[call->word_count++] = word;
    else
        call->overflows = true;
}

void outline_add_name(call_outline *call, const char *name)
{
    uint64_t word = 0;
    for (int i = 1; name && *name && !call->overflows; name++, i++) {
        word = word << 8 | (unsigned char)*name;
        if (i % 8 == 0) {
            outline_add_word(call, word);
            word = 0;
        }
    }
    outline_add_word(call, word);
}

void outline_add_number(call_outline *call, const ag_number *number)
{
    outline_add_word(call, number->kind);
    call->overflows |= !formulas_add_argument(&call->formulas, number);
}

static int find_storage(const call_outline *call, const storage *s)
{
    for (int i = 0; i < call->storage_count; i++)
        if (call->storages[i] == s)
            return i;
    return -1;
}

void outline_add_array(call_outline *call, const ag_array *x)
{
    if (!x) {
        outline_add_word(call, UINT64_MAX);
        return;
    }
    storage *s = x->storage;
    call->overflows |=
        !s || x->queue != call->queue || s->is_lost || call->storage_count == OUTLINE_ARRAYS;
    if (call->overflows)
        return;
    int place = find_storage(call, s);
    if (place < 0) {
        call->storages[place = call->storage_count++] = s;
        call->origins[place] = x->offset & -ALIGNMENT;
    }
    outline_add_word(call, (uint64_t)1 << 63 | (uint64_t)place << 32 | x->dtype << 16 |
                               x->ndim << 8 | (s->recordings > 0) << 4 | s->has_no_negative << 5 |
                               s->is_borrowed << 3 | s->is_read_only << 2 | s->is_fixed << 1 |
                               x->is_windowed);
    call->has_borrowed |= s->is_borrowed;
    /* A small part of an array, such as a row, is scheduled alike wherever it lies. */
    bool is_small_part = ag_array_size(x) * ag_type(x->dtype)->bytes <= s->bytes / 2;
    outline_add_word(call, x->offset - call->origins[place]);
    outline_add_word(call, is_small_part ? -1 : call->origins[place]);
    outline_add_word(call, s->bytes);
    outline_add_word(call, atomic_load_explicit(&s->checked_extent, memory_order_relaxed));
    for (int d = 0; d < x->ndim; d++) {
        outline_add_word(call, x->shape[d]);
        outline_add_word(call, x->strides[d]);
    }
}

static uint64_t hash_of(const call_outline *call)
{
    uint64_t sum = 0;
    for (int i = 0; i < call->word_count; i++)
        sum = sum * 31 + call->words[i];
    return hash_word(0, sum);
}

/* The entry for this outline, whatever its numbers; or else the one to replace. */
static known_call *find_place(known_call *all, const call_outline *call, uint64_t hash,
                              bool *is_same)
{
    known_call *set = &all[hash % KNOWN_SETS * KNOWN_WAYS], *spare = NULL;
    for (known_call *k = set; k < set + KNOWN_WAYS; k++) {
        *is_same = k->schedule && k->hash == hash && k->word_count == call->word_count &&
                   memcmp(k->words, call->words, call->word_count * sizeof *k->words) == 0;
        if (*is_same)
            return k;
        spare = k->schedule ? spare : k;
    }
    return spare ? spare : &set[(hash >> 32) % KNOWN_WAYS];
}

static void forget(known_call *k)
{
    schedule_release(k->schedule);
    free(k->words);
    *k = (known_call){0};
}

void work_forget_calls(pending_work *w)
{
    for (int i = 0; w->known_calls && i < KNOWN_SETS * KNOWN_WAYS; i++)
        forget(&w->known_calls[i]);
    free(w->known_calls);
    w->known_calls = NULL;
}

/* False where the work uses memory that the outline does not name, or a new result is empty. */
static bool trace_terminals(const pending_work *w, known_terminal *terminals)
{
    const call_outline *call = w->outline;
    int results = 0;
    for (int r = 0; r < call->result_count; r++)
        results += w->deliveries[r].value != NULL;
    for (int i = 0; i < w->list.terminal_count; i++) {
        known_terminal *t = &terminals[i];
        *t = (known_terminal){.storage = find_storage(call, w->storages[i]), .result = -1};
        t->origin = t->storage < 0 ? 0 : call->origins[t->storage];
        for (int r = 0; r < call->result_count; r++) {
            lazy *x = w->deliveries[r].value;
            if (!x || x->storage != w->storages[i])
                continue;
            *t = (known_terminal){0, -1, r, x->dtype, x->ndim, {0}};
            memcpy(t->shape, x->shape, sizeof t->shape);
            results--;
        }
        if (t->storage < 0 && t->result < 0)
            return false;
    }
    return results == 0;
}

/* Copies some items to *next, moves that on, and gives the copy. */
static void *append(char **next, const void *items, size_t bytes)
{
    void *copy = *next;
    *next = bytes ? mempcpy(copy, items, bytes) : copy;
    return copy;
}

void work_remember_call(pending_work *w, schedule *s)
{
    const call_outline *call = w->outline;
    known_terminal terminals[OUTLINE_ARRAYS];
    int count = w->list.terminal_count;
    if (count > OUTLINE_ARRAYS || w->scalar_count > MOST_SCALARS || !schedule_is_small(s) ||
        !trace_terminals(w, terminals))
        return;
    if (!w->known_calls)
        w->known_calls = calloc(KNOWN_SETS * KNOWN_WAYS, sizeof *w->known_calls);
    size_t word_bytes = call->word_count * sizeof *call->words;
    size_t formula_bytes = call->formulas.count * sizeof(formula);
    size_t use_bytes = call->formulas.use_count * sizeof(formula_use);
    size_t scalar_bytes = w->scalar_count * sizeof(ag_scalar);
    size_t terminal_bytes = count * sizeof *terminals;
    size_t draw_bytes = w->draw_count * sizeof *w->draws;
    char *next = w->known_calls ? malloc(word_bytes + formula_bytes + use_bytes + scalar_bytes +
                                         terminal_bytes + draw_bytes)
                                : NULL;
    if (!next)
        return;

    known_call made = {hash_of(call), s, call->word_count, .formulas = call->formulas};
    made.words = append(&next, call->words, word_bytes);
    made.formulas.items = append(&next, call->formulas.items, formula_bytes);
    made.formulas.uses = append(&next, call->formulas.uses, use_bytes);
    made.scalars = append(&next, w->scalars, scalar_bytes);
    made.terminals = append(&next, terminals, terminal_bytes);
    made.draws = append(&next, w->draws, draw_bytes);
    made.draw_count = w->draw_count;
    bool unused;
    known_call *k = find_place(w->known_calls, call, made.hash, &unused);
    schedule_retain(s);
    forget(k);
    *k = made;
}

static ag_status run_known(graph *g, const known_call *k, const call_outline *call,
                           const delivery *deliveries)
{
    storage *storages[OUTLINE_ARRAYS];
    block *memories[OUTLINE_ARRAYS];
    int64_t shifts[OUTLINE_ARRAYS];
    ag_array *made[OUTLINE_ARRAYS];
    int count = schedule_terminal_count(k->schedule);
    for (int i = 0; i < count; i++) {
        const known_terminal *t = &k->terminals[i];
        if (t->storage < 0 &&
            !lazy_adopt(g, array_new_pending(g->queue, t->dtype, t->ndim, t->shape, &made[i]),
                        &made[i]))
            return g->status;
        storages[i] = t->storage < 0 ? made[i]->storage : call->storages[t->storage];
        shifts[i] = t->storage < 0 ? 0 : call->origins[t->storage] - t->origin;
    }
    if (k->draw_count) {
        ag_scalar first_key;
        TRY(generator_take(g->queue, k->draw_count, &first_key));
        draws_set_keys(k->draws, k->draw_count, first_key, k->scalars);
    }
    TRY(work_run(g->queue, k->schedule, storages,
                 &(schedule_arguments){memories, shifts, k->scalars, NULL}));
    for (int i = 0; i < count; i++)
        if (k->terminals[i].storage < 0)
            *deliveries[k->terminals[i].result].out = ag_array_retain(made[i]);
    return AG_OK;
}

/* The outline does not say how wrapped arrays overlap. */
static bool has_aliases(const call_outline *call)
{
    for (int i = 0; call->has_borrowed && i < call->storage_count; i++)
        for (int other = 0; other < i; other++)
            if (storages_overlap(call->queue, call->storages[i], call->storages[other]))
                return true;
    return false;
}

ag_status graph_repeat(graph *g, call_outline *call, int count, const delivery *deliveries)
{
    if (!graph_is_direct(g) || call->overflows || has_aliases(call))
        return AG_DECLINED;
    bool is_same = false;
    known_call *all = g->work->known_calls;
    known_call *k = all ? find_place(all, call, hash_of(call), &is_same) : NULL;
    if (is_same && (formulas_are_current(&k->formulas, &call->formulas) ||
                    formulas_update(&k->formulas, &call->formulas, k->scalars)))
        return run_known(g, k, call, deliveries);
    if (is_same)
        forget(k);
    call->result_count = count;
    g->work->outline = call;
    return AG_DECLINED;
}

formula_list *graph_formulas(const graph *g)
{
    return g->work && g->work->outline ? &g->work->outline->formulas : NULL;
}

static void outline_add_bytes(call_outline *call, const char *bytes, size_t count)
{
    for (size_t done = 0; done < count; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + done, count - done < sizeof word ? count - done : sizeof word);
        outline_add_word(call, word);
    }
}

ag_status graph_call(build_fn *build, const void *request, size_t request_bytes, int count,
                     const ag_array *const *arrays, ag_array **out)
{
    graph g;
    call_outline call;
    delivery result = {NULL, out};
    graph_begin(&g, arrays[0]->queue);
    for (int i = 1; i < count; i++)
        lazy_array(&g, arrays[i]);
    if (out && graph_is_direct(&g)) {
        outline_begin(&call, g.queue);
        outline_add_word(&call, (uintptr_t)build);
        outline_add_bytes(&call, request, request_bytes);
        for (int i = 0; i <= count; i++)
            outline_add_array(&call, i < count ? arrays[i] : *out);
        ag_status status = graph_repeat(&g, &call, 1, &result);
        if (status != AG_DECLINED)
            return graph_end(&g, status);
    }
    result.value = g.status == AG_OK ? build(&g, request, arrays) : NULL;
    return deliver(&g, 1, &result);
}
