#include "look_alike/leiden.h"

#include <string.h>

#include "base/random.h"

enum {
    POLL_EVERY = 1 << 10,
    BATCH = 16,          /* The data of so many vertices is prefetched before any is visited. */
    CACHED = 1 << 14,    /* A level with no more vertices than this needs no prefetching. */
    FETCHED_LINKS = 24,  /* In a longer list of neighbours, the reads overlap by themselves. */
    MOST_RUNS = 1 << 14, /* The vertices are shuffled in about so many runs of consecutive ones. */
};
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

/* A community while vertices move, and a piece while communities are split. */
typedef struct {
    double strength;
    double towards; /* The weight to it from the current vertex if it is in `touched`, else 0. */
} set;

/* The arrays have one entry for each vertex of the first level. */
typedef struct {
    sc_run *run;
    sc_rng rng;
    double penalty; /* The expected weight between two sets is this times their two strengths. */
    int32_t *community, *piece, *order, *scratch, *size, *touched, n_touched;
    set *sets;
    double *community_strength; /* While communities are split. */
    double *outward;            /* The weight from a piece to the rest of its community. */
    bool *queued;
} search;

static bool allocate(sc_run *run, level *g, int32_t n, int64_t n_links) {
    *g = (level){n, sc_zeros(run, (int64_t)n + 2, sizeof(int64_t)),
                 sc_alloc(run, n_links, sizeof(neighbour)), sc_zeros(run, n, sizeof(double))};
    return sc_outcome(run) == SC_OK;
}

static void release(level *g) { free(g->start), free(g->links), free(g->strength); }

static void list_neighbours(sc_run *run, sc_weighted_edges graph, level *g) {
    const int64_t n_ends = 2 * graph.n_edges;
    for (int64_t i = 0; i < n_ends && !sc_stopped_every(run, i + 1, 1 << 16); i++)
        g->start[(int64_t)graph.ends[i] + 2]++;
    for (int64_t v = 0; v < g->n; v++) g->start[v + 2] += g->start[v + 1];
    for (int64_t i = 0; i < n_ends && !sc_failed_or_stopped(run, i + 1, 1 << 16); i++) {
        SC_PREFETCH_WRITE(g->start + graph.ends[SC_MIN(i + 4 * BATCH, n_ends - 1)] + 1);
        SC_PREFETCH_WRITE(g->links + g->start[graph.ends[SC_MIN(i + 2 * BATCH, n_ends - 1)] + 1]);
        g->links[g->start[graph.ends[i] + 1]++] =
            (neighbour){graph.ends[i ^ 1], graph.weights[i / 2]};
    }
    for (int32_t v = 0; v < g->n && !sc_outcome(run); v++)
        for (int64_t k = g->start[v]; k < g->start[v + 1]; k++)
            g->strength[v] += g->links[k].weight;
}

/* Puts the vertices in a random order. On a large level, runs of consecutive vertices stay
 * together, so that their lists are read in the order of memory. */
static void shuffle_order(search *s, int32_t n) {
    const int32_t length = 1 + n / MOST_RUNS, n_runs = (int32_t)SC_CEIL_DIV((int64_t)n, length);
    int32_t *runs = s->touched, *next = s->order;
    for (int32_t i = 0; i < n_runs; i++) {
        const int32_t j = (int32_t)sc_below(&s->rng, (uint64_t)i + 1);
        runs[i] = i;
        runs[i] = runs[j];
        runs[j] = i;
    }
    for (int32_t i = 0; i < n_runs; i++)
        for (int32_t v = runs[i] * length, k = 0; k < length && v < n; k++) *next++ = v++;
}

/* Adds up the weight from v to the sets of its neighbours, which are given by `label`. With a
 * `community` other than -1, only the neighbours in it count. */
SC_INLINE void touch(search *s, const level *g, int32_t v, const int32_t *label,
                     int32_t community) {
    int32_t n_touched = s->n_touched;
    for (const neighbour *l = g->links + g->start[v], *end = g->links + g->start[v + 1]; l < end;
         l++) {
        if (community >= 0 && s->community[l->head] != community) continue;
        set *own = s->sets + label[l->head];
        s->touched[n_touched] = label[l->head];
        n_touched += own->towards == 0;
        own->towards += l->weight;
    }
    s->n_touched = n_touched;
}

