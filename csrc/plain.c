#include "plain.h"

#include <math.h>

#include "shuffle.h"

int64_t sc_overloaded(sc_run *run, const int32_t *out, const int32_t *in, int64_t n) {
    int32_t top_out = 0, top_in = 0;
    for (int64_t v = 0; v < n; v++) {
        top_out = SC_MAX(top_out, out[v]);
        top_in = SC_MAX(top_in, in[v]);
    }
    if (top_out >= n) return top_out > 0;
    if (top_in >= n) return n;
    int32_t *next = sc_zeros(run, top_out + 2, sizeof *next),
            *order = sc_alloc(run, n, sizeof *order);
    int32_t *all = sc_zeros(run, top_in + 2, sizeof *all),
            *ahead = sc_zeros(run, top_in + 2, sizeof *ahead);
    int64_t failed = 0;
    if (!sc_outcome(run)) {
        for (int64_t v = 0; v < n; v++) {
            next[top_out - out[v] + 1]++;
            all[in[v]]++;
        }
        for (int32_t i = 0; i < top_out; i++) next[i + 1] += next[i];
        for (int32_t v = 0; v < n; v++) order[next[top_out - out[v]]++] = v;
        /* A vertex takes min(in, k) arcs from the first k, and one fewer if it is among them and
         * that limit binds. `wide` counts those with in >= k, and `wide_ahead` those of the k. */
        int64_t need = 0, room = 0, wide = n, wide_ahead = 0;
        for (int64_t k = 1; k <= top_in && !failed; k++) {
            const int32_t v = order[k - 1];
            need += out[v];
            room += wide -= all[k - 1];
            wide_ahead += (in[v] >= k) - ahead[k - 1];
            ahead[in[v]]++;
            if (need > room - wide_ahead) failed = k;
        }
    }
    free(next);
    free(order);
    free(all);
    free(ahead);
    return failed;
}

static const sc_pool *side(const sc_plan *plan, const sc_part *part, int32_t position) {
    return sc_pool_of(plan, plan->atoms[part->first_atom], position);
}

typedef struct {
    int64_t n;
    int32_t *vertex, *out, *in; /* One allocation. */
} sequence;

/* The vertices of both pools, with their degree in each. */
static sequence merge(sc_run *run, const sc_pool *a, const sc_pool *b) {
    const int64_t room = a->n_entries + (a == b ? 0 : b->n_entries);
    sequence s = {.vertex = sc_alloc(run, 3 * room, sizeof *s.vertex)};
    if (!s.vertex) return s;
    s.out = s.vertex + room;
    s.in = s.out + room;
    for (int64_t i = 0, j = 0; i < a->n_entries || j < b->n_entries; s.n++) {
        const int32_t u = i < a->n_entries ? a->vertices[i] : INT32_MAX;
        const int32_t v = j < b->n_entries ? b->vertices[j] : INT32_MAX;
        s.vertex[s.n] = SC_MIN(u, v);
        s.out[s.n] = u <= v ? a->degrees[i++] : 0;
        s.in[s.n] = v <= u ? b->degrees[j++] : 0;
    }
    return s;
}

int64_t sc_plain_overloaded(sc_run *run, const sc_plan *plan, int32_t atom) {
    const sc_pool *a = sc_pool_of(plan, atom, 0), *b = sc_pool_of(plan, atom, 1);
    if ((a->max_degree + INT64_C(1)) * b->max_degree <= a->n_stubs) return 0; /* Always enough. */
    if (a == b) return sc_overloaded(run, a->degrees, a->degrees, a->n_entries);
    const sequence s = merge(run, a, b);
    const int64_t failed = s.vertex ? sc_overloaded(run, s.out, s.in, s.n) : 0;
    free(s.vertex);
    return failed;
}

double sc_plain_cells(const sc_plan *plan, const sc_part *part) {
    return (double)side(plan, part, 0)->n_entries * side(plan, part, 1)->n_entries;
}

/* A heap of vertices, by remaining in-degree, then out-degree, then a random rank. */
typedef struct {
    const sequence *s;
    const int32_t *rank;
    int32_t *items, *index, size;
} heap;

static bool precedes(const heap *h, int32_t u, int32_t v) {
    const sequence *s = h->s;
    if (s->in[u] != s->in[v]) return s->in[u] > s->in[v];
    return s->out[u] != s->out[v] ? s->out[u] > s->out[v] : h->rank[u] > h->rank[v];
}

static void settle(heap *h, int32_t at, int32_t v) {
    for (; at && precedes(h, v, h->items[(at - 1) / 2]); at = (at - 1) / 2)
        h->index[h->items[at] = h->items[(at - 1) / 2]] = at;
    for (int64_t child; (child = 2 * (int64_t)at + 1) < h->size; at = (int32_t)child) {
        child += child + 1 < h->size && precedes(h, h->items[child + 1], h->items[child]);
        if (!precedes(h, h->items[child], v)) break;
        h->index[h->items[at] = h->items[child]] = at;
    }
    h->index[h->items[at] = v] = at;
}

