/* The numbers that steer the search for blocks. search.h describes its three stages.
 *
 * None of them changes the description length of a given partition. The values are judgement:
 * bench/blocks.py checks them on planted and real networks, but nothing singles out one value. */
#ifndef SC_BLOCKS_TUNING_H
#define SC_BLOCKS_TUNING_H

enum {
    /* The blocks that are proposed for one vertex, and for the merge of a whole block. */
    PROPOSALS_TO_MOVE = 3,
    PROPOSALS_TO_MERGE = 10,
    /* One proposal in this many is a random block, so that every block can be reached. */
    PROPOSALS_PER_RANDOM = 8,
    /* The copies of one neighbour that are looked at for a peer. */
    TRIES_FOR_A_PEER = 4,
    /* Blocks of fewer vertices than this say little, so they get one sweep in the first stage. */
    SMALL_BLOCK = 8,
    /* In the second stage, the sweeps over which the temperature falls after the splits. */
    COOLING_SWEEPS = 8,
    /* A small configuration is cheap, so the second stage makes more attempts than its pace says,
     * until its attempts times its stubs reach this number. */
    SMALL_ATTEMPTED_STUBS = 150000,
    /* But the stage ends when this many attempts in a row have failed. */
    PATIENCE = 8,
    /* The third stage ends when this many rounds of proposals in a row have made no merge. */
    IDLE_ROUNDS = 2,
    /* The most sweeps of the last descent, which ends as soon as one moves no vertex. */
    FINAL_SWEEPS = 10,
};

typedef struct {
    double
        merged_share; /* The share of the blocks that one round of the first stage merges away. */
    int sweeps;       /* The sweeps over all vertices after each such round. */
    int attempts;     /* Those of the second stage, at an effort of 1. */
} pace;
/* The second pace is for a configuration with more than this many stubs, at an effort of 1. */
static const pace USUAL_PACE = {0.35, 4, 4}, QUICK_PACE = {0.5, 2, 1};
static const double MANY_STUBS = 500000;

/* The probability that an attempt of the second stage splits a given block. */
static const double SPLIT = 0.5;
/* In nats. At a temperature of 1, moves roughly follow the posterior distribution. */
static const double HIGHEST_TEMPERATURE = 1;
/* An attempt has failed unless it saves this many nats for each vertex. */
static const double LEAST_GAIN_PER_VERTEX = 0.002;

#endif
