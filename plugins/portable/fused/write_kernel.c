/* The source of a program's module: the outline of its kernels, with their passes and totals. */
#include "writer.h"

#include <stdlib.h>

#define EACH_REDUCTION(r, w, in_pass)                                                              \
    for (int r = next_reduction(w, 0, in_pass); r >= 0; r = next_reduction(w, r + 1, in_pass))

enum { ANY_PASS = -1, MANY_CHUNKS = 16 };

/* The first, from a value on, whose terms are computed in a pass; or -1. */
static int next_reduction(const writer *w, int from, int pass)
{
    for (int v = from; v < w->code->value_count; v++) {
        const program_value *value = &w->code->values[v];
        if (value->kind == GROUP_REDUCE && (pass == ANY_PASS || value->pass == pass + 1))
            return v;
    }
    return -1;
}

static ag_dtype term_type(const writer *w, int r)
{
    return w->code->values[w->code->values[r].args[0]].dtype;
}

static bool is_ordered(const writer *w, int r)
{
    return depends_on_order(w->code->values[r].op, term_type(w, r));
}

static bool has_rising_positions(const writer *w, int r)
{
    int earlier = 0;
    EACH_REDUCTION(other, w, ANY_PASS)
    earlier += other < r;
    return w->code->rising_positions >> earlier & 1;
}

static int points_a_chunk(const writer *w)
{
    return w->stage->sets * w->tile_size;
}

static bool is_kept_point(const writer *w, int point)
{
    return project(w, point, kept_axes(w->code)) == point;
}

/* The lanes of which all or none are present. */
static int whole_lanes(const writer *w)
{
    int wide = w->code->wide_axis;
    return w->clamped_axes >> wide & 1 ? 1 : w->stage->tile[wide];
}

/* Stores */

static bool is_chosen(const writer *w, const program_store *store, bool over_all_axes)
{
    return stores_over_all_axes(w->code, store) == over_all_axes;
}

#define EACH_STORE(store, w, over_all_axes)                                                        \
    for (const program_store *store = (w)->code->stores;                                           \
         store < (w)->code->stores + (w)->code->store_count; store++)                              \
        if (is_chosen(w, store, over_all_axes))

static void add_store_needs(writer *w, bool over_all_axes)
{
    EACH_STORE(store, w, over_all_axes)
    {
        w->is_needed[store->value] = true;
        add_index_needs(w, store->index);
    }
}

static void write_stores(writer *w, int point, int lanes, bool over_all_axes)
{
    WRITE(w, "if ");
    write_presence(w, point, over_all_axes ? EVERY_AXIS : kept_axes(w->code));
    open_block(w);
    EACH_STORE(store, w, over_all_axes)
    write_store(w, store, point, lanes);
    close_block(w);
}

/* The values and stores on the kept axes: a map, or what follows the reductions. With the stores
 * last, a compiler may move any load up. */
static void write_kept_work(writer *w)
{
    int lanes = kept_axes(w->code) >> w->code->wide_axis & 1 ? whole_lanes(w) : 1;
    clear_needs(w);
    add_store_needs(w, false);
    find_needs(w);
    preload(w, 0, points_a_chunk(w), false);
    for (int point = 0; point < points_a_chunk(w); point++)
        declare_values(w, point, 0);
    for (int point = 0; point < points_a_chunk(w); point += lanes)
        if (is_kept_point(w, point))
            write_stores(w, point, lanes, false);
}

/* An absent set repeats the thread's first. */
static void declare_sets(writer *w, const char *first, const char *distance)
{
    for (int set = 0; set < w->stage->sets; set++) {
        WRITE(w, "const bool has_set%d = %s + %d * %s < grid->outputs;\n", set, first, set,
              distance);
        WRITE(w, "ag_offset set%d = has_set%d ? %s + %d * %s : ", set, set, first, set, distance);
        WRITE(w, "has_set0 ? %s : grid->outputs - 1;\n", first);
        declare_origin(w, "set", set, 0, w->code->kept_ndim);
    }
}

