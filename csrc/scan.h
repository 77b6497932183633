/* Find and scatter the defects of a matching by passes over it, with no table of its keys. */
#ifndef SC_SCAN_H
#define SC_SCAN_H

#include "draft.h"

/* Lists the places to move: every contraction, both holders of a doubled key, and all holders but
 * the first of a key held more often (see forecast.h). Among free atoms, where that keeps the law
 * exact, the first holder always stays.
 *
 * If `changed` is not NULL, there were no defects but in the copies of the places that it lists. */
sc_list sc_find_defects(sc_draft *d, const sc_list *changed);

/* Swaps each place with a random partner, or draws its free copy again, whatever comes of it.
 * Adds the partners to the list. */
void sc_scatter(sc_draft *d, sc_list *places);

typedef struct {
    bool found;
    int64_t atom[2], copy[2];
} sc_clash;

/* Two copies of any configuration that hold the same key. */
sc_clash sc_first_clash(sc_run *run, const sc_atoms *atoms, sc_rule rule, const int32_t *slots);

#endif
