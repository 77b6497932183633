#include "motifs/clique_count.h"

#include "graph/neighbourhood.h"

/* A worker's scratch arrays. */
enum {
    SETS = SC_NEAR_SCRATCHES, /* The set of candidates at each depth of the search. */
    PIVOTS,                   /* The pivots of the current branch. */
    TOTAL,                    /* The number of cliques that this worker has counted. */
};

/* A pivot may miss at most one in this many of the candidates. One that misses more removes too few
 * branches to pay for itself. This affects only the speed. */
enum { PIVOT_MISSES_ONE_IN = 4 };

typedef struct {
    sc_counters *counters;
    int32_t order;
    sc_neighbourhood near;
    sc_worker *worker;
} search;

/* The cliques of a branch. `with_pivot` counts those that contain one given pivot of the branch,
 * and by symmetry it is the same for each of them. */
typedef struct {
    sc_count all, with_pivot;
} found;

typedef struct {
    int64_t vertex;
    sc_count earlier; /* The sum of `with_pivot` before this vertex became a pivot. */
} pivot_in_use;

#define EACH_MEMBER(v, set, words)                                                                 \
    for (int64_t w = 0, v; w < (words); w++)                                                       \
        for (uint64_t left = (set)[w]; left && (v = 64 * w + sc_trailing_zeros(left), true);       \
             left &= left - 1)

SC_INLINE void add_to_candidate(const search *s, int64_t v, sc_count cliques) {
    if (s->counters->per_vertex) sc_add_at(s->counters, s->worker, s->near.vertices[v], 0, cliques);
}

SC_INLINE void add(found *sum, found more) {
    sum->all = SC_MIN(sum->all + more.all, SC_TOO_MANY);
    sum->with_pivot += more.with_pivot;
}

/* Counts the ways to take the last two vertices: an edge among the candidates, a candidate and a
 * pivot, or two pivots. */
SC_INLINE found last_two(const search *s, const uint64_t *set, int64_t words, uint64_t pivots) {
    uint64_t size = 0, ends = 0;
    EACH_MEMBER(v, set, words) {
        uint64_t degree = sc_in_both(set, s->near.matrix + v * words, words);
        add_to_candidate(s, v, degree + pivots);
        size++, ends += degree;
    }
    return (found){ends / 2 + size * pivots + sc_pairs(pivots), size + pivots - 1};
}

/* Returns the candidate with the most neighbours in the set, or -1 if even that one misses too
 * many. */
SC_INLINE int64_t good_pivot(const search *s, const uint64_t *set, int64_t words, uint64_t size) {
    int64_t best = -1;
    uint64_t enough = size - 1 - size / PIVOT_MISSES_ONE_IN;
    EACH_MEMBER(v, set, words) {
        uint64_t degree = sc_in_both(set, s->near.matrix + v * words, words);
        if (degree + 1 == size) return v;
        if (degree >= enough) best = v, enough = degree + 1;
    }
    return best;
}

/* About the work of choosing a pivot among `size` candidates, and of the branches that end there.
 */
SC_INLINE int64_t steps_of_round(int64_t size, int64_t words, int32_t need) {
    return (need == 3 ? size * (size + 16) / 8 : 2 * size) * (words + 1);
}

SC_COUNTS_BITS static found extend(const search *s, uint64_t *set, int32_t need, int32_t pivots);

/* Counts the ways to take `need` more vertices from the candidates in `set` and from the pivots.
 * Assumes need >= 3. It overwrites the set, and uses the words after it for the deeper levels. */
SC_INLINE found extend_in(const search *s, uint64_t *set, int64_t words, int32_t need,
                          int32_t pivots) {
    pivot_in_use *chosen = s->worker->scratch[PIVOTS];
    const int32_t inherited = pivots;
    uint64_t *next = set + words;
    found sum = {0, 0};
    for (;; pivots++) {
        int64_t size = (int64_t)sc_in_both(set, set, words);
        if (size + pivots < need || sc_note_work(s->worker, steps_of_round(size, words, need)))
            break;
        int64_t pivot = good_pivot(s, set, words, (uint64_t)size);
        const uint64_t *joined = s->near.matrix + SC_MAX(pivot, 0) * words;
        EACH_MEMBER(v, set, words) {
            /* Branch on each candidate that is not adjacent to the pivot, or on all if there is
             * none. */
            if (pivot >= 0 && joined[w] >> (v & 63) & 1) continue;
            set[w] ^= UINT64_C(1) << (v & 63);
            if (v == pivot) continue;
            for (int64_t i = 0; i < words; i++) next[i] = set[i] & s->near.matrix[v * words + i];
            found with_v = need == 3 ? last_two(s, next, words, (uint64_t)pivots)
                                     : extend(s, next, need - 1, pivots);
            add_to_candidate(s, v, with_v.all);
            add(&sum, with_v);
        }
        if (pivot < 0) {
            /* No candidate is left, so the remaining cliques take only pivots. */
            if (pivots >= need)
                add(&sum, (found){sc_binomial(pivots, need), sc_binomial(pivots - 1, need - 1)});
            break;
        }
        chosen[pivots] = (pivot_in_use){pivot, sum.with_pivot};
    }
    /* Each pivot is in its share of the cliques that were found after it was chosen. */
    while (pivots-- > inherited)
        add_to_candidate(s, chosen[pivots].vertex, sum.with_pivot - chosen[pivots].earlier);
    return sum;
}

