#include "look_alike/leiden.h"

#include <string.h>

#include "base/random.h"

enum { POLL_EVERY = 1 << 12, AHEAD = 4 };
/* A move must gain this share of the vertex's strength, so that rounding cannot undo it forever. */
static const double LEAST_GAIN = 1e-9;

typedef struct {
    int32_t head;
    float weight;
} neighbour;

/* The graph at one level of merging. A vertex's strength is the total weight of its edges,
 * including those that were merged into it. */
typedef struct {
    int32_t n;
    int64_t *start;
    neighbour *links;
    double *strength;
} level;

/* The arrays have one entry for each vertex of the first level. */
typedef struct {
    sc_run *run;
    sc_rng rng;
    double penalty; /* The expected weight between two sets is this times their two strengths. */
    int32_t *community, *piece, *order, *scratch, *size, *touched, n_touched;
    double *community_strength, *piece_strength;
    double *outward; /* The weight from a piece to the rest of its community. */
    double *towards; /* The weight from the current vertex to each set in `touched`, else 0. */
    bool *queued;
} search;

static bool allocate(sc_run *run, level *g, int32_t n, int64_t n_links) {
    *g = (level){n, sc_zeros(run, (int64_t)n + 2, sizeof(int64_t)),
                 sc_alloc(run, n_links, sizeof(neighbour)), sc_zeros(run, n, sizeof(double))};
    return sc_outcome(run) == SC_OK;
}

static void release(level *g) { free(g->start), free(g->links), free(g->strength); }

static void list_neighbours(sc_run *run, sc_weighted_edges graph, level *g) {
    for (int64_t i = 0; i < 2 * graph.n_edges; i++) g->start[(int64_t)graph.ends[i] + 2]++;
    for (int64_t v = 0; v < g->n; v++) g->start[v + 2] += g->start[v + 1];
    for (int64_t i = 0; i < 2 * graph.n_edges; i++) {
        if (sc_stopped_every(run, i + 1, 1 << 16)) return;
        const int32_t v = graph.ends[i];
        g->links[g->start[v + 1]++] = (neighbour){graph.ends[i ^ 1], graph.weights[i / 2]};
        g->strength[v] += graph.weights[i / 2];
    }
}

static void shuffle_order(search *s, int32_t n) {
    for (int32_t i = 0; i < n; i++) {
        const int32_t j = (int32_t)sc_below(&s->rng, (uint64_t)i + 1);
        s->order[i] = i;
        s->order[i] = s->order[j];
        s->order[j] = i;
    }
}

SC_INLINE void touch(search *s, int32_t set, double weight) {
    if (s->towards[set] == 0) s->touched[s->n_touched++] = set;
    s->towards[set] += weight;
}

SC_INLINE void forget_touched(search *s) {
    while (s->n_touched) s->towards[s->touched[--s->n_touched]] = 0;
}

/* Vertices are visited in a random order, so their data is fetched ahead in two stages. */
SC_INLINE void prefetch(const search *s, const level *g, int32_t soon, int32_t later) {
    SC_PREFETCH(g->start + later), SC_PREFETCH(g->strength + later);
    SC_PREFETCH(s->community + later);
    SC_PREFETCH(g->links + g->start[soon]), SC_PREFETCH(g->links + g->start[soon] + 8);
}

/* Moves vertices until no move raises the modularity. A vertex is visited again only after one of
 * its neighbours has moved. */
