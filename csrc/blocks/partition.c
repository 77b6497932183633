/* A labelling is known by its key: the sum, over the slots of a copy, of a random number for the
 * orbit times a random number for the block. When vertices move, the key of each of their copies
 * changes by one product, however large the copy is. */
#include "blocks/partition.h"

#include <math.h>
#include <string.h>

#include "base/reserve.h"
#include "blocks/ledger.h"

enum { LIFTED = -1 };
enum { AHEAD = 16 }; /* The bundles by which prefetching runs ahead. */

static double weighted_anew(const ledger *l, int64_t n) {
    return n ? log_factorial(l, n) + (l->weight - 1) * n * (sc_log_of(&l->factorials, n) - 1) : 0;
}

/* ln(n!), with its leading terms multiplied by the weight. */
SC_INLINE double weighted(const ledger *l, int64_t n) {
    return n < l->factorials.count ? l->weighted[n] : weighted_anew(l, n);
}

/* As log_partitions in subconf/inference/priors.py. */
static double log_partitions(const sc_partition *p, int64_t total, int64_t parts) {
    const ledger *l = p->ledger;
    const sc_block_data *data = p->data;
    double root = sqrt((double)total), at = sqrt(parts / root) / data->szekeres_step;
    double bound = log_choose(l, total + parts * (parts + 1) / 2 - 1, parts - 1);
    bound -= log_factorial(l, parts);
    if ((double)parts * parts < root) return bound;
    at = SC_MIN(at, data->n_szekeres - 2);
    const double *row = data->szekeres + 2 * (int)at, share = at - (int)at;
    double f = row[0] + share * (row[2] - row[0]), g = row[1] + share * (row[3] - row[1]);
    return SC_MIN(bound, f - sc_log_of(&l->factorials, total) + g * root);
}

/* The terms of the length that depend on one block alone. */
static double block_length(const sc_partition *p, int64_t size, int64_t stubs,
                           const pool_state *pools) {
    const ledger *l = p->ledger;
    if (!size) return 0;
    const double orders = log_factorial(l, size);
    if (!p->data->n_pools) return l->weight * stubs * sc_log_of(&l->factorials, size) - orders;
    double length = p->data->only_mixing ? 0 : -orders;
    for (const pool_state *pool = pools; pool < pools + p->data->n_pools; pool++) {
        length += weighted(l, pool->stubs);
        if (!pool->stubs || p->data->only_mixing) continue;
        double uniform = log_choose(l, size + pool->stubs - 1, pool->stubs);
        double histogram = orders - pool->log_ties + log_partitions(p, pool->stubs, size);
        length += M_LN2 + SC_MIN(uniform, histogram);
    }
    return length;
}

/* The nats that state which labellings of an atom occur, and how often each does. */
static double labellings_length(const ledger *l, const atom_state *atom, int64_t used) {
    double which = atom->log_possible > LOG_MANY
                       ? used * atom->log_possible - log_factorial(l, used)
                       : log_choose(l, SC_MAX((int64_t)atom->possible, used), used);
    return log_factorial(l, used + 1) - log_factorial(l, used - 1) + which +
           log_choose(l, atom->copies - 1, used - 1);
}

double sc_partition_length(sc_partition *p) {
    ledger *l = p->ledger;
    const sc_block_data *data = p->data;
    const int64_t n_blocks = p->n_blocks;
    for (int32_t a = 0; a < data->n_atoms; a++) l->atoms[a].log_possible = 0;
    for (int32_t o = 0; o < data->n_orbits; o++)
        l->atoms[data->orbit_atom[o]].log_possible +=
            log_choose(l, n_blocks + data->orbit_size[o] - 1, data->orbit_size[o]);
    double length = l->length;
    if (!data->only_mixing)
        length +=
            log(n_blocks * (n_blocks + 1.0)) + log_choose(l, data->n_vertices - 1, n_blocks - 1);
    for (atom_state *atom = l->atoms; atom < l->atoms + data->n_atoms; atom++) {
        atom->possible = round(exp(fmin(atom->log_possible, LOG_MANY)));
        length += labellings_length(l, atom, atom->labellings);
    }
    return length;
}

/* Returns the entry of the scratch table for a key. The caller must leave its count above 0. */
SC_INLINE sc_tally_entry *scratch_entry(ledger *l, uint64_t key) {
    sc_tally_entry *entry = sc_tally_find(&l->scratch, key);
    if (entry->count) return entry;
    entry->key = key;
    return ((sc_tally_entry **)l->scratch_used.items)[l->scratch_used.count++] = entry;
}

