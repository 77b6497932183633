#include "cover/large_bicliques.h"

/* The values are judgement. */
enum {
    /* A biclique is thick if each side has this many vertices. It then saves more than the smaller
     * atoms that its edges might otherwise be in. */
    THICK_SIDE = 6,
    /* No further seed is tried after the first number of steps plus the second for each edge. */
    BASE_STEPS = 20000000,
    STEPS_PER_EDGE = 20
};

/* Vertex v lists others[start[v]:start[v + 1]]. */
typedef struct {
    int64_t *start;
    int32_t *others;
} lists;

#define EACH_MEMBER(at, lists, v)                                                                  \
    for (const int32_t *at = (lists).others + (lists).start[v];                                    \
         at < (lists).others + (lists).start[(v) + 1]; at++)

typedef struct {
    int32_t shared, vertex;
} partner;

typedef struct {
    sc_run *run;
    const sc_biclique_task *task;
    lists heads, tails;
    int64_t steps_left;
    int32_t *marks; /* For each vertex. It is 0 between uses. */
    bool *used;
    partner *partners;
    int32_t *few, *many, n_few, n_many;
    /* The best biclique of this seed has the first `best_few` of `few`, and `best` as its other
     * side.
     */
    int32_t *best, best_few, best_many;
} growth;

SC_INLINE int64_t degree(const lists *l, int32_t v) { return l->start[v + 1] - l->start[v]; }

/* Lists each arc at its tail if `end` is 0, and at its head if it is 1. */
static lists list_arcs(sc_run *run, const sc_biclique_task *task, int end) {
    const int64_t n_ends = 2 * task->n_edges, step = 1 + task->directed;
    lists l = {sc_zeros(run, (int64_t)task->n_vertices + 1, sizeof *l.start),
               sc_alloc(run, n_ends / step, sizeof *l.others)};
    if (sc_outcome(run)) return l;
    for (int64_t at = end; at < n_ends; at += step) l.start[task->ends[at]]++;
    for (int32_t v = 0; v < task->n_vertices; v++) l.start[v + 1] += l.start[v];
    for (int64_t at = end; at < n_ends && !sc_stopped_every(run, at / 2 + 1, 1 << 18); at += step)
        l.others[--l.start[task->ends[at]]] = task->ends[at ^ 1];
    return l;
}

static int by_shared(const void *first, const void *second) {
    const partner *a = first, *b = second;
    return a->shared != b->shared ? b->shared - a->shared : a->vertex - b->vertex;
}

/* Lists the vertices that share enough heads with the seed, from the most. Returns their number. */
static int32_t list_partners(growth *g, int32_t seed) {
    int32_t met = 0, kept = 0;
    EACH_MEMBER(head, g->heads, seed) {
        g->steps_left -= degree(&g->tails, *head);
        EACH_MEMBER(tail, g->tails, *head)
            if (!g->marks[*tail]++) g->partners[met++].vertex = *tail;
    }
    for (int32_t i = 0; i < met; i++) {
        const int32_t v = g->partners[i].vertex;
        if (v != seed && g->marks[v] >= THICK_SIDE) g->partners[kept++] = (partner){g->marks[v], v};
        g->marks[v] = 0;
    }
    qsort(g->partners, (size_t)kept, sizeof *g->partners, by_shared);
    g->steps_left -= 10 * (int64_t)kept;
    return kept;
}

/* Moves the heads of v to the front of `many`, and returns their number. */
static int32_t shared_first(growth *g, int32_t v) {
    int32_t kept = 0;
    EACH_MEMBER(head, g->heads, v) g->marks[*head] = 1;
    for (int32_t i = 0; i < g->n_many; i++) {
        const int32_t head = g->many[i];
        if (g->marks[head]) g->many[i] = g->many[kept], g->many[kept++] = head;
    }
    EACH_MEMBER(head, g->heads, v) g->marks[*head] = 0;
    g->steps_left -= degree(&g->heads, v) + g->n_many;
    return kept;
}

SC_INLINE bool counts(const growth *g, int32_t head) {
    return g->n_few >= THICK_SIDE || degree(&g->tails, head) < 2 * g->n_few;
}

