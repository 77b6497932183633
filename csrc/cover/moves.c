#include "cover/moves.h"

#include <math.h>
#include <string.h>

#include "cover/tuning.h"

/* One of the sets of edges of a window. */
typedef uint64_t (*rows)[64];

SC_INLINE int below(sc_window *w, int n) { return (int)sc_below(&w->search->rng, (uint64_t)n); }
SC_INLINE bool chance(sc_window *w, double p) { return sc_uniform(&w->search->rng) < p; }
SC_INLINE int any(sc_window *w, uint64_t set) { return sc_any(&w->search->rng, set); }

SC_INLINE bool has_layers(const sc_window *w) { return w->n_sides > 1 + w->directed; }

SC_INLINE uint64_t neighbours(const sc_subgraph *g, rows links, int v) {
    uint64_t found = 0;
    SC_EACH_BIT(side, g->sides) found |= links[side][v];
    return found;
}

SC_INLINE int single_edges_to(const sc_window *w, uint64_t sides, int v, uint64_t set) {
    int count = 0;
    SC_EACH_BIT(side, sides) count += sc_size(w->single[side][v] & set);
    return count;
}

/* Draws a few vertices from `among`, and returns the one with most single edges to `set` on these
 * sides, or with fewest if `sign` is -1. */
static int best_of_some(sc_window *w, uint64_t sides, uint64_t among, uint64_t set, int sign) {
    int best = 0, most = INT32_MIN;
    for (int left = 1 << below(w, GREED_LEVELS); left-- && among;) {
        int v = any(w, among), score = sign * single_edges_to(w, sides, v, set);
        if (score > most) best = v, most = score;
        among &= ~sc_bit(v), w->search->work += 6;
    }
    return best;
}

/* Finds a few pieces with vertices in `set`, and returns the one with most of them, or NULL. */
static sc_piece *piece_near(sc_window *w, uint64_t set) {
    sc_piece *best = NULL;
    int most = 0, wanted = 1 + below(w, MOST_NEARBY), at = w->n_pieces ? below(w, w->n_pieces) : 0;
    for (int i = 0; i < w->n_pieces && wanted; i++, at = at ? at - 1 : w->n_pieces - 1) {
        int shared = sc_size(w->pieces[at]->members & set);
        if (shared > most) best = w->pieces[at], most = shared;
        wanted -= shared > 0, w->search->work += 2;
    }
    return best;
}

/* Lets the subgraph have edges on these sides too. */
static void widen(sc_subgraph *g, uint64_t sides) {
    SC_EACH_BIT(side, sides & ~g->sides)
        SC_EACH_BIT(v, g->members) g->links[side][v] = 0;
    g->sides |= sides;
}

/* Returns the sides of a random layer in which v has a single edge. If it has none, any layer of
 * the window will do. */
static uint64_t layer_at(sc_window *w, int v) {
    uint64_t sides = 0;
    SC_EACH_BIT(side, w->sides) sides |= (uint64_t)!!w->single[side][v] << side;
    if (!sides) sides = w->sides;
    for (int skipped = below(w, sc_size(sides)); skipped--;) sides &= sides - 1;
    w->search->work += 10 + w->n_sides;
    return sc_sides_with(sc_least(sides), w->directed);
}

/* Removes a piece, and adds its edges to the subgraph. */
static void absorb(sc_window *w, sc_subgraph *g, sc_piece *piece) {
    if (!sc_remove_piece(w, piece)) return;
    widen(g, piece->shape->sides);
    SC_EACH_BIT(side, g->sides)
        SC_EACH_BIT(v, piece->members & ~g->members) g->links[side][v] = 0;
    SC_EACH_BIT(side, piece->shape->sides)
        for (int i = 0; i < piece->shape->order; i++)
            g->links[side][piece->member_at[i]] |= piece->links[side][i];
    g->members |= piece->members;
}

