#include "motifs/subgraph_search.h"

#include "base/random.h"
#include "motifs/clique_count.h"

/* A worker's scratch arrays. */
enum {
    PLACED = SC_REPORT_SCRATCH + 1, /* The vertex of each step so far. */
    CANDIDATES,                     /* A list of candidates for each step. */
    MARKS, /* For triangles: u + 1 at each higher neighbour of the current vertex u. */
};

/* The work of placing a vertex, in the steps of sc_note_work, apart from the lists that it reads.
 */
enum { STEPS_PER_PLACING = 8 };

typedef struct {
    const sc_adjacency *graph;
    const sc_pattern *pattern;
    const bool *wanted; /* Which vertices to try in the first step; NULL for all. */
    sc_report found;
    void *context;
    const int32_t *degree; /* The degree of each step's position in the atom. */
    int64_t room;          /* The largest possible number of candidates for one step. */
} search;

SC_INLINE bool accepts(const sc_pattern *p, sc_link wanted, sc_link link) {
    return (p->induced ? link : link & wanted) == wanted;
}

SC_INLINE sc_link link_at(const sc_adjacency *g, int64_t k) {
    return g->link ? g->link[k] : SC_BOTH;
}

/* Whether v has enough neighbours, and the right label, for a step. */
SC_INLINE bool suits(const search *s, int32_t step, int32_t v) {
    const sc_pattern *p = s->pattern;
    if (sc_degree(s->graph, v) < s->degree[step]) return false;
    if (!p->labels) return true;
    const int32_t wanted = p->labels[step];
    return (p->vertex_labels[s->graph->vertex[v]] & (wanted | ~p->spare_bits)) == wanted;
}

/* Keeps those of n sorted candidates to which u has the wanted link, and drops u itself. Returns
 * their number. `kept` may be the same array as `candidates`. */
static int32_t filter_by_link(const search *s, int32_t u, sc_link wanted, const int32_t *candidates,
                              int32_t n, int32_t *kept) {
    const sc_adjacency *g = s->graph;
    int64_t k = n && candidates[0] > u ? g->higher[u] : g->start[u], end = g->start[u + 1];
    bool must_check = wanted || s->pattern->induced,
         long_list = end - k > SC_BISECTION_RATIO * (int64_t)n;
    int32_t count = 0;
    for (int32_t i = 0; i < n; i++) {
        int32_t v = candidates[i];
        if (must_check && (long_list || (!i && k < g->higher[u])))
            k = sc_lower_bound(g->to, k, end, v);
        while (must_check && k < end && g->to[k] < v) k++;
        sc_link link = must_check && k < end && g->to[k] == v ? link_at(g, k) : 0;
        kept[count] = v;
        count += v != u && accepts(s->pattern, wanted, link);
    }
    return count;
}

/* Lists the vertices that can take a step, and returns their number. It starts from the
 * neighbours of the "anchor", which is the lowest placed vertex that the step must be adjacent
 * to, and so the one with the shortest list. If there is no anchor, it starts from all vertices. */
static int32_t list_candidates(const search *s, int32_t step, const int32_t *placed,
                               int32_t *candidates, sc_worker *worker) {
    const sc_adjacency *g = s->graph;
    const sc_pattern *p = s->pattern;
    int32_t least = 0, anchor = -1, n = 0;
    for (int32_t i = 0; i < step; i++) {
        if (p->below[i * p->order + step]) least = SC_MAX(least, placed[i] + 1);
        if (p->links[i * p->order + step] && (anchor < 0 || placed[i] < placed[anchor])) anchor = i;
    }
    if (anchor < 0) {
        for (int32_t v = least; v < g->n; v++) n += suits(s, step, candidates[n] = v);
    } else {
        sc_link wanted = p->links[anchor * p->order + step];
        int64_t end = g->start[placed[anchor] + 1];
        for (int64_t k = sc_lower_bound(g->to, g->start[placed[anchor]], end, least); k < end; k++)
            n += suits(s, step, candidates[n] = g->to[k]) && accepts(p, wanted, link_at(g, k));
    }
    sc_note_work(worker, (anchor < 0 ? g->n : sc_degree(g, placed[anchor])) + (int64_t)n * step);
    /* Filter by the required edges first, since they remove more than the forbidden ones do. */
    for (int linked = 1; linked >= 0; linked--)
        for (int32_t i = 0; n && i < step; i++)
            if (i != anchor && (p->links[i * p->order + step] != 0) == linked)
                n = filter_by_link(s, placed[i], p->links[i * p->order + step], candidates, n,
                                   candidates);
    return n;
}

