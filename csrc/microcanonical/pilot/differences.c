#include "microcanonical/pilot/differences.h"

#include <string.h>

#include "base/algorithms.h"
#include "base/bitset.h"

/* A feature is known by a hash. Either of its groups may be -1. In a step's list, the key 0
 * marks the end of a pool. */
typedef struct {
    uint32_t key;
    int32_t d, group, atom_group;
} feature;

void sc_free_differences(sc_differences *differences) {
    for (int i = 0; i <= SC_LAGS; i++) free(differences->at[i].items);
    free(differences->group_of);
}

/* Ages everything by one step. Returns the present list, which is the oldest one emptied. */
static sc_list *begin_step(sc_watch *watch, sc_differences *differences) {
    for (sc_group *g = sc_group_at(watch, 0); g < sc_group_at(watch, watch->groups.count); g++) {
        g->steps += !g->settled && differences->at[0].count > 0;
        for (int lag = SC_LAGS; lag--;) {
            g->size[lag + 1] = g->size[lag];
            if (!g->settled && g->steps > lag) g->lag[lag].earlier += g->size[lag + 1];
        }
        g->size[0] = 0;
    }
    const sc_list oldest = differences->at[SC_LAGS];
    memmove(differences->at + 1, differences->at, SC_LAGS * sizeof *differences->at);
    differences->at[0] = (sc_list){oldest.items, 0, oldest.capacity};
    return differences->at;
}

static void end_step(sc_watch *watch, const sc_differences *differences) {
    for (sc_group *g = sc_group_at(watch, 0); g < sc_group_at(watch, watch->groups.count); g++)
        for (int lag = 0; lag < SC_LAGS && differences->at[lag + 1].count; lag++)
            g->lag[lag].later += (!g->settled && g->steps > lag) * g->size[0];
}

/* ---- Any part */

SC_INLINE void add_feature(sc_run *run, sc_list *list, uint64_t hash, feature found) {
    feature *added = list->count < list->capacity ? (feature *)list->items + list->count++
                                                  : sc_append(run, list, sizeof found);
    found.key = (uint32_t)(hash >> 32) | !(hash >> 32);
    if (added) *added = found;
}

/* Lists the partners of the vertex at a place: those along its links or, if whole copies are the
 * keys, all others in the copy. Of many partners, those with a low hash stand for the rest. Returns
 * about how many features that makes. */
SC_INLINE int32_t list_partners(sc_run *run, sc_list *list, sc_place at, uint64_t role,
                                feature found) {
    const sc_form *form = at.form;
    const int32_t *start = form->incident_start + at.position;
    const bool linked = start[1] > start[0];
    const int32_t n = linked ? start[1] - start[0] : form->order;
    const uint64_t limit =
        n > SC_WATCHED_PARTNERS ? UINT32_MAX / n * SC_WATCHED_PARTNERS : UINT32_MAX;
    for (int32_t i = 0; i < n; i++) {
        const int32_t other = linked ? form->incident[start[0] + i].other : i;
        const uint64_t hash =
            sc_hash(role + sc_pair(at.row[other], form->shape->orbit[other], true));
        if (other != at.position && (uint32_t)hash <= limit) add_feature(run, list, hash, found);
    }
    return SC_MIN(n - !linked, SC_WATCHED_PARTNERS);
}

static bool is_settled(const sc_watch *watch, int32_t first_of_class) {
    return sc_group_at(watch, first_of_class)->settled &&
           sc_group_at(watch, first_of_class + 1)->settled;
}

static void list_segment(sc_state *state, sc_watch *watch, sc_differences *differences,
                         int64_t segment, bool with_orbits, int32_t d) {
    const sc_plan *plan = state->plan;
    sc_place at = sc_place_in_segment(state, segment, 0);
    const int64_t copies = sc_segment_size(plan, segment);
    const int32_t atom_group = watch->atom_group[segment - watch->first_segment];
    const bool listed = sc_pool_of(plan, at.atom, at.position)->vertices;
    /* The watched vertices may miss a rare atom. */
    const bool whole = (!listed || copies <= SC_WATCHED_STUBS) && sc_is_in_share(watch, at.atom);
    const bool atom_settled = atom_group < 0 || sc_group_at(watch, atom_group)->settled;
    const uint64_t orbit = sc_edge_hash(at.atom, at.form->shape->orbit[at.position], true, 1);
    for (int64_t copy = 0; copy < copies; copy++, at.row += at.form->order) {
        if (sc_stopped_every(state->run, copy + 1, SC_POLL_LIGHT)) return;
        const int32_t vertex = *sc_slot(at);
        const int32_t group =
            listed ? differences->group_of[sc_number_of(&watch->numbering, vertex)] : -1;
        if ((group < 0 && !whole) || (atom_settled && (group < 0 || is_settled(watch, group))))
            continue;
        const uint64_t role = sc_hash(orbit + (uint64_t)vertex);
        const int32_t n = list_partners(state->run, differences->at, at, role,
                                        (feature){0, d, group, atom_group});
        /* If copies cover nearly all pairs, it is only the whole copies that can differ. */
        if (at.form->order > 2 && copies > 1)
            add_feature(state->run, differences->at, sc_hash(role + sc_copy_key(at, -1, 0)),
                        (feature){0, d, group, atom_group});
        if (atom_group >= 0 && sc_group_at(watch, atom_group)->together < 4 * n)
            sc_group_at(watch, atom_group)->together = 4 * n;
        if (group < 0) continue;
        sc_group *own = sc_group_at(watch, group);
        own->together = SC_MAX(own->together, 2 * n);
        if (with_orbits)
            add_feature(state->run, differences->at, role, (feature){0, d, group + 1, -1});
    }
}

