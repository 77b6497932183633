/* The numbers that steer one run of annealing. Those that choose the runs are in
 * subconf/inference/tuning.py. annealing.h, window.h and moves.h define the terms.
 *
 * None of them changes the description length of a given cover. They decide which cover is found,
 * and how long that takes. The values are judgement: bench/recovery.py and the tests check that
 * they find planted models, but nothing singles out one value.
 *
 * The numbers that are added to `work` throughout the kernel are not listed here. Each is a rough
 * estimate of the time that the code beside it takes. */
#ifndef SC_COVER_TUNING_H
#define SC_COVER_TUNING_H

/* The course of a run */

enum {
    /* A run's work is divided equally among rounds, and the temperature and the bias are lowered
     * once in each. The last rounds have no bias, so that the cover adapts to its real length. */
    ROUNDS = 100,
    BIASED_ROUNDS = 90,
    /* Dropping the shapes that do not pay visits every copy. It is done at most once in this many
     * rounds, and only after this much work for each edge that lies in a copy. */
    ROUNDS_PER_DROP = 4,
    WORK_PER_DROPPED_EDGE = 300,
    /* A shape with many copies is kept at once if this many of them save clearly. */
    SAMPLED_COPIES = 512,
    /* At the end, the prior on counts is refitted this many times, with a drop after every second
     * time, since each affects the other. */
    FINAL_PASSES = 4,
};
/* In nats. A copy saves clearly if it saves this much for each of its vertices. */
static const double CLEAR_SAVING_PER_POSITION = 1;
/* In nats. It keeps the Metropolis rule from dividing by zero. */
static const double LEAST_TEMPERATURE = 0.01;
/* The greatest rate of the prior on counts. A higher one would penalise further copies of a shape
 * that has few so far. */
static const double GREATEST_RATE = 0.1;

/* Regions that are annealed side by side */

enum {
    /* Dividing the vertices and joining the results takes one thread a work of about 100 for each
     * edge. So the same regions are kept for this much work for each edge, and for the second
     * amount in each region. */
    EPOCH_WORK_PER_EDGE = 1500,
    EPOCH_WORK_PER_REGION = 1500000,
    /* But they are kept for at most this many rounds, since a copy that lies in two cannot change.
     * A run that would need the second number of rounds for those amounts of work is not divided.
     */
    LONGEST_EPOCH = 10,
    UNDIVIDED_EPOCH = 50,
};

/* Choosing a window */

enum {
    /* The moves in a window get this many times the work of choosing and loading it. */
    WORK_PER_OPENING = 4,
    /* A window starts as an edge or a copy. It grows to twice that size and this many vertices
     * more. Small windows spread the work evenly, whereas large ones all grow towards the same
     * hubs. */
    SPARE_PLACES = 8,
    /* At most this many of a vertex's neighbours are considered, so that hubs cost no more. */
    MOST_SCANNED = 48,
    /* A choice among vertices takes the best of 2^k random ones, where k is drawn below this
     * number. Choices thus range from blind to greedy. Moves choose their vertices in the same way.
     */
    GREED_LEVELS = 4,
};
/* A window grows along edges. With this probability, an edge also brings in all the vertices of a
 * copy that holds it, so that the copy can change. */
static const double WHOLE_COPY = 0.7;
/* The size is doubled for as long as a draw with this probability succeeds, so that long cycles and
 * other large sparse shapes are seen too. */
static const double DOUBLE_SIZE = 0.25;
/* A window starts from an edge of a random vertex or, with this probability, from an edge of its
 * neighbour. The first favours low degrees, and the second high ones. */
static const double START_AT_NEIGHBOUR = 0.5;

/* The shapes that are sought, which are those to which a move tries to match new copies */

enum {
    /* A shape with more vertices is not sought until it has two copies, as most never will. */
    LARGEST_LONE_SHAPE = 12,
    /* Unused shapes are freed when the table has doubled and gained this many more. */
    SPARE_SHAPES = 2048,
    /* A search for one copy gives up after this many steps for each position. */
    TRIES_PER_POSITION = 6,
    /* A matched copy of e edges that may overlap others shares at most 1 + e / this of them. */
    EDGES_PER_SHARED_EDGE = 8,
};
/* A shape is sought in proportion to this power of its count. A power below 1 gives rare shapes the
 * chance to become common. */
static const double POPULARITY_EXPONENT = 0.7;

/* The moves. Each double is a probability. */

