#include "conditioned/cycles.h"

#include "base/algorithms.h"
#include "base/random.h"

/* So many walks take each step together, so that their reads of memory overlap. */
enum { BATCH = 128, BATCHES_BETWEEN_CHECKS = 1 << 6 };

typedef struct {
    sc_stub_run start[BATCH];
    int32_t stubs[SC_LONGEST_CYCLE][BATCH]; /* The stub by which each walk takes each step. */
} walks;

/* Sets the last step of walk i to a stub that joins its ends. Returns false if there is none. */
SC_INLINE bool closes(const sc_walkable *graph, walks *batch, int i, int length) {
    const int32_t end = graph->other[batch->stubs[length - 2][i]].first;
    const sc_stub_run start = batch->start[i], *list = graph->other + start.first;
    const int32_t at = (int32_t)SC_LAST_WHERE(k, start.degree, list[k].first <= end);
    batch->stubs[length - 1][i] = start.first + at;
    return list[at].first == end;
}

/* Writes the edges of walk i and marks them as used, unless one is used already or occurs twice. */
static bool claims(const sc_walkable *graph, const walks *batch, int i, int length, bool *used,
                   int32_t *cycle) {
    for (int step = 0; step < length; step++) {
        cycle[step] = graph->edge[batch->stubs[step][i]];
        if (used[cycle[step]]) {
            while (step--) used[cycle[step]] = false;
            return false;
        }
        used[cycle[step]] = true;
    }
    return true;
}

/* Whether walk i goes straight back at some step. Most walks that close do. */
SC_INLINE bool turns_back(const sc_walkable *graph, const walks *batch, int i, int length) {
    int32_t before = batch->start[i].first;
    bool turns = false;
    for (int step = 1; step < length - 1; step++) {
        turns |= graph->other[batch->stubs[step][i]].first == before;
        before = graph->other[batch->stubs[step - 1][i]].first;
    }
    return turns;
}

int32_t sc_find_cycles(sc_run *run, const sc_walkable *graph, int length, int64_t n_walks,
                       uint64_t seed, int32_t *cycles) {
    bool *used = sc_zeros(run, graph->n_edges, sizeof *used);
    if (!used) return 0;
    sc_rng rng = sc_stream(seed, 0);
    const int64_t n_stubs = 2 * (int64_t)graph->n_edges;
    int64_t stub = (int64_t)sc_below(&rng, (uint64_t)n_stubs);
    int32_t n_cycles = 0;
    walks batch;
    for (int64_t done = 0; done < n_walks; done += BATCH) {
        if (sc_stopped_every(run, done / BATCH + 1, BATCHES_BETWEEN_CHECKS)) break;
        for (int i = 0; i < BATCH; i++) { /* A walk starts at every second stub, on average. */
            stub += 1 + (int64_t)sc_below(&rng, 3);
            while (stub >= n_stubs) stub -= n_stubs;
            batch.start[i] = graph->own[stub];
        }
        for (int step = 0; step < length - 1; step++)
            for (int i = 0; i < BATCH; i++) {
                const sc_stub_run at =
                    step ? graph->other[batch.stubs[step - 1][i]] : batch.start[i];
                batch.stubs[step][i] = at.first + (int32_t)sc_below(&rng, (uint64_t)at.degree);
                SC_PREFETCH(graph->other + batch.stubs[step][i]);
            }
        for (int i = 0; i < BATCH && (n_cycles + 1) * length <= graph->n_edges; i++)
            if (closes(graph, &batch, i, length) && !turns_back(graph, &batch, i, length))
                n_cycles += claims(graph, &batch, i, length, used, cycles + n_cycles * length);
    }
    free(used);
    return n_cycles;
}

void sc_move_weights(const int32_t *cycles, int32_t n_cycles, int length, uint64_t seed,
                     uint64_t stream, double *weights) {
    sc_rng rng = sc_stream(seed, stream);
    for (const int32_t *cycle = cycles; n_cycles--; cycle += length) {
        double below = weights[cycle[0]], above = weights[cycle[1]];
        for (int i = 2; i < length; i += 2) {
            below = SC_MIN(below, weights[cycle[i]]);
            above = SC_MIN(above, weights[cycle[i + 1]]);
        }
        const double amount = sc_uniform(&rng) * (below + above) - below;
        for (int i = 0; i < length; i += 2) {
            weights[cycle[i]] += amount;
            weights[cycle[i + 1]] -= amount;
        }
    }
}
