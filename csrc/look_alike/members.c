#include "look_alike/members.h"

#include "base/hash_set.h"
#include "look_alike/patch.h"

enum {
    STEPS_PER_POLL = 1 << 14,
    DEGREE_CLASSES = 32,
    BATCH = 64, /* So many proposals are drawn, and their data prefetched, before any is tried. */
};

/* The class of a positive degree. Higher degrees have lower classes. */
SC_INLINE int degree_class(int32_t degree) { return sc_leading_zeros((uint64_t)degree) - 32; }

void sc_list_patch_members(sc_run *run, sc_members all, int32_t n_vertices) {
    /* For each vertex of the patch in hand, first its degree and then its member. Else 0. */
    int32_t *mark = sc_zeros(run, n_vertices, sizeof *mark);
    int32_t *seen = sc_alloc(run, n_vertices, sizeof *seen);
    all.member_start[0] = 0;
    for (int32_t p = 0; p < all.n_patches && !sc_failed_or_stopped(run, p + 1, 64); p++) {
        int32_t *first = all.ends + 2 * all.pair_start[p], n = 0;
        const int32_t *end = all.ends + 2 * all.pair_start[p + 1];
        for (const int32_t *v = first; v < end; v++)
            if (!mark[*v]++) seen[n++] = *v;
        int32_t *vertex = all.vertex + all.member_start[p];
        if (n <= 64) { /* A row is one word, in whatever order. */
            for (int32_t i = 0; i < n; i++) vertex[i] = seen[i];
        } else {
            int32_t next[DEGREE_CLASSES + 1] = {0};
            for (int32_t i = 0; i < n; i++) next[degree_class(mark[seen[i]]) + 1]++;
            for (int c = 0; c < DEGREE_CLASSES; c++) next[c + 1] += next[c];
            for (int32_t i = 0; i < n; i++) vertex[next[degree_class(mark[seen[i]])]++] = seen[i];
        }
        for (int32_t i = 0; i < n; i++) mark[vertex[i]] = (int32_t)all.member_start[p] + i;
        for (int32_t *v = first; v < end; v++) *v = mark[*v];
        for (int32_t i = 0; i < n; i++) mark[vertex[i]] = 0;
        all.member_start[p + 1] = all.member_start[p] + n;
    }
    free(mark), free(seen);
}

/* Members are read at random, so what is known of one lies on one cache line. */
typedef struct {
    int32_t vertex;
    int32_t patch; /* It is -1 if that patch is one pair. */
    int64_t start; /* Its neighbours are those from here up to the start of the next member. */
} member;

typedef struct {
    member *members;
    int32_t *neighbours; /* They are members too. */
    sc_keyset present;   /* The pairs of vertices, and each vertex in each of its patches. */
    bool *marked;        /* For each vertex. It is false between uses. */
} chain;

/* Its top bit tells it from the key of a pair. */
SC_INLINE uint64_t membership_key(int32_t patch, int32_t vertex) {
    return sc_hash(UINT64_C(1) << 63 | (uint64_t)patch << 32 | (uint64_t)vertex);
}

/* Sets the mark of the vertices that a member is joined to. */
SC_INLINE void mark_neighbours(chain *s, int32_t i, bool mark) {
    for (int64_t k = s->members[i].start; k < s->members[i + 1].start; k++)
        s->marked[s->members[s->neighbours[k]].vertex] = mark;
}

/* Whether member i may take the vertex of j. The pairs that j gives up are then free. */
SC_INLINE bool may_take(chain *s, int32_t i, int32_t j) {
    const int32_t vertex = s->members[j].vertex;
    if (s->members[i].patch >= 0 && s->members[i].patch != s->members[j].patch &&
        sc_keyset_has(&s->present, membership_key(s->members[i].patch, vertex)))
        return false;
    bool allowed = true, has_marks = false;
    for (int64_t k = s->members[i].start; k < s->members[i + 1].start && allowed; k++) {
        const int32_t other = s->members[s->neighbours[k]].vertex;
        if (other == vertex) {
            allowed = s->neighbours[k] == j;
        } else if (sc_keyset_has(&s->present, sc_pair_key(vertex, other))) {
            if (!has_marks) mark_neighbours(s, j, has_marks = true);
            allowed = s->marked[other];
        }
    }
    if (has_marks) mark_neighbours(s, j, false);
    return allowed;
}

