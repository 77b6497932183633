#include "microcanonical/hubs/hubs_first.h"

#include <math.h>
#include <string.h>

/* The highest degree that may be left to a repair: the one up to which the estimate of
 * bias_estimate.h is within the tolerance. */
static int32_t choose_hub_degree(const sc_state *state) {
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    const int64_t n_sides = state->part->n_pools;
    const int32_t most = pools->hub_degree;
    int64_t (*counts)[2] = sc_zeros(state->run, most + 2, sizeof *counts);
    for (int s = 0; counts && s < n_sides; s++)
        for (int64_t i = 0; i < pools[s].n_entries; i++)
            counts[SC_MIN(pools[s].degrees[i], most + 1)][s]++;
    const double stubs = (double)pools->n_stubs;
    const double allowed =
        4 * pow(sc_tolerance_of(state->plan, state->part), 2) * (n_sides == 1 ? 2 : 1);
    double sums[2] = {0};
    int32_t degree = 0;
    for (; counts && degree < most; degree++) {
        const double scaled = (degree + 1) / sqrt(stubs), square = scaled * scaled;
        for (int s = 0; s < n_sides; s++)
            sums[s] += counts[degree + 1][s] * square * square * scaled;
        if (sums[0] * sums[n_sides - 1] > SC_REST_BIAS_SHARE * allowed) break;
    }
    free(counts);
    return degree;
}

static double refused_share(const sc_hub *hub) {
    return hub->proposed ? 1 - (double)hub->accepted / (double)hub->proposed : 0;
}

/* What a pass leaves of a hub's row. A neighbour stays unless it is redrawn. A vertex that is not a
 * neighbour stays out unless one of its stubs is drawn, which matters if the row is nearly full. */
static double memory_of(const sc_hub *hub, const sc_side *side) {
    return refused_share(hub) * exp(-(double)hub->count / (double)side->other->low_stubs);
}

/* The share of the stubs of a hub's non-neighbours that other hubs hold. */
static double held_from(sc_hub_chain *chain, const sc_hub *hub, const sc_side *other) {
    if (!chain->counted) sc_count_bags(chain);
    int64_t in_bag = other->bag_size, all = other->low_stubs;
    for (int32_t i = 0; i < hub->count; i++) {
        in_bag -= other->left[hub->row[i]];
        all -= other->pool->degrees[hub->row[i]];
    }
    return all ? 1 - (double)in_bag / (double)all : 0;
}

/* A stub passes from one hub to another only if a step leaves it in the bag, however many passes
 * they make. This is the chance that it does not: for a typical stub, for one that the fullest hub
 * lacks, or for one that two full hubs compete for, whichever is highest. */
static double held_share(sc_hub_chain *chain) {
    double held = 0;
    for (const sc_side *side = chain->sides; side < chain->sides + chain->n_sides; side++) {
        held = fmax(held, 1 - (double)side->bag_size / (double)side->low_stubs);
        if (side->n_hubs && refused_share(side->hubs) > SC_MOST_MEMORY)
            held = fmax(held, held_from(chain, side->hubs, side->other));
        if (side->n_hubs > 1) held = fmax(held, refused_share(side->hubs + 1));
    }
    return held;
}

/* Gives each hub the passes that bring its memory down to that of the step. */
static void plan_passes(const sc_hub_chain *chain, sc_schedule *schedule) {
    int32_t *passes = schedule->passes;
    double longest = -1;
    for (const sc_side *side = chain->sides; side < chain->sides + chain->n_sides; side++)
        for (const sc_hub *hub = side->hubs; hub < side->hubs + side->n_hubs; hub++, passes++) {
            const double memory = memory_of(hub, side);
            *passes = (int32_t)fmin(fmax(1, ceil(schedule->log_reduction / -log(memory))),
                                    SC_MOST_SWEEPS);
            schedule->shown &= *passes < SC_MOST_SWEEPS;
            if (memory <= longest) continue;
            longest = memory;
            schedule->slowest =
                (sc_slowest){side->pool->vertices[hub->entry], sc_first_atom(chain->state), *passes,
                             *passes / schedule->log_reduction};
        }
}

static void open_sample(sc_hub_sample *sample, int32_t hub_degree, int32_t *room) {
    sample->opened = true;
    sample->started = sc_open_hub_chain(&sample->state, hub_degree, room, &sample->chain);
}

static int32_t *slots_of(const sc_state *state) {
    return sc_place_in(state, sc_first_atom(state), 0, 0).row;
}

typedef struct {
    sc_hub_sample *samples[2];
    int32_t *room[2], hub_degree;
} starts;

static void open_one(void *context, int64_t i, int worker) {
    const starts *s = context;
    open_sample(s->samples[i], s->hub_degree, s->room[i]);
    (void)worker;
}

sc_schedule sc_measure_hubs(sc_state *state, sc_hub_sample *meanwhile) {
    sc_schedule schedule = sc_even_schedule(state, SC_PILOT, SC_HUBS_FIRST, 0);
    schedule.hub_degree = choose_hub_degree(state);
    schedule.sure_start = state->rng;
    sc_hub_sample trial = {*state};
    const int n = sc_workers(state->run, 2);
    int32_t *own = n > 1 ? sc_alloc(state->run, state->part->n_stubs, sizeof *own) : NULL;
    sc_parallel(state->run, n, open_one,
                &(starts){{&trial, meanwhile},
                          {own ? own : slots_of(state), slots_of(state)},
                          schedule.hub_degree});
    if ((schedule.shown = trial.started && !sc_outcome(state->run))) {
        const sc_side *a = trial.chain.sides, *b = a->other;
        sc_redraw_rows(&trial.chain, NULL);
        const double held = held_share(&trial.chain);
        schedule.shown = held <= 1 - SC_MIN_BAG_SHARE;
        schedule.log_reduction = -log(fmax(held, SC_HUB_MEMORY));
        schedule.passes = sc_alloc(state->run, a->n_hubs + b->n_hubs, sizeof *schedule.passes);
        if (schedule.passes) plan_passes(&trial.chain, &schedule);
    }
    sc_free_hub_sample(&trial);
    free(own);
    return schedule;
}

