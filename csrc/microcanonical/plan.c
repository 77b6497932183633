#include "microcanonical/plan.h"

#include <math.h>
#include <string.h>

#include "base/algorithms.h"
#include "microcanonical/bias_estimate.h"

static int by_ends(const void *a, const void *b) {
    const sc_edge *x = a, *y = b;
    uint64_t p = sc_pair(x->from, x->to, false), q = sc_pair(y->from, y->to, false);
    return (p > q) - (p < q);
}

/* Writes the links of a shape under the rule, and returns their number. With none, the whole
 * copy is the key. */
static int32_t list_links(const sc_shape *shape, sc_rule rule, sc_edge *links) {
    if (rule == SC_DISTINCT_COPIES || !shape->n_edges) {
        links[0] = (sc_edge){0, 1, 0};
        return shape->order == 2;
    }
    for (int32_t e = 0; e < shape->n_edges; e++) links[e] = shape->edges[e];
    if (rule == SC_DISTINCT_EDGES) return shape->n_edges;
    qsort(links, (size_t)shape->n_edges, sizeof *links, by_ends);
    int32_t n = 0;
    for (int32_t e = 0; e < shape->n_edges; e++)
        if (!n || by_ends(&links[n - 1], &links[e]))
            links[n++] = (sc_edge){links[e].from, links[e].to, 0};
    return n;
}

static void make_form(sc_run *run, sc_plan *plan, const sc_shape *shape, sc_form *form) {
    const sc_rule rule = plan->model.rule;
    const bool by_copy = rule == SC_DISTINCT_COPIES || !shape->n_edges;
    *form = (sc_form){.shape = shape,
                      .order = shape->order,
                      .directed = plan->model.atoms->directed,
                      .atom_mask = by_copy ? ~UINT64_C(0) : 0};
    form->symmetry = exp(shape->log_automorphisms / shape->order);
    form->links = sc_alloc(run, shape->n_edges + 1, sizeof *form->links);
    form->incident = sc_alloc(run, 2 * (int64_t)shape->n_edges + 2, sizeof *form->incident);
    int32_t *start = form->incident_start = sc_zeros(run, shape->order + 2, sizeof *start);
    if (sc_outcome(run)) return;
    int32_t n_links = rule == SC_MULTI ? 0 : list_links(shape, rule, form->links);
    form->whole = rule != SC_MULTI && !n_links;
    form->n_keys = form->whole ? 1 : n_links;
    form->pair = shape->order == 2 && form->n_keys == 1;
    form->ordered = by_copy ? shape->orbit[0] != shape->orbit[shape->order - 1]
                            : sc_edges_are_ordered(&plan->model);
    if (shape->order == 2 && n_links && form->ordered) {
        form->lead[form->links[0].from] = INT64_C(1) << 32;
        form->lead[form->links[0].to] = -(INT64_C(1) << 32);
    }
    for (int32_t l = 0; l < n_links; l++) {
        start[form->links[l].from + 2]++;
        start[form->links[l].to + 2]++;
    }
    for (int32_t i = 2; i < shape->order + 2; i++) {
        plan->max_incident = SC_MAX(plan->max_incident, start[i]);
        start[i] += start[i - 1];
    }
    for (int32_t l = 0; l < n_links; l++) {
        const sc_edge link = form->links[l];
        form->incident[start[link.from + 1]++] = (sc_incidence){link.to, link.layer, true};
        form->incident[start[link.to + 1]++] = (sc_incidence){link.from, link.layer, false};
        plan->n_layers = SC_MAX(plan->n_layers, link.layer + 1);
    }
    plan->max_order = SC_MAX(plan->max_order, shape->order);
}

/* Whether the atom's slots count as stubs of its pools. Those of a free atom do so only if edges
 * must differ, because a free atom is otherwise drawn on its own and never swapped. */
static bool is_pooled(const sc_model *model, int64_t atom) {
    return model->rule >= SC_DISTINCT_EDGES ||
           model->pool_kind[model->position_pool[model->position_start[atom]]] == SC_FIXED;
}

