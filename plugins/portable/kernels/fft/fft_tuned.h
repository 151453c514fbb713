/* The FFT kernel with its sizes compiled in. A group's tile lives in its threads' registers, and
 * passes through local memory only between stages. The module includes this, then fft_stage.h for
 * each stage, and ends with DEFINE_TUNED_KERNEL(the last stage). It defines:
 *
 * FORM             an fft_form's initialiser; LENGTH, LINES and COUNT repeat its first fields
 * GROUP_SIZE, INDEX, PLACE, IS_WHOLE
 * LOADED_COSINES, STORED_COSINES   the type of the cosine transform on that side, or 0
 * JOINS_ROWS       whether the form does, on either side
 * FILTERS, ADDS_BINS   as in the form
 * GROUPS_A_UNIT    that should share a compute unit's registers, or 0
 * HELD             the most values that a thread holds in any stage
 * SHARED_WORDS     the local memory that the largest exchange needs
 * IN_HALVES        whether real and imaginary parts are exchanged in turn, in half the memory */
#include "fft_batches.h"
#include "fft_joining.h"
#include "fft_totals.h"
#include "fft_turn.h"

#if IN_HALVES
typedef REAL word;
#define WORD_OF(value, part) (*((part) ? &(value).im : &(value).re))
#else
typedef COMPLEX word;
#define WORD_OF(value, part) (value)
#endif

/* A group takes one tile, unless it gathers totals down the columns of several. */
#define TAKES_TILES (COLUMN_TERMS == LINES)

/* A zero that seems to change with the tile. Intel's compiler would otherwise keep twiddles and the
 * like in registers from one tile to the next, and run out of them. */
#if TAKES_TILES && defined(AG_ON_OPENCL) && !defined(AG_PTX_ARCH)
#define NOTHING(tile) ((tile) >> 31)
#else
#define NOTHING(tile) 0
#endif

/* One butterfly's place in the tile. */
typedef struct slot {
    u32 line, index;
    b8 exists; /* if not, it stands on the last one, and must write nothing */
} slot;

/* A thread's butterfly in a round of a stage that has `per_line` of them to a line. */
ALWAYS_INLINE slot find_slot(u32 round, u32 per_line, b8 across)
{
    u32 count = per_line * LINES, number = round * GROUP_SIZE + AG_LOCAL_ID % GROUP_SIZE;
    slot s;
    s.exists = (round + 1) * GROUP_SIZE <= count || number < count;
    number = s.exists ? number : count - 1;
    s.line = across ? number % LINES : number / per_line;
    s.index = across ? number / LINES : number % per_line;
    return s;
}

/* The same where a thread has one butterfly of every line. */
ALWAYS_INLINE slot find_slot_by_rows(u32 round, u32 per_line)
{
    u32 index = round / LINES * GROUP_SIZE + AG_LOCAL_ID % GROUP_SIZE;
    slot s = {round % LINES, index < per_line ? index : per_line - 1, index < per_line};
    return s;
}

/* The last group's spare lines stand on the last line too. */
ALWAYS_INLINE line line_of(const access *io, slot *s)
{
    INDEX number = io->tile * LINES + s->line, last = io->pass->line_count - 1;
    s->index += NOTHING(io->tile);
    b8 exists = JOINS_ROWS || number <= last;
    s->exists = s->exists && exists;
    line l = find_line(io->pass, exists ? number : last);
    l.in = STAGED_IN ? s->line * STAGED_PITCH(STAGED_IN) : l.in;
    l.out = STAGED_OUT ? s->line * STAGED_PITCH(STAGED_OUT) : l.out;
    return l;
}

/* Lets the compiler see all that follows from the form. */
ALWAYS_INLINE void specialise(fft_pass *pass)
{
    if (!tuned_form.has_inner)
        pass->inner = 1;
    if (IS_WHOLE) {
        pass->spacing = 1;
        pass->count = COUNT;
    }
    if (tuned_form.in_pitch)
        pass->in_pitch = tuned_form.in_pitch;
    if (tuned_form.out_pitch)
        pass->out_pitch = tuned_form.out_pitch;
    if (!tuned_form.is_later)
        pass->done = 1;
}

#if TAKES_TILES
#define FOR_EACH_TILE(tile)                                                                        \
    units own = own_units(blocks_in(pass.line_count, LINES), pass.tiles_per_group);                \
    AG_NO_UNROLL                                                                                   \
    for (INDEX tile = own.first; tile < (INDEX)own.end; tile++)
#else
#define FOR_EACH_TILE(tile) INDEX tile = AG_GROUP_ID;
#endif

#if GROUPS_A_UNIT
#define TUNED_KERNEL AG_SHARING_KERNEL(fft_tuned, GROUP_SIZE, GROUPS_A_UNIT)
#else
#define TUNED_KERNEL AG_KERNEL(fft_tuned, GROUP_SIZE)
#endif

#define DEFINE_TUNED_KERNEL(last)                                                                  \
    TUNED_KERNEL(FFT_PARAMETERS AG_ENDS_PARAMETERS)                                                \
    {                                                                                              \
        AG_SHARED word shared[SHARED_WORDS] AG_ALIGNED(16);                                        \
        AG_LOCAL char *bytes = (AG_LOCAL char *)shared;                                            \
        specialise(&pass);                                                                         \
        AG_GLOBAL const char *in = in_buffer + pass.in_offset;                                     \
        AG_GLOBAL char *out = out_buffer + pass.out_offset;                                        \
        BEGIN_TOTALS();                                                                            \
        FOR_EACH_TILE(tile)                                                                        \
        {                                                                                          \
            access io = FFT_ACCESS(STAGED_INPUT(in, bytes), STAGED_OUTPUT(out, bytes), tile);      \
            io.tables += NOTHING(tile);                                                            \
            SHOW_TOTALS(io);                                                                       \
            bundle held[HELD];                                                                     \
            stage_input(ACCESS(&io), in, bytes);                                                   \
            run_stages_to_##last(ACCESS(&io), held, shared);                                       \
            store_stage_##last(ACCESS(&io), held);                                                 \
            FINISH_TILE(&io, out, bytes);                                                          \
        }                                                                                          \
        END_TOTALS(&pass);                                                                         \
    }