/* Writes the hubs' edges, and adds their moves to the atom's. */
static void write_edges(const sc_hub_chain *chain, int32_t *row) {
    const sc_side *a = chain->sides, *b = a->other;
    int64_t *moves = chain->state->moves + 2 * (int64_t)sc_first_atom(chain->state);
    for (int s = 0; s < chain->n_sides; s++) {
        const sc_side *side = &chain->sides[s];
        const int32_t *others = side->other->pool->vertices;
        for (int32_t h = 0; h < side->n_hubs && !sc_stopped(chain->state->run); h++) {
            const sc_hub hub = side->hubs[h];
            const int32_t vertex = side->pool->vertices[hub.entry];
            for (int32_t i = 0; i < hub.count; i++, row += 2) {
                row[s] = vertex;
                row[!s] = others[hub.row[i]];
            }
            for (int32_t j = 0; side == a && j < sc_hub_partners(chain, h); j++) {
                if (!sc_has_bit(chain->joined, sc_joined_bit(chain, h, j))) continue;
                *row++ = vertex;
                *row++ = b->pool->vertices[b->hubs[j].entry];
            }
            moves[0] += hub.proposed;
            moves[1] += hub.accepted;
        }
    }
}

/* The model in which each vertex has the stubs that are left in the bags. Its degrees are
 * the chain's `left`. */
static void describe_rest(sc_hub_chain *chain, sc_rest *rest) {
    const sc_state *state = chain->state;
    const sc_model *whole = &state->plan->model;
    const sc_pool *a = chain->sides->pool, *b = chain->sides->other->pool;
    const int64_t copies = chain->sides->bag_size / (a == b ? 2 : 1);
    *rest = (sc_rest){.slots = chain->sides->bag,
                      .copies = copies,
                      .slot_start = {0, 2 * copies},
                      .position_start = {0, 2},
                      .pool_start = {0, a->n_entries, a->n_entries + b->n_entries},
                      .position_pool = {0, a != b},
                      .degrees = chain->left,
                      .pool_kind = {SC_FIXED, SC_FIXED}};
    static const int32_t only_shape = 0;
    rest->atoms = (sc_atoms){1,
                             1,
                             whole->atoms->directed,
                             sc_shape_of(whole->atoms, sc_first_atom(state)),
                             &only_shape,
                             &rest->copies,
                             rest->slot_start};
    if (a != b && (rest->vertices = sc_alloc(state->run, rest->pool_start[2], sizeof(int32_t)))) {
        memcpy(rest->vertices, a->vertices, (size_t)a->n_entries * sizeof(int32_t));
        memcpy(rest->vertices + a->n_entries, b->vertices, (size_t)b->n_entries * sizeof(int32_t));
    }
    rest->model = (sc_model){&rest->atoms,
                             rest->position_pool,
                             rest->position_start,
                             chain->n_sides,
                             rest->pool_kind,
                             rest->pool_start,
                             a == b ? a->vertices : rest->vertices,
                             rest->degrees,
                             whole->n_vertices,
                             whole->rule};
}

static void finish_one(void *context, int64_t task, int worker) {
    sc_hub_sample *sample = context;
    if (task)
        write_edges(&sample->chain, sample->rest.slots + 2 * sample->rest.copies);
    else
        sc_count_bags(&sample->chain);
    (void)worker;
}

static void close_chain(sc_hub_sample *sample) {
    if (sample->opened) sc_close_hub_chain(&sample->chain);
    sample->opened = false;
}

bool sc_draw_hubs(sc_hub_sample *sample, const sc_schedule *schedule, double *steps) {
    sc_state *state = &sample->state;
    sc_hub_chain *chain = &sample->chain;
    if (!sample->opened) open_sample(sample, schedule->hub_degree, slots_of(state));
    /* A start can fail by chance. That of the pilot run is known to succeed, but all samples that
     * fall back on it share it, so they must forget more. */
    if (!sample->started) {
        const sc_rng own = state->rng;
        close_chain(sample);
        state->rng = schedule->sure_start;
        open_sample(sample, schedule->hub_degree, slots_of(state));
        state->rng = own;
        *steps *= 2;
    }
    for (int64_t step = 0; step < *steps && !sc_stopped(state->run); step++) {
        if (step == (int64_t)(*steps / 3)) sc_count_bags(chain);
        sc_flip_hubs(chain);
        if (!sc_outcome(state->run)) sc_redraw_rows(chain, schedule->passes);
    }
    if (!sc_outcome(state->run)) {
        describe_rest(chain, &sample->rest);
        sc_parallel(state->run, 2, finish_one, sample);
        chain->left = NULL;
    }
    close_chain(sample);
    return !sc_outcome(state->run);
}

void sc_free_hub_sample(sc_hub_sample *sample) {
    close_chain(sample);
    free(sample->rest.vertices);
    free(sample->rest.degrees);
}
