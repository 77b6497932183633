/* A hash table that holds a multiset of 64-bit keys. Most look-ups read one cache line.
 *
 * The keys must be hashes already, since their high bits choose their home bucket. A bucket holds
 * up to seven keys. A key whose home is full goes to the next bucket that has room.
 *
 * Each bucket starts with a word of eight bytes. Seven of them are tags, one for each key. A tag is
 * the key's low seven bits with the eighth bit set, or zero for an empty place, so a few operations
 * on that word compare all seven at once. The top byte counts the keys that found the bucket full
 * and went on. A search ends at a bucket where it is zero. If it reaches 255 it stays there.
 *
 * The buckets hold each key once. The number of further occurrences of a key is its surplus. Few
 * keys have one, and a second, small table holds those numbers. */
#ifndef SC_BASE_HASH_SET_H
#define SC_BASE_HASH_SET_H

#include "base/run.h"

typedef struct {
    uint64_t tags, keys[7];
} sc_bucket;

typedef struct {
    uint64_t key;
    int64_t count; /* One more than the surplus, so that 0 can mark an empty cell. */
} sc_surplus;

typedef struct {
    sc_run *run;
    sc_bucket *buckets;
    int64_t n_buckets, capacity; /* The buckets in use, and those allocated. */
    int64_t repeats;             /* The sum of the surpluses of all keys. */
    sc_surplus *surplus;
    int64_t surplus_cells, surplus_used;
} sc_keyset;

/* Empties the set and makes room for n distinct keys. It does not grow later, so the caller must
 * not put in more. A new set must be {0}. Returns false if the run has failed. */
bool sc_keyset_reset(sc_run *run, sc_keyset *set, int64_t n);
void sc_keyset_free(sc_keyset *set);

/* Adds `change` to a key's surplus, unless that would make it negative, and returns the old
 * surplus. A change of 0 only reads it. The key must be in the buckets if `change` is positive. */
int64_t sc_keyset_surplus(sc_keyset *set, uint64_t key, int change);

#define SC_TAG_BYTES UINT64_C(0x0001010101010101) /* The lowest bit of each tag. */
#define SC_TAG_FLAGS (SC_TAG_BYTES << 7)          /* The bit of each tag that marks it as used. */
#define SC_PASSED (UINT64_C(1) << 56)             /* One in the top byte. */

SC_INLINE sc_bucket *sc_keyset_home(const sc_keyset *set, uint64_t key) {
    return set->buckets + sc_high_product(key, (uint64_t)set->n_buckets);
}

SC_INLINE sc_bucket *sc_keyset_next(const sc_keyset *set, sc_bucket *bucket) {
    return bucket + 1 == set->buckets + set->n_buckets ? set->buckets : bucket + 1;
}

SC_INLINE void sc_keyset_prefetch(const sc_keyset *set, uint64_t key) {
    SC_PREFETCH_WRITE(sc_keyset_home(set, key));
}

/* The key's place in the bucket, or -1. The loop visits the tags that may equal the key's. */
SC_INLINE int sc_bucket_find(const sc_bucket *bucket, uint64_t key) {
    const uint64_t x = bucket->tags ^ ((key & 0x7f) | 0x80) * SC_TAG_BYTES;
    for (uint64_t m = (x - SC_TAG_BYTES) & ~x & SC_TAG_FLAGS; m; m &= m - 1)
        if (bucket->keys[sc_trailing_zeros(m) / 8] == key) return sc_trailing_zeros(m) / 8;
    return -1;
}

SC_INLINE bool sc_keyset_has(const sc_keyset *set, uint64_t key) {
    sc_bucket *home = sc_keyset_home(set, key), *bucket = home;
    while (sc_bucket_find(bucket, key) < 0)
        if (bucket->tags < SC_PASSED || (bucket = sc_keyset_next(set, bucket)) == home)
            return false;
    return true;
}

/* Inserts a key that is not in the set. */
SC_INLINE void sc_keyset_put(sc_keyset *set, uint64_t key) {
    sc_bucket *bucket = sc_keyset_home(set, key);
    for (; !(~bucket->tags & SC_TAG_FLAGS); bucket = sc_keyset_next(set, bucket))
        if (bucket->tags < 255 * SC_PASSED) bucket->tags += SC_PASSED;
    const int at = sc_trailing_zeros(~bucket->tags & SC_TAG_FLAGS) / 8;
    bucket->tags |= ((key & 0x7f) | 0x80) << 8 * at;
    bucket->keys[at] = key;
}

/* Removes a key that occurs exactly once. If there was no memory to count a surplus, the run has
 * failed and the key may be gone already. The search must end then too. */
SC_INLINE void sc_keyset_take(sc_keyset *set, uint64_t key) {
    sc_bucket *home = sc_keyset_home(set, key), *bucket = home;
    int at;
    while ((at = sc_bucket_find(bucket, key)) < 0) {
        if (bucket->tags < SC_PASSED) return;
        if (bucket->tags < 255 * SC_PASSED) bucket->tags -= SC_PASSED;
        if ((bucket = sc_keyset_next(set, bucket)) == home) return;
    }
    bucket->tags &= ~(UINT64_C(0xff) << 8 * at);
}

/* Adds one occurrence of a key, and returns whether the key was in the set before. */
SC_INLINE bool sc_keyset_add(sc_keyset *set, uint64_t key) {
    const bool held = sc_keyset_has(set, key);
    if (held)
        sc_keyset_surplus(set, key, +1);
    else
        sc_keyset_put(set, key);
    return held;
}

/* Removes one occurrence of a key. The key must be in the set, unless the run has failed. */
SC_INLINE void sc_keyset_remove(sc_keyset *set, uint64_t key) {
    if (!(set->repeats && sc_keyset_surplus(set, key, -1)) && !sc_outcome(set->run))
        sc_keyset_take(set, key);
}

#endif
