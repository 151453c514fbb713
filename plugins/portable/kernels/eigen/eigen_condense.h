/* The steps of a reduction by Householder reflectors that are not products of matrices. A team of
 * threads takes each matrix. */
#include "eigen_common.h"

/* A team joins its lanes' values in two stages, and this many lanes do the first. */
#define JOINERS 16U

typedef struct vector_team {
    i64 index, length; /* the length is 0 for threads with no matrix */
    u32 lane, lanes;
} vector_team;

#define PLACE(view, place) (MATRIX_OF(ELEMENT, work, task.view, t.index)[(place)*task.view.row])

AG_FN vector_team join_vector_team(const reflector_task *task)
{
    u32 lanes = LANES_OF(*task);
    vector_team t = {((i64)AG_GROUP_ID * GROUP_SIZE + AG_LOCAL_ID) / lanes, task->length,
                     AG_LOCAL_ID % lanes, lanes};
    if (t.index >= task->batch)
        t.index = t.length = 0;
    return t;
}

AG_FN REAL join_run(AG_LOCAL const REAL *values, u32 count, u32 step, b8 adds)
{
    REAL result = 0;
    for (u32 i = 0; i < count; i += step)
        result = adds ? result + values[i] : greater(result, values[i]);
    return result;
}

/* The sum or the greatest of the team's values, for each of its lanes. */
ALWAYS_INLINE REAL join_team_values(vector_team t, AG_LOCAL REAL *shared, REAL own, b8 adds)
{
    shared[AG_LOCAL_ID] = own;
    AG_BARRIER();
    if (t.lane < JOINERS)
        shared[AG_LOCAL_ID] = join_run(shared + AG_LOCAL_ID, t.lanes, JOINERS, adds);
    AG_BARRIER();
    return join_run(shared + AG_LOCAL_ID - t.lane, t.lanes < JOINERS ? t.lanes : JOINERS, 1, adds);
}

/* Makes the reflector that clears x after its head. Leaves beta and the reflector's tail in x, and
 * the whole of v, which is zero before the head, in each of its forms. */
AG_KERNEL(condense_reflect, GROUP_SIZE)(AG_GLOBAL char *work, reflector_task task)
{
    AG_SHARED REAL extents[GROUP_SIZE], sums[GROUP_SIZE];
    AG_SHARED ELEMENT heads[GROUP_SIZE];
    vector_team t = join_vector_team(&task);
    /* Barriers do not order global memory, so each element of x has one thread throughout. */
    heads[AG_LOCAL_ID] = t.lane == 0 && t.length ? PLACE(x, task.head) : from_real(0);

    REAL largest = 0, squares = 0;
    for (i64 i = task.head + t.lane; i < t.length; i += t.lanes)
        largest = greater(largest, extent_of(PLACE(x, i)));
    REAL scale = unit_scale(join_team_values(t, extents, largest, 0));
    for (i64 i = task.head + t.lane; i < t.length; i += t.lanes)
        squares += i == task.head ? 0 : squared_size(scaled(PLACE(x, i), scale));
    squares = join_team_values(t, sums, squares, 1);
    reflector h = make_reflector(heads[AG_LOCAL_ID - t.lane], squares, scale);

    for (i64 i = t.lane; i < task.head && t.length; i += t.lanes)
        PLACE(v, i) = from_real(0);
    for (i64 i = task.head + t.lane; i < t.length; i += t.lanes) {
        ELEMENT v = i == task.head ? from_real(1) : reflector_tail(h, PLACE(x, i));
        PLACE(x, i) = i == task.head ? from_real(h.beta) : v;
        PLACE(v, i) = v;
        PLACE(conjugate_v, i) = conjugated(v);
        PLACE(tau_v, i) = times(h.tau, v);
        PLACE(conjugate_tau_v, i) = conjugated(times(h.tau, v));
    }
    if (t.lane == 0 && t.length) {
        PLACE(tau, 0) = h.tau;
        *MATRIX_OF(REAL, work, task.beta, t.index) = h.beta;
    }
}

/* For a Hermitian A, y = conj(tau A v) is what the reflector does from the left. Makes the w with
 * which it does both sides, as A - v w^H - w v^H, and leaves conj(w) in y. */
AG_KERNEL(condense_mirror, GROUP_SIZE)(AG_GLOBAL char *work, reflector_task task)
{
    AG_SHARED REAL sums[GROUP_SIZE];
    vector_team t = join_vector_team(&task);
    REAL dot = 0;
    for (i64 i = task.head + t.lane; i < t.length; i += t.lanes)
        dot += real_part(times(PLACE(y, i), PLACE(tau_v, i)));
    dot = join_team_values(t, sums, dot, 1);
    for (i64 i = task.head + t.lane; i < t.length; i += t.lanes) {
        ELEMENT w = minus(conjugated(PLACE(y, i)), scaled(PLACE(v, i), HALF * dot));
        PLACE(w, i) = w;
        PLACE(y, i) = conjugated(w);
    }
}
