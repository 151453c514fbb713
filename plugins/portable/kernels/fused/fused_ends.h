/* How a heavy kernel reaches its operands, so that elementwise work can be fused into it (ends.h).
 * These are the plain forms. A fused module has defined its own before this file.
 *
 * AG_ENDS_PARAMETERS   follows the last parameter, with no comma, of a kernel and of each helper
 *                      that uses the macros below. Such helpers should always be inlined.
 * AG_ENDS_ARGUMENTS    likewise, in a call of such a helper
 * AG_HAS_PROLOGUE_0, AG_HAS_PROLOGUE_1, AG_HAS_MIDDLE, AG_HAS_EPILOGUE, AG_EPILOGUE_REDUCES   0 or
 * 1
 *
 * A position counts elements from the operand's start, to which `elements` points. It must lie
 * inside the operand. Values have the operand's type, or its unsigned twin. A position may be
 * loaded any number of times, but must be stored, or added to totals, exactly once.
 *
 * AG_LOAD(which, elements, position)    `which` is the digit 0 or 1
 * AG_STORE(elements, position, value)   unless the epilogue reduces
 * AG_MIDDLE(position, value)            gives the sequel's input from the job's result, if there is
 * one
 *
 * Only where the module has that end, and its offer was answered with a run. `values` is a private
 * array of that many, and the position a multiple of it. Contiguous arrays move 16 bytes at once.
 *
 * AG_LOAD_RUN(which, values, position)
 * AG_STORE_RUN(position, values)
 *
 * Only where it was answered with a batch. The end runs on that many runs or elements, and starts
 * all their loads before it waits for one, which a compiler does not do across the branches in
 * maths functions. Each lies at `start` plus one of `places`, which are i32. With a row_length,
 * `start` is that of row `row`, and no division is needed to find it. `which` is any end's digit.
 *
 * AG_RUN_BATCH(which, values, row, start, places)
 * AG_BATCH_0 to AG_BATCH_3                 the batch
 * AG_BATCH_LOOP_0 to AG_BATCH_LOOP_3       AG_NO_UNROLL if the end is much code; else AG_UNROLL
 *
 * Only where the epilogue reduces. An ag_totals is a struct of numbers, which holds what one result
 * has gathered of one split. Results are numbered as the rows or columns are.
 *
 * AG_NO_TERMS()                            gives the totals to start from
 * AG_ADD_TERM(totals, position, value)     gives them with a term that lies after all they hold
 * AG_ADD_TERM_AT(totals, result, term, value)   the same, with no division to find those two
 * AG_JOIN_TOTALS(a, b)                     gives both, and only where the order is free
 * AG_STORE_TOTALS(totals, result, split)   once for each pair */
#ifndef FUSED_ENDS_KERNEL_H
#define FUSED_ENDS_KERNEL_H

#ifndef AG_ENDS_PARAMETERS
#define AG_ENDS_PARAMETERS
#define AG_ENDS_ARGUMENTS
#endif

#ifndef AG_HAS_PROLOGUE_0
#define AG_HAS_PROLOGUE_0 0
#define AG_LOAD_0(elements, position) ((elements)[position])
#endif

#ifndef AG_HAS_PROLOGUE_1
#define AG_HAS_PROLOGUE_1 0
#define AG_LOAD_1(elements, position) ((elements)[position])
#endif

#ifndef AG_HAS_MIDDLE
#define AG_HAS_MIDDLE 0
#endif

#ifndef AG_HAS_EPILOGUE
#define AG_HAS_EPILOGUE 0
#define AG_EPILOGUE_REDUCES 0
#define AG_STORE(elements, position, value) ((elements)[position] = (value))
#endif

#define AG_LOAD(which, elements, position) AG_PASTE(AG_LOAD_, which)(elements, position)
#define AG_LOAD_RUN(which, values, position) AG_PASTE(AG_LOAD_RUN_, which)(values, position)

#endif
