/* The bytecode, as the host writes it and the interpreter reads it.
 *
 * A thread works on vectors: a few lanes, each a cell that holds the bits of one element of any
 * type. An instruction fetches two vectors, x and y, and leaves its result in x, the accumulator,
 * and maybe in a slot too. Numbers and the descriptions of operands follow their instruction. */
#ifndef AG_BYTECODE_FORMAT_H
#define AG_BYTECODE_FORMAT_H

/* A field of a word runs from the bit of its name up to that of its end. */
#define BC_FIELD(word, name) (((word) >> name) & ((1U << (name##_END - name)) - 1))

/* An instruction */
enum {
    BC_CODE = 0,
    BC_CODE_END = 11,
    BC_X = BC_CODE_END, /* a source */
    BC_X_END = 17,
    BC_Y = BC_X_END, /* a source, which is fetched first */
    BC_Y_END = 23,
    BC_KEEP = BC_Y_END, /* a destination */
    BC_KEEP_END = 29,
    BC_LANES = BC_KEEP_END, /* those that are kept */
    BC_LANES_END = 31,
};

/* Codes. Those from BC_FIRST_OPERATION on are listed by the module. */
enum {
    BC_MOVE,       /* does nothing but fetch and keep */
    BC_LOAD,       /* a few operands, each into its slot; spoils x */
    BC_STORE,      /* x, into an operand */
    BC_WHERE,      /* x in the chosen lanes, y in the others */
    BC_NEXT_STEP,  /* moves on, and jumps to the next word's place until the round ends */
    BC_NEXT_ROUND, /* jumps likewise until the steps end */
    BC_FIRST_OPERATION,
    BC_FIRST_FUNCTION = 128, /* costly operations that have a copy for each lane */
    BC_FIRST_OTHER = 256,
};

/* Sources and destinations. Those under BC_SLOTS are slots. */
enum {
    BC_SLOTS = 16,
    BC_NUMBER = BC_SLOTS, /* a source: the cell that follows, in each lane */
    BC_PARTNER, /* a source: slot 0 of the lanes that these join in the tree, and then slot 1 */
    BC_CHOICE = BC_PARTNER + 2, /* a destination: chooses the lanes that are true */
    BC_NONE = 32, /* the accumulator alone; it has a bit of its own, to be quick to test */
};

enum { BC_ALL_LANES, BC_PRESENT_LANES, BC_ROUND_LANES, BC_CHOSEN_LANES };

/* The word after a load, which its operands follow. */
enum {
    BC_OPERANDS = 0, /* up to BC_LOADS_AT_ONCE */
    BC_OPERANDS_END = 2,
    BC_ARE_PLAIN = BC_OPERANDS_END, /* all are, and they are the kernel's first inputs in order */
    BC_ARE_PLAIN_END = 3,
    BC_NEXT_INSTRUCTION = BC_ARE_PLAIN_END,
    BC_NEXT_INSTRUCTION_END = 16,
};

/* An operand is a header, a 64-bit start (in bytes, or a ramp's first value), a step, and terms,
 * which are each a 64-bit divisor and a stride. The step and strides are as wide as the module's
 * indices. The offset of element n is n * step, plus n / divisor * stride for each term. */
enum {
    BC_SIZE_BITS = 0, /* an element has 2^this bytes; or BC_RAMP */
    BC_SIZE_BITS_END = 3,
    BC_IS_CHUNKED = BC_SIZE_BITS_END, /* a chunk is contiguous and aligned */
    BC_IS_CHUNKED_END = 4,
    BC_TERMS = BC_IS_CHUNKED_END,
    BC_TERMS_END = 8,
    BC_INPUT = BC_TERMS_END, /* which of the kernel's input buffers */
    BC_INPUT_END = 12,
    BC_SLOT = BC_INPUT_END,
    BC_SLOT_END = 16,
    BC_IS_PLAIN = BC_SLOT_END, /* it is chunked, has no terms, and its elements fill their cells */
    BC_IS_PLAIN_END = 17,
};

enum {
    BC_RAMP = 7,
    BC_LOADS_AT_ONCE = 3,
    BC_CHUNKS = 2,  /* of neighbouring lanes, in a vector */
    BC_WORDS = 182, /* keeps the arguments within the 1024 bytes that OpenCL promises */
};

/* The elements as a matrix, numbered in C order, over which tiles lie so many apart. */
typedef struct bytecode_grid {
    unsigned long rows, columns, row_pitch, column_pitch;
} bytecode_grid;

/* A program has three parts. A map has the first alone, and takes one step. A reduction gathers
 * totals over several steps, joins them in a tree of several levels, and writes them out. */
enum { BC_GATHER, BC_JOIN, BC_FINISH, BC_PARTS };

/* A divisor is the number itself in a long job, and otherwise a multiplier and a shift. */
typedef struct bytecode_parameters {
    bytecode_grid elements, results;
    long first_group;
    unsigned long tiles_a_row, tiles_a_row_divisor;
    unsigned long row_step, column_step;
    unsigned long levels; /* four bits each, from the lowest: partners are 2^this lanes apart */
    unsigned int tile_bits, column_bits; /* a tile has 2^this lanes, and 2^this columns */
    unsigned int is_long, phases;        /* 1, or the levels and 2 */
    unsigned int steps, steps_a_round;   /* the second is a power of 2 */
    unsigned int part_starts[BC_PARTS + 1];
    unsigned int code[BC_WORDS];
} bytecode_parameters;

#endif