SC_INLINE void clear_scratch(ledger *l) {
    while (l->scratch_used.count)
        ((sc_tally_entry **)l->scratch_used.items)[--l->scratch_used.count]->count = 0;
}

/* Makes room for this many bundles. */
static bool reserve_bundles(sc_partition *p, int64_t most) {
    ledger *l = p->ledger;
    l->scratch.shift = sc_tally_shift(most);
    const int64_t before = l->scratch_entries.capacity;
    if (!sc_reserve(p->run, &l->bundles, most, sizeof(bundle)) ||
        !sc_reserve(p->run, &l->scratch_used, most, sizeof(sc_tally_entry *)) ||
        !sc_reserve(p->run, &l->scratch_entries, sc_tally_capacity(&l->scratch),
                    sizeof(sc_tally_entry)))
        return false;
    l->scratch.entries = l->scratch_entries.items;
    if (l->scratch_entries.capacity > before)
        memset(l->scratch.entries, 0, (size_t)l->scratch_entries.capacity * sizeof(sc_tally_entry));
    return true;
}

/* Adds one item to the bundle that has this rest and factor. */
SC_INLINE void add_to_bundle(ledger *l, bundle item) {
    bundle *bundles = l->bundles.items;
    sc_tally_entry *entry = scratch_entry(l, item.rest + item.factor * SC_GOLDEN);
    if (!entry->count) bundles[l->bundles.count] = item, entry->count = ++l->bundles.count;
    bundles[entry->count - 1].count++;
}

SC_INLINE uint64_t degree_number(int32_t pool, int32_t degree) {
    return sc_hash(SC_GOLDEN * 3 + ((uint64_t)pool << 32 | (uint64_t)degree)) | 1;
}

/* If u lifted slots of an orbit join m others in one block, a copy has (m + u)! / (m! u!) times as
 * many symmetries as if they had a block of their own. */
static void note_symmetries(sc_partition *p, const bundle *b) {
    ledger *l = p->ledger;
    const sc_block_data *data = p->data;
    for (int64_t first = data->copy_start[b->copy], end; first < data->copy_start[b->copy + 1];
         first = end) {
        end = first + data->orbit_size[data->slot_orbit[first]];
        int lifted = 0;
        if (end - first == 1) continue;
        p->work += end - first;
        for (int64_t at = first; at < end; at++)
            lifted += p->block[data->slot_vertex[at]] == LIFTED;
        for (int64_t at = first; lifted && at < end; at++) {
            int32_t block = p->block[data->slot_vertex[at]];
            if (block == LIFTED) continue;
            if (!l->symmetry[block]) l->symmetric[l->n_symmetric++] = block;
            int64_t m = ++l->seen[block];
            l->symmetry[block] +=
                b->count * (sc_log_of(&l->factorials, m + lifted) - sc_log_of(&l->factorials, m));
        }
        for (int64_t at = first; lifted && at < end; at++)
            if (p->block[data->slot_vertex[at]] != LIFTED)
                l->seen[p->block[data->slot_vertex[at]]] = 0;
    }
}

/* Sorts the copies and the degrees of the lifted vertices into bundles. */
static void make_bundles(sc_partition *p) {
    ledger *l = p->ledger;
    const sc_block_data *data = p->data;
    const int32_t *vertices = l->vertices, n_pools = data->n_pools;
    bool deferred = false;
    for (int32_t i = 0; i < l->n_lifted; i++)
        for (int64_t at = p->stub_start[vertices[i]]; at < p->stub_start[vertices[i] + 1]; at++) {
            const sc_stub stub = p->stubs[at];
            const uint64_t factor = l->orbit_number[stub.orbit];
            const int32_t other = stub.partner < 0 ? LIFTED : p->block[stub.partner];
            if (other == LIFTED) { /* The copy may have several lifted slots. */
                l->copies[stub.copy].factor += factor, deferred = true;
                continue;
            }
            add_to_bundle(l, (bundle){l->orbit_number[stub.partner_orbit] * l->block_number[other],
                                      factor, 0, data->orbit_atom[stub.orbit], stub.copy});
        }
    for (int32_t i = 0; deferred && i < l->n_lifted; i++)
        for (int64_t at = p->stub_start[vertices[i]]; at < p->stub_start[vertices[i] + 1]; at++) {
            const sc_stub stub = p->stubs[at];
            if (stub.partner >= 0 && p->block[stub.partner] != LIFTED) continue;
            copy_state *copy = &l->copies[stub.copy];
            if (!copy->factor) continue;
            add_to_bundle(l, (bundle){copy->key - copy->factor * l->block_number[l->source],
                                      copy->factor, 0, data->orbit_atom[stub.orbit], stub.copy});
            copy->factor = 0;
        }
    l->n_copy_bundles = l->bundles.count;
    for (int32_t i = 0; i < l->n_lifted; i++)
        for (int32_t pool = 0; pool < n_pools; pool++) {
            int32_t degree = data->degrees[(int64_t)vertices[i] * n_pools + pool];
            l->lifted_degrees[pool] += degree;
            add_to_bundle(l, (bundle){0, degree_number(pool, degree), 0, pool, 0});
        }
    clear_scratch(l);
}