SC_INLINE void forget_touched(search *s) {
    for (int32_t i = 0; i < s->n_touched; i++) s->sets[s->touched[i]].towards = 0;
    s->n_touched = 0;
}

SC_INLINE int64_t fetched_end(const level *g, int32_t v) {
    return SC_MIN(g->start[v + 1], g->start[v] + FETCHED_LINKS);
}

/* Fetches what `touch` reads for a batch of vertices. Each stage needs the one before it. */
SC_INLINE void prefetch(const search *s, const level *g, const int32_t *first, int64_t n_left,
                        const int32_t *label) {
    if (g->n <= CACHED) return;
    const int32_t *end = first + SC_MIN(n_left, BATCH);
    for (const int32_t *v = first; v < end; v++) {
        SC_PREFETCH(g->strength + *v), SC_PREFETCH(label + *v);
        SC_PREFETCH(g->links + g->start[*v]), SC_PREFETCH(g->links + g->start[*v] + 8);
    }
    for (const int32_t *v = first; v < end; v++)
        for (int64_t k = g->start[*v]; k < fetched_end(g, *v); k++) {
            SC_PREFETCH(s->community + g->links[k].head);
            if (label != s->community) SC_PREFETCH(label + g->links[k].head);
        }
    for (const int32_t *v = first; v < end; v++) {
        SC_PREFETCH_WRITE(s->sets + label[*v]);
        for (int64_t k = g->start[*v]; k < fetched_end(g, *v); k++)
            SC_PREFETCH_WRITE(s->sets + label[g->links[k].head]);
    }
}

/* Moves vertices until no move raises the modularity. A vertex is visited again only after one of
 * its neighbours has moved. */
static void move_vertices(search *s, const level *g) {
    const int32_t n = g->n;
    int32_t *empty = s->scratch, n_empty = 0;
    for (int32_t c = 0; c < n; c++) s->size[c] = 0, s->sets[c].strength = 0;
    for (int32_t v = 0; v < n; v++) {
        s->size[s->community[v]]++;
        s->sets[s->community[v]].strength += g->strength[v];
        s->queued[v] = true;
    }
    for (int32_t c = 0; c < n; c++)
        if (!s->size[c]) empty[n_empty++] = c;
    shuffle_order(s, n);
    /* The queue is a ring in `order`, from `next` up to `end`. */
    for (int32_t next = 0, end = 0, n_queued = n; n_queued; n_queued--) {
        if (sc_stopped_every(s->run, next, POLL_EVERY)) return;
        if (next % BATCH == 0)
            prefetch(s, g, s->order + next, SC_MIN(n_queued, n - next), s->community);
        const int32_t v = s->order[next], old = s->community[v];
        next = next + 1 < n ? next + 1 : 0;
        const double strength = g->strength[v], cost = s->penalty * strength;
        s->queued[v] = false;
        s->sets[old].strength -= strength;
        s->size[old]--;
        touch(s, g, v, s->community, -1);

        int32_t best = old;
        double most = s->sets[old].towards - cost * s->sets[old].strength + LEAST_GAIN * strength;
        for (int32_t i = 0; i < s->n_touched; i++) {
            const int32_t c = s->touched[i];
            const double gain = s->sets[c].towards - cost * s->sets[c].strength;
            if (gain > most) best = c, most = gain;
        }
        forget_touched(s);
        if (most < 0 && s->size[old]) best = empty[--n_empty];
        s->community[v] = best;
        s->sets[best].strength += strength;
        s->size[best]++;
        if (best == old) continue;
        if (!s->size[old]) empty[n_empty++] = old;
        for (const neighbour *l = g->links + g->start[v]; l < g->links + g->start[v + 1]; l++) {
            if (s->queued[l->head] || s->community[l->head] == best) continue;
            s->queued[l->head] = true, s->order[end] = l->head, n_queued++;
            end = end + 1 < n ? end + 1 : 0;
        }
    }
}

