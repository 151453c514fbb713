/* The source for work on the kept axes, which is all of a map and the epilogue of a reduction. */
#include "writer.h"

#define EACH_STORE(store, w, over_all_axes)                                                        \
    for (const program_store *store = (w)->code->stores;                                           \
         store < (w)->code->stores + (w)->code->store_count; store++)                              \
        if (stores_over_all_axes((w)->code, store) == (over_all_axes))

void add_store_needs(writer *w, bool over_all_axes)
{
    EACH_STORE (store, w, over_all_axes) {
        w->is_needed[store->value] = true;
        add_index_needs(w, store->index);
    }
}

void write_stores(writer *w, int point, int lanes, bool over_all_axes)
{
    WRITE(w, "if ");
    write_presence(w, point, over_all_axes ? EVERY_AXIS : kept_axes(w->code));
    open_block(w);
    EACH_STORE (store, w, over_all_axes)
        write_store(w, store, point, lanes);
    close_block(w);
}

/* With the stores last, a compiler may move any load up. */
void write_kept_work(writer *w)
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
void declare_sets(writer *w, const char *first, const char *distance)
{
    for (int set = 0; set < w->stage->sets; set++) {
        WRITE(w, "const bool has_set%d = %s + %d * %s < grid->outputs;\n", set, first, set,
              distance);
        WRITE(w, "ag_offset set%d = has_set%d ? %s + %d * %s : ", set, set, first, set, distance);
        WRITE(w, "has_set0 ? %s : grid->outputs - 1;\n", first);
        declare_origin(w, "set", set, 0, w->code->kept_ndim);
    }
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

void write_map(writer *w)
{
    WRITE(w, "const ag_offset output = group * (AG_GROUP_SIZE * %d) + (i32)AG_LOCAL_ID;\n",
          w->stage->sets);
    WRITE(w, "if (output >= grid->outputs) return;\n");
    declare_sets(w, "output", "AG_GROUP_SIZE");
    (w->stage->is_ragged ? write_ragged_map : write_kept_work)(w);
}
