/* The source of a kernel that reduces: its totals, rounds and passes. */
#include "writer.h"

enum { MANY_CHUNKS = 16 };

int next_reduction(const writer *w, int from, int pass)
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
    EACH_REDUCTION (other, w, ANY_PASS)
        earlier += other < r;
    return w->code->rising_positions >> earlier & 1;
}

/* Totals. Where the order matters each lane has its own, and the terms of a round are summed among
 * themselves first, which keeps the chain of roundings short. */

void define_totals(writer *w)
{
    EACH_REDUCTION (r, w, ANY_PASS) {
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

static int total_of(const writer *w, int r, int point)
{
    point %= points_a_chunk(w);
    return is_ordered(w, r) ? point : project(w, point, kept_axes(w->code));
}

void write_identity(writer *w, int r)
{
    const program_value *reduction = &w->code->values[r];
    if (finds_position(reduction->op))
        WRITE(w, "ag_total_of%d(", r);
    write_scalar(w, term_type(w, r), reduction->source);
    /* Where no value beats the identity, all equal it, and the first is the answer. */
    if (finds_position(reduction->op))
        WRITE(w, ", %s)", has_rising_positions(w, r) ? "0" : "AG_LAST_POSITION");
}

int bytes_before(const writer *w, int r)
{
    int bytes = 0;
    EACH_REDUCTION (other, w, ANY_PASS)
        bytes += other < r ? total_bytes(w->code, &w->code->values[other]) : 0;
    return bytes;
}

static void write_partial(writer *w, int r, int point, const char *split)
{
    int kept = w->code->kept_ndim;
    WRITE(w, "AG_PARTIAL(%d, %d, %.*s0", r, bytes_before(w, r), kept, "((((((((");
    for (int axis = 0; axis < kept; axis++)
        WRITE(w, ") * p.extent[%d] + i%d_%d", axis, axis, project(w, point, 1U << axis));
    WRITE(w, ", %s)", split);
}

static void declare_kept_indices(writer *w, int point)
{
    for (int axis = 0; axis < w->code->kept_ndim; axis++)
        declare_variable(w, axis, point);
}

void write_term(writer *w, int r, int point)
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
    EACH_REDUCTION (r, w, w->pass) {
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
    EACH_REDUCTION (r, w, w->pass)
        for (int half = lanes / 2; half > 0 && is_ordered(w, r); half /= 2)
            for (int k = 0; k < points_a_chunk(w); k++)
                if (k % lanes < half)
                    WRITE(w, "t%d_%d = ag_join%d(t%d_%d, t%d_%d);\n", r, k, r, r, k, r, k + half);
    WRITE(w, "AG_JOIN_LANES(AG_TOTALS_%d_%d)\n", w->stage_number, w->pass);
    if (w->pass < w->code->store_pass)
        WRITE(w, "AG_SHARE_RESULTS(AG_TOTALS_%d_%d)\n", w->stage_number, w->pass);
}

void declare_trees(writer *w)
{
    EACH_REDUCTION (r, w, ANY_PASS)
        for (int point = 0; point < points_a_chunk(w); point++)
            if (is_kept_point(w, point))
                WRITE(w, "AG_DECLARE_TREE(%d, %d)\n", r, point);
}

static void list_totals(writer *w)
{
    for (int pass = 0; pass < w->code->pass_count; pass++) {
        WRITE(w, "#define AG_TOTALS_%d_%d(X)", w->stage_number, pass);
        EACH_REDUCTION (r, w, pass)
            for (int point = 0; point < points_a_chunk(w); point++)
                if (is_kept_point(w, point))
                    WRITE(w, " X(%d, %d)", r, point);
        WRITE(w, "\n");
    }
}

/* Passes */

static bool stores_in_pass(const writer *w)
{
    bool has_any = false;
    for (int i = 0; i < w->code->store_count; i++)
        has_any |= stores_over_all_axes(w->code, &w->code->stores[i]);
    return has_any && w->stage_number == 0 && w->pass == w->code->store_pass;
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
        EACH_REDUCTION (r, w, ANY_PASS) {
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
            EACH_REDUCTION (r, w, w->pass)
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
    EACH_REDUCTION (r, w, w->pass)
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
        EACH_REDUCTION (r, w, ANY_PASS) {
            WRITE(w, "if ");
            write_presence(w, point, kept_axes(w->code));
            write_partial(w, r, point, "me.split");
            WRITE(w, " = t%d_%d;\n", r, point);
        }
    }
}

void write_reductions(writer *w)
{
    const program *code = w->code;
    list_totals(w);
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
