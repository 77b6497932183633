#include "microcanonical/pilot/watch.h"

#include <math.h>

typedef struct {
    uint64_t signature;
    int32_t group; /* 0 marks an empty cell, since the first group is an atom's. */
    int32_t watched_stubs;
} class_cell;

static void add_group(sc_run *run, sc_watch *watch, sc_group group) {
    sc_group *added = sc_append(run, &watch->groups, sizeof group);
    if (added) *added = group;
}

static void watch_pool(sc_state *state, sc_watch *watch, int32_t p, const uint64_t *signatures) {
    const sc_pool *pool = sc_pools_of(state->plan, state->part) + p;
    const int64_t n = watch->first_entry[p + 1] - watch->first_entry[p];
    const uint64_t mask = ~UINT64_C(0) >> sc_leading_zeros(2 * (uint64_t)n + 1);
    class_cell *cells = sc_zeros(state->run, (int64_t)mask + 1, sizeof *cells);
    for (int64_t i = 0; i < n && !sc_failed_or_stopped(state->run, i + 1, SC_POLL_LIGHT); i++) {
        const int32_t vertex = pool->vertices[i], degree = sc_degree_in(pool, i);
        const uint64_t signature = signatures[sc_number_of(&watch->numbering, vertex)];
        uint64_t at = signature & mask;
        while (cells[at].group && cells[at].signature != signature) at = (at + 1) & mask;
        class_cell *class = &cells[at];
        if (!class->group) {
            *class = (class_cell){signature, (int32_t)watch->groups.count};
            const sc_group group = {p, vertex, state->plan->segments[pool->first_segment].atom, 2};
            for (int both = 0; both < 2; both++) add_group(state->run, watch, group);
            if (sc_outcome(state->run)) break;
        }
        for (int both = 0; both < 2; both++)
            sc_group_at(watch, class->group + both)->stubs += degree;
        const bool watched = class->watched_stubs < SC_WATCHED_STUBS &&
                             (degree > pool->hub_degree || sc_is_in_share(watch, vertex));
        class->watched_stubs += watched * SC_MIN(degree, SC_WATCHED_STUBS);
        watch->group_of[watch->first_entry[p] + i] = watched ? class->group : ~class->group;
    }
    free(cells);
}

static void watch_atoms(const sc_state *state, sc_watch *watch) {
    const sc_plan *plan = state->plan;
    const sc_pool *pools = sc_pools_of(plan, state->part);
    for (int64_t i = 0; i < state->part->n_atoms; i++) {
        const int32_t atom = plan->atoms[state->part->first_atom + i];
        bool watched = false;
        for (int32_t at = 0; !watched && at < sc_form_of(plan, atom)->order; at++)
            watched = sc_watches_pool(watch, sc_pool_of(plan, atom, at) - pools);
        if (watched) add_group(state->run, watch, (sc_group){-1, -1, atom, 4});
    }
    watch->n_atoms = watch->groups.count;
}

sc_watch sc_make_watch(sc_state *state, const sc_role *roles, bool hubs_only) {
    sc_run *run = state->run;
    const sc_part *part = state->part;
    const sc_pool *pools = sc_pools_of(state->plan, part);
    sc_watch watch = {roles, .numbering = sc_number_vertices(run, pools, part->n_pools)};
    watch_atoms(state, &watch);
    if (!(watch.first_entry = sc_zeros(run, part->n_pools + 1, sizeof *watch.first_entry)))
        return watch;
    int64_t stubs = 0;
    for (int64_t p = 0; p < part->n_pools; p++) {
        const int64_t own = sc_watches_pool(&watch, p) * pools[p].n_stubs;
        watch.first_entry[p + 1] =
            watch.first_entry[p] + (pools[p].vertices && own ? pools[p].n_entries : 0);
        stubs += own;
    }
    watch.share = hubs_only ? 0 : fmin(1, SC_FULLY_WATCHED_PART / stubs);
    watch.group_of = sc_alloc(run, watch.first_entry[part->n_pools], sizeof *watch.group_of);
    uint64_t *signatures = sc_sign_vertices(run, &watch.numbering, pools, part->n_pools);
    for (int32_t p = 0; p < part->n_pools && !sc_outcome(run); p++)
        if (sc_watches_pool(&watch, p)) watch_pool(state, &watch, p, signatures);
    free(signatures);
    return watch;
}

void sc_free_watch(sc_watch *watch) {
    free(watch->groups.items);
    free(watch->group_of);
    free(watch->first_entry);
    free(watch->numbering.cells);
}
