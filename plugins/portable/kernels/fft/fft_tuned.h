/* The FFT kernel with its sizes compiled in. A group's tile lives in its threads' registers, and
 * passes through local memory only between stages. The module includes this, then fft_stage.h for
 * each stage, and ends with DEFINE_TUNED_KERNEL(the last stage). It defines:
 *
 * FORM             an fft_form's initialiser; LENGTH, LINES and COUNT repeat its first fields
 * GROUP_SIZE, INDEX, PLACE, IS_WHOLE
 * LOADED_COSINES, STORED_COSINES   the type of the cosine transform on that side, or 0
 * HELD             the most values that a thread holds in any stage
 * SHARED_WORDS     the local memory that the largest exchange needs
 * IN_HALVES        whether real and imaginary parts are exchanged in turn, in half the memory */
#include "fft_access.h"
#include "fft_butterflies.h"
#include "fft_staging.h"

#if IN_HALVES
typedef REAL word;
#define WORD_OF(value, part) (*((part) ? &(value).im : &(value).re))
#else
typedef COMPLEX word;
#define WORD_OF(value, part) (value)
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

/* The last group's spare lines stand on the last line too. */
ALWAYS_INLINE line line_of(const fft_pass *pass, slot *s)
{
    INDEX number = (INDEX)AG_GROUP_ID * LINES + s->line, last = pass->line_count - 1;
    s->exists = s->exists && number <= last;
    line l = find_line(pass, number <= last ? number : last);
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
    if (!tuned_form.is_later)
        pass->done = 1;
}

#define DEFINE_TUNED_KERNEL(last)                                                                  \
    AG_KERNEL(fft_tuned, GROUP_SIZE)(FFT_PARAMETERS)                                               \
    {                                                                                              \
        AG_SHARED word shared[SHARED_WORDS] AG_ALIGNED(16);                                        \
        AG_LOCAL char *bytes = (AG_LOCAL char *)shared;                                            \
        specialise(&pass);                                                                         \
        AG_GLOBAL char *out = out_buffer + pass.out_offset;                                        \
        access io = FFT_ACCESS(stage_input(&pass, in_buffer + pass.in_offset, bytes),              \
                               stage_output(out, bytes));                                          \
        bundle held[HELD];                                                                         \
        run_stages_to_##last(&io, held, shared);                                                   \
        store_stage_##last(&io, held);                                                             \
        flush_output(&pass, out, bytes);                                                           \
    }
