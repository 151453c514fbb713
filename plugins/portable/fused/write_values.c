/* The source for values, loads and stores. Each element is read once, in the widest piece that the
 * thread needs all of. */
#include "writer.h"

#include <string.h>

enum { MOST_PRELOADED_BYTES = 384 };

static const index_base *base_of(const writer *w, program_index index)
{
    return &program_bases(w->code)[index.base];
}

static bool has_index(const program_value *value)
{
    return reads_elements(value->kind) || value->kind == GROUP_IOTA || value->kind == GROUP_SELECT;
}

/* The value that a variable is gathered from, or -1. */
static int gathered_value(const writer *w, int variable)
{
    while (variable >= FIRST_COORDINATE) {
        const program_coordinate *c = &w->code->coordinates[variable - FIRST_COORDINATE];
        if (c->value >= 0)
            return c->value;
        variable = c->variable;
    }
    return -1;
}

static bool is_gather(const writer *w, const index_base *base)
{
    for (int t = 0; t < base->count; t++)
        if (gathered_value(w, base->variables[t]) >= 0)
            return true;
    return false;
}

void clear_needs(writer *w)
{
    memset(w->is_needed, 0, sizeof w->is_needed);
}

void add_index_needs(writer *w, program_index index)
{
    const index_base *base = base_of(w, index);
    for (int t = 0; t < base->count; t++) {
        int value = gathered_value(w, base->variables[t]);
        if (value >= 0)
            w->is_needed[value] = true;
    }
}

void find_needs(writer *w)
{
    for (int v = w->code->value_count - 1; v >= 0; v--) {
        const program_value *value = &w->code->values[v];
        if (!w->is_needed[v] || value->kind == GROUP_REDUCE)
            continue;
        for (int k = 0; k < value->arg_count; k++)
            w->is_needed[value->args[k]] = true;
        if (has_index(value))
            add_index_needs(w, value->index);
    }
}

/* Elements */

static element_place place_of(const writer *w, const index_base *base, int point, int displacement)
{
    /* Points in other sets and chunks lie at no known distance. */
    int tile = project(w, point - point % w->tile_size, base_axes(base));
    element_place place = {.stencil = base->stencil,
                           .point = tile + project(w, point % w->tile_size, base->other_axes)};
    for (int axis = 0; axis < AG_MAX_DIMS; axis++) {
        int delta = base->followed_axes >> axis & 1 ? delta_of(w, point, axis) : 0;
        int moved = axis == w->code->wide_axis ? displacement : 0;
        place.position[axis] = (int16_t)(base->shifts[axis] + delta + moved);
    }
    return place;
}

/* An element that was read for an absent point is another one, and serves only points beyond it. */
static bool is_present_with(const writer *w, int reader, int point)
{
    for (int axis = 0; axis < w->code->ndim; axis++)
        if (w->clamped_axes >> axis & 1 && delta_of(w, reader, axis) > delta_of(w, point, axis))
            return false;
    return true;
}

static const element *find_element(const writer *w, const program_value *value, int point)
{
    element_place place = place_of(w, base_of(w, value->index), point, value->index.displacement);
    for (const element *e = w->elements; e < w->elements + w->element_count; e++)
        if (memcmp(&e->place, &place, sizeof place) == 0 && is_present_with(w, e->reader, point))
            return e;
    return NULL;
}

/* The lanes whose elements lie one after another, and can be reached from the first one's address.
 */
static int contiguous_lanes(const writer *w, const index_base *base)
{
    int wide = w->code->wide_axis;
    return base->is_contiguous && !(w->clamped_axes >> wide & 1) ? w->stage->tile[wide] : 1;
}

static int widest_piece(const writer *w, const index_base *base)
{
    return base->is_contiguous ? (int)min_i64(base->alignment, contiguous_lanes(w, base))
                               : base->alignment;
}

/* Whether some lane of some user of the base reads each of these elements, so that all exist. */
static bool reads_all(const writer *w, int base, int lanes, int first, int width)
{
    unsigned missing = (1U << width) - 1;
    const program *code = w->code;
    EACH_VALUE (v, code)
        for (int k = 0; k < width && reads_elements(v->kind) && v->index.base == base; k++)
            if (first + k >= v->index.displacement && first + k < v->index.displacement + lanes)
                missing &= ~(1U << k);
    return missing == 0;
}

static bool is_packed(const program_value *value, int width)
{
    int bytes = ag_type(value->dtype)->bytes;
    return value->kind == GROUP_LOAD && bytes < WORD_BYTES && width * bytes >= WORD_BYTES;
}

