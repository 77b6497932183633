/* A clique is found from its lowest vertex, in a bit matrix of the edges among that vertex's higher
 * neighbours. There is a queue for each size of clique, and a vertex waits in that of the largest
 * clique that it might still start. The queues are emptied from the largest size down. If the
 * budget of work runs out, as it may on a large dense graph, each vertex takes any cliques that it
 * finds. A large matrix is slow to build, so the cliques within it are then taken too. */
#include "cover/greedy_cliques.h"

#include <string.h>

#include "base/bitset.h"

/* These bound the time on dense graphs, at the cost of smaller cliques. The values are judgement.
 */
enum {
    /* A clique's next vertex is the best of about this many candidates. */
    MOST_COMPARED = 64,
    /* A vertex moves to a lower queue once the cliques that were too small total this many
       vertices. */
    MOST_MISSED = 1024,
    /* A matrix with this many members is large. */
    LARGE_MATRIX = 128,
    /* The budget, in operations on words, is the first number plus the second for each edge. */
    BASE_WORK = 300000000,
    WORK_PER_EDGE = 200
};

typedef struct {
    sc_run *run;
    const int64_t *start;
    const int32_t *later;
    uint8_t *taken;
    int32_t max_order;
    int64_t work_left;
    int32_t *index_of; /* For each vertex, 1 + its place among `members`, or 0. */
    int32_t *members, *clique, n_members, words;
    uint64_t *matrix, *unused, *candidates;
    sc_list found;
} packing;

SC_INLINE uint64_t *row(const packing *p, int32_t i) { return p->matrix + (int64_t)i * p->words; }

/* Builds the matrix for v. Its members are the higher neighbours whose edges to v are not taken. */
static void load(packing *p, int32_t v) {
    p->n_members = 0;
    for (int64_t e = p->start[v]; e < p->start[v + 1]; e++)
        if (!p->taken[e]) {
            p->members[p->n_members++] = p->later[e];
            p->index_of[p->later[e]] = p->n_members;
        }
    p->words = SC_CEIL_DIV(p->n_members, 64);
    memset(p->matrix, 0, sizeof(uint64_t) * p->words * p->n_members);
    memset(p->unused, 0, sizeof(uint64_t) * p->words);
    for (int32_t i = 0; i < p->n_members; i++) {
        const int32_t u = p->members[i], last = p->members[p->n_members - 1];
        sc_set_bit(p->unused, i);
        for (int64_t e = p->start[u]; e < p->start[u + 1] && p->later[e] <= last; e++) {
            const int32_t j = p->index_of[p->later[e]] * !p->taken[e] - 1;
            if (j >= 0) sc_set_bit(row(p, i), j), sc_set_bit(row(p, j), i);
            p->work_left--;
        }
    }
}

/* Sets `taken` for those edges of member i that cliques have removed from the matrix. */
static void store_row(packing *p, int32_t i) {
    for (int64_t e = p->start[p->members[i]]; e < p->start[p->members[i] + 1]; e++) {
        const int32_t j = p->index_of[p->later[e]] - 1;
        p->taken[e] |= (j >= 0) & !sc_has_bit(row(p, i), SC_MAX(j, 0));
    }
}

/* Compares the first candidates, and returns the one that is joined to most others, or -1. */
SC_INLINE int32_t best_candidate(packing *p) {
    int32_t best = -1, most = -1, compared = 0;
    for (int32_t w = 0; w < p->words && compared < MOST_COMPARED; w++)
        SC_EACH_BIT(bit, p->candidates[w]) {
            if (p->work_left < 0) return 64 * w + bit;
            const uint64_t *links = row(p, 64 * w + bit);
            const int32_t count = (int32_t)sc_in_both(links, p->candidates, p->words);
            if (count > most) most = count, best = 64 * w + bit;
            compared++, p->work_left -= p->words;
        }
    return best;
}

/* Grows a clique of unused members from `first`, and returns how many it holds. */
SC_COUNTS_BITS static int32_t grow(packing *p, int32_t first) {
    int32_t size = 0;
    memcpy(p->candidates, p->unused, sizeof(uint64_t) * p->words);
    for (int32_t i = first; i >= 0 && size < p->max_order - 1; i = best_candidate(p)) {
        p->clique[size++] = i;
        for (int32_t w = 0; w < p->words; w++) p->candidates[w] &= row(p, i)[w];
    }
    return size;
}

static void record(packing *p, int32_t value) {
    int32_t *item = sc_append(p->run, &p->found, sizeof value);
    if (item) *item = value;
}

