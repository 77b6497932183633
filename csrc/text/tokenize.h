/* Split lines of text into cells, parse integers, and write rows of numbers as text.
 *
 * A "cell" is one field of a table, stored as a range of bytes in a buffer, so that no text is
 * copied. These functions are the fast path for reading and writing large tables. They accept
 * only regular input, and report anything else, which the Python code in subconf/io then reads
 * line by line. Each takes time linear in the text, runs on one thread and allocates nothing. */
#ifndef SC_TEXT_TOKENIZE_H
#define SC_TEXT_TOKENIZE_H

#include "base/run.h"

enum { SC_MAX_DIGITS = 20 }; /* The most characters in a 64-bit integer, with its sign. */

typedef struct {
    int64_t start, end;
} sc_cell;

/* Splits each line of the `size` bytes of `text` into `width` cells, stores them in `cells` row
 * after row, and returns the number of cells. A cell excludes the spaces around it, and its double
 * quotes if it has them. Spaces inside the quotes are kept. Empty lines are skipped. The delimiter
 * ' ' stands for any run of spaces and tabs. If `sizes` is not NULL, `width` is ignored, and it
 * receives the number of cells on each line, the empty lines included.
 *
 * Returns -1 if any line is irregular, which means one of the following:
 *
 *   - It has another number of cells, or starts with a character of the string `marks`, as a
 *     comment does.
 *   - One of its first `filled` cells is empty.
 *   - It has a control character that does not serve as a delimiter, or a double quote that
 *     does not simply enclose a cell.
 *   - The delimiter is ' ', and the line has an empty cell, has both quotes and tabs, or has a
 *     cell that starts with '#' or '{' (a comment, or a dictionary of attributes).
 *   - The delimiter is not ' ', and a cell starts with an apostrophe, which may be the escape
 *     that spreadsheets use for text.
 *
 * Assumes that the text ends in a line feed, and that `cells` has room for `size` items. */
int64_t sc_split(const char *text, int64_t size, char delimiter, const char *marks, int64_t width,
                 int64_t filled, sc_cell *cells, int64_t *sizes);

/* Parses n cells into `values`, and returns the largest value. Returns -1 unless every cell is
 * an integer below 10^18 with no sign and no leading zero. A name such as 007 must remain text. */
int64_t sc_integers(const char *text, const sc_cell *cells, int64_t n, int64_t *values);

/* Writes each of n integers in decimal, at the start of a field of `width` bytes. The rest of the
 * field is left as it is. Assumes that `out` holds zeros, and that every integer fits. */
void sc_decimals(const int64_t *values, int64_t n, int64_t width, char *out);

/* How to write the values of one column. */
typedef struct {
    const char *text;     /* The buffer that `cells` refer to. */
    const sc_cell *cells; /* Value i is written as cells[i]; or in decimal if this is NULL. */
    const char *before;   /* What is written before each value, such as a delimiter. */
    int64_t before_size;
} sc_column;

/* Returns an upper bound on the number of bytes that sc_join writes. */
int64_t sc_joined_size(const int64_t *rows, int64_t n_rows, const sc_column *columns,
                       int64_t width);

/* Writes `n_rows` rows of `width` values each to `out`, which must have room for sc_joined_size
 * bytes, and returns the number of bytes written. `rows` holds the values row after row. `columns`
 * has width + 1 items, and the `before` of the last one ends each row. */
int64_t sc_join(const int64_t *rows, int64_t n_rows, const sc_column *columns, int64_t width,
                char *out);

#endif