static int32_t pull(heap *h, int32_t v) {
    const int32_t last = h->items[--h->size];
    if (last != v) settle(h, h->index[v], last);
    return v;
}

bool sc_can_construct(const sc_draft *d, int32_t atom) {
    const sc_form *form = sc_form_of(d->plan, atom);
    if (!form->pair) return false;
    const sc_pool *a = sc_pool_of(d->plan, atom, 0), *b = sc_pool_of(d->plan, atom, 1);
    const int64_t own_segments = a == b ? 2 : 1;
    return a->degrees && a->n_segments == own_segments && b->n_segments == own_segments &&
           !sc_plain_overloaded(d->run, d->plan, atom);
}

void sc_construct(sc_draft *d, int32_t atom) {
    const sc_pool *a = sc_pool_of(d->plan, atom, 0), *b = sc_pool_of(d->plan, atom, 1);
    sequence s = merge(d->run, a, b);
    int32_t *rank = sc_alloc(d->run, 5 * s.n, sizeof *rank);
    if (s.vertex && rank) {
        int32_t *order = rank + s.n, *chosen = order + s.n;
        int32_t *row = sc_place_in(d, atom, 0, 0).row;
        heap h = {&s, rank, chosen + s.n, chosen + 2 * s.n, 0};
        if (a == b) s.in = s.out;
        for (int32_t v = 0; v < s.n; v++) order[v] = v;
        sc_shuffle(&d->rng, order, s.n);
        for (int32_t i = 0; i < s.n; i++) rank[order[i]] = i;
        for (int32_t v = 0; v < s.n; v++) settle(&h, h.size++, v);
        for (int32_t i = 0; i < s.n && (i % 64 || !sc_stopped(d->run)); i++) {
            const int32_t u = pull(&h, order[i]), wanted = s.out[u];
            for (int32_t j = 0; j < wanted; j++) chosen[j] = pull(&h, h.items[0]);
            for (int32_t j = 0; j < wanted; j++) {
                *row++ = s.vertex[u];
                *row++ = s.vertex[chosen[j]];
                s.in[chosen[j]]--;
                settle(&h, h.size++, chosen[j]);
            }
            s.out[u] = 0;
            settle(&h, h.size++, u);
        }
    }
    free(s.vertex);
    free(rank);
}

typedef struct {
    sc_rng rng;
    bool symmetric;
    int32_t n_rows, words;
    uint64_t *bits;
    int32_t *own_column; /* The column of each row's vertex, or -1. */
    int32_t *by_degree;
    int32_t *columns; /* Room for a row's. */
    int64_t tried, made;
} matrix;

static int32_t entry_of(const sc_pool *pool, int32_t vertex) {
    int64_t low = 0;
    for (int64_t n = pool->n_entries; n > 1; n -= n / 2)
        low += pool->vertices[low + n / 2] <= vertex ? n / 2 : 0;
    return pool->vertices[low] == vertex ? (int32_t)low : -1;
}

SC_INLINE void flip(const matrix *m, int32_t row, int32_t column, uint64_t whether) {
    m->bits[(int64_t)row * m->words + (column >> 6)] ^= whether << (column & 63);
}

SC_INLINE int32_t list_bits(uint64_t word, int32_t base, int32_t *out, int32_t n) {
    for (; word; word &= word - 1) out[n++] = base + __builtin_ctzll(word);
    return n;
}

/* The columns that one row has and the other lacks, without those that would make a loop. */
SC_INLINE int32_t list_own(const matrix *m, int32_t row, int32_t other, int32_t *out) {
    const uint64_t *mine = m->bits + (int64_t)row * m->words,
                   *theirs = m->bits + (int64_t)other * m->words;
    const int32_t loop = m->own_column[other];
    int32_t n = 0;
    for (int32_t w = 0; w < m->words; w++)
        n = list_bits(mine[w] & ~theirs[w] & ~((uint64_t)(w == loop >> 6) << (loop & 63)), 64 * w,
                      out, n);
    return n;
}

/* u has no more stubs than v. It draws its columns from those of both, without replacement. */
static void trade(matrix *m, int32_t u, int32_t v) {
    int32_t *columns = m->columns;
    const int32_t of_u = list_own(m, u, v, columns);
    const int32_t of_v = of_u ? list_own(m, v, u, columns + of_u) : 0;
    int32_t exchanged = 0;
    for (int32_t i = 0; of_v && i < of_u; i++)
        exchanged += (int32_t)sc_below(&m->rng, (uint64_t)(of_u + of_v - i)) < of_v - exchanged;
    m->tried++;
    m->made += of_v > 0;
    for (int32_t *list = columns, n = of_u, pass = 0; pass < 2; pass++, list += of_u, n = of_v)
        for (int32_t i = 0; i < exchanged; i++) {
            const int32_t at = i + (int32_t)sc_below(&m->rng, (uint64_t)(n - i)), column = list[at];
            list[at] = list[i];
            flip(m, u, column, 1);
            flip(m, v, column, 1);
            flip(m, m->symmetric ? column : u, u, m->symmetric);
            flip(m, m->symmetric ? column : u, v, m->symmetric);
        }
}

