#include "cover/neighbours.h"

#include <string.h>

enum {
    AHEAD = 16,
    STEPS_PER_POLL = 1 << 16
}; /* AHEAD is how many steps early a loop prefetches. */

/* A stub is an index into `ends`: twice the number of an edge, plus 1 at its head. */
typedef struct {
    int32_t partner; /* The vertex at the edge's other end. */
    uint32_t index;
} stub;

/* Lists the stubs of each vertex v from next[v] on, layer by layer. */
static void list_stubs(sc_run *run, const sc_cover_task *task, int64_t *next, stub *stubs) {
    const int32_t *ends = task->ends;
    const int64_t n = 2 * (int64_t)task->n_edges;
    for (int layer = 0; layer < task->n_layers; layer++)
        for (int64_t i = 0; i < n && !sc_stopped_every(run, i + 1, STEPS_PER_POLL); i++) {
            if (sc_layer_of(task, (int32_t)(i / 2)) != layer) continue;
            if (i + 2 * AHEAD < n) {
                SC_PREFETCH_WRITE(next + ends[i + 2 * AHEAD]);
                SC_PREFETCH_WRITE(stubs + next[ends[i + AHEAD]]);
            }
            stubs[next[ends[i]]++] = (stub){ends[i ^ 1], (uint32_t)i};
        }
}

/* Goes through the vertices in order, and adds each to its partners' lists, which sorts those. */
static void transpose(sc_run *run, const sc_cover_task *task, const int64_t *start,
                      const stub *stubs, int64_t *next, sc_neighbour *neighbours) {
    const int64_t n = start[task->n_vertices];
    for (int64_t i = 0, v = 0; i < n && !sc_stopped_every(run, i + 1, STEPS_PER_POLL); i++) {
        while (start[v + 1] <= i) v++;
        if (i + 2 * AHEAD < n) {
            SC_PREFETCH_WRITE(next + stubs[i + 2 * AHEAD].partner);
            SC_PREFETCH_WRITE(neighbours + next[stubs[i + AHEAD].partner]);
        }
        const int32_t edge = (int32_t)(stubs[i].index / 2), v_is_head = stubs[i].index % 2;
        sc_neighbour entry = {(int32_t)v, {edge, edge}};
        if (task->directed) entry.edge[v_is_head] = -1;
        neighbours[next[stubs[i].partner]++] = entry;
    }
}

/* Makes one entry of the two arcs of each mutual pair, and closes the gaps. */
static void merge_mutual(sc_run *run, const sc_cover_task *task, int64_t *start,
                         sc_neighbour *neighbours) {
    int64_t kept = 0;
    for (int32_t v = 0; v < task->n_vertices && !sc_stopped_every(run, v + 1, 256); v++) {
        const int64_t first = start[v];
        start[v] = kept;
        for (int64_t k = first; k < start[v + 1]; k++) {
            const sc_neighbour entry = neighbours[k];
            sc_neighbour *last = k > first ? neighbours + kept - 1 : NULL;
            if (last && last->vertex == entry.vertex &&
                sc_layer_of(task, sc_edge_to(last)) == sc_layer_of(task, sc_edge_to(&entry)))
                last->edge[entry.edge[0] < 0] = sc_edge_to(&entry);
            else
                neighbours[kept++] = entry;
        }
    }
    start[task->n_vertices] = kept;
}

void sc_list_neighbours(sc_run *run, const sc_cover_task *task, int64_t *start,
                        sc_neighbour *neighbours) {
    const int64_t n = task->n_vertices, n_stubs = 2 * (int64_t)task->n_edges;
    int64_t *next = sc_alloc(run, n, sizeof *next);
    stub *stubs = sc_alloc(run, n_stubs, sizeof *stubs);
    for (int64_t i = 0; i < n_stubs && !sc_stopped_every(run, i + 1, STEPS_PER_POLL); i++)
        start[task->ends[i] + 1]++;
    for (int64_t v = 0; v < n; v++) start[v + 1] += start[v];
    const size_t bytes = (size_t)n * sizeof *next;
    if (!sc_outcome(run)) list_stubs(run, task, memcpy(next, start, bytes), stubs);
    if (!sc_outcome(run))
        transpose(run, task, start, stubs, memcpy(next, start, bytes), neighbours);
    if (!sc_outcome(run) && task->directed) merge_mutual(run, task, start, neighbours);
    free(next), free(stubs);
}
