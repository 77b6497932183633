#include "text/match.h"

#include <string.h>

/* Returns the end of the record that starts at `at`, or -1 if none does. */
SC_INLINE int64_t match_record(const char *text, int64_t size, int64_t at, const sc_hole *holes,
                               int64_t width, sc_cell *cells) {
    for (int64_t i = 0;; i++) {
        const sc_hole hole = holes[i];
        if (hole.before_size > size - at) return -1;
        if (memcmp(text + at, hole.before, (size_t)hole.before_size)) return -1;
        at += hole.before_size;
        if (i == width) return at;
        const int64_t start = at;
        while (hole.allowed[(unsigned char)text[at]]) at++;
        if (at == start) return -1;
        cells[i] = (sc_cell){start, at};
    }
}

int64_t sc_match(const char *text, int64_t size, int64_t *at, const sc_hole *holes, int64_t width,
                 sc_cell *cells) {
    int64_t count = 0, end;
    while ((end = match_record(text, size, *at, holes, width, cells + count * width)) >= 0)
        *at = end, count++;
    return count;
}
