#include "draw.h"

#include <string.h>

enum { CELLS = 4 }; /* Of a chain's guide, for each node. */

/* These are not round, so that the last bit of a fitted weight decides nothing. */
#define HEAVY 1.3713
#define CHUNK_COPIES 8190.7
#define ROW_STUBS 8193.3

/* What a draw reads of a node. */
typedef struct {
    double sum; /* The digits of its total. */
    union {
        int64_t first;         /* Of its row in `members`, or the row's first vertex inverted. */
        double cells_per_unit; /* In an empty node; 0 if the chain's totals differ in scale. */
    };
    int32_t row_size, size, next, empty;
} step;

typedef struct {
    int64_t first, end; /* Atoms, by their place in the diagram. */
    int32_t low, high;  /* If they differ, the one atom's paths start at a node in (low, high]. */
} chunk;

struct sc_sampler {
    sc_diagram diagram;
    const int32_t *members;
    sc_wide *atom_weights;
    step *steps;
    int32_t *guide; /* For each cell of a chain's total, the first node that reaches into it. */
    sc_list chunks;
    int32_t max_order;
};

static void index_chain(sc_sampler *s, int32_t empty, int32_t last) {
    const sc_node *nodes = s->diagram.nodes;
    for (int32_t i = empty + 1; i <= last; i++) {
        const sc_pick *pick = &s->diagram.picks[nodes[i].pick];
        int64_t first = s->diagram.model->terms[pick->term].first;
        first += first < 0 ? -pick->row_first : pick->row_first;
        s->steps[i] = (step){nodes[i].total.digits, {first}, pick->row_size, pick->size,
                             nodes[i].next,         empty};
    }
    s->steps[empty] = (step){.cells_per_unit = 0};
    if (nodes[empty + 1].total.scale != nodes[last].total.scale) return;
    int64_t cells = (int64_t)CELLS * (last - empty);
    double per_unit = s->steps[empty].cells_per_unit = (double)cells / nodes[last].total.digits;
    int32_t *guide = s->guide + (int64_t)CELLS * empty, at = empty + 1;
    for (int64_t cell = 0; cell <= cells + 1; cell++) {
        while (at < last && s->steps[at].sum * per_unit < (double)cell) at++;
        guide[cell] = at;
    }
}

static void add_chunk(sc_run *run, sc_sampler *s, chunk made) {
    chunk *room = made.first < made.end ? sc_append(run, &s->chunks, sizeof *room) : NULL;
    if (room) *room = made;
}

/* A node has fewer copies than its paths' weights add up to, and than its row has stubs. */
static void cut_atom(sc_run *run, sc_sampler *s, int64_t i) {
    const sc_diagram *d = &s->diagram;
    const sc_placement *own = &d->placements[i];
    sc_wide rest = sc_times(s->atom_weights[i], own->arrangements);
    for (int64_t r = own->first_root + 1; r < own[1].first_root; r++)
        rest = sc_times(rest, d->nodes[d->roots[r]].total);
    int32_t high = d->roots[own->first_root], empty = d->nodes[high].empty;
    double copies = 0;
    for (int32_t at = high; at > empty; at--) {
        const sc_pick *pick = &d->picks[d->nodes[at].pick];
        sc_wide paths =
            sc_times(sc_times(pick->ways, pick->weight), d->nodes[d->nodes[at].next].total);
        copies += SC_MIN(sc_narrowed(sc_times(paths, rest)),
                         pick->row_size * d->model->terms[pick->term].degree);
        if (copies < CHUNK_COPIES && at > empty + 1) continue;
        add_chunk(run, s, (chunk){i, i + 1, at - 1, high});
        high = at - 1, copies = 0;
    }
}

