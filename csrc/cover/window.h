/* A window is the part of a cover that lies among at most 64 chosen vertices.
 *
 * Within it, a set of vertices is one 64-bit word, so a move is quick and costs the same in a graph
 * of any size. The copies that lie wholly among those vertices are loaded into the window, as far
 * as there is room. They are then called pieces, and only pieces can change. A move is a sequence
 * of steps, each of which adds or removes one piece. The steps are recorded, so that a move which
 * is rejected can be undone.
 *
 * The description is the sc_description that keeps the length of the whole cover. cover.h
 * defines single edges, and shapes.h defines links and sides. */
#ifndef SC_COVER_WINDOW_H
#define SC_COVER_WINDOW_H

#include "cover/description_length.h"

enum {
    SC_LARGEST_SHAPE = 48, /* The most vertices in a piece. */
    SC_PIECES = 255,    /* The most pieces, so that those on one edge can be counted in 8 bits. */
    SC_MOST_STEPS = 128 /* The most steps in one move. */
};

/* A copy in the window. Its vertices are given by their places in the window, from 0 to 63. */
typedef struct {
    sc_cover_shape *shape;
    uint64_t members;                    /* The set of its vertices. */
    uint8_t member_at[SC_LARGEST_SHAPE]; /* The vertex at each position. */
    int index;                           /* Its place in `pieces`. */
    uint64_t links[][SC_LARGEST_SHAPE]; /* On each side of its shape, each position's neighbours. */
} sc_piece;

/* The kinds of moves, which moves.h describes. */
enum { SC_ADD, SC_RESHAPE, SC_COVER_AGAIN, SC_MOVE_KINDS };

/* The state of a run that lasts from one window to the next. */
typedef struct {
    sc_shape_table shapes;
    sc_description description;
    sc_rng rng;
    int max_order; /* This and the next are as in sc_cover_task (cover.h). */
    bool only_given;
    sc_list sought; /* The shapes to find copies of. One listed twice is tried twice as often. */
    double temperature;
    int64_t work; /* An estimate of the time spent so far, in units of a few instructions. */
    double spent[SC_MOVE_KINDS]; /* The work of each kind of move, divided by its share. */
} sc_search;

typedef struct {
    sc_search *search;
    int directed, n_sides;
    int size;           /* The number of vertices. */
    uint64_t sides;     /* Those of the layers that have edges among them. */
    int32_t vertex[64]; /* The graph's vertex at each place. */
    /* Each of these is a set of edges, stored like the links of an sc_subgraph. */
    uint64_t edges[SC_MOST_SIDES][64];  /* All the graph's edges among these vertices. */
    uint64_t open[SC_MOST_SIDES][64];   /* Those that no copy outside the window holds. */
    uint64_t single[SC_MOST_SIDES][64]; /* Those that no copy holds at all. */
    /* The description learns of changes to the single edges only when a length is asked for.
     * `described` has those that it knows, and the other two have the vertices and the sides where
     * they may differ. */
    uint64_t described[SC_MOST_SIDES][64], stale, stale_sides;
    /* The number of pieces that hold each edge. Bit u of holders[side][v][d] is binary digit d of
     * that number for the link from v to u, so all of v's counters can be changed at once. */
    uint64_t holders[SC_MOST_SIDES][64][8];
    /* The pieces in the window, and the unused entries of `store`. */
    sc_piece *pieces[SC_PIECES], *spare[SC_PIECES + SC_MOST_STEPS];
    int n_pieces, n_spare, n_steps;
    struct {
        sc_piece *piece;
        int change;
    } steps[SC_MOST_STEPS]; /* The steps of the current move. */
    uint64_t store[];
} sc_window;

/* Returns an empty window for the caller to free, or NULL if out of memory. */
sc_window *sc_new_window(sc_search *search);

/* To load a window, set its `size`, `vertex`, `sides`, `edges` and `open`, and then call
 * sc_clear_window, sc_adopt_piece for each copy, and sc_start_window. The first of these forgets
 * the pieces of the previous window without changing the description, so the caller must have saved
 * them. */
void sc_clear_window(sc_window *w);

/* Makes a piece of a copy that is already in the description. Assumes that there is room for it. */
void sc_adopt_piece(sc_window *w, sc_cover_shape *shape, const uint8_t *member_at);

/* Ends the loading. It assumes that the description already counts the window's single edges. */
void sc_start_window(sc_window *w);

/* Each of these makes one step, and returns false if it is refused. A step is refused if there is
 * no room for it. A new piece is also refused if its shape is not allowed, or if none of its edges
 * is single, which keeps all copies distinct. */
bool sc_add_piece(sc_window *w, sc_cover_shape *shape, const uint8_t *member_at);
bool sc_remove_piece(sc_window *w, sc_piece *piece);

/* Tries to add a piece for each component of the subgraph that has more than one edge and at most
 * max_order vertices. It overwrites the subgraph's `members`. */
void sc_add_components(sc_window *w, sc_subgraph *graph);

/* Brings the description up to date, and returns the length of the whole cover. */
double sc_window_length(sc_window *w);

/* Undoes all but the first `kept` steps of the current move. */
void sc_undo(sc_window *w, int kept);

/* Ends the current move, after which its steps cannot be undone. */
void sc_commit(sc_window *w);

#endif
