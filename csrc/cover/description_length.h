/* An estimate of a cover's description length, which is updated as copies are added and removed.
 *
 * The length is in nats. It states the shapes, the number of copies of each, the degree sequences,
 * and which of the model's configurations the cover is. docs/inference.md gives the codes.
 *
 * The estimate follows subconf/inference/description_length.py, apart from a constant and two
 * shortcuts that make an update quick. First, a model with degrees is charged the logarithm of its
 * number of stub matchings, less the rebates below, in place of its entropy. Second, each count has
 * a geometric prior, whose rate is refitted only by sc_reprice and not at every change. Only
 * differences of lengths are meaningful.
 *
 * A pool is a set of positions in shapes that have one degree sequence between them. Under
 * SC_BY_ORBIT and SC_BY_ATOM, each shape has pools of its own, except for the single edge of each
 * layer. The pools of the single edges are called shared, since under SC_IN_TOTAL and SC_BY_ROLE
 * all shapes use them. A position's role is whether it only sends arcs, only receives them, or does
 * both. */
#ifndef SC_COVER_DESCRIPTION_LENGTH_H
#define SC_COVER_DESCRIPTION_LENGTH_H

#include "base/log_factorials.h"
#include "cover/shapes.h"

/* Which positions share a pool. These are the values of `constrain`, in which SC_BY_ROLE is called
 * "directed". SC_BY_COUNTS keeps no degrees at all. */
typedef enum { SC_BY_ORBIT, SC_BY_ATOM, SC_IN_TOTAL, SC_BY_ROLE, SC_BY_COUNTS } sc_pooling;

typedef struct {
    sc_pooling pooling;
    /* The price of a shape is the nats that state it. With k vertices, it is prices[3 * k + 1] for
     * a clique, prices[3 * k + 2] for a biclique, and prices[3 * k] for any other shape. */
    const double *prices;
    /* A shape in j layers costs layer_prices[j] more. If its layers differ, it also costs a bit for
     * each possible edge in all but one of them. */
    const double *layer_prices;
    /* Entry i is the logarithm of the number of degree histograms with i^2 stubs, which are the
     * partitions of i^2 into at most n_vertices parts. Other numbers of stubs are interpolated. */
    const double *log_partitions;
    int64_t n_partitions;
    /* NULL, or two numbers for each layer and vertex: the nats taken off a single edge that it
     * sends, and off one that it receives. They correct for the stub matchings that repeat an edge,
     * as subconf/inference/crowding.py explains. */
    const double *rebates;
    /* NULL, or each vertex's block. An edge from block r to block s is then likelier by a factor
     * of exp(affinities[r * n_blocks + s]). A larger copy is taken to ignore the blocks or, with
     * equal odds, to follow them as a spanning tree of its edges would. */
    const int32_t *blocks;
    const double *affinities;
    int64_t n_blocks;
} sc_prior;

/* A change to the length that makes new shapes cheaper early in a run. All zeros mean no bias. */
typedef struct {
    double extra_copies; /* A copy costs what it would if its shape had this many more copies. */
    int64_t extra_edges; /* The same for the single edge. */
    double discount;     /* The share of a shape's price that is not charged. */
} sc_bias;

/* One counter of a pool, in a hash table. */
typedef struct {
    uint64_t key; /* 0 marks an empty slot. */
    int32_t value;
    int32_t inherited; /* The value that it has in the parent description, or else 0. */
} sc_entry;

SC_INLINE uint64_t sc_counter_key(const sc_degrees *pool, int64_t index) {
    return sc_hash(pool->id << 32 | (uint64_t)index);
}

typedef struct sc_description {
    sc_run *run;
    sc_prior prior;
    int64_t n_vertices;
    int64_t most_stubs; /* A histogram of degrees ends here. Single edges never go beyond it. */
    int directed, n_layers;
    sc_cover_shape *edge[SC_MOST_LAYERS]; /* The shape of the single edge in each layer. */
    sc_bias bias;
    double rate;   /* The nats that the prior on counts charges for each edge of a copy. */
    double length; /* The length without the shared pools, which sc_length adds. */
    int n_shared;
    sc_degrees shared[SC_MOST_SIDES];
    sc_log_factorials factorials;
    /* One hash table has the counters of all pools that are not shared. A counter that it lacks is
     * as in the parent, if there is one. */
    sc_entry *entries;
    uint64_t capacity, n_entries, n_pools;
    const struct sc_description *parent;
} sc_description;

/* Before opening a description, set its fields up to `edge` and zero the rest. It must be closed
 * even if the run has failed. Closing frees its own arrays, but not the prior's arrays or any
 * shape.
 */
void sc_open_description(sc_description *description, int64_t n_edges);
void sc_close_description(sc_description *description);

/* Opens a description that starts as `parent`, which must not change until this one is closed. The
 * caller must then pass each of the parent's shapes that it needs to sc_inherit_shape. */
void sc_fork_description(sc_description *description, const sc_description *parent);

/* Gives `twin`, the same shape in another table, the copies that `shape` has in the parent. */
void sc_inherit_shape(sc_description *description, sc_cover_shape *twin,
                      const sc_cover_shape *shape);

/* Removes all copies at once. */
void sc_clear_description(sc_description *description, sc_shape_table *shapes);

/* Gives a shape its price and its pools, as sc_describe_copy needs. Returns false if out of memory.
 */
bool sc_price(sc_description *description, sc_cover_shape *shape);

/* Adds a copy if `change` is 1, and removes it if `change` is -1. `vertices` has the vertex at each
 * position. It updates the shape's count, but the caller must add or remove, as copies of `edge`,
 * the edges that become single or stop being so. */
void sc_describe_copy(sc_description *description, sc_cover_shape *shape, const int32_t *vertices,
                      int change);

/* The same for the single edge from one vertex to another. */
SC_INLINE void sc_describe_edge(sc_description *d, int layer, int32_t tail, int32_t head,
                                int change) {
    const bool forward = d->edge[layer]->at[0].links[layer << d->directed];
    sc_describe_copy(d, d->edge[layer], (int32_t[]){forward ? tail : head, forward ? head : tail},
                     change);
}

/* Starts to load what describing a stub of this vertex will read. */
SC_INLINE void sc_prefetch_stub(const sc_description *d, const sc_degrees *pool, int32_t vertex) {
    if (d->prior.pooling == SC_BY_COUNTS) return;
    if (pool->counters)
        SC_PREFETCH(pool->counters + vertex);
    else
        SC_PREFETCH(d->entries + (sc_counter_key(pool, vertex) & (d->capacity - 1)));
    if (d->prior.rebates) SC_PREFETCH(d->prior.rebates + 2 * (int64_t)vertex);
}

/* Returns the current length in nats. */
double sc_length(const sc_description *description);

/* Moves the rate towards the one that fits the counts, and sets the bias. Lengths from before this
 * call cannot be compared with lengths from after it. */
void sc_reprice(sc_description *description, sc_shape_table *shapes, sc_bias bias);

#endif
