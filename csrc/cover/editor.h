/* An editor changes a cover (cover.h) through one window (window.h) after another. It chooses the
 * window's vertices, loads the copies among them, and stores them again after the moves.
 *
 * An editor may be confined to one region of the vertices (regions.h). It then writes only to the
 * edges and the copies that lie wholly in that region, so those of different regions can work at
 * the same time. */
#ifndef SC_COVER_EDITOR_H
#define SC_COVER_EDITOR_H

#include "cover/cover.h"
#include "cover/tuning.h"

typedef struct {
    const sc_neighbour *edges[64 * MOST_SCANNED];
    int count;
} sc_frontier;

typedef struct {
    sc_cover *cover;
    sc_search *search; /* The cover's own, or the region's. */
    sc_window *window;
    const int32_t *members; /* The vertices from which windows start. Each has neighbours. */
    int32_t n_members;
    /* For an editor of one region: each vertex's region, the number of this one, and the region's
     * twin of each shape of the cover, by its number. Otherwise they are all zero. */
    const uint8_t *regions;
    int region;
    sc_cover_shape **twins;
    int8_t *place;  /* 1 + each vertex's place in the window, or 0. */
    uint8_t *links; /* How often each vertex is in `frontier`. */
    /* While the window's vertices are being chosen: the edges that lead out of it, and one edge to
     * each vertex that two of those lead to, which would close a cycle. */
    sc_frontier frontier, closing;
    int32_t edge_at[][64][64]; /* In each layer, the edge between two places in the window. */
} sc_editor;

/* Returns an editor of the whole cover, or NULL if the run has failed. */
sc_editor *sc_new_editor(sc_cover *cover, sc_search *search);
void sc_free_editor(sc_editor *editor);

/* Makes the moves of moves.h in random windows, until the search's work reaches `until`. */
void sc_edit(sc_editor *editor, int64_t until);

#endif
