#include "cover/cover.h"

#include "cover/tuning.h"

static sc_cover_shape *edge_shape(sc_cover *c, int layer) {
    const int directed = c->task->directed, side = layer << directed;
    sc_subgraph graph = {.members = 3, .sides = sc_sides_with(side, directed)};
    graph.links[side][0] = sc_bit(1), graph.links[side ^ directed][1] = sc_bit(0);
    return sc_find_shape(&c->search.shapes, &graph, (uint8_t[64]){0});
}

void sc_open_cover(sc_cover *c, sc_run *run, const sc_cover_task *task, int32_t *holders) {
    *c = (sc_cover){.run = run, .task = task, .holders = holders};
    c->holder = sc_zeros(run, task->n_edges, sizeof *c->holder);
    c->by_lowest = sc_zeros(run, task->n_vertices, sizeof *c->by_lowest);
    sc_search *s = &c->search;
    s->shapes = (sc_shape_table){run, task->directed, task->n_layers << task->directed};
    s->max_order = task->max_order, s->only_given = task->only_given;
    int64_t most_neighbours = 0;
    c->joined = sc_alloc(run, task->n_vertices, sizeof *c->joined);
    for (int32_t v = 0; c->joined && v < task->n_vertices; v++) {
        most_neighbours = SC_MAX(most_neighbours, task->start[v + 1] - task->start[v]);
        if (task->start[v + 1] > task->start[v]) c->joined[c->n_joined++] = v;
    }
    s->description = (sc_description){
        run, task->prior, task->n_vertices, 2 * most_neighbours, task->directed, task->n_layers};
    for (int layer = 0; layer < task->n_layers; layer++) {
        if (!(s->description.edge[layer] = edge_shape(c, layer))) return;
        s->description.edge[layer]->given = true;
    }
    sc_open_description(&s->description, task->n_edges);
}

void sc_close_cover(sc_cover *c) {
    for (int32_t v = 0; c->by_lowest && v < c->task->n_vertices; v++)
        for (sc_copy *copy; (copy = c->by_lowest[v]); free(copy)) c->by_lowest[v] = copy->next;
    sc_close_description(&c->search.description), sc_free_shapes(&c->search.shapes, true);
    free(c->search.sought.items), free(c->holder), free(c->by_lowest), free(c->joined);
}

sc_copy *sc_new_copy(sc_cover *c, sc_cover_shape *shape) {
    sc_copy *copy = malloc(sizeof *copy + sizeof(int32_t) * (shape->order + shape->n_edges));
    if (copy)
        copy->shape = shape;
    else
        sc_fail(c->run, SC_NO_MEMORY);
    return copy;
}

void sc_store_copy(sc_cover *c, sc_copy *copy) {
    const int order = copy->shape->order;
    int32_t lowest = INT32_MAX;
    for (int i = 0; i < order; i++) lowest = SC_MIN(lowest, copy->parts[i]);
    for (int i = order; i < order + copy->shape->n_edges; i++)
        c->holders[copy->parts[i]]++, c->holder[copy->parts[i]] = copy;
    copy->next = c->by_lowest[lowest], c->by_lowest[lowest] = copy;
}

/* Finds an edge that the graph has, in the list of the end that has the lower degree. */
static int32_t edge_between(const sc_cover_task *task, int layer, int32_t tail, int32_t head) {
    const int32_t owner = SC_MIN(tail, head), other = SC_MAX(tail, head);
    const sc_neighbour *at = task->neighbours + task->start[owner];
    for (int64_t count = task->start[owner + 1] - task->start[owner]; count > 1; count -= count / 2)
        at += at[count / 2 - 1].vertex < other ? count / 2 : 0;
    while (sc_layer_of(task, sc_edge_to(at)) != layer) at++;
    return at->edge[owner == head];
}

void sc_add_copy(sc_cover *c, sc_cover_shape *shape, const int64_t *vertices,
                 const uint8_t *member_at) {
    const int directed = c->task->directed;
    sc_copy *copy = sc_new_copy(c, shape);
    if (!copy) return;
    int32_t *edge = copy->parts + shape->order;
    bool needed = false;
    for (int i = 0; i < shape->order; i++) copy->parts[i] = (int32_t)vertices[member_at[i]];
    SC_EACH_BIT(side, sc_sending(shape->sides, directed))
        for (int i = 0; i < shape->order; i++)
            SC_EACH_BIT(j, shape->at[i].links[side] & (directed ? UINT64_MAX : sc_bit(i) - 1)) {
                *edge =
                    edge_between(c->task, (int)side >> directed, copy->parts[i], copy->parts[j]);
                needed |= !c->holders[*edge++];
            }
    if (needed)
        sc_store_copy(c, copy);
    else
        free(copy);
}

