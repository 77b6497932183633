#include "cover/annealing.h"

#include <math.h>

/* Some consecutive rounds of a run. */
typedef struct {
    const sc_schedule *plan;
    int first, last;
    int64_t work_per_round; /* For each editor. */
} epoch;

SC_INLINE double remaining_bias(int round) { return fmax(0, 1 - (double)round / BIASED_ROUNDS); }

/* Sets the temperature and the bias of a round. */
static void begin_round(sc_search *s, const sc_cover_task *task, const sc_schedule *plan,
                        int round) {
    const double remaining = remaining_bias(round), decayed = pow(remaining, plan->decay);
    s->temperature = LEAST_TEMPERATURE + plan->temperature * (ROUNDS - round) / ROUNDS;
    sc_reprice(&s->description, &s->shapes,
               (sc_bias){pow(1 + plan->extra_copies * task->n_edges, decayed) - 1,
                         (int64_t)(plan->extra_edges * task->n_edges / task->n_layers * remaining),
                         plan->discount * decayed});
}

static void edit_region(sc_editor *editor, const void *context) {
    const epoch *e = context;
    for (int round = e->first; round <= e->last; round++) {
        begin_round(editor->search, editor->cover->task, e->plan, round);
        sc_edit(editor, e->work_per_round * (round - e->first + 1));
    }
}

/* Returns the rounds for which the same regions are kept, or 0 if the run should not have any. */
static int rounds_per_epoch(const sc_cover_task *task, const sc_schedule *plan) {
    double work = fmax((double)EPOCH_WORK_PER_EDGE * task->n_edges,
                       (double)EPOCH_WORK_PER_REGION * plan->regions);
    double rounds = ceil(work / plan->work * ROUNDS);
    return plan->regions < 2 || rounds > UNDIVIDED_EPOCH ? 0 : (int)fmin(rounds, LONGEST_EPOCH);
}

static int64_t edges_in_copies(const sc_cover *c) {
    int64_t edges = c->task->n_edges;
    for (int layer = 0; layer < c->task->n_layers; layer++)
        edges -= c->search.description.edge[layer]->count;
    return edges;
}

static void anneal(sc_cover *c, sc_editor *editor, const sc_schedule *plan) {
    sc_search *s = &c->search;
    const int span = plan->work ? rounds_per_epoch(c->task, plan) : 0;
    const int64_t work_per_round = plan->work / ROUNDS;
    s->work = 0;
    for (int round = 1, dropped_at = 0; round <= ROUNDS && plan->work && !sc_outcome(c->run);
         round++) {
        begin_round(s, c->task, plan, round);
        if (span && (round - 1) % span) continue;
        if (round - dropped_at >= ROUNDS_PER_DROP &&
            round - dropped_at >=
                (double)WORK_PER_DROPPED_EDGE * edges_in_copies(c) / SC_MAX(work_per_round, 1))
            sc_drop_shapes(c, plan->margin * remaining_bias(round)), dropped_at = round;
        if (span) {
            epoch e = {plan, round, SC_MIN(round + span - 1, ROUNDS),
                       work_per_round / plan->regions};
            sc_edit_regions(c, plan->regions, edit_region, &e);
        } else {
            sc_edit(editor, work_per_round * round);
        }
    }
    for (int pass = 0, changed = true; pass < FINAL_PASSES; pass++) {
        sc_reprice(&s->description, &s->shapes, (sc_bias){0});
        if (pass % 2 && changed && !sc_outcome(c->run))
            changed = sc_drop_shapes(c, plan->work ? 0 : plan->margin);
    }
}

/* Adds the copies in these records. */
static void read_cover(sc_cover *c, const int64_t *at, const int64_t *end) {
    const int directed = c->task->directed;
    while (at < end) {
        const int order = (int)*at++;
        int64_t count = *at++;
        const uint64_t layers = (uint64_t)*at++;
        sc_subgraph graph = {.members = sc_bit(order) - 1};
        SC_EACH_BIT(layer, layers) {
            const int side = (int)layer << directed;
            graph.sides |= sc_sides_with(side, directed);
            for (int i = 0; i < order; i++)
                SC_EACH_BIT(j, (uint64_t)*at++) {
                    graph.links[side][i] |= sc_bit(j), graph.links[side ^ directed][j] |= sc_bit(i);
                }
        }
        uint8_t member_at[64];
        sc_cover_shape *shape = sc_find_shape(&c->search.shapes, &graph, member_at);
        if (!shape || !sc_price(&c->search.description, shape)) return;
        shape->given |= c->task->only_given;
        for (; count--; at += order) {
            if (sc_failed_or_stopped(c->run, count, 64)) return;
            sc_add_copy(c, shape, at, member_at);
        }
    }
}

static void write_value(sc_cover *c, sc_list *records, int64_t value) {
    int64_t *item = sc_append(c->run, records, sizeof value);
    if (item) *item = value;
}

static sc_list write_cover(sc_cover *c) {
    sc_list records = {0};
    sc_list_by_shape(c);
    SC_EACH_SHAPE(shape, &c->search.shapes) {
        if (!shape->copies) continue;
        const uint64_t sending = sc_sending(shape->sides, c->task->directed);
        uint64_t layers = 0;
        SC_EACH_BIT(side, sending) layers |= sc_bit((int)side >> c->task->directed);
        write_value(c, &records, shape->order), write_value(c, &records, shape->count);
        write_value(c, &records, (int64_t)layers);
        SC_EACH_BIT(side, sending)
            for (int i = 0; i < shape->order; i++)
                write_value(c, &records, (int64_t)shape->at[i].links[side]);
        for (sc_copy *copy = shape->copies; copy; copy = copy->alike)
            for (int i = 0; i < shape->order; i++) write_value(c, &records, copy->parts[i]);
    }
    return records;
}

sc_list sc_search_cover(sc_run *run, const sc_cover_task *task, const sc_schedule *plan,
                        uint64_t seed, const int64_t *start, int64_t start_size, int32_t *holders,
                        double *length) {
    sc_list records = {0};
    sc_cover cover;
    sc_open_cover(&cover, run, task, holders);
    cover.search.rng = sc_stream(seed, 0);
    sc_editor *editor = sc_new_editor(&cover, &cover.search);
    if (editor) read_cover(&cover, start, start + start_size);
    if (!sc_outcome(run)) sc_describe_cover(&cover);
    if (!sc_outcome(run)) anneal(&cover, editor, plan);
    cover.search.description.prior.rebates = NULL;
    if (!sc_outcome(run)) sc_describe_cover(&cover);
    if (!sc_outcome(run))
        records = write_cover(&cover), *length = sc_length(&cover.search.description);
    sc_free_editor(editor), sc_close_cover(&cover);
    return records;
}
