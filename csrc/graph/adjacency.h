/* Adjacency lists ordered by degree, and a parallel loop over their vertices.
 *
 * The vertices are renumbered in order of increasing degree, and each list of neighbours is sorted.
 * For this order, edges between the same two vertices count separately, whereas sc_degree counts
 * each neighbour once. "Lower" and "higher" refer to this numbering, here and in all of motifs/. An
 * "entry" is one item of one list, so every edge has two entries, one at each end. Arrays of values
 * for the edges are indexed by entry.
 *
 * The order keeps subgraph counting fast in graphs with hubs. In a graph with m edges, a vertex
 * has at most sqrt(2m) higher neighbours, and scanning the list of the lower end of every edge
 * takes O(m^1.5) steps in all (Chiba and Nishizeki, "Arboricity and subgraph listing
 * algorithms", SIAM J. Comput. 14, 210, 1985).
 *
 * Building the lists takes O(n + m) time and memory for n vertices, on one thread. It assumes
 * that the edges have no loops and that their ends are in [0, n). */
#ifndef SC_GRAPH_ADJACENCY_H
#define SC_GRAPH_ADJACENCY_H

#include "base/algorithms.h"
#include "base/run.h"

/* The edges between a vertex and one neighbour. Each of up to 16 layers has two bits: SC_OUT for
 * an arc to the neighbour, and SC_IN for an arc from it. An undirected edge sets both. */
typedef uint32_t sc_link;
enum { SC_OUT = 1, SC_IN = 2, SC_BOTH = 3 };

typedef struct {
    int32_t n, max_degree;
    int32_t max_higher; /* The largest number of higher neighbours of any vertex. */
    bool oriented;      /* Whether it was built by sc_oriented_adjacency_of. */
    bool slow_visits;   /* The caller sets it to make sc_visit_vertices use small tasks. */
    int32_t *vertex;    /* vertex[v] is the number that v had in the caller's edges. */
    int64_t *start;     /* The entries of v are [start[v], start[v + 1]). */
    int64_t *higher;    /* Those of its higher neighbours are [higher[v], start[v + 1]). */
    int32_t *to;        /* Each entry's neighbour. */
    sc_link *link;      /* Each entry's link; NULL if undirected and without layers. */
    int64_t *done;      /* The caller may point it at a counter of steps, to show progress. */
} sc_adjacency;

/* Builds the lists from m edges, given as 2m vertices. Edges between the same two vertices are
 * merged into one link. `layers` has a number below 16 for each edge, or is NULL. The result keeps
 * no pointer to the input. The caller must pass it to sc_adjacency_free, even if the run has failed
 * (base/run.h defines a run). */
sc_adjacency sc_adjacency_of(sc_run *run, int32_t n, const int32_t *edges, int64_t m, bool directed,
                             const uint8_t *layers);

/* Builds a cheaper structure, which is enough for finding triangles. Each edge is listed only at
 * its lower end, and the lists are not sorted. The entries of v are [higher[v], higher[v + 1]),
 * and `start` serves only to give the degrees. Assumes undirected edges without repeats. */
sc_adjacency sc_oriented_adjacency_of(sc_run *run, int32_t n, const int32_t *edges, int64_t m);
/* In an oriented adjacency, this many zeros follow the last entry, so that loops can read ahead. */
enum { SC_PADDING = 32 };

void sc_adjacency_free(sc_adjacency *graph);

SC_INLINE int32_t sc_degree(const sc_adjacency *graph, int32_t v) {
    return (int32_t)(graph->start[v + 1] - graph->start[v]);
}

enum {
    SC_CACHED_VERTICES = 1 << 18, /* Up to here, four bytes a vertex fit in a 1 MB cache. */
    SC_ENTRIES_AHEAD = 32,        /* How many entries early a neighbour's data is prefetched. */
    SC_WORK_PER_POLL = 1 << 18,   /* Elementary steps between two checks for Ctrl-C. */
};