static void drop_vertex(sc_window *w, sc_subgraph *g) {
    g->members &= ~sc_bit(best_of_some(w, g->sides, g->members, g->members, -1));
    SC_EACH_BIT(side, g->sides)
        SC_EACH_BIT(u, g->members) g->links[side][u] &= g->members;
}

/* Adds a vertex, with all the edges of `source` between it and the members. */
static void join(sc_window *w, sc_subgraph *g, rows source, int v) {
    SC_EACH_BIT(side, g->sides) {
        g->links[side][v] = source[side][v] & g->members;
        SC_EACH_BIT(u, g->links[side][v]) g->links[side ^ w->directed][u] |= sc_bit(v);
    }
    g->members |= sc_bit(v);
}

/* Adds some vertex that has a single edge to the subgraph. */
static bool add_vertex(sc_window *w, sc_subgraph *g, rows source, uint64_t barred) {
    uint64_t once = 0, twice = 0;
    SC_EACH_BIT(u, g->members) {
        uint64_t near = neighbours(g, w->single, u);
        twice |= once & near, once |= near, w->search->work += 2;
    }
    once &= ~(g->members | barred), twice &= once;
    if (!once) return false;
    int v =
        best_of_some(w, g->sides, twice && chance(w, PREFER_CYCLES) ? twice : once, g->members, 1);
    join(w, g, source, v);
    return true;
}

/* Adds some vertex that is joined to every member. */
static bool add_common_neighbour(sc_window *w, sc_subgraph *g) {
    uint64_t common = UINT64_MAX;
    SC_EACH_BIT(v, g->members) common &= neighbours(g, w->edges, v);
    if (common) join(w, g, w->edges, best_of_some(w, g->sides, common, g->members, 1));
    return common;
}

/* Adds a shortest path of single edges that leaves the subgraph and returns to another member. */
static bool add_ear(sc_window *w, sc_subgraph *g, rows source) {
    int room = SC_MIN(w->search->max_order - sc_size(g->members), LONGEST_EAR), depth = 0;
    uint64_t levels[LONGEST_EAR + 1] = {sc_bit(any(w, g->members))}, seen = g->members, goal = 0;
    SC_EACH_BIT(v, g->members & ~levels[0]) goal |= neighbours(g, w->single, v);
    do {
        if (depth >= room || !levels[depth]) return false;
        SC_EACH_BIT(v, levels[depth]) {
            levels[depth + 1] |= neighbours(g, w->single, v) & ~seen;
            w->search->work += 3;
        }
        seen |= levels[++depth];
    } while (!(levels[depth] & goal));
    for (; depth; depth--) {
        int v = any(w, levels[depth] & goal);
        join(w, g, source, v);
        goal = neighbours(g, w->single, v);
    }
    return true;
}

/* Gives the subgraph exactly the edges of `source` among its members, on some of its sides. */
static void induce(sc_subgraph *g, uint64_t sides, rows source) {
    SC_EACH_BIT(side, sides)
        SC_EACH_BIT(v, g->members) g->links[side][v] = source[side][v] & g->members;
}

static void toggle_edge(sc_window *w, sc_subgraph *g) {
    uint64_t sending = sc_sending(g->sides, w->directed);
    if (has_layers(w))
        for (int skipped = below(w, sc_size(sending)); skipped--;) sending &= sending - 1;
    int u = any(w, g->members), side = sc_least(sending);
    uint64_t heads = w->edges[side][u] & g->members;
    if (!heads) return;
    int v = any(w, heads);
    g->links[side][u] ^= sc_bit(v), g->links[side ^ w->directed][v] ^= sc_bit(u);
}

/* Brings in another layer, with or without its edges among the members, or leaves one out. Returns
 * whether the subgraph's edges may have changed. */