static void move_vertices(search *s, const level *g) {
    const int32_t n = g->n;
    int32_t *empty = s->scratch, n_empty = 0;
    for (int32_t c = 0; c < n; c++) s->size[c] = 0, s->community_strength[c] = 0;
    for (int32_t v = 0; v < n; v++) {
        s->size[s->community[v]]++;
        s->community_strength[s->community[v]] += g->strength[v];
        s->queued[v] = true;
    }
    for (int32_t c = 0; c < n; c++)
        if (!s->size[c]) empty[n_empty++] = c;
    shuffle_order(s, n);
    for (int64_t next = 0, end = n; next < end; next++) {
        if (sc_stopped_every(s->run, next, POLL_EVERY)) return;
        if (next + 2 * AHEAD < end)
            prefetch(s, g, s->order[(next + AHEAD) % n], s->order[(next + 2 * AHEAD) % n]);
        const int32_t v = s->order[next % n], old = s->community[v];
        const double strength = g->strength[v], cost = s->penalty * strength;
        const neighbour *first = g->links + g->start[v], *last = g->links + g->start[v + 1];
        s->queued[v] = false;
        s->community_strength[old] -= strength;
        s->size[old]--;
        for (const neighbour *l = first; l < last; l++) touch(s, s->community[l->head], l->weight);

        int32_t best = old;
        double most = s->towards[old] - cost * s->community_strength[old] + LEAST_GAIN * strength;
        for (int32_t i = 0; i < s->n_touched; i++) {
            const int32_t c = s->touched[i];
            const double gain = s->towards[c] - cost * s->community_strength[c];
            if (gain > most) best = c, most = gain;
        }
        forget_touched(s);
        if (most < 0 && s->size[old]) best = empty[--n_empty];
        s->community[v] = best;
        s->community_strength[best] += strength;
        s->size[best]++;
        if (best == old) continue;
        if (!s->size[old]) empty[n_empty++] = old;
        for (const neighbour *l = first; l < last; l++)
            if (!s->queued[l->head] && s->community[l->head] != best)
                s->queued[l->head] = true, s->order[end++ % n] = l->head;
    }
}

/* Whether a piece has at least the expected weight towards the rest of its community. */
SC_INLINE bool well_connected(const search *s, int32_t piece, int32_t community) {
    const double own = s->piece_strength[piece];
    return s->outward[piece] >= s->penalty * own * (s->community_strength[community] - own);
}

/* Splits the communities into pieces. Each vertex starts as a piece of its own. If it is still
 * alone when it is visited, it joins the piece of its community that raises the modularity most. */
static void refine(search *s, const level *g) {
    for (int32_t v = 0; v < g->n; v++) {
        s->piece[v] = v, s->size[v] = 1, s->piece_strength[v] = g->strength[v], s->outward[v] = 0;
        for (const neighbour *l = g->links + g->start[v]; l < g->links + g->start[v + 1]; l++)
            s->outward[v] += l->weight * (s->community[l->head] == s->community[v]);
    }
    shuffle_order(s, g->n);
    for (int32_t step = 0; step < g->n; step++) {
        if (sc_stopped_every(s->run, step, POLL_EVERY)) return;
        if (step < g->n - 2 * AHEAD)
            prefetch(s, g, s->order[step + AHEAD], s->order[step + 2 * AHEAD]);
        const int32_t v = s->order[step], community = s->community[v];
        if (s->size[v] > 1 || !well_connected(s, v, community)) continue;
        for (const neighbour *l = g->links + g->start[v]; l < g->links + g->start[v + 1]; l++)
            if (s->community[l->head] == community) touch(s, s->piece[l->head], l->weight);
        int32_t best = v;
        double most = 0;
        for (int32_t i = 0; i < s->n_touched; i++) {
            const int32_t p = s->touched[i];
            const double gain = s->towards[p] - s->penalty * g->strength[v] * s->piece_strength[p];
            if (gain > most && well_connected(s, p, community)) best = p, most = gain;
        }
        if (best != v) {
            s->piece[v] = best;
            s->size[best]++;
            s->piece_strength[best] += g->strength[v];
            s->outward[best] += s->outward[v] - 2 * s->towards[best];
        }
        forget_touched(s);
    }
}

