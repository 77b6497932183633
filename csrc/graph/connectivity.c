#include "graph/connectivity.h"

#include <string.h>

#include "base/random.h"

enum {
    STEPS_PER_POLL = 1 << 16,
    EDGES_AHEAD = 16, /* How many edges early the data of their ends is prefetched. */
};

SC_INLINE int32_t root_of(int32_t *forest, int32_t v) {
    while (forest[v] >= 0) {
        if (forest[forest[v]] >= 0) forest[v] = forest[forest[v]];
        v = forest[v];
    }
    return v;
}

/* Joins the components of two vertices, and returns the size of the result. */
SC_INLINE int32_t join(int32_t *forest, int32_t u, int32_t v) {
    u = root_of(forest, u), v = root_of(forest, v);
    if (u == v) return -forest[u];
    int32_t larger = forest[u] < forest[v] ? u : v, smaller = u ^ v ^ larger;
    forest[larger] += forest[smaller];
    forest[smaller] = larger;
    return -forest[larger];
}

void sc_join_components(sc_run *run, sc_edge_list graph, int32_t *forest) {
    for (int64_t i = 0; i < graph.n_edges && !sc_stopped_every(run, i + 1, STEPS_PER_POLL); i++) {
        const int32_t *later = graph.ends + 2 * SC_MIN(i + EDGES_AHEAD, graph.n_edges - 1);
        SC_PREFETCH(forest + later[0]);
        SC_PREFETCH(forest + later[1]);
        join(forest, graph.ends[2 * i], graph.ends[2 * i + 1]);
    }
}

void sc_percolate(sc_run *run, sc_edge_list graph, int64_t runs, uint64_t seed, double *largest) {
    typedef struct {
        int32_t u, v;
    } edge;
    edge *edges = sc_alloc(run, graph.n_edges, sizeof *edges);
    int32_t *forest = sc_alloc(run, graph.n_vertices, sizeof *forest);
    if (!sc_outcome(run)) memcpy(edges, graph.ends, (size_t)graph.n_edges * sizeof *edges);
    sc_rng rng = sc_stream(seed, 0);
    for (int64_t r = 0; r < runs && !sc_stopped(run); r++) {
        memset(forest, -1, (size_t)graph.n_vertices * sizeof *forest);
        int32_t size = graph.n_vertices > 0;
        largest[0] += size;
        for (int64_t i = 0; i < graph.n_edges && !sc_stopped_every(run, i + 1, STEPS_PER_POLL);
             i++) {
            int64_t other = i + (int64_t)sc_below(&rng, (uint64_t)(graph.n_edges - i));
            edge next = edges[other];
            edges[other] = edges[i], edges[i] = next;
            int32_t joined = join(forest, next.u, next.v);
            size = SC_MAX(size, joined);
            largest[i + 1] += size;
        }
    }
    free(edges), free(forest);
}

/* The number of edges from one that is kept to the next is geometric. It is drawn by comparing
 * random bits with a table, since logarithms are slower and round differently between systems. */
enum { LONGEST_GAP = 64 };

double sc_mean_outbreak(sc_run *run, sc_edge_list graph, double probability, int64_t runs,
                        uint64_t seed) {
    double longer[LONGEST_GAP], total = 0; /* The chance that over i edges in a row are dropped. */
    for (int i = 0; i < LONGEST_GAP; i++) longer[i] = (i ? longer[i - 1] : 1) * (1 - probability);
    int32_t *forest = sc_alloc(run, graph.n_vertices, sizeof *forest);
    sc_rng rng = sc_stream(seed, 0);
    for (int64_t r = 0, steps = 0; r < runs && !sc_outcome(run); r++) {
        memset(forest, -1, (size_t)graph.n_vertices * sizeof *forest);
        int32_t largest = graph.n_vertices > 0;
        for (int64_t i = 0; !sc_stopped_every(run, ++steps, STEPS_PER_POLL);) {
            const double u = sc_uniform(&rng);
            int gap = 0;
            for (int half = LONGEST_GAP / 2; half; half /= 2)
                gap += half * (u < longer[gap + half - 1]);
            if ((i += gap) >= graph.n_edges) break;
            if (gap == LONGEST_GAP - 1) continue; /* At least so many were dropped. */
            const int32_t joined = join(forest, graph.ends[2 * i], graph.ends[2 * i + 1]);
            largest = SC_MAX(largest, joined), i++;
        }
        total += largest;
    }
    free(forest);
    return total / (double)runs;
}

/* Unsorted adjacency lists in the graph's own numbering, which are quicker to build than those of
 * adjacency.h. The neighbours of v are to[start[v]] up to to[start[v + 1] - 1]. */
typedef struct {
    int64_t *start;
    int32_t *to;
} neighbours;

