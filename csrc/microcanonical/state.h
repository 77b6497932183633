/* The state of a sample while one of its parts is being drawn, and the operations that every
 * stage shares: finding the slot of a stub, and computing keys. plan.h defines the terms. */
#ifndef SC_MICROCANONICAL_STATE_H
#define SC_MICROCANONICAL_STATE_H

#include "base/algorithms.h"
#include "base/hash_set.h"
#include "microcanonical/plan.h"

typedef struct {
    sc_run *run;
    const sc_plan *plan;
    const sc_part *part;
    int32_t *slots; /* Of the whole sample. */
    int64_t *moves; /* For each atom, the moves proposed and the moves accepted. */
    atomic_int *failed_atom;
    sc_rng rng;
    sc_keyset keys;
    bool hash_set_current; /* Whether `keys` holds exactly the present keys. */
    int64_t contractions;  /* Their number. It is valid while the hash set is current. */
    int32_t stuck_atom;    /* See sc_repair. */
    uint64_t *spare;       /* Scratch space of sc_spare_words(plan) words. */
    /* Memory for the bit matrix, which is left all zero so that it need not be cleared again. */
    sc_list zero_words;
} sc_state;

/* A state serves one thread, for any number of parts in turn. It borrows its arguments. `moves` has
 * two counts for each atom, and `failed_atom` is set by sc_give_up_on. Close the state even if the
 * run fails. */
sc_state sc_open_state(sc_run *run, const sc_plan *plan, int32_t *slots, int64_t *moves,
                       atomic_int *failed_atom);
void sc_close_state(sc_state *state);

SC_INLINE void sc_begin_part(sc_state *state, const sc_part *part, sc_rng rng) {
    state->part = part;
    state->rng = rng;
    state->hash_set_current = false;
}

SC_INLINE int32_t sc_first_atom(const sc_state *state) {
    return state->plan->atoms[state->part->first_atom];
}

/* Copies the part's slots from one sample to another. */
void sc_copy_part(const sc_state *state, const int32_t *from, int32_t *to);

/* Ends the run with SC_GAVE_UP, and records an atom to name in the error message. */
SC_INLINE void sc_give_up_on(const sc_state *state, int32_t atom) {
    if (!sc_outcome(state->run)) atomic_store(state->failed_atom, atom);
    sc_fail(state->run, SC_GAVE_UP);
}

/* Adds to a count of work, and looks for Ctrl-C each time that it has grown enough. Returns whether
 * the run has failed or been interrupted. */
SC_INLINE bool sc_stopped_after(sc_run *run, int64_t *work, int64_t more) {
    if ((*work += more) < SC_POLL_LIGHT) return sc_outcome(run);
    *work = 0;
    return sc_stopped(run);
}

SC_INLINE int64_t sc_spare_words(const sc_plan *plan) {
    return 4 * (int64_t)SC_MAX(plan->max_incident, plan->max_order);
}

/* A place is a slot together with its context. `row` points to the first slot of the copy. */
typedef struct {
    int32_t *row;
    const sc_form *form;
    int32_t atom, position;
} sc_place;

SC_INLINE sc_place sc_place_in(const sc_state *state, int32_t atom, int64_t copy,
                               int32_t position) {
    const sc_form *form = sc_form_of(state->plan, atom);
    return (sc_place){state->slots + state->plan->model.atoms->slot_start[atom] +
                          copy * form->order,
                      form, atom, position};
}

SC_INLINE sc_place sc_place_in_segment(const sc_state *state, int64_t segment, int64_t copy) {
    const sc_segment at = state->plan->segments[segment];
    return sc_place_in(state, at.atom, copy, at.position);
}

/* For a loop over the pool's segments that is at this one. Among many blocks a segment has a few
 * slots, far from those of the one before, so each would otherwise wait for memory twice. */
SC_INLINE void sc_prefetch_segments(const sc_state *state, const sc_pool *pool, int64_t segment) {
    if (segment + SC_LOOK_AHEAD >= pool->first_segment + pool->n_segments) return;
    const sc_atoms *atoms = state->plan->model.atoms;
    const int32_t far = state->plan->segments[segment + SC_LOOK_AHEAD].atom,
                  near = state->plan->segments[segment + SC_LOOK_AHEAD / 2].atom;
    SC_PREFETCH(atoms->slot_start + far);
    SC_PREFETCH(atoms->shape + far);
    SC_PREFETCH(state->slots + atoms->slot_start[near]);
    SC_PREFETCH(state->slots + atoms->slot_start[near + 1] - 1);
}

/* Which of n consecutive pools holds a stub. */
SC_INLINE const sc_pool *sc_pool_of_stub(const sc_pool *pools, int64_t n, int64_t stub) {
    return pools + SC_LAST_WHERE(i, n, pools[i].first_stub <= stub);
}

/* The place of one of the pool's stubs, given its number in the whole plan. */
SC_INLINE sc_place sc_place_of(const sc_state *state, const sc_pool *pool, int64_t stub) {
    assert(stub >= pool->first_stub && stub < pool->first_stub + pool->n_stubs);
    const int64_t *starts = state->plan->segment_start + pool->first_segment;
    const int64_t at = sc_range_of(starts, pool->n_segments, stub);
    const sc_segment segment = state->plan->segments[pool->first_segment + at];
    return sc_place_in(state, segment.atom, stub - starts[at], segment.position);
}

