/* A microcanonical model, and its plan: what the sampler works out once, before any sample. Start
 * here, and then read strategy.h. docs/concepts.md defines atom, copy, orbit, stub and pool. The
 * other terms of this folder are these.
 *
 * - A slot is one position of one copy in the array of a sample. It holds a vertex.
 * - A pool is fixed if it gives each vertex a degree, and else free. Its entries are the vertices
 *   that it lists. An atom's pools are all fixed or all free, and in the second case the atom is
 *   called free.
 * - A matching deals each fixed pool's stubs to its slots, and may break the rules below.
 * - A key stands for something that no two copies may share. The model's rule says whether that is
 *   a whole copy, an edge, or a dyad (a pair of vertices, whatever joins them).
 * - A link is two positions of an atom whose vertices give a key. Where edges or dyads must differ,
 *   each edge or dyad of the atom is a link. Where only copies must differ, an atom of two
 *   positions has one link, and a larger atom has none, because its key is the whole copy.
 * - A pair is an atom with two positions and one key, such as an edge or an arc.
 * - A defect is a key that is held twice, or a contraction: a vertex that is twice in one copy. A
 *   matching is valid if it has no defect.
 * - A component is a set of pools that are connected through the atoms that use them.
 * - A part is a set of atoms that can be drawn independently of the rest. Each component is a part,
 *   and the free atoms are one more. If edges or dyads must differ, the whole model is one part.
 */
#ifndef SC_MICROCANONICAL_PLAN_H
#define SC_MICROCANONICAL_PLAN_H

#include <assert.h>

#include "base/configuration.h"
#include "microcanonical/tuning.h"

/* What must differ between two copies: nothing, the copies, all their edges, or all their dyads. */
typedef enum { SC_MULTI, SC_DISTINCT_COPIES, SC_DISTINCT_EDGES, SC_DISTINCT_DYADS } sc_rule;

/* The arrays of subconf.Constraints, whose docstring describes them. The pool at position i of atom
 * m is position_pool[position_start[m] + i]. The caller owns all the arrays. */
typedef struct {
    const sc_atoms *atoms;
    const int32_t *position_pool;
    const int64_t *position_start;
    int64_t n_pools;
    const int8_t *pool_kind;
    const int64_t *pool_start;
    const int32_t *vertices, *degrees;
    int32_t n_vertices;
    sc_rule rule;
} sc_model;

/* The 64-bit values that one atom's keys are mapped into. */
typedef struct {
    uint64_t first, size;
} sc_key_range;

/* A link as seen from one of its two positions. `other` is the position at its far end, and `leads`
 * says that the link starts at the near one. */
typedef struct {
    int32_t other, layer;
    bool leads;
} sc_incidence;

/* A form says how the copies of one shape (an atom without its vertex labels) give their keys.
 * There is one key for each link, or a single one for the whole copy if `whole` is set, or none if
 * parallel copies are allowed. */
typedef struct {
    const sc_shape *shape;
    int32_t order, n_keys;
    bool whole, directed;
    bool pair;                  /* It has two positions and one key. */
    bool ordered;               /* Whether the link from u to v differs from v to u. */
    uint64_t atom_mask;         /* All ones if a link's key includes its atom. */
    const sc_key_range *ranges; /* For each atom, or NULL if keys take any value. */
    double symmetry;            /* The number of automorphisms, to the power 1 / order. */
    /* This lets a pair put its ends in order without a branch: a position comes first in the key
     * if its vertex is less than the other vertex plus its `lead`. */
    int64_t lead[2];
    sc_edge *links;
    int32_t *incident_start;
    sc_incidence *incident; /* The links at each position, from its incident_start on. */
} sc_form;

/* A segment is the slots at one position of all copies of an atom. A pool is made of segments, and
 * their slots are numbered through the whole plan, segment after segment. Where a function takes a
 * stub, it means such a number: that of a slot, whichever vertex is in it now. A free atom has
 * segments only if edges or dyads must differ. */
typedef struct {
    int32_t atom, position;
} sc_segment;