/* Numbers the labels from 0 in the order of their first use, and returns how many there are. */
static int32_t renumber(search *s, int32_t *label, int32_t n) {
    int32_t *number = s->scratch, count = 0;
    for (int32_t v = 0; v < n; v++) number[v] = -1;
    for (int32_t v = 0; v < n; v++) {
        if (number[label[v]] < 0) number[label[v]] = count++;
        label[v] = number[label[v]];
    }
    return count;
}

/* Fills `merged` with a vertex for each piece, which stays in the piece's community. */
static void merge_pieces(search *s, const level *g, level *merged) {
    int32_t *first = s->scratch, *next = s->order; /* A list of each piece's vertices. */
    for (int32_t p = 0; p < merged->n; p++) first[p] = -1;
    for (int32_t v = g->n - 1; v >= 0; v--) next[v] = first[s->piece[v]], first[s->piece[v]] = v;
    int64_t n_links = 0;
    for (int32_t p = 0; p < merged->n; p++) {
        if (sc_stopped_every(s->run, p, POLL_EVERY)) return;
        for (int32_t v = first[p]; v >= 0; v = next[v]) {
            merged->strength[p] += g->strength[v];
            for (const neighbour *l = g->links + g->start[v]; l < g->links + g->start[v + 1]; l++)
                if (s->piece[l->head] != p) touch(s, s->piece[l->head], l->weight);
        }
        for (int32_t i = 0; i < s->n_touched; i++)
            merged->links[n_links++] = (neighbour){s->touched[i], (float)s->towards[s->touched[i]]};
        forget_touched(s);
        merged->start[p + 1] = n_links;
        s->community[p] = s->community[first[p]]; /* No later piece reads it: first[p] >= p. */
    }
}

/* Runs all the levels. For each vertex of the first level, `holder` has the vertex of `g` into
 * which it has been merged, which in the end is its community. */
static void descend(search *s, level *g, int32_t *holder) {
    const int32_t n_vertices = g->n;
    double total = 0;
    for (int32_t v = 0; v < g->n; v++) s->community[v] = holder[v] = v, total += g->strength[v];
    s->penalty /= total > 0 ? total : 1;
    while (sc_outcome(s->run) == SC_OK) {
        move_vertices(s, g);
        refine(s, g);
        if (renumber(s, s->community, g->n) == g->n) return;
        int32_t n_pieces = renumber(s, s->piece, g->n);
        if (n_pieces == g->n) { /* No piece grew, so whole communities are merged. */
            memcpy(s->piece, s->community, (size_t)g->n * sizeof *s->piece);
            n_pieces = renumber(s, s->piece, g->n);
        }
        for (int32_t v = 0; v < n_vertices; v++) holder[v] = s->piece[holder[v]];
        level merged;
        if (allocate(s->run, &merged, n_pieces, g->start[g->n])) merge_pieces(s, g, &merged);
        release(g);
        *g = merged;
    }
}

void sc_leiden(sc_run *run, sc_weighted_edges graph, double resolution, uint64_t seed,
               int32_t *community) {
    const int64_t n = graph.n_vertices;
    int32_t *numbers = sc_alloc(run, 6 * n, sizeof *numbers);
    double *weights = sc_zeros(run, 4 * n, sizeof *weights);
    bool *queued = sc_alloc(run, n, sizeof *queued);
    level g;
    if (allocate(run, &g, graph.n_vertices, 2 * graph.n_edges)) {
        search s = {
            .run = run,
            .rng = sc_stream(seed, 0),
            .penalty = resolution,
            .community = numbers,
            .piece = numbers + n,
            .order = numbers + 2 * n,
            .scratch = numbers + 3 * n,
            .size = numbers + 4 * n,
            .touched = numbers + 5 * n,
            .community_strength = weights,
            .piece_strength = weights + n,
            .outward = weights + 2 * n,
            .towards = weights + 3 * n,
            .queued = queued,
        };
        list_neighbours(run, graph, &g);
        descend(&s, &g, community);
    }
    release(&g);
    free(numbers), free(weights), free(queued);
}
