#include "motifs/walk/connected_sets.h"

#include "motifs/walk/last_vertices.h"

/* These constants affect only the speed. */
enum {
    CACHED_VERTICES = 1 << 15, /* With fewer, the lists and the states stay in the cache. */
    SHORT_LIST = 32,
    TASKS_PER_THREAD = 1 << 9,
    STEPS_PER_THREAD = 1 << 20, /* The fewest that justify a thread. */
};

/* Keeps one of the two bits that an undirected link has for each layer. */
static sc_link undirected_link(sc_link link) {
    sc_link packed = 0;
    for (int layer = 0; link; layer++, link >>= 2) packed |= (link & 1) << layer;
    return packed;
}

static void open_walker(const walk *s, walker *w) {
    sc_run *run = s->census->run;
    const sc_adjacency *g = s->graph;
    w->state = sc_alloc(run, g->n, sizeof *w->state);
    w->candidates = sc_alloc(run, (s->last_depth + 1) * s->room, sizeof *w->candidates);
    if (!s->layout.n_pages) w->batch = sc_alloc(run, s->room + BATCH, sizeof *w->batch);
    w->groups = sc_alloc(run, 2 * s->room, sizeof *w->groups);
    w->next_alike = sc_alloc(run, s->room, sizeof *w->next_alike);
    w->group_at = sc_zeros(run, INT64_C(1) << s->table_bits, sizeof *w->group_at);
    if (s->layout.n_pages) w->pages = sc_zeros(run, s->layout.n_pages, sizeof *w->pages);
    if (sc_outcome(run)) return;
    for (int32_t v = 0; v < g->n; v++) {
        uint64_t colour = s->colours ? (uint64_t)s->colours[g->vertex[v]] : 0;
        w->state[v] = colour << s->last_depth * s->link_bits;
    }
}

static walk open_walk(sc_census *census, const sc_adjacency *g, const int32_t *colours,
                      int n_walkers) {
    const sc_format *f = &census->format;
    walk s = {census, g, colours, .last_depth = f->order - 2, .link_bits = f->link_bits};
    s.type_bits = sc_block_bits(f, s.last_depth);
    s.type_links = (UINT64_C(1) << s.last_depth * f->link_bits) - 1;
    s.room = SC_MIN((int64_t)g->max_degree * s.last_depth, g->n) + 1;
    s.table_bits = 1 + SC_MIN(s.type_bits, 64 - sc_leading_zeros(2 * (uint64_t)s.room));
    s.link = sc_alloc(census->run, g->start[g->n], sizeof *s.link);
    for (int64_t k = 0; s.link && k < g->start[g->n]; k++) {
        if (sc_stopped_every(census->run, k + 1, SC_WORK_PER_POLL)) break;
        s.link[k] = !g->link ? 1 : f->directed ? g->link[k] : undirected_link(g->link[k]);
    }
    if (!census->by_vertex) s.layout = sc_lay_out_pages(census, g, colours, s.link);
    s.walkers = sc_zeros(census->run, n_walkers, sizeof *s.walkers);
    for (s.n_walkers = 0; s.walkers && s.n_walkers < n_walkers; s.n_walkers++) {
        walker *w = s.walkers + s.n_walkers;
        w->worker = (sc_worker){.run = census->run, .done = g->done};
        w->tally = (sc_tally){.census = census, .shared = n_walkers > 1};
    }
    return s;
}

static void close_walk(walk *s) {
    for (walker *w = s->walkers; s->walkers && w < s->walkers + s->n_walkers; w++) {
        for (int64_t i = 0; w->pages && i < s->layout.n_pages; i++) free(w->pages[i]);
        free(w->pages);
        sc_close_tally(&w->tally);
        free(w->state), free(w->candidates), free(w->groups);
        free(w->group_at), free(w->next_alike), free(w->batch);
    }
    free(s->walkers);
    free(s->link);
    sc_free_layout(&s->layout);
}