SC_INLINE void change_key(chain *s, uint64_t key, bool add) {
    add ? sc_keyset_put(&s->present, key) : sc_keyset_take(&s->present, key);
}

/* Adds or removes the keys of member i, except that of its pair with j. */
SC_INLINE void change_keys(chain *s, int32_t i, int32_t j, bool add) {
    if (s->members[i].patch >= 0)
        change_key(s, membership_key(s->members[i].patch, s->members[i].vertex), add);
    for (int64_t k = s->members[i].start; k < s->members[i + 1].start; k++)
        if (s->neighbours[k] != j)
            change_key(s, sc_pair_key(s->members[i].vertex, s->members[s->neighbours[k]].vertex),
                       add);
}

SC_INLINE void prefetch_keys(const chain *s, int32_t i, int32_t vertex) {
    if (s->members[i].patch >= 0) {
        sc_keyset_prefetch(&s->present, membership_key(s->members[i].patch, vertex));
        sc_keyset_prefetch(&s->present, membership_key(s->members[i].patch, s->members[i].vertex));
    }
    for (int64_t k = s->members[i].start;
         k < SC_MIN(s->members[i + 1].start, s->members[i].start + 4); k++) {
        const int32_t other = s->members[s->neighbours[k]].vertex;
        sc_keyset_prefetch(&s->present, sc_pair_key(vertex, other));
        sc_keyset_prefetch(&s->present, sc_pair_key(s->members[i].vertex, other));
    }
}

/* Tries to exchange each of the `first` members with the one that its `choice` points to. Returns
 * the number of the ends of pairs that were moved. */
static int64_t try_exchanges(chain *s, const int32_t *first, const int32_t *const *choice, int n) {
    int32_t second[BATCH];
    for (int b = 0; b < n; b++) {
        second[b] = *choice[b];
        SC_PREFETCH(s->members + second[b]), SC_PREFETCH(s->members + second[b] + 1);
    }
    for (int b = 0; b < n; b++) SC_PREFETCH(s->neighbours + s->members[second[b]].start);
    for (int b = 0; b < n; b++)
        SC_PREFETCH(s->members + s->neighbours[s->members[second[b]].start]);
    for (int b = 0; b < n; b++) {
        prefetch_keys(s, first[b], s->members[second[b]].vertex);
        prefetch_keys(s, second[b], s->members[first[b]].vertex);
    }
    int64_t moved = 0;
    for (int b = 0; b < n; b++) {
        const int32_t i = first[b], j = second[b], u = s->members[i].vertex,
                      v = s->members[j].vertex;
        if (u == v || !may_take(s, i, j) || !may_take(s, j, i)) continue;
        change_keys(s, i, j, false), change_keys(s, j, i, false);
        s->members[i].vertex = v, s->members[j].vertex = u;
        change_keys(s, i, j, true), change_keys(s, j, i, true);
        moved += 2 * (s->members[i + 1].start - s->members[i].start);
    }
    return moved;
}

/* Sorts the numbers from 0 to n - 1 by their keys, which are below `bound`, and returns where each
 * key starts in `order`. If the keys are the ends of pairs, it can list their `other_ends`. */
static int64_t *sort_by_key(sc_run *run, const int32_t *keys, int64_t n, int64_t bound,
                            bool other_ends, int32_t *order) {
    int64_t *start = sc_zeros(run, bound + 2, sizeof *start);
    for (int64_t i = 0; i < n && !sc_failed_or_stopped(run, i + 1, STEPS_PER_POLL); i++)
        start[keys[i] + 2]++;
    for (int64_t k = 0; k < bound && start; k++) start[k + 2] += start[k + 1];
    for (int64_t i = 0; i < n && !sc_failed_or_stopped(run, i + 1, STEPS_PER_POLL); i++)
        order[start[keys[i] + 1]++] = other_ends ? keys[i ^ 1] : (int32_t)i;
    return start;
}