/* Takes the cliques of at least `order` vertices that consist of v and unused members. Returns the
 * size of the largest smaller clique that it saw. */
static int32_t take_loaded(packing *p, int32_t v, int32_t order) {
    int32_t next = 0;
    for (int32_t i = 0, misses = 0; i < p->n_members && !sc_stopped_every(p->run, i + 1, 64); i++) {
        if (!sc_has_bit(p->unused, i)) continue;
        int32_t size = grow(p, i);
        if (size + 1 < (p->work_left < 0 ? 3 : order)) {
            next = SC_MAX(next, size + 1);
            if ((misses += size) < MOST_MISSED || p->work_left < 0) continue;
            next = SC_MAX(next, 3);
            break;
        }
        record(p, size + 1), record(p, v);
        for (int32_t a = 0; a < size; a++) {
            record(p, p->members[p->clique[a]]);
            sc_clear_bit(p->unused, p->clique[a]);
            for (int32_t b = 0; b < size; b++) sc_clear_bit(row(p, p->clique[a]), p->clique[b]);
        }
    }
    return next;
}

/* Takes any cliques among the members. */
static void take_within(packing *p) {
    for (int32_t i = 0; i < p->n_members && !sc_stopped(p->run); i++) {
        memcpy(p->unused, row(p, i), sizeof(uint64_t) * p->words);
        take_loaded(p, p->members[i], 3);
        for (int32_t w = 0; w < p->words; w++)
            SC_EACH_BIT(bit, row(p, i)[w] & ~p->unused[w])
                sc_clear_bit(row(p, 64 * w + (int32_t)bit), i);
        memcpy(row(p, i), p->unused, sizeof(uint64_t) * p->words);
    }
}

/* As take_loaded, among all the higher neighbours of v. */
static int32_t take_cliques(packing *p, int32_t v, int32_t order) {
    load(p, v);
    const int32_t next = take_loaded(p, v, order);
    const bool within = p->work_left < 0 && p->n_members >= LARGE_MATRIX;
    for (int64_t e = p->start[v]; e < p->start[v + 1]; e++) {
        const int32_t i = p->index_of[p->later[e]] - 1;
        if (i < 0 || sc_has_bit(p->unused, i)) continue;
        p->taken[e] = 1;
        if (!within) store_row(p, i);
    }
    if (within) take_within(p);
    for (int32_t i = 0; within && i < p->n_members; i++) store_row(p, i);
    for (int32_t i = 0; i < p->n_members; i++) p->index_of[p->members[i]] = 0;
    return next;
}

sc_list sc_clique_cover(sc_run *run, int32_t n_vertices, const int64_t *start, const int32_t *later,
                        int32_t max_order, uint8_t *taken) {
    int64_t widest = 0;
    for (int32_t v = 0; v < n_vertices; v++) widest = SC_MAX(widest, start[v + 1] - start[v]);
    int64_t words = SC_CEIL_DIV(widest, 64);
    packing p = {run,
                 start,
                 later,
                 taken,
                 max_order,
                 .work_left = BASE_WORK + WORK_PER_EDGE * start[n_vertices],
                 .index_of = sc_zeros(run, n_vertices, sizeof(int32_t)),
                 .members = sc_alloc(run, widest, sizeof(int32_t)),
                 .clique = sc_alloc(run, widest, sizeof(int32_t)),
                 .matrix = sc_alloc(run, widest * words, sizeof(uint64_t)),
                 .unused = sc_alloc(run, words, sizeof(uint64_t)),
                 .candidates = sc_alloc(run, words, sizeof(uint64_t))};
    /* The queues are linked lists of 1 + a vertex. */
    int32_t *head = sc_zeros(run, widest + 2, sizeof(int32_t));
    int32_t *behind = sc_alloc(run, n_vertices, sizeof(int32_t));
    for (int32_t v = n_vertices - 1; v >= 0 && !sc_outcome(run); v--) {
        int64_t order = SC_MIN(start[v + 1] - start[v] + 1, max_order);
        behind[v] = head[order], head[order] = v + 1;
    }
    for (int32_t order = (int32_t)widest + 1; order >= 3; order--)
        while (!sc_stopped(run) && head[order]) {
            int32_t v = head[order] - 1, next = take_cliques(&p, v, order);
            head[order] = behind[v];
            behind[v] = head[next], head[next] = v + 1;
        }
    free(p.index_of), free(p.members), free(p.clique), free(p.matrix), free(p.unused);
    free(p.candidates), free(head), free(behind);
    return p.found;
}