/* Gives the candidates [first, n) their turns, from the last down. `depth` vertices are placed. */
static void grow(const walk *s, walker *w, int depth, sc_code code, int32_t first, int32_t n) {
    const int32_t *candidates = w->candidates + depth * s->room;
    if (depth == s->last_depth) {
        sc_add_two(s, w, code, candidates, n);
        return;
    }
    if (depth == s->last_depth - 1 && sc_adds_three(s)) {
        sc_add_three(s, w, code, candidates, first, n);
        return;
    }
    for (int32_t i = n - 1; i >= first && !sc_note_work(&w->worker, STEPS_PER_PLACING); i--) {
        const int32_t v = candidates[i];
        w->state[v] |= BARRED;
        const int32_t n_next = place(s, w, depth, v, candidates, i);
        grow(s, w, depth + 1, extended(s, w, depth, code, v), 0, n_next);
        take_back(s, w, depth, v);
    }
    set_barred(w, candidates + first, n - first, false);
}

SC_INLINE void prefetch_list(const walk *s, int32_t v) {
    SC_PREFETCH(s->graph->to + s->graph->start[v]);
    SC_PREFETCH(s->link + s->graph->start[v]);
}

/* Prefetches the lists and states near the root, one distance at a time, so that the fetches
 * overlap. That pays where lists are short and few of them are read twice. */
static void prefetch_around(const walk *s, const walker *w, const int32_t *near, int32_t n) {
    const int64_t *start = s->graph->start;
    const int32_t *to = s->graph->to;
    for (int32_t i = 0; i < n; i++) prefetch_list(s, near[i]);
    for (int32_t i = 0; i < n; i++)
        for (int64_t k = start[near[i]]; to[k] < w->root; k++)
            SC_PREFETCH(start + to[k]), SC_PREFETCH_WRITE(w->state + to[k]);
    for (int32_t i = 0; i < n && s->last_depth > 1; i++)
        for (int64_t k = start[near[i]]; to[k] < w->root; k++) prefetch_list(s, to[k]);
}

/* Walks the branches in which a root first takes one of its lower neighbours [first, last). */
static void walk_from(const walk *s, walker *w, int32_t root, int32_t first, int32_t last) {
    const sc_adjacency *g = s->graph;
    if (s->last_depth == 0) {
        for (int64_t k = g->start[root] + first; k < g->start[root] + last; k++)
            sc_record(&w->tally, completed(s, 0, w->state[root], w->state[g->to[k]]) | s->link[k],
                      g->vertex[root], g->vertex[g->to[k]], 1);
        if (s->census->by_vertex) sc_credit_shared(&w->tally, w->placed);
        sc_note_work(&w->worker, last - first);
        return;
    }
    if (s->last_depth == 1 && first)
        return; /* There are no branches, so the first task does all. */
    w->root = root;
    const int32_t n = place(s, w, 0, root, NULL, 0), *candidates = w->candidates + s->room;
    if (g->n > CACHED_VERTICES && sc_degree(g, root) < SHORT_LIST)
        prefetch_around(s, w, candidates, n);
    if (s->last_depth == 1) last = n;
    set_barred(w, candidates + last, n - last, true);
    grow(s, w, 1, extended(s, w, 0, 0, root), first, last);
    set_barred(w, candidates + last, n - last, false);
    take_back(s, w, 0, root);
}

/* A task is a range of entries, so that several threads share the work of a hub. Hubs go first. */
static void walk_range(void *context, int64_t index, int worker) {
    const walk *s = context;
    const sc_adjacency *g = s->graph;
    walker *w = s->walkers + worker;
    if (!w->state) open_walker(s, w);
    if (sc_outcome(s->census->run)) return;
    const int64_t size = SC_CEIL_DIV(g->start[g->n], s->n_tasks);
    const int64_t from = (s->n_tasks - 1 - index) * size, to = from + size;
    for (int32_t v = (int32_t)sc_range_of(g->start, g->n, from);
         v < g->n && g->start[v] < to && !w->worker.stopped; v++) {
        const int64_t first = SC_MAX(from, g->start[v]), last = SC_MIN(to, g->higher[v]);
        if (first < last)
            walk_from(s, w, v, (int32_t)(first - g->start[v]), (int32_t)(last - g->start[v]));
    }
}

