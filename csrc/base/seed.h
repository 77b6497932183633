/* The first 64 bits that NumPy's default generator draws from an integer seed.
 *
 * A seed and the Generator that NumPy makes of it must give the same sample, but making a Generator
 * takes longer than drawing a small network does. NumPy hashes the seed by its SeedSequence, and
 * starts a PCG64 from the result. It promises never to change either, and a test compares them. */
#ifndef SC_BASE_SEED_H
#define SC_BASE_SEED_H

#include "base/platform.h"

/* SeedSequence's hash of one word. Its key moves on with every use. */
SC_INLINE uint32_t sc_keyed_word(uint32_t word, uint32_t *key, uint32_t step) {
    word ^= *key;
    *key *= step;
    word *= *key;
    return word ^ word >> 16;
}

SC_INLINE uint64_t sc_first_bits(uint64_t seed) {
    uint32_t pool[4] = {(uint32_t)seed, (uint32_t)(seed >> 32)}, key = 0x43b0d7e5;
    for (int i = 0; i < 4; i++) pool[i] = sc_keyed_word(pool[i], &key, 0x931e8875);
    for (int from = 0; from < 4; from++)
        for (int to = 0; to < 4; to++) {
            if (from == to) continue;
            const uint32_t mixed =
                0xca01f9dd * pool[to] - 0x4973f715 * sc_keyed_word(pool[from], &key, 0x931e8875);
            pool[to] = mixed ^ mixed >> 16;
        }
    uint64_t words[4] = {0};
    key = 0x8b51f9dd;
    for (int i = 0; i < 8; i++)
        words[i / 2] |= (uint64_t)sc_keyed_word(pool[i % 4], &key, 0x58f38ded) << i % 2 * 32;

    /* PCG64 takes one step when it is seeded, and one before its first output. */
    const sc_uint128 multiplier = (sc_uint128)0x2360ed051fc65da4 << 64 | 0x4385df649fccf645;
    const sc_uint128 increment = ((sc_uint128)words[2] << 64 | words[3]) << 1 | 1;
    sc_uint128 state = increment + ((sc_uint128)words[0] << 64 | words[1]);
    for (int i = 0; i < 2; i++) state = state * multiplier + increment;
    const uint64_t folded = (uint64_t)(state >> 64) ^ (uint64_t)state;
    const unsigned turn = (unsigned)(state >> 122);
    return folded >> turn | folded << (-turn & 63);
}

#endif
