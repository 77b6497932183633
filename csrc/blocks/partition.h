/* A partition of a configuration's vertices into blocks, with an estimate of its description length
 * that is kept up to date as vertices move.
 *
 * Each copy is labelled by the blocks of its vertices. A labelling is an atom together with the
 * blocks that fill each of its orbits, so for single edges it is a pair of blocks. The length
 * states the partition, which labellings occur and how often, the degrees within each block, and
 * which configuration of that model this one is. Graphs, directed graphs, layers, hypergraphs and
 * covers by any atoms differ only in their orbits.
 *
 * The estimate follows subconf/inference/description_length.py, apart from a constant and two
 * shortcuts. It counts stub matchings in place of the entropy. It also ignores how the blocks are
 * arranged within an orbit, which makes no difference for edges, hyperedges and bicliques.
 *
 * Every change has the same three steps, whether it moves one vertex or merges two blocks. Some
 * vertices of one block are lifted out, blocks for them are priced, and they are put into one. */
#ifndef SC_BLOCKS_PARTITION_H
#define SC_BLOCKS_PARTITION_H

#include "blocks/tally.h"

typedef struct {
    int32_t n_vertices, n_copies, n_orbits, n_atoms;
    /* Copy c has the slots from copy_start[c] up to copy_start[c + 1]. Each slot has a vertex and
     * an orbit, and the slots of one orbit are adjacent. */
    const int64_t *copy_start;
    const int32_t *slot_vertex, *slot_orbit;
    const int32_t *orbit_atom, *orbit_size; /* The orbits of all atoms are numbered together. */
    /* Vertex v has the degree degrees[v * n_pools + p] in pool p. With no pools, the model keeps no
     * degrees. */
    int32_t n_pools;
    const int32_t *degrees, *orbit_pool;
    /* If true, the length leaves out the nats that state the partition and the degrees. It then
     * measures only how the blocks differ in whom they join. It needs pools. */
    bool only_mixing;
    /* The share of the possible copies that are present. Counts vary less in a dense configuration
     * than in stub matchings, so differences between blocks weigh 1 / (1 - density) times more. */
    double density;
    /* Szekeres' formula: ln of the number of partitions of s into at most n parts is f - ln s +
     * g sqrt(s). Row i has f and g where n / sqrt(s) is (i * szekeres_step)^2. */
    const double *szekeres;
    int32_t n_szekeres;
    double szekeres_step;
} sc_block_data;

/* A vertex's place in a copy. */
typedef struct {
    int32_t copy, orbit;
    /* If the copy has two slots, the other one's vertex and orbit, which spare a look at the copy.
     * Otherwise `partner` is negative. */
    int32_t partner, partner_orbit;
} sc_stub;

typedef struct {
    sc_run *run;
    const sc_block_data *data;
    int64_t *stub_start; /* Vertex v has stubs[stub_start[v]:stub_start[v + 1]]. */
    sc_stub *stubs;
    int32_t *block; /* Each vertex's block. Blocks have any numbers below n_vertices. */
    int32_t *size;  /* The number of vertices in each block. */
    /* All block numbers, of which the first n_blocks are those that have vertices. */
    int32_t *listed, n_blocks;
    int64_t work; /* The number of stubs and labellings that have been visited. */
    struct sc_ledger *ledger;
} sc_partition;

/* Starts with these blocks. The partition must be closed even if the run fails. */
void sc_open_partition(sc_partition *p, sc_run *run, const sc_block_data *data,
                       const int32_t *blocks);
void sc_close_partition(sc_partition *p);

/* Lifts distinct vertices out of the block that they all share. The array must stay as it is until
 * sc_put. */
void sc_lift(sc_partition *p, const int32_t *vertices, int32_t count);

/* Returns the length if the lifted vertices were put into this block, less a constant that is the
 * same for all blocks. It assumes the number of blocks at the last call of sc_partition_length. */
double sc_block_price(sc_partition *p, int32_t block);

/* Starts to load what sc_block_price will read for this block. */
void sc_prefetch_block(const sc_partition *p, int32_t block);

/* Puts the lifted vertices into a block, which may be empty, or the one that they came from. */
void sc_put(sc_partition *p, int32_t block);

/* Returns the length in nats, less a constant. No vertices may be lifted. */
double sc_partition_length(sc_partition *p);

#endif