static void list_features(sc_state states[2], sc_watch *watch, sc_differences *differences,
                          int64_t p) {
    const sc_pool *pool = sc_pools_of(states->plan, states->part) + p;
    const int32_t *group_of = watch->group_of + watch->first_entry[p];
    for (int64_t i = 0; i < watch->first_entry[p + 1] - watch->first_entry[p]; i++)
        differences->group_of[sc_number_of(&watch->numbering, pool->vertices[i])] = group_of[i];
    const bool with_orbits =
        pool->n_stubs && !(pool->degrees && sc_is_one_orbit(states->plan, pool));
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++)
        for (int chain = 0; chain < 2; chain++) {
            sc_prefetch_segments(&states[chain], pool, s);
            list_segment(&states[chain], watch, differences, s, with_orbits, 1 - 2 * chain);
        }
}

/* A hash table that finds features in an array. A cell has one more than an index, or 0. */
typedef struct {
    feature *features;
    uint32_t *cells;
    int64_t n_cells;
} feature_index;

SC_INLINE int64_t home_of(const feature_index *index, const feature *wanted) {
    return (int64_t)sc_high_product((uint64_t)wanted->key << 32, (uint64_t)index->n_cells);
}

/* The feature's cell, or the empty cell where it would go. Hashes of 32 bits are equal too often,
 * so the groups must match as well. */
SC_INLINE uint32_t *cell_of(const feature_index *index, const feature *wanted) {
    int64_t at = home_of(index, wanted);
    for (; index->cells[at]; at = at + 1 < index->n_cells ? at + 1 : 0) {
        const feature *held = &index->features[index->cells[at] - 1];
        if (held->key == wanted->key && held->group == wanted->group) break;
    }
    return &index->cells[at];
}

/* Indexes the features of the list from `first` on, and merges those that are listed twice. */
static feature_index merge_features(sc_run *run, sc_list *list, int64_t first) {
    const int64_t n = list->count - first;
    feature *listed = (feature *)list->items + first;
    const feature_index index = {listed, sc_zeros(run, 4 * n + 1, sizeof(uint32_t)), 4 * n + 1};
    uint32_t n_distinct = 0;
    for (int64_t i = 0; i < n && !sc_failed_or_stopped(run, i + 1, SC_POLL_LIGHT); i++) {
        SC_PREFETCH_WRITE(index.cells + home_of(&index, &listed[SC_MIN(i + SC_LOOK_AHEAD, n - 1)]));
        uint32_t *cell = cell_of(&index, &listed[i]);
        if (*cell) {
            listed[*cell - 1].d += listed[i].d;
        } else {
            listed[n_distinct] = listed[i];
            *cell = ++n_distinct;
        }
    }
    list->count = first + n_distinct;
    return index;
}

/* Adds the products with the pool's features at a lag. They come next in that step's list. */
static void add_products(sc_run *run, sc_watch *watch, const feature_index *index, int lag,
                         const feature **next) {
    const feature *earlier = *next;
    for (int64_t i = 1; earlier->key && !sc_failed_or_stopped(run, i, SC_POLL_LIGHT);
         i++, earlier++) {
        const uint32_t cell = *cell_of(index, earlier);
        if (!cell) continue;
        const feature *now = &index->features[cell - 1];
        const double product = (double)earlier->d * now->d;
        if (now->group >= 0) sc_add_products(sc_group_at(watch, now->group), lag, product, 1);
        if (now->atom_group >= 0)
            sc_add_products(sc_group_at(watch, now->atom_group), lag, product, 1);
    }
    *next = earlier + 1;
}

/* Adds the squares of the features from `first` on, and keeps those that are not 0. */
static void add_squares(sc_watch *watch, sc_list *list, int64_t first) {
    feature *features = list->items;
    int64_t kept = first;
    for (int64_t i = first; i < list->count; i++) {
        const feature now = features[kept] = features[i];
        const double square = (double)now.d * now.d;
        if (now.group >= 0) sc_group_at(watch, now.group)->size[0] += square;
        if (now.atom_group >= 0) sc_group_at(watch, now.atom_group)->size[0] += square;
        kept += now.d != 0;
    }
    list->count = kept;
}

