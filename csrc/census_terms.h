/* The terms of the undirected census: the columns of its tally.
 *
 * A term is named after an orbit of a motif. At each vertex, it is a multiple of the number of
 * copies, induced or not, that have the vertex in that orbit, plus multiples of the same for
 * smaller motifs: a formula may let two positions fall on one vertex. The caller solves for the
 * counts. For totals only one term of each motif is filled, and only its sum has a meaning. */
#ifndef SC_CENSUS_TERMS_H
#define SC_CENSUS_TERMS_H

#include "tally.h"

/* The terms of each order begin with two for each term of the order before. Both add a leaf to
 * its motif: first those of the vertex that holds the leaf, then those of the leaf. */
enum {
    DEGREE,

    ORDER_3,
    PATH_3_CENTRE = ORDER_3, PATH_3_END, TRIANGLE,

    ORDER_4,
    STAR_4_CENTRE = ORDER_4, PATH_4_INNER, PAW_CENTRE, STAR_4_LEAF, PATH_4_END, PAW_TAIL,
    PAW_BASE, CYCLE_4, DIAMOND_TIP, DIAMOND_SPINE, CLIQUE_4,

    ORDER_5,
    STAR_5_CENTRE = ORDER_5 + STAR_4_CENTRE - ORDER_4,
    FORK_CENTRE = ORDER_5 + PATH_4_INNER - ORDER_4,
    BULL_HOLDER = ORDER_5 + PAW_BASE - ORDER_4,
    KITE_HOLDER = ORDER_5 + DIAMOND_TIP - ORDER_4,
    PATH_5_CENTRE = ORDER_5 + 2 * (ORDER_5 - ORDER_4),
    TADPOLE_JOINT, TADPOLE_BASE, BOWTIE_CENTRE, BOWTIE_WING, CRICKET_BASE, BULL_CHIN,
    BANNER_SIDE, BANNER_FAR, DART_SPINE, DART_TIP, KITE_SPINE, KITE_TIP, LOLLIPOP_SIDE, CYCLE_5,
    HOUSE_ROOF, HOUSE_EAVE, HOUSE_FLOOR, BOOK_SPINE, BOOK_PAGE, GEM_CENTRE, GEM_INNER, GEM_END,
    BICLIQUE_PAIR, BICLIQUE_TRIPLE, BRIDGED_TIP, BRIDGED_SPINE, BRIDGED_BRIDGE,
    CAPPED_BASE, CAPPED_FAR, CAPPED_CAP, WHEEL_RIM, WHEEL_HUB, BIPYRAMID_WAIST, BIPYRAMID_APEX,
    CLIQUE_5
};

#endif
