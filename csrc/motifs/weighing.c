#include "motifs/weighing.h"

enum { AHEAD = 16 }; /* How many edges early a loop prefetches. */

void sc_place_weights(sc_run *run, const sc_adjacency *g, const int32_t *edges, int64_t m,
                      const uint8_t *layers, const double *weights, sc_weights table) {
    int32_t *rank = sc_alloc(run, g->n, sizeof *rank);
    int64_t *next = sc_alloc(run, g->n, sizeof *next);
    const int directed = table.directed;
    for (int32_t v = 0; v < g->n && !sc_outcome(run); v++)
        rank[g->vertex[v]] = v, next[v] = g->start[v];
    /* An edge is first placed at its lower end, whose list of higher neighbours is short. */
    for (int64_t i = 0; i < m && !sc_failed_or_stopped(run, i + 1, SC_WORK_PER_POLL); i++) {
        if (i + 2 * AHEAD < m) {
            const int32_t *soon = edges + 2 * (i + AHEAD), *later = soon + 2 * AHEAD;
            const int64_t k = g->higher[SC_MIN(rank[soon[0]], rank[soon[1]])];
            SC_PREFETCH(g->higher + SC_MIN(rank[later[0]], rank[later[1]]));
            SC_PREFETCH(g->to + k), SC_PREFETCH_WRITE(table.values + k * table.width);
        }
        const int32_t u = rank[edges[2 * i]], v = rank[edges[2 * i + 1]];
        const int column = (layers ? layers[i] << directed : 0) + (directed && u > v);
        table.values[sc_edge_entry(g, SC_MIN(u, v), SC_MAX(u, v)) * table.width + column] +=
            weights[i];
    }
    for (int32_t v = 0; v < g->n && !sc_failed_or_stopped(run, v + 1, 1024); v++)
        for (int64_t k = g->higher[v]; k < g->start[v + 1]; k++) {
            double *mirror = table.values + next[g->to[k]]++ * table.width;
            for (int c = 0; c < table.width; c++)
                mirror[c ^ directed] = table.values[k * table.width + c];
        }
    free(rank);
    free(next);
}

typedef struct {
    const sc_adjacency *graph;
    const sc_pattern *pattern;
    sc_weights weights;
    double *sums; /* One for each first vertex, to which a single worker adds in a fixed order. */
} weighing;

/* The product of the weights at entry k, over the edges that a link of the atom has. */
SC_INLINE double weight_at(sc_weights weights, int64_t k, sc_link link) {
    const double *row = weights.values + k * weights.width;
    if (weights.width == 1) return *row;
    double product = 1;
    for (link &= weights.directed ? ~0u : 0x55555555u; link; link &= link - 1)
        product *= row[sc_trailing_zeros(link) >> !weights.directed];
    return product;
}

/* Multiplies the product of each of n sorted neighbours of u by the weights of its link to u. */
SC_INLINE void multiply(const weighing *w, int32_t u, sc_link link, const int32_t *neighbours,
                        int32_t n, double *products) {
    const sc_adjacency *g = w->graph;
    const int64_t end = g->start[u + 1];
    int64_t k = sc_edge_entry(g, u, neighbours[0]);
    const bool long_list = end - k > SC_BISECTION_RATIO * (int64_t)n;
    for (int32_t i = 0; i < n; i++, k++) {
        if (long_list && i) k = sc_lower_bound(g->to, k, end, neighbours[i]);
        while (g->to[k] < neighbours[i]) k++;
        products[i] *= weight_at(w->weights, k, link);
    }
}

/* The sum, over all subsets of `size` of the n values, of their product. */
SC_INLINE double sum_over_subsets(const double *values, int32_t n, int32_t size) {
    double sum = 0;
    if (size == 1) {
        for (int32_t i = 0; i < n; i++) sum += values[i];
        return sum;
    }
    double sums[size + 1]; /* Over the subsets of each size, among the values so far. */
    for (int32_t j = 0; j <= size; j++) sums[j] = !j;
    for (int32_t i = 0; i < n; i++)
        for (int32_t j = size; j > 0; j--) sums[j] += sums[j - 1] * values[i];
    return sums[size];
}

static void weigh_found(void *context, const int32_t *placed, const int32_t *candidates, int32_t n,
                        const sc_worker *worker) {
    const weighing *w = context;
    const sc_pattern *p = w->pattern;
    const int32_t fixed = p->order - p->n_bulk;
    double shared = 1, *products = worker->scratch[SC_REPORT_SCRATCH];
    for (int32_t i = 0; i < n; i++) products[i] = 1;
    for (int32_t step = 0; step < fixed; step++) {
        const sc_link *links = p->links + step * p->order;
        for (int32_t later = step + 1; later < fixed; later++)
            if (links[later]) multiply(w, placed[step], links[later], placed + later, 1, &shared);
        if (links[fixed]) multiply(w, placed[step], links[fixed], candidates, n, products);
    }
    w->sums[placed[0]] += shared * sum_over_subsets(products, n, p->n_bulk);
}

double sc_weigh_copies(sc_run *run, const sc_adjacency *graph, const sc_pattern *pattern,
                       sc_weights weights) {
    weighing w = {graph, pattern, weights, sc_zeros(run, graph->n, sizeof *w.sums)};
    sc_find_copies(run, graph, pattern, NULL, weigh_found, &w);
    double total = 0;
    for (int32_t v = 0; w.sums && v < graph->n; v++) total += w.sums[v];
    free(w.sums);
    return total;
}