static bool change_layers(sc_window *w, sc_subgraph *g, rows source) {
    uint64_t sides = layer_at(w, any(w, g->members));
    if (sides & g->sides) {
        if (sides == g->sides) return false;
        g->sides &= ~sides;
        return true;
    }
    widen(g, sides);
    if (!chance(w, INDUCE_LAYER)) return false;
    induce(g, sides, source);
    return true;
}

/* Removes from a piece those edges that other copies also hold. */
static void strip(sc_window *w, sc_piece *piece) {
    sc_subgraph g;
    g.members = g.sides = 0;
    absorb(w, &g, piece);
    SC_EACH_BIT(side, g.sides)
        SC_EACH_BIT(v, g.members) g.links[side][v] &= w->single[side][v];
    sc_add_components(w, &g);
}

/* Replaces a piece by a randomly edited one. Returns the vertices that it had before. */
static uint64_t reshape(sc_window *w, sc_piece *piece) {
    sc_subgraph g;
    g.members = g.sides = 0;
    absorb(w, &g, piece);
    uint64_t before = g.members;
    rows source = chance(w, OVERLAP) ? w->edges : w->single;
    do {
        if (has_layers(w) && chance(w, CHANGE_LAYERS) && change_layers(w, &g, source)) continue;
        if (chance(w, ADD_COMMON_NEIGHBOUR) && add_common_neighbour(w, &g)) continue;
        int kind = below(w, EDITS_END);
        sc_piece *other;
        if (kind < EDIT_ADD_VERTEX && sc_size(g.members) > 2) drop_vertex(w, &g);
        if (kind >= EDIT_REPLACE_VERTEX && kind < EDIT_TOGGLE_EDGE)
            add_vertex(w, &g, source, before);
        if (kind >= EDIT_TOGGLE_EDGE && kind < EDIT_INDUCE) toggle_edge(w, &g);
        if (kind >= EDIT_INDUCE && kind < EDIT_ADD_EAR) induce(&g, g.sides, source);
        if (kind >= EDIT_ADD_EAR && kind < EDIT_MERGE) add_ear(w, &g, source);
        if (kind >= EDIT_MERGE && (other = piece_near(w, g.members))) {
            absorb(w, &g, other);
            induce(&g, g.sides, source);
        }
    } while (chance(w, ANOTHER_EDIT));
    while (sc_size(g.members) > w->search->max_order) drop_vertex(w, &g);
    if (g.members & ~before && chance(w, ABSORB_ENCLOSED))
        for (int i = w->n_pieces; i--; w->search->work++)
            if (!(w->pieces[i]->members & ~g.members)) absorb(w, &g, w->pieces[i]);
    sc_piece *rival =
        source == w->edges && chance(w, TAKE_SHARED_EDGES) ? piece_near(w, g.members) : NULL;
    if (rival && sc_size(rival->members & g.members) < 2) rival = NULL;
    sc_add_components(w, &g);
    if (rival) strip(w, rival);
    return before;
}

/* Adds vertices that are joined to every member, for as long as there are any. */
static void complete(sc_window *w, sc_subgraph *g) {
    uint64_t common = UINT64_MAX;
    SC_EACH_BIT(v, g->members) common &= neighbours(g, w->edges, v);
    for (int room = w->search->max_order - sc_size(g->members); common && room > 0; room--) {
        int v = best_of_some(w, g->sides, common, common | g->members, 1);
        join(w, g, w->edges, v);
        common &= neighbours(g, w->edges, v);
    }
}

