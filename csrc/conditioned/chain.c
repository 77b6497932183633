#include "conditioned/chain.h"

#include <math.h>

#include "base/random.h"
#include "conditioned/forest.h"

enum { STEPS_BETWEEN_CHECKS = 1 << 10, LEAST_REACH_BITS = 3 };
enum { LOOK_AHEAD = 8, CACHED_STUBS = 1 << 14 };

/* A stub, and either the stub whose edge it takes or, if it is free, the vertex that it goes to. */
typedef struct {
    int32_t stub, target;
} move;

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

/* A place among n, at a distance from `from` that is about equally likely to be of any order of
 * magnitude. */
SC_INLINE int32_t place_near(sc_rng *rng, int32_t from, int32_t n) {
    const int most_bits = 64 - sc_leading_zeros((uint64_t)n);
    if (most_bits <= LEAST_REACH_BITS) return (int32_t)sc_below(rng, (uint64_t)n);
    const uint64_t bits = LEAST_REACH_BITS + sc_below(rng, (uint64_t)most_bits - LEAST_REACH_BITS);
    const int64_t reach = INT64_C(1) << bits;
    const int64_t place = from - reach + (int64_t)sc_below(rng, 2 * (uint64_t)reach + 1);
    return (int32_t)(place < 0 ? place + n : place >= n ? place - n : place);
}

/* A move for the stub at this place in the sweep. Its chance does not depend on the graph. */
SC_INLINE move propose(chain *c, int32_t place) {
    const sc_conditioned *model = c->model;
    const int32_t stub = model->order[place], pool = model->roles[c->graph.stubs[stub].role].pool;
    if (stub >= model->n_fixed) {
        const int64_t first = model->member_start[pool], n = model->member_start[pool + 1] - first;
        if (!n) return (move){stub, (int32_t)sc_below(&c->rng, (uint64_t)model->n_vertices)};
        return (move){stub, model->members[first + (int64_t)sc_below(&c->rng, (uint64_t)n)]};
    }
    const int32_t first = model->pool_start[pool], n = model->pool_start[pool + 1] - first;
    const int32_t other = model->conditions.n_ranges ? place_near(&c->rng, place - first, n)
                                                     : (int32_t)sc_below(&c->rng, (uint64_t)n);
    return (move){stub, model->order[first + other]};
}

