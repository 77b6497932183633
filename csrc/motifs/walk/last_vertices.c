#include "motifs/walk/last_vertices.h"

/* The group of a type. It is added, without members, if it is new. */
SC_INLINE group *group_of(const walk *s, walker *w, uint64_t type) {
    const int32_t mask = (int32_t)((INT64_C(1) << s->table_bits) - 1);
    const bool fits = s->table_bits > s->type_bits; /* Then a type is its own hash. */
    int32_t cell = (int32_t)(fits ? type : type * SC_GOLDEN >> (64 - s->table_bits));
    while (!fits && w->group_at[cell] && w->groups[w->group_at[cell] - 1].type != type)
        cell = (cell + 1) & mask;
    if (!w->group_at[cell]) {
        w->groups[w->n_groups] = (group){type, 0, cell, -1, 0};
        w->group_at[cell] = ++w->n_groups;
    }
    return w->groups + w->group_at[cell] - 1;
}

/* Removes all groups but the first n. */
SC_INLINE void keep_groups(walker *w, int32_t n) {
    while (w->n_groups > n) w->group_at[w->groups[--w->n_groups].cell] = 0;
}

static void group_by_type(const walk *s, walker *w, const int32_t *candidates, int32_t n) {
    for (int32_t i = 0; i < n; i++) {
        group *own = group_of(s, w, w->state[candidates[i]] & ~BARRED);
        w->next_alike[i] = own->first;
        own->first = i, own->count++;
    }
}

/* The number of ways to take one candidate from each of two groups. */
SC_INLINE uint64_t pairs_of(const group *p, const group *q) {
    const uint64_t n = (uint64_t)p->count;
    return p == q ? n * (n - 1) / 2 : n * (uint64_t)q->count;
}

SC_INLINE uint64_t *page_of(const walk *s, walker *w, sc_code code, uint64_t type) {
    uint64_t **page = w->pages + ((uint64_t)code << s->type_bits | type);
    if (SC_UNLIKELY(!*page)) *page = sc_zeros(s->census->run, s->layout.size, sizeof **page);
    return *page;
}

/* Counts every pair of the groups' members as if its two vertices were not adjacent. `candidates`
 * is needed only per vertex. */
SC_INLINE void count_pairs(const walk *s, walker *w, sc_code code, const int32_t *candidates) {
    const group *end = w->groups + w->n_groups;
    for (const group *p = w->groups; p < end; p++) {
        if (!p->count) continue;
        if (sc_note_work(&w->worker, end - p)) return;
        uint64_t *page = w->pages ? page_of(s, w, code, p->type) : NULL;
        if (page) {
            for (const group *q = p; q < end; q++)
                page[s->layout.row_at[q->type]] += pairs_of(p, q);
            continue;
        }
        for (const group *q = p + (p->count == 1); q < end; q++) {
            if (!q->count) continue;
            const sc_code whole = completed(s, code, p->type, q->type);
            if (!s->census->by_vertex) {
                sc_record(&w->tally, whole, 0, 0, pairs_of(p, q));
                continue;
            }
            sc_roles *roles = sc_roles_of(&w->tally, whole);
            if (!roles) continue;
            sc_defer(&w->tally, roles, pairs_of(p, q));
            const int32_t *vertex = s->graph->vertex;
            const int64_t *column = roles->column + s->last_depth;
            const uint64_t partners = (uint64_t)(q->count - (p == q));
            for (int32_t i = p->first; i >= 0; i = w->next_alike[i])
                sc_credit(&w->tally, vertex[candidates[i]], column[0], partners);
            for (int32_t i = q->first; p != q && i >= 0; i = w->next_alike[i])
                sc_credit(&w->tally, vertex[candidates[i]], column[1], (uint64_t)p->count);
        }
    }
}

static void record_batch(walker *w) {
    sc_code_table *table = &w->tally.codes;
    for (int64_t i = 0; table->cells && i < w->n_batched; i++)
        SC_PREFETCH_WRITE(table->cells + sc_home_of(table, sc_code_of(w->batch + i)));
    for (int64_t i = 0; i < w->n_batched; i++)
        *sc_value_of(&w->tally, table, sc_code_of(w->batch + i)) += w->batch[i].value;
    w->n_batched = 0;
}