sc_sampler *sc_sampler_new(sc_run *run, const sc_canonical *model, const int64_t *atoms,
                           int64_t n_atoms, const double *parameters, int64_t n_terms,
                           const int32_t *members, int64_t max_nodes) {
    sc_sampler *s = sc_zeros(run, 1, sizeof *s);
    if (!s) return NULL;
    int32_t *scratch = sc_zeros(run, model->pools.n_pools, sizeof *scratch);
    sc_diagram *d = &s->diagram;
    *d = sc_diagram_of(run, model, atoms, n_atoms,
                       (sc_diagram_options){ROW_STUBS, max_nodes, scratch});
    free(scratch);
    s->members = members;
    s->atom_weights = sc_alloc(run, n_atoms, sizeof *s->atom_weights);
    s->steps = sc_alloc(run, d->n_nodes, sizeof *s->steps);
    s->guide = sc_alloc(run, CELLS * d->n_nodes, sizeof *s->guide);
    if (!sc_outcome(run)) {
        sc_weigh(d, parameters, 0);
        for (int64_t last = d->n_nodes - 1; last > SC_FILLED; last = d->nodes[last].empty - 1)
            index_chain(s, d->nodes[last].empty, (int32_t)last);
        int64_t first = 0;
        double copies = 0;
        for (int64_t i = 0; i < n_atoms; i++) {
            double count = model->pools.counts[atoms[i]];
            s->atom_weights[i] = sc_wide_exp(parameters[n_terms + i]);
            s->max_order = SC_MAX(s->max_order, sc_shape_of(model->atoms, atoms[i])->order);
            if ((copies += count + 1) < CHUNK_COPIES) continue;
            add_chunk(run, s, (chunk){first, count < CHUNK_COPIES ? i + 1 : i, 0, 0});
            if (count >= CHUNK_COPIES) cut_atom(run, s, i);
            first = i + 1, copies = 0;
        }
        add_chunk(run, s, (chunk){first, n_atoms, 0, 0});
    }
    if (!sc_outcome(run)) return s;
    sc_sampler_free(s);
    return NULL;
}

void sc_sampler_free(sc_sampler *s) {
    if (!s) return;
    sc_diagram_free(&s->diagram);
    free(s->atom_weights), free(s->steps), free(s->guide), free(s->chunks.items), free(s);
}

int64_t sc_sampler_chunks(const sc_sampler *s) { return s->chunks.count; }

/* The state of one worker. */
typedef struct {
    sc_run *run;
    const sc_sampler *sampler;
    sc_rng rng;
    sc_list slots;
    sc_list seen; /* A hash table: 24 bits of a copy's hash, and its row + 1. */
    uint32_t work;

    /* The atom in hand. A path's vertices are listed by pool, and vertex i goes to place[i]. */
    const sc_shape *shape;
    const int32_t *roots;
    int32_t n_roots;
    bool mixed, shuffled;
    int32_t *path, *vertices, *pools, *place; /* max_order entries each. */
    sc_wide *later_total, *later_top;         /* Of the groups after each. */
} drawer;

static bool reserve(sc_run *run, sc_list *list, int64_t count, size_t size) {
    if (count <= list->capacity) return true;
    int64_t capacity = count + list->capacity / 2;
    void *items = realloc(list->items, (size_t)capacity * size);
    if (items)
        list->items = items, list->capacity = capacity;
    else
        sc_fail(run, SC_NO_MEMORY);
    return items;
}

SC_INLINE bool interrupted(drawer *w) { return !(++w->work & 0xffff) && sc_stopped(w->run); }

/* Counts the uniform numbers whose product stays above exp(-mean). */
static int64_t poisson(drawer *w, double mean) {
    int64_t count = 0;
    for (; mean > 0 && !interrupted(w); mean -= 499.3) {
        double limit = exp(-SC_MIN(mean, 499.3));
        for (double left = sc_uniform(&w->rng); left > limit; left *= sc_uniform(&w->rng)) count++;
    }
    return count;
}

static int32_t choose_slowly(const sc_node *nodes, int32_t low, int32_t high, double u) {
    sc_wide whole = nodes[high].total;
    double floor = sc_ratio(nodes[low].total, whole), target = floor + u * (1 - floor);
    while (high > low + 1) {
        int32_t middle = low + (high - low) / 2;
        *(sc_ratio(nodes[middle].total, whole) > target ? &high : &low) = middle;
    }
    return high;
}

