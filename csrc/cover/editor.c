#include "cover/editor.h"

#include <math.h>
#include <string.h>

#include "cover/moves.h"

sc_editor *sc_new_editor(sc_cover *cover, sc_search *search) {
    const sc_cover_task *task = cover->task;
    sc_editor *e = sc_zeros(cover->run, 1, sizeof *e + sizeof *e->edge_at * task->n_layers);
    if (!e) return NULL;
    e->cover = cover, e->search = search, e->window = sc_new_window(search);
    e->members = cover->joined, e->n_members = cover->n_joined;
    e->place = sc_zeros(cover->run, task->n_vertices, 1);
    e->links = sc_zeros(cover->run, task->n_vertices, 1);
    if (!sc_outcome(cover->run)) return e;
    sc_free_editor(e);
    return NULL;
}

void sc_free_editor(sc_editor *e) {
    if (e) free(e->window), free(e->place), free(e->links), free(e);
}

SC_INLINE bool in_region(const sc_editor *e, int32_t v) {
    return !e->regions || e->regions[v] == e->region;
}

static void enter(sc_editor *e, int32_t v) {
    if (e->place[v]) return;
    e->window->vertex[e->window->size] = v;
    e->place[v] = (int8_t)++e->window->size;
}

/* Adds the ends of an edge to the window. If `whole`, it also adds the other vertices of a copy
 * that holds the edge, provided that they fit and lie in the region. */
static void enter_edge(sc_editor *e, int32_t edge, bool whole) {
    const sc_copy *copy = whole ? e->cover->holder[edge] : NULL;
    int size = e->window->size;
    for (int i = 0; copy && i < copy->shape->order; i++)
        size += in_region(e, copy->parts[i]) ? !e->place[copy->parts[i]] : 64;
    for (int i = 0; copy && size <= 64 && i < copy->shape->order; i++) enter(e, copy->parts[i]);
    for (int end = 0; end < 2; end++) enter(e, e->cover->task->ends[2 * (int64_t)edge + end]);
}

/* Adds some of the edges of v to the frontier. */
static void scan(sc_editor *e, int32_t v) {
    const sc_cover_task *task = e->cover->task;
    int64_t first = task->start[v], degree = task->start[v + 1] - first;
    int64_t at = degree > MOST_SCANNED ? (int64_t)sc_below(&e->search->rng, (uint64_t)degree) : 0;
    for (int i = 0; i < SC_MIN(degree, MOST_SCANNED); i++, at = at + 1 < degree ? at + 1 : 0) {
        const sc_neighbour *next = &task->neighbours[first + at];
        if (e->place[next->vertex] || !in_region(e, next->vertex)) continue;
        e->frontier.edges[e->frontier.count++] = next;
        if (++e->links[next->vertex] == 2) e->closing.edges[e->closing.count++] = next;
    }
    e->search->work += 30 + 2 * SC_MIN(degree, MOST_SCANNED);
}

/* Returns a random neighbour of v, or NULL if that one is in another region. */
static const sc_neighbour *random_neighbour(sc_editor *e, int32_t v) {
    const sc_cover_task *task = e->cover->task;
    const int64_t first = task->start[v], degree = task->start[v + 1] - first;
    const sc_neighbour *next = &task->neighbours[first + sc_below(&e->search->rng, degree)];
    return in_region(e, next->vertex) ? next : NULL;
}

/* Returns a random edge of the region, or -1 if none is met before the work reaches `until`. */
static int32_t random_edge(sc_editor *e, int64_t until) {
    sc_rng *rng = &e->search->rng;
    for (; e->n_members && e->search->work < until; e->search->work += 30) {
        const sc_neighbour *next =
            random_neighbour(e, e->members[sc_below(rng, (uint64_t)e->n_members)]);
        if (next && sc_uniform(rng) < START_AT_NEIGHBOUR) next = random_neighbour(e, next->vertex);
        if (next) return sc_edge_to(next);
    }
    return -1;
}

/* Draws some edges of a frontier, and returns the one whose far end has most links to the window.
 * Returns NULL if none leads out of the window any more. */
static const sc_neighbour *best_of_frontier(sc_editor *e, sc_frontier *frontier, int draws) {
    const sc_neighbour *best = NULL;
    for (; draws && frontier->count; e->search->work += 5) {
        const sc_neighbour **next = &frontier->edges[sc_below(&e->search->rng, frontier->count)];
        const int32_t v = (*next)->vertex;
        if (e->place[v]) {
            e->links[v] = 0, *next = frontier->edges[--frontier->count];
            continue;
        }
        if (!best || e->links[v] > e->links[best->vertex]) best = *next;
        draws--;
    }
    return best;
}

/* Grows a window from an edge, preferring vertices with many neighbours in it. */
static void choose_window(sc_editor *e, int32_t edge) {
    sc_rng *rng = &e->search->rng;
    const sc_window *w = e->window;
    enter_edge(e, edge, true);
    int size = 2 * w->size + SPARE_PLACES;
    while (size < 64 && sc_uniform(rng) < DOUBLE_SIZE) size *= 2;
    for (int greed = 1 << sc_below(rng, GREED_LEVELS), scanned = 0; w->size < SC_MIN(size, 64);) {
        while (scanned < w->size) scan(e, w->vertex[scanned++]);
        const sc_neighbour *best = best_of_frontier(e, &e->closing, greed);
        if (!best && !(best = best_of_frontier(e, &e->frontier, greed))) break;
        enter_edge(e, sc_edge_to(best), sc_uniform(rng) < WHOLE_COPY);
    }
    while (e->frontier.count) e->links[e->frontier.edges[--e->frontier.count]->vertex] = 0;
    e->closing.count = 0;
}