static void use_stage(writer *w, const stage_form *stage)
{
    w->stage = stage;
    w->tile_size = tile_points(stage->tile, EVERY_AXIS);
    w->clamped_axes = stage->clamped_axes;
}

/* A tile that reaches beyond an end of the wide axis takes its lanes one at a time. */
static void write_ragged_map(writer *w)
{
    const stage_form *whole = w->stage;
    int wide = w->code->wide_axis;
    WRITE(w, "const ag_offset first = o%d_0, end = first + %d;\n", wide, whole->tile[wide]);
    WRITE(w, "if (first >= 0 && end <= p.extent[%d]) ", wide);
    open_block(w);
    write_kept_work(w);
    WRITE(w, "return;\n");
    close_block(w);

    stage_form single = *whole;
    single.tile[wide] = 1;
    use_stage(w, &single);
    WRITE(w, "AG_NO_UNROLL\nfor (ag_offset at = first < 0 ? 0 : first; ");
    WRITE(w, "at < ag_at_most(end, p.extent[%d]); at++) ", wide);
    open_block(w);
    WRITE(w, "const ag_offset o%d_0 = at;\n", wide);
    write_kept_work(w);
    close_block(w);
    use_stage(w, whole);
}

static void write_map(writer *w)
{
    WRITE(w, "const ag_offset output = group * (AG_GROUP_SIZE * %d) + (i32)AG_LOCAL_ID;\n",
          w->stage->sets);
    WRITE(w, "if (output >= grid->outputs) return;\n");
    declare_sets(w, "output", "AG_GROUP_SIZE");
    (w->stage->is_ragged ? write_ragged_map : write_kept_work)(w);
}

/* Totals. Where the order matters each lane has its own, and the terms of a round are summed among
 * themselves first, which keeps the chain of roundings short. */

static int total_of(const writer *w, int r, int point)
{
    point %= points_a_chunk(w);
    return is_ordered(w, r) ? point : project(w, point, kept_axes(w->code));
}

static void write_identity(writer *w, int r)
{
    const program_value *reduction = &w->code->values[r];
    if (finds_position(reduction->op))
        WRITE(w, "ag_total_of%d(", r);
    write_scalar(w, term_type(w, r), reduction->source);
    /* Where no value beats the identity, all equal it, and the first is the answer. */
    if (finds_position(reduction->op))
        WRITE(w, ", %s)", has_rising_positions(w, r) ? "0" : "AG_LAST_POSITION");
}

static void write_partial(writer *w, int r, int point, const char *split)
{
    int earlier_bytes = 0, kept = w->code->kept_ndim;
    EACH_REDUCTION(other, w, ANY_PASS)
    earlier_bytes += other < r ? total_bytes(w->code, &w->code->values[other]) : 0;
    WRITE(w, "AG_PARTIAL(%d, %d, %.*s0", r, earlier_bytes, kept, "((((((((");
    for (int axis = 0; axis < kept; axis++)
        WRITE(w, ") * p.extent[%d] + i%d_%d", axis, axis, project(w, point, 1U << axis));
    WRITE(w, ", %s)", split);
}

static void declare_kept_indices(writer *w, int point)
{
    for (int axis = 0; axis < w->code->kept_ndim; axis++)
        declare_variable(w, axis, point);
}

static void write_term(writer *w, int r, int point)
{
    const program_value *reduction = &w->code->values[r];
    if (w->stage_number > 0) {
        WRITE(w, "partial%d_%d", r, point);
    } else if (finds_position(reduction->op)) {
        WRITE(w, "ag_total_of%d(", r);
        write_value(w, reduction->args[0], point);
        WRITE(w, ", ");
        write_value(w, reduction->args[1], point);
        WRITE(w, ")");
    } else {
        write_value(w, reduction->args[0], point);
    }
}

/* Choosing is no branch, into which a compiler would move the term's loads. A repeated term does no
 * harm where positions are sought. */
