/* The moves that the chain proposes. Their chances do not depend on the graph, so they are drawn
 * some steps early. In a large graph, what a move will read is then fetched into the cache in
 * stages, each of which reads only what the one before has fetched. */
#ifndef SC_CONDITIONED_PROPOSALS_H
#define SC_CONDITIONED_PROPOSALS_H

#include "base/random.h"
#include "conditioned/chain.h"
#include "conditioned/forest.h"

enum { SC_STAGE = 4, SC_LOOK_AHEAD = 4 * SC_STAGE }; /* In steps. */
enum { SC_CACHED_STUBS = 1 << 15, SC_LEAST_REACH_BITS = 3 };

/* A stub, and either the stub whose edge it takes or, if it is free, the vertex that it goes to. */
typedef struct {
    int32_t stub, target;
} sc_move;

typedef struct {
    const sc_conditioned *model;
    sc_rng rng;
    int32_t place, direction; /* Where in the sweep the next move is drawn, and 1 or -1. */
    int32_t pool;             /* The pool that holds that place. */
    uint32_t n_taken;
    /* A ring of the coming moves. In its first stage, a fixed stub's target is still a place. */
    sc_move moves[SC_LOOK_AHEAD];
} sc_proposals;

SC_INLINE int32_t sc_next_place(const sc_conditioned *model, int32_t place, int32_t direction) {
    place += direction;
    return place < 0 ? model->n_stubs - 1 : place == model->n_stubs ? 0 : place;
}

/* A place among n, at a distance from `from` that is about equally likely to be of any order of
 * magnitude. */
SC_INLINE int32_t sc_place_near(sc_rng *rng, int32_t from, int32_t n) {
    const int n_scales = 64 - sc_leading_zeros((uint64_t)n) - SC_LEAST_REACH_BITS;
    if (n_scales <= 0) return (int32_t)sc_below(rng, (uint64_t)n);
    const int64_t reach = INT64_C(1) << (SC_LEAST_REACH_BITS + sc_below(rng, (uint64_t)n_scales));
    const int64_t place = from - reach + (int64_t)sc_below(rng, 2 * (uint64_t)reach + 1);
    return (int32_t)(place + (place < 0) * n - (place >= n) * n);
}

/* The move for the next place in the sweep. */
SC_INLINE sc_move sc_draw_move(sc_proposals *p) {
    const sc_conditioned *model = p->model;
    const int32_t place = p->place, stub = model->order[place];
    p->place = sc_next_place(model, place, p->direction);
    while (SC_UNLIKELY(place < model->pool_start[p->pool])) p->pool--;
    while (SC_UNLIKELY(place >= model->pool_start[p->pool + 1])) p->pool++;
    if (stub >= model->n_fixed) {
        const int64_t *start = model->member_start + p->pool, n = start[1] - start[0];
        if (!n) return (sc_move){stub, (int32_t)sc_below(&p->rng, (uint64_t)model->n_vertices)};
        return (sc_move){stub, model->members[*start + (int64_t)sc_below(&p->rng, (uint64_t)n)]};
    }
    const int32_t first = model->pool_start[p->pool], n = model->pool_start[p->pool + 1] - first;
    const int32_t other = model->conditions.n_ranges ? sc_place_near(&p->rng, place - first, n)
                                                     : (int32_t)sc_below(&p->rng, (uint64_t)n);
    SC_PREFETCH(model->order + first + other);
    return (sc_move){stub, first + other};
}

/* The move that is so many steps from being taken. */
SC_INLINE sc_move *sc_coming(sc_proposals *p, uint32_t steps) {
    return &p->moves[(p->n_taken + steps) % SC_LOOK_AHEAD];
}

SC_INLINE void sc_find_target(const sc_conditioned *model, sc_move *move) {
    if (move->stub < model->n_fixed) move->target = model->order[move->target];
}

/* Forgets the coming moves, and draws those of a sweep from this place. */
SC_INLINE void sc_start_sweep(sc_proposals *p, int32_t place, int32_t direction) {
    p->place = place, p->direction = direction;
    for (uint32_t i = 0; i < SC_LOOK_AHEAD; i++) {
        *sc_coming(p, i) = sc_draw_move(p);
        if (i < 3 * SC_STAGE) sc_find_target(p->model, sc_coming(p, i));
    }
}

