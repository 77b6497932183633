/* Read and write floating-point numbers that have few decimal digits, as most weights do.
 *
 * An integer below 10^15 and a power of ten up to 10^15 are both exact doubles, so one division
 * gives the correctly rounded value of such a number. Other numbers are left to the caller. */
#ifndef SC_TEXT_REALS_H
#define SC_TEXT_REALS_H

#include "base/platform.h"

enum { SC_MAX_REAL = 24 }; /* The most characters in the shortest form of any double. */

/* Parses `size` bytes of the form -12.345, in which the sign and the fraction are optional. Returns
 * false if they have another form, or more than 15 digits. */
bool sc_parse_short_real(const char *text, int64_t size, double *value);

/* Writes a number with the fewest decimals, but at least one, that give it back exactly, and
 * returns how many bytes that took. Returns 0 if it needs more than 15 digits, or is below 10^-4 in
 * size. Python's `repr` writes all these numbers in the same way. */
int sc_write_short_real(double value, char *out);

#endif