/* Counts `times` times each set that ends in the candidate x and a neighbour of it that is not
 * barred. Per vertex, `times` must be 1, and the false counts of count_pairs are undone here. */
SC_INLINE void count_neighbours(const walk *s, walker *w, sc_code code, int32_t x, uint64_t times) {
    const int64_t first = s->graph->start[x], end = s->graph->start[x + 1];
    const int32_t *to = s->graph->to, root = w->root;
    const uint64_t *state = w->state, type = state[x];
    const sc_link *link = s->link;
    int64_t k = first;
    if (w->pages) {
        uint64_t *restrict page = page_of(s, w, code, type);
        const uint64_t spare = UINT64_C(1) << s->type_bits;
        const uint32_t *row_at = s->layout.row_at, *column_of = s->layout.column_of;
        for (; page && k < end && to[k] < root; k++)
            page[row_at[SC_MIN(state[to[k]], spare)] + column_of[link[k]]] += times;
    } else if (!s->census->by_vertex) {
        /* A barred neighbour's code is overwritten, which avoids a branch that is hard to predict.
         */
        const sc_code start = completed(s, code, type, 0);
        const uint64_t stride = UINT64_C(1) << s->link_bits;
        int64_t n = w->n_batched;
        for (; k < end && to[k] < root; k++) {
            w->batch[n] = sc_cell_of(start | sc_wide_product(state[to[k]], stride) | link[k]);
            w->batch[n].value = times;
            n += !(state[to[k]] & BARRED);
        }
        if ((w->n_batched = n) >= BATCH) record_batch(w);
    } else {
        for (const int32_t *vertex = s->graph->vertex; k < end && to[k] < root; k++) {
            const uint64_t other = state[to[k]];
            if (other & BARRED) continue;
            const sc_code apart = completed(s, code, type, other);
            sc_record(&w->tally, apart | link[k], vertex[x], vertex[to[k]], 1);
            if (other & s->type_links)
                sc_record(&w->tally, apart, vertex[x], vertex[to[k]], (uint64_t)-1);
        }
    }
    w->total += (uint64_t)(k - first) * times;
    sc_note_work(&w->worker, k - first + STEPS_PER_CANDIDATE);
}

/* Counts the sets that end in one of these n candidates and a neighbour of it, each set once. */
SC_INLINE void count_edges_at(const walk *s, walker *w, sc_code code, const int32_t *candidates,
                              int32_t n) {
    for (int32_t i = 0; i < n && !w->worker.stopped; i++) {
        count_neighbours(s, w, code, candidates[i], 1);
        w->state[candidates[i]] |= BARRED;
    }
    set_barred(w, candidates, n, false);
}

void sc_add_two(const walk *s, walker *w, sc_code code, const int32_t *candidates, int32_t n) {
    group_by_type(s, w, candidates, n);
    count_pairs(s, w, code, candidates);
    keep_groups(w, 0);
    w->total += (uint64_t)n * (uint64_t)n / 2;
    count_edges_at(s, w, code, candidates, n);
    if (s->census->by_vertex) sc_credit_shared(&w->tally, w->placed);
}

/* The bits of a type that hold its link to the last vertex that is placed. */
SC_INLINE uint64_t last_link(const walk *s) { return (UINT64_C(1) << s->link_bits) - 1; }

/* Places v as the last vertex, and lists its neighbours that are not barred. Returns their number.
 */
SC_INLINE int32_t place_last(const walk *s, walker *w, int32_t v, int32_t *near) {
    const sc_adjacency *g = s->graph;
    int32_t n = 0;
    for (int64_t k = g->start[v]; k < g->start[v + 1] && g->to[k] < w->root; k++) {
        uint64_t *state = w->state + (near[n] = g->to[k]);
        SC_PREFETCH(g->to + g->start[g->to[k]]);
        n += !(*state & BARRED);
        *state |= s->link[k];
    }
    return n;
}