/* A node in (low, high], with the weight of the paths that take its pick. */
SC_INLINE int32_t choose(const sc_sampler *s, sc_rng *rng, int32_t low, int32_t high) {
    const step *steps = s->steps;
    int32_t empty = steps[high].empty;
    double u = sc_uniform(rng), per_unit = steps[empty].cells_per_unit;
    if (__builtin_expect(per_unit == 0, 0)) return choose_slowly(s->diagram.nodes, low, high, u);
    double target = steps[low].sum + u * (steps[high].sum - steps[low].sum);
    if (__builtin_expect(target >= steps[high].sum, 0)) return high;
    const int32_t *cell = s->guide + (int64_t)CELLS * empty + (int64_t)(target * per_unit);
    int32_t at = cell[0] + (steps[cell[0]].sum <= target);
    if (__builtin_expect(steps[at].sum <= target, 0))
        for (int32_t last = cell[1]; at < last;) {
            int32_t middle = at + (last - at) / 2;
            if (steps[middle].sum > target)
                last = middle;
            else
                at = middle + 1;
        }
    return at;
}

/* Distinct members of a node's row, in a uniform order. */
SC_INLINE int32_t take(const sc_sampler *s, sc_rng *rng, int32_t node, int32_t *vertices) {
    const step *at = &s->steps[node];
    for (int32_t i = 0;;) {
        int64_t member = (int64_t)sc_below(rng, (uint64_t)at->row_size);
        vertices[i] =
            at->first < 0 ? (int32_t)(~at->first + member) : s->members[at->first + member];
        if (__builtin_expect(at->size == 1, 1)) return 1;
        int32_t j = 0;
        while (vertices[j] != vertices[i]) j++;
        if (j == i && ++i == at->size) return i;
    }
}

static void sort_by_pool(drawer *w, int32_t length) {
    const sc_diagram *d = &w->sampler->diagram;
    for (int32_t i = 0, n = 0; i < length; i++)
        for (int32_t p = d->nodes[w->path[i]].pick; p >= 0; p = d->picks[p].parent, n++) {
            int32_t pool = d->model->terms[d->picks[p].term].pool, vertex = w->vertices[n], j = n;
            for (; j && w->pools[j - 1] > pool; j--)
                w->pools[j] = w->pools[j - 1], w->vertices[j] = w->vertices[j - 1];
            w->pools[j] = pool, w->vertices[j] = vertex;
        }
}

/* A uniform copy among those on the path. */
SC_INLINE void fill_row(drawer *w, sc_rng *rng, int32_t order, int32_t length, int32_t *row) {
    int32_t *vertices = w->vertices;
    for (int32_t i = 0, n = 0; i < length; i++)
        n += take(w->sampler, rng, w->path[i], vertices + n);
    if (w->mixed) sort_by_pool(w, length);
    for (int32_t i = 1, first = 0; w->shuffled && i < order; i++) {
        first = w->pools[i] == w->pools[first] ? first : i;
        int32_t j = first + (int32_t)sc_below(rng, (uint64_t)(i - first + 1)), vertex = vertices[i];
        vertices[i] = vertices[j], vertices[j] = vertex;
    }
    for (int32_t i = 0; i < order; i++) row[w->place[i]] = vertices[i];
}

SC_INLINE uint64_t copy_hash(const sc_shape *shape, int32_t order, bool directed,
                             const int32_t *row) {
    if (order == 2) return sc_edge_hash(row[0], row[1], shape->orbit[0] != shape->orbit[1], 0);
    uint64_t hash = 0;
    for (int32_t i = 0; i < order; i++) hash += sc_edge_hash(row[i], shape->orbit[i], true, 1);
    for (int32_t e = 0; !shape->set_by_orbits && e < shape->n_edges; e++) {
        sc_edge edge = shape->edges[e];
        hash += sc_edge_hash(row[edge.from], row[edge.to], directed, 2 + (uint64_t)edge.layer);
    }
    return hash;
}

