#include "text/reals.h"

#include <math.h>

enum { MAX_DIGITS = 15 };

static const double POWERS[MAX_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

bool sc_parse_short_real(const char *text, int64_t size, double *value) {
    const bool negative = size && *text == '-';
    int64_t whole = 0, digits = 0, point = -1;
    for (int64_t at = negative; at < size; at++) {
        unsigned digit = (unsigned)(text[at] - '0');
        if (text[at] == '.' && point < 0)
            point = digits;
        else if (digit <= 9 && digits++ < MAX_DIGITS)
            whole = 10 * whole + digit;
        else
            return false;
    }
    *value = (negative ? -1.0 : 1.0) * (double)whole / POWERS[point < 0 ? 0 : digits - point];
    return digits > 0;
}

/* Writes whole / 10^decimals, and returns the end of what it wrote. */
static char *write_scaled(int64_t whole, int decimals, char *out) {
    int digits = decimals + 1;
    while (digits < MAX_DIGITS && (double)whole >= POWERS[digits]) digits++;
    char *end = out + digits + 1, *at = end;
    for (int i = 0; i < digits; i++, whole /= 10) {
        if (i == decimals) *--at = '.';
        *--at = (char)('0' + whole % 10);
    }
    return end;
}

int sc_write_short_real(double value, char *out) {
    const double size = fabs(value);
    for (int decimals = 1; size >= 1e-4 && decimals <= MAX_DIGITS; decimals++) {
        const double scaled = size * POWERS[decimals] + 0.5;
        if (scaled >= POWERS[MAX_DIGITS]) break;
        const int64_t whole = (int64_t)scaled;
        if ((double)whole / POWERS[decimals] != size) continue;
        *out = '-'; /* The first digit replaces it if the number is positive. */
        return (int)(write_scaled(whole, decimals, out + (value < 0)) - out);
    }
    return 0;
}
