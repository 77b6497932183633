/* Everything that depends on the compiler, the processor or the operating system.
 *
 * No other file of the kernels names a compiler builtin or includes a system header beyond those
 * of standard C, so a port to a new platform changes only this header and platform.c. The kernels
 * need a 64-bit little-endian processor and GCC or Clang. Microsoft's compiler lacks 128-bit
 * integers, statement expressions and variable-length arrays, all of which they use. */
#ifndef SC_BASE_PLATFORM_H
#define SC_BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h> /* It defines __GLIBC__, which is tested below. */

#if !defined(__GNUC__) && !defined(__clang__)
#error "subconf needs GCC or Clang; on Windows, use MinGW-w64 (see CONTRIBUTING.md)"
#endif
#if !defined(__SIZEOF_INT128__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "subconf needs a 64-bit little-endian processor"
#endif

/* Hints to the compiler. None of them changes a result. */

#define SC_INLINE static inline __attribute__((always_inline))
#define SC_COLD __attribute__((cold)) /* Marks a function that is rarely called. */
#define SC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* These start to load an address into the cache. The address need not be valid. */
#define SC_PREFETCH(address) __builtin_prefetch(address)
#define SC_PREFETCH_WRITE(address) __builtin_prefetch(address, 1)

/* Marks syntax that GCC and Clang add to C. In `SC_GNU_SYNTAX({ a; b; })` a block of statements is
 * an expression, whose value is that of the last one. */
#define SC_GNU_SYNTAX __extension__

/* SC_CLONED("avx2") compiles a static function twice, with and without those instructions, and the
 * loader picks the version that the processor can run. Put it on every declaration of the function,
 * as Clang demands. It does nothing where the loader cannot choose, or under ThreadSanitizer, which
 * cannot start a program that has such functions. */
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define SC_THREAD_SANITIZER
#endif
#endif
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) &&                  \
    !defined(SC_THREAD_SANITIZER)
#define SC_CLONED(instructions) __attribute__((target_clones(instructions, "default")))
#else
#define SC_CLONED(instructions)
#endif

/* Bits. */

/* The number of zeros below the lowest one, and above the highest. The word must not be 0. */
SC_INLINE int sc_trailing_zeros(uint64_t word) { return __builtin_ctzll(word); }
SC_INLINE int sc_leading_zeros(uint64_t word) { return __builtin_clzll(word); }

/* The number of ones in a word. Early x86-64 processors have no instruction for this, so there
 * sc_popcount is fast only inside a function marked SC_COUNTS_BITS. Elsewhere use
 * sc_popcount_anywhere, which takes a dozen instructions but never calls a library. */
#define SC_COUNTS_BITS SC_CLONED("popcnt")
SC_INLINE int sc_popcount(uint64_t word) { return __builtin_popcountll(word); }

SC_INLINE int sc_popcount_anywhere(uint64_t word) {
#if defined(__x86_64__) && !defined(__POPCNT__)
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    return (int)(((word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) * (UINT64_MAX / 255) >> 56);
#else
    return sc_popcount(word);
#endif
}

/* Wide products. */

SC_GNU_SYNTAX typedef unsigned __int128 sc_uint128;

SC_INLINE sc_uint128 sc_wide_product(uint64_t a, uint64_t b) { return (sc_uint128)a * b; }

/* The high half of the product. It maps a well-mixed `a` evenly to [0, b), with no division. */
SC_INLINE uint64_t sc_high_product(uint64_t a, uint64_t b) {
    return (uint64_t)(sc_wide_product(a, b) >> 64);
}

/* Stores a * b in *product, and is true if it did not fit. It takes any integer types. */
#define SC_PRODUCT_OVERFLOWS(a, b, product) __builtin_mul_overflow(a, b, product)

/* Atomic operations on ordinary variables, for memory that threads share only some of the time. */

/* Adds to *place and gives its earlier value. It does not order other reads and writes. */
#define SC_ATOMIC_ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_RELAXED)

/* SC_ATOMIC_REPLACE stores `value` in *place if that equals *expected, and is then true. Otherwise
 * it copies *place to *expected. A thread that reads the value by SC_ATOMIC_LOAD also sees all that
 * was written before it was stored. */
#define SC_ATOMIC_LOAD(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define SC_ATOMIC_REPLACE(place, expected, value)                                                  \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

/* The clock and threads. */

/* Nanoseconds since some fixed moment. The value never decreases. */
int64_t sc_clock(void);

/* A number that tells the calling thread from all others that are running. */
uintptr_t sc_thread_id(void);

/* Starts up to `count` threads, each of which calls body(argument). The system may grant fewer, or
 * none, so the caller must be able to do the work alone. */
typedef struct sc_threads sc_threads;
sc_threads *sc_start_threads(int count, void (*body)(void *), void *argument);

/* Waits for the threads to end, for about `nanoseconds` at most. If they have all ended, it frees
 * `threads` and returns true. Otherwise it must be called again. */
bool sc_join_threads(sc_threads *threads, int64_t nanoseconds);

/* Memory. Both functions return memory for free(), or NULL. They put large blocks on huge pages
 * where the system has them, which makes reads at random addresses faster. */

/* Uninitialised memory that starts on a cache line if it is large or made of whole lines, except
 * on Windows, whose free() cannot take such memory. So the alignment may serve speed only. */
void *sc_aligned_memory(size_t bytes);

/* Put before a member of a struct in such memory, it starts the member on a cache line, so that
 * threads that write to neighbouring structs do not slow each other down. */
#ifdef _WIN32
#define SC_OWN_CACHE_LINE
#else
#define SC_OWN_CACHE_LINE _Alignas(64)
#endif

/* Zeros that take up memory only once they are touched. */
void *sc_lazy_zeros(size_t bytes);

#endif
