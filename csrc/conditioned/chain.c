#include "conditioned/chain.h"

#include <math.h>

#include "conditioned/proposals.h"

enum { STEPS_BETWEEN_CHECKS = 1 << 10 };

/* The n edges that a move takes away, and those that it makes. */
typedef struct {
    int n;
    sc_link gone[2], come[2];
} rewiring;

typedef struct {
    sc_run *run;
    const sc_conditioned *model;
    sc_walk *walk;
    sc_rng rng;
    sc_stub_graph graph;
    sc_forest forest;
    int32_t *marks;
    sc_changes changes;
    int64_t *tallies, *since; /* Each tally, and the step at which it last changed. */
    int32_t n_off;            /* How many tallies are not 0. */
    sc_list way_back;         /* The moves that undo the present excursion, last first. */
} chain;

/* Works out a move's edges. Returns false if it would give the same graph again. */
SC_INLINE bool spell_out(const sc_stub_graph *graph, sc_move m, rewiring *r) {
    const sc_link a = r->gone[0] = r->come[0] = sc_link_at(graph, m.stub);
    r->n = 1;
    if (m.stub >= graph->n_fixed) {
        r->come[0].u = m.target;
        return m.target != a.u;
    }
    const sc_link b = sc_link_at(graph, m.target);
    if (m.target == a.t) { /* The edge is turned round. */
        r->come[0].role = b.role;
        return a.role != b.role && a.u != a.v;
    }
    r->n = 2;
    r->gone[1] = b;
    r->come[0] = (sc_link){a.s, b.t, a.u, b.v, b.role};
    r->come[1] = (sc_link){b.s, a.t, b.u, a.v, a.role};
    return a.u != b.u && (a.v != b.v || a.role != b.role);
}

SC_INLINE void lay_all(sc_stub_graph *graph, const sc_link *links, int n) {
    for (int i = 0; i < n; i++) sc_lay(graph, links[i]);
}

SC_INLINE void lift_all(sc_stub_graph *graph, const sc_link *links, int n) {
    for (int i = 0; i < n; i++) sc_lift(graph, links[i]);
}

SC_INLINE double penalty(const chain *c, int32_t tally, int64_t value) {
    return c->walk->penalties[2 * tally + (value < 0)] * (double)(value < 0 ? -value : value);
}

SC_INLINE bool metropolis(chain *c, double cost) {
    if (cost <= 0) return true;
    /* The first terms of the series of exp(cost) settle most refusals, without a call. */
    const double chance = sc_uniform(&c->rng);
    return chance * (1 + cost * (1 + cost * (0.5 + cost / 8))) < 1 && chance < exp(-cost);
}

/* Whether the changes from the `first` listed one on are accepted. Each condition decides by
 * itself, which keeps the balance and lets the cheap ones spare the work of the others. */
SC_INLINE bool accepts(chain *c, int32_t first) {
    double cost = 0;
    for (int32_t i = first; i < c->changes.count; i++) {
        const int32_t k = c->changes.tallies[i];
        cost += penalty(c, k, c->tallies[k] + c->changes.amount[k]) - penalty(c, k, c->tallies[k]);
    }
    return metropolis(c, cost);
}

SC_INLINE bool accepts_one(chain *c, int32_t tally, int64_t amount) {
    if (!amount) return true;
    sc_change(&c->changes, tally, amount);
    return accepts(c, c->changes.count - 1);
}

SC_INLINE int32_t loops_among(const sc_link *links, int n) {
    return (links[0].u == links[0].v) + (n > 1 && links[1].u == links[1].v);
}

/* The defects that these edges would add to the graph. */
SC_INLINE int32_t defects_of(const chain *c, const sc_link *links, int n) {
    int32_t count = c->model->conditions.loops ? 0 : loops_among(links, n);
    for (int i = 0; i < n; i++) count += sc_repeats_of(&c->graph, links[i]);
    return count + (n > 1 ? sc_repeats_between(c->graph.roles, links[0], links[1]) : 0);
}

SC_INLINE bool accepts_defects(chain *c, const rewiring *r) {
    /* The two stubs of an undirected loop can be dealt in only half as many ways as those of
     * another edge. A weight of 2 for each loop makes up for that. */
    if (c->model->conditions.loops && !c->model->directed &&
        !metropolis(c, log(2) * (loops_among(r->gone, r->n) - loops_among(r->come, r->n))))
        return false;
    const int32_t mended = c->tallies[SC_DEFECTS] ? defects_of(c, r->gone, r->n) : 0;
    return accepts_one(c, SC_DEFECTS, defects_of(c, r->come, r->n) - mended);
}

SC_INLINE bool accepts_forbidden(chain *c, const rewiring *r) {
    const sc_conditions *conditions = &c->model->conditions;
    if (!conditions->forbidden_start) return true;
    int32_t amount = 0;
    for (int i = 0; i < r->n; i++) {
        amount += sc_is_forbidden(conditions, c->graph.roles, r->come[i]);
        if (c->tallies[SC_FORBIDDEN])
            amount -= sc_is_forbidden(conditions, c->graph.roles, r->gone[i]);
    }
    return accepts_one(c, SC_FORBIDDEN, amount);
}