SC_INLINE int32_t sc_vertex_at(const sc_pool *pool, uint64_t entry) {
    return pool->vertices ? pool->vertices[entry] : (int32_t)entry;
}

SC_INLINE int32_t sc_random_vertex(sc_rng *rng, const sc_pool *pool) {
    return sc_vertex_at(pool, sc_below(rng, (uint64_t)pool->n_entries));
}

/* Draws a partner for a swap: a uniformly random stub of the pool. In a free pool the partner is
 * a uniformly random vertex instead, which is stored in `outside` and acts as a copy with no
 * keys. */
SC_INLINE sc_place sc_partner(sc_state *state, const sc_pool *pool, int32_t *outside) {
    static int32_t no_links[2];
    static const sc_form lone = {.order = 1, .incident_start = no_links};
    if (pool->degrees)
        return sc_place_of(state, pool,
                           pool->first_stub +
                               (int64_t)sc_below(&state->rng, (uint64_t)pool->n_stubs));
    *outside = sc_random_vertex(&state->rng, pool);
    return (sc_place){outside, &lone, -1, 0};
}

SC_INLINE int32_t *sc_slot(sc_place at) { return &at.row[at.position]; }

SC_INLINE void sc_exchange(int32_t *a, int32_t *b) {
    const int32_t kept = *a;
    *a = *b;
    *b = kept;
}

/* How many positions of the copy hold the vertex. */
SC_INLINE int32_t sc_occurrences(const int32_t *row, int32_t order, int32_t vertex) {
    int32_t n = 0;
    for (int32_t i = 0; i < order; i++) n += row[i] == vertex;
    return n;
}

/* Maps a hash into the atom's range of keys, if atoms have ranges. */
SC_INLINE uint64_t sc_in_range(const sc_form *form, int32_t atom, uint64_t hash) {
    if (!form->ranges) return hash;
    return form->ranges[atom].first + sc_high_product(hash, form->ranges[atom].size);
}

/* What tells apart keys on the same two vertices: the layer and, where only copies must differ, the
 * atom. */
SC_INLINE uint64_t sc_link_tag(const sc_form *form, int32_t atom, int32_t layer) {
    return (uint64_t)layer + ((uint64_t)~atom & form->atom_mask);
}

SC_INLINE uint64_t sc_link_key(const sc_form *form, int32_t atom, int32_t layer, int32_t u,
                               int32_t v) {
    return sc_in_range(form, atom,
                       sc_edge_hash(u, v, form->ordered, sc_link_tag(form, atom, layer)));
}

/* The key of a whole copy, given its sc_copy_hash. If two different copies had the same key, which
 * is very unlikely, they would only be kept from occurring together. */
SC_INLINE uint64_t sc_key_of_hash(sc_place at, uint64_t hash) {
    return sc_in_range(at.form, at.atom, hash + (uint64_t)at.atom * SC_GOLDEN);
}

/* The copy's key if `vertex` stood at the position `changed`, which may be -1 for no change. */
SC_INLINE uint64_t sc_copy_key(sc_place at, int32_t changed, int32_t vertex) {
    return sc_key_of_hash(at,
                          sc_copy_hash(at.form->shape, at.form->directed, at.row, changed, vertex));
}

/* Key number k of the copy. */
SC_INLINE uint64_t sc_key(sc_place at, int32_t k) {
    if (at.form->whole) return sc_copy_key(at, -1, 0);
    const sc_edge link = at.form->links[k];
    return sc_link_key(at.form, at.atom, link.layer, at.row[link.from], at.row[link.to]);
}

/* Writes the keys that depend on this place, as they would be with `vertex` there. Returns their
 * number. */
SC_INLINE int32_t sc_keys_at(sc_place at, int32_t vertex, uint64_t *out) {
    const sc_form *form = at.form;
    if (form->whole) {
        *out = sc_copy_key(at, at.position, vertex);
        return 1;
    }
    const int32_t first = form->incident_start[at.position];
    const int32_t n = form->incident_start[at.position + 1] - first;
    for (int32_t i = 0; i < n; i++) {
        const sc_incidence link = form->incident[first + i];
        const int32_t other = at.row[link.other];
        out[i] = sc_link_key(form, at.atom, link.layer, link.leads ? vertex : other,
                             link.leads ? other : vertex);
    }
    return n;
}

/* Writes the n keys from number `first` on. A part's keys are numbered by atom, copy and link. */
void sc_list_keys(const sc_state *state, int64_t first, int64_t n, uint64_t *out);

/* The copy that holds one of the part's keys. `key` comes in with that numbering, and is
 * changed to the key's number within that copy. */
sc_place sc_copy_of_key(const sc_state *state, int64_t *key);

/* Counts the contractions of a copy: the positions whose vertex is at an earlier position too.
 * Their places are added to `places` unless it is NULL. `spare` has room for sc_spare_words. */
int32_t sc_contractions_in(sc_run *run, sc_place copy, uint64_t *spare, sc_list *places);

/* Adds to `places` those of all contractions in the part. */
void sc_find_contractions(sc_state *state, sc_list *places);

SC_INLINE void sc_add_place(sc_run *run, sc_list *places, sc_place place) {
    sc_place *added = sc_append(run, places, sizeof place);
    if (added) *added = place;
}

#endif