/* How many of the next steps choose among this step's later candidates, since they are equivalent
 * to it. That does not work for step 0, which gets one candidate at a time. */
SC_INLINE int32_t n_following(const sc_pattern *p, int32_t step) {
    return step ? p->n_equivalent[step] : 0;
}

/* Places the first of n remaining candidates. Lists those of the next step in `next`, and returns
 * their number. */
SC_INLINE int32_t place(const search *s, int32_t step, const int32_t *candidates, int32_t n,
                        int32_t *next, sc_worker *worker) {
    const sc_pattern *p = s->pattern;
    int32_t *placed = worker->scratch[PLACED];
    placed[step] = candidates[0];
    sc_note_work(worker, STEPS_PER_PLACING + (n_following(p, step) ? n : 0));
    if (!n_following(p, step)) return list_candidates(s, step + 1, placed, next, worker);
    sc_link link = p->links[step * p->order + step + 1];
    return filter_by_link(s, candidates[0], link, candidates + 1, n - 1, next);
}

/* Tries each of the n candidates for a step, and searches on from each. */
static void extend(const search *s, int32_t step, const int32_t *candidates, int32_t n,
                   sc_worker *worker) {
    const sc_pattern *p = s->pattern;
    int32_t *placed = worker->scratch[PLACED];
    if (step == p->order - p->n_bulk) {
        if (n >= p->n_bulk) s->found(s->context, placed, candidates, n, worker);
        return;
    }
    int32_t *next = (int32_t *)worker->scratch[CANDIDATES] + step * s->room;
    for (int32_t i = 0; i < n - n_following(p, step) && !worker->stopped; i++)
        extend(s, step + 1, next, place(s, step, candidates + i, n - i, next, worker), worker);
}

/* Finds the copies that have v in the first step. */
static void visit_first(void *context, int32_t v, sc_worker *worker) {
    const search *s = context;
    if ((s->wanted && !s->wanted[v]) || !suits(s, 0, v)) return;
    for (int64_t k = s->graph->higher[v]; k < s->graph->start[v + 1]; k++)
        sc_prefetch_lists(s->graph, k, s->graph->higher);
    extend(s, 0, &v, 1, worker);
}

/* Finds the triangles whose lowest vertex is u, in an oriented adjacency. Its lists are not
 * sorted, so they are intersected by marking vertices. */
static void visit_lowest(void *context, int32_t u, sc_worker *worker) {
    const search *s = context;
    const int32_t *to = s->graph->to;
    const int64_t *higher = s->graph->higher, first = higher[u], last = higher[u + 1];
    if (last - first < 2 || (s->wanted && !s->wanted[u])) return;
    int32_t *marks = worker->scratch[MARKS], *candidates = worker->scratch[CANDIDATES];
    for (int64_t k = first; k < last; k++) marks[to[k]] = u + 1;
    for (int64_t k = first; k < last; k++) {
        SC_PREFETCH(higher + to[k + SC_PADDING]);
        SC_PREFETCH(to + higher[to[k + SC_PADDING / 2]]);
        int32_t v = to[k], n = 0;
        for (int64_t j = higher[v]; j < higher[v + 1]; j++)
            n += marks[candidates[n] = to[j]] == u + 1;
        if (n) s->found(s->context, (int32_t[]){u, v}, candidates, n, worker);
    }
    sc_note_work(worker, (last - first) * s->graph->max_higher);
}