static void append_term(writer *w, int r, int point)
{
    int total = total_of(w, r, point);
    char sum[24];
    snprintf(sum, sizeof sum, "%c%d_%d", is_ordered(w, r) ? 's' : 't', r, total);
    bool starts_sum = is_ordered(w, r) && chunk_of(w, point) == 0;
    if (starts_sum) {
        WRITE(w, "ag_total%d %s = ", r, sum);
        write_identity(w, r);
        WRITE(w, ";\n{ const ag_total%d next = (", r);
    } else {
        WRITE(w, "{ const ag_total%d next = ag_append%d(%s, ", r, r, sum);
    }
    write_term(w, r, point);
    WRITE(w, "); %s = ", sum);
    write_presence(w, point, finds_position(w->code->values[r].op) ? 0 : reduced_axes(w->code));
    WRITE(w, " ? next : %s; }\n", sum);
    if (is_ordered(w, r) && chunk_of(w, point) == w->stage->chunks - 1)
        WRITE(w, "t%d_%d = ag_join%d(t%d_%d, %s);\n", r, total, r, r, total, sum);
}

static void declare_totals(writer *w)
{
    EACH_REDUCTION(r, w, w->pass)
    {
        for (int point = 0; point < points_a_chunk(w); point++) {
            if (total_of(w, r, point) != point)
                continue;
            WRITE(w, "ag_total%d t%d_%d = ", r, r, point);
            write_identity(w, r);
            WRITE(w, ";\n");
        }
    }
}

/* Joins the totals of a thread's own lanes, and then those of the threads that share an output. */
static void join_totals(writer *w)
{
    int lanes = tile_points(w->stage->tile, reduced_axes(w->code));
    EACH_REDUCTION(r, w, w->pass)
    for (int half = lanes / 2; half > 0 && is_ordered(w, r); half /= 2)
        for (int k = 0; k < points_a_chunk(w); k++)
            if (k % lanes < half)
                WRITE(w, "t%d_%d = ag_join%d(t%d_%d, t%d_%d);\n", r, k, r, r, k, r, k + half);
    WRITE(w, "AG_JOIN_LANES(AG_TOTALS_%d_%d)\n", w->stage_number, w->pass);
    if (w->pass < w->code->store_pass)
        WRITE(w, "AG_SHARE_RESULTS(AG_TOTALS_%d_%d)\n", w->stage_number, w->pass);
}

static void declare_trees(writer *w)
{
    for (int pass = 0; pass < w->code->pass_count; pass++) {
        WRITE(w, "#define AG_TOTALS_%d_%d(X)", w->stage_number, pass);
        EACH_REDUCTION(r, w, pass)
        for (int point = 0; point < points_a_chunk(w); point++)
            if (is_kept_point(w, point))
                WRITE(w, " X(%d, %d)", r, point);
        WRITE(w, "\nAG_TOTALS_%d_%d(AG_DECLARE_TREE)\n", w->stage_number, pass);
    }
}

/* Passes */

static bool stores_in_pass(const writer *w)
{
    EACH_STORE(store, w, true)
    return w->stage_number == 0 && w->pass == w->code->store_pass;
    return false;
}

/* An absent chunk repeats the thread's first, or if that may be absent too, the row's first. */
static void declare_chunks(writer *w, int whole_chunks)
{
    for (int c = 0; c < w->stage->chunks; c++) {
        WRITE(w, "const bool has_chunk%d = %s || item + %d * (i32)me.lanes < me.end;\n", c,
              c < whole_chunks ? "true" : "false", c);
        WRITE(w, "ag_offset chunk%d = has_chunk%d ? item + %d * (i32)me.lanes : %s;\n", c, c, c,
              whole_chunks > 0 ? "item" : "0");
        if (w->stage_number == 0)
            declare_origin(w, "chunk", c, w->code->kept_ndim, w->code->ndim);
    }
}

static void load_partials(writer *w)
{
    declare_kept_indices(w, 0);
    for (int c = 0; c < w->stage->chunks; c++) {
        char split[24];
        snprintf(split, sizeof split, "chunk%d", c);
        EACH_REDUCTION(r, w, ANY_PASS)
        {
            WRITE(w, "const ag_total%d partial%d_%d = ", r, r, c);
            write_partial(w, r, 0, split);
            WRITE(w, ";\n");
        }
    }
}

