/* Split text that repeats one form, such as the edges of a GraphML file, into cells.
 *
 * This undoes sc_join. A "record" is fixed text with holes in it, and a hole holds one or more
 * bytes from a given set. The time is linear in the text, and nothing is allocated. */
#ifndef SC_TEXT_MATCH_H
#define SC_TEXT_MATCH_H

#include "text/tokenize.h"

typedef struct {
    const char *before; /* The fixed text in front of the hole. */
    int64_t before_size;
    const char *allowed; /* 256 flags, which are not zero for the bytes that the hole may hold. */
} sc_hole;

/* Matches one record after another from text[*at] on, and returns how many there were. Stores the
 * content of their holes in `cells`, record after record, and moves *at past the last record. A
 * hole takes as many bytes as it can. `holes` has width + 1 items, and the `before` of the last one
 * ends each record.
 *
 * Assumes that width > 0, that text[size] is a zero byte, which no hole allows, and that `cells`
 * has room for the holes of one record more than the text can hold. */
int64_t sc_match(const char *text, int64_t size, int64_t *at, const sc_hole *holes, int64_t width,
                 sc_cell *cells);

#endif
