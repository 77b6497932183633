#include "microcanonical/strategy.h"

#include <math.h>

#include "microcanonical/mixing/curveball.h"

static bool has_few_repeats(const sc_part *part) {
    return part->defects < part->n_keys / SC_COPIES_PER_REPEAT;
}

bool sc_draws_free_at_once(const sc_part *part) {
    return !part->n_keys || (!part->pairs && !sc_is_small(part) && has_few_repeats(part));
}

bool sc_is_dense_graph(const sc_plan *plan, const sc_part *part) {
    return part->simple_graph && !(sc_is_small(part) && part->acceptance >= SC_SAFE_ACCEPTANCE) &&
           part->n_stubs / part->n_pools >= SC_DENSE * sc_adjacency_cells(plan, part);
}

double sc_spare_work(const sc_plan *plan, const sc_part *part) {
    return SC_SPARE_STEPS * (double)part->n_stubs / sc_stubs_of(plan) *
           (part->simple_graph ? SC_SIMPLE_GRAPH_SPARE_SHARE : 1);
}

/* A repair is unlikely to succeed in all of many pools. Nothing is lost by not trying if the chain
 * would be as long after a repair as after any other start. */
bool sc_repair_is_wasted(const sc_plan *plan, const sc_part *part) {
    return plan->model.rule >= SC_DISTINCT_EDGES && part->n_pools > SC_MANY_POOLS &&
           !sc_is_tiny(part) && part->bias >= sc_worst_bias(part);
}

/* The stubs that exact matching is expected to place. A matching is valid with probability about
 * e^-defects, and that of a small part is abandoned at its first defect. */
static double expected_exact_cost(const sc_part *part) {
    const double stubs = (double)part->n_stubs;
    return exp(part->defects) * (sc_is_small(part) ? stubs / fmax(1, part->defects / 2) : stubs);
}

double sc_exact_budget(const sc_plan *plan, const sc_part *part, sc_method asked) {
    if (asked == SC_CHAIN || !part->n_pools) return 0;
    const double expected = expected_exact_cost(part);
    if (asked == SC_EXACT) {
        if (expected > SC_EXACT_LIMIT) return SC_BRIEF_EXACT_BUDGET;
        return fmin(fmax(SC_ASKED_EXACT_OVERRUN * expected, SC_MIN_ASKED_EXACT_BUDGET),
                    SC_MAX_ASKED_EXACT_BUDGET);
    }
    const double spare = sc_spare_work(plan, part);
    const double acceptable = fmax(
        (sc_is_tiny(part) ? SC_TINY_EXACT_COST : SC_EXACT_COST) * (double)part->n_stubs, spare);
    if (expected <= acceptable) return SC_EXACT_OVERRUN * acceptable;
    return part->n_stubs <= SC_ALWAYS_TRY_EXACT && !part->simple_graph ? acceptable : 0;
}

/* Whether so much of the bias lies in a minority of hubs that it pays to sweep them apart. */
static bool hubs_dominate(const sc_plan *plan, const sc_part *part) {
    if (sc_is_small(part)) return false;
    const double held = (double)part->hub_stubs / part->n_stubs;
    if (held == 0 || held >= SC_MAX_HUB_SHARE) return false;
    const double needed = sc_log_reduction_for(plan, part, part->bias);
    const double saved = needed - sc_log_reduction_for(plan, part, part->bias_off_hubs);
    return saved > SC_HUB_SAVING;
}

double sc_needed_reduction(const sc_plan *plan, const sc_part *part, sc_method asked,
                           bool repaired) {
    const bool trusted = !sc_is_tiny(part) && part->acceptance >= SC_SAFE_ACCEPTANCE;
    const double bias = repaired ? part->bias : fmax(part->bias, sc_worst_bias(part));
    return fmax(sc_log_reduction_for(plan, part, bias),
                trusted && asked != SC_CHAIN ? 0 : SC_MIN_LOG_REDUCTION);
}

sc_strategy sc_choose_strategy(const sc_plan *plan, const sc_part *part,
                               const sc_request *request) {
    sc_strategy strategy = {sc_exact_budget(plan, part, request->method),
                            .dense = sc_is_dense_graph(plan, part)};
    if (request->method == SC_EXACT) return strategy;
    if (request->sweeps >= 0) {
        strategy.basis = SC_GIVEN;
        return strategy;
    }
    const bool crowded = part->acceptance < SC_SAFE_ACCEPTANCE;
    const bool needs_chain = sc_needed_reduction(plan, part, request->method, true) > 0;
    strategy.repair_suffices = !needs_chain && !strategy.dense;
    strategy.hubs_first = part->simple_graph && !strategy.dense &&
                          (crowded || !sc_is_small(part)) && part->hub_stubs &&
                          sc_log_reduction_for(plan, part, part->bias) > 0;
    strategy.hubs_only = hubs_dominate(plan, part);
    const bool quicker = strategy.hubs_first || strategy.dense || strategy.hubs_only;
    strategy.basis = quicker || crowded ? SC_PILOT : SC_FORMULA;
    return strategy;
}

double sc_part_memory(const sc_plan *plan, const sc_part *part, const sc_request *request) {
    const sc_strategy strategy =
        part->n_pools
            ? sc_choose_strategy(plan, part, request)
            : (sc_strategy){.basis = SC_FORMULA, .repair_suffices = has_few_repeats(part)};
    const bool hashed =
        strategy.basis != SC_NO_BASIS && !strategy.repair_suffices && !strategy.hubs_first;
    const bool shuffled_in_place = part->n_pools + part->n_atoms <= 2;
    const double one =
        fmax(part->n_keys * (hashed ? SC_BYTES_PER_HASHED_KEY : SC_BYTES_PER_SCANNED_KEY),
             shuffled_in_place ? 0 : part->n_stubs * SC_BYTES_PER_STUB);
    return hashed && strategy.basis == SC_PILOT ? 2 * one + part->n_stubs * SC_BYTES_PER_STUB : one;
}