static bool same_copy(const sc_shape *shape, bool directed, const int32_t *a, const int32_t *b) {
    for (int32_t i = 0, j; i < shape->order; i++) {
        for (j = 0; j < shape->order && (b[j] != a[i] || shape->orbit[j] != shape->orbit[i]);) j++;
        if (j == shape->order) return false;
    }
    const sc_edge *end = shape->edges + shape->n_edges;
    for (const sc_edge *e = shape->edges, *f; !shape->set_by_orbits && e < end; e++) {
        uint64_t pair = sc_pair(a[e->from], a[e->to], directed);
        for (f = shape->edges; f < end; f++)
            if (f->layer == e->layer && sc_pair(b[f->from], b[f->to], directed) == pair) break;
        if (f == end) return false;
    }
    return true;
}

/* Room for `count` more rows, and an empty table for them. Returns the table's mask, or 0. */
static uint64_t make_room(drawer *w, int64_t count) {
    int64_t size = 4;
    while (size < 3 * count) size *= 2;
    if (!reserve(w->run, &w->slots, w->slots.count + count * w->shape->order, sizeof(int32_t)) ||
        !reserve(w->run, &w->seen, size, sizeof(uint64_t)))
        return 0;
    memset(w->seen.items, 0, (size_t)size * sizeof(uint64_t));
    return (uint64_t)size - 1;
}

/* Whether `row` differs from the rows noted before. If so, it is noted as rows[n]. */
SC_INLINE bool is_new(drawer *w, int32_t order, uint64_t mask, const int32_t *rows, int64_t n,
                      const int32_t *row) {
    const uint64_t index_mask = (UINT64_C(1) << 40) - 1;
    bool directed = w->sampler->diagram.model->atoms->directed;
    uint64_t *table = w->seen.items, hash = copy_hash(w->shape, order, directed, row);
    uint64_t at = hash & mask;
    for (; table[at]; at = (at + 1) & mask)
        if ((table[at] ^ hash) <= index_mask &&
            same_copy(w->shape, directed, rows + ((table[at] & index_mask) - 1) * (uint64_t)order,
                      row))
            return false;
    table[at] = (hash & ~index_mask) | (uint64_t)(n + 1);
    return true;
}

typedef struct {
    int32_t length; /* Of `path`. */
    sc_wide ways, weight;
} prefix;

static double keep_probability(const drawer *w, const prefix *p, int32_t length) {
    const sc_diagram *d = &w->sampler->diagram;
    sc_wide weight = p->weight;
    for (int32_t i = p->length; i < length; i++)
        weight = sc_times(weight, d->picks[d->nodes[w->path[i]].pick].weight);
    double x = sc_narrowed(weight);
    return x > 0 ? log1p(x) / x : 1;
}

/* The arrivals on all paths through the nodes (low, high], of which none is heavier than `top`. */
SC_INLINE void scatter(drawer *w, int32_t order, int32_t group, int32_t low, int32_t high,
                       const prefix *p, double top, int64_t arrivals) {
    const sc_sampler *s = w->sampler;
    bool multi = s->diagram.model->multi;
    uint64_t mask = make_room(w, arrivals);
    if (!mask) return;
    int32_t *rows = (int32_t *)w->slots.items + w->slots.count, *path = w->path;
    double surely_kept = multi ? 1 : 1 - top / 2;
    sc_rng rng = w->rng;
    int64_t drawn = 0, kept = 0;
    for (; arrivals && !interrupted(w); arrivals--) {
        int32_t length = p->length, at = path[length++] = choose(s, &rng, low, high);
        for (int32_t g = group; (at = s->steps[at].next) != SC_FILLED || ++g < w->n_roots;) {
            at = at == SC_FILLED ? w->roots[g] : at;
            at = path[length++] = choose(s, &rng, s->steps[at].empty, at);
        }
        double u = sc_uniform(&rng);
        if (u < surely_kept || u < keep_probability(w, p, length))
            fill_row(w, &rng, order, length, rows + drawn++ * order);
    }
    for (const int32_t *row = rows; row < rows + drawn * order && !interrupted(w); row += order) {
        if (!multi && !is_new(w, order, mask, rows, kept, row)) continue;
        for (int32_t i = 0; i < order; i++) rows[kept * order + i] = row[i];
        kept++;
    }
    w->rng = rng;
    w->slots.count += kept * order;
}

