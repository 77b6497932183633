#include "motifs/decomposition/machine.h"

#include <string.h>

enum {
    FORMULA_STEPS = 16, /* The fixed cost of computing a formula, in steps, */
    ROW_STEPS = 6,      /* and that of turning to another vertex's row. */
    SAMPLED_TURNS = 2,  /* The turns of each loop that are measured when sampling. */
};

/* A formula's latest value. The times are readings of the machine's clock. */
typedef struct {
    sc_vector vector;
    int64_t checked, changed; /* When it was last known to be right, and when it last changed. */
    int64_t summed;           /* When `sum` was computed. */
    sc_count sum;
    int32_t capacity, *vertices; /* The memory of the vector, unless that is a row. */
    sc_count *values;
} result;

/* Room for a vector while it is being computed. */
typedef struct {
    int32_t count, *vertices;
    sc_count *values;
    sc_count *sums; /* They are zeros between uses. */
} workspace;

struct sc_machine {
    sc_shared shared;
    result *results;
    int32_t x[SC_MAX_SHAPE];
    int64_t clock, set_at[SC_MAX_SHAPE];
    /* The loop that sets x[i] has spaces[i]. Formulas without a loop have spaces[0]. */
    workspace spaces[SC_MAX_SHAPE];
    sc_meeting meeting;
    int64_t polled; /* The steps that had been taken at the last check for Ctrl-C. */
    bool stopped;
    double skipped;
};

static void update(sc_machine *m, int32_t formula);

SC_INLINE result *current(sc_machine *m, int32_t formula) {
    const int level = m->shared.program->instructions[formula].level;
    if (m->results[formula].checked < m->set_at[level]) update(m, formula);
    return m->results + formula;
}

SC_INLINE void set_variable(sc_machine *m, int variable, int32_t vertex) {
    m->x[variable] = vertex;
    m->set_at[variable] = ++m->clock;
}

SC_INLINE sc_vector row_of(const sc_shared *s, int32_t v, int direction, int32_t table) {
    const sc_adjacency *g = s->graph;
    const int64_t first = direction == SC_HIGHER ? g->higher[v] : g->start[v];
    const int64_t last = direction == SC_LOWER ? g->higher[v] : g->start[v + 1];
    sc_vector row = {.count = (int32_t)(last - first), .vertices = g->to + first, .is_row = true};
    if (table != SC_NONE)
        row.values = s->stored[table] + (s->sampling ? 0 : first);
    else if (v >= s->first_hub)
        row.bits = s->hub_bits + (v - s->first_hub) * sc_words(g->n);
    return row;
}

sc_count sc_global_at(const sc_shared *s, int32_t formula, int32_t v) {
    const sc_formula *f = &s->program->instructions[formula].formula;
    if (f->operation != SC_PRODUCT) return s->stored[formula][v];
    return sc_global_at(s, f->a, v) * s->stored[f->b][v];
}

/* Appends an entry to a workspace, unless its value is zero. */
SC_INLINE int32_t put(const workspace *w, int32_t count, int32_t vertex, sc_count value) {
    w->vertices[count] = vertex, w->values[count] = value;
    return count + (value != 0);
}

/* Adds to one of the sums of a workspace, which lists the `count` vertices whose sum is not zero.
 * Returns the new count. */
SC_INLINE int32_t add_to_sum(const workspace *w, int32_t count, int32_t y, sc_count amount) {
    const sc_count before = w->sums[y];
    w->vertices[count] = y;
    w->sums[y] = before + amount;
    return count + (!before & (amount != 0));
}

/* Adds a multiple of a vector to the sums of a workspace. */
SC_INLINE void accumulate(workspace *w, const sc_vector *vector, sc_count factor) {
    int32_t count = w->count;
    for (int32_t i = 0, n = vector->count; i < n; i++)
        count = add_to_sum(w, count, vector->vertices[i], factor * sc_entry(vector, i));
    w->count = count;
}

/* Moves the sums of a workspace to its values. */
static void collect(workspace *w) {
    for (int32_t i = 0, n = w->count; i < n; i++) {
        w->values[i] = w->sums[w->vertices[i]];
        w->sums[w->vertices[i]] = 0;
    }
}

