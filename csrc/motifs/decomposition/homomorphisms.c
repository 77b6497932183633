#include "motifs/decomposition/homomorphisms.h"

#include "motifs/decomposition/machine.h"

enum {
    HUB_BITS_PER_ENTRY = 256, /* The hubs' bit sets take so many bits for each entry, */
    MAX_HUB_BITS = 1 << 30,   /* and no more than this in all. */
    LARGE_PRIME = 1000000007,
    MAX_SAMPLES = 256,            /* An estimate starts at no more vertices than this. */
    MIN_SAMPLES = 8,              /* After so many, it ends once it has taken */
    STEPS_PER_SAMPLED = 50,       /* one step for every so many that it expects. */
    MAX_SAMPLED_STEPS = 60000000, /* It ends after so many steps in any case. */
};

typedef struct {
    sc_shared shared;
    sc_counters *counters;
    const uint8_t *labels;
    sc_machine *machines[SC_MAX_THREADS];
    int32_t n_due, *due; /* The globals of the current pass. */
} counting;

static sc_shared shared_of(sc_run *run, const sc_adjacency *g, const sc_program *program) {
    const int64_t hub_bits = SC_MIN(HUB_BITS_PER_ENTRY * g->start[g->n], MAX_HUB_BITS);
    const int32_t n_hubs = (int32_t)SC_MIN(g->n, hub_bits / g->n);
    const int64_t words = sc_words(g->n);
    sc_shared s = {.run = run,
                   .graph = g,
                   .program = program,
                   .stored = sc_zeros(run, program->n_instructions, sizeof *s.stored),
                   .first_hub = g->n - n_hubs,
                   .hub_bits = sc_zeros(run, n_hubs * words, sizeof *s.hub_bits)};
    for (int32_t v = s.first_hub; v < g->n && !sc_failed_or_stopped(run, v + 1, 16); v++)
        for (int64_t k = g->start[v]; k < g->start[v + 1]; k++)
            sc_set_bit(s.hub_bits + (v - s.first_hub) * words, g->to[k]);
    return s;
}

static bool has_label(const sc_adjacency *g, const uint8_t *labels, int32_t v, int label) {
    return label == SC_ANY_LABEL || labels[g->vertex[v]] == label;
}

/* Adds to a stored value that other threads may be adding to, one half at a time. */
static void add_to_shared(const sc_counters *counters, sc_count *place, sc_count amount) {
    if (!counters->shared) {
        *place += amount;
        return;
    }
    uint64_t *halves = (uint64_t *)place;
    sc_count sum = amount + sc_add_word(counters, halves, (uint64_t)amount);
    if (sum >> 64) sc_add_word(counters, halves + 1, (uint64_t)(sum >> 64));
}

/* Does the part of a stored global that has x[0] at the vertex v. */
static void store(const counting *c, sc_machine *machine, int32_t formula, int32_t v) {
    const sc_adjacency *g = c->shared.graph;
    const sc_formula f = c->shared.program->instructions[formula].formula;
    sc_count *stored = c->shared.stored[formula];
    const sc_count factor = f.a == SC_NONE ? 1 : sc_global_at(&c->shared, f.a, v);
    if (!factor) return;
    if (f.operation == SC_LABEL) {
        stored[v] = has_label(g, c->labels, v, f.option);
    } else if (f.operation == SC_EACH) {
        stored[v] = sc_sum_of(machine, f.b);
    } else {
        const sc_vector *body = sc_vector_of(machine, f.b);
        for (int32_t i = 0; i < body->count; i++) {
            const int32_t y = body->vertices[i];
            if (f.operation == SC_TABLE)
                stored[sc_lower_bound(g->to, g->start[v], g->start[v + 1], y)] = sc_entry(body, i);
            else
                add_to_shared(c->counters, stored + y, factor * sc_entry(body, i));
        }
    }
}

static void visit_in_pass(void *context, int32_t v, sc_worker *worker) {
    counting *c = context;
    sc_machine **machine = c->machines + worker->index;
    if (!sc_degree(c->shared.graph, v)) return;
    if (!*machine && !(*machine = sc_new_machine(&c->shared))) {
        worker->stopped = true;
        return;
    }
    sc_start_at(*machine, v);
    for (int32_t i = 0; i < c->n_due; i++) store(c, *machine, c->due[i], v);
    worker->stopped = sc_outcome(worker->run);
}

static void visit_for_outputs(void *context, int32_t v, sc_worker *worker) {
    const counting *c = context;
    const sc_program *program = c->shared.program;
    for (int32_t i = 0; i < program->n_outputs; i++) {
        const sc_output output = program->outputs[i];
        const sc_count value = sc_global_at(&c->shared, output.formula, v);
        sc_add_at(c->counters, worker, v, i, value * (sc_count)output.factor);
    }
}