/* Works out a move's edges. Returns false if it would give the same graph again. */
SC_INLINE bool spell_out(const sc_stub_graph *graph, move m, rewiring *r) {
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
    const int64_t kind = c->graph.roles[link.role].kind;
    const int64_t cell = kind * conditions->n_ranges + sc_range_of_length(conditions, square);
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

SC_INLINE void step(chain *c, move m) {
    rewiring r;
    if (!spell_out(&c->graph, m, &r)) return;
    const bool accepted = tries(c, &r);
    settle(c, accepted);
    if (!accepted || !c->n_off) return;
    move *back = sc_append(c->run, &c->way_back, sizeof *back);
    if (back) *back = (move){m.stub, m.stub < c->graph.n_fixed ? m.target : r.gone[0].u};
}

static void take_back_excursion(chain *c) {
    const move *moves = c->way_back.items;
    while (c->way_back.count) {
        rewiring r;
        spell_out(&c->graph, moves[--c->way_back.count], &r);
        lift_all(&c->graph, r.gone, r.n);
        lay_all(&c->graph, r.come, r.n);
    }
    for (int32_t k = 0; k < c->model->conditions.n_tallies; k++) set_tally(c, k, 0);
    if (c->model->conditions.most_components) sc_forest_build(&c->forest);
}

SC_INLINE int32_t next_place(const chain *c, int32_t place) {
    place += c->walk->direction;
    return place < 0 ? c->graph.n_stubs - 1 : place == c->graph.n_stubs ? 0 : place;
}

/* Moves are drawn some steps early, so that what they read can be fetched into the cache. */
typedef struct {
    move moves[LOOK_AHEAD];
    int32_t place; /* That of the next move to be drawn. */
} pipeline;

static void fill(chain *c, pipeline *ahead) {
    ahead->place = c->walk->place;
    for (int i = 1; i <= LOOK_AHEAD; i++, ahead->place = next_place(c, ahead->place))
        ahead->moves[(c->walk->steps + i) % LOOK_AHEAD] = propose(c, ahead->place);
}

/* The move of the present step. Another is drawn in its place. */
SC_INLINE move take(chain *c, pipeline *ahead) {
    const sc_stub_graph *graph = &c->graph;
    const sc_conditions *conditions = &c->model->conditions;
    const uint64_t now = (uint64_t)c->walk->steps;
    const move taken = ahead->moves[now % LOOK_AHEAD];
    const move last = ahead->moves[now % LOOK_AHEAD] = propose(c, ahead->place);
    ahead->place = next_place(c, ahead->place);
    if (graph->n_stubs < CACHED_STUBS || graph->head) return taken;
    SC_PREFETCH_WRITE(graph->stubs + last.target);
    SC_PREFETCH_WRITE(graph->neighbour + last.target);
    const move soon = ahead->moves[(now + LOOK_AHEAD / 2) % LOOK_AHEAD];
    for (int i = 0; i < 2; i++) {
        const sc_link link = sc_link_at(graph, i ? soon.target : soon.stub);
        SC_PREFETCH_WRITE(graph->stubs + link.t);
        SC_PREFETCH_WRITE(graph->neighbour + link.t);
        SC_PREFETCH(graph->first + link.u);
        SC_PREFETCH(graph->first + link.v);
        if (conditions->forbidden_start) {
            SC_PREFETCH(conditions->forbidden_start + link.u);
            SC_PREFETCH(conditions->forbidden_start + link.v);
        }
        if (!c->forest.nodes) continue;
        SC_PREFETCH(c->forest.nodes + link.u);
        SC_PREFETCH(c->forest.nodes + link.v);
    }
    return taken;
}

static void sweep(chain *c) {
    sc_walk *walk = c->walk;
    if (!walk->direction) {
        walk->place = (int32_t)sc_below(&c->rng, (uint64_t)c->graph.n_stubs);
        walk->direction = sc_bits(&c->rng) & 1 ? 1 : -1;
    }
    pipeline ahead;
    fill(c, &ahead);
    int32_t last_valid_place = walk->place;
    int64_t away = 0; /* The steps since the last visit. */
    while (walk->visited < walk->visits && walk->steps < walk->most_steps) {
        if (sc_failed_or_stopped(c->run, ++walk->steps, STEPS_BETWEEN_CHECKS)) return;
        step(c, take(c, &ahead));
        walk->place = next_place(c, walk->place);
        if (c->n_off) {
            if (++away < walk->longest_excursion && walk->steps < walk->most_steps) continue;
            take_back_excursion(c);
            walk->direction = -walk->direction;
            walk->place = next_place(c, last_valid_place);
            fill(c, &ahead);
        }
        walk->visited++;
        last_valid_place = walk->place;
        away = c->way_back.count = 0;
    }
}

static sc_stub_graph graph_of(const sc_conditioned *model, sc_stub *stubs) {
    return (sc_stub_graph){.n_vertices = model->n_vertices,
                           .n_stubs = model->n_stubs,
                           .n_fixed = model->n_fixed,
                           .roles = model->roles,
                           .first = model->first,
                           .stubs = stubs};
}

void sc_run_conditioned(sc_run *run, const sc_conditioned *model, sc_stub *stubs, sc_walk *walk) {
    const sc_conditions *conditions = &model->conditions;
    const int32_t n_tallies = conditions->n_tallies;
    chain c = {.run = run, .model = model, .walk = walk, .graph = graph_of(model, stubs)};
    c.rng = sc_stream(walk->seed, 0);
    c.tallies = sc_zeros(run, n_tallies, sizeof *c.tallies);
    c.since = sc_zeros(run, n_tallies, sizeof *c.since);
    c.changes.amount = sc_zeros(run, n_tallies, sizeof *c.changes.amount);
    c.changes.listed = sc_zeros(run, n_tallies, sizeof *c.changes.listed);
    c.changes.tallies = sc_alloc(run, n_tallies, sizeof *c.changes.tallies);
    if (conditions->n_colours)
        c.marks = sc_zeros(run, (int64_t)model->n_vertices + 1, sizeof *c.marks);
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

int32_t sc_count_components(sc_run *run, const sc_conditioned *model, sc_stub *stubs) {
    sc_stub_graph graph = graph_of(model, stubs);
    sc_forest forest = {0};
    if (model->n_vertices && sc_stub_graph_index(run, &graph)) sc_forest_init(run, &forest, &graph);
    sc_forest_free(&forest);
    sc_stub_graph_free(&graph);
    return forest.outline.n_trees;
}

void sc_find_kept(sc_run *run, const sc_conditioned *model, sc_stub *start, sc_stub *stubs,
                  uint8_t *kept) {
    sc_stub_graph then = graph_of(model, start), now = graph_of(model, stubs);
    /* The present stubs of one vertex, in a linked list for each neighbour. Each is its number + 1.
     */
    int32_t *first = sc_zeros(run, model->n_vertices, sizeof *first);
    int32_t *next = sc_alloc(run, model->n_stubs, sizeof *next);
    const bool indexed = sc_stub_graph_index(run, &then) && sc_stub_graph_index(run, &now);
    for (int32_t v = 0; indexed && v < model->n_vertices; v++) {
        if (sc_stopped_every(run, v + 1, STEPS_BETWEEN_CHECKS)) break;
        SC_EACH_STUB(s, &now, v) {
            next[s] = first[now.neighbour[s]];
            first[now.neighbour[s]] = s + 1;
        }
        SC_EACH_STUB(s, &then, v) {
            int32_t same = first[then.neighbour[s]];
            while (same && stubs[same - 1].role != start[s].role) same = next[same - 1];
            kept[s] = same != 0;
        }
        SC_EACH_STUB(s, &now, v) { first[now.neighbour[s]] = 0; }
    }
    sc_stub_graph_free(&then);
    sc_stub_graph_free(&now);
    free(first);
    free(next);
}