/* Computes a product, and returns whether it has values other than 1. */
static bool multiply(sc_machine *m, const sc_formula *f, workspace *w) {
    sc_vector *a = &m->results[f->a].vector, *b = &m->results[f->b].vector;
    const sc_count *global = m->shared.stored[f->b];
    int32_t count = 0;
    bool weighted = true;
    if (global) {
        for (int32_t i = 0, n = a->count; i < n; i++)
            count = put(w, count, a->vertices[i], sc_entry(a, i) * global[a->vertices[i]]);
        weighted = a->values || m->shared.program->instructions[f->b].formula.operation != SC_LABEL;
        m->meeting.steps += a->count;
    } else if (a->vertices == b->vertices && a->count == b->count) {
        for (int32_t i = 0, n = a->count; i < n; i++)
            count = put(w, count, a->vertices[i], sc_entry(a, i) * sc_entry(b, i));
        weighted = a->values || b->values;
        m->meeting.steps += a->count;
    } else {
        const int32_t n = sc_meet(&m->meeting, a, b);
        const int32_t *in_a = m->meeting.in_old, *in_b = m->meeting.in_new;
        const int32_t *vertices = m->meeting.vertices, *places = m->meeting.places;
        weighted = a->values || b->values;
        if (weighted)
            for (int32_t i = 0; i < n; i++)
                count =
                    put(w, count, vertices[places[i]], sc_entry(a, in_a[i]) * sc_entry(b, in_b[i]));
        else
            for (; count < n; count++) w->vertices[count] = vertices[places[count]];
    }
    w->count = count;
    return weighted;
}

/* Computes an SC_STEP from the rows of the vertices of b. */
static void pull(sc_machine *m, const sc_formula *f, workspace *w) {
    sc_vector *a = &m->results[f->a].vector, *b = &m->results[f->b].vector;
    for (int32_t i = 0; i < b->count; i++) {
        sc_vector row = row_of(&m->shared, b->vertices[i], -f->option, SC_NONE);
        const int32_t n = row.count ? sc_meet(&m->meeting, a, &row) : 0;
        sc_count sum = a->values ? 0 : (sc_count)n;
        for (int32_t k = 0; a->values && k < n; k++) sum += a->values[m->meeting.in_old[k]];
        w->count = put(w, w->count, b->vertices[i], sum * sc_entry(b, i));
    }
    m->meeting.steps += ROW_STEPS * (int64_t)b->count;
}

/* Computes an SC_STEP from the rows of the vertices of a, without the factor b. */
static void push(sc_machine *m, const sc_formula *f, workspace *w) {
    const sc_vector *a = &m->results[f->a].vector;
    for (int32_t i = 0; i < a->count; i++) {
        const sc_vector row = row_of(&m->shared, a->vertices[i], f->option, f->table);
        if (sc_entry(a, i)) accumulate(w, &row, sc_entry(a, i));
        m->meeting.steps += ROW_STEPS + row.count;
    }
    collect(w);
}

/* The same with the factor b, which it uses to skip most of a long row. */
static void push_within(sc_machine *m, const sc_formula *f, workspace *w) {
    sc_vector *a = &m->results[f->a].vector, *b = &m->results[f->b].vector;
    const int32_t *in_b = m->meeting.in_old, *in_row = m->meeting.in_new;
    int32_t count = 0;
    for (int32_t i = 0; i < a->count; i++) {
        sc_vector row = row_of(&m->shared, a->vertices[i], f->option, f->table);
        const sc_count factor = sc_entry(a, i);
        const int32_t n = row.count && factor ? sc_meet(&m->meeting, b, &row) : 0;
        const int32_t *vertices = m->meeting.vertices, *places = m->meeting.places;
        for (int32_t k = 0; k < n; k++) {
            sc_count amount = row.values ? factor * row.values[in_row[k]] : factor;
            if (b->values) amount *= b->values[in_b[k]];
            count = add_to_sum(w, count, vertices[places[k]], amount);
        }
        m->meeting.steps += ROW_STEPS + n;
    }
    w->count = count;
    collect(w);
}

static void step(sc_machine *m, const sc_formula *f, workspace *w) {
    if (f->b == SC_NONE)
        push(m, f, w);
    else if (f->table == SC_NONE &&
             m->results[f->b].vector.count <= 2 * (int64_t)m->results[f->a].vector.count)
        pull(m, f, w);
    else
        push_within(m, f, w);
}

