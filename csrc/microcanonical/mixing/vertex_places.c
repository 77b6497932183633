#include "microcanonical/mixing/vertex_places.h"

static sc_numbering number_traders(const sc_state *state, const sc_schedule *schedule) {
    sc_list pools = {0};
    for (int64_t p = 0; p < state->part->n_pools; p++) {
        if (!sc_other_rounds(schedule->pools[p])) continue;
        sc_pool *added = sc_append(state->run, &pools, sizeof *added);
        if (added) *added = sc_pools_of(state->plan, state->part)[p];
    }
    const sc_numbering numbering = sc_number_vertices(state->run, pools.items, pools.count);
    free(pools.items);
    return numbering;
}

/* Adds the places of the numbered vertices in one pool. `next` is where each one's next goes. */
static void list_pool(const sc_state *state, const sc_pool *pool, sc_vertex_places *lists,
                      int64_t *next) {
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++) {
        sc_prefetch_segments(state, pool, s);
        for (int64_t copy = 0; copy < sc_segment_size(state->plan, s); copy++) {
            if (sc_stopped_every(state->run, copy + 1, SC_POLL_LIGHT)) return;
            const sc_place at = sc_place_in_segment(state, s, copy);
            const int32_t number = sc_number_of(&lists->numbering, *sc_slot(at));
            if (number >= 0) lists->places[next[number]++] = at;
        }
    }
}

sc_vertex_places sc_list_vertex_places(const sc_state *state, const sc_schedule *schedule) {
    sc_run *run = state->run;
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    const int64_t n_pools = state->part->n_pools;
    sc_vertex_places lists = {number_traders(state, schedule)};
    lists.start = sc_zeros(run, lists.numbering.count + INT64_C(2), sizeof *lists.start);
    bool *needed = sc_zeros(run, n_pools, sizeof *needed);
    if (!sc_outcome(run)) {
        int64_t *next = lists.start + 1; /* Filling moves each start on to the next vertex's. */
        for (int64_t p = 0; p < n_pools; p++)
            for (int64_t i = 0; pools[p].n_stubs && i < pools[p].n_entries; i++) {
                const int32_t number = sc_number_of(&lists.numbering, pools[p].vertices[i]);
                if (number < 0) continue;
                next[number + 1] += pools[p].degrees[i];
                needed[p] = true;
            }
        for (int32_t v = 0; v < lists.numbering.count; v++) {
            lists.longest = SC_MAX(lists.longest, next[v + 1]);
            next[v + 1] += next[v];
        }
        lists.places = sc_alloc(run, next[lists.numbering.count], sizeof *lists.places);
        for (int64_t p = 0, work = 0;
             p < n_pools && !sc_stopped_after(run, &work, pools[p].n_stubs); p++)
            if (needed[p]) list_pool(state, &pools[p], &lists, next);
    }
    free(needed);
    return lists;
}

void sc_free_vertex_places(sc_vertex_places *lists) {
    free(lists->numbering.cells);
    free(lists->start);
    free(lists->places);
}

void sc_exchange_places(const sc_vertex_places *lists, const int32_t number[2],
                        const int32_t vertex[2]) {
    sc_place *theirs = lists->places + lists->start[number[1]];
    for (sc_place *at = lists->places + lists->start[number[0]];
         at < lists->places + lists->start[number[0] + 1]; at++) {
        if (*sc_slot(*at) == vertex[0]) continue;
        while (*sc_slot(*theirs) == vertex[1]) theirs++;
        const sc_place kept = *at;
        *at = *theirs;
        *theirs = kept;
    }
}
