#include "modules.h"

#include "plugins/portable/source.h"

_Static_assert(sizeof(fft_module) == sizeof(fft_form) + sizeof(fft_radices) + 3,
               "a key has no padding");

enum {
    BANK_ROW_BYTES = 128,   /* local memory serves so many neighbouring bytes at once */
    USUAL_HELD_BYTES = 128, /* a thread's share of a tile */
    GROUP_GRAIN = 32,
    LEAST_COALESCED_BYTES = 32,
};

/* The parameters of kernels/fft/fft_stage.h. */
typedef struct stage {
    uint32_t radix, done, pitch, block, gap;
    bool across, opposites, turns, is_returning;
} stage;

typedef struct stage_list {
    stage at[2 * MAX_STAGES + 2];
    int count;
} stage_list;

fft_module generic_module(const fft_engine *engine)
{
    return (fft_module){.dtype = engine->dtype, .group_size = usual_group_size(engine->device)};
}

fft_module tuned_module(const fft_engine *engine, const fft_form *form, fft_radices radices)
{
    int64_t held = USUAL_HELD_BYTES / ag_type(engine->dtype)->bytes;
    for (int i = 0; i < radices.count; i++)
        held = max_i64(held, radices.radix[i]);
    int64_t threads = divide_up(form->length * form->lines, held * GROUP_GRAIN) * GROUP_GRAIN;
    return (fft_module){*form, radices, engine->dtype,
                        min_i64(threads, usual_group_size(engine->device))};
}

/* Whether threads that go along a line with this radix would touch too little memory together. */
static bool is_scattered(const fft_module *module, uint32_t radix)
{
    return module->form.length / radix * ag_type(module->dtype)->bytes < LEAST_COALESCED_BYTES;
}

/* The butterflies, between stages of radix 1 where they cannot load or store well themselves. */
static stage_list list_stages(const fft_module *module)
{
    const fft_form *form = &module->form;
    const fft_radices *radices = &module->radices;
    stage_list list = {0};
    if (radices->count == 0 || (!form->load_across && is_scattered(module, radices->radix[0])))
        list.at[list.count++] = (stage){.radix = 1, .done = 1, .across = form->load_across};

    uint32_t done = 1;
    for (int i = 0; i < radices->count; done *= radices->radix[i++])
        list.at[list.count++] = (stage){radices->radix[i], done, .across = form->load_across};
    done = 1;
    for (int i = radices->count - 1; form->returns && i >= 0; done *= radices->radix[i--])
        list.at[list.count++] = (stage){radices->radix[i], done, .across = form->load_across,
                                        .turns = done == 1, .is_returning = true};

    stage *last = &list.at[list.count - 1];
    if (form->sink == FFT_EVEN_BINS)
        list.at[list.count++] = (stage){.radix = 2, .done = 1, .opposites = true};
    else if ((list.count == 1 && form->load_across != form->store_across) ||
             (!form->store_across && last->radix > 1 && is_scattered(module, last->radix)))
        list.at[list.count++] = (stage){.radix = 1, .done = 1};
    list.at[list.count - 1].across = form->store_across;
    return list;
}

/* Lays a stage's results out so that neighbouring threads meet different banks, both as it writes
 * them and as the next stage reads them. */
static void lay_out(stage *s, const stage *next, const fft_form *form, uint32_t banks, bool gaps)
{
    uint32_t banks_per_line = max_i64(banks / form->lines, 1);
    uint32_t neighbours = s->across ? banks_per_line : banks;
    bool collides = gaps && s->radix % 2 == 0 && s->done < neighbours;
    s->block = max_i64(s->done * s->radix, neighbours);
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
        if (!list->at[i + 1].turns)
            words = max_i64(words, list->at[i].pitch * form->lines);
    }
    return words;
}

static uint32_t count_held(const stage_list *list, const fft_module *module)
{
    uint32_t held = 0;
    for (const stage *s = list->at; s < list->at + list->count; s++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no radix is zero. */
        uint32_t butterflies = (module->form.length / s->radix + s->opposites) * module->form.lines;
        held = max_i64(held, divide_up(butterflies, module->group_size) * s->radix);
    }
    return held;
}

static void write_form(source *s, const fft_form *form)
{
    source_printf(s, "#define LENGTH %u\n#define LINES %u\n", form->length, form->lines);
    source_printf(s, "#define INDEX %s\n", form->is_huge ? "u64" : "u32");
    source_printf(s, "#define FORM {LENGTH, LINES, %u, %u, %u, %u, %u, %u, %u, %u, %u, %u, %u, ",
                  form->source, form->sink, form->load_across, form->store_across, form->has_inner,
                  form->is_huge, form->is_partial, form->is_later, form->chirps, form->weights,
                  form->cuts);
    source_printf(s, "%u, {COSINE_TYPE, %u, %u}}\n#define COSINE_TYPE %u\n", form->returns,
                  form->cosines.is_sine, form->cosines.orthogonalizes, form->cosines.type);
}

static void write_stage(source *s, const stage *step, int number)
{
    source_printf(s,
                  "#define STAGE %d\n#define PREVIOUS %d\n#define RADIX %u\n#define DONE %u\n"
                  "#define ACROSS %d\n#define OPPOSITES %d\n"
                  "#define TURNS %d\n#define TWIDDLES (%d * LENGTH)\n"
                  "#define PITCH %u\n#define BLOCK %u\n#define GAP %u\n",
                  number, number - 1, step->radix, step->done, step->across, step->opposites,
                  step->turns, step->is_returning, step->pitch, step->block, step->gap);
    source_include(s, "fft_stage.h");
}

static void write_tuned(source *s, const fft_module *module, const ag_device *device)
{
    stage_list list = list_stages(module);
    uint32_t bytes = ag_type(module->dtype)->bytes;
    uint32_t words = lay_out_all(&list, &module->form, bytes, true);
    bool in_halves = words * bytes > local_bytes(device);
    if (in_halves)
        words = lay_out_all(&list, &module->form, bytes / 2, true);
    if (words * bytes / 2 > local_bytes(device))
        words = lay_out_all(&list, &module->form, bytes / 2, false);

    write_form(s, &module->form);
    source_printf(s, "#define HELD %u\n#define SHARED_WORDS %u\n#define IN_HALVES %d\n",
                  count_held(&list, module), words, in_halves);
    source_include(s, "fft_tuned.h");
    for (int i = 0; i < list.count; i++)
        write_stage(s, &list.at[i], i);
    source_printf(s, "DEFINE_TUNED_KERNEL(%d)\n", list.count - 1);
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const fft_module *module = key;
    source s;
    source_begin(&s, device, TYPE_BIT(module->dtype));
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
                           module->form.length ? NULL : builtin};
}