sc_count sc_sum_of(sc_machine *m, int32_t formula) {
    result *r = current(m, formula);
    if (!r->vector.values) return (sc_count)r->vector.count;
    if (r->summed < r->changed) {
        sc_count sum = 0;
        for (int32_t i = 0; i < r->vector.count; i++) sum += r->vector.values[i];
        r->sum = sum, r->summed = m->clock;
        m->meeting.steps += r->vector.count / 2;
    }
    return r->sum;
}

/* The turn of an SC_EACH or an SC_LOOP for entry i of its input a. */
SC_INLINE void take_turn(sc_machine *m, const sc_formula *f, workspace *w, int32_t i) {
    const sc_vector *a = &m->results[f->a].vector;
    if (!sc_entry(a, i)) return;
    set_variable(m, f->variable, a->vertices[i]);
    if (f->operation == SC_EACH) {
        const sc_count sum = sc_sum_of(m, f->b);
        w->count = put(w, w->count, a->vertices[i], sum);
    } else {
        const sc_vector *body = &current(m, f->b)->vector;
        accumulate(w, body, sc_entry(a, i));
        m->meeting.steps += body->count;
    }
}

/* Takes a few turns of a loop, and notes the steps of the others as skipped. Each turn that is
 * measured follows the one before it, since it may reuse that one's results. */
static void sample_turns(sc_machine *m, const sc_formula *f, workspace *w) {
    const sc_vector *a = &m->results[f->a].vector;
    const int32_t stride = (a->count - 1) / SAMPLED_TURNS;
    const double at_start = (double)m->meeting.steps + m->skipped;
    double measured = 0;
    for (int32_t k = 0; k < SAMPLED_TURNS; k++) {
        const int32_t i =
            k * stride + (int32_t)sc_high_product(sc_hash((uint64_t)m->clock), (uint64_t)stride);
        take_turn(m, f, w, i);
        measured -= (double)m->meeting.steps + m->skipped;
        take_turn(m, f, w, i + 1);
        measured += (double)m->meeting.steps + m->skipped;
    }
    m->skipped = at_start + measured * a->count / SAMPLED_TURNS - (double)m->meeting.steps;
    if (f->operation != SC_EACH) return;
    /* The loops that run over this vector must not find it short. */
    for (w->count = 0; w->count < a->count; w->count++) put(w, w->count, a->vertices[w->count], 1);
    m->meeting.steps += a->count;
}

static void loop(sc_machine *m, const sc_formula *f, workspace *w) {
    const int32_t turns = m->results[f->a].vector.count;
    if (m->shared.sampling && turns > 2 * SAMPLED_TURNS)
        sample_turns(m, f, w);
    else
        for (int32_t i = 0; i < turns && !m->stopped; i++) take_turn(m, f, w, i);
    if (f->operation == SC_LOOP) collect(w);
}

/* Makes the vector in a workspace a formula's value, and returns whether that changed it. */
static bool publish(sc_machine *m, result *r, const workspace *w, bool weighted) {
    const int32_t count = w->count;
    int32_t same = 0;
    if (count == r->vector.count)
        while (same < count && r->vertices[same] == w->vertices[same] &&
               (!weighted || r->values[same] == w->values[same]))
            same++;
    if (count == r->vector.count && same == count) return false;
    sc_drop_index(&r->vector);
    r->vector.count = 0;
    if (count > r->capacity) {
        free(r->vertices);
        free(r->values);
        r->capacity = (int32_t)SC_MIN(2 * (int64_t)count, m->meeting.n_vertices);
        r->vector.vertices = r->vertices =
            sc_alloc(m->shared.run, r->capacity, sizeof *r->vertices);
        r->vector.values = r->values =
            weighted ? sc_alloc(m->shared.run, r->capacity, sizeof *r->values) : NULL;
        if (!r->vertices || (weighted && !r->values)) return m->stopped = true;
    }
    if (count) memcpy(r->vertices, w->vertices, (size_t)count * sizeof *r->vertices);
    if (count && weighted) memcpy(r->values, w->values, (size_t)count * sizeof *r->values);
    r->vector.count = count;
    m->meeting.steps += count;
    return true;
}

