/* The FFT kernel with its sizes compiled in. A group's tile lives in its threads' registers, and
 * passes through local memory only between stages. The module includes this, then fft_stage.h for
 * each stage, and ends with DEFINE_TUNED_KERNEL(the last stage). It defines:
 *
 * FORM             an fft_form's initialiser; LENGTH and LINES repeat two of its fields
 * GROUP_SIZE, INDEX, COSINE_TYPE
 * HELD             the most values that a thread holds in any stage
 * SHARED_WORDS     the local memory that the largest exchange needs
 * IN_HALVES        whether real and imaginary parts are exchanged in turn, in half the memory */
#include "fft_access.h"
#include "fft_butterflies.h"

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
    return find_line(pass, number <= last ? number : last);
}

/* Lets the compiler see all that follows from the form. */
ALWAYS_INLINE void specialise(fft_pass *pass)
{
    const fft_form form = FORM;
    pass->form = form;
    if (!form.has_inner)
        pass->inner = 1;
    if (!form.is_partial)
        pass->spacing = 1;
    if (!form.is_later)
        pass->done = 1;
    if (form.returns && form.chirps)
        pass->response_count = LENGTH;
}

#define DEFINE_TUNED_KERNEL(last)                                                                  \
    AG_KERNEL(fft_tuned, GROUP_SIZE)(FFT_PARAMETERS)                                               \
    {                                                                                              \
        AG_SHARED word shared[SHARED_WORDS];                                                       \
        specialise(&pass);                                                                         \
        access io = FFT_ACCESS;                                                                    \
        bundle held[HELD];                                                                         \
        run_stages_to_##last(&io, held, shared);                                                   \
        store_stage_##last(&io, held);                                                             \
    }