SC_INLINE void sc_fetch_stub(const sc_stub_graph *graph, int32_t stub) {
    SC_PREFETCH_WRITE(graph->stubs + stub);
    SC_PREFETCH_WRITE(graph->neighbour + stub);
}

/* Fetches where the lists of vertex v are, and what the conditions know of it. */
SC_INLINE void sc_fetch_vertex(const sc_conditions *conditions, const sc_stub_graph *graph,
                               const sc_forest *forest, int32_t v) {
    SC_PREFETCH(graph->first + v);
    if (graph->head) SC_PREFETCH_WRITE(graph->head + v);
    if (graph->joins) SC_PREFETCH(graph->joins + v);
    if (forest->nodes) SC_PREFETCH_WRITE(forest->nodes + v);
    if (conditions->forbidden_start) SC_PREFETCH(conditions->forbidden_start + v);
    if (conditions->n_ranges)
        SC_PREFETCH(conditions->positions + (int64_t)v * conditions->n_dimensions);
}

/* Fetches the start of those lists. */
SC_INLINE void sc_fetch_lists(const sc_conditions *conditions, const sc_stub_graph *graph,
                              int32_t v) {
    SC_PREFETCH(graph->neighbour + graph->first[v]);
    SC_PREFETCH(graph->neighbour + graph->first[v] + SC_SCAN - 1);
    if (conditions->forbidden_start)
        SC_PREFETCH(conditions->forbidden + conditions->forbidden_start[v]);
}

SC_INLINE void sc_fetch_parent(const sc_forest *forest, int32_t v) {
    if (forest->nodes) SC_PREFETCH_WRITE(forest->nodes + SC_MAX(forest->nodes[v].parent, 0));
}

SC_INLINE void sc_fetch_ahead(sc_proposals *p, const sc_stub_graph *graph,
                              const sc_forest *forest) {
    const sc_conditions *conditions = &p->model->conditions;
    const sc_move far = *sc_coming(p, 3 * SC_STAGE - 1), middle = *sc_coming(p, 2 * SC_STAGE - 1),
                  near = *sc_coming(p, SC_STAGE - 1);
    sc_fetch_stub(graph, far.stub);
    if (far.stub < graph->n_fixed)
        sc_fetch_stub(graph, far.target);
    else
        sc_fetch_vertex(conditions, graph, forest, far.target);

    for (int i = 0; i < 1 + (middle.stub < graph->n_fixed); i++) {
        const sc_link link = sc_link_at(graph, i ? middle.target : middle.stub);
        sc_fetch_stub(graph, link.t);
        sc_fetch_vertex(conditions, graph, forest, link.u);
        sc_fetch_vertex(conditions, graph, forest, link.v);
    }

    const sc_link a = sc_link_at(graph, near.stub);
    if (near.stub >= graph->n_fixed) {
        sc_fetch_lists(conditions, graph, a.v);
        SC_PREFETCH_WRITE(graph->next + SC_MAX(graph->previous[a.s], 0));
        SC_PREFETCH_WRITE(graph->previous + SC_MAX(graph->next[a.s], 0));
        SC_PREFETCH_WRITE(graph->previous + SC_MAX(graph->head[near.target], 0));
        return;
    }
    const sc_link b = sc_link_at(graph, near.target);
    sc_fetch_lists(conditions, graph, b.u);
    if (conditions->n_colours || (conditions->forbidden_start && p->model->directed)) {
        sc_fetch_lists(conditions, graph, a.v);
        sc_fetch_lists(conditions, graph, b.v);
    }
    sc_fetch_parent(forest, a.u);
    sc_fetch_parent(forest, a.v);
    sc_fetch_parent(forest, b.u);
    sc_fetch_parent(forest, b.v);
}

/* The move of the present step. Another is drawn in its place. */
SC_INLINE sc_move sc_take_move(sc_proposals *p, const sc_stub_graph *graph,
                               const sc_forest *forest) {
    const sc_move taken = *sc_coming(p, 0);
    *sc_coming(p, 0) = sc_draw_move(p);
    p->n_taken++;
    sc_find_target(p->model, sc_coming(p, 3 * SC_STAGE - 1));
    if (graph->n_stubs > SC_CACHED_STUBS) sc_fetch_ahead(p, graph, forest);
    return taken;
}

#endif