/* Adds 1 or -1 to a tally, and returns the change of its penalty. */
SC_INLINE double shift(chain *c, int32_t tally, int by) {
    const int64_t before = c->tallies[tally], after = c->tallies[tally] += by;
    const int below = before + after < 0;
    return c->walk->penalties[2 * tally + below] * (by - 2 * below * by);
}

SC_INLINE double length_cost(const chain *c, sc_link link) {
    const sc_conditions *conditions = &c->model->conditions;
    const double square = sc_square_length(conditions, link);
    const int64_t cell = sc_cell_of_length(conditions, c->graph.roles[link.role].kind, square);
    return c->walk->length_costs[2 * cell] + c->walk->length_costs[2 * cell + 1] * sqrt(square);
}

SC_INLINE bool accepts_costs(chain *c, const rewiring *r) {
    if (!c->walk->length_costs) return true;
    double cost = 0;
    for (int i = 0; i < r->n; i++) cost += length_cost(c, r->come[i]) - length_cost(c, r->gone[i]);
    return metropolis(c, cost);
}

SC_INLINE bool accepts_ranges(chain *c, const rewiring *r) {
    const sc_conditions *conditions = &c->model->conditions;
    if (!conditions->n_ranges || c->walk->length_costs) return true;
    double cost = 0;
    /* Most moves end here, so the changes are tried on the tallies before they are listed. */
    int32_t from[2], to[2];
    for (int i = 0; i < r->n; i++) {
        from[i] = sc_range_tally(conditions, r->gone[i]);
        to[i] = sc_range_tally(conditions, r->come[i]);
    }
    for (int i = 0; i < r->n; i++) {
        cost += shift(c, from[i], -1);
        cost += shift(c, to[i], +1);
    }
    for (int i = 0; i < r->n; i++) c->tallies[from[i]]++, c->tallies[to[i]]--;
    if (!metropolis(c, cost)) return false;
    for (int i = 0; i < r->n; i++) {
        sc_change(&c->changes, from[i], -1);
        sc_change(&c->changes, to[i], +1);
    }
    return true;
}

SC_INLINE void count_closed(chain *c, sc_link link, int sign) {
    const sc_conditions *conditions = &c->model->conditions;
    const int64_t closed = sc_closed_by(&c->graph, link);
    if (closed > 0 && conditions->n_colours == 1)
        sc_change(&c->changes, conditions->triangle_tally[0], sign * closed);
    else if (closed)
        sc_count_closed(conditions, &c->graph, link, sign, c->marks, &c->changes);
}

/* A triangle may hold both edges if they meet, so the first is then laid while the second counts.
 */
SC_INLINE void count_triangles(chain *c, const sc_link *links, int n, int sign) {
    const sc_link a = links[0], b = links[n - 1];
    count_closed(c, a, sign);
    if (n == 1) return;
    const bool meet = (a.u == b.u) | (a.u == b.v) | (a.v == b.u) | (a.v == b.v);
    if (meet) sc_lay(&c->graph, a);
    count_closed(c, b, sign);
    if (meet) sc_lift(&c->graph, a);
}

SC_INLINE bool accepts_triangles(chain *c, const rewiring *r) {
    if (!c->model->conditions.n_colours) return true;
    const int32_t first = c->changes.count;
    count_triangles(c, r->gone, r->n, -1);
    count_triangles(c, r->come, r->n, +1);
    return accepts(c, first);
}

/* Lays the new edges, and lifts them again if they leave too many or too few components. */
SC_INLINE bool accepts_components(chain *c, const rewiring *r) {
    const int32_t most = c->model->conditions.most_components;
    lay_all(&c->graph, r->come, r->n);
    if (!most) return true;
    sc_forest_update(&c->forest, r->gone, r->come, r->n);
    const int32_t n = c->forest.outline.n_trees, least = c->model->conditions.least_components;
    const int32_t excess = SC_MAX(n - most, 0) - SC_MAX(least - n, 0);
    if (!accepts_one(c, SC_COMPONENTS, excess - c->tallies[SC_COMPONENTS])) {
        sc_forest_undo(&c->forest);
        lift_all(&c->graph, r->come, r->n);
        return false;
    }
    sc_forest_tidy(&c->forest);
    return true;
}

static void set_tally(chain *c, int32_t k, int64_t value) {
    const int64_t old = c->tallies[k];
    if (old) c->walk->steps_off[2 * k + (old < 0)] += c->walk->steps - c->since[k];
    c->since[k] = c->walk->steps;
    c->n_off += (value != 0) - (old != 0);
    c->tallies[k] = value;
}

/* Empties the list of changes, after adding them to the tallies if they were accepted. */
SC_INLINE void settle(chain *c, bool accepted) {
    sc_changes *changes = &c->changes;
    while (changes->count) {
        const int32_t k = changes->tallies[--changes->count];
        if (accepted) set_tally(c, k, c->tallies[k] + changes->amount[k]);
        changes->amount[k] = 0;
        changes->listed[k] = false;
    }
}

