/* How the sums from the matrix units reach c. They pass through group-local memory as a strip: some
 * rows of a tile. A thread reads all that it needs of c for several stores before it makes any, so
 * that the waits overlap. */

#define RUN ((i32)(16 / sizeof(ELEMENT)))
#define STRIP_COLUMNS (PANEL / REALS)
#define RUNS_ACROSS (STRIP_COLUMNS / RUN)
#define SUM_BYTES (AG_TILE_BITS == 64 ? 8 : 4) /* of a real sum */
#define STRIP_PITCH (PANEL + 16 / SUM_BYTES)   /* the odd 16 bytes spread a column over the banks */
#define AT_ONCE (IS_ROOMY && !IS_FUSED ? 8 : GROUP_SIZE <= 256 ? 4 : 1)

/* The sums for 16 bytes of a row of c, and those bytes. */
typedef struct AG_ALIGNED(16) __attribute__((may_alias)) sum_run {
    SUM at[RUN];
} sum_run;

typedef struct AG_ALIGNED(16) __attribute__((may_alias)) element_run {
    ELEMENT at[RUN];
} element_run;

typedef struct strip {
    AG_LOCAL ag_tile_sum *sums;
    i32 rows, threads;      /* constants */
    u32 batch, top, across; /* its matrix, first row and panel of b, within the pass */
} strip;

#define STRIP_RUN(s, row, run) (((AG_LOCAL sum_run *)((s)->sums + (row)*STRIP_PITCH))[run])

/* Whether a strip or tile lies below the diagonal, and is left to its mirror image. */
ALWAYS_INLINE bool is_mirrored(const matmul_pass *pass, u32 top, u32 across)
{
    i64 end = pass->b.first_line / REALS + (i64)(across + 1) * STRIP_COLUMNS;
    return pass->mirrors && end <= pass->a.first_line + top;
}

/* Stores a strip in runs, where c's rows are made of those. c[corner] is its first element. */
ALWAYS_INLINE void store_runs(const matmul_task *task, const strip *s, AG_GLOBAL ELEMENT *c,
                              i64 corner, i32 rows, i32 columns AG_ENDS_PARAMETERS)
{
    const i32 apart = s->threads / RUNS_ACROSS, count = at_most(s->rows / apart, AT_ONCE);
    i32 row = AG_LOCAL_ID / RUNS_ACROSS, run = AG_LOCAL_ID % RUNS_ACROSS;
    i64 position = corner + row * task->c.row + run * RUN, step = apart * task->c.row;
    AG_NO_UNROLL
    for (; row < rows && run * RUN < columns; row += count * apart, position += count * step) {
        element_run results[AT_ONCE];
        AG_UNROLL
        for (i32 i = 0; i < count; i++) {
            AG_UNROLL
            for (i32 j = 0; j < RUN; j++)
                results[i].at[j] = NARROW(SUM_ZERO);
            if (!IS_FUSED && task->reads_c && row + i * apart < rows)
                results[i] = *(AG_GLOBAL const element_run *)(c + position + i * step);
        }
        AG_UNROLL
        for (i32 i = 0; i < count; i++) {
            sum_run sums = STRIP_RUN(s, row + i * apart, run);
            AG_UNROLL
            for (i32 j = 0; j < RUN; j++)
                results[i].at[j] = finished(task, sums.at[j], results[i].at[j]);
            if (row + i * apart >= rows)
                continue;
#if AG_HAS_EPILOGUE && defined(AG_USES_C128)
            AG_STORE(c, position + i * step, results[i].at[0]);
#elif AG_HAS_EPILOGUE
            AG_STORE_RUN(position + i * step, results[i].at);
#else
            *(AG_GLOBAL element_run *)(c + position + i * step) = results[i];
#endif
        }
    }
}

/* Stores a strip, or its mirror image, an element at a time. Its diagonal is where the row less the
 * column is `diagonal`. */
ALWAYS_INLINE void store_elements(const matmul_task *task, const matmul_pass *pass, const strip *s,
                                  AG_GLOBAL ELEMENT *c, i64 corner, i32 rows, i32 columns,
                                  i32 diagonal, bool as_image AG_ENDS_PARAMETERS)
{
    const i32 total = s->rows * STRIP_COLUMNS, count = at_most(total / s->threads, AT_ONCE);
    i64 row_step = as_image ? task->c.column : task->c.row;
    i64 column_step = as_image ? task->c.row : task->c.column;
    AG_NO_UNROLL
    for (u32 first = AG_LOCAL_ID; first < total; first += count * s->threads) {
        i64 positions[AT_ONCE];
        bool is_stored[AT_ONCE];
        SUM sums[AT_ONCE];
        ELEMENT old[AT_ONCE];
        AG_UNROLL
        for (i32 i = 0; i < count; i++) {
            u32 number = first + i * s->threads;
            i32 row = as_image ? number % s->rows : number / STRIP_COLUMNS;
            i32 column = as_image ? number / s->rows : number % STRIP_COLUMNS;
            is_stored[i] = row < rows && column < columns && row - column + as_image <= diagonal;
            positions[i] = corner + row * row_step + column * column_step;
            sums[i] = ((AG_LOCAL const SUM *)(s->sums + row * STRIP_PITCH))[column];
#if REALS == 2
            if (pass->mirrors == HERMITIAN && (as_image || row - column == diagonal))
                sums[i].im = as_image ? -sums[i].im : sums[i].im - sums[i].im;
#endif
            old[i] = NARROW(SUM_ZERO);
            if (!IS_FUSED && task->reads_c && is_stored[i])
                old[i] = c[positions[i]];
        }
        AG_UNROLL
        for (i32 i = 0; i < count; i++) {
            if (is_stored[i])
                AG_STORE(c, positions[i], finished(task, sums[i], old[i]));
        }
    }
}

