/* The graph as plain data, which is what the scheduler reads and what its cache compares.
 *
 * A node is a value that never changes: a C-contiguous array, which may never get any memory. Its
 * inputs are views of earlier nodes. A write to an array makes a new node, or none. */
#ifndef GRAPH_NODE_H
#define GRAPH_NODE_H

#include "core/runtime/array.h"
#include "core/shared/group.h"

/* An operand of this node, which only a NODE_COPY has, reads no memory: its int64 elements are
 * their own positions. */
enum { IOTA = -2 };

/* A view of a node. The offset and strides are in elements, and an extent of 1 has a stride of 0.
 */
typedef struct operand {
    int32_t node;
    uint16_t ndim;
    uint16_t field; /* in a job: where in it the operand's address goes */
    int64_t offset;
    int64_t shape[AG_MAX_DIMS], strides[AG_MAX_DIMS];
} operand;

typedef enum node_kind {
    NODE_MEMORY, /* a storage's memory as the graph found it: a vector, empty if that is borrowed */
    NODE_SCALAR, /* 0-d */
    NODE_DRAW,
    NODE_COPY,   /* its input, of the node's shape */
    NODE_MAP,    /* `op` on inputs of the node's shape */
    NODE_REDUCE, /* the ag_reduction `op`; the node keeps the reduced axes, with an extent of 1 */
    /* A roll or a pad: element i is the input's element i - shift, folded by the mode `op`. With a
     * second input, which is 0-d or has the node's shape, that stands wherever the first does not
     * reach. */
    NODE_FOLD,
    NODE_JOIN, /* its inputs, one after another along an axis */
    /* Two inputs of the node's shape. Each element is the first's, moved on by a stride times the
     * second's, which is folded by the mode `op`. */
    NODE_GATHER,
    /* The first input's whole node, with the part that the input views replaced by the second. */
    NODE_ASSIGN,
    NODE_JOB,    /* a public job of the domain `op`. It has no value, but its results do */
    NODE_RESULT, /* of a job */
} node_kind;

/* How a job's result stands to the job's last input, which has its size. */
typedef enum result_memory {
    RESULT_APART,
    RESULT_MAY_REPLACE, /* the job also works in place */
    RESULT_UPDATES,     /* the job only works in place, through the same field */
} result_memory;

enum { MAX_JOB_RESULTS = AG_MAX_RESULTS + 1 };

/* What is not in use is zeros. Nodes that are equal up to `first_input` do the same to their
 * inputs. */
typedef struct node {
    uint8_t kind, op, dtype, ndim;
    int32_t input_count;
    int64_t shape[AG_MAX_DIMS];
    union {
        int64_t shifts[AG_MAX_DIMS]; /* NODE_FOLD */
        int scalar;                  /* into the graph's scalars */
        int leaf;                    /* NODE_MEMORY: its own number, so that no two are equal */
        group_draw draw;
        axis_set axes; /* NODE_REDUCE */
        int axis;      /* NODE_JOIN */
        struct {
            int64_t extent, stride;
        } gather;
        struct {
            int result_count;
            uint16_t fields[MAX_JOB_RESULTS]; /* its results are the nodes after it, in order */
        } job;
        struct {
            int job;
            int place; /* among the job's results */
            result_memory memory;
        } result;
    };
    int32_t first_input;
    int32_t first_word; /* of a job's struct, whose addresses are zeros */
} node;

/* A storage that had memory when the graph began, or that is still held when it ends. */
typedef struct terminal {
    int32_t leaf;  /* the node of its memory, or NO_NODE */
    int32_t value; /* the node that it must hold at the end, or NO_NODE if nobody holds it */
    int16_t is_fixed;
    int16_t is_aliased; /* another storage that is written shares its memory */
} terminal;

static inline bool terminal_is_written(const terminal *t)
{
    return t->value != NO_NODE && t->value != t->leaf;
}

/* All that a schedule depends on. It holds no address, and no scalar's value. */
typedef struct node_list {
    node *nodes;
    operand *operands;
    uint64_t *job_words;
    terminal *terminals;
    int node_count, operand_count, job_word_count, terminal_count;
    uint64_t hash;
} node_list;

static inline const operand *node_inputs(const node_list *list, const node *n)
{
    return list->operands + n->first_input;
}

static inline int64_t node_size(const node *n)
{
    return shape_size(n->ndim, n->shape);
}

static inline int64_t node_bytes(const node *n)
{
    return node_size(n) * ag_type(n->dtype)->bytes;
}

static inline const void *node_job(const node_list *list, const node *n)
{
    return list->job_words + n->first_word;
}

static inline int64_t operand_size(const operand *x)
{
    return shape_size(x->ndim, x->shape);
}

static inline double operand_distinct_elements(const operand *x)
{
    double count = 1;
    for (int d = 0; d < x->ndim; d++)
        count *= x->strides[d] ? (double)x->shape[d] : 1;
    return count;
}

static inline bool operand_is_contiguous(const operand *x)
{
    int64_t expected = 1;
    for (int d = x->ndim - 1; d >= 0; expected *= x->shape[d--])
        if (x->shape[d] > 1 && x->strides[d] != expected)
            return false;
    return true;
}

/* Whether it is all of its node, in order. */
static inline bool operand_covers(const node_list *list, const operand *x)
{
    return x->node != IOTA && x->offset == 0 && operand_is_contiguous(x) &&
           operand_size(x) == node_size(&list->nodes[x->node]);
}

#endif