/* With a constant number of words, the compiler drops the loops over them. */
SC_COUNTS_BITS static found extend(const search *s, uint64_t *set, int32_t need, int32_t pivots) {
    if (s->near.words == 1) return extend_in(s, set, 1, need, pivots);
    if (s->near.words == 2) return extend_in(s, set, 2, need, pivots);
    return extend_in(s, set, s->near.words, need, pivots);
}

/* Builds the neighbourhood of v, and returns the set of all its vertices. Returns NULL if they are
 * too few, or have too few edges, to complete a clique. */
SC_INLINE uint64_t *start_at(search *s, int32_t v) {
    const sc_adjacency *g = s->counters->graph;
    if (g->start[v + 1] - g->higher[v] < s->order - 1) return NULL;
    s->near = sc_neighbourhood_of(g, v, true, NULL, s->worker);
    if ((uint64_t)s->near.n_edges < sc_pairs((uint64_t)s->order - 1)) return NULL;
    uint64_t *set = memset(s->worker->scratch[SETS], 0, (size_t)s->near.words * sizeof *set);
    for (int64_t i = 0; i < s->near.size; i++) sc_set_bit(set, i);
    return set;
}

/* Counts the cliques whose lowest vertex is v. */
static void visit_lowest(void *context, int32_t v, sc_worker *worker) {
    search s = *(const search *)context;
    s.worker = worker;
    uint64_t *set = start_at(&s, v);
    if (!set) return;
    sc_count cliques = extend(&s, set, s.order - 1, 0).all, *total = worker->scratch[TOTAL];
    if ((*total += cliques) >= SC_TOO_MANY) sc_fail(s.counters->run, SC_GAVE_UP);
    sc_add_at(s.counters, worker, v, 0, cliques);
}

static void scratch_bytes(const sc_adjacency *g, int32_t order, size_t bytes[SC_SCRATCHES]) {
    sc_neighbourhood_bytes(g, false, bytes);
    bytes[SETS] = (size_t)(order * sc_words(g->max_higher)) * sizeof(uint64_t);
    bytes[PIVOTS] = (size_t)g->max_higher * sizeof(pivot_in_use);
    bytes[TOTAL] = sizeof(sc_count);
}

void sc_count_cliques(sc_counters *counters, int32_t order) {
    size_t bytes[SC_SCRATCHES] = {0};
    scratch_bytes(counters->graph, order, bytes);
    sc_visit_vertices(counters->run, counters->graph, bytes, visit_lowest,
                      &(search){.counters = counters, .order = order});
}

/* The estimate takes a branch that has `size` candidates in proportion to this guess of its work.
 */
static double guess(int64_t size, int32_t need) {
    double work = 1;
    for (int32_t i = 0; i < SC_MIN(need, 6); i++) work *= (double)size;
    return work;
}

/* Estimates the steps of extend_in. It takes the same rounds, but follows only one random branch,
 * whose steps it divides by the chance of that branch (Knuth, 1975). */
SC_COUNTS_BITS static double follow_path(const search *s, uint64_t *set, int32_t need,
                                         int32_t pivots, sc_rng *rng) {
    const int64_t words = s->near.words;
    uint64_t *next = set + words;
    double steps = 0, total = 0, taken = 0;
    int32_t pivots_taken = 0;
    for (int64_t pivot = 0; pivot >= 0; pivots++) {
        const int64_t size = (int64_t)sc_in_both(set, set, words);
        if (size + pivots < need || sc_note_work(s->worker, size * words)) break;
        steps += (double)steps_of_round(size, words, need);
        pivot = good_pivot(s, set, words, (uint64_t)size);
        EACH_MEMBER(v, set, words) {
            if (pivot >= 0 && sc_has_bit(s->near.matrix + pivot * words, v)) continue;
            sc_flip_bit(set, v);
            if (v == pivot || need == 3) continue;
            const uint64_t *row = s->near.matrix + v * words;
            const double own = guess((int64_t)sc_in_both(set, row, words), need - 2);
            if (sc_uniform(rng) * (total += own) >= own) continue;
            for (int64_t i = 0; i < words; i++) next[i] = set[i] & row[i];
            taken = own, pivots_taken = pivots;
        }
    }
    return steps + (taken ? follow_path(s, next, need - 1, pivots_taken, rng) * total / taken : 0);
}

double sc_clique_steps(sc_run *run, const sc_adjacency *g, int32_t order, int n_paths) {
    size_t bytes[SC_SCRATCHES] = {0};
    scratch_bytes(g, order, bytes);
    sc_worker worker = {.run = run};
    for (int i = 0; i < SC_SCRATCHES; i++)
        if (bytes[i]) worker.scratch[i] = sc_zeros(run, 1, bytes[i]);
    search s = {.counters = &(sc_counters){.graph = g}, .order = order, .worker = &worker};
    double total = 0, passed = 0, steps = 0;
    for (int32_t v = 0; v < g->n; v++) total += guess(g->start[v + 1] - g->higher[v], 3);
    /* The lowest vertices are taken at even intervals of their summed guesses. */
    sc_rng rng = sc_stream(0, 0);
    for (int32_t v = 0, taken = 0; v < g->n; v++) {
        const double own = guess(g->start[v + 1] - g->higher[v], 3);
        for (passed += own; (taken + 0.5) * total < passed * n_paths; taken++) {
            uint64_t *set = sc_stopped(run) ? NULL : start_at(&s, v);
            if (set) steps += follow_path(&s, set, order - 1, 0, &rng) / own;
        }
    }
    for (int i = 0; i < SC_SCRATCHES; i++) free(worker.scratch[i]);
    return steps * total / n_paths;
}