static neighbours neighbours_of(sc_run *run, sc_edge_list graph) {
    int64_t n_ends = 2 * graph.n_edges;
    neighbours lists = {sc_zeros(run, (int64_t)graph.n_vertices + 1, sizeof *lists.start),
                        sc_alloc(run, n_ends, sizeof *lists.to)};
    if (sc_outcome(run)) return lists;
    for (int64_t i = 0; i < n_ends && !sc_stopped_every(run, i + 1, STEPS_PER_POLL); i++)
        lists.start[graph.ends[i]]++;
    for (int32_t v = 0; v < graph.n_vertices; v++) lists.start[v + 1] += lists.start[v];
    for (int64_t i = 0; i < n_ends && !sc_failed_or_stopped(run, i + 1, STEPS_PER_POLL); i++) {
        SC_PREFETCH_WRITE(lists.start + graph.ends[SC_MIN(i + 2 * EDGES_AHEAD, n_ends - 1)]);
        SC_PREFETCH_WRITE(lists.to + lists.start[graph.ends[SC_MIN(i + EDGES_AHEAD, n_ends - 1)]]);
        lists.to[--lists.start[graph.ends[i]]] = graph.ends[i ^ 1];
    }
    return lists;
}

void sc_count_distances(sc_run *run, sc_edge_list graph, const int32_t *sources, int64_t n_sources,
                        int64_t *pairs) {
    /* The sources that have reached a vertex, and those of them that it has not yet passed on. */
    struct {
        uint64_t seen, fresh;
    } *marks = sc_alloc(run, graph.n_vertices, sizeof *marks);
    int32_t *level = sc_alloc(run, graph.n_vertices, sizeof *level);
    int32_t *next = sc_alloc(run, graph.n_vertices, sizeof *next);
    uint64_t *arrived = sc_alloc(run, graph.n_vertices, sizeof *arrived);
    neighbours lists = neighbours_of(run, graph);
    int64_t steps = 0;
    for (int64_t first = 0; first < n_sources && !sc_stopped(run); first += 64) {
        memset(marks, 0, (size_t)graph.n_vertices * sizeof *marks);
        int32_t n_next = (int32_t)SC_MIN(64, n_sources - first);
        for (int32_t i = 0; i < n_next; i++) {
            int32_t v = next[i] = sources[first + i];
            marks[v].seen = marks[v].fresh = UINT64_C(1) << i;
        }
        for (int32_t distance = 0; n_next && !sc_outcome(run); distance++) {
            int32_t n_level = n_next;
            for (int32_t i = 0; i < n_level; i++) {
                int32_t v = level[i] = next[i];
                pairs[distance] += sc_popcount_anywhere(arrived[i] = marks[v].fresh);
                marks[v].fresh = 0;
            }
            n_next = 0;
            for (int32_t i = 0; i < n_level; i++) {
                if (sc_stopped_every(run, ++steps, STEPS_PER_POLL)) break;
                SC_PREFETCH(lists.start + level[SC_MIN(i + 24, n_level - 1)]);
                SC_PREFETCH(lists.to + lists.start[level[SC_MIN(i + 16, n_level - 1)]]);
                const int64_t *soon = lists.start + level[SC_MIN(i + 8, n_level - 1)];
                for (int64_t k = soon[0]; k < SC_MIN(soon[1], soon[0] + EDGES_AHEAD); k++)
                    SC_PREFETCH_WRITE(marks + lists.to[k]);
                for (int64_t k = lists.start[level[i]]; k < lists.start[level[i] + 1]; k++) {
                    int32_t v = lists.to[k];
                    uint64_t news = arrived[i] & ~marks[v].seen;
                    if (!news) continue;
                    if (!marks[v].fresh) next[n_next++] = v;
                    marks[v].seen |= news, marks[v].fresh |= news;
                }
            }
        }
    }
    free(marks), free(level), free(next), free(arrived), free(lists.start), free(lists.to);
}

/* For k = 0, 1, 2 and so on, removes vertices of degree k until none is left. A degree never falls
 * below the current k, so it ends as the core number. A vertex stays in `left` for as many rounds
 * as its core number, which makes the time linear in the edges. */
void sc_core_numbers(sc_run *run, sc_edge_list graph, int32_t *core) {
    int32_t *left = sc_alloc(run, graph.n_vertices, sizeof *left);
    int32_t *queue = sc_alloc(run, graph.n_vertices, sizeof *queue);
    neighbours lists = neighbours_of(run, graph);
    int32_t n_left = sc_outcome(run) ? 0 : graph.n_vertices;
    for (int32_t v = 0; v < n_left; v++)
        left[v] = v, core[v] = (int32_t)(lists.start[v + 1] - lists.start[v]);
    for (int32_t k = 0; n_left && !sc_stopped(run); k++) {
        int32_t n_queued = 0, n_kept = 0;
        for (int32_t i = 0; i < n_left; i++) {
            int32_t v = left[i];
            if (core[v] == k) queue[n_queued++] = v;
            if (core[v] > k) left[n_kept++] = v;
        }
        n_left = n_kept;
        for (int32_t i = 0; i < n_queued && !sc_stopped_every(run, i + 1, STEPS_PER_POLL); i++)
            for (int64_t j = lists.start[queue[i]]; j < lists.start[queue[i] + 1]; j++) {
                int32_t v = lists.to[j];
                if (core[v] > k && --core[v] == k) queue[n_queued++] = v;
            }
    }
    free(left), free(queue), free(lists.start), free(lists.to);
}
