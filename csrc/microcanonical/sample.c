#include "microcanonical/sample.h"

#include "microcanonical/pilot/pilot.h"
#include "microcanonical/start/find_defects.h"

typedef struct {
    sc_run *run;
    const sc_plan *plan;
    sc_request request;
    int64_t n_tasks;
    sc_account *accounts; /* One for each task. */
    atomic_int failed_atom;
} sampling;

static void keep_weaker(sc_account *kept, sc_account other) {
    const bool weaker = other.shown != kept->shown     ? kept->shown
                        : other.method != kept->method ? other.method > kept->method
                        : other.basis != kept->basis   ? other.basis > kept->basis
                                                       : other.sweeps > kept->sweeps;
    if (weaker) *kept = other;
}

static void draw_parts(sampling *s, int64_t first, int64_t last, bool small, sc_account *account) {
    sc_state state =
        sc_open_state(s->run, s->plan, s->request.slots, s->request.moves, &s->failed_atom);
    for (int64_t i = first; i < last && !sc_failed_or_stopped(s->run, i + 1, SC_POLL_HEAVY); i++) {
        if (sc_is_small(&s->plan->parts[i]) != small) continue;
        sc_begin_part(&state, &s->plan->parts[i], sc_stream(s->request.seed, (uint64_t)i));
        keep_weaker(account, sc_draw_part(&state, &s->request));
        assert(sc_outcome(s->run) || !sc_has_defects(&state));
    }
    sc_close_state(&state);
}

static void draw_small_parts(void *context, int64_t task, int worker) {
    sampling *s = context;
    const int64_t n_parts = s->plan->n_parts;
    draw_parts(s, n_parts * task / s->n_tasks, n_parts * (task + 1) / s->n_tasks, true,
               &s->accounts[task]);
    (void)worker;
}

double sc_working_memory(const sc_plan *plan, const sc_request *request) {
    double most = 0;
    for (const sc_part *part = plan->parts; part < plan->parts + plan->n_parts; part++)
        if (!sc_is_small(part)) most = SC_MAX(most, sc_part_memory(plan, part, request));
    return most;
}

sc_drawn sc_sample(sc_run *run, const sc_plan *plan, const sc_request *request) {
    sc_account account = SC_EXACT_ACCOUNT;
    if (!plan->n_parts) return (sc_drawn){account, -1};
    const int64_t n_stubs = (int64_t)sc_stubs_of(plan);
    sampling s = {run,  plan, *request, SC_MIN(plan->n_parts, 1 + n_stubs / SC_SMALL_PART),
                  NULL, -1};
    s.accounts = sc_alloc(run, s.n_tasks, sizeof *s.accounts);
    for (int64_t task = 0; s.accounts && task < s.n_tasks; task++)
        s.accounts[task] = SC_EXACT_ACCOUNT;
    sc_provide_scratch(run, plan, &s.request);
    sc_parallel(run, s.n_tasks, draw_small_parts, &s);
    for (int64_t task = 0; s.accounts && task < s.n_tasks; task++)
        keep_weaker(&account, s.accounts[task]);
    if (n_stubs > SC_SMALL_PART || plan->parts[0].n_keys > SC_SMALL_PART)
        draw_parts(&s, 0, plan->n_parts, false, &account);
    free(s.accounts);
    sc_free_scratch(&s.request);
    return (sc_drawn){account, s.failed_atom};
}

void sc_free_measured(const sc_plan *plan, sc_schedule **measured) {
    for (int64_t i = 0; measured && i < plan->n_parts; i++) {
        if (measured[i]) sc_free_schedule(measured[i]);
        free(measured[i]);
    }
    free(measured);
}
