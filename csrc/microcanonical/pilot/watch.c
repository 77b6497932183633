#include "microcanonical/pilot/watch.h"

#include <math.h>

#include "microcanonical/key_numbers.h"

static void add_group(sc_run *run, sc_watch *watch, sc_group group) {
    sc_group *added = sc_append(run, &watch->groups, sizeof group);
    if (added) *added = group;
}

static void watch_pool(sc_state *state, sc_watch *watch, int32_t p, const uint64_t *signatures) {
    const sc_pool *pool = sc_pools_of(state->plan, state->part) + p;
    const int64_t n = watch->first_entry[p + 1] - watch->first_entry[p];
    const int32_t first_group = (int32_t)watch->groups.count;
    sc_key_cell *cells = sc_alloc(state->run, 4 * n + 2, sizeof *cells);
    int32_t *watched_stubs = sc_zeros(state->run, n, sizeof *watched_stubs), n_classes = 0;
    const uint64_t mask = cells ? sc_clear_key_cells(cells, n) : 0;
    for (int64_t i = 0; i < n && !sc_failed_or_stopped(state->run, i + 1, SC_POLL_LIGHT); i++) {
        const int32_t vertex = pool->vertices[i], degree = sc_degree_in(pool, i);
        const uint64_t signature = signatures[sc_number_of(&watch->numbering, vertex)];
        const int32_t class = sc_number_key(cells, mask, signature, n_classes);
        if (class == n_classes) {
            const sc_group group = {p, vertex, state->plan->segments[pool->first_segment].atom, 2};
            for (int both = 0; both < 2; both++) add_group(state->run, watch, group);
            if (sc_outcome(state->run)) break;
            n_classes++;
        }
        const int32_t group = first_group + 2 * class;
        for (int both = 0; both < 2; both++) sc_group_at(watch, group + both)->stubs += degree;
        const bool watched = watched_stubs[class] < SC_WATCHED_STUBS &&
                             (degree > pool->hub_degree || sc_is_in_share(watch, vertex));
        watched_stubs[class] += watched * SC_MIN(degree, SC_WATCHED_STUBS);
        watch->group_of[watch->first_entry[p] + i] = watched ? group : ~group;
    }
    free(cells);
    free(watched_stubs);
}

static void watch_atoms(const sc_state *state, sc_watch *watch, bool hubs_only) {
    const sc_plan *plan = state->plan;
    const sc_part *part = state->part;
    const sc_pool *pools = sc_pools_of(plan, part), *last = pools + part->n_pools - 1;
    const int32_t *atoms = plan->atoms + part->first_atom;
    const int64_t n = last->first_segment + last->n_segments - pools->first_segment;
    int32_t *group_at = sc_alloc(state->run, part->n_atoms, sizeof *group_at);
    watch->first_segment = pools->first_segment;
    watch->atom_group = sc_alloc(state->run, n, sizeof *watch->atom_group);
    for (int64_t i = 0; i < part->n_atoms && !sc_outcome(state->run); i++) {
        bool watched = false;
        for (int32_t at = 0; !watched && at < sc_form_of(plan, atoms[i])->order; at++)
            watched = sc_watches_pool(watch, sc_pool_of(plan, atoms[i], at) - pools);
        group_at[i] = watched && !hubs_only ? (int32_t)watch->groups.count : -1;
        if (watched) add_group(state->run, watch, (sc_group){-1, -1, atoms[i], 4});
    }
    for (int64_t s = 0; s < n && !sc_failed_or_stopped(state->run, s + 1, SC_POLL_LIGHT); s++) {
        const int32_t atom = plan->segments[watch->first_segment + s].atom;
        watch->atom_group[s] = group_at[SC_LAST_WHERE(i, part->n_atoms, atoms[i] <= atom)];
    }
    free(group_at);
}

sc_watch sc_make_watch(sc_state *state, const sc_role *roles, bool hubs_only) {
    sc_run *run = state->run;
    const sc_part *part = state->part;
    const sc_pool *pools = sc_pools_of(state->plan, part);
    sc_watch watch = {roles, .numbering = sc_number_vertices(run, pools, part->n_pools)};
    watch_atoms(state, &watch, hubs_only);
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
    int64_t work = 0;
    for (int32_t p = 0; p < part->n_pools && !sc_stopped_after(run, &work, pools[p].n_entries); p++)
        if (sc_watches_pool(&watch, p)) watch_pool(state, &watch, p, signatures);
    free(signatures);
    return watch;
}

void sc_free_watch(sc_watch *watch) {
    free(watch->groups.items);
    free(watch->atom_group);
    free(watch->group_of);
    free(watch->first_entry);
    free(watch->numbering.cells);
}
