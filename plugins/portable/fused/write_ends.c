/* The source of a fused module: a function for each macro of fused_ends.h, and then the family's
 * own source. Inside the functions, an end's parameters have the names that they have in a group's
 * kernel. */
#include "end_plan.h"
#include "writer.h"

#include <stdlib.h>
#include <string.h>

typedef struct end_writer {
    writer *w;
    const end_form *form;
    int which;
    const char *tag;   /* of the link's type */
    stage_form single; /* the stage for one element */
} end_writer;

/* Defines AG_END_<which>_<name> as a list of the end's parameters, each after a comma. Memory that
 * is not written in place is restricted, so that a compiler may load ahead of earlier stores. */
static void define_list(const end_writer *e, const char *name, bool has_prefix, bool has_types)
{
    writer *w = e->w;
    char prefix[16] = "";
    if (has_prefix)
        snprintf(prefix, sizeof prefix, "ag_end%d_", e->which);
    const char *pointer = !has_types             ? ""
                          : e->form->is_in_place ? "AG_GLOBAL char *"
                                                 : "AG_GLOBAL char *__restrict ";
    WRITE(w, "#define AG_END_%d_%s , ", e->which, name);
    if (has_types)
        WRITE(w, "const ag_end_%d ", e->which);
    WRITE(w, "%sp", prefix);
    for (int b = 0; b < w->code->buffer_count; b++)
        if (b != e->form->link)
            WRITE(w, ", %s%sbuffer%d", pointer, prefix, b);
    if (e->form->has_splits)
        WRITE(w, ", %s%spartials", pointer, prefix);
    WRITE(w, "\n");
}

static void define_parameters(const end_writer *e)
{
    const program *code = e->w->code;
    WRITE(e->w, "typedef struct { u64 word[%d]; ag_offset number[%d]; } ag_end_%d;\n",
          code->word_count, code->number_count, e->which);
    define_list(e, "PARAMETERS", true, true);
    define_list(e, "ARGUMENTS", true, false);
    define_list(e, "OWN_PARAMETERS", false, true);
    define_list(e, "OWN_ARGUMENTS", false, false);
}

/* Follows a function's own parameters. */
static void open_function(const end_writer *e, const stage_form *stage)
{
    WRITE(e->w, " AG_END_%d_OWN_PARAMETERS)\n", e->which);
    use_stage(e->w, stage);
    open_block(e->w);
}

/* Divides a variable by the extent of an axis, or of a row, and gives the remainder. */
static void write_digit(const end_writer *e, const char *variable, int axis)
{
    WRITE(e->w, "ag_split_off(&%s, p.number[%d], p.word[%d]);\n", variable, e->form->extents + axis,
          e->form->divisors + axis);
}

/* Declares the indices of some axes from a variable, which numbers their points as the link does.
 */
static void declare_indices(const end_writer *e, const char *variable, unsigned axes, int set)
{
    for (int i = 0; i < e->w->code->ndim; i++) {
        int axis = e->form->axes[i];
        if (!(axes >> axis & 1))
            continue;
        axes &= ~(1U << axis);
        WRITE(e->w, "const ag_offset o%d_%d = ", axis, set);
        if (axes)
            write_digit(e, variable, axis);
        else
            WRITE(e->w, "%s;\n", variable);
    }
}

/* Computes what is needed at each point. A link that is loaded comes from `values`. */
static void declare_points(const end_writer *e)
{
    writer *w = e->w;
    int link = e->form->link_value, points = points_a_chunk(w);
    find_needs(w);
    if (e->which >= EPILOGUE && w->is_needed[link]) {
        w->is_needed[link] = false;
        for (int point = 0; point < points; point++)
            WRITE(w, "const %s v%d_%d = values[%d];\n", e->tag, link, point, point);
    }
    preload(w, 0, points, false);
    for (int point = 0; point < points; point++)
        declare_values(w, point, 0);
}

static void write_all_stores(const end_writer *e)
{
    writer *w = e->w;
    clear_needs(w);
    add_store_needs(w, false);
    declare_points(e);
    for (int point = 0; point < points_a_chunk(w); point += w->tile_size)
        for (int i = 0; i < w->code->store_count; i++)
            write_store(w, &w->code->stores[i], point, w->tile_size);
}

/* Gives `values` to an epilogue, or sets them from another end. */
static void write_mapping(const end_writer *e)
{
    writer *w = e->w;
    int result = w->code->stores->value;
    if (e->which == EPILOGUE) {
        write_all_stores(e);
        return;
    }
    clear_needs(w);
    w->is_needed[result] = true;
    declare_points(e);
    for (int point = 0; point < points_a_chunk(w); point++) {
        WRITE(w, "values[%d] = ", point);
        write_value(w, result, point);
        WRITE(w, ";\n");
    }
}