static void keep_if_best(growth *g) {
    const sc_biclique_task *task = g->task;
    int64_t size = 0;
    for (int32_t i = 0; i < g->n_many; i++) size += counts(g, g->many[i]);
    size = SC_MIN(size, SC_MIN(task->most_order - g->n_few, task->most_edges / g->n_few));
    if (g->n_few + size < task->least_order) return;
    if (g->n_few * size <= (int64_t)g->best_few * g->best_many) return;
    g->best_few = g->n_few, g->best_many = 0;
    for (int32_t i = 0; g->best_many < size; i++)
        if (counts(g, g->many[i])) g->best[g->best_many++] = g->many[i];
}

static void grow(growth *g, int32_t seed) {
    g->few[0] = seed, g->n_few = 1, g->n_many = g->best_few = g->best_many = 0;
    EACH_MEMBER(head, g->heads, seed) g->many[g->n_many++] = *head;
    keep_if_best(g);
    const int32_t n_partners = list_partners(g, seed);
    for (int32_t i = 0; i < n_partners && !sc_stopped_every(g->run, i + 1, 256); i++) {
        const int64_t kept = shared_first(g, g->partners[i].vertex), n_few = g->n_few;
        if (2 * kept < g->n_many || kept < THICK_SIDE) break;
        if (n_few >= THICK_SIDE && (n_few + 1) * kept < n_few * g->n_many) continue;
        g->few[g->n_few++] = g->partners[i].vertex, g->n_many = (int32_t)kept;
        keep_if_best(g);
    }
}

/* Whether a side is at most a quarter dense, unlike a part of one community. */
static bool stands_out(growth *g, const int32_t *side, int64_t size) {
    int64_t arcs = 0;
    for (int64_t i = 0; i < size; i++) g->marks[side[i]] = 1;
    for (int64_t i = 0; i < size; i++) {
        EACH_MEMBER(head, g->heads, side[i]) arcs += g->marks[*head];
        g->steps_left -= degree(&g->heads, side[i]);
    }
    for (int64_t i = 0; i < size; i++) g->marks[side[i]] = 0;
    return 4 * arcs <= size * size;
}

static void record(growth *g, sc_list *found, int32_t value) {
    int32_t *item = sc_append(g->run, found, sizeof value);
    if (item) *item = value;
}

static void take_best(growth *g, sc_list *found) {
    for (int32_t i = 0; i < g->best_few; i++)
        if (g->used[g->few[i]]) return;
    if (!stands_out(g, g->few, g->best_few) || !stands_out(g, g->best, g->best_many)) return;
    record(g, found, g->best_few), record(g, found, g->best_many);
    for (int32_t i = 0; i < g->best_few + g->best_many; i++) {
        const int32_t v = i < g->best_few ? g->few[i] : g->best[i - g->best_few];
        record(g, found, v), g->used[v] = true;
    }
}

sc_list sc_large_bicliques(sc_run *run, const sc_biclique_task *task) {
    const int32_t n = task->n_vertices;
    sc_list found = {0};
    growth g = {run,
                task,
                list_arcs(run, task, 0),
                .steps_left = BASE_STEPS + STEPS_PER_EDGE * task->n_edges,
                .marks = sc_zeros(run, n, sizeof *g.marks),
                .used = sc_zeros(run, n, sizeof *g.used),
                .partners = sc_alloc(run, n, sizeof *g.partners),
                .few = sc_alloc(run, n, sizeof *g.few),
                .many = sc_alloc(run, n, sizeof *g.many),
                .best = sc_alloc(run, n, sizeof *g.best)};
    g.tails = task->directed ? list_arcs(run, task, 1) : g.heads;
    for (int32_t i = 0; i < task->n_seeds && g.steps_left > 0 && !sc_stopped(run); i++) {
        if (g.used[task->seeds[i]]) continue;
        grow(&g, task->seeds[i]);
        if (g.best_many) take_best(&g, &found);
    }
    if (task->directed) free(g.tails.start), free(g.tails.others);
    free(g.heads.start), free(g.heads.others), free(g.marks), free(g.used), free(g.partners);
    free(g.few), free(g.many), free(g.best);
    return found;
}