/* A feature belongs to one pool. Taking the pools one at a time keeps the work in the cache. */
void sc_compare_slots(sc_state states[2], sc_watch *watch, sc_differences *differences) {
    sc_run *run = states->run;
    if (!differences->group_of)
        differences->group_of = sc_alloc(run, watch->numbering.count, sizeof(int32_t));
    sc_list *now = begin_step(watch, differences);
    const feature *earlier[SC_LAGS];
    for (int lag = 0; lag < SC_LAGS; lag++) earlier[lag] = differences->at[lag + 1].items;
    for (int64_t p = 0, work = 0; p < states->part->n_pools; p++) {
        if (!sc_watches_pool(watch, p)) continue;
        if (sc_stopped_after(run, &work, sc_pools_of(states->plan, states->part)[p].n_stubs))
            return;
        const int64_t first = now->count;
        list_features(states, watch, differences, p);
        if (!sc_append(run, now, sizeof(feature))) return;
        now->count--; /* That made room for the mark at the pool's end. */
        const feature_index index = merge_features(run, now, first);
        for (int lag = 0; lag < SC_LAGS && earlier[lag] && !sc_outcome(run); lag++)
            add_products(run, watch, &index, lag, &earlier[lag]);
        free(index.cells);
        add_squares(watch, now, first);
        ((feature *)now->items)[now->count++] = (feature){0};
    }
    end_step(watch, differences);
}

/* ---- Adjacency matrices */

/* The features of 64 cells, where d is 1 and where it is -1. */
typedef struct {
    uint64_t first, second;
} signs;

/* What is counted of a row or a column: its cells where d is not 0, and for each lag those where
 * the product is 1 and those where it is -1. */
enum { N_COUNTS = 1 + 2 * SC_LAGS };

static void add_counts(sc_group *group, const int64_t counts[N_COUNTS]) {
    group->size[0] += (double)counts[0];
    for (int i = 1; i < N_COUNTS; i++)
        sc_add_products(group, (i - 1) / 2, i % 2 ? 1 : -1, (double)counts[i]);
}

SC_COUNTS_BITS static void compare_row(const sc_curveball matrices[2], sc_differences *differences,
                                       int64_t row, const uint64_t *watched,
                                       int64_t of_row[N_COUNTS], int64_t (*of_columns)[N_COUNTS]) {
    for (int64_t w = 0, at = row * matrices->words; w < matrices->words; w++, at++) {
        const uint64_t a = matrices[0].bits[at], b = matrices[1].bits[at];
        const signs now = ((signs *)differences->at[0].items)[at] = (signs){a & ~b, b & ~a};
        uint64_t cells[N_COUNTS] = {a ^ b};
        for (int lag = 0; lag < SC_LAGS && differences->at[lag + 1].count; lag++) {
            const signs earlier = ((signs *)differences->at[lag + 1].items)[at];
            cells[1 + 2 * lag] = (now.first & earlier.first) | (now.second & earlier.second);
            cells[2 + 2 * lag] = (now.first & earlier.second) | (now.second & earlier.first);
        }
        for (int i = 0; i < N_COUNTS; i++) {
            of_row[i] += sc_popcount(cells[i]);
            SC_EACH_BIT(bit, cells[i] & watched[w]) of_columns[64 * w + (int64_t)bit][i]++;
        }
    }
}

void sc_compare_matrices(const sc_curveball matrices[2], sc_watch *watch,
                         sc_differences *differences) {
    const sc_curveball *m = matrices;
    sc_run *run = m->state->run;
    const sc_pool *pools = sc_pools_of(m->state->plan, m->state->part);
    const int32_t *row_group = watch->group_of + watch->first_entry[m->rows - pools];
    const int32_t *column_group = watch->group_of + watch->first_entry[m->columns - pools];
    const int64_t n_columns = m->rows == m->columns ? 0 : m->columns->n_entries;
    sc_list *now = begin_step(watch, differences);
    now->count = m->rows->n_entries * m->words;
    if (!now->items) now->items = sc_alloc(run, now->count, sizeof(signs));
    uint64_t *watched = sc_zeros(run, m->words, sizeof *watched);
    int64_t (*of_columns)[N_COUNTS] = sc_zeros(run, n_columns, sizeof *of_columns);
    for (int64_t c = 0; watched && c < n_columns; c++)
        if (column_group[c] >= 0) sc_set_bit(watched, c);
    for (int64_t r = 0; r < m->rows->n_entries && !sc_failed_or_stopped(run, r + 1, SC_POLL_HEAVY);
         r++) {
        int64_t of_row[N_COUNTS] = {0};
        compare_row(matrices, differences, r, watched, of_row, of_columns);
        add_counts(sc_group_at(watch, SC_MAX(row_group[r], ~row_group[r])), of_row);
    }
    for (int64_t c = 0; c < n_columns && !sc_outcome(run); c++)
        if (column_group[c] >= 0) add_counts(sc_group_at(watch, column_group[c]), of_columns[c]);
    end_step(watch, differences);
    free(watched);
    free(of_columns);
}