/* A search that reports nothing. It fills `degree`, which has an item for each step. */
static search search_for(const sc_adjacency *graph, const sc_pattern *pattern, int32_t *degree) {
    const int32_t order = pattern->order;
    search s = {graph, pattern, NULL, NULL, NULL, degree, (int64_t)graph->max_degree + 1};
    for (int32_t step = 0; step < order; step++) {
        degree[step] = 0;
        for (int32_t other = 0; other < order; other++) {
            /* A step with no edge to an earlier one has every vertex as a candidate. */
            if (step && other == step && !degree[step]) s.room = (int64_t)graph->n + 1;
            degree[step] += pattern->links[step * order + other] != 0;
        }
    }
    return s;
}

void sc_find_copies(sc_run *run, const sc_adjacency *graph, const sc_pattern *pattern,
                    const bool *wanted, sc_report found, void *context) {
    int32_t order = pattern->order, degree[order];
    search s = search_for(graph, pattern, degree);
    s.wanted = wanted, s.found = found, s.context = context;
    size_t bytes[SC_SCRATCHES] = {
        [SC_REPORT_SCRATCH] = (size_t)s.room * sizeof(double),
        [PLACED] = (size_t)order * sizeof(int32_t),
        [CANDIDATES] = (size_t)(order * s.room) * sizeof(int32_t),
        [MARKS] = graph->oriented ? (size_t)graph->n * sizeof(int32_t) : 0,
    };
    sc_visit_vertices(run, graph, bytes, graph->oriented ? visit_lowest : visit_first, &s);
}

/* The estimate follows the branches with much work more often, and weights them less to make up for
 * it. It guesses that work from the vertex's degree and from the candidates that remain. */
enum { MAX_POWER = 12 }; /* It keeps the guess within the range of a double. */

typedef struct {
    int of_degree, of_remaining;
} powers;

static powers powers_at(const sc_pattern *p, int32_t step) {
    const int32_t last = p->order - p->n_bulk;
    int children = 0; /* The later steps that have no earlier neighbour than this one. */
    for (int32_t later = step + 1; later <= last; later++) {
        int32_t first = 0;
        while (first < later && !p->links[first * p->order + later]) first++;
        children += first == step;
    }
    const int following = SC_MIN(n_following(p, step), last - step);
    return (powers){SC_MIN(children, MAX_POWER), SC_MIN(following, MAX_POWER)};
}

static double power(double base, int exponent) {
    double result = 1;
    while (exponent--) result *= base;
    return result;
}

static double guess(const search *s, powers by, int32_t v, int32_t remaining) {
    return power(sc_degree(s->graph, v), by.of_degree) * power(remaining, by.of_remaining) + 1;
}

/* The first step has three guesses, for work that is constant, linear and steep in the number of
 * neighbours whose link suits the second step. */
enum { GUESSES = 3 };

static void guess_first(const search *s, int steepest, int32_t v, double guesses[GUESSES]) {
    const sc_adjacency *g = s->graph;
    int32_t useful = g->link ? 0 : sc_degree(g, v);
    for (int64_t k = g->start[v]; g->link && k < g->start[v + 1]; k++)
        useful += accepts(s->pattern, s->pattern->links[1], g->link[k]);
    guesses[0] = 1, guesses[1] = useful + 1, guesses[2] = power(useful, steepest) + 1;
}

/* Places one of n remaining candidates, and estimates the size of its branch from one path. Each
 * later choice is uniform half of the time, in case the guess is poor. */
static sc_search_size follow_path(const search *s, int32_t step, const int32_t *candidates,
                                  int32_t n, sc_worker *worker, sc_rng *rng) {
    const sc_pattern *p = s->pattern;
    int32_t *next = (int32_t *)worker->scratch[CANDIDATES] + step * s->room;
    const int64_t before = *worker->done + worker->work;
    const int32_t count = place(s, step, candidates, n, next, worker);
    const double steps = (double)(*worker->done + worker->work - before);
    const int32_t choices = count - n_following(p, step + 1);
    if (step + 1 == p->order - p->n_bulk)
        return (sc_search_size){steps, (double)sc_binomial(count, p->n_bulk)};
    if (choices <= 0 || worker->stopped) return (sc_search_size){steps, 0};
    const powers by = powers_at(p, step + 1);
    double total = 0, chance = 0, left = sc_uniform(rng);
    for (int32_t i = 0; i < choices; i++) total += guess(s, by, next[i], count - i);
    int32_t i = -1;
    for (; left >= 0 && i + 1 < choices; left -= chance) {
        i++;
        chance = (guess(s, by, next[i], count - i) / total + 1.0 / choices) / 2;
    }
    const sc_search_size below = follow_path(s, step + 1, next + i, count - i, worker, rng);
    return (sc_search_size){steps + below.steps / chance, below.copies / chance};
}