static void write_round(writer *w)
{
    int points = w->stage->chunks * points_a_chunk(w), lanes = whole_lanes(w);
    /* An absent point of a resident row repeats an element that another thread may overwrite. */
    bool must_wait = w->stage->is_resident && w->code->has_in_place && stores_in_pass(w);
    if (w->stage_number > 0)
        load_partials(w);
    preload(w, 0, points, must_wait);
    if (must_wait)
        WRITE(w, "DEVICE_BARRIER();\n");
    for (int first = 0; first < points; first += lanes) {
        for (int point = first; point < first + lanes; point++) {
            declare_values(w, point, 0);
            EACH_REDUCTION(r, w, w->pass)
            append_term(w, r, point);
        }
        if (stores_in_pass(w))
            write_stores(w, first, lanes, true);
    }
}

static void find_needs_of_pass(writer *w)
{
    clear_needs(w);
    if (w->stage_number > 0)
        return;
    EACH_REDUCTION(r, w, w->pass)
    for (int k = 0; k < w->code->values[r].arg_count; k++)
        w->is_needed[w->code->values[r].args[k]] = true;
    if (stores_in_pass(w))
        add_store_needs(w, true);
    find_needs(w);
}

static void write_round_block(writer *w, int whole_chunks)
{
    open_block(w);
    declare_chunks(w, whole_chunks);
    write_round(w);
    close_block(w);
}

/* Whole rounds have code of their own where the last may be ragged, and where loads are so narrow
 * that asking whether each is present would cost much. */
static void write_rounds(writer *w)
{
    const stage_form *stage = w->stage;
    WRITE(w, "AG_NO_UNROLL\n");
    WRITE(w, "for (ag_offset item = me.first_item; item < me.end; item += %d * (i32)me.lanes)\n",
          stage->chunks);
    if (stage->is_ragged || stage->chunks >= MANY_CHUNKS) {
        WRITE(w, "if (item + %d * (i32)me.lanes < ag_at_most(me.end, grid->items - %d)) ",
              stage->chunks - 1, stage->is_ragged);
        write_round_block(w, stage->chunks);
        WRITE(w, "else ");
    }
    w->clamped_axes |= stage->is_ragged << w->code->wide_axis;
    write_round_block(w, 1);
    w->clamped_axes = stage->clamped_axes;
}

static void write_pass(writer *w)
{
    find_needs_of_pass(w);
    declare_totals(w);
    if (w->stage->is_resident) {
        write_round(w);
        return;
    }
    for (int point = 0; point < points_a_chunk(w); point++)
        declare_values(w, point, reduced_axes(w->code));
    write_rounds(w);
}

static void store_partials(writer *w)
{
    for (int point = 0; point < points_a_chunk(w); point++) {
        if (!is_kept_point(w, point))
            continue;
        declare_kept_indices(w, point);
        EACH_REDUCTION(r, w, ANY_PASS)
        {
            WRITE(w, "if ");
            write_presence(w, point, kept_axes(w->code));
            write_partial(w, r, point, "me.split");
            WRITE(w, " = t%d_%d;\n", r, point);
        }
    }
}

static void write_reductions(writer *w)
{
    const program *code = w->code;
    declare_trees(w);
    WRITE(w, "const ag_thread me = ag_place_thread(grid, group, %d, %d, %d);\n",
          w->stage->is_across, w->stage->sets, w->stage->lanes ? bits_of(w->stage->lanes) : -1);
    declare_sets(w, "me.output", "me.seats");
    if (w->stage->is_resident) {
        WRITE(w, "const ag_offset item = me.first_item;\n");
        declare_chunks(w, w->stage->whole_chunks);
    }
    for (w->pass = 0; w->pass <= code->store_pass; w->pass++) {
        write_pass(w);
        if (w->pass < code->pass_count)
            join_totals(w);
    }
    WRITE(w, "if (me.lane == 0 && has_set0) ");
    open_block(w);
    if (w->stage_number + 1 < code->stage_count)
        store_partials(w);
    else
        write_kept_work(w);
    close_block(w);
}

/* The module */