/* The shares of the work for the moves that add copies, reshape one, and cover again. They are not
 * shares of the moves, since covering a large copy again costs as much as a hundred reshapings. */
static const double MOVE_SHARES[] = {0.15, 0.45, 0.4};
/* A move that only adds copies starts where the window's single edges form cycles. */
static const double START_IN_CORE = 0.8;
/* An edit adds a vertex that is joined to all the others, which keeps a clique a clique. */
static const double ADD_COMMON_NEIGHBOUR = 0.3;
/* A copy that has gained a vertex absorbs the copies that now lie among its vertices. */
static const double ABSORB_ENCLOSED = 0.9;
/* Copies are added after reshaping, to use the edges that it has freed. */
static const double ADD_AFTER_RESHAPING = 0.15;
/* After one copy is removed, so is another that it meets. */
static const double REMOVE_ANOTHER = 0.15;
/* A copy that is added is grown freely, and not matched to a known shape. New shapes are cheap
 * while the bias lasts, so the second number times the discount is added. */
static const double GROW = 0.05, GROW_PER_DISCOUNT = 0.125;
/* A matched copy first tries the vertices of the copies that the move has removed or reshaped. */
static const double STAY_IN_REGION = 0.7;
/* A copy may use edges that others hold. */
static const double OVERLAP = 0.5;
/* A reshaped copy that overlaps another takes the shared edges from it. */
static const double TAKE_SHARED_EDGES = 0.3;
/* A reshaping makes one more edit, so that it can reach a better shape by way of a worse one. */
static const double ANOTHER_EDIT = 0.25;
/* A new vertex is chosen among those with two or more edges to the copy, which close cycles. */
static const double PREFER_CYCLES = 0.8;
/* A grown copy is a clique with the first probability. Otherwise it is built from ears with the
 * second, and failing that vertex by vertex, which would seldom give cliques or long cycles. An ear
 * is a path of new vertices between two vertices of the copy. The third is the probability of
 * trying one more ear. */
static const double GROW_CLIQUE = 0.2, GROW_CYCLES = 0.4, ANOTHER_EAR = 0.5;
/* In a graph with layers, a copy is grown from all of them with the first probability. Otherwise it
 * gets one layer, and one more for as long as a draw with the second succeeds. With several layers,
 * it is only a pair of vertices with the third. */
static const double ALL_LAYERS = 0.25, ANOTHER_LAYER = 0.4, GROW_PAIR = 0.15;
/* An edit first changes the layers of the copy. A layer that it brings in comes with all its edges
 * among the copy's vertices with the second probability, and otherwise is only open to the edit. */
static const double CHANGE_LAYERS = 0.3, INDUCE_LAYER = 0.5;
/* When a copy is grown vertex by vertex, the limit on its order starts at max_order and is cut by a
 * third for as long as a random draw succeeds. The draw has the first probability while the limit
 * is above LARGE_ORDER, and then the second while it is above SMALL_ORDER. This favours small
 * shapes, which recur most. */
static const double SHRINK_LARGE = 0.6, SHRINK_SMALL = 0.1;
enum {
    LARGE_ORDER = 12,
    SMALL_ORDER = 6,
    /* The most new vertices in an ear. */
    LONGEST_EAR = 8,
    /* A copy to be changed along with another is the best of at most this many that meet it. */
    MOST_NEARBY = 4,
    /* The copy to be covered again is the smallest of this many. A large one seldom gains. */
    DRAWS_FOR_A_SMALL_PIECE = 3,
    /* Each added copy is the best of this many. More are tried where more edges were freed. */
    ATTEMPTS_ALONE = 2,
    ATTEMPTS_AFTER_RESHAPING = 3,
    ATTEMPTS_AFTER_REMOVING = 6,
};

/* The edits of a reshaping. A number is drawn below EDITS_END, and each edit has the range from its
 * own value up to the next. Changes by one vertex are the most frequent. To toggle is to add or
 * remove one of the graph's edges among the copy's vertices, and to induce is to take all those
 * that it may use. To merge is to absorb a copy that it meets, and then induce. */
enum {
    EDIT_DROP_VERTEX = 0,
    EDIT_REPLACE_VERTEX = 3,
    EDIT_ADD_VERTEX = 7,
    EDIT_TOGGLE_EDGE = 11,
    EDIT_INDUCE = 13,
    EDIT_ADD_EAR = 14,
    EDIT_MERGE = 15,
    EDITS_END = 17,
};

#endif
