#include "motifs/census/cliques.h"

#include <string.h>

#include "graph/neighbourhood.h"
#include "motifs/census/dense_cliques.h"
#include "motifs/census/directed.h"
#include "motifs/census/terms.h"

/* A worker's scratch arrays. A clique is the visited vertex s and some of its higher neighbours:
 * the first of them is i, the second is j, and then comes a third. */
enum {
    THIRDS = SC_NEAR_SCRATCHES, /* The list that thirds_of makes. */
    COMMON,                     /* The set of common neighbours of i and j. */
    SUMS,                       /* A `sums` for each vertex of the neighbourhood. */
    DENSE,                      /* For sc_dense_cliques. */
};

typedef struct {
    sc_counters *counters;
    int order;
    const uint32_t *triangles;
    const int16_t (*column)[4];
} cliques;

/* Lists the common neighbours of i and j that are above j, and returns their number. */
SC_INLINE int32_t thirds_of(sc_neighbourhood near, int64_t i, int64_t j, sc_worker *worker) {
    uint64_t *common = worker->scratch[COMMON];
    for (int64_t w = 0; w < near.words; w++)
        common[w] = near.matrix[i * near.words + w] & near.matrix[j * near.words + w];
    return sc_list_members(common, near.words, j, worker->scratch[THIRDS]);
}

/* Sums over the cliques that contain s and one given higher neighbour of s. `fours` is twice the
 * number of 4-cliques, and `fives` is three times that of 5-cliques. `degrees` adds up, over the
 * 4-cliques, the degrees of their other two vertices. */
typedef struct {
    uint64_t fours, fives;
    sc_count degrees;
} sums;

/* Fills the scratch array SUMS, by going through the edges i-j of the neighbourhood. */
SC_INLINE void find_cliques(const sc_adjacency *g, sc_neighbourhood near, int order,
                            sc_worker *worker) {
    int32_t *seconds = worker->scratch[SC_HITS], *thirds = worker->scratch[THIRDS];
    sums *sum = worker->scratch[SUMS];
    int64_t words = near.words;
    for (int64_t i = 0; i < near.size && !sc_note_work(worker, near.size * words); i++) {
        const uint64_t *row = near.matrix + i * words;
        for (int32_t a = 0, n = sc_list_members(row, words, i, seconds); a < n; a++) {
            int32_t j = seconds[a];
            uint64_t fours = sc_in_both(row, near.matrix + j * words, words), fives = 0;
            sum[i].fours += fours;
            sum[j].fours += fours;
            if (order < 5 || !fours) continue;
            sum[i].degrees += fours * (uint64_t)sc_degree(g, near.vertices[j]);
            sum[j].degrees += fours * (uint64_t)sc_degree(g, near.vertices[i]);
            if (sc_note_work(worker, (int64_t)fours * words)) return;
            for (int32_t b = 0, n_thirds = thirds_of(near, i, j, worker); b < n_thirds; b++) {
                const uint64_t *third = near.matrix + thirds[b] * words;
                uint64_t count = sc_in_both(worker->scratch[COMMON], third, words);
                sum[thirds[b]].fives += count;
                fives += count;
            }
            sum[i].fives += fives;
            sum[j].fives += fives;
        }
    }
}

/* The number of triangles in a neighbourhood that is not symmetric. Each is found once, from its
 * two lowest vertices, so only the words from the higher of those on are read. */
SC_INLINE uint64_t count_triangles(sc_neighbourhood near, sc_worker *worker) {
    uint64_t count = 0;
    for (int64_t i = 0; i < near.size && !sc_note_work(worker, near.size * near.words); i++) {
        const uint64_t *row = near.matrix + i * near.words;
        for (int64_t w = near.words > 1 ? i / 64 : 0; w < near.words; w++)
            SC_EACH_BIT(bit, row[w]) {
                const uint64_t *second = near.matrix + (64 * w + (int64_t)bit) * near.words;
                count += sc_in_both(row + w, second + w, near.words - w);
            }
    }
    return count;
}

