/* The places of each vertex that is to trade, which trades.h and linked_trades.h both work on. */
#ifndef SC_MICROCANONICAL_MIXING_VERTEX_PLACES_H
#define SC_MICROCANONICAL_MIXING_VERTEX_PLACES_H

#include "microcanonical/schedule.h"
#include "microcanonical/vertices.h"

typedef struct {
    sc_numbering numbering;
    int64_t *start;   /* Where each numbered vertex's places start. */
    sc_place *places; /* Those of all their stubs, in any pool, by vertex. */
    int64_t longest;  /* The most places of one vertex. */
} sc_vertex_places;

/* Lists the places of the vertices of each pool that the schedule gives all moves. All pools must
 * be fixed. Free the lists even if the run has failed. */
sc_vertex_places sc_list_vertex_places(const sc_state *state, const sc_schedule *schedule);
void sc_free_vertex_places(sc_vertex_places *lists);

SC_INLINE int64_t sc_count_places(const sc_vertex_places *lists, int32_t number) {
    return lists->start[number + 1] - lists->start[number];
}

/* After a trade, moves the places that have changed hands to the list of their new vertex. */
void sc_exchange_places(const sc_vertex_places *lists, const int32_t number[2],
                        const int32_t vertex[2]);

#endif
