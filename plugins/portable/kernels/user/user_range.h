/* The positions that a launch of a user's kernel covers, for the host's code and the device's. A
 * shape is padded in front to three axes: z, y and x. */
#ifndef AG_USER_RANGE_H
#define AG_USER_RANGE_H

/* The positions that a GPU's thread takes in a large launch: of one axis, and of several. */
#define AG_LINE_RUN 4
#define AG_COLUMN_RUN 8

typedef struct ag_range {
    int64_t ag_first[3], ag_end[3];
    int64_t ag_run; /* positions for each thread: 1 or as above, but any number on the host */
    int32_t ag_x_bits, ag_y_bits; /* of a thread's number, from the lowest; z has the rest */
} ag_range;

#endif