/* Fills `pools` and `pool_at`, so that each component's pools are adjacent. */
static void order_pools(sc_run *run, sc_plan *plan) {
    const sc_model *model = &plan->model;
    int32_t *parent = sc_alloc(run, model->n_pools, sizeof *parent);
    int32_t *next = sc_zeros(run, model->n_pools, sizeof *next);
    for (int32_t p = 0; parent && p < model->n_pools; p++) parent[p] = p;
    for (int64_t atom = 0; parent && atom < model->atoms->count; atom++) {
        if (!model->atoms->copies[atom] || !is_pooled(model, atom)) continue;
        int32_t joint = sc_root(parent, model->position_pool[model->position_start[atom]]);
        for (int64_t i = model->position_start[atom] + 1; i < model->position_start[atom + 1]; i++)
            parent[sc_root(parent, model->position_pool[i])] = joint;
    }
    if (!sc_stopped(run)) {
        for (int32_t p = 0; p < model->n_pools; p++) next[sc_root(parent, p)]++;
        for (int32_t p = 0, at = 0; p < model->n_pools; p++) {
            at += next[p];
            next[p] = at - next[p];
        }
        for (int32_t p = 0; p < model->n_pools; p++) {
            const int64_t first = model->pool_start[p];
            const int kind = model->pool_kind[p];
            plan->pools[plan->pool_at[p] = next[sc_root(parent, p)]++] = (sc_pool){
                .vertices = kind == SC_EVERYONE ? NULL : model->vertices + first,
                .degrees = kind == SC_FIXED ? model->degrees + first : NULL,
                .n_entries =
                    kind == SC_EVERYONE ? model->n_vertices : model->pool_start[p + 1] - first,
                .component = sc_root(parent, p),
            };
        }
    }
    free(parent);
    free(next);
}

/* Counts the segments and stubs of each pool. With `record`, it also writes the segments down. */
static void add_segments(sc_plan *plan, bool record) {
    const sc_model *model = &plan->model;
    for (int32_t atom = 0; atom < model->atoms->count; atom++) {
        const int64_t copies = model->atoms->copies[atom];
        if (!copies || !is_pooled(model, atom)) continue;
        for (int32_t i = 0, order = sc_form_of(plan, atom)->order; i < order; i++) {
            sc_pool *pool = (sc_pool *)sc_pool_of(plan, atom, i);
            if (record) {
                plan->segments[pool->first_segment + pool->n_segments] = (sc_segment){atom, i};
                plan->segment_start[pool->first_segment + pool->n_segments] =
                    pool->first_stub + pool->n_stubs;
            }
            pool->n_segments++;
            pool->n_stubs += copies;
        }
    }
}

static void list_segments(sc_run *run, sc_plan *plan) {
    int64_t n_segments = 0, n_stubs = 0;
    add_segments(plan, false);
    for (sc_pool *pool = plan->pools; pool < plan->pools + plan->model.n_pools; pool++) {
        pool->first_segment = n_segments;
        pool->first_stub = n_stubs;
        n_segments += pool->n_segments;
        n_stubs += pool->n_stubs;
        pool->n_segments = pool->n_stubs = 0;
    }
    plan->segments = sc_alloc(run, n_segments, sizeof *plan->segments);
    plan->segment_start = sc_alloc(run, n_segments + 1, sizeof *plan->segment_start);
    if (sc_stopped(run)) return;
    add_segments(plan, true);
    plan->segment_start[n_segments] = n_stubs;
}

/* Makes a part for each component, and then one for the free atoms. If edges must differ, it
 * makes a single part. */