/* Adds `change` to the group that each of these vertices had before the last one was placed, if it
 * was a candidate then. */
SC_INLINE void change_old_groups(const walk *s, walker *w, const int32_t *vertices, int32_t n,
                                 int32_t change) {
    for (int32_t i = 0; i < n; i++) {
        const uint64_t type = w->state[vertices[i]] & ~last_link(s);
        if (type & s->type_links) group_of(s, w, type)->count += change;
    }
}

/* Counts the sets whose third-last vertex is v, apart from the edges that v does not touch. The
 * groups hold the `earlier` candidates. */
static void take_turn(const walk *s, walker *w, sc_code code, int32_t v, int32_t earlier) {
    int32_t *near = w->candidates + s->last_depth * s->room;
    const int32_t n_groups = w->n_groups, n = place_last(s, w, v, near);
    change_old_groups(s, w, near, n, -1);
    for (int32_t i = 0; i < n; i++) group_of(s, w, w->state[near[i]])->count++;
    count_pairs(s, w, code, NULL);
    keep_groups(w, n_groups);
    change_old_groups(s, w, near, n, 1);
    w->total += (uint64_t)(earlier + n) * (uint64_t)(earlier + n) / 2;
    count_edges_at(s, w, code, near, n);
    take_back(s, w, s->last_depth - 1, v);
}

void sc_add_three(const walk *s, walker *w, sc_code code, const int32_t *candidates, int32_t first,
                  int32_t n) {
    const sc_code start = code << sc_block_bits(&s->census->format, s->last_depth - 1);
    for (int32_t i = first; i < n; i++) group_of(s, w, w->state[candidates[i]])->waiting++;
    set_barred(w, candidates, n, true);
    for (int32_t i = 0; i < n && !sc_note_work(&w->worker, STEPS_PER_PLACING); i++) {
        const int32_t v = candidates[i];
        group *own = group_of(s, w, w->state[v] & ~BARRED);
        if (i >= first) {
            own->waiting--;
            take_turn(s, w, start | own->type >> s->link_bits, v, i);
        }
        /* From now on v is an earlier candidate, for all that are still waiting. */
        w->state[v] &= ~BARRED;
        own->count++;
        for (const group *p = w->groups; p < w->groups + w->n_groups; p++)
            if (p->waiting)
                count_neighbours(s, w, start | p->type >> s->link_bits, v, (uint64_t)p->waiting);
    }
    keep_groups(w, 0);
}

/* The steps of one call of count_neighbours. */
static double reading_steps(const walk *s, const walker *w, int32_t x) {
    const int64_t *start = s->graph->start;
    const int64_t end = sc_lower_bound(s->graph->to, start[x], start[x + 1], w->root);
    return (double)(end - start[x] + STEPS_PER_CANDIDATE);
}

double sc_steps_for_two(const walk *s, walker *w, const int32_t *candidates, int32_t i, int32_t n) {
    group_by_type(s, w, candidates, n);
    const double n_groups = w->n_groups;
    keep_groups(w, 0);
    return n_groups * (n_groups + 1) / 2 / n + reading_steps(s, w, candidates[i]);
}

double sc_steps_for_three(const walk *s, walker *w, const int32_t *candidates, int32_t i,
                          int32_t n) {
    const int32_t v = candidates[i];
    int32_t *near = w->candidates + s->last_depth * s->room;
    group_by_type(s, w, candidates + i + 1, n - i - 1);
    double steps = STEPS_PER_PLACING + w->n_groups * reading_steps(s, w, v);
    group_by_type(s, w, candidates, i);
    const int32_t n_near = place_last(s, w, v, near);
    group_by_type(s, w, near, n_near);
    steps += (double)w->n_groups * (w->n_groups + 1) / 2;
    keep_groups(w, 0);
    /* The longest lists come last. Further from them, one list stands for more and more others. */
    for (int32_t left = n_near, alike; left; left -= alike) {
        alike = SC_MIN(left, 1 + (n_near - left) / 2);
        steps += alike * reading_steps(s, w, near[left - 1 - alike / 2]);
    }
    take_back(s, w, s->last_depth - 1, v);
    return steps;
}