/* Points a formula's value at a row, and returns whether that changed it. */
static bool point_at_row(sc_machine *m, result *r, const sc_formula *f) {
    sc_vector row = row_of(&m->shared, m->x[f->variable], f->option, f->table);
    if (row.vertices == r->vector.vertices && row.count == r->vector.count) return false;
    sc_drop_index(&r->vector);
    row.place = r->vector.place;
    r->vector = row;
    return true;
}

/* Computes a formula from its needs, which are current, and returns whether it changed. */
static bool compute(sc_machine *m, result *r, const sc_formula *f, bool empty) {
    workspace *w = m->spaces + f->variable;
    bool weighted = true;
    w->count = 0;
    if (empty) return publish(m, r, w, false);
    if (f->operation == SC_PRODUCT)
        weighted = multiply(m, f, w);
    else if (f->operation == SC_STEP)
        step(m, f, w);
    else
        loop(m, f, w);
    if ((m->meeting.steps += FORMULA_STEPS) - m->polled > SC_WORK_PER_POLL) {
        int64_t *done = m->shared.graph->done;
        if (done) SC_ATOMIC_ADD(done, m->meeting.steps - m->polled);
        m->polled = m->meeting.steps;
        m->stopped |= sc_stopped(m->shared.run);
    }
    if (m->stopped) w->count = 0;
    return publish(m, r, w, weighted);
}

static void update(sc_machine *m, int32_t formula) {
    const sc_instruction *own = m->shared.program->instructions + formula;
    const int32_t *needs = m->shared.program->needs.items;
    result *r = m->results + formula;
    bool changed = false, empty = m->stopped;
    if (own->formula.operation == SC_ROW) {
        changed = point_at_row(m, r, &own->formula);
        m->meeting.steps += ROW_STEPS;
    } else {
        /* Every formula is zero if one of its needs is, so the later needs can then wait. */
        for (int32_t i = own->first_need; i < own->last_need && !empty; i++) {
            const result *need = current(m, needs[i]);
            changed |= need->changed > r->checked;
            empty = !need->vector.count || m->stopped;
        }
        changed = (changed || empty) && compute(m, r, &own->formula, empty);
    }
    if (changed) r->changed = ++m->clock;
    r->checked = m->clock;
}

const sc_vector *sc_vector_of(sc_machine *m, int32_t formula) {
    return &current(m, formula)->vector;
}

void sc_start_at(sc_machine *m, int32_t vertex) { set_variable(m, 0, vertex); }

int64_t sc_steps_taken(const sc_machine *m) { return m->meeting.steps; }

double sc_steps_skipped(const sc_machine *m) { return m->skipped; }

sc_machine *sc_new_machine(const sc_shared *shared) {
    sc_run *run = shared->run;
    const sc_program *program = shared->program;
    sc_machine *m = sc_zeros(run, 1, sizeof *m);
    if (!m) return NULL;
    const int64_t room = (int64_t)shared->graph->n + 1;
    m->shared = *shared;
    m->results = sc_zeros(run, program->n_instructions, sizeof *m->results);
    m->meeting = (sc_meeting){.run = run,
                              .n_vertices = shared->graph->n,
                              .in_old = sc_alloc(run, room, sizeof(int32_t)),
                              .in_new = sc_alloc(run, room, sizeof(int32_t))};
    for (int32_t i = 0; i < program->n_instructions && !sc_outcome(run); i++) {
        workspace *w = m->spaces + program->instructions[i].formula.variable;
        if (w->vertices) continue;
        w->vertices = sc_alloc(run, room, sizeof *w->vertices);
        w->values = sc_alloc(run, room, sizeof *w->values);
        w->sums = sc_zeros(run, room, sizeof *w->sums);
    }
    if (!sc_outcome(run)) return m;
    sc_machine_free(m);
    return NULL;
}

void sc_machine_free(sc_machine *m) {
    if (!m) return;
    for (int32_t i = 0; m->results && i < m->shared.program->n_instructions; i++) {
        free(m->results[i].vertices);
        free(m->results[i].values);
        free(m->results[i].vector.place);
    }
    for (int i = 0; i < SC_MAX_SHAPE; i++) {
        free(m->spaces[i].vertices);
        free(m->spaces[i].values);
        free(m->spaces[i].sums);
    }
    free(m->results);
    free(m->meeting.in_old);
    free(m->meeting.in_new);
    free(m);
}
