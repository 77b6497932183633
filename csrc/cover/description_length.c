#include "cover/description_length.h"

#include <math.h>
#include <string.h>

#include "cover/tuning.h"

enum { LEAST_CAPACITY = 1024 };
/* If a shape has more than exp(this) places in the graph, those that its copies take are ignored.
 */
static const double LOG_MANY_PLACES = 20;

SC_INLINE double log_factorial(const sc_description *d, int64_t n) {
    return sc_log_factorial(&d->factorials, n);
}

SC_INLINE double log_of(const sc_description *d, int64_t n) { return sc_log_of(&d->factorials, n); }

SC_INLINE int64_t n_counters(const sc_description *d) { return d->n_vertices + d->most_stubs + 1; }

static void allocate_counters(sc_description *d) {
    d->entries = sc_zeros(d->run, (int64_t)(d->capacity = LEAST_CAPACITY), sizeof(sc_entry));
    for (int i = 0; i < d->n_shared; i++)
        d->shared[i].counters = sc_zeros(d->run, n_counters(d), sizeof(int32_t));
}

void sc_open_description(sc_description *d, int64_t n_edges) {
    const int n_shared[] = {[SC_BY_ORBIT] = d->n_layers << d->directed,
                            [SC_BY_ATOM] = d->n_layers,
                            [SC_IN_TOTAL] = 1,
                            [SC_BY_ROLE] = 3,
                            [SC_BY_COUNTS] = 0};
    d->n_shared = n_shared[d->prior.pooling];
    d->factorials = sc_tabulate_factorials(d->run, d->n_vertices + 2 * n_edges + 256);
    allocate_counters(d);
    if (sc_outcome(d->run)) return;
    d->rate = 1 / (n_edges + 1.0);
    for (int layer = 0; layer < d->n_layers; layer++) sc_price(d, d->edge[layer]);
}

void sc_close_description(sc_description *d) {
    for (int i = 0; i < d->n_shared; i++) free(d->shared[i].counters);
    if (!d->parent) free(d->factorials.values);
    free(d->entries);
}

void sc_fork_description(sc_description *d, const sc_description *parent) {
    *d = *parent, d->parent = parent, d->n_entries = 0;
    allocate_counters(d);
    for (int i = 0; i < d->n_shared && !sc_outcome(d->run); i++)
        memcpy(d->shared[i].counters, parent->shared[i].counters,
               (size_t)n_counters(d) * sizeof(int32_t));
}

void sc_inherit_shape(sc_description *d, sc_cover_shape *twin, const sc_cover_shape *shape) {
    if (!sc_price(d, twin)) return;
    twin->count = shape->count;
    if (shape->own_pools)
        memcpy(twin->own_pools, shape->own_pools, (size_t)shape->order * sizeof(sc_degrees));
    if (twin->n_edges == 1) d->edge[sc_least(twin->sides) >> d->directed] = twin;
}

void sc_clear_description(sc_description *d, sc_shape_table *shapes) {
    memset(d->entries, 0, d->capacity * sizeof *d->entries), d->n_entries = 0, d->length = 0;
    for (sc_degrees *pool = d->shared; pool < d->shared + d->n_shared; pool++) {
        memset(pool->counters, 0, (size_t)n_counters(d) * sizeof(int32_t));
        *pool = (sc_degrees){.counters = pool->counters};
    }
    SC_EACH_SHAPE(shape, shapes) {
        shape->count = 0;
        for (int i = 0; shape->own_pools && i < shape->order; i++)
            shape->own_pools[i] = (sc_degrees){.id = shape->own_pools[i].id};
    }
}

/* As atom_price in subconf/inference/priors.py. */
static double price_of(const sc_description *d, const sc_cover_shape *shape) {
    const int k = shape->order, layers = sc_size(shape->sides) >> d->directed;
    const int extra_bits = shape->uniform ? 0 : (layers - 1) * k * (k - 1) / (2 - d->directed);
    return d->prior.prices[3 * k + (shape->complete   ? 1
                                    : shape->biclique ? 2
                                                      : 0)] +
           d->prior.layer_prices[layers] + extra_bits * M_LN2;
}