static void describe_edge(sc_cover *c, int32_t edge, int change) {
    const int32_t *ends = c->task->ends + 2 * (int64_t)edge;
    sc_describe_edge(&c->search.description, sc_layer_of(c->task, edge), ends[0], ends[1], change);
}

void sc_describe_cover(sc_cover *c) {
    enum { AHEAD = 12 }; /* The vertices or edges by which prefetching runs ahead. */
    sc_description *d = &c->search.description;
    sc_clear_description(d, &c->search.shapes);
    const sc_cover_task *task = c->task;
    for (int64_t v = 0; v < task->n_vertices && !sc_stopped_every(c->run, v + 1, 1 << 10); v++) {
        if (v + 2 * AHEAD < task->n_vertices) {
            const sc_copy *soon = c->by_lowest[v + AHEAD];
            SC_PREFETCH(c->by_lowest[v + 2 * AHEAD]);
            for (int i = 0; soon && i < soon->shape->order; i++)
                sc_prefetch_stub(d, soon->shape->at[i].pool, soon->parts[i]);
        }
        for (const sc_copy *copy = c->by_lowest[v]; copy; copy = copy->next)
            sc_describe_copy(d, copy->shape, copy->parts, 1);
    }
    for (int64_t e = 0; e < task->n_edges && !sc_stopped_every(c->run, e + 1, 1 << 16); e++) {
        const int64_t soon = SC_MIN(e + AHEAD, task->n_edges - 1);
        const sc_position *at = d->edge[sc_layer_of(task, (int32_t)soon)]->at;
        for (int i = 0; i < 4 && !c->holders[soon]; i++)
            sc_prefetch_stub(d, at[i / 2].pool, task->ends[2 * soon + i % 2]);
        if (!c->holders[e]) describe_edge(c, (int32_t)e, 1);
    }
}

/* Takes the first `count` copies of a shape out of the description if `change` is -1, or puts them
 * back if it is 1. Edges that no other copy holds become single, or stop being so. */
static void describe_shape(sc_cover *c, sc_cover_shape *shape, int64_t count, int change) {
    for (sc_copy *copy = shape->copies; count-- && !sc_stopped_every(c->run, count + 1, 1 << 14);
         copy = copy->alike) {
        sc_describe_copy(&c->search.description, shape, copy->parts, change);
        for (int e = 0; e < shape->n_edges; e++) {
            int32_t edge = copy->parts[shape->order + e];
            if ((c->holders[edge] += change) == (change > 0)) describe_edge(c, edge, -change);
        }
    }
}

void sc_list_by_shape(sc_cover *c) {
    SC_EACH_SHAPE(shape, &c->search.shapes) shape->copies = NULL;
    SC_EACH_COPY(copy, c) copy->alike = copy->shape->copies, copy->shape->copies = copy;
}

/* Tells from a sample of a common shape's copies whether it clearly shortens the description. */
static bool clearly_pays(sc_cover *c, sc_cover_shape *shape) {
    if (shape->count < 4 * SAMPLED_COPIES) return false;
    const double length = sc_length(&c->search.description);
    describe_shape(c, shape, SAMPLED_COPIES, -1);
    const double saving = sc_length(&c->search.description) - length;
    describe_shape(c, shape, SAMPLED_COPIES, 1);
    return saving > CLEAR_SAVING_PER_POSITION * shape->order * SAMPLED_COPIES;
}

bool sc_drop_shapes(sc_cover *c, double margin) {
    bool dropped = false;
    sc_list_by_shape(c);
    SC_EACH_SHAPE(shape, &c->search.shapes) {
        if (!shape->copies || sc_stopped(c->run) || clearly_pays(c, shape)) continue;
        const double length = sc_length(&c->search.description);
        const int64_t count = shape->count;
        describe_shape(c, shape, count, -1);
        if (sc_length(&c->search.description) > length + margin)
            describe_shape(c, shape, count, 1);
        else
            dropped = true;
    }
    if (!dropped || sc_outcome(c->run)) return false;
    for (int32_t v = 0; v < c->task->n_vertices; v++)
        for (sc_copy **link = &c->by_lowest[v], *copy; (copy = *link);) {
            if (copy->shape->count) {
                link = &copy->next;
                continue;
            }
            for (int e = 0; e < copy->shape->n_edges; e++)
                c->holder[copy->parts[copy->shape->order + e]] = NULL;
            *link = copy->next, free(copy);
        }
    return true;
}
