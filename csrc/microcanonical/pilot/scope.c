#include "microcanonical/pilot/scope.h"

/* In each atom that has a pool in the role `seen`, the pools in the role `from` get role `to`. */
static void spread(const sc_state *state, sc_role *roles, sc_role seen, sc_role from, sc_role to) {
    const sc_plan *plan = state->plan;
    const sc_pool *pools = sc_pools_of(plan, state->part);
    for (int64_t i = 0; i < state->part->n_atoms; i++) {
        const int32_t atom = plan->atoms[state->part->first_atom + i],
                      order = sc_form_of(plan, atom)->order;
        bool has_seen = false;
        for (int32_t at = 0; at < order; at++)
            has_seen |= roles[sc_pool_of(plan, atom, at) - pools] == seen;
        for (int32_t at = 0; has_seen && at < order; at++) {
            sc_role *role = &roles[sc_pool_of(plan, atom, at) - pools];
            if (*role == from) *role = to;
        }
    }
}

sc_role *sc_roles_of_pools(const sc_state *state) {
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    const int64_t n = state->part->n_pools;
    sc_role *roles = sc_zeros(state->run, n, sizeof *roles);
    if (!roles || state->plan->model.rule >= SC_DISTINCT_EDGES) return roles;
    for (int64_t p = 0; p < n; p++)
        if (pools[p].acceptance >= SC_SAFE_ACCEPTANCE) roles[p] = SC_STILL;
    spread(state, roles, SC_WATCHED, SC_STILL, SC_ONLY_MOVING);
    /* All that move are watched, and then those beside a still pool are taken out again. */
    for (int64_t p = 0; p < n; p++)
        if (roles[p] == SC_ONLY_MOVING) roles[p] = SC_WATCHED;
    spread(state, roles, SC_STILL, SC_WATCHED, SC_ONLY_MOVING);
    return roles;
}