static void list_parts(sc_run *run, sc_plan *plan) {
    const sc_model *model = &plan->model;
    int32_t *part_of = sc_alloc(run, model->n_pools, sizeof *part_of);
    sc_list parts = {0};
    sc_part *part = NULL;
    for (int64_t p = 0; part_of && p < model->n_pools; p++) {
        const sc_pool *pool = &plan->pools[p];
        if (!pool->n_stubs) continue;
        if (!part || (model->rule < SC_DISTINCT_EDGES &&
                      pool->component != plan->pools[part->first_pool].component)) {
            if (!(part = sc_append(run, &parts, sizeof *part))) break;
            *part = (sc_part){.first_pool = p, .first_stub = pool->first_stub};
        }
        part->n_pools = p + 1 - part->first_pool;
        part_of[p] = (int32_t)parts.count - 1;
    }
    sc_part *free_part = sc_append(run, &parts, sizeof *part);
    plan->parts = parts.items;
    if (!sc_outcome(run)) *free_part = (sc_part){0};
    for (int pass = 0; pass < 2 && !sc_stopped(run); pass++) {
        for (int64_t i = 0, first = 0; i < parts.count; i++) {
            plan->parts[i].first_atom = first;
            first += plan->parts[i].n_atoms;
            plan->parts[i].n_atoms = 0;
        }
        for (int32_t atom = 0; atom < model->atoms->count; atom++) {
            if (!model->atoms->copies[atom]) continue;
            part = is_pooled(model, atom)
                       ? &plan->parts[part_of[sc_pool_of(plan, atom, 0) - plan->pools]]
                       : free_part;
            if (pass) plan->atoms[part->first_atom + part->n_atoms] = atom;
            part->n_atoms++;
        }
        plan->n_parts = parts.count - !free_part->n_atoms;
    }
    free(part_of);
}

static void measure_part(sc_plan *plan, sc_part *part) {
    int64_t key = part->first_key = plan->key_start[part->first_atom];
    part->pairs = part->keys_are_links = true;
    for (int64_t i = part->first_atom; i < part->first_atom + part->n_atoms; i++) {
        const sc_form *form = sc_form_of(plan, plan->atoms[i]);
        const int64_t copies = plan->model.atoms->copies[plan->atoms[i]];
        part->n_stubs += copies * form->order;
        part->pairs &= form->pair;
        part->keys_are_links &= !form->atom_mask;
        plan->key_start[i + 1] = key += copies * form->n_keys;
    }
    part->n_keys = key - part->first_key;
    part->simple_graph =
        part->pairs && part->n_atoms == 1 && plan->model.rule == SC_DISTINCT_COPIES &&
        part->n_pools == 1 + sc_form_of(plan, plan->atoms[part->first_atom])->ordered;
}

sc_span sc_span_of(const sc_plan *plan, const sc_part *part) {
    const sc_pool *pools = sc_pools_of(plan, part);
    int32_t least = INT32_MAX, greatest = 0;
    for (const sc_pool *pool = pools; pool < pools + part->n_pools; pool++) {
        if (!pool->n_stubs) continue;
        least = SC_MIN(least, pool->vertices[0]);
        greatest = SC_MAX(greatest, pool->vertices[pool->n_entries - 1]);
    }
    return (sc_span){least, greatest - least + 1};
}

/* Sets the part's n_vertices, least_vertex and vertex_span, unless a bit matrix is out of reach. */
static void count_vertices(sc_run *run, const sc_plan *plan, sc_part *part) {
    if (plan->model.rule < SC_DISTINCT_EDGES || !part->keys_are_links || !part->n_stubs) return;
    const sc_pool *pools = plan->pools + part->first_pool, *end = pools + part->n_pools;
    for (const sc_pool *pool = pools; pool < end; pool++)
        if (pool->n_stubs && !pool->degrees) return;
    const sc_span range = sc_span_of(plan, part);
    const int32_t least = range.least, span = range.size;
    if (span > SC_VERTICES_PER_STUB * part->n_stubs) return;
    bool *seen = sc_zeros(run, span, sizeof *seen);
    if (!seen) return;
    const int32_t most = (int32_t)sqrt(2.0 * SC_BIT_MATRIX_CELLS);
    int32_t n = 0;
    for (const sc_pool *pool = pools; pool < end; pool++)
        for (int64_t i = 0; pool->n_stubs && i < pool->n_entries && n <= most; i++) {
            n += !seen[pool->vertices[i] - least];
            seen[pool->vertices[i] - least] = true;
        }
    free(seen);
    if (n > most) return;
    part->n_vertices = n;
    part->least_vertex = least;
    part->vertex_span = span;
}

