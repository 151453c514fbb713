/* Copies of 16 bytes from device memory to group-local memory, which other work can overlap. They
 * follow matrix_tiles.h, since the devices that copy by themselves are known by their units.
 *
 * ag_copy_start(copy, to, from)   `copy` points to a private ag_copy
 * ag_copy_finish(copy, to)        comes as late as it can
 * ag_copies_commit()              ends a batch of the thread's copies, which may be empty
 * ag_copies_wait(pending)         waits for all but its last so many batches: a number, in digits
 *
 * Without AG_COPIES_ARE_ASYNCHRONOUS the bytes wait in registers, until the copy is finished. */
#ifndef AG_MATRIX_COPIES_H
#define AG_MATRIX_COPIES_H

#if AG_MATRIX_UNIT == AG_MMA || AG_MATRIX_UNIT == AG_WGMMA

#define AG_COPIES_ARE_ASYNCHRONOUS 1
typedef u8 ag_copy;
#define ag_copy_start(copy, to, from) ag_ptx_copy(AG_LOCAL_ADDRESS(to), from)
#define ag_copy_finish(copy, to) ((void)0)
#define ag_copies_commit ag_ptx_copy_commit
#define ag_copies_wait(pending) ag_ptx_copy_wait(pending)

#else

typedef u32 ag_copy __attribute__((vector_size(16), may_alias));
#define ag_copy_start(copy, to, from) (*(copy) = *(AG_GLOBAL const ag_copy *)(from))
#define ag_copy_finish(copy, to) (*(AG_LOCAL ag_copy *)(to) = *(copy))
#define ag_copies_commit() ((void)0)
#define ag_copies_wait(pending) ((void)0)

#endif

#endif