static void link_in_window(sc_editor *e, int tail, int head, int32_t edge) {
    sc_window *w = e->window;
    if (edge < 0) return;
    const int layer = sc_layer_of(e->cover->task, edge);
    const int sent = layer << w->directed, received = sent ^ w->directed;
    e->edge_at[layer][tail][head] = edge, w->sides |= sc_sides_with(sent, w->directed);
    w->edges[sent][tail] |= sc_bit(head), w->edges[received][head] |= sc_bit(tail);
    if (e->cover->holders[edge]) return;
    w->open[sent][tail] |= sc_bit(head), w->open[received][head] |= sc_bit(tail);
}

/* Takes the copies that lie wholly in the window out of the cover, and returns a list of them. */
static sc_copy *take_copies(sc_editor *e) {
    sc_cover *c = e->cover;
    sc_copy *inside = NULL;
    for (int i = 0, count = 0; i < e->window->size; i++)
        for (sc_copy **link = &c->by_lowest[e->window->vertex[i]], *copy; (copy = *link);
             e->search->work += 10) {
            int order = copy->shape->order, in = 0;
            while (in < order && e->place[copy->parts[in]]) in++;
            if (in < order || count == SC_PIECES / 2) {
                link = &copy->next;
                continue;
            }
            *link = copy->next, copy->next = inside, inside = copy, count++;
            for (int part = order; part < order + copy->shape->n_edges; part++) {
                int32_t edge = copy->parts[part];
                c->holders[edge]--;
                if (c->holder[edge] == copy) c->holder[edge] = NULL;
            }
        }
    return inside;
}

/* Loads the window with the edges and the copies that lie wholly among its vertices. */
static void open_window(sc_editor *e) {
    const sc_cover_task *task = e->cover->task;
    sc_window *w = e->window;
    sc_copy *inside = take_copies(e);
    SC_EACH_BIT(side, w->sides) {
        memset(w->edges[side], 0, sizeof *w->edges), memset(w->open[side], 0, sizeof *w->open);
    }
    w->sides = 0;
    for (int i = 0; i < w->size; i++) {
        int32_t v = w->vertex[i];
        for (int64_t at = task->start[v + 1]; at-- > task->start[v]; e->search->work += 3) {
            const sc_neighbour *next = &task->neighbours[at];
            if (next->vertex < v) break;
            int j = e->place[next->vertex] - 1;
            if (j < 0) continue;
            link_in_window(e, i, j, next->edge[0]), link_in_window(e, j, i, next->edge[1]);
        }
    }
    sc_clear_window(w);
    for (sc_copy *copy; (copy = inside); free(copy)) {
        sc_cover_shape *shape = copy->shape;
        uint8_t member_at[SC_LARGEST_SHAPE];
        for (int i = 0; i < shape->order; i++) member_at[i] = e->place[copy->parts[i]] - 1;
        sc_adopt_piece(w, e->twins && shape->number ? e->twins[shape->number] : shape, member_at);
        inside = copy->next;
    }
    sc_start_window(w);
}

/* Moves the window's pieces back into the cover, and empties it. */
static void close_window(sc_editor *e) {
    sc_cover *c = e->cover;
    sc_window *w = e->window;
    for (int p = 0; p < w->n_pieces; p++) {
        const sc_piece *piece = w->pieces[p];
        int order = piece->shape->order, n_parts = order;
        sc_copy *copy = sc_new_copy(c, piece->shape);
        if (!copy) break;
        for (int i = 0; i < order; i++) {
            int u = piece->member_at[i];
            copy->parts[i] = w->vertex[u];
            SC_EACH_BIT(side, sc_sending(piece->shape->sides, w->directed))
                SC_EACH_BIT(v, piece->links[side][i] & (w->directed ? UINT64_MAX : sc_bit(u) - 1))
                    copy->parts[n_parts++] = e->edge_at[side >> w->directed][u][v];
        }
        sc_store_copy(c, copy);
        e->search->work += 60 + 6 * n_parts;
    }
    while (w->size) e->place[w->vertex[--w->size]] = 0;
}

/* Frees the unused shapes, and lists those of which the moves should look for more copies. */
static void list_sought_shapes(sc_search *s) {
    sc_free_shapes(&s->shapes, false);
    s->sought.count = 0;
    SC_EACH_SHAPE(shape, &s->shapes) {
        if (shape->n_edges == 1) continue;
        if (shape->order > LARGEST_LONE_SHAPE && shape->count < 2 && !shape->given) continue;
        sc_plan_matching(shape);
        for (int left = (int)pow(shape->count + shape->given, POPULARITY_EXPONENT); left--;) {
            sc_cover_shape **item = sc_append(s->shapes.run, &s->sought, sizeof shape);
            if (item) *item = shape;
        }
    }
}

void sc_edit(sc_editor *e, int64_t until) {
    sc_search *s = e->search;
    int32_t edge;
    for (int64_t room = 0; (edge = random_edge(e, until)) >= 0 && !sc_stopped(e->cover->run);) {
        if (s->shapes.count > room)
            list_sought_shapes(s), room = 2 * s->shapes.count + SPARE_SHAPES;
        int64_t before = s->work;
        choose_window(e, edge), open_window(e);
        sc_improve(e->window, s->work + WORK_PER_OPENING * (s->work - before));
        close_window(e);
        SC_ATOMIC_ADD(e->cover->task->done, s->work - before);
    }
}
