/* Writing the source of the FFT modules: the stages of a tuned one, and their local memory. */
#include "modules.h"

#include "plugins/portable/source.h"
#include "plugins/portable/tiles.h"

#include <string.h>

_Static_assert(sizeof(fft_module) == sizeof(fft_form) + sizeof(fft_radices) + 3,
               "a key has no padding");

enum {
    BANK_ROW_BYTES = 128, /* local memory serves so many neighbouring bytes at once */
    LEAST_COALESCED_BYTES = 32,
};

/* The parameters of kernels/fft/fft_stage.h. */
typedef struct stage {
    uint32_t radix, done, pitch, block, gap;
    bool across, by_rows, opposites, turns, is_returning;
} stage;

typedef struct stage_list {
    stage at[2 * MAX_STAGES + 3];
    int count;
} stage_list;

fft_module generic_module(const fft_engine *engine)
{
    return (fft_module){.dtype = engine->dtype, .group_size = usual_group_size(engine->device)};
}

bool is_scattered(ag_dtype dtype, uint32_t length, uint32_t radix)
{
    return length / radix * ag_type(dtype)->bytes < LEAST_COALESCED_BYTES;
}

/* The butterflies, between stages of radix 1 where they cannot load or store well themselves. */
static stage_list list_stages(const fft_module *module)
{
    const fft_form *form = &module->form;
    const fft_radices *radices = &module->radices;
    stage_list list = {0};
    if (radices->count == 0 || (!form->load_across && !form->staged_in &&
                                is_scattered(module->dtype, form->length, radices->radix[0])))
        list.at[list.count++] = (stage){.radix = 1, .done = 1, .across = form->load_across};

    uint32_t done = 1;
    for (int i = 0; i < radices->count; done *= radices->radix[i++])
        list.at[list.count++] = (stage){radices->radix[i], done, .across = form->load_across};
    bool turns_bins = form->middle == FFT_PAIR_BINS;
    if (turns_bins)
        list.at[list.count++] =
            (stage){2, 1, .across = form->load_across, .opposites = true, .turns = true};
    done = 1;
    for (int i = radices->count - 1; form->returns && i >= 0; done *= radices->radix[i--])
        list.at[list.count++] = (stage){radices->radix[i], done, .across = form->load_across,
                                        .turns = done == 1 && !turns_bins, .is_returning = true};

    stage *last = &list.at[list.count - 1];
    if (form->sink == FFT_PAIR_BINS)
        list.at[list.count++] = (stage){.radix = 2, .done = 1, .opposites = true};
    else if (((list.count == 1 || last->turns) && form->load_across != form->store_across) ||
             (!form->store_across && !form->staged_out && last->radix > 1 &&
              is_scattered(module->dtype, form->length, last->radix)))
        list.at[list.count++] = (stage){.radix = 1, .done = 1};
    list.at[list.count - 1].across = form->store_across;
    list.at[0].by_rows = form->joins_in;
    list.at[list.count - 1].by_rows |= form->joins_out || form->adds_bins;
    return list;
}

/* Lays a stage's results out so that neighbouring threads meet different banks, both as it writes
 * them and as the next stage reads them. */
static void lay_out(stage *s, const stage *next, const fft_form *form, uint32_t banks, bool gaps)
{
    uint32_t banks_per_line = max_i64(banks / form->lines, 1); /* used across: a power of two */
    uint32_t neighbours = s->across ? banks_per_line : banks;
    bool collides = gaps && !s->opposites && s->radix % 2 == 0 && s->done < neighbours &&
                    neighbours % s->done == 0;
    s->block = s->done * s->radix;
    while (s->block % neighbours)
        s->block *= 2;
    s->gap = collides ? s->done : 0;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no radix is zero. */
    s->pitch = form->length + (form->length - 1) / s->block * s->gap;

    /* Threads that meet in a row of banks take `run` words from each of several lines. */
    uint32_t run = s->across || next->across
                       ? banks_per_line
                       : divide_up(form->length, max_i64(s->radix, next->radix));
    if (gaps && run < banks)
        s->pitch = (divide_up(s->pitch, run) | 1) * run;
}

/* Returns the words of local memory that the exchanges need. */
static uint32_t lay_out_all(stage_list *list, const fft_form *form, uint32_t word_bytes, bool gaps)
{
    uint32_t words = 1;
    list->at[list->count - 1].block = 1;
    for (int i = 0; i + 1 < list->count; i++) {
        lay_out(&list->at[i], &list->at[i + 1], form, BANK_ROW_BYTES / word_bytes, gaps);
        if (!list->at[i + 1].turns || list->at[i + 1].opposites)
            words = max_i64(words, list->at[i].pitch * form->lines);
    }
    return words;
}

static uint32_t count_held(const stage_list *list, const fft_module *module)
{
    const fft_form *form = &module->form;
    uint32_t held = 0;
    for (const stage *s = list->at; s < list->at + list->count; s++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no radix is zero. */
        uint32_t per_line = s->opposites ? (form->count + 1) / 2 : form->length / s->radix;
        int64_t rounds = s->by_rows
                             ? divide_up(per_line, module->group_size) * form->lines
                             : divide_up((int64_t)per_line * form->lines, module->group_size);
        held = max_i64(held, rounds * s->radix);
    }
    return held;
}

static bool holds_reals(unsigned storage, bool is_cosine)
{
    return is_cosine || storage == FFT_REAL || storage == FFT_REAL_PAIRS;
}

