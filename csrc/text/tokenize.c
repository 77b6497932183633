#include "text/tokenize.h"

#include <string.h>

enum {
    AHEAD = 16,             /* How many rows early the text of a cell is prefetched. */
    MAX_PARSED_DIGITS = 18, /* Every number with this many digits fits in an int64_t. */
};

SC_INLINE bool is_text(char c) { return (unsigned char)c >= ' ' && c != '"'; }
SC_INLINE bool is_gap(char c, bool spaced) { return c == ' ' || (spaced && c == '\t'); }

/* `spaced` says that the delimiter is white space, and `sizes` that the rows may have any width.
 * The first is a constant in each call, so the compiler makes a specialised loop for each. */
SC_INLINE int64_t split(const char *text, int64_t size, char delimiter, bool spaced,
                        const char *marks, int64_t width, int64_t filled, sc_cell *cells,
                        int64_t *sizes) {
    bool is_mark[256] = {0};
    while (*marks) is_mark[(unsigned char)*marks++] = true;
    int64_t n_cells = 0;
    for (int64_t at = 0; at < size; at++) {
        int64_t line = at, column = 0;
        bool quotes = false;
        while (is_gap(text[at], spaced)) at++;
        if (is_mark[(unsigned char)text[at]]) return -1;
        for (bool more = text[at] != '\n'; more; column++) {
            sc_cell cell = {at, at};
            if (text[at] == '"') {
                for (cell.start = ++at; is_text(text[at]);) at++;
                if (text[at] != '"') return -1;
                cell.end = at++, quotes = true;
            } else {
                if (spaced && (text[at] == '{' || text[at] == '#')) return -1;
                while (is_text(text[at]) && text[at] != delimiter) at++;
                cell.end = at;
                while (!spaced && cell.end > cell.start && text[cell.end - 1] == ' ') cell.end--;
            }
            if (cell.start == cell.end && (spaced || column < filled)) return -1;
            if (!spaced && text[cell.start] == '\'') return -1;
            cells[n_cells++] = cell;
            const bool divided = spaced ? is_gap(text[at], true) : text[at] == delimiter;
            for (at += divided; is_gap(text[at], spaced);) at++;
            more = divided && (!spaced || text[at] != '\n');
        }
        if (text[at] != '\n' || (!sizes && column && column != width)) return -1;
        if (spaced && quotes && memchr(text + line, '\t', (size_t)(at - line))) return -1;
        if (sizes) *sizes++ = column;
    }
    return n_cells;
}

int64_t sc_split(const char *text, int64_t size, char delimiter, const char *marks, int64_t width,
                 int64_t filled, sc_cell *cells, int64_t *sizes) {
    return delimiter == ' '
               ? split(text, size, ' ', true, marks, width, filled, cells, sizes)
               : split(text, size, delimiter, false, marks, width, filled, cells, sizes);
}

int64_t sc_integers(const char *text, const sc_cell *cells, int64_t n, int64_t *values) {
    int64_t largest = 0;
    for (int64_t i = 0; i < n; i++) {
        int64_t start = cells[i].start, length = cells[i].end - start, value = 0;
        if (length < 1 || length > MAX_PARSED_DIGITS || (length > 1 && text[start] == '0'))
            return -1;
        for (int64_t at = start; at < start + length; at++) {
            unsigned digit = (unsigned)(text[at] - '0');
            if (digit > 9) return -1;
            value = 10 * value + digit;
        }
        values[i] = value, largest = SC_MAX(largest, value);
    }
    return largest;
}

/* Writes an integer in decimal, and returns the end of what it wrote. */
SC_INLINE char *decimal(int64_t value, char *out) {
    uint64_t rest = (uint64_t)value;
    if (value < 0) *out++ = '-', rest = -rest;
    char *end = out + 1;
    for (uint64_t power = 10; power <= rest; power *= 10) end++;
    for (char *at = end; at > out; rest /= 10) *--at = (char)('0' + rest % 10);
    return end;
}

void sc_decimals(const int64_t *values, int64_t n, int64_t width, char *out) {
    for (int64_t i = 0; i < n; i++) decimal(values[i], out + i * width);
}

/* Copies text, and returns its end. Most delimiters are one byte, for which memcpy is slow. */
SC_INLINE char *copy(const char *text, int64_t size, char *out) {
    if (size == 1)
        *out = *text;
    else if (size)
        memcpy(out, text, (size_t)size);
    return out + size;
}

int64_t sc_joined_size(const int64_t *rows, int64_t n_rows, const sc_column *columns,
                       int64_t width) {
    int64_t size = n_rows * columns[width].before_size;
    for (int64_t c = 0; c < width; c++) {
        const sc_cell *cells = columns[c].cells;
        size += n_rows * (columns[c].before_size + (cells ? 0 : SC_MAX_DIGITS));
        for (int64_t i = 0; cells && i < n_rows; i++)
            size += cells[rows[i * width + c]].end - cells[rows[i * width + c]].start;
    }
    return size;
}

int64_t sc_join(const int64_t *rows, int64_t n_rows, const sc_column *columns, int64_t width,
                char *out) {
    char *at = out;
    for (int64_t i = 0; i < n_rows; i++, rows += width) {
        for (int64_t c = 0; c < width; c++) {
            sc_column column = columns[c];
            at = copy(column.before, column.before_size, at);
            if (!column.cells) {
                at = decimal(rows[c], at);
                continue;
            }
            if (i + AHEAD < n_rows)
                SC_PREFETCH(column.text + column.cells[rows[AHEAD * width + c]].start);
            sc_cell cell = column.cells[rows[c]];
            at = copy(column.text + cell.start, cell.end - cell.start, at);
        }
        at = copy(columns[width].before, columns[width].before_size, at);
    }
    return at - out;
}