static void write_load(writer *w, const program_value *value, int point, int first, int width)
{
    const char *tag = type_tag(value->dtype);
    int words = width * ag_type(value->dtype)->bytes / WORD_BYTES;
    const char *piece_tag = is_packed(value, width) ? "u32" : tag;
    int piece_width = is_packed(value, width) ? words : width;
    WRITE(w, "const ag_%d_%s e%d = AG_VECTOR(%s, %d, AG_BUFFER(%s, %d) + ", piece_width, piece_tag,
          w->piece_count, piece_tag, piece_width, tag, value->source);
    write_base(w, base_of(w, value->index), point);
    WRITE(w, " + %d);\n", first);
}

/* A piece is a whole block, or one element of it. */
static void write_draw(writer *w, const program_value *value, int point, int first, int width)
{
    const program_draw *draw = &w->code->draws[value->source];
    const char *tag = type_tag(draw->dtype), *real = draw->dtype == AG_F64 ? "f64" : "f32";
    int piece = w->piece_count, count = draws_a_block(draw->distribution, draw->dtype);
    WRITE(w, "const ag_count n%d = (ag_count)(", piece);
    write_base(w, base_of(w, value->index), point);
    WRITE(w, " + %d);\n", first);
    WRITE(w, "const philox_block bits%d = philox(p.word[%d] + n%d / %d, p.word[%d], p.word[%d]);\n",
          piece, draw->blocks, piece, count, draw->seed + 1, draw->seed);
    if (draw->distribution == AG_DISTRIBUTION_INTEGERS) {
        WRITE(w, "const ag_1_%s e%d = {{(%s)draw_integer(bits%d, p.word[%d], p.word[%d])}};\n", tag,
              piece, tag, piece, draw->blocks + 1, draw->blocks + 2);
        return;
    }
    bool is_normal = draw->distribution == AG_DISTRIBUTION_NORMAL;
    WRITE(w, "const reals_%s %c%d = draw_reals_%s(bits%d, %d, drawn_bits(%d, %d, %d));\n", real,
          width == count ? 'e' : 'r', piece, real, piece, is_normal, is_normal,
          ag_type(draw->dtype)->bytes, draw->dtype == AG_BF16);
    if (width < count)
        WRITE(w, "const struct { %s lane[1]; } e%d = {{AG_PICK_OF_%d(r%d, n%d)}};\n", real, piece,
              count, piece, piece);
}

static const element *read_element(writer *w, const program_value *value, int point)
{
    const element *found = find_element(w, value, point);
    if (found)
        return found;
    const index_base *base = base_of(w, value->index);
    int lanes = contiguous_lanes(w, base), lane = point % lanes, width = widest_piece(w, base);
    int reader = point - lane, at = value->index.displacement + lane;
    while (!reads_all(w, value->index.base, lanes, at & -width, width))
        width /= 2;
    if (value->kind == GROUP_DRAW &&
        width < draws_a_block(w->code->draws[value->source].distribution, value->dtype))
        width = 1;

    int first = at & -width;
    declare_variables(w, base, reader);
    (value->kind == GROUP_DRAW ? write_draw : write_load)(w, value, reader, first, width);
    element *added = &w->elements[w->element_count];
    for (int k = 0; k < width; k++)
        added[k] = (element){
            place_of(w, base, reader, first + k), reader, w->piece_count, width, k, w->depth};
    w->element_count += width;
    w->piece_count++;
    return &added[at - first];
}

static void write_element(writer *w, const program_value *value, const element *e)
{
    const char *tag = type_tag(value->dtype);
    if (is_packed(value, e->width))
        WRITE(w, "AG_UNPACK_PIECE(%s, e%d, %d)", tag, e->piece, e->lane);
    else if (value->kind == GROUP_DRAW && (value->dtype == AG_F16 || value->dtype == AG_BF16))
        WRITE(w, "ag_narrow_%s(e%d.lane[%d])", tag, e->piece, e->lane);
    else
        WRITE(w, "e%d.lane[%d]", e->piece, e->lane);
}

static bool can_preload(const writer *w, int v)
{
    const program_value *value = &w->code->values[v];
    /* Beside a resident row, what comes from a cache is not worth the registers. */
    bool is_cached = value->axes != (kept_axes(w->code) | reduced_axes(w->code));
    return w->is_needed[v] && value->kind == GROUP_LOAD && !(is_cached && w->stage->is_resident) &&
           !is_gather(w, base_of(w, value->index));
}