/* Returns the local memory that this array takes, in reals. */
static uint32_t write_array(source *s, const char *side, unsigned staged, bool is_real,
                            bool in_pairs, unsigned lines)
{
    source_printf(s, "#define %s_REALS %d\n#define %s_PAIRS %d\n", side, is_real, side, in_pairs);
    source_printf(s, "#define STAGED_%s %u\n#define %s_SPACE AG_%s\n#define %s_ELEMENT %s\n", side,
                  staged, side, staged ? "LOCAL" : "GLOBAL", side, is_real ? "REAL" : "COMPLEX");
    return staged ? STAGED_PITCH(staged) * lines * (is_real ? 1 : 2) : 0;
}

static void write_form(source *s, const fft_form *form)
{
    unsigned fields[sizeof *form / sizeof(unsigned)];
    memcpy(fields, form, sizeof fields);
    source_printf(s, "#define FORM {");
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        source_printf(s, "%u, ", fields[i]);
    source_printf(s,
                  "}\n#define LENGTH %u\n#define LINES %u\n#define COUNT %u\n#define IS_WHOLE %d\n",
                  form->length, form->lines, form->count, form->count > 0);
    source_printf(s, "#define FILTERS %u\n#define JOINS_ROWS %d\n#define MIDDLE_REALS %d\n",
                  form->filters, form->joins_in || form->joins_out, form->middle == FFT_REAL_PAIRS);
    source_printf(s, "#define ROW_TERMS %u\n#define COLUMN_TERMS %u\n#define JOINS_TOTALS %u\n",
                  form->row_terms, form->column_terms, form->joins_totals);
    source_printf(s, "#define ADDS_BINS %u\n", form->adds_bins);
    int bits = form->is_huge ? 64 : 32;
    source_printf(s, "#define INDEX u%d\n#define PLACE i%d\n", bits, bits);
    source_printf(s, "#define LOADED_COSINES %u\n#define STORED_COSINES %u\n",
                  form->loads_cosines ? form->cosines.type : 0,
                  form->stores_cosines ? form->cosines.type : 0);
}

static void write_stage(source *s, const stage *step, int number, bool is_last)
{
    source_printf(s, "#define IS_LAST %d\n", is_last);
    source_printf(s,
                  "#define STAGE %d\n#define PREVIOUS %d\n#define RADIX %u\n#define DONE %u\n"
                  "#define ACROSS %d\n#define BY_ROWS %d\n#define OPPOSITES %d\n"
                  "#define TURNS %d\n#define TWIDDLES %s\n"
                  "#define PITCH %u\n#define BLOCK %u\n#define GAP %u\n",
                  number, number - 1, step->radix, step->done, step->across, step->by_rows,
                  step->opposites, step->turns, step->is_returning ? "twiddles_back" : "twiddles",
                  step->pitch, step->block, step->gap);
    source_include(s, "fft_stage.h");
}

/* A large group that had a unit to itself would leave its memory idle while it computes. */
static uint32_t groups_a_unit(const fft_module *module, const ag_device *device)
{
    uint32_t groups = tiles_of(device)->fft_most_threads / module->group_size;
    return groups == 2 ? groups : 0;
}

static void write_tuned(source *s, const fft_module *module, const ag_device *device)
{
    stage_list list = list_stages(module);
    uint32_t bytes = ag_type(module->dtype)->bytes;
    uint32_t words = lay_out_all(&list, &module->form, bytes, true);
    bool in_halves = words * bytes > tile_local_bytes(device);
    if (in_halves)
        words = lay_out_all(&list, &module->form, bytes / 2, true);
    if (words * bytes / 2 > tile_local_bytes(device))
        words = lay_out_all(&list, &module->form, bytes / 2, false);

    const fft_form *form = &module->form;
    write_form(s, form);
    uint32_t in =
        write_array(s, "IN", form->staged_in, holds_reals(form->source, form->loads_cosines),
                    form->in_pairs, form->lines);
    uint32_t out =
        write_array(s, "OUT", form->staged_out, holds_reals(form->sink, form->stores_cosines),
                    form->out_pairs, form->lines);
    if (form->joins_totals)
        out = max_i64(out, module->group_size * FFT_MOST_JOINED_BYTES / (bytes / 2));
    words = max_i64(words, divide_up(max_i64(in, out), in_halves ? 1 : 2));
    source_printf(s, "#define HELD %u\n#define SHARED_WORDS %u\n#define IN_HALVES %d\n",
                  count_held(&list, module), words, in_halves);
    source_printf(s, "#define GROUPS_A_UNIT %u\n", groups_a_unit(module, device));
    source_include(s, "fft_tuned.h");
    for (int i = 0; i < list.count; i++)
        write_stage(s, &list.at[i], i, i == list.count - 1);
    source_printf(s, "DEFINE_TUNED_KERNEL(%d)\n", list.count - 1);
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const fft_module *module = key;
    source s;
    source_begin(&s, device, TYPE_BIT(module->dtype));
    source_include(&s, "lanes.h");
    source_printf(&s, "#define GROUP_SIZE %u\n", module->group_size);
    if (module->form.length)
        write_tuned(&s, module, device);
    else
        source_include(&s, "fft_generic.h");
    return source_finish(&s, text);
}

module_recipe fft_recipe(const fft_module *module)
{
    const char *builtin = module->dtype == AG_C64 ? "fft_c64" : "fft_c128";
    return (module_recipe){module, sizeof *module, write_source,
                           module->form.length ? NULL : builtin, NULL};
}
