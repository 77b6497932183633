#include "look_alike/projection.h"

#include "base/bitset.h"
#include "look_alike/patch.h"

/* A hub's row takes at most four times the memory that its list would. */
SC_INLINE bool is_hub(int64_t room, int64_t words) { return 2 * room > words; }

sc_projection sc_new_projection(sc_run *run, int32_t n_vertices, const int64_t *room,
                                int64_t n_pairs) {
    const int64_t words = sc_words(n_vertices);
    int64_t n_words = 0, n_listed = 0;
    for (int32_t v = 0; v < n_vertices; v++) {
        if (is_hub(room[v], words))
            n_words += words;
        else
            n_listed += room[v];
    }
    sc_projection p = {.n_vertices = n_vertices,
                       .of = sc_zeros(run, n_vertices, sizeof *p.of),
                       .rows = sc_zeros(run, n_words, sizeof *p.rows),
                       .lists = sc_alloc(run, n_listed, sizeof *p.lists),
                       .marked = sc_zeros(run, n_vertices, sizeof *p.marked),
                       .shared = sc_alloc(run, (int64_t)n_vertices + 1, sizeof *p.shared)};
    if (!sc_keyset_reset(run, &p.repeats, n_pairs / 2 + 1)) return p;
    n_words = n_listed = 0;
    for (int32_t v = 0; v < n_vertices; v++) {
        if (is_hub(room[v], words))
            p.of[v].row = p.rows + n_words, n_words += words;
        else
            p.of[v].list = p.lists + n_listed, n_listed += room[v];
    }
    return p;
}

void sc_projection_free(sc_projection *p) {
    free(p->of), free(p->rows), free(p->lists), free(p->marked), free(p->shared);
    sc_keyset_free(&p->repeats);
}

static void change_neighbour(sc_neighbours *own, int32_t v, int sign) {
    if (own->row) {
        sc_flip_bit(own->row, v);
    } else if (sign > 0) {
        own->list[own->degree++] = v;
    } else {
        int32_t *at = own->list + --own->degree; /* A swap that is undone added the last ones. */
        while (*at != v) at--;
        *at = own->list[own->degree];
    }
}

static bool are_joined(const sc_projection *p, int32_t u, int32_t v) {
    const bool turned = p->of[u].row || (!p->of[v].row && p->of[v].degree < p->of[u].degree);
    const sc_neighbours *own = p->of + (turned ? v : u);
    const int32_t other = turned ? u : v;
    if (own->row) return sc_has_bit(own->row, other);
    bool found = false;
    for (int32_t i = 0; i < own->degree; i++) found |= own->list[i] == other;
    return found;
}

bool sc_change_projection(sc_projection *p, int32_t u, int32_t v, int sign) {
    if (u == v) return false; /* A hyperedge may list a vertex twice. */
    sc_neighbours *a = p->of + u, *b = p->of + v;
    const uint64_t key = sc_pair_key(u, v);
    if (sign > 0 ? are_joined(p, u, v)
                 : a->repeats && b->repeats && sc_keyset_has(&p->repeats, key)) {
        if (sign > 0)
            sc_keyset_add(&p->repeats, key);
        else
            sc_keyset_remove(&p->repeats, key);
        a->repeats += sign, b->repeats += sign;
        return false;
    }
    if (sc_outcome(p->repeats.run)) return false; /* The set may then have lost count. */
    change_neighbour(a, v, sign), change_neighbour(b, u, sign);
    return true;
}

int32_t sc_shared_neighbours(sc_projection *p, int32_t u, int32_t v) {
    const bool turned = p->of[u].row || (!p->of[v].row && p->of[u].degree < p->of[v].degree);
    const sc_neighbours read = p->of[turned ? v : u], asked = p->of[turned ? u : v];
    int32_t n = 0, *shared = p->shared;
    if (read.row) {
        for (int32_t w = 0; w < (int32_t)sc_words(p->n_vertices); w++)
            SC_EACH_BIT(bit, read.row[w] & asked.row[w]) shared[n++] = 64 * w + (int32_t)bit;
    } else if (asked.row) {
        for (const int32_t *x = read.list; x < read.list + read.degree; x++)
            shared[n] = *x, n += sc_has_bit(asked.row, *x);
    } else {
        for (int32_t i = 0; i < asked.degree; i++) p->marked[asked.list[i]] = true;
        for (const int32_t *x = read.list; x < read.list + read.degree; x++)
            shared[n] = *x, n += p->marked[*x];
        for (int32_t i = 0; i < asked.degree; i++) p->marked[asked.list[i]] = false;
    }
    return n;
}