/* Whether arrays indexed by vertex are so large that prefetching from them saves time. */
SC_INLINE bool sc_outgrows_cache(const sc_adjacency *graph) {
    return graph->n > SC_CACHED_VERTICES;
}

/* The neighbour at entry k, or vertex 0 if k is past the last entry. It is meant for
 * prefetching. */
SC_INLINE int32_t sc_neighbour_at(const sc_adjacency *graph, int64_t k) {
    return k < graph->start[graph->n] ? graph->to[k] : 0;
}

/* Prefetches for a loop that goes through the entries k in order, and reads the list of each
 * neighbour v from the entry from[v] on. It first fetches from[v], and later the list itself. */
SC_INLINE void sc_prefetch_lists(const sc_adjacency *graph, int64_t k, const int64_t *from) {
    if (k + SC_ENTRIES_AHEAD >= graph->start[graph->n]) return;
    SC_PREFETCH(from + graph->to[k + SC_ENTRIES_AHEAD]);
    SC_PREFETCH(graph->to + from[graph->to[k + SC_ENTRIES_AHEAD / 2]]);
}

/* The same link, seen from its other end. */
SC_INLINE sc_link sc_reversed(sc_link link) {
    return (link & 0x55555555u) << 1 | (link >> 1 & 0x55555555u);
}

/* Returns the first index in [low, high) at which a sorted list is at least `value`, or `high`
 * if there is none. */
SC_INLINE int64_t sc_lower_bound(const int32_t *list, int64_t low, int64_t high, int32_t value) {
    if (low == high) return high;
    low += SC_LAST_WHERE(i, high - low, list[low + i] < value);
    return low + (list[low] < value);
}

/* The entry of v in the list of u. The two must be joined. */
SC_INLINE int64_t sc_edge_entry(const sc_adjacency *g, int32_t u, int32_t v) {
    return v > u ? sc_lower_bound(g->to, g->higher[u], g->start[u + 1], v)
                 : sc_lower_bound(g->to, g->start[u], g->higher[u], v);
}

/* The largest number of scratch arrays that one loop can ask for. */
enum { SC_SCRATCHES = 10 };

/* The private state of one thread in sc_visit_vertices. */
typedef struct {
    sc_run *run;
    int index; /* From 0 to sc_visit_workers() - 1. */
    bool stopped;
    int64_t work;  /* Steps since the last check for Ctrl-C. */
    int64_t *done; /* The graph's counter, to which they are then added; or NULL. */
    void *scratch[SC_SCRATCHES];
} sc_worker;

/* Records about `work` elementary steps, and now and then checks whether the run has stopped. If
 * it returns true, the visit should return at once. It need not clean its scratch arrays,
 * because this worker makes no further visit. */
SC_INLINE bool sc_note_work(sc_worker *worker, int64_t work) {
    if ((worker->work += work) > SC_WORK_PER_POLL) {
        if (worker->done) SC_ATOMIC_ADD(worker->done, worker->work);
        worker->work = 0;
        worker->stopped = sc_stopped(worker->run);
    }
    return worker->stopped;
}

/* Calls `visit` once for every vertex, in parallel and in no fixed order. One such call is a
 * "visit". Each worker's scratch[i] has bytes[i] bytes, or is NULL if that is 0. These arrays start
 * as zeros, keep their contents from one visit to the next, and are freed when the loop ends. Only
 * the pages that a worker touches take memory. `bytes` is NULL if no array is needed. */
typedef void (*sc_visit)(void *context, int32_t v, sc_worker *worker);
void sc_visit_vertices(sc_run *run, const sc_adjacency *graph, const size_t bytes[SC_SCRATCHES],
                       sc_visit visit, void *context);
/* The number of threads that sc_visit_vertices uses. Small graphs get only one. */
int sc_visit_workers(const sc_run *run, const sc_adjacency *graph);

#endif