static void begin_chain(sc_run *run, chain *s, sc_members all) {
    const int64_t n = all.member_start[all.n_patches], n_pairs = all.pair_start[all.n_patches];
    int64_t n_keys = n_pairs, n_vertices = 0;
    for (int64_t i = 0; i < n; i++) n_vertices = SC_MAX(n_vertices, all.vertex[i] + 1);
    *s = (chain){.marked = sc_zeros(run, n_vertices, sizeof *s->marked),
                 .members = sc_alloc(run, n + 1, sizeof *s->members),
                 .neighbours = sc_alloc(run, 2 * n_pairs, sizeof *s->neighbours)};
    int64_t *start = sort_by_key(run, all.ends, 2 * n_pairs, n, true, s->neighbours);
    for (int32_t p = 0; p < all.n_patches && !sc_failed_or_stopped(run, p + 1, 1024); p++) {
        const int64_t size = all.member_start[p + 1] - all.member_start[p];
        for (int64_t i = all.member_start[p]; i < all.member_start[p + 1]; i++)
            s->members[i] = (member){all.vertex[i], size > 2 ? p : -1, start[i]};
        n_keys += size > 2 ? size : 0;
    }
    free(start);
    if (!sc_keyset_reset(run, &s->present, n_keys)) return;
    s->members[n].start = 2 * n_pairs;
    sc_put_pairs(run, &s->present, all.ends, n_pairs, all.vertex);
    for (int64_t i = 0; i < n && !sc_failed_or_stopped(run, i + 1, STEPS_PER_POLL); i++) {
        const member *own = s->members + i, *later = s->members + SC_MIN(i + BATCH / 4, n - 1);
        if (own->patch < 0) continue;
        sc_keyset_prefetch(&s->present, membership_key(later->patch, later->vertex));
        sc_keyset_put(&s->present, membership_key(own->patch, own->vertex));
    }
}

void sc_exchange_members(sc_run *run, sc_members all, const int32_t *pool, int32_t n_pools,
                         double sweeps, double enough, uint64_t seed) {
    const int64_t n = all.member_start[all.n_patches];
    chain s;
    begin_chain(run, &s, all);
    int32_t *by_pool = sc_alloc(run, n, sizeof *by_pool);
    int64_t *pool_start = sort_by_key(run, pool, n, n_pools, false, by_pool);
    sc_rng rng = sc_stream(seed, 0);
    int32_t i = (int32_t)sc_below(&rng, (uint64_t)n), first[BATCH];
    const int32_t *choice[BATCH];
    double to_move = enough * 2 * (double)all.pair_start[all.n_patches];
    for (int64_t done = 0; (double)done < sweeps * (double)n; done += BATCH) {
        if (done >= n && to_move <= 0) break;
        if (sc_failed_or_stopped(run, done + BATCH, 16 * BATCH)) break;
        int n_proposed = 0;
        /* Even and odd members take turns. Otherwise the move of one end of a lone pair would
         * change the keys that were prefetched for its other end. */
        for (int b = 0; b < BATCH; b++, i = i + 2 < n ? i + 2 : 1 - i % 2) {
            const int64_t *own = pool_start + pool[i];
            first[n_proposed] = i;
            choice[n_proposed] = by_pool + own[0] + (int64_t)sc_below(&rng, own[1] - own[0]);
            SC_PREFETCH(choice[n_proposed]);
            n_proposed += own[1] - own[0] > 1;
        }
        to_move -= (double)try_exchanges(&s, first, choice, n_proposed);
    }
    for (int64_t j = 0; j < n && !sc_outcome(run); j++) all.vertex[j] = s.members[j].vertex;
    free(s.marked), free(s.members), free(s.neighbours), free(by_pool), free(pool_start);
    sc_keyset_free(&s.present);
}