static void classify(void *context, int64_t index, int worker) {
    (void)worker;
    const walk *s = context;
    walker *w = s->walkers + index;
    sc_correct_totals(s, w);
    sc_classify(&w->tally);
}

/* About the most sets of order - 1 vertices that can have this root. */
static double weight_of(const sc_adjacency *g, int order, int32_t root) {
    double weight = (double)(g->higher[root] - g->start[root]);
    for (int i = 3; i < order; i++) weight *= sc_degree(g, root);
    return weight;
}

void sc_walk(sc_census *census, const sc_adjacency *graph, const int32_t *colours) {
    sc_run *run = census->run;
    if (sc_outcome(run) || !graph->start[graph->n]) return;
    double steps = 0;
    for (int32_t v = 0; v < graph->n; v++)
        steps += STEPS_PER_CANDIDATE * weight_of(graph, census->format.order, v);
    const int threads = run->threads;
    run->threads = sc_workers(run, (int64_t)SC_MIN(steps / STEPS_PER_THREAD, SC_MAX_THREADS));
    walk s = open_walk(census, graph, colours, run->threads);
    s.n_tasks =
        s.n_walkers == 1 ? 1 : SC_MIN(graph->start[graph->n], TASKS_PER_THREAD * s.n_walkers);
    sc_parallel(run, s.n_tasks, walk_range, &s);
    sc_uint128 total = 0;
    for (int i = 0; i < s.n_walkers; i++) total += s.walkers[i].total;
    if (total >> 63) sc_fail(run, SC_GAVE_UP);
    sc_parallel(run, s.n_walkers, classify, &s);
    run->threads = threads;
    close_walk(&s);
}

/* The steps below one random candidate, times the number of candidates. */
static double follow_path(const walk *s, walker *w, int depth, int32_t n, bool per_vertex,
                          sc_rng *rng) {
    const int32_t *candidates = w->candidates + depth * s->room;
    if (!n) return 0;
    const int32_t i = (int32_t)sc_below(rng, (uint64_t)n), v = candidates[i];
    if (depth == s->last_depth) return n * sc_steps_for_two(s, w, candidates, i, n);
    double steps;
    set_barred(w, candidates + i, n - i, true);
    if (depth == s->last_depth - 1 && !per_vertex) {
        steps = sc_steps_for_three(s, w, candidates, i, n);
    } else {
        const int32_t n_next = place(s, w, depth, v, candidates, i);
        steps = STEPS_PER_PLACING + follow_path(s, w, depth + 1, n_next, per_vertex, rng);
        take_back(s, w, depth, v);
    }
    set_barred(w, candidates + i, n - i, false);
    return n * steps;
}

double sc_walk_steps(sc_census *census, const sc_adjacency *graph, const int32_t *colours,
                     bool per_vertex, int n_paths, bool *in_pages) {
    if (sc_outcome(census->run)) return 0;
    if (census->format.order == 2) return (double)graph->start[graph->n] / 2;
    walk s = open_walk(census, graph, colours, 1);
    *in_pages = s.layout.n_pages > 0;
    if (s.walkers) open_walker(&s, s.walkers);
    double total = 0, passed = 0, steps = 0;
    for (int32_t v = 0; v < graph->n; v++) total += weight_of(graph, census->format.order, v);
    /* The roots are taken at even intervals of their summed weights. */
    sc_rng rng = sc_stream(0, 0);
    for (int32_t v = 0, taken = 0; v < graph->n && total > 0; v++) {
        const double weight = weight_of(graph, census->format.order, v);
        for (passed += weight; (taken + 0.5) * total < passed * n_paths; taken++) {
            if (sc_stopped(census->run)) continue;
            walker *w = s.walkers;
            w->root = v;
            steps += follow_path(&s, w, 1, place(&s, w, 0, v, NULL, 0), per_vertex, &rng) / weight;
            take_back(&s, w, 0, v);
        }
    }
    close_walk(&s);
    return steps * total / n_paths;
}