/* Starts to load the count that bundle i would join in this block, if there is such a bundle. */
SC_INLINE void prefetch_count(const ledger *l, int64_t i, int32_t block) {
    if (i >= l->bundles.count) return;
    const bundle *b = (const bundle *)l->bundles.items + i;
    SC_PREFETCH(l->counts.entries +
                ((b->rest + b->factor * l->block_number[block]) >> l->counts.shift));
}

void sc_prefetch_block(const sc_partition *p, int32_t block) {
    const ledger *l = p->ledger;
    for (int i = 0; i < AHEAD; i++) prefetch_count(l, i, block);
    SC_PREFETCH(l->pools + (int64_t)block * p->data->n_pools), SC_PREFETCH(l->block_length + block);
    SC_PREFETCH(l->block_stubs + block), SC_PREFETCH(l->symmetry + block);
}

/* Adds the lifted vertices to a block's counts if `sign` is 1, and removes them if it is -1. */
static void record(sc_partition *p, int32_t block, int sign) {
    ledger *l = p->ledger;
    pool_state *pools = l->pools + (int64_t)block * p->data->n_pools;
    const bundle *bundles = l->bundles.items;
    for (int64_t i = 0; i < l->bundles.count; i++) {
        prefetch_count(l, i + AHEAD, block);
        const bundle *b = &bundles[i];
        uint64_t key = b->rest + b->factor * l->block_number[block];
        int64_t before = sc_tally_add(&l->counts, key, sign * b->count);
        int64_t after = before + sign * b->count;
        if (i < l->n_copy_bundles) {
            l->length -= weighted(l, after) - weighted(l, before);
            l->atoms[b->owner].labellings += !before - !after;
        } else {
            pools[b->owner].log_ties += log_factorial(l, after) - log_factorial(l, before);
        }
    }
    for (int32_t pool = 0; pool < p->data->n_pools; pool++)
        pools[pool].stubs += sign * l->lifted_degrees[pool];
    p->size[block] += sign * l->n_lifted;
    l->block_stubs[block] += sign * l->lifted_stubs;
    l->length -= l->block_length[block] + sign * l->weight * l->symmetry[block];
    l->length += l->block_length[block] =
        block_length(p, p->size[block], l->block_stubs[block], pools);
    p->work += l->bundles.count;
}

void sc_lift(sc_partition *p, const int32_t *vertices, int32_t count) {
    ledger *l = p->ledger;
    l->vertices = vertices, l->n_lifted = count, l->source = p->block[vertices[0]];
    l->lifted_stubs = l->bundles.count = l->n_copy_bundles = 0;
    for (int32_t i = 0; i < count; i++) {
        l->lifted_stubs += p->stub_start[vertices[i] + 1] - p->stub_start[vertices[i]];
        p->block[vertices[i]] = LIFTED;
    }
    p->work += l->lifted_stubs + count;
    for (int32_t pool = 0; pool < p->data->n_pools; pool++) l->lifted_degrees[pool] = 0;
    if (reserve_bundles(p, l->lifted_stubs + (int64_t)count * p->data->n_pools)) make_bundles(p);
    sc_prefetch_block(p, l->source);
    const bundle *bundles = l->bundles.items;
    for (int64_t i = 0; i < l->n_copy_bundles; i++) {
        note_symmetries(p, &bundles[i]);
        atom_state *atom = &l->atoms[bundles[i].owner];
        if (!atom->lifted) l->lifted_atoms[l->n_lifted_atoms++] = bundles[i].owner;
        atom->lifted = true;
    }
    record(p, l->source, -1);
}

