/* The state of a walk (see motifs/walk/connected_sets.h), and the moves that change it. Only
 * connected_sets.c and last_vertices.c use it. */
#ifndef SC_MOTIFS_WALK_WALKER_H
#define SC_MOTIFS_WALK_WALKER_H

#include <string.h>

#include "motifs/walk/pages.h"

/* These constants affect only the speed. */
enum {
    STEPS_PER_CANDIDATE = 8, /* Apart from reading its neighbours. */
    STEPS_PER_PLACING = 40,
    BATCH = 256, /* Codes are hashed in batches, so that their cells can be prefetched. */
};

/* In the state of a vertex: it is placed, or has had its turn. The lower bits are its type. */
#define BARRED (UINT64_C(1) << 63)

/* The candidates of one type. */
typedef struct {
    uint64_t type;
    int32_t count, cell;
    int32_t first;   /* The index of one of them; `next_alike` leads to the others. */
    int32_t waiting; /* How many have yet to take their turn, in sc_add_three. */
} group;

/* One thread's walk. */
typedef struct {
    SC_OWN_CACHE_LINE sc_worker worker;
    sc_tally tally;
    uint64_t *state;
    int32_t root, placed[SC_MAX_CODED]; /* `placed` is in the caller's numbering. */
    int32_t *candidates;                /* A list of `room` places for each depth. */
    sc_cell *batch;                     /* Counts that have yet to be added to the hash table. */
    int64_t n_batched;
    group *groups;
    int32_t n_groups, *group_at, *next_alike; /* `group_at` hashes indices, counted from 1. */
    uint64_t **pages;                         /* NULL if the codes are counted in the hash table. */
    sc_uint128 total; /* No count is larger than the sum of this over the threads. */
} walker;

typedef struct {
    sc_census *census;
    const sc_adjacency *graph;
    const int32_t *colours;
    sc_link *link; /* Each entry's link, as codes have it. */
    int last_depth, link_bits, type_bits, table_bits;
    uint64_t type_links; /* The bits of a type that hold links. */
    int64_t room, n_tasks;
    sc_page_layout layout;
    int n_walkers;
    walker *walkers;
} walk;

/* Places v after `depth` others, and writes its links into its neighbours' types. The candidates
 * of the next depth are the n that are given, and then the neighbours that are new. Returns their
 * number. */
SC_INLINE int32_t place(const walk *s, walker *w, int depth, int32_t v, const int32_t *kept,
                        int32_t n) {
    const sc_adjacency *g = s->graph;
    const int shift = (s->last_depth - 1 - depth) * s->link_bits;
    int32_t *next = w->candidates + (depth + 1) * s->room;
    if (n) memcpy(next, kept, (size_t)n * sizeof *next);
    w->placed[depth] = g->vertex[v];
    for (int64_t k = g->start[v]; k < g->start[v + 1] && g->to[k] < w->root; k++) {
        uint64_t *state = w->state + (next[n] = g->to[k]);
        n += !(*state & (BARRED | s->type_links));
        *state |= (uint64_t)s->link[k] << shift;
    }
    return n;
}

SC_INLINE void take_back(const walk *s, walker *w, int depth, int32_t v) {
    const sc_adjacency *g = s->graph;
    const int shift = (s->last_depth - 1 - depth) * s->link_bits;
    for (int64_t k = g->start[v]; k < g->start[v + 1] && g->to[k] < w->root; k++)
        w->state[g->to[k]] ^= (uint64_t)s->link[k] << shift;
}

SC_INLINE void set_barred(walker *w, const int32_t *vertices, int32_t n, bool barred) {
    for (int32_t i = 0; i < n; i++)
        w->state[vertices[i]] = (w->state[vertices[i]] & ~BARRED) | (barred ? BARRED : 0);
}

/* The code of the placed vertices with the candidate v after them. */
SC_INLINE sc_code extended(const walk *s, const walker *w, int depth, sc_code code, int32_t v) {
    const uint64_t block = (w->state[v] & ~BARRED) >> (s->last_depth - depth) * s->link_bits;
    return code << sc_block_bits(&s->census->format, depth) | block;
}

/* The code of the placed vertices and two more, which have these types and are not adjacent. */
SC_INLINE sc_code completed(const walk *s, sc_code code, uint64_t first, uint64_t second) {
    return ((code << s->type_bits | first) << s->type_bits | second) << s->link_bits;
}

#endif