void sc_count_homomorphisms(sc_counters *counters, const sc_program *program,
                            const uint8_t *labels) {
    sc_run *run = counters->run;
    const sc_adjacency *g = counters->graph;
    if (sc_outcome(run)) return;
    counting c = {.shared = shared_of(run, g, program), .counters = counters, .labels = labels};
    c.due = sc_alloc(run, program->n_instructions, sizeof *c.due);
    for (int32_t pass = program->n_passes - 1; pass >= 0 && !sc_outcome(run); pass--) {
        c.n_due = 0;
        for (int32_t i = 0; i < program->n_instructions && !sc_stopped(run); i++) {
            if (program->instructions[i].pass != pass) continue;
            const bool for_edges = program->instructions[i].formula.operation == SC_TABLE;
            c.shared.stored[i] = sc_zeros(run, for_edges ? g->start[g->n] : g->n, sizeof(sc_count));
            c.due[c.n_due++] = i;
        }
        sc_visit_vertices(run, g, NULL, visit_in_pass, &c);
    }
    sc_visit_vertices(run, g, NULL, visit_for_outputs, &c);
    for (int i = 0; i < SC_MAX_THREADS; i++) sc_machine_free(c.machines[i]);
    for (int32_t i = 0; c.shared.stored && i < program->n_instructions; i++)
        free(c.shared.stored[i]);
    free(c.shared.stored);
    free(c.shared.hub_bits);
    free(c.due);
}

/* Estimates the steps that have x[0] at the vertex v. If that takes too long, the formulas so far
 * stand for the rest. The cheap ones come first in a program, so they are taken out of order. */
static double steps_from(const sc_shared *s, sc_machine *machine, int32_t v) {
    const sc_program *program = s->program;
    const double before = (double)sc_steps_taken(machine) + sc_steps_skipped(machine);
    int32_t i = 0;
    sc_start_at(machine, v);
    for (; i < program->n_instructions && sc_steps_taken(machine) < 2 * MAX_SAMPLED_STEPS; i++) {
        const sc_instruction *own =
            program->instructions + (int64_t)i * LARGE_PRIME % program->n_instructions;
        const sc_formula f = own->formula;
        if (own->pass == SC_NONE || f.operation == SC_LABEL) continue;
        if (f.a == SC_NONE || sc_global_at(s, f.a, v)) sc_sum_of(machine, f.b);
    }
    const double after = (double)sc_steps_taken(machine) + sc_steps_skipped(machine);
    return (after - before) * program->n_instructions / i;
}

/* Fills in the cumulative probabilities with which vertices are sampled. They should follow the
 * work at each vertex, so they mix its degree, the square of that, and the degrees of its
 * neighbours. */
static void weigh_vertices(sc_run *run, const sc_adjacency *g, double *cumulative) {
    double squares = 0;
    for (int32_t v = 0; v < g->n; v++) squares += (double)sc_degree(g, v) * sc_degree(g, v);
    cumulative[0] = 0;
    for (int32_t v = 0; v < g->n && !sc_stopped_every(run, v + 1, 1024); v++) {
        const double degree = sc_degree(g, v);
        double nearby = degree * degree;
        for (int64_t k = g->start[v]; k < g->start[v + 1]; k++) nearby += sc_degree(g, g->to[k]);
        cumulative[v + 1] =
            cumulative[v] + (degree / (double)g->start[g->n] + nearby / squares) / 3;
    }
}

/* Estimates all steps from a sample of vertices. The multiples of the golden ratio spread the
 * sample evenly, wherever it ends. */
static double sample_vertices(const sc_shared *s, sc_machine *machine, double *cumulative) {
    const sc_adjacency *g = s->graph;
    double sum = 0;
    weigh_vertices(s->run, g, cumulative);
    if (sc_outcome(s->run)) return 0;
    for (int n = 1;; n++) {
        const double point = (double)((uint64_t)n * SC_GOLDEN >> 11) * 0x1p-53;
        const int32_t v = (int32_t)SC_LAST_WHERE(u, g->n, cumulative[u] <= point);
        sum += steps_from(s, machine, v) / (cumulative[v + 1] - cumulative[v]);
        const double taken = (double)sc_steps_taken(machine);
        const bool enough = n >= MIN_SAMPLES && taken * STEPS_PER_SAMPLED > sum / n;
        if (enough || n == MAX_SAMPLES || taken > MAX_SAMPLED_STEPS || sc_stopped(s->run))
            return sum / n;
    }
}

double sc_homomorphism_steps(sc_run *run, const sc_adjacency *g, const sc_program *program,
                             const uint8_t *labels) {
    if (sc_outcome(run) || !g->start[g->n]) return 0;
    sc_shared s = shared_of(run, g, program);
    s.sampling = true;
    /* The labels are as they will be, and every other stored global is taken to be all ones. */
    sc_count *ones = sc_alloc(run, g->n, sizeof *ones);
    for (int32_t v = 0; ones && v < g->n; v++) ones[v] = 1;
    for (int32_t i = 0; i < program->n_instructions && !sc_outcome(run); i++) {
        const sc_formula f = program->instructions[i].formula;
        if (program->instructions[i].pass != SC_NONE) s.stored[i] = ones;
        if (f.operation != SC_LABEL) continue;
        s.stored[i] = sc_alloc(run, g->n, sizeof *ones);
        for (int32_t v = 0; s.stored[i] && v < g->n; v++)
            s.stored[i][v] = has_label(g, labels, v, f.option);
    }
    double *cumulative = sc_alloc(run, (int64_t)g->n + 1, sizeof *cumulative);
    sc_machine *machine = sc_outcome(run) ? NULL : sc_new_machine(&s);
    const double steps = machine ? sample_vertices(&s, machine, cumulative) : 0;
    sc_machine_free(machine);
    for (int32_t i = 0; s.stored && i < program->n_instructions; i++)
        if (s.stored[i] != ones) free(s.stored[i]);
    free(s.stored);
    free(s.hub_bits);
    free(ones);
    free(cumulative);
    return steps;
}