SC_INLINE void flag(chain *c, const rewiring *r, uint8_t what) {
    for (int i = 0; c->walk->flags && i < r->n; i++) {
        c->walk->flags[r->gone[i].s] |= what;
        c->walk->flags[r->gone[i].t] |= what;
    }
}

/* Makes the move if it is accepted. The tests of lengths come first, as they refuse most. */
SC_INLINE bool tries(chain *c, const rewiring *r) {
    if (!accepts_costs(c, r)) return false;
    const bool fits = accepts_ranges(c, r) && accepts_forbidden(c, r);
    if (!fits && !c->walk->flags) return false;
    lift_all(&c->graph, r->gone, r->n);
    const bool simple = accepts_defects(c, r);
    const bool accepted = simple && fits && accepts_triangles(c, r) && accepts_components(c, r);
    if (!accepted) lay_all(&c->graph, r->gone, r->n);
    if (simple) flag(c, r, accepted ? SC_MOVED : SC_HELD_BACK);
    return accepted;
}

SC_INLINE void step(chain *c, sc_move m) {
    rewiring r;
    if (!spell_out(&c->graph, m, &r)) return;
    const bool accepted = tries(c, &r);
    settle(c, accepted);
    if (!accepted || !c->n_off) return;
    sc_move *back = sc_append(c->run, &c->way_back, sizeof *back);
    if (back) *back = (sc_move){m.stub, m.stub < c->graph.n_fixed ? m.target : r.gone[0].u};
}

static void take_back_excursion(chain *c) {
    const sc_move *moves = c->way_back.items;
    while (c->way_back.count) {
        if (sc_stopped_every(c->run, c->way_back.count, STEPS_BETWEEN_CHECKS)) return;
        rewiring r;
        spell_out(&c->graph, moves[--c->way_back.count], &r);
        lift_all(&c->graph, r.gone, r.n);
        lay_all(&c->graph, r.come, r.n);
    }
    for (int32_t k = 0; k < c->model->conditions.n_tallies; k++) set_tally(c, k, 0);
    if (c->model->conditions.most_components) sc_forest_build(&c->forest);
}

static void sweep(chain *c) {
    sc_walk *walk = c->walk;
    if (!walk->direction) {
        walk->place = (int32_t)sc_below(&c->rng, (uint64_t)c->graph.n_stubs);
        walk->direction = sc_bits(&c->rng) & 1 ? 1 : -1;
    }
    sc_proposals ahead = {.model = c->model, .rng = sc_stream(walk->seed, 1)};
    sc_start_sweep(&ahead, walk->place, walk->direction);
    int32_t last_valid_place = walk->place;
    int64_t away = 0; /* The steps since the last visit. */
    while (walk->visited < walk->visits && walk->steps < walk->most_steps) {
        if (sc_failed_or_stopped(c->run, ++walk->steps, STEPS_BETWEEN_CHECKS)) return;
        step(c, sc_take_move(&ahead, &c->graph, &c->forest));
        walk->place = sc_next_place(c->model, walk->place, walk->direction);
        if (c->n_off) {
            if (++away < walk->longest_excursion && walk->steps < walk->most_steps) continue;
            take_back_excursion(c);
            walk->direction = -walk->direction;
            walk->place = sc_next_place(c->model, last_valid_place, walk->direction);
            sc_start_sweep(&ahead, walk->place, walk->direction);
        }
        walk->visited++;
        last_valid_place = walk->place;
        away = c->way_back.count = 0;
    }
}

void sc_run_conditioned(sc_run *run, const sc_conditioned *model, sc_stub *stubs, sc_walk *walk) {
    const sc_conditions *conditions = &model->conditions;
    const int32_t n_tallies = conditions->n_tallies;
    chain c = {.run = run, .model = model, .walk = walk, .graph = sc_graph_of(model, stubs)};
    c.rng = sc_stream(walk->seed, 0);
    c.tallies = sc_zeros(run, n_tallies, sizeof *c.tallies);
    c.since = sc_zeros(run, n_tallies, sizeof *c.since);
    c.changes.amount = sc_zeros(run, n_tallies, sizeof *c.changes.amount);
    c.changes.listed = sc_zeros(run, n_tallies, sizeof *c.changes.listed);
    c.changes.tallies = sc_alloc(run, n_tallies, sizeof *c.changes.tallies);
    if (conditions->n_colours)
        c.marks = sc_zeros(run, 2 * (int64_t)model->n_vertices + 2, sizeof *c.marks);
    walk->steps = walk->visited = 0;
    if (model->n_stubs && sc_stub_graph_index(run, &c.graph) &&
        sc_stub_graph_add_rows(run, &c.graph, conditions->n_colours) &&
        (!conditions->most_components || sc_forest_init(run, &c.forest, &c.graph)))
        sweep(&c);
    sc_forest_free(&c.forest);
    sc_stub_graph_free(&c.graph);
    free(c.tallies);
    free(c.since);
    free(c.changes.amount);
    free(c.changes.listed);
    free(c.changes.tallies);
    free(c.marks);
    free(c.way_back.items);
}