static void draw_light(drawer *w, int32_t group, int32_t low, int32_t high, const prefix *p,
                       double top) {
    const sc_node *nodes = w->sampler->diagram.nodes;
    sc_wide all =
        sc_times(sc_times(p->ways, p->weight), sc_times(nodes[high].total, w->later_total[group]));
    sc_wide share = sc_widened(1 - sc_ratio(nodes[low].total, nodes[high].total), 0);
    int64_t arrivals = poisson(w, sc_narrowed(sc_times(all, share)));
    if (!arrivals) return;
    if (w->shape->order == 2)
        scatter(w, 2, group, low, high, p, top, arrivals);
    else if (w->shape->order == 3)
        scatter(w, 3, group, low, high, p, top, arrivals);
    else
        scatter(w, w->shape->order, group, low, high, p, top, arrivals);
}

/* The copies on one whole path: a binomial number of them, all different. */
static void draw_heavy(drawer *w, const prefix *p) {
    int32_t order = w->shape->order;
    double absent = 1 / (1 + sc_narrowed(p->weight));
    int64_t count = 0;
    for (int64_t ways = llround(sc_narrowed(p->ways)); ways && !interrupted(w); ways--)
        count += sc_uniform(&w->rng) >= absent;
    uint64_t mask = count ? make_room(w, count) : 0;
    if (!mask) return;
    int32_t *rows = (int32_t *)w->slots.items + w->slots.count;
    for (int64_t n = 0; n < count && !interrupted(w);) {
        fill_row(w, &w->rng, order, p->length, rows + n * order);
        n += count == 1 || is_new(w, order, mask, rows, n, rows + n * order);
    }
    w->slots.count += count * order;
}

static void walk(drawer *w, int32_t group, int32_t low, int32_t high, const prefix *p) {
    const sc_diagram *d = &w->sampler->diagram;
    sc_wide reach = sc_times(p->weight, w->later_top[group]);
    for (; high > low && !interrupted(w) && !sc_outcome(w->run); high--) {
        const sc_node *node = &d->nodes[high];
        double top = sc_narrowed(sc_times(reach, node->top));
        if (top <= HEAVY || d->model->multi) {
            draw_light(w, group, low, high, p, top);
            return;
        }
        const sc_pick *pick = &d->picks[node->pick];
        prefix longer = {p->length + 1, sc_times(p->ways, pick->ways),
                         sc_times(p->weight, pick->weight)};
        w->path[p->length] = high;
        if (node->next != SC_FILLED)
            walk(w, group, d->nodes[node->next].empty, node->next, &longer);
        else if (group + 1 < w->n_roots)
            walk(w, group + 1, d->nodes[w->roots[group + 1]].empty, w->roots[group + 1], &longer);
        else if (sc_narrowed(longer.weight) > HEAVY)
            draw_heavy(w, &longer);
        else
            draw_light(w, group, high - 1, high, p, HEAVY);
    }
}

static void drop_loops(sc_list *slots, int64_t first) {
    int32_t *ends = slots->items;
    int64_t kept = first;
    for (int64_t i = first; i < slots->count; i += 2) {
        ends[kept] = ends[i], ends[kept + 1] = ends[i + 1];
        kept += ends[kept] == ends[kept + 1] ? 0 : 2;
    }
    slots->count = kept;
}