sc_search_size sc_estimate_search(sc_run *run, const sc_adjacency *graph, const sc_pattern *pattern,
                                  int n_paths) {
    sc_search_size size = {0, 0};
    if (sc_outcome(run) || pattern->order == pattern->n_bulk) return size;
    int32_t order = pattern->order, degree[order], placed[order];
    const search s = search_for(graph, pattern, degree);
    int64_t done = 0;
    sc_worker worker = {.run = run, .done = &done, .scratch = {[PLACED] = placed}};
    if (!(worker.scratch[CANDIDATES] = sc_alloc(run, order * s.room, sizeof(int32_t)))) return size;
    const int steepest = powers_at(pattern, 0).of_degree;
    double guesses[GUESSES], totals[GUESSES] = {0}, passed = 0;
    for (int32_t v = 0; v < graph->n && !sc_note_work(&worker, sc_degree(graph, v)); v++) {
        if (!suits(&s, 0, v)) continue;
        guess_first(&s, steepest, v, guesses);
        for (int i = 0; i < GUESSES; i++) totals[i] += guesses[i];
    }
    /* The first vertices are taken at even intervals of their summed chances. */
    sc_rng rng = sc_stream(0, 0);
    for (int32_t v = 0, taken = 0; v < graph->n && !worker.stopped; v++) {
        if (!suits(&s, 0, v)) continue;
        guess_first(&s, steepest, v, guesses);
        double chance = 0;
        for (int i = 0; i < GUESSES; i++) chance += guesses[i] / totals[i] / GUESSES;
        for (passed += chance; taken + 0.5 < passed * n_paths && !worker.stopped; taken++) {
            const sc_search_size own = follow_path(&s, 0, &v, 1, &worker, &rng);
            size.steps += own.steps / chance / n_paths,
                size.copies += own.copies / chance / n_paths;
        }
    }
    free(worker.scratch[CANDIDATES]);
    return size;
}

typedef struct {
    sc_counters *counters;
    const sc_pattern *pattern;
    const int32_t *orbit;
    sc_count totals[SC_MAX_THREADS][4]; /* Each worker's count, padded to a cache line. */
} counting;

static void count_found(void *context, const int32_t *placed, const int32_t *candidates, int32_t n,
                        const sc_worker *worker) {
    counting *c = context;
    int32_t n_bulk = c->pattern->n_bulk, fixed = c->pattern->order - n_bulk;
    sc_count copies = sc_binomial(n, n_bulk);
    if ((c->totals[worker->index][0] += copies) >= SC_TOO_MANY)
        sc_fail(c->counters->run, SC_GAVE_UP);
    if (!c->counters->per_vertex) {
        sc_add_at(c->counters, worker, 0, 0, copies);
        return;
    }
    for (int32_t i = 0; i < fixed; i++)
        sc_add_at(c->counters, worker, placed[i], c->orbit[i], copies);
    copies = sc_binomial(n - 1, n_bulk - 1);
    for (int32_t i = 0; i < n; i++)
        sc_add_at(c->counters, worker, candidates[i], c->orbit[fixed], copies);
}

void sc_count_copies(sc_counters *counters, const sc_pattern *pattern, const int32_t *orbit) {
    if (sc_outcome(counters->run)) return;
    counting c = {.counters = counters, .pattern = pattern, .orbit = orbit};
    bool simple_graph = !pattern->labels && !counters->graph->link;
    if (simple_graph && pattern->order > 3 && pattern->n_equivalent[0] == pattern->order - 1 &&
        pattern->links[1])
        sc_count_cliques(counters, pattern->order);
    else
        sc_find_copies(counters->run, counters->graph, pattern, NULL, count_found, &c);
}
