#include "microcanonical/start/permute_start.h"

#include "microcanonical/vertices.h"

typedef struct {
    uint64_t signature;
    int32_t vertex, number;
} member;

static int by_signature(const void *a, const void *b) {
    const member *x = a, *y = b;
    return x->signature != y->signature
               ? (x->signature > y->signature) - (x->signature < y->signature)
               : x->number - y->number;
}

/* For each numbered vertex, the equal-degree vertex that is to replace it. */
static int32_t *permute_equal_degrees(sc_state *state, const sc_numbering *numbering) {
    sc_run *run = state->run;
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    uint64_t *signatures = sc_sign_vertices(run, numbering, pools, state->part->n_pools);
    member *members = sc_alloc(run, numbering->count, sizeof *members);
    int32_t *images = sc_alloc(run, numbering->count, sizeof *images);
    for (const sc_pool *pool = pools; pool < pools + state->part->n_pools && !sc_outcome(run);
         pool++)
        for (int64_t i = 0; pool->vertices && i < pool->n_entries; i++) {
            const int32_t number = sc_number_of(numbering, pool->vertices[i]);
            members[number] = (member){signatures[number], pool->vertices[i], number};
        }
    if (!sc_outcome(run)) qsort(members, (size_t)numbering->count, sizeof *members, by_signature);
    for (int64_t i = 0, first = 0; i < numbering->count && !sc_outcome(run); i++) {
        if (members[i].signature != members[first].signature) first = i;
        const member other =
            members[first + (int64_t)sc_below(&state->rng, (uint64_t)(i - first + 1))];
        images[members[i].number] = members[i].vertex;
        sc_exchange(&images[members[i].number], &images[other.number]);
    }
    free(signatures);
    free(members);
    return images;
}

void sc_copy_permuted(sc_state *state, const int32_t *start) {
    const sc_part *part = state->part;
    sc_copy_part(state, start, state->slots);
    state->hash_set_current = false;
    if (part->n_stubs > SC_MAX_PERMUTED_STUBS || sc_outcome(state->run)) return;
    const sc_numbering numbering =
        sc_number_vertices(state->run, sc_pools_of(state->plan, part), part->n_pools);
    int32_t *images = permute_equal_degrees(state, &numbering);
    for (int64_t i = 0; i < part->n_atoms && !sc_outcome(state->run); i++) {
        const int64_t *bounds =
            state->plan->model.atoms->slot_start + state->plan->atoms[part->first_atom + i];
        for (int32_t *slot = state->slots + bounds[0]; slot < state->slots + bounds[1]; slot++) {
            const int32_t number = sc_number_of(&numbering, *slot);
            if (number >= 0) *slot = images[number];
        }
    }
    free(numbering.cells);
    free(images);
}