/* ag_move<which>_<count> runs the end on a run of `values`. */
static void define_move(const end_writer *e, int count)
{
    writer *w = e->w;
    const stage_form *stage = count > 1 ? w->code->stages : &e->single;
    WRITE(w, "AG_INLINE void ag_move%d_%d(ag_offset position, %s%s *values", e->which, count,
          e->which == EPILOGUE ? "const " : "", e->tag);
    open_function(e, stage);
    if (w->tile_size < count) {
        WRITE(w, "AG_EACH(k, %d) ag_move%d_1(position + k, values + k AG_END_%d_OWN_ARGUMENTS);\n",
              count, e->which, e->which);
    } else {
        declare_indices(e, "position", kept_axes(w->code), 0);
        write_mapping(e);
    }
    close_block(w);
}

/* Each of the batch's tiles is a set. */
static void define_batch(const end_writer *e)
{
    writer *w = e->w;
    const end_form *form = e->form;
    stage_form stage = w->code->stages[0];
    int which = e->which, run = max_i64(form->run, 1), lanes = stage.tile[w->code->wide_axis];
    stage.sets = form->batch * run / lanes;
    WRITE(w, "#define AG_BATCH_%d %d\n#define AG_BATCH_LOOP_%d AG_%sUNROLL\n", which, form->batch,
          which, form->is_costly ? "NO_" : "");
    WRITE(w, "AG_INLINE void ag_batch%d(%s *values, ag_offset row, ag_offset start, ", which,
          e->tag);
    WRITE(w, "const i32 *places");
    open_function(e, &stage);
    for (int set = 0; set < stage.sets; set++) {
        char number[24];
        unsigned axes = kept_axes(w->code);
        snprintf(number, sizeof number, "number%d", set);
        WRITE(w, "const ag_offset place%d = places[%d] + %d;\n", set, set * lanes / run,
              set * lanes % run);
        if (form->has_rows) {
            axes &= ~(1U << form->axes[0]);
            WRITE(w, "const ag_offset o%d_%d = place%d;\nag_offset %s = row;\n", form->axes[0], set,
                  set, number);
        } else {
            WRITE(w, "ag_offset %s = start + place%d;\n", number, set);
        }
        declare_indices(e, number, axes, set);
    }
    write_mapping(e);
    close_block(w);
}

static void define_map(const end_writer *e)
{
    int which = e->which, run = e->form->run;
    define_move(e, 1);
    if (run > 1)
        define_move(e, run);
    if (e->form->batch)
        define_batch(e);
    if (which == MIDDLE) {
        WRITE(e->w, "AG_DEFINE_MIDDLE(%s)\n", e->tag);
        return;
    }
    if (which == EPILOGUE)
        WRITE(e->w, "AG_DEFINE_STORE(%s)\n#define AG_STORE_RUN(position, values)", e->tag);
    else
        WRITE(e->w, "AG_DEFINE_LOAD(%d, %s)\n#define AG_LOAD_RUN_%d(values, position)", which,
              e->tag, which);
    WRITE(e->w, " ag_move%d_%d((ag_offset)(position), (%s *)(values) AG_END_%d_ARGUMENTS)\n", which,
          run > 1 ? run : 1, e->tag, which);
    if (which == EPILOGUE)
        WRITE(e->w, "#define AG_STORE AG_FUSED_STORE\n");
    else
        WRITE(e->w, "#define AG_LOAD_%d(elements, position) AG_FUSED_LOAD(%d, position)\n", which,
              which);
}

static void define_joining(const end_writer *e)
{
    writer *w = e->w;
    define_totals(w);
    WRITE(w, "typedef struct {");
    EACH_REDUCTION (r, w, ANY_PASS)
        WRITE(w, " ag_total%d t%d;", r, r);
    WRITE(w, " } ag_totals;\nAG_INLINE ag_totals ag_join_totals(ag_totals a, ag_totals b)\n{\n");
    EACH_REDUCTION (r, w, ANY_PASS)
        WRITE(w, "a.t%d = ag_join%d(a.t%d, b.t%d);\n", r, r, r, r);
    WRITE(w, "return a;\n}\nAG_INLINE ag_totals ag_no_terms(int unused");
    open_function(e, &e->single);
    WRITE(w, "ag_totals totals;\n");
    EACH_REDUCTION (r, w, ANY_PASS) {
        WRITE(w, "totals.t%d = ", r);
        write_identity(w, r);
        WRITE(w, ";\n");
    }
    WRITE(w, "return totals;\n");
    close_block(w);
}