/* Takes the code of a set whose last two vertices are adjacent. Returns the code under which
 * sc_add_three has also counted it, as if the third-last vertex had no link to them, or 0 if it has
 * not. The first of the two in that code is a candidate, as in all codes. */
static sc_code without_last_links(const walk *s, sc_code code) {
    const uint64_t type_mask = (UINT64_C(1) << s->type_bits) - 1, old = ~last_link(s);
    const sc_link link = (sc_link)((uint64_t)code & last_link(s));
    const uint64_t y = (uint64_t)(code >>= s->link_bits) & type_mask;
    const uint64_t x = (uint64_t)(code >>= s->type_bits) & type_mask;
    code >>= s->type_bits;
    if (!link || !(x & last_link(s))) return 0;
    if (x & old & s->type_links) return completed(s, code, x & old, y & old) | link;
    if (!(y & old & s->type_links)) return 0;
    return completed(s, code, y & old, x & old) |
           (s->census->format.directed ? sc_reversed(link) : link);
}

/* The code under which count_pairs has also counted a set, or 0 if it has not. */
static sc_code without_last_edge(const walk *s, sc_code code) {
    const bool both_candidates = (uint64_t)(code >> s->link_bits) & s->type_links;
    return code & last_link(s) && both_candidates ? code & ~(sc_code)last_link(s) : 0;
}

/* Takes back the false counts of sc_add_three. sc_sum_pages does so for those of count_pairs. */
static void correct_pages(const walk *s, walker *w) {
    const sc_page_layout *layout = &s->layout;
    const uint64_t type_mask = (UINT64_C(1) << s->type_bits) - 1;
    for (int64_t i = 0; i < layout->n_pages; i++) {
        if (!w->pages[i] || !((uint64_t)i & last_link(s))) continue;
        if (sc_note_work(&w->worker, layout->size)) return;
        for (int32_t r = 0; r < layout->n_rows; r++)
            for (int32_t c = 1; c < layout->n_columns; c++) {
                const uint64_t count = w->pages[i][r * layout->n_columns + c];
                if (!count) continue;
                const uint64_t own = ((uint64_t)i << s->type_bits | layout->types[r])
                                     << s->link_bits;
                const uint64_t code = (uint64_t)without_last_links(s, own | layout->links[c]);
                if (!code) continue;
                uint64_t *page = page_of(s, w, 0, code >> s->link_bits >> s->type_bits);
                if (!page) return;
                page[layout->row_at[code >> s->link_bits & type_mask] +
                     layout->column_of[code & last_link(s)]] -= count;
            }
    }
}

/* For each count in the hash table, takes as much from the code that `false_code` gives. */
SC_INLINE void correct_table(const walk *s, walker *w,
                             sc_code (*false_code)(const walk *, sc_code)) {
    const sc_code_table *table = &w->tally.codes;
    for (int64_t i = 0; i < table->capacity; i++) {
        if (sc_stopped_every(s->census->run, i + 1, SC_WORK_PER_POLL)) return;
        const uint64_t count = table->cells[i].value;
        const sc_code code = count ? false_code(s, sc_code_of(table->cells + i)) : 0;
        if (!code) continue;
        sc_cell *other = sc_find_cell(table, code);
        if (sc_code_of(other)) {
            other->value -= count;
            continue;
        }
        /* The table cannot grow now. So the motif takes the amount, and its own correction. */
        const sc_code apart = without_last_edge(s, code);
        sc_add_to_motif(&w->tally, code, -count);
        if (apart) sc_add_to_motif(&w->tally, apart, count);
    }
}

void sc_correct_totals(const walk *s, walker *w) {
    if (s->census->by_vertex) return;
    if (w->pages) {
        if (sc_adds_three(s)) correct_pages(s, w);
        sc_sum_pages(&s->layout, w->pages, &w->tally, &w->worker);
        return;
    }
    record_batch(w);
    if (sc_adds_three(s)) correct_table(s, w, without_last_links);
    correct_table(s, w, without_last_edge);
}