/* Adds a piece of any shape, grown from the vertex `first`. */
static void grow(sc_window *w, int first) {
    sc_subgraph g;
    g.members = sc_bit(first), g.sides = 0;
    if (!has_layers(w) || chance(w, ALL_LAYERS))
        widen(&g, w->sides);
    else
        do widen(&g, layer_at(w, first));
        while (chance(w, ANOTHER_LAYER));
    rows source = chance(w, OVERLAP) ? w->edges : w->single;
    if (sc_size(g.sides) > 1 + w->directed && chance(w, GROW_PAIR)) {
        if (add_vertex(w, &g, source, 0)) sc_add_components(w, &g);
        return;
    }
    if (chance(w, GROW_CLIQUE)) {
        if (add_vertex(w, &g, w->edges, 0)) complete(w, &g);
        sc_add_components(w, &g);
        return;
    }
    if (chance(w, GROW_CYCLES)) {
        bool closed = add_vertex(w, &g, source, 0) && add_ear(w, &g, source);
        while (closed && chance(w, ANOTHER_EAR)) add_ear(w, &g, source);
        if (closed) sc_add_components(w, &g);
        return;
    }
    int most = w->search->max_order;
    while (most > SMALL_ORDER && chance(w, most > LARGE_ORDER ? SHRINK_LARGE : SHRINK_SMALL))
        most = most * 2 / 3;
    for (int left = SC_MAX(1, most - 1 - below(w, most / 2 + 1)); left--;)
        if (!add_vertex(w, &g, source, 0)) break;
    sc_add_components(w, &g);
}

typedef struct {
    const sc_cover_shape *shape;
    uint8_t member_at[SC_LARGEST_SHAPE];
    uint64_t region; /* The vertices that are tried first. */
    int tries;
} matching;

/* Searches by backtracking for a copy in which at most `slack` edges are not single. `placed` has
 * the positions matched so far, and `used` has their vertices. */
static bool match(sc_window *w, matching *m, int depth, uint64_t placed, uint64_t used, int slack) {
    if (depth == m->shape->order) return true;
    int position = m->shape->at[depth].plan;
    const sc_position *at = &m->shape->at[position];
    /* `once` and `twice` have the vertices that would need one, or two, edges that are not single.
     */
    uint64_t possible = ~used, once = 0, twice = 0;
    SC_EACH_BIT(side, m->shape->sides)
        SC_EACH_BIT(j, at->links[side ^ w->directed] & placed) {
            uint64_t taken = ~w->single[side][m->member_at[j]];
            possible &= w->edges[side][m->member_at[j]], twice |= once & taken, once |= taken;
        }
    w->search->work += 20;
    for (int cost = 0; cost <= SC_MIN(slack, 1); cost++)
        for (uint64_t left = possible & (cost ? once & ~twice : ~once); left && m->tries-- > 0;) {
            int v = m->member_at[position] =
                (uint8_t)any(w, left & m->region ? left & m->region : left);
            left &= ~sc_bit(v);
            if (match(w, m, depth + 1, placed | sc_bit(position), used | sc_bit(v), slack - cost))
                return true;
        }
    return false;
}

/* Tries to add a piece of one of the sought shapes, starting at the vertex `first`. */
static void embed(sc_window *w, int first, uint64_t region) {
    sc_list *sought = &w->search->sought;
    if (!sought->count) return;
    sc_cover_shape *shape =
        ((sc_cover_shape **)sought->items)[sc_below(&w->search->rng, (uint64_t)sought->count)];
    int start = shape->at[0].plan,
        slack = chance(w, OVERLAP) ? 1 + below(w, 1 + shape->n_edges / EDGES_PER_SHARED_EDGE) : 0;
    w->search->work += 20;
    if (shape->sides & ~w->sides) return;
    SC_EACH_BIT(side, shape->sides)
        if (sc_size(w->single[side][first]) + slack < sc_size(shape->at[start].links[side])) return;
    matching m;
    m.shape = shape, m.region = region, m.tries = TRIES_PER_POSITION * shape->order,
    m.member_at[start] = (uint8_t)first;
    if (match(w, &m, 1, sc_bit(start), sc_bit(first), slack)) sc_add_piece(w, shape, m.member_at);
}

/* Tries some copies that start in `region` and adds the best, for as long as that shortens the
 * description. */