typedef struct {
    /* The pool's entries, in ascending order of vertex. `degrees` is NULL if the pool is free,
     * and `vertices` is NULL too if it is open to every vertex. */
    const int32_t *vertices, *degrees;
    int64_t n_entries;
    int64_t first_segment, n_segments;
    int64_t first_stub, n_stubs;
    /* The squared bias of the atoms that use the pool, or negative if only the part's is known. */
    double squared_bias;
    /* The estimated share of swaps that are accepted where the pool is most crowded. */
    double acceptance;
    int32_t component; /* The pools of a component are adjacent in the plan. */
    int32_t max_degree;
    int32_t hub_degree; /* A vertex of higher degree is a hub. */
} sc_pool;

typedef struct {
    int64_t first_pool, n_pools; /* The part of the free atoms has no pools. */
    int64_t first_atom, n_atoms;
    int64_t first_stub, n_stubs;
    int64_t first_key, n_keys;
    int64_t hub_stubs;
    /* The number of the part's vertices, the least of them, and the length of the range that they
     * lie in. They are worked out only if a bit matrix could hold the edges, and are else 0. */
    int32_t n_vertices, least_vertex, vertex_span;
    bool pairs;          /* Whether every atom is a pair. */
    bool keys_are_links; /* Whether every key is an edge or dyad that all atoms compete for. */
    /* Whether the part is a simple graph, digraph or bipartite graph: it has one atom, which is
     * a pair, and one pool for each orbit. */
    bool simple_graph;
    double defects;       /* The number expected in a random matching. */
    double bias;          /* That of a repaired matching; see bias_estimate.h. */
    double acceptance;    /* The least of its pools. */
    double bias_off_hubs; /* What is left of it once the hubs' stubs are mixed. */
} sc_part;

typedef struct {
    sc_model model;
    sc_form *forms; /* One for each shape. */
    int64_t n_forms;
    int32_t max_order, max_incident, n_layers;
    sc_pool *pools;   /* Ordered by part. */
    int32_t *pool_at; /* For each of the model's pools, its index in `pools`. */
    sc_segment *segments;
    int64_t *segment_start; /* The first stub of each segment. */
    int32_t *atoms;         /* The atoms that have copies, ordered by part. */
    int64_t *key_start;     /* The number of the first key of each of those atoms. */
    sc_key_range *ranges;
    sc_part *parts;
    int64_t n_parts;
} sc_plan;

/* Makes the plan of a model, whose arrays must outlive it. Call sc_free_plan afterwards, even if
 * the run has failed. Sampling does not change the plan, so threads may share it. */
void sc_make_plan(sc_run *run, const sc_model *model, sc_plan *plan);

/* Makes a plan with one part and no pools, which serves only to list the keys of a configuration.
 * It too needs sc_free_plan. */
void sc_make_key_plan(sc_run *run, const sc_atoms *atoms, sc_rule rule, sc_plan *plan);
void sc_free_plan(sc_plan *plan);

/* The range of numbers in which the vertices of a part's pools lie. All pools that have stubs must
 * be fixed, and there must be one. */
typedef struct {
    int32_t least, size;
} sc_span;
sc_span sc_span_of(const sc_plan *plan, const sc_part *part);

/* Whether all of the pool's positions lie in one orbit of one atom. */
bool sc_is_one_orbit(const sc_plan *plan, const sc_pool *pool);

SC_INLINE bool sc_edges_are_ordered(const sc_model *model) {
    return model->rule == SC_DISTINCT_EDGES && model->atoms->directed;
}

SC_INLINE const sc_form *sc_form_of(const sc_plan *plan, int64_t atom) {
    return &plan->forms[plan->model.atoms->shape[atom]];
}

SC_INLINE int64_t sc_segment_size(const sc_plan *plan, int64_t segment) {
    return plan->segment_start[segment + 1] - plan->segment_start[segment];
}

SC_INLINE double sc_stubs_of(const sc_plan *plan) {
    return (double)plan->model.atoms->slot_start[plan->model.atoms->count];
}

SC_INLINE const sc_pool *sc_pools_of(const sc_plan *plan, const sc_part *part) {
    return plan->pools + part->first_pool;
}

SC_INLINE const sc_pool *sc_pool_of(const sc_plan *plan, int64_t atom, int32_t position) {
    const sc_model *model = &plan->model;
    return &plan->pools
                [plan->pool_at[model->position_pool[model->position_start[atom] + position]]];
}

#endif
