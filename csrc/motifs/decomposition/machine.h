/* Computes the formulas of a program (see program.h) that are not global.
 *
 * A formula is computed when it is asked for, and only if one of its inputs has changed. A vector
 * that comes out as it was counts as unchanged. That matters near hubs: the many pairs of vertices
 * whose only common neighbour is a hub then share all the work that follows from it. */
#ifndef SC_MOTIFS_DECOMPOSITION_MACHINE_H
#define SC_MOTIFS_DECOMPOSITION_MACHINE_H

#include "motifs/decomposition/program.h"
#include "motifs/decomposition/vector.h"

/* What the machines of all threads share. */
typedef struct {
    sc_run *run;
    const sc_adjacency *graph;
    const sc_program *program;
    sc_count **stored; /* For each stored global, its value at each vertex or entry. */
    /* The vertices from `first_hub` on have their neighbours as a bit set too. */
    int32_t first_hub;
    uint64_t *hub_bits;
    /* If set, each loop takes only a few of its turns. The values are then wrong, but the steps
     * that the whole would take can be estimated. All rows of a table are then its first. */
    bool sampling;
} sc_shared;

/* The state of one thread. */
typedef struct sc_machine sc_machine;

/* Returns NULL if there is no memory. sc_machine_free accepts that. */
sc_machine *sc_new_machine(const sc_shared *shared);
void sc_machine_free(sc_machine *machine);

/* Sets the variable x[0]. */
void sc_start_at(sc_machine *machine, int32_t vertex);

/* The value of a formula of level 0, and the sum of its entries. After the run has stopped, they
 * return at once and mean nothing. */
const sc_vector *sc_vector_of(sc_machine *machine, int32_t formula);
sc_count sc_sum_of(sc_machine *machine, int32_t formula);

/* The value of a global formula at a vertex. What it needs must have been stored. */
sc_count sc_global_at(const sc_shared *shared, int32_t formula, int32_t vertex);

/* The steps that the machine has taken, and an estimate of those that sampling has left out. */
int64_t sc_steps_taken(const sc_machine *machine);
double sc_steps_skipped(const sc_machine *machine);

#endif