double sc_block_price(sc_partition *p, int32_t block) {
    ledger *l = p->ledger;
    const int32_t n_pools = p->data->n_pools;
    for (int32_t pool = 0; pool < n_pools; pool++) {
        l->trial[pool] = l->pools[(int64_t)block * n_pools + pool];
        l->trial[pool].stubs += l->lifted_degrees[pool];
    }
    double price = -l->weight * l->symmetry[block] - l->block_length[block];
    const bundle *bundles = l->bundles.items;
    for (int64_t i = 0; i < l->bundles.count; i++) {
        prefetch_count(l, i + AHEAD, block);
        const bundle *b = &bundles[i];
        uint64_t key = b->rest + b->factor * l->block_number[block];
        int64_t before = sc_tally_find(&l->counts, key)->count;
        if (i >= l->n_copy_bundles) {
            l->trial[b->owner].log_ties +=
                log_factorial(l, before + b->count) - log_factorial(l, before);
            continue;
        }
        /* Two bundles can end with one labelling, as the arcs to and from this block do. */
        if (l->atoms[b->owner].n_orbits > 1 || l->n_lifted > 1) {
            sc_tally_entry *earlier = scratch_entry(l, key);
            before += earlier->count, earlier->count += b->count;
        }
        price -= weighted(l, before + b->count) - weighted(l, before);
        l->atoms[b->owner].new_labellings += !before;
    }
    clear_scratch(l);
    for (int32_t i = 0; i < l->n_lifted_atoms; i++) {
        atom_state *atom = &l->atoms[l->lifted_atoms[i]];
        price += labellings_length(l, atom, atom->labellings + atom->new_labellings);
        atom->new_labellings = 0;
    }
    p->work += l->bundles.count;
    return price + block_length(p, p->size[block] + l->n_lifted,
                                l->block_stubs[block] + l->lifted_stubs, l->trial);
}

/* Moves a block to a place in `listed`. */
static void relist(sc_partition *p, int32_t block, int32_t place) {
    int32_t *places = p->ledger->place, other = p->listed[place];
    p->listed[places[other] = places[block]] = other;
    p->listed[places[block] = place] = block;
}

void sc_put(sc_partition *p, int32_t block) {
    ledger *l = p->ledger;
    record(p, block, 1);
    if (l->place[block] >= p->n_blocks) relist(p, block, p->n_blocks++);
    if (!p->size[l->source]) relist(p, l->source, --p->n_blocks);
    const uint64_t change = l->block_number[block] - l->block_number[l->source];
    for (int32_t i = 0; i < l->n_lifted; i++) {
        const int32_t v = l->vertices[i];
        p->block[v] = block;
        for (int64_t at = p->stub_start[v]; change && at < p->stub_start[v + 1]; at++)
            l->copies[p->stubs[at].copy].key += l->orbit_number[p->stubs[at].orbit] * change;
    }
    while (l->n_symmetric) l->symmetry[l->symmetric[--l->n_symmetric]] = 0;
    while (l->n_lifted_atoms) l->atoms[l->lifted_atoms[--l->n_lifted_atoms]].lifted = false;
}

/* Lists each vertex's stubs, and counts each copy under its labelling. */
static void enter_copies(sc_partition *p) {
    ledger *l = p->ledger;
    const sc_block_data *data = p->data;
    for (int64_t at = 0; at < data->copy_start[data->n_copies]; at++)
        p->stub_start[data->slot_vertex[at] + 1]++;
    /* Entry v + 1 is where the next stub of v goes, and so ends as the start of v + 1. */
    for (int64_t v = 0, start = 0; v < data->n_vertices; v++) {
        const int64_t degree = p->stub_start[v + 1];
        p->stub_start[v + 1] = start, start += degree;
        l->block_stubs[p->block[v]] += degree;
    }
    for (int32_t c = 0; c < data->n_copies && !sc_stopped_every(p->run, c + 1, 1 << 16); c++) {
        const bool is_pair = data->copy_start[c + 1] - data->copy_start[c] == 2;
        for (int64_t at = data->copy_start[c]; at < data->copy_start[c + 1]; at++) {
            const int32_t v = data->slot_vertex[at], orbit = data->slot_orbit[at];
            const int64_t other = is_pair ? 2 * data->copy_start[c] + 1 - at : at;
            p->stubs[p->stub_start[v + 1]++] = (sc_stub){
                c, orbit, is_pair ? data->slot_vertex[other] : -1, data->slot_orbit[other]};
            l->copies[c].key += l->orbit_number[orbit] * l->block_number[p->block[v]];
        }
        atom_state *atom = &l->atoms[data->orbit_atom[data->slot_orbit[data->copy_start[c]]]];
        atom->copies++;
        atom->labellings += !sc_tally_add(&l->counts, l->copies[c].key, 1);
    }
}

