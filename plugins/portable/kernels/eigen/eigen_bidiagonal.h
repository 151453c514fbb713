/* Whole steps of the reduction to a bidiagonal matrix, in the manner of eigen_steps.h, which it
 * follows in its module.
 *
 * Steps take turns to clear a column and a row. Either is a line of the matrix, which the step sees
 * transposed if need be. Groups share the later lines. The last reflector has yet to take v y^T
 * from the matrix, and its y runs along this step's lines. */

/* Where lines lie along memory, a group takes so many of them side by side. */
#define PACKED_LINES 32

typedef struct line_step {
    i32 head;        /* of line j, after which it is cleared */
    i32 line, along; /* strides */
} line_step;

/* Leaves y in w, and line j in next_v. Puts v in its own line, now that no group reads that. */
ALWAYS_INLINE void take_last_line(const step_place *p, line_step s, AG_LOCAL step_memory *m)
{
    FOR_ROWS_FROM (i, p->j) {
        m->w[i] = p->follows && i >= s.head ? p->left[p->pitch + i] : from_real(0);
        m->next_v[i] =
            i >= s.head ? minus(p->a[p->j * s.line + i * s.along], m->w[i]) : from_real(0);
        if (p->follows && p->leads && i > p->j)
            p->a[i * s.line + (s.head - 1) * s.along] = p->left[i];
    }
}

/* Updates every `lanes`th element of a line, and returns their product with the conjugate of
 * next_v. */
ALWAYS_INLINE ELEMENT pass_over_line(const step_place *p, line_step s,
                                     AG_LOCAL const step_memory *m, i32 line, i32 lane, i32 lanes)
{
    ELEMENT sum = from_real(0), v = p->follows ? p->left[line] : from_real(0);
    AG_GLOBAL ELEMENT *elements = p->a + line * s.line;
    AG_NO_UNROLL
    for (i32 first = s.head + lane; first < p->n; first += PASS_RUN * lanes) {
        ELEMENT x[PASS_RUN];
        AG_UNROLL
        for (i32 i = 0, place = first; i < PASS_RUN; i++, place += lanes)
            x[i] = place < p->n ? elements[place * s.along] : from_real(0);
        AG_UNROLL
        for (i32 i = 0, place = first; i < PASS_RUN; i++, place += lanes) {
            if (place < p->n) {
                elements[place * s.along] = x[i] = minus_product(x[i], v, m->w[place]);
                sum = plus_product(sum, conjugated(m->next_v[place]), x[i]);
            }
        }
    }
    return sum;
}

/* Leaves the next reflector's y, for the group's `count` lines from `top` on. */
ALWAYS_INLINE void pass_over_lines(const step_place *p, line_step s, AG_LOCAL step_memory *m,
                                   ELEMENT tau, i32 top, i32 count)
{
    b8 are_packed = s.along == 1;
    u32 lines = are_packed ? lesser_index(count, PACKED_LINES) : count, lanes = GROUP_SIZE / lines;
    u32 lane = are_packed ? AG_LOCAL_ID % lanes : AG_LOCAL_ID / lines;
    i32 first = p->j > top ? top + (p->j - top) / lines * lines : top;
    AG_NO_UNROLL
    do {
        i32 line = first + (are_packed ? AG_LOCAL_ID / lanes : AG_LOCAL_ID % lines);
        b8 is_live = line > p->j && line < lesser_index(p->n, top + count);
        m->products[AG_LOCAL_ID] =
            is_live ? pass_over_line(p, s, m, line, lane, lanes) : from_real(0);
        AG_BARRIER();
        if (is_live && lane == 0) {
            ELEMENT sum = from_real(0);
            for (u32 i = 0; i < lanes; i++)
                sum = plus(sum, m->products[AG_LOCAL_ID + i * (are_packed ? 1 : lines)]);
            p->leaves[p->pitch + line] = times(conjugated(tau), sum);
        }
        AG_BARRIER();
        first += lines;
    } while (first < lesser_index(p->n, top + count));
}

/* Even steps clear columns. The taus of the rows lie a column after theirs. */
AG_KERNEL(condense_bidiagonal_steps, GROUP_SIZE)(AG_GLOBAL char *work, steps_task task)
{
    AG_SHARED step_memory m;
    i64 index = AG_GROUP_ID;
    i32 part = take_digit(&index, task.parts);
    AG_GLOBAL ELEMENT *vectors = MATRIX_OF(ELEMENT, work, task.vectors, index);
    step_place p;
    p.a = MATRIX_OF(ELEMENT, work, task.a, index);
    p.n = task.n;
    p.pitch = task.a.column;
    p.leads = part == 0;
    for (i32 step = task.first; step < task.end; step++) {
        i32 clears_row = step % 2;
        p.j = step / 2;
        p.follows = step > 0;
        p.leaves = vectors + clears_row * 2 * p.pitch;
        p.left = vectors + (1 - clears_row) * 2 * p.pitch;
        line_step s = {p.j + clears_row, clears_row ? 1 : p.pitch, clears_row ? p.pitch : 1};
        take_last_line(&p, s, &m);
        reflector h = make_next_reflector(&p, &m, s.head);
        pass_over_lines(&p, s, &m, h.tau, task.top + part * task.rows, task.rows);
        for (i32 i = s.head + AG_LOCAL_ID; p.leads && i < p.n; i += GROUP_SIZE)
            p.leaves[i] = m.next_v[i];
        if (p.leads && AG_LOCAL_ID == 0) {
            MATRIX_OF(ELEMENT, work, task.taus, index)[p.j + clears_row * p.pitch] = h.tau;
            MATRIX_OF(REAL, work, task.betas, index)[step * task.betas.row] = h.beta;
        }
        DEVICE_BARRIER();
    }
}
