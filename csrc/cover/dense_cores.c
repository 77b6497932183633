#include "cover/dense_cores.h"

#include <math.h>
#include <string.h>

#include "base/bitset.h"
#include "base/random.h"

/* A round takes the best of TRIES copies, and the kernel stops after PATIENCE rounds in a row that
 * find none. Higher values find larger copies and take longer. Both are judgement. */
enum { TRIES = 64, PATIENCE = 4 };

typedef struct {
    const sc_dense_task *task;
    sc_rng rng;
    uint64_t *fitting[2], *inside[2]; /* The vertices that could join each side, and its members. */
    double worth;                     /* The nats that an open link costs as single edges. */
    int64_t work;
} greedy;

/* Adds a vertex to a side, and returns the open links that it brings. */
SC_INLINE int join(greedy *g, sc_dense_copy *copy, int side, int v) {
    const sc_dense_task *t = g->task;
    const int other = t->sides - 1 - side;
    const int64_t row = (int64_t)v * t->words;
    copy->members[side][copy->sizes[side]++] = v;
    for (int i = 0; i < t->words; i++) g->fitting[other][i] &= t->links[side][row + i];
    sc_clear_bit(g->fitting[side], v), sc_set_bit(g->inside[side], v);
    return (int)sc_in_both(t->open[side] + row, g->inside[other], t->words);
}

/* Returns the vertex for a side that brings most open links and leaves most vertices that could
 * join later, or -1 if no vertex fits. */
SC_INLINE int most_promising(greedy *g, int side) {
    const sc_dense_task *t = g->task;
    const int other = t->sides - 1 - side, words = t->words;
    int best = -1;
    double most = -1;
    for (int i = 0; i < words; i++)
        SC_EACH_BIT(bit, g->fitting[side][i]) {
            const int64_t row = (int64_t)(64 * i + bit) * words;
            double score = sc_uniform(&g->rng) +
                           (int)sc_in_both(t->links[side] + row, g->fitting[other], words) +
                           (int)sc_in_both(t->open[side] + row, g->fitting[other], words) +
                           (int)sc_in_both(t->open[side] + row, g->inside[other], words);
            if (score > most) best = 64 * i + bit, most = score;
            g->work += 4 + 2 * words;
        }
    return best;
}

/* Grows a copy from a random open link, and returns the nats that it saves at its best size. */
SC_COUNTS_BITS static double grow(greedy *g, sc_dense_copy *copy) {
    const sc_dense_task *t = g->task;
    const int n = t->n_vertices, last = t->sides - 1;
    int tail, head;
    do {
        tail = (int)sc_below(&g->rng, (uint64_t)n), head = (int)sc_below(&g->rng, (uint64_t)n);
        g->work += 5;
    } while (!sc_has_bit(t->open[0] + (int64_t)tail * t->words, head));
    for (int side = 0; side < 2; side++) {
        memset(g->fitting[side], 0xff, sizeof(uint64_t) * t->words);
        memset(g->inside[side], 0, sizeof(uint64_t) * t->words);
        copy->sizes[side] = 0;
    }
    join(g, copy, 0, tail);
    double saving = join(g, copy, last, head) * g->worth - 2 * log(n), most = 0;
    int32_t sizes[2] = {0};
    for (int order = 2; order < t->max_order; order++) {
        int side = last && copy->sizes[1] < copy->sizes[0], v = most_promising(g, side);
        if (v < 0 && last) v = most_promising(g, side = !side);
        if (v < 0) break;
        saving += join(g, copy, side, v) * g->worth;
        saving -= log((double)(n - order) / copy->sizes[side]);
        if (saving > most) most = saving, memcpy(sizes, copy->sizes, sizeof sizes);
        g->work += 30;
    }
    memcpy(copy->sizes, sizes, sizeof sizes);
    return most;
}

/* Marks the links of a copy as covered, and returns how many bits of `open[0]` that clears. */
static int64_t take(const sc_dense_task *t, const sc_dense_copy *copy) {
    const int last = t->sides - 1;
    int64_t closed = 0;
    for (int i = 0; i < copy->sizes[0]; i++)
        for (int j = 0; j < copy->sizes[last]; j++) {
            const int u = copy->members[0][i], v = copy->members[last][j];
            uint64_t *heads = t->open[0] + (int64_t)u * t->words;
            closed += sc_has_bit(heads, v) * (1 + (t->open[0] == t->open[1]));
            sc_clear_bit(heads, v), sc_clear_bit(t->open[1] + (int64_t)v * t->words, u);
        }
    return closed;
}

sc_list sc_dense_cover(sc_run *run, const sc_dense_task *task) {
    const int64_t n = task->n_vertices, words = task->words;
    sc_list copies = {0};
    uint64_t *sets = sc_alloc(run, 4 * words, sizeof *sets);
    if (!sets) return copies;
    greedy g = {
        task, sc_stream(task->seed, 0), {sets, sets + words}, {sets + 2 * words, sets + 3 * words}};
    int64_t open = 0;
    for (int64_t i = 0; i < n * words; i++) open += sc_size(task->open[0][i]);
    for (int failures = 0; open && failures < PATIENCE && g.work < task->work;) {
        g.worth = task->edges_per_link * log((double)(n * (n - 1)) / (double)open);
        sc_dense_copy best, copy;
        double most = 0;
        for (int i = 0; i < TRIES && !sc_stopped(run); i++) {
            const double saving = grow(&g, &copy);
            if (saving > most) best = copy, most = saving;
        }
        sc_dense_copy *item = most > 0 ? sc_append(run, &copies, sizeof best) : NULL;
        if (item) *item = best, open -= take(task, item);
        failures = item ? 0 : failures + 1;
    }
    free(sets);
    return copies;
}