static int64_t draw_atom(drawer *w, int64_t i, const chunk *c) {
    const sc_diagram *d = &w->sampler->diagram;
    const sc_placement *own = &d->placements[i];
    const sc_pools *pools = &d->model->pools;
    w->shape = sc_shape_of(d->model->atoms, d->atoms[i]);
    w->roots = d->roots + own->first_root;
    w->n_roots = (int32_t)(own[1].first_root - own->first_root);
    w->mixed = own->mixed, w->shuffled = sc_narrowed(own->arrangements) > 1;
    for (int32_t position = 0, j; position < w->shape->order; position++) {
        int32_t pool = pools->position_pool[pools->position_start[d->atoms[i]] + position];
        for (j = position; j && w->pools[j - 1] > pool; j--)
            w->pools[j] = w->pools[j - 1], w->place[j] = w->place[j - 1];
        w->pools[j] = pool, w->place[j] = position;
    }
    sc_wide top = SC_WIDE_ONE, total = SC_WIDE_ONE;
    for (int32_t g = w->n_roots - 1; g >= 0; g--) {
        w->later_top[g] = top, w->later_total[g] = total;
        top = sc_times(top, d->nodes[w->roots[g]].top);
        total = sc_times(total, d->nodes[w->roots[g]].total);
    }
    int64_t first = w->slots.count;
    bool cut = c->low != c->high;
    walk(w, 0, cut ? c->low : d->nodes[w->roots[0]].empty, cut ? c->high : w->roots[0],
         &(prefix){0, own->arrangements, w->sampler->atom_weights[i]});
    if (own[1].first_clash > own->first_clash && !sc_outcome(w->run)) drop_loops(&w->slots, first);
    return (w->slots.count - first) / w->shape->order;
}

typedef struct {
    _Alignas(64) drawer drawer;
} padded;

typedef struct {
    padded *workers;
    uint64_t seed;
    int64_t first;
    sc_list *slots;
    int64_t *copies;
} job;

static void draw_chunk(void *context, int64_t index, int worker) {
    const job *j = context;
    drawer *w = &j->workers[worker].drawer;
    const chunk *c = (const chunk *)w->sampler->chunks.items + j->first + index;
    w->rng = sc_stream(j->seed, (uint64_t)(j->first + index));
    w->slots = (sc_list){0};
    for (int64_t i = c->first; i < c->end && !sc_outcome(w->run); i++)
        __atomic_fetch_add(&j->copies[w->sampler->diagram.atoms[i]], draw_atom(w, i, c),
                           __ATOMIC_RELAXED);
    j->slots[index] = w->slots;
}

void sc_draw(sc_run *run, const sc_sampler *s, uint64_t seed, int64_t first, int64_t count,
             sc_list *slots, int64_t *copies) {
    int workers = sc_workers(run, count);
    int64_t order = s->max_order;
    job j = {sc_zeros(run, workers, sizeof(padded)), seed, first, slots, copies};
    for (int i = 0; j.workers && i < workers; i++) {
        drawer *w = &j.workers[i].drawer;
        *w = (drawer){.run = run, .sampler = s};
        w->path = sc_alloc(run, 4 * order + 16, sizeof *w->path);
        w->later_total = sc_alloc(run, 2 * order + 4, sizeof *w->later_total);
        if (sc_outcome(run)) break;
        w->vertices = w->path + order, w->pools = w->path + 2 * order,
        w->place = w->path + 3 * order;
        w->later_top = w->later_total + order;
    }
    sc_parallel(run, count, draw_chunk, &j);
    for (int i = 0; j.workers && i < workers; i++) {
        drawer *w = &j.workers[i].drawer;
        free(w->path), free(w->later_total), free(w->seen.items);
    }
    free(j.workers);
}

void sc_join_slots(sc_list *lists, int64_t count, int32_t *slots) {
    for (sc_list *list = lists; list < lists + count; list++) {
        if (slots && list->count) {
            memcpy(slots, list->items, (size_t)list->count * sizeof *slots);
            slots += list->count;
        }
        free(list->items);
    }
}
