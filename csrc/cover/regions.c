#include "cover/regions.h"

#include <string.h>

enum { NO_REGION = UINT8_MAX };

/* A region while it grows by breadth-first search. */
typedef struct {
    int64_t weight;        /* The neighbours of all its vertices. */
    int32_t current, last; /* The ends of its queue of vertices. `current` is -1 if it is empty. */
    int64_t scanned;       /* The neighbours of `current` that it has looked at. */
} growing;

typedef struct {
    sc_cover *cover;
    uint8_t *regions;
    int32_t *next; /* The vertex after each one in its region's queue. */
    /* Region r has the cover's joined vertices from first[r] up to first[r + 1]. */
    int32_t first[SC_MOST_REGIONS + 1];
    int64_t n_shapes;
    uint64_t seed;
    void (*edit)(sc_editor *, const void *);
    const void *context;
    sc_shape_table shapes[SC_MOST_REGIONS]; /* Those of each region that has finished. */
} division;

static void claim(division *d, growing *g, int region, int32_t v) {
    if (d->regions[v] != NO_REGION) return;
    d->regions[v] = (uint8_t)region, d->next[v] = -1;
    g->weight += d->cover->task->start[v + 1] - d->cover->task->start[v];
    *(g->current < 0 ? &g->current : &d->next[g->last]) = v, g->last = v;
}

/* Adds a neighbour to the region, with the rest of a copy that holds the edge to it. Returns false
 * if the region has no free neighbours. */
static bool extend(division *d, growing *g, int region) {
    const sc_cover_task *task = d->cover->task;
    for (; g->current >= 0; g->current = d->next[g->current], g->scanned = 0)
        while (task->start[g->current] + g->scanned < task->start[g->current + 1]) {
            const sc_neighbour *next = &task->neighbours[task->start[g->current] + g->scanned++];
            if (d->regions[next->vertex] != NO_REGION) continue;
            const sc_copy *copy = d->cover->holder[sc_edge_to(next)];
            claim(d, g, region, next->vertex);
            for (int i = 0; copy && i < copy->shape->order; i++)
                claim(d, g, region, copy->parts[i]);
            return true;
        }
    return false;
}

/* The lightest region always grows next. One that cannot starts again from a free vertex. */
static void divide(division *d, int n_regions) {
    const sc_cover_task *task = d->cover->task;
    sc_rng *rng = &d->cover->search.rng;
    growing all[SC_MOST_REGIONS];
    memset(d->regions, NO_REGION, (size_t)task->n_vertices);
    for (int r = 0; r < n_regions; r++) {
        all[r] = (growing){.current = -1};
        claim(d, &all[r], r, task->ends[sc_below(rng, 2 * (uint64_t)task->n_edges)]);
    }
    int32_t v = (int32_t)sc_below(rng, (uint64_t)task->n_vertices), passed = 0;
    for (int64_t step = 1; !sc_stopped_every(d->cover->run, step, 1 << 14); step++) {
        int r = 0;
        for (int other = 1; other < n_regions; other++)
            if (all[other].weight < all[r].weight) r = other;
        if (extend(d, &all[r], r)) continue;
        for (; d->regions[v] != NO_REGION; v = v + 1 < task->n_vertices ? v + 1 : 0)
            if (++passed == task->n_vertices) return;
        claim(d, &all[r], r, v);
    }
}

/* Sorts the cover's joined vertices by region. */
static void list_members(division *d, int n_regions) {
    sc_cover *c = d->cover;
    memcpy(d->next, c->joined, (size_t)c->n_joined * sizeof *d->next);
    for (int32_t i = 0; i < c->n_joined; i++) d->first[d->regions[d->next[i]]]++;
    for (int r = 0; r < n_regions; r++) d->first[r + 1] += d->first[r];
    for (int32_t i = 0; i < c->n_joined; i++)
        c->joined[--d->first[d->regions[d->next[i]]]] = d->next[i];
}

static void edit_region(void *context, int64_t region, int worker) {
    (void)worker;
    division *d = context;
    sc_run *run = d->cover->run;
    const sc_search *whole = &d->cover->search;
    sc_search own = {.shapes = {run, whole->shapes.directed, whole->shapes.n_sides},
                     .rng = sc_stream(d->seed, (uint64_t)region),
                     .max_order = whole->max_order,
                     .only_given = whole->only_given};
    sc_fork_description(&own.description, &whole->description);
    sc_cover_shape **twins = sc_zeros(run, d->n_shapes + 1, sizeof *twins);
    SC_EACH_SHAPE(shape, &whole->shapes)
        if (!sc_outcome(run) && (twins[shape->number] = sc_same_shape(&own.shapes, shape)))
            sc_inherit_shape(&own.description, twins[shape->number], shape);
    sc_editor *editor = sc_new_editor(d->cover, &own);
    if (editor) {
        editor->regions = d->regions, editor->region = (int)region, editor->twins = twins;
        editor->members += d->first[region];
        editor->n_members = d->first[region + 1] - d->first[region];
        d->edit(editor, d->context);
    }
    sc_free_shapes(&own.shapes, false);
    d->shapes[region] = own.shapes;
    sc_free_editor(editor), sc_close_description(&own.description);
    free(own.sought.items), free(twins);
}

/* Gives each copy a shape of the whole cover, and counts them all again. */
static void join(division *d, int n_regions) {
    sc_cover *c = d->cover;
    sc_search *s = &c->search;
    for (int r = 0; r < n_regions; r++)
        SC_EACH_SHAPE(shape, &d->shapes[r])
            if ((shape->twin = sc_same_shape(&s->shapes, shape)))
                sc_price(&s->description, shape->twin);
    if (sc_outcome(c->run)) return;
    SC_EACH_COPY(copy, c)
        if (copy->shape->twin) copy->shape = copy->shape->twin;
    sc_describe_cover(c);
}

void sc_edit_regions(sc_cover *c, int n_regions, void (*edit)(sc_editor *, const void *),
                     const void *context) {
    division d = {.cover = c, .seed = sc_bits(&c->search.rng), .edit = edit, .context = context};
    d.regions = sc_alloc(c->run, c->task->n_vertices, sizeof *d.regions);
    d.next = sc_alloc(c->run, c->task->n_vertices, sizeof *d.next);
    if (!sc_outcome(c->run)) divide(&d, n_regions);
    if (!sc_outcome(c->run)) list_members(&d, n_regions);
    sc_free_shapes(&c->search.shapes, false);
    SC_EACH_SHAPE(shape, &c->search.shapes) shape->number = ++d.n_shapes;
    sc_parallel(c->run, n_regions, edit_region, &d);
    if (!sc_outcome(c->run)) join(&d, n_regions);
    for (int r = 0; r < n_regions; r++) sc_free_shapes(&d.shapes[r], true);
    free(d.regions), free(d.next);
}