static void begin_plan(sc_run *run, const sc_model *model, sc_plan *plan) {
    const sc_atoms *atoms = model->atoms;
    *plan =
        (sc_plan){.model = *model, .n_forms = atoms->n_shapes, .max_order = 1, .max_incident = 1};
    plan->forms = sc_zeros(run, atoms->n_shapes, sizeof *plan->forms);
    plan->atoms = sc_alloc(run, atoms->count, sizeof *plan->atoms);
    if ((plan->key_start = sc_alloc(run, atoms->count + 1, sizeof *plan->key_start)))
        plan->key_start[0] = 0;
    for (int64_t i = 0; i < atoms->n_shapes && !sc_outcome(run); i++)
        make_form(run, plan, &atoms->shapes[i], &plan->forms[i]);
}

/* Where there are many atoms, each gets a range of keys in proportion to its copies. Its keys then
 * lie together in the hash set, which stays in the cache while one of its pools is mixed. */
static void share_out_keys(sc_run *run, sc_plan *plan) {
    const sc_atoms *atoms = plan->model.atoms;
    if (plan->model.rule != SC_DISTINCT_COPIES || atoms->count < SC_MANY_ATOMS) return;
    if (!(plan->ranges = sc_alloc(run, atoms->count, sizeof *plan->ranges))) return;
    for (const sc_part *part = plan->parts; part < plan->parts + plan->n_parts; part++) {
        const uint64_t unit = ~UINT64_C(0) / (uint64_t)part->n_keys;
        for (int64_t i = part->first_atom; i < part->first_atom + part->n_atoms; i++)
            plan->ranges[plan->atoms[i]] =
                (sc_key_range){unit * (uint64_t)(plan->key_start[i] - part->first_key),
                               unit * (uint64_t)(plan->key_start[i + 1] - plan->key_start[i])};
    }
    for (int64_t i = 0; i < plan->n_forms; i++) plan->forms[i].ranges = plan->ranges;
}

void sc_make_plan(sc_run *run, const sc_model *model, sc_plan *plan) {
    begin_plan(run, model, plan);
    plan->pools = sc_alloc(run, model->n_pools, sizeof *plan->pools);
    plan->pool_at = sc_alloc(run, model->n_pools, sizeof *plan->pool_at);
    if (!sc_outcome(run)) order_pools(run, plan);
    if (!sc_stopped(run)) list_segments(run, plan);
    if (!sc_stopped(run)) list_parts(run, plan);
    if (sc_stopped(run)) return;
    for (int64_t i = 0; i < plan->n_parts; i++) {
        measure_part(plan, &plan->parts[i]);
        if (!sc_failed_or_stopped(run, i + 1, SC_POLL_HEAVY))
            count_vertices(run, plan, &plan->parts[i]);
    }
    share_out_keys(run, plan);
    sc_estimate_bias(run, plan);
}

void sc_make_key_plan(sc_run *run, const sc_atoms *atoms, sc_rule rule, sc_plan *plan) {
    begin_plan(run, &(sc_model){.atoms = atoms, .rule = rule}, plan);
    sc_part *part = plan->parts = sc_zeros(run, plan->n_parts = 1, sizeof *part);
    if (sc_outcome(run)) return;
    for (int32_t atom = 0; atom < atoms->count; atom++)
        if (atoms->copies[atom]) plan->atoms[part->n_atoms++] = atom;
    measure_part(plan, part);
}

void sc_free_plan(sc_plan *plan) {
    for (int64_t i = 0; plan->forms && i < plan->n_forms; i++) {
        free(plan->forms[i].links);
        free(plan->forms[i].incident_start);
        free(plan->forms[i].incident);
    }
    free(plan->forms);
    free(plan->pools);
    free(plan->pool_at);
    free(plan->segments);
    free(plan->segment_start);
    free(plan->atoms);
    free(plan->key_start);
    free(plan->parts);
    free(plan->ranges);
}

bool sc_is_one_orbit(const sc_plan *plan, const sc_pool *pool) {
    const sc_segment *first = plan->segments + pool->first_segment;
    for (const sc_segment *s = first + 1; s < first + pool->n_segments; s++) {
        const int32_t *orbit = sc_form_of(plan, s->atom)->shape->orbit;
        if (s->atom != first->atom || orbit[s->position] != orbit[first->position]) return false;
    }
    return true;
}