static void define_adding(const end_writer *e)
{
    writer *w = e->w;
    WRITE(w, "AG_INLINE ag_totals ag_add_term_at(ag_totals totals, ag_offset result, ");
    WRITE(w, "ag_offset term, %s value", e->tag);
    open_function(e, &e->single);
    WRITE(w, "const %s values[1] = {value};\n", e->tag);
    declare_indices(e, "result", kept_axes(w->code), 0);
    declare_indices(e, "term", reduced_axes(w->code), 0);
    clear_needs(w);
    EACH_REDUCTION (r, w, ANY_PASS)
        for (int k = 0; k < w->code->values[r].arg_count; k++)
            w->is_needed[w->code->values[r].args[k]] = true;
    declare_points(e);
    EACH_REDUCTION (r, w, ANY_PASS) {
        WRITE(w, "totals.t%d = ag_append%d(totals.t%d, ", r, r, r);
        write_term(w, r, 0);
        WRITE(w, ");\n");
    }
    WRITE(w, "return totals;\n");
    close_block(w);

    WRITE(w, "AG_INLINE ag_totals ag_add_term(ag_totals totals, ag_offset row, %s value", e->tag);
    open_function(e, &e->single);
    WRITE(w, "const ag_offset column = ");
    write_digit(e, "row", w->code->ndim);
    WRITE(w, "return ag_add_term_at(totals, %s, value AG_END_%d_OWN_ARGUMENTS);\n",
          e->form->reduction == END_REDUCES_ROWS ? "row, column" : "column, row", e->which);
    close_block(w);
}

static void define_finishing(const end_writer *e)
{
    writer *w = e->w;
    WRITE(w, "AG_INLINE void ag_store_totals(ag_totals totals, ag_offset result, ag_offset split");
    open_function(e, &e->single);
    if (e->form->has_splits) {
        int words = e->form->partials;
        WRITE(w, "const ag_partial_layout layout = {p.word[%d], p.word[%d], p.word[%d]};\n", words,
              words + 1, words + 2);
        WRITE(w, "const ag_partial_layout *grid = &layout;\n");
        EACH_REDUCTION (r, w, ANY_PASS)
            WRITE(w, "AG_PARTIAL(%d, %d, result, split) = totals.t%d;\n", r, bytes_before(w, r), r);
    } else {
        declare_indices(e, "result", kept_axes(w->code), 0);
        EACH_REDUCTION (r, w, ANY_PASS)
            WRITE(w, "const ag_total%d t%d_0 = totals.t%d;\n", r, r, r);
        write_all_stores(e);
    }
    close_block(w);
}

static const program *program_of(const ends_key *key, int which)
{
    return key->forms[which].program_bytes
               ? (const program *)(key->rest + program_place(key, which))
               : NULL;
}

static bool write_end(source *out, const ends_key *key, int which)
{
    const program *code = program_of(key, which);
    if (!code) {
        source_printf(out, "#define AG_END_%d_PARAMETERS\n#define AG_END_%d_ARGUMENTS\n", which,
                      which);
        return true;
    }
    const end_form *form = &key->forms[which];
    int copies = max_i64(form->batch, 1) * max_i64(form->run, 1);
    end_writer e = {writer_new(out, code, copies), form, which,
                    type_tag(code->values[form->link_value].dtype), code->stages[0]};
    if (!e.w)
        return false;
    e.single.tile[code->wide_axis] = 1;
    define_parameters(&e);
    if (which == EPILOGUE)
        source_printf(out, "#define AG_HAS_EPILOGUE 1\n#define AG_EPILOGUE_REDUCES %d\n",
                      form->reduction != END_MAPS);
    else if (which == MIDDLE)
        source_printf(out, "#define AG_HAS_MIDDLE 1\n");
    else
        source_printf(out, "#define AG_HAS_PROLOGUE_%d 1\n", which);
    if (form->reduction == END_MAPS) {
        define_map(&e);
    } else {
        define_joining(&e);
        define_adding(&e);
        define_finishing(&e);
    }
    free(e.w);
    return true;
}

/* The ends need the scalar code of more types than the family's, whose kernels may ask which types
 * are in use: so those are undefined again before them. */
static ag_status write_whole(const ends_key *key, const ag_device *device, const char *family,
                             char **text)
{
    type_set own = source_types(family), types = own | TYPE_BIT(AG_U32);
    bool draws = false, is_whole = true;
    for (int i = 0; i < END_COUNT; i++) {
        const program *code = program_of(key, i);
        types |= code ? code->types : 0;
        draws |= code && code->draw_count > 0;
    }
    source out;
    source_open(&out, device);
    family += out.length;
    source_use_types(&out, device, types);
    source_include(&out, "scalar.h");
    if (draws)
        source_include(&out, "arrays_philox.h");
    source_include(&out, "fused_end_parts.h");
    define_pieces(&out, types);
    for (int i = 0; i < END_COUNT; i++)
        is_whole &= write_end(&out, key, i);
    source_keep_types(&out, own);
    source_printf(&out, "%s", family);
    TRY(source_finish(&out, text));
    if (is_whole)
        return AG_OK;
    free(*text);
    *text = NULL;
    return FAIL_NO_MEMORY();
}

ag_status write_ends_module(const void *key, const ag_device *device, char **text)
{
    const ends_key *head = key;
    char *family;
    TRY(head->write_source(head->rest, device, &family));
    ag_status status = write_whole(head, device, family, text);
    free(family);
    return status;
}
