/* Sets of small non-negative integers, in which bit i says whether i is a member.
 *
 * A set of numbers below 64 is one word. A larger set is an array of words, in which number i is
 * bit i % 64 of word i / 64. */
#ifndef SC_BASE_BITSET_H
#define SC_BASE_BITSET_H

#include "base/random.h"

/* Sets in one word. */

/* A loop in which the new variable `name` takes each member of the set, in ascending order. */
#define SC_EACH_BIT(name, set)                                                                     \
    for (uint64_t name##_left = (set), name; name##_left && (name = sc_least(name##_left), 1);     \
         name##_left &= name##_left - 1)

/* The set whose only member is i. */
SC_INLINE uint64_t sc_bit(int i) { return UINT64_C(1) << i; }

/* The smallest member of a set that is not empty. */
SC_INLINE int sc_least(uint64_t set) { return sc_trailing_zeros(set); }

SC_INLINE int sc_size(uint64_t set) { return sc_popcount_anywhere(set); }

/* A random member of a set that is not empty: the first one at or after a random position, going
 * round from 63 to 0. The members are not equally likely. */
SC_INLINE int sc_any(sc_rng *rng, uint64_t set) {
    int from = (int)(sc_bits(rng) & 63);
    return (from + sc_least(set >> from | set << (-from & 63))) & 63;
}

/* Sets in an array of words. */

/* The number of words that a set of numbers below `bits` takes. */
SC_INLINE int64_t sc_words(int64_t bits) { return SC_CEIL_DIV(bits, 64); }

SC_INLINE void sc_set_bit(uint64_t *set, int64_t i) { set[i >> 6] |= UINT64_C(1) << (i & 63); }

SC_INLINE void sc_clear_bit(uint64_t *set, int64_t i) { set[i >> 6] &= ~(UINT64_C(1) << (i & 63)); }
SC_INLINE void sc_flip_bit(uint64_t *set, int64_t i) { set[i >> 6] ^= UINT64_C(1) << (i & 63); }
SC_INLINE bool sc_has_bit(const uint64_t *set, int64_t i) { return set[i >> 6] >> (i & 63) & 1; }

/* Writes the members that are at least `least`, in ascending order, and returns their number. */
SC_INLINE int32_t sc_list_members(const uint64_t *set, int64_t words, int64_t least,
                                  int32_t *members) {
    int32_t count = 0;
    uint64_t mask = ~UINT64_C(0) << (least & 63);
    for (int64_t w = least >> 6; w < words; w++, mask = ~UINT64_C(0))
        for (uint64_t word = set[w] & mask; word; word &= word - 1)
            members[count++] = (int32_t)(64 * w) + sc_least(word);
    return count;
}

/* The size of the intersection of two sets. Mark the calling function SC_COUNTS_BITS. */
SC_INLINE uint64_t sc_in_both(const uint64_t *a, const uint64_t *b, int64_t words) {
    uint64_t count = 0;
    for (int64_t w = 0; w < words; w++) count += (uint64_t)sc_popcount(a[w] & b[w]);
    return count;
}

#endif