/* Returns the number of a position's pool, among the shape's own or among the shared ones. */
static int pool_of(const sc_description *d, const sc_cover_shape *shape, const sc_position *at) {
    const int layer = shape->n_edges == 1 ? sc_least(shape->sides) >> d->directed : 0;
    int role = 0;
    switch (d->prior.pooling) {
    case SC_BY_ORBIT:
        return (layer << d->directed) + at->orbit;
    case SC_BY_ATOM:
        return layer;
    case SC_BY_ROLE:
        SC_EACH_BIT(side, shape->sides) role |= !!at->links[side] << (side & 1);
        return role - 1;
    default:
        return 0;
    }
}

bool sc_price(sc_description *d, sc_cover_shape *shape) {
    if (shape->priced) return true;
    sc_pooling pooling = d->prior.pooling;
    bool apart = (pooling == SC_BY_ORBIT || pooling == SC_BY_ATOM) && shape->n_edges > 1;
    if (apart && !(shape->own_pools = sc_zeros(d->run, shape->order, sizeof(sc_degrees))))
        return false;
    shape->price = price_of(d, shape);
    shape->log_places = log_factorial(d, d->n_vertices) - shape->log_automorphisms -
                        log_factorial(d, SC_MAX(0, d->n_vertices - shape->order));
    for (sc_position *at = shape->at; at < shape->at + shape->order; at++) {
        at->pool = (apart ? shape->own_pools : d->shared) + pool_of(d, shape, at);
        if (apart && !at->pool->id) at->pool->id = ++d->n_pools;
    }
    return shape->priced = true;
}

static sc_entry *entry_of(const sc_description *d, uint64_t key) {
    uint64_t i = key & (d->capacity - 1);
    while (d->entries[i].key && d->entries[i].key != key) i = (i + 1) & (d->capacity - 1);
    return &d->entries[i];
}

/* Drops the entries that are back where they started, and leaves the table at most a quarter full.
 */
static void rehash(sc_description *d) {
    sc_entry *old = d->entries;
    uint64_t old_capacity = d->capacity, capacity = LEAST_CAPACITY, kept = 0;
    for (uint64_t i = 0; i < old_capacity; i++) kept += old[i].value != old[i].inherited;
    while (capacity < 4 * kept) capacity *= 2;
    sc_entry *entries = sc_zeros(d->run, (int64_t)capacity, sizeof *entries);
    if (!entries) return;
    d->entries = entries, d->capacity = capacity, d->n_entries = kept;
    for (uint64_t i = 0; i < old_capacity; i++)
        if (old[i].value != old[i].inherited) *entry_of(d, old[i].key) = old[i];
    free(old);
}

/* Changes one of a pool's counters by one, and returns the larger of its two values. */
SC_INLINE int32_t change_counter(sc_description *d, sc_degrees *pool, int64_t index, int change) {
    int32_t *value;
    if (pool->counters) {
        value = &pool->counters[index];
    } else {
        uint64_t key = sc_counter_key(pool, index);
        sc_entry *entry = entry_of(d, key);
        if (!entry->key) {
            entry->key = key, d->n_entries++;
            if (d->parent) entry->value = entry->inherited = entry_of(d->parent, key)->value;
        }
        value = &entry->value;
    }
    *value += change;
    return *value + (change < 0);
}

SC_INLINE void add_stub(sc_description *d, sc_degrees *pool, int32_t vertex, int change) {
    int64_t n = d->n_vertices, degree = change_counter(d, pool, vertex, change);
    pool->stubs += change;
    pool->log_orders += change * log_of(d, degree);
    if (degree > d->most_stubs) return;
    pool->log_ties += change * log_of(d, change_counter(d, pool, n + degree, change));
    if (degree == 1)
        pool->used += change;
    else
        pool->log_ties -= change * log_of(d, change_counter(d, pool, n + degree - 1, -change));
}

/* Returns the logarithm of the number of ways to assign a pool's stubs to positions, plus the
 * length of the shorter code for its degrees. */
