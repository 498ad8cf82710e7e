/* The parts of a collective's plan.
 *
 * A plan cuts the buffer into equal chunks and moves them in rounds. It is either a list of
 * explicit sends, or phases of patterns that stand for their sends. Patterns of one phase run in
 * the same rounds. Rounds only order reads and writes: nothing waits for a round to end. */
#ifndef PADDOCK_PLAN_H
#define PADDOCK_PLAN_H

#include <stdbool.h>

typedef struct PdPlan PdPlan;

typedef enum PdCollective {
    PD_ALLREDUCE,      /* every rank ends with every chunk summed */
    PD_REDUCE_SCATTER, /* rank r ends with the r-th equal slice summed */
    PD_ALLGATHER,      /* every rank ends with each rank's own slice */
} PdCollective;

typedef enum PdSendOp {
    PD_SEND_REDUCE, /* add to the receiver's copy */
    PD_SEND_COPY,   /* overwrite it */
} PdSendOp;

/* A send reads its sender's value as of the start of its round. */
typedef struct PdSend {
    int round;
    int from, to; /* ranks */
    int chunk, count;
    PdSendOp op;
    int channel;
    int via_count;
    const int *via; /* vertices that the route must visit, in order */
} PdSend;

/* The scattering patterns leave slice i of the range, summed, on ranks[i], and the gathering ones
 * start from there. For both, `count` is a multiple of `members`. */
typedef enum PdPatternKind {
    PD_RING_SCATTER,
    PD_RING_GATHER,
    PD_HALVING_SCATTER, /* `members` is a power of two */
    PD_DOUBLING_GATHER,
    PD_TREE_REDUCE, /* the range ends summed on the root */
    PD_TREE_BROADCAST,
    PD_SWITCH_SCATTER, /* all to all in one round; as a stream, switches add and copy on the way */
    PD_SWITCH_GATHER,
} PdPatternKind;

/* What a runtime adds to the links' own costs in a stream. Zero means none. A plan pays the
 * largest of its patterns' launches and least times. */
typedef struct PdPatternCosts {
    double launch_s;     /* before the first byte moves */
    double hop_s;        /* for each send on the longest chain */
    double remote_hop_s; /* on top of that, for one that leaves its node */
    double hidden;       /* the share of the chain's time, 0 to 1, that passes while bytes move */
    double overhead;     /* further bytes on the wire for each byte of data */
    double least_move_s; /* that the bytes take, however fast the links are */
    double least_s;      /* that the whole plan takes */
} PdPatternCosts;

typedef struct PdPattern {
    PdPatternKind kind;
    int members;
    const int *ranks;
    const int *parent; /* trees: each member's parent as an index into `ranks`; -1 for the root */
    int chunk, count;
    int channel;
    int pieces; /* trees: the equal parts that follow each other through it; divides `count` */
    /* A stream is pipelined so finely that, once the first piece has passed along the longest
     * chain of each phase, all edges of all phases carry their bytes at once. Either all of a
     * plan streams, or none of it. */
    bool streams;
    PdPatternCosts costs;
} PdPattern;

typedef void (*PdSendVisitor)(const PdSend *send, void *data);

#endif
