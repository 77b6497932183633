/* Draw from a fitted canonical ensemble, exactly, in time linear in the copies.
 *
 * Light copies arrive as a Poisson process of rate w, each arrival is kept with the probability
 * ln(1 + w) / w, and repeats are dropped: a copy is then present with probability w / (1 + w).
 * Heavy copies, of which there are few, get one trial each.
 *
 * The paths of the diagram are cut into chunks by their first pick. No copy is in two chunks and
 * each has its own random stream, so any process can draw any of them. */
#ifndef SC_DRAW_H
#define SC_DRAW_H

#include "diagram.h"

typedef struct sc_sampler sc_sampler;

/* `atoms` ascend, and `parameters` has the log-weights of all terms and then of these atoms.
 * Keeps `model`, `atoms` and `members`. NULL if the run fails. */
sc_sampler *sc_sampler_new(sc_run *run, const sc_canonical *model, const int64_t *atoms,
                           int64_t n_atoms, const double *parameters, int64_t n_terms,
                           const int32_t *members, int64_t max_nodes);
void sc_sampler_free(sc_sampler *sampler);
int64_t sc_sampler_chunks(const sc_sampler *sampler);

/* Fills a list of slots for each of the chunks [first, first + count), and adds to each atom's
 * number of copies. The lists start as {0}. Several runs may use one sampler at once. */
void sc_draw(sc_run *run, const sc_sampler *sampler, uint64_t seed, int64_t first, int64_t count,
             sc_list *slots, int64_t *copies);

/* Joins the lists into `slots`, unless that is NULL, and frees them. */
void sc_join_slots(sc_list *lists, int64_t count, int32_t *slots);

#endif