/* Returns the bytes that it added. */
static int preload_chunk(writer *w, int first_point, int lanes, bool are_contiguous)
{
    int bytes = 0;
    for (int v = 0; v < w->code->value_count; v++) {
        const program_value *value = &w->code->values[v];
        if (!can_preload(w, v) || base_of(w, value->index)->is_contiguous != are_contiguous)
            continue;
        int before = w->element_count;
        for (int point = first_point; point < first_point + lanes; point++)
            read_element(w, value, project(w, point, value->axes));
        bytes += (w->element_count - before) * ag_type(value->dtype)->bytes;
    }
    return bytes;
}

void preload(writer *w, int first_point, int end_point, bool whatever_the_amount)
{
    int lanes = w->stage->tile[w->code->wide_axis], bytes = 0;
    for (int point = first_point; point < end_point; point += lanes) {
        /* Wide pieces go first, so that the others find most of their elements there. */
        bytes += preload_chunk(w, point, lanes, true);
        bytes += preload_chunk(w, point, lanes, false);
        if (bytes >= MOST_PRELOADED_BYTES && !whatever_the_amount)
            return;
    }
}

/* Values */

void write_value(writer *w, int value, int point)
{
    WRITE(w, "v%d_%d", value, project(w, point, w->code->values[value].axes));
}

static ag_node read_value(const void *code, int index)
{
    const program_value *v = &((const program *)code)->values[index];
    return (ag_node){
        v->kind == GROUP_APPLY ? v->op : AG_OP_INPUT, v->dtype, {v->args[0], v->args[1]}};
}

static void write_applied(writer *w, const program_value *value, int point)
{
    const program_value *values = w->code->values;
    int halves[2];
    const char *on_halves =
        find_half_arithmetic(read_value, w->code, (int)(value - values), halves);
    if (on_halves) {
        WRITE(w, "ag_half_%s(", on_halves);
        write_value(w, halves[0], point);
        WRITE(w, ", ");
        write_value(w, halves[1], point);
        WRITE(w, ")");
        return;
    }
    char names[3][24];
    for (int k = 0; k < 3; k++)
        snprintf(names[k], sizeof names[k], "v%d_%d", value->args[k],
                 project(w, point, values[value->args[k]].axes));
    write_application(w->out, value->op, value->dtype, values[value->args[0]].dtype,
                      (const char *[]){names[0], names[1], names[2]});
}

void write_scalar(writer *w, ag_dtype dtype, int word)
{
    WRITE(w, "ag_%s_from_bits(p.word[%d], p.word[%d])", type_tag(dtype), word,
          word + (dtype == AG_C128));
}

static void declare_value(writer *w, int v, int point)
{
    const program_value *value = &w->code->values[v];
    const element *e = reads_elements(value->kind) ? read_element(w, value, point) : NULL;
    if (!e && has_index(value))
        declare_variables(w, base_of(w, value->index), point);
    w->values[v][point] = w->depth;
    WRITE(w, "const %s v%d_%d = ", type_tag(value->dtype), v, point);
    if (e) {
        write_element(w, value, e);
    } else if (value->kind == GROUP_SCALAR) {
        write_scalar(w, value->dtype, value->source);
    } else if (value->kind == GROUP_APPLY) {
        write_applied(w, value, point);
    } else if (value->kind == GROUP_REDUCE) {
        WRITE(w, "t%d_%d%s", v, point, finds_position(value->op) ? ".position" : "");
    } else {
        write_base(w, base_of(w, value->index), point);
    }
    if (value->kind == GROUP_SELECT) {
        WRITE(w, " < 0 ? ");
        write_value(w, value->args[0], point);
        WRITE(w, " : ");
        write_value(w, value->args[1], point);
    }
    WRITE(w, ";\n");
}

void declare_values(writer *w, int point, unsigned skipped_axes)
{
    for (int v = 0; v < w->code->value_count; v++) {
        unsigned axes = w->code->values[v].axes;
        if (w->is_needed[v] && !(axes & skipped_axes) && !w->values[v][project(w, point, axes)])
            declare_value(w, v, project(w, point, axes));
    }
}

void write_store(writer *w, const program_store *store, int point, int lanes)
{
    const index_base *base = base_of(w, store->index);
    const char *tag = type_tag(w->code->values[store->value].dtype);
    int width = base->is_contiguous ? widest_piece(w, base) : 1;
    for (int first = point; first < point + lanes; first += width) {
        declare_variables(w, base, first);
        WRITE(w, "{ const ag_%d_%s piece = {{", width, tag);
        for (int k = 0; k < width; k++) {
            write_value(w, store->value, first + k);
            WRITE(w, ", ");
        }
        WRITE(w, "}}; AG_VECTOR(%s, %d, AG_BUFFER(%s, %d) + ", tag, width, tag, store->buffer);
        write_base(w, base, first);
        WRITE(w, ") = piece; }\n");
    }
}