/* Whether a piece has at least the expected weight towards the rest of its community. */
SC_INLINE bool well_connected(const search *s, int32_t piece, int32_t community) {
    const double own = s->sets[piece].strength;
    return s->outward[piece] >= s->penalty * own * (s->community_strength[community] - own);
}

/* Splits the communities into pieces. Each vertex starts as a piece of its own. If it is still
 * alone when it is visited, it joins the piece of its community that raises the modularity most. */
static void refine(search *s, const level *g) {
    for (int32_t v = 0; v < g->n; v++) {
        if (sc_stopped_every(s->run, v + 1, POLL_EVERY)) return;
        s->community_strength[v] = s->sets[v].strength;
        s->piece[v] = v, s->size[v] = 1, s->sets[v].strength = g->strength[v], s->outward[v] = 0;
        for (const neighbour *l = g->links + g->start[v]; l < g->links + g->start[v + 1]; l++)
            s->outward[v] += l->weight * (s->community[l->head] == s->community[v]);
    }
    shuffle_order(s, g->n);
    for (int32_t step = 0; step < g->n; step++) {
        if (sc_stopped_every(s->run, step, POLL_EVERY)) return;
        if (step % BATCH == 0) prefetch(s, g, s->order + step, g->n - step, s->piece);
        const int32_t v = s->order[step], community = s->community[v];
        if (s->size[v] > 1 || !well_connected(s, v, community)) continue;
        touch(s, g, v, s->piece, community);
        int32_t best = v;
        double most = 0;
        for (int32_t i = 0; i < s->n_touched; i++) {
            const int32_t p = s->touched[i];
            const double gain =
                s->sets[p].towards - s->penalty * g->strength[v] * s->sets[p].strength;
            if (gain > most && well_connected(s, p, community)) best = p, most = gain;
        }
        if (best != v) {
            s->piece[v] = best;
            s->size[best]++;
            s->sets[best].strength += g->strength[v];
            s->outward[best] += s->outward[v] - 2 * s->sets[best].towards;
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
    /* This sorts the vertices by piece, and leaves the end of each piece in `end`. */
    int32_t *end = s->scratch;
    for (int32_t p = 0; p <= merged->n; p++) end[p] = 0;
    for (int32_t v = 0; v < g->n; v++) end[s->piece[v] + 1]++;
    for (int32_t p = 0; p < merged->n; p++) end[p + 1] += end[p];
    for (int32_t v = 0; v < g->n; v++) s->order[end[s->piece[v]]++] = v;
    int64_t n_links = 0;
    for (int32_t p = 0, i = 0; p < merged->n; p++) {
        s->community[p] = s->community[s->order[i]]; /* Later pieces start at vertices past p. */
        for (; i < end[p]; i++) {
            if (sc_stopped_every(s->run, i, POLL_EVERY)) return;
            if (i % BATCH == 0) prefetch(s, g, s->order + i, g->n - i, s->piece);
            merged->strength[p] += g->strength[s->order[i]];
            touch(s, g, s->order[i], s->piece, -1);
        }
        for (const int32_t *q = s->touched; q < s->touched + s->n_touched; q++)
            if (*q != p) merged->links[n_links++] = (neighbour){*q, (float)s->sets[*q].towards};
        forget_touched(s);
        merged->start[p + 1] = n_links;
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
        if (sc_outcome(s->run) || renumber(s, s->community, g->n) == g->n) return;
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
    int32_t *numbers = sc_alloc(run, 6 * n + 1, sizeof *numbers); /* `touch` writes one too many. */
    double *weights = sc_alloc(run, 2 * n, sizeof *weights);
    set *sets = sc_zeros(run, n, sizeof *sets);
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
            .sets = sets,
            .community_strength = weights,
            .outward = weights + n,
            .queued = queued,
        };
        list_neighbours(run, graph, &g);
        descend(&s, &g, community);
    }
    release(&g);
    free(numbers), free(weights), free(sets), free(queued);
}