/* Takes the sums over all of k. The product's matrix starts at c[origin]. */
ALWAYS_INLINE void store_strip(const matmul_task *task, const matmul_pass *pass, const strip *s,
                               AG_GLOBAL ELEMENT *c, i64 origin AG_ENDS_PARAMETERS)
{
    i64 top = pass->a.first_line + s->top;
    i64 left = pass->b.first_line / REALS + (i64)s->across * STRIP_COLUMNS;
    i64 corner = origin + top * task->c.row + left * task->c.column;
    i32 rows = at_most(task->m - top, s->rows), columns = at_most(task->n - left, STRIP_COLUMNS);
    i32 diagonal = pass->mirrors ? at_most(left - top, PANEL) : PANEL;
    bool in_runs = task->c_packets && diagonal >= s->rows;
    if (in_runs)
        store_runs(task, s, c, corner, rows, columns AG_ENDS_ARGUMENTS);
    AG_NO_UNROLL
    for (i32 as_image = in_runs; as_image < (pass->mirrors ? 2 : 1); as_image++)
        store_elements(task, pass, s, c,
                       as_image ? origin + left * task->c.row + top * task->c.column : corner, rows,
                       columns, diagonal, as_image AG_ENDS_ARGUMENTS);
}

/* A split's sums for a thread's first run of a strip. Its rows are `b.panels` tiles long. */
ALWAYS_INLINE AG_GLOBAL sum_run *find_kept_run(AG_GLOBAL char *scratch, const matmul_pass *pass,
                                               const strip *s, u32 split)
{
    i64 matrix = (i64)split * pass->batches + s->batch;
    i64 row = matrix * pass->a.panels * PANEL + s->top + AG_LOCAL_ID / RUNS_ACROSS;
    return AG_AT(sum_run, scratch, pass->sums) +
           ((row * pass->b.panels + s->across) * RUNS_ACROSS + AG_LOCAL_ID % RUNS_ACROSS);
}

ALWAYS_INLINE void add_run(sum_run *sums, sum_run more)
{
    AG_UNROLL
    for (i32 j = 0; j < RUN; j++)
        sums->at[j] = ADD(sums->at[j], more.at[j]);
}

/* Takes the sums of one split, for matmul_join. */
ALWAYS_INLINE void keep_strip(AG_GLOBAL char *scratch, const matmul_pass *pass, const strip *s,
                              u32 split)
{
    const i32 apart = s->threads / RUNS_ACROSS;
    AG_GLOBAL sum_run *kept = find_kept_run(scratch, pass, s, split);
    AG_NO_UNROLL
    for (i32 row = AG_LOCAL_ID / RUNS_ACROSS; row < s->rows; row += apart) {
        sum_run sums = STRIP_RUN(s, row, AG_LOCAL_ID % RUNS_ACROSS);
        if (pass->continues)
            add_run(&sums, *kept);
        *kept = sums;
        kept += (i64)apart * pass->b.panels * RUNS_ACROSS;
    }
}

/* Adds up the splits, with a thread for each run. */
AG_KERNEL(matmul_join, PACK_THREADS)(UNITS_PARAMETERS AG_ENDS_PARAMETERS)
{
    enum { ROWS = PACK_THREADS / RUNS_ACROSS };
    AG_SHARED AG_ALIGNED(16) ag_tile_sum memory[ROWS * STRIP_PITCH];
    u32 down = pass.a.panels * (PANEL / ROWS), across = pass.b.panels, group = AG_GROUP_ID;
    strip s = {
        memory,        ROWS, PACK_THREADS, group / across / down, group / across % down * ROWS,
        group % across};
    if (is_mirrored(&pass, s.top, s.across))
        return;
    sum_run sums = *find_kept_run(scratch, &pass, &s, 0);
    for (i32 split = 1; split < pass.splits; split++)
        add_run(&sums, *find_kept_run(scratch, &pass, &s, split));
    STRIP_RUN(&s, AG_LOCAL_ID / RUNS_ACROSS, AG_LOCAL_ID % RUNS_ACROSS) = sums;
    AG_BARRIER();
    product p = FIND_PRODUCT(pass.first_batch + s.batch, 0);
    AG_GLOBAL ELEMENT *c = AG_AT(ELEMENT, c_buffer, task.c.offset);
    store_strip(&task, &pass, &s, c, p.c - c AG_ENDS_ARGUMENTS);
}