/* Adds the terms of the cliques whose lowest vertex is s. */
SC_COUNTS_BITS static void visit_cliques(void *context, int32_t s, sc_worker *worker) {
    const cliques *c = context;
    sc_counters *counters = c->counters;
    const sc_adjacency *g = counters->graph;
    int32_t in_triangles = 0;
    for (int64_t k = g->higher[s]; c->triangles && k < g->start[s + 1]; k++)
        in_triangles += c->triangles[k] != 0;
    if (c->triangles && in_triangles < 2) return;
    bool with_tips = c->triangles && counters->per_vertex;
    bool symmetric = counters->per_vertex || c->order == 5;
    /* With constant arguments, the compiler drops their tests from the inner loop. */
    sc_neighbourhood near = with_tips   ? sc_neighbourhood_of(g, s, true, c->triangles, worker)
                            : symmetric ? sc_neighbourhood_of(g, s, true, NULL, worker)
                                        : sc_neighbourhood_of(g, s, false, NULL, worker);
    if (!near.n_edges) return;
    const uint64_t *tips = worker->scratch[SC_TIPS];
    if (with_tips) sc_add_at(counters, worker, s, DIAMOND_TIP, tips[near.size]);
    sc_add_at(counters, worker, s, TRIANGLE, (sc_count)near.n_edges);
    for (int64_t i = 0; counters->per_vertex && i < near.size; i++) {
        const uint64_t *row = near.matrix + i * near.words;
        uint64_t triangles = sc_in_both(row, row, near.words);
        if (!triangles) continue;
        sc_add_at(counters, worker, near.vertices[i], TRIANGLE, triangles);
        if (with_tips) sc_add_at(counters, worker, near.vertices[i], DIAMOND_TIP, tips[i]);
    }
    if (c->order < 4 || near.n_edges < 3) return;

    if (c->order == 4 && sc_is_dense(near)) {
        sc_dense_cliques(counters, s, near, NULL, worker->scratch[DENSE], worker);
        return;
    }
    if (!symmetric) {
        const uint64_t fours = near.words == 1 ? count_triangles((near.words = 1, near), worker)
                                               : count_triangles(near, worker);
        sc_add_at(counters, worker, s, CLIQUE_4, fours);
        return;
    }
    sums *sum = memset(worker->scratch[SUMS], 0, (size_t)near.size * sizeof *sum);
    /* With a constant number of words, the compiler drops the loops over them. */
    if (near.words == 1)
        find_cliques(g, (near.words = 1, near), c->order, worker);
    else if (near.words == 2)
        find_cliques(g, (near.words = 2, near), c->order, worker);
    else
        find_cliques(g, near, c->order, worker);

    sc_count all_fours = 0, all_fives = 0, all_degrees = 0;
    for (int64_t i = 0; i < near.size; i++) {
        int32_t v = near.vertices[i];
        sc_count fours = sum[i].fours / 2;
        if (!fours) continue;
        all_fours += fours;
        sc_add_at(counters, worker, v, CLIQUE_4, fours);
        if (c->order < 5) continue;
        all_fives += sum[i].fives / 3;
        all_degrees += fours * (uint64_t)sc_degree(g, v);
        sum[i].degrees += fours * (uint64_t)sc_degree(g, s);
        sc_add_at(counters, worker, v, CLIQUE_5, sum[i].fives / 3);
        sc_add_at(counters, worker, v, LOLLIPOP_SIDE, sum[i].degrees);
    }
    sc_add_at(counters, worker, s, CLIQUE_4, all_fours / 3);
    if (c->order < 5) return;
    sc_add_at(counters, worker, s, CLIQUE_5, all_fives / 4);
    sc_add_at(counters, worker, s, LOLLIPOP_SIDE, all_degrees);
}

/* Adds the directed 4-cliques whose lowest vertex is s. */
static void visit_directed(void *context, int32_t s, sc_worker *worker) {
    const cliques *c = context;
    sc_counters *counters = c->counters;
    const sc_adjacency *g = counters->graph;
    if (g->start[s + 1] - g->higher[s] < 3) return;
    sc_neighbourhood near = sc_neighbourhood_of(g, s, false, NULL, worker);
    if (sc_is_dense(near)) {
        sc_dense_cliques(counters, s, near, c->column, worker->scratch[DENSE], worker);
        return;
    }
    const sc_link *from_s = g->link + g->higher[s];
    int32_t *seconds = worker->scratch[SC_HITS], *thirds = worker->scratch[THIRDS];
    for (int64_t i = 0; near.n_edges >= 3 && i < near.size; i++) {
        int32_t n = sc_list_members(near.matrix + i * near.words, near.words, i, seconds);
        for (int32_t a = 0; a < n; a++) {
            int32_t j = seconds[a], n_thirds = thirds_of(near, i, j, worker);
            if (sc_note_work(worker, n_thirds + near.words)) return;
            const uint8_t *from_i = near.links + i * near.size,
                          *from_j = near.links + j * near.size;
            unsigned base =
                sc_dyad(0, 1, from_s[i]) | sc_dyad(0, 2, from_s[j]) | sc_dyad(1, 2, from_i[j]);
            for (int32_t b = 0; b < n_thirds; b++) {
                int32_t l = thirds[b];
                const int16_t *column =
                    c->column[base | sc_dyad(0, 3, from_s[l]) | sc_dyad(1, 3, from_i[l]) |
                              sc_dyad(2, 3, from_j[l])];
                sc_add_at(counters, worker, s, column[0], 1);
                if (!counters->per_vertex) continue;
                sc_add_at(counters, worker, near.vertices[i], column[1], 1);
                sc_add_at(counters, worker, near.vertices[j], column[2], 1);
                sc_add_at(counters, worker, near.vertices[l], column[3], 1);
            }
        }
    }
}

static void run_visits(cliques c, sc_visit visit) {
    const sc_adjacency *g = c.counters->graph;
    size_t size = (size_t)g->max_higher, words = (size_t)sc_words(g->max_higher);
    size_t bytes[SC_SCRATCHES] = {
        [THIRDS] = size * sizeof(int32_t),
        [COMMON] = words * sizeof(uint64_t),
        [SUMS] = size * sizeof(sums),
        [DENSE] = c.order == 4 ? sc_dense_cliques_bytes(c.counters, c.column) : 0,
    };
    sc_neighbourhood_bytes(g, c.column, bytes);
    sc_visit_vertices(c.counters->run, g, bytes, visit, &c);
}

void sc_clique_terms(sc_counters *counters, int order, const uint32_t *triangles) {
    run_visits((cliques){counters, order, triangles, NULL}, visit_cliques);
}

void sc_directed_cliques(sc_counters *counters, const int16_t (*column)[4]) {
    run_visits((cliques){counters, 4, NULL, column}, visit_directed);
}
