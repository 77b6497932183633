#include "blocks/careful_length.h"

#include "blocks/ledger.h"

/* Returns, for each listed block and each pool, the inverse of the chance that two of its stubs are
 * at one vertex. */
static double *effective_sizes(sc_partition *p, int32_t columns) {
    const ledger *l = p->ledger;
    const int32_t n_pools = p->data->n_pools;
    double *sizes = sc_zeros(p->run, (int64_t)p->n_blocks * columns, sizeof *sizes);
    if (!sizes) return NULL;
    for (int64_t v = 0; v < p->data->n_vertices; v++)
        for (int32_t pool = 0; pool < n_pools; pool++) {
            const double degree = p->data->degrees[v * n_pools + pool];
            sizes[(int64_t)l->place[p->block[v]] * columns + pool] += degree * degree;
        }
    for (int64_t i = 0; i < p->n_blocks; i++) {
        if (!n_pools) sizes[i] = p->size[p->listed[i]];
        for (int32_t pool = 0; pool < n_pools; pool++) {
            const double stubs = (double)l->pools[(int64_t)p->listed[i] * n_pools + pool].stubs;
            if (stubs) sizes[i * columns + pool] = stubs * stubs / sizes[i * columns + pool];
        }
    }
    return sizes;
}

/* Returns the terms of the length for the `count` copies that have the labelling of one copy. */
static double labelling_length(sc_partition *p, const double *sizes, int32_t columns, int32_t copy,
                               int64_t count) {
    ledger *l = p->ledger;
    const sc_block_data *data = p->data;
    const int64_t first = data->copy_start[copy], end = data->copy_start[copy + 1];
    /* The distinct copies that have the labelling, and their share of the ordered choices. */
    double places = 1, share = 1, log_share = 0;
    for (int64_t at = first, orbit_start = first; at < end; at++) {
        const int32_t block = p->block[data->slot_vertex[at]], orbit = data->slot_orbit[at];
        for (; data->slot_orbit[orbit_start] != orbit; orbit_start++)
            l->seen[p->block[data->slot_vertex[orbit_start]]] = 0;
        const int32_t pool = data->n_pools ? data->orbit_pool[orbit] : 0;
        const double size = sizes[(int64_t)l->place[block] * columns + pool];
        const double choices = fmax(size - l->taken[block]++, 1) / ++l->seen[block];
        places *= choices, share *= choices / size;
        if (share < 1e-200) log_share += log(share), share = 1;
    }
    for (int64_t at = first; at < end; at++)
        l->taken[p->block[data->slot_vertex[at]]] = l->seen[p->block[data->slot_vertex[at]]] = 0;
    double length = share == 1 && !log_share ? 0 : count * (log_share + log(share));
    if (data->n_pools || count == 1 || places > exp(LOG_MANY))
        return length - log_factorial(l, count);
    const int64_t whole = SC_MAX((int64_t)(places + 0.5), count);
    return length + log_choose(l, whole, count) - count * sc_log_of(&l->factorials, whole);
}

/* Returns the nats that one copy saves because no other may repeat it, in a model with degrees.
 * `count` copies have its labelling. */
static double crowding(sc_partition *p, int32_t copy, int64_t count) {
    ledger *l = p->ledger;
    const sc_block_data *data = p->data;
    double repeats = (double)count - 1; /* The expected number in a stub matching. */
    for (int64_t first = data->copy_start[copy], end; repeats && first < data->copy_start[copy + 1];
         first = end) {
        const int32_t pool = data->orbit_pool[data->slot_orbit[first]];
        end = first + data->orbit_size[data->slot_orbit[first]];
        for (int64_t at = first; at < end; at++) {
            const int64_t v = data->slot_vertex[at], block = p->block[v];
            repeats *= (data->degrees[v * data->n_pools + pool] - 1.0) * ++l->seen[block] /
                       (double)SC_MAX(l->pools[block * data->n_pools + pool].stubs - 1, 1);
        }
        for (int64_t at = first; at < end; at++) l->seen[p->block[data->slot_vertex[at]]] = 0;
    }
    /* Below 1, this is what a Poisson count's entropy exceeds a Bernoulli one's by, for each copy.
     * Above 1, the copy is certain, and the stubs that would repeat it go elsewhere. */
    if (repeats < 0.01) return repeats / 2;
    return repeats < 1 ? 1 + (1 / repeats - 1) * log1p(-repeats) : repeats - log(repeats);
}

/* Returns the terms of the blocks' lengths that are due to the weight. */
static double excess_of_weight(const sc_partition *p) {
    const ledger *l = p->ledger;
    const int32_t n_pools = p->data->n_pools;
    double sum = 0;
    for (const int32_t *block = p->listed; block < p->listed + p->n_blocks; block++) {
        if (!n_pools) sum += l->block_stubs[*block] * sc_log_of(&l->factorials, p->size[*block]);
        for (int32_t pool = 0; pool < n_pools; pool++) {
            const int64_t stubs = l->pools[(int64_t)*block * n_pools + pool].stubs;
            if (stubs) sum += stubs * (sc_log_of(&l->factorials, stubs) - 1);
        }
    }
    return (l->weight - 1) * sum;
}

double sc_careful_length(sc_partition *p) {
    ledger *l = p->ledger;
    const int32_t columns = SC_MAX(p->data->n_pools, 1);
    double *sizes = effective_sizes(p, columns);
    bool *counted = sc_zeros(p->run, sc_tally_capacity(&l->counts), sizeof *counted);
    double length = sc_partition_length(p) - l->length - excess_of_weight(p);
    for (int32_t i = 0; i < p->n_blocks; i++) length += l->block_length[p->listed[i]];
    for (int32_t c = 0; c < p->data->n_copies && !sc_failed_or_stopped(p->run, c + 1, 1 << 16);
         c++) {
        if (c + 16 < p->data->n_copies)
            SC_PREFETCH(l->counts.entries + (l->copies[c + 16].key >> l->counts.shift));
        const sc_tally_entry *entry = sc_tally_find(&l->counts, l->copies[c].key);
        if (p->data->n_pools) length -= crowding(p, c, entry->count);
        if (counted[entry - l->counts.entries]) continue;
        counted[entry - l->counts.entries] = true;
        length += labelling_length(p, sizes, columns, c, entry->count);
    }
    free(sizes), free(counted);
    return length;
}