static void enter_vertices(sc_partition *p) {
    ledger *l = p->ledger;
    const int32_t n = p->data->n_vertices, n_pools = p->data->n_pools;
    for (int32_t v = 0; v < n; v++) {
        const int32_t block = p->block[v];
        pool_state *pools = l->pools + (int64_t)block * n_pools;
        for (int32_t pool = 0; pool < n_pools; pool++) {
            const int32_t degree = p->data->degrees[(int64_t)v * n_pools + pool];
            const uint64_t key = degree_number(pool, degree) * l->block_number[block];
            pools[pool].log_ties += sc_log_of(&l->factorials, sc_tally_add(&l->counts, key, 1) + 1);
            pools[pool].stubs += degree;
        }
        p->listed[v] = l->place[v] = v, p->size[block]++;
    }
    for (int32_t block = 0; block < n; block++) {
        if (p->size[block]) relist(p, block, p->n_blocks++);
        l->block_length[block] = block_length(p, p->size[block], l->block_stubs[block],
                                              l->pools + (int64_t)block * n_pools);
    }
}

void sc_open_partition(sc_partition *p, sc_run *run, const sc_block_data *data,
                       const int32_t *blocks) {
    const int64_t n = data->n_vertices, n_stubs = data->copy_start[data->n_copies];
    *p = (sc_partition){.run = run, .data = data};
    ledger *l = p->ledger = sc_zeros(run, 1, sizeof *l);
    if (!l) return;
#define ZEROS(array, count) array = sc_zeros(run, count, sizeof *array)
    l->factorials = sc_tabulate_factorials(run, n + n_stubs + 256);
    l->counts.shift = sc_tally_shift(data->n_copies + n * data->n_pools);
    ZEROS(l->counts.entries, sc_tally_capacity(&l->counts));
    ZEROS(l->weighted, l->factorials.count);
    ZEROS(p->stub_start, n + 1), ZEROS(p->stubs, n_stubs), ZEROS(l->copies, data->n_copies);
    ZEROS(p->block, n), ZEROS(p->size, n), ZEROS(p->listed, n), ZEROS(l->place, n);
    ZEROS(l->block_number, n), ZEROS(l->block_stubs, n), ZEROS(l->block_length, n);
    ZEROS(l->symmetry, n), ZEROS(l->symmetric, n), ZEROS(l->seen, n), ZEROS(l->taken, n);
    ZEROS(l->orbit_number, data->n_orbits);
    ZEROS(l->atoms, data->n_atoms), ZEROS(l->lifted_atoms, data->n_atoms);
    ZEROS(l->pools, n * data->n_pools);
    ZEROS(l->trial, data->n_pools), ZEROS(l->lifted_degrees, data->n_pools);
#undef ZEROS
    if (sc_outcome(run)) return;
    l->weight = 1 / (1 - data->density);
    for (int64_t i = 0; i < l->factorials.count; i++) l->weighted[i] = weighted_anew(l, i);
    sc_rng numbers = sc_stream(0, 0);
    for (int64_t v = 0; v < n; v++) l->block_number[v] = sc_bits(&numbers);
    for (int32_t o = 0; o < data->n_orbits; o++) {
        l->orbit_number[o] = sc_bits(&numbers) | 1;
        l->atoms[data->orbit_atom[o]].n_orbits++;
    }
    memcpy(p->block, blocks, (size_t)n * sizeof *blocks);
    enter_copies(p), enter_vertices(p);
}

void sc_close_partition(sc_partition *p) {
    ledger *l = p->ledger;
    if (!l) return;
    free(p->stub_start), free(p->stubs), free(p->block), free(p->size), free(p->listed);
    free(l->factorials.values), free(l->weighted), free(l->orbit_number), free(l->block_number);
    free(l->copies), free(l->atoms), free(l->counts.entries), free(l->block_stubs), free(l->pools);
    free(l->block_length), free(l->place), free(l->lifted_degrees), free(l->lifted_atoms);
    free(l->bundles.items), free(l->scratch_used.items), free(l->scratch_entries.items);
    free(l->trial), free(l->symmetry), free(l->symmetric), free(l->seen), free(l->taken), free(l);
}