static void add_copies(sc_window *w, uint64_t region, int attempts) {
    const double growth = w->search->sought.count
                              ? GROW + w->search->description.bias.discount * GROW_PER_DISCOUNT
                              : 1;
    for (double length = sc_window_length(w);;) {
        sc_cover_shape *best = NULL;
        uint8_t member_at[SC_LARGEST_SHAPE];
        for (int left = attempts, kept = w->n_steps; left--; sc_undo(w, kept)) {
            int first = best_of_some(w, w->sides, region, region, 1);
            if (!w->search->only_given && chance(w, growth))
                grow(w, first);
            else
                embed(w, first, chance(w, STAY_IN_REGION) ? region : UINT64_MAX);
            double after = w->n_steps > kept ? sc_window_length(w) : length;
            if (after >= length) continue;
            length = after, best = w->steps[kept].piece->shape;
            memcpy(member_at, w->steps[kept].piece->member_at, sizeof member_at);
        }
        if (!best) return;
        sc_add_piece(w, best, member_at);
    }
}

SC_INLINE sc_piece *any_piece(sc_window *w) { return w->pieces[below(w, w->n_pieces)]; }

/* Removes a few pieces that meet, and covers their edges again. */
static void cover_again(sc_window *w) {
    sc_piece *piece = any_piece(w);
    for (int left = DRAWS_FOR_A_SMALL_PIECE; --left;) {
        sc_piece *other = any_piece(w);
        if (other->shape->n_edges < piece->shape->n_edges) piece = other;
    }
    uint64_t region = 0;
    do region |= piece->members;
    while (sc_remove_piece(w, piece) && chance(w, REMOVE_ANOTHER) &&
           (piece = piece_near(w, region)));
    add_copies(w, region, ATTEMPTS_AFTER_REMOVING);
}

/* Returns the vertices that are left when those with one single edge or none are peeled away. */
static uint64_t two_core(sc_window *w, uint64_t among) {
    for (uint64_t before = 0; before != among;) {
        before = among;
        SC_EACH_BIT(v, before)
            if (single_edges_to(w, w->sides, (int)v, among) < 2) among &= ~sc_bit(v);
        w->search->work += 2 * sc_size(before);
    }
    return among;
}

/* Returns the kind of move that is furthest behind its share of the work. */
static int kind_due(const sc_search *s) {
    const int kind = s->spent[SC_COVER_AGAIN] < s->spent[SC_ADD] ? SC_COVER_AGAIN : SC_ADD;
    return !s->only_given && s->spent[SC_RESHAPE] < s->spent[kind] ? SC_RESHAPE : kind;
}

static void move(sc_window *w, uint64_t all, uint64_t core) {
    sc_search *s = w->search;
    const bool had_choice = w->n_pieces;
    const int kind = had_choice ? kind_due(s) : SC_ADD;
    const int64_t before = s->work;
    if (kind == SC_ADD) {
        add_copies(w, core && chance(w, START_IN_CORE) ? core : all, ATTEMPTS_ALONE);
    } else if (kind == SC_RESHAPE) {
        const uint64_t region = reshape(w, any_piece(w));
        if (chance(w, ADD_AFTER_RESHAPING)) add_copies(w, region, ATTEMPTS_AFTER_RESHAPING);
    } else {
        cover_again(w);
    }
    s->work += 40;
    if (had_choice) s->spent[kind] += (double)(s->work - before) / MOVE_SHARES[kind];
}

void sc_improve(sc_window *w, int64_t until) {
    sc_search *s = w->search;
    const uint64_t all = UINT64_MAX >> (64 - w->size), core = two_core(w, all);
    for (double length = sc_window_length(w); s->work < until;) {
        move(w, all, core);
        if (!w->n_steps) continue;
        double after = sc_window_length(w);
        if (after <= length || chance(w, exp((length - after) / s->temperature)))
            length = after;
        else
            sc_undo(w, 0);
        sc_commit(w);
    }
    sc_window_length(w);
}