SC_INLINE double pool_length(const sc_description *d, const sc_degrees *pool) {
    int64_t n = d->n_vertices, stubs = pool->stubs;
    if (!stubs) return 0;
    double root = sqrt((double)stubs), orders = log_factorial(d, stubs);
    int64_t below = SC_MIN((int64_t)root, d->prior.n_partitions - 2);
    const double *partitions = d->prior.log_partitions + below;
    double uniform = log_factorial(d, n + stubs - 1) - orders - log_factorial(d, n - 1);
    double histogram = log_factorial(d, n) - log_factorial(d, n - pool->used) - pool->log_ties +
                       partitions[0] + (root - below) * (partitions[1] - partitions[0]);
    return orders - pool->log_orders + M_LN2 + SC_MIN(uniform, histogram);
}

/* Returns ln of the factor by which the blocks of its vertices make a copy likelier. */
static double affinity_of(const sc_description *d, const sc_cover_shape *shape,
                          const int32_t *vertices) {
    const sc_prior *prior = &d->prior;
    double sum = 0;
    SC_EACH_BIT(side, sc_sending(shape->sides, d->directed))
        for (int i = 0; i < shape->order; i++) {
            const double *row = prior->affinities + prior->blocks[vertices[i]] * prior->n_blocks;
            SC_EACH_BIT(j, shape->at[i].links[side]) sum += row[prior->blocks[vertices[j]]];
        }
    double of_tree = sum / (2 - d->directed) / shape->n_edges * (shape->order - 1);
    if (shape->n_edges == 1) return of_tree;
    return fmax(of_tree, 0) + log1p(exp(-fabs(of_tree))) - M_LN2;
}

void sc_describe_copy(sc_description *d, sc_cover_shape *shape, const int32_t *vertices,
                      int change) {
    shape->count += change;
    int64_t count = shape->count + (change < 0);
    double rate = d->rate * shape->n_edges;
    double cost = rate - (shape->n_edges == 1 ? log_of(d, count + d->bias.extra_edges)
                                              : log(count + d->bias.extra_copies));
    if (count == 1) cost += (1 - d->bias.discount) * (shape->price - log(expm1(rate)));
    if (d->prior.blocks) cost -= affinity_of(d, shape, vertices);
    if (d->prior.pooling == SC_BY_COUNTS) {
        cost += shape->log_places > LOG_MANY_PLACES
                    ? shape->log_places
                    : log(fmax(1, exp(shape->log_places) - (count - 1)));
        d->length += change * cost;
        return;
    }
    if (shape->n_edges == 1 && d->prior.rebates) {
        const int side = sc_least(shape->sides), head = !!shape->at[0].links[side];
        const double *rebates = d->prior.rebates + 2 * d->n_vertices * (side >> d->directed);
        cost -= rebates[2 * (int64_t)vertices[!head]] + rebates[2 * (int64_t)vertices[head] + 1];
    }
    d->length += change * (cost - shape->log_automorphisms);
    if (!shape->own_pools) {
        for (int i = 0; i < shape->order; i++) add_stub(d, shape->at[i].pool, vertices[i], change);
        return;
    }
    if (2 * d->n_entries > d->capacity) rehash(d);
    if (sc_outcome(d->run)) return;
    for (int i = 0; i < shape->order; i++) add_stub(d, shape->at[i].pool, vertices[i], change);
    for (sc_degrees *pool = shape->own_pools; pool < shape->own_pools + shape->order; pool++) {
        d->length -= pool->length;
        d->length += pool->length = pool_length(d, pool);
    }
}

double sc_length(const sc_description *d) {
    double length = d->length;
    for (int i = 0; i < d->n_shared; i++) length += pool_length(d, &d->shared[i]);
    return length;
}

void sc_reprice(sc_description *d, sc_shape_table *shapes, sc_bias bias) {
    /* At the best rate, the expected number of edges in all copies is the actual one. */
    double edges = 0, expected = 0;
    SC_EACH_SHAPE(shape, shapes)
        if (shape->count) {
            edges += (double)shape->count * shape->n_edges;
            expected += shape->n_edges / -expm1(-d->rate * shape->n_edges);
        }
    if (edges) d->rate = fmin(d->rate * expected / edges, GREATEST_RATE);
    d->bias = bias, d->length = 0;
}