/* Half of the trades are between rows of nearly equal degree: in a tight sequence only those
 * differ both ways, and a hub gains little from a leaf. */
static void trade_round(matrix *m, int64_t round) {
    for (int32_t i = (int32_t)(round % 2); i < m->n_rows; i += 2) {
        const uint64_t bits = sc_bits(&m->rng);
        const int32_t j = bits & 1 ? (int32_t)sc_below(&m->rng, (uint64_t)m->n_rows)
                                   : i + __builtin_ctzll(bits | UINT64_C(1) << 32);
        if (j != i && j < m->n_rows)
            trade(m, m->by_degree[SC_MIN(i, j)], m->by_degree[SC_MAX(i, j)]);
    }
}

/* How far the fullest or the emptiest row is from the mean: its entries change that much slower. */
static double imbalance(const sc_pool *rows, const sc_pool *columns, int32_t least) {
    const double mean = (double)rows->n_stubs / rows->n_entries, width = (double)columns->n_entries;
    return fmin(30, fmax(rows->max_degree / mean, (width - least) / fmax(width - mean, 1)));
}

static bool load(sc_draft *d, matrix *m, const sc_pool *a, const sc_pool *b, const int32_t *slots) {
    int32_t *next = sc_zeros(d->run, a->max_degree + 2, sizeof *next);
    m->bits = sc_zeros(d->run, (int64_t)m->n_rows * m->words, sizeof *m->bits);
    m->own_column = sc_alloc(d->run, 2 * a->n_entries + b->n_entries, sizeof *m->own_column);
    if (!sc_outcome(d->run)) {
        m->by_degree = m->own_column + m->n_rows;
        m->columns = m->by_degree + m->n_rows;
        for (int32_t r = 0; r < m->n_rows; r++) next[a->degrees[r] + 1]++;
        for (int32_t i = 0; i < a->max_degree; i++) next[i + 1] += next[i];
        for (int32_t r = 0; r < m->n_rows; r++) {
            m->by_degree[next[a->degrees[r]]++] = r;
            m->own_column[r] = entry_of(b, a->vertices[r]);
        }
    }
    for (int64_t e = 0;
         e < d->part->n_keys && !(e % 65536 ? sc_outcome(d->run) : sc_stopped(d->run)); e++) {
        const int32_t r = entry_of(a, slots[2 * e]), c = entry_of(b, slots[2 * e + 1]);
        flip(m, r, c, 1);
        if (m->symmetric) flip(m, c, r, 1);
    }
    free(next);
    return !sc_outcome(d->run);
}

void sc_trade(sc_draft *d, double folds, double least_rounds) {
    const int32_t atom = d->plan->atoms[d->part->first_atom];
    const sc_pool *a = side(d->plan, d->part, 0), *b = side(d->plan, d->part, 1);
    int32_t *slots = sc_place_in(d, atom, 0, 0).row;
    matrix m = {sc_stream(sc_bits(&d->rng), 0), a == b, (int32_t)a->n_entries,
                (int32_t)SC_CEIL_DIV(b->n_entries, 64)};
    if (load(d, &m, a, b, slots)) {
        const double base = folds * (2 + imbalance(a, b, a->degrees[m.by_degree[0]]));
        const int64_t warm_up = (int64_t)(base / 4);
        for (int64_t round = 0; round < warm_up && !sc_stopped(d->run); round++)
            trade_round(&m, round);
        const double rounds =
            fmax(least_rounds, base / fmax(0.1, (m.made + 0.5) / (m.tried + 1.0)));
        for (int64_t round = 0; round < rounds && !sc_stopped(d->run); round++)
            trade_round(&m, round);
        for (int32_t r = 0; r < m.n_rows; r++) {
            int32_t n = 0;
            for (int32_t w = 0; w < m.words; w++)
                n = list_bits(m.bits[(int64_t)r * m.words + w], 64 * w, m.columns, n);
            for (int32_t i = 0; i < n; i++) {
                if (m.symmetric && m.columns[i] < r) continue;
                *slots++ = a->vertices[r];
                *slots++ = b->vertices[m.columns[i]];
            }
        }
        d->moves[2 * atom] += m.tried;
        d->moves[2 * atom + 1] += m.made;
    }
    free(m.bits);
    free(m.own_column);
}