const char *stage_kernel_name(int stage)
{
    return stage == 0 ? "ag_fused" : "ag_fused_partials";
}

static void write_stage(writer *w, int number)
{
    const program *code = w->code;
    w->stage_number = number;
    use_stage(w, &code->stages[number]);
    if (w->stage->groups_a_unit)
        WRITE(w, "AG_SHARING_KERNEL(%s, %d)", stage_kernel_name(number), w->stage->groups_a_unit);
    else
        WRITE(w, "AG_KERNEL(%s, AG_GROUP_SIZE)", stage_kernel_name(number));
    WRITE(w, "(const ag_parameters p, u64 first_group");
    for (int i = 0; i < code->buffer_count; i++)
        WRITE(w, ", AG_GLOBAL char *buffer%d", i);
    WRITE(w, "%s)\n", code->stage_count > 1 ? ", AG_GLOBAL char *partials" : "");
    open_block(w);
    WRITE(w, "const ag_grid *grid = &p.grid[%d];\n", number);
    WRITE(w, "const ag_offset group = (ag_offset)(first_group + AG_GROUP_ID);\n");
    if (code->pass_count > 0)
        write_reductions(w);
    else
        write_map(w);
    close_block(w);
}

static void define_types(writer *w)
{
    for (type_set types = w->code->types | TYPE_BIT(AG_U32); types; types &= types - 1) {
        const ag_type_info *type = ag_type(__builtin_ctz(types));
        for (int width = 1; width * type->bytes <= CHUNK_BYTES; width *= 2)
            WRITE(w, "AG_DEFINE_PIECE(%s, %d)\n", type->tag, width);
    }
    EACH_REDUCTION(r, w, ANY_PASS)
    {
        ag_reduction reduction = w->code->values[r].op;
        const char *tag = type_tag(term_type(w, r));
        const char *name = operation_of(combining_operation(reduction))->name;
        if (finds_position(reduction))
            WRITE(w, "AG_DEFINE_EXTREME(%d, %s, ag_%s_%s, %d)\n", r, tag, name, tag,
                  has_rising_positions(w, r));
        else
            WRITE(w, "AG_DEFINE_TOTAL(%d, %s, ag_%s_%s)\n", r, tag, name, tag);
    }
}

static void write_preamble(writer *w, const ag_device *device)
{
    const program *code = w->code;
    source_begin(w->out, device, code->types);
    source_include(w->out, "scalar.h");
    source_include(w->out, "group_memory.h");
    if (code->draw_count > 0)
        source_include(w->out, "arrays_philox.h");
    WRITE(w,
          "#define AG_GROUP_SIZE %d\n#define AG_HAS_LONG_INDEX %d\n#define AG_NDIM %d\n"
          "#define AG_STAGES %d\n#define AG_WORDS %d\n#define AG_NUMBERS %d\n",
          code->group_size, code->has_long_index, code->ndim, code->stage_count, code->word_count,
          code->number_count);
    source_include(w->out, "fused_threads.h");
    source_include(w->out, "fused_access.h");
    source_include(w->out, "fused_totals.h");
    define_types(w);
}

/* Each load reads at most one piece at each point. */
static size_t most_elements(const program *code)
{
    const stage_form *stage = code->stages;
    size_t count = 0;
    for (const program_value *v = code->values; v < code->values + code->value_count; v++)
        count += reads_elements(v->kind) ? program_bases(code)[v->index.base].alignment : 0;
    return count * stage->chunks * stage->sets * tile_points(stage->tile, EVERY_AXIS);
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const program *code = key;
    source out;
    writer *w = calloc(1, sizeof *w + most_elements(code) * sizeof(element));
    if (!w)
        return FAIL_NO_MEMORY();
    w->out = &out;
    w->code = code;
    write_preamble(w, device);
    for (int stage = 0; stage < code->stage_count; stage++)
        write_stage(w, stage);
    free(w);
    return source_finish(&out, text);
}

module_recipe program_recipe(const program *code)
{
    const char *end = (const char *)(program_bases(code) + code->base_count);
    return (module_recipe){code, end - (const char *)code, write_source, NULL};
}
