/* The clock, threads and memory, written once for Windows and once for POSIX systems. */
#include "base/platform.h"

#include <stdlib.h>

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

int64_t sc_clock(void) { return (int64_t)GetTickCount64() * (NANOSECONDS_PER_SECOND / 1000); }

uintptr_t sc_thread_id(void) { return GetCurrentThreadId(); }

struct sc_threads {
    void (*body)(void *);
    void *argument;
    int count; /* The threads that have started and have not been joined. */
    HANDLE handles[];
};

static unsigned __stdcall thread_main(void *argument) {
    const sc_threads *threads = argument;
    threads->body(threads->argument);
    return 0;
}

sc_threads *sc_start_threads(int count, void (*body)(void *), void *argument) {
    sc_threads *threads = malloc(sizeof *threads + (size_t)count * sizeof *threads->handles);
    if (!threads) return NULL;
    *threads = (sc_threads){.body = body, .argument = argument};
    while (threads->count < count) {
        const uintptr_t handle = _beginthreadex(NULL, 0, thread_main, threads, 0, NULL);
        if (!handle) break;
        threads->handles[threads->count++] = (HANDLE)handle;
    }
    return threads;
}

bool sc_join_threads(sc_threads *threads, int64_t nanoseconds) {
    const int64_t deadline = sc_clock() + nanoseconds;
    for (; threads && threads->count; threads->count--) {
        const HANDLE last = threads->handles[threads->count - 1];
        const int64_t milliseconds = (deadline - sc_clock()) / (NANOSECONDS_PER_SECOND / 1000);
        if (WaitForSingleObject(last, milliseconds > 0 ? (DWORD)milliseconds : 0) != WAIT_OBJECT_0)
            return false;
        CloseHandle(last);
    }
    free(threads);
    return true;
}

void *sc_aligned_memory(size_t bytes) { return malloc(bytes); }

void *sc_lazy_zeros(size_t bytes) { return calloc(bytes, 1); }

#else

#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

enum { CACHE_LINE = 64, SMALL_BLOCK = 4096, HUGE_PAGE = 2 << 20 }; /* In bytes. */

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

int64_t sc_clock(void) { return read_clock(CLOCK_MONOTONIC); }

uintptr_t sc_thread_id(void) { return (uintptr_t)pthread_self(); }

/* POSIX has no join with a time limit, so each thread reports its end through `ended`. */
struct sc_threads {
    void (*body)(void *);
    void *argument;
    int count, n_ended;
    pthread_mutex_t lock; /* It guards n_ended. */
    pthread_cond_t ended;
    pthread_t handles[];
};

static void *thread_main(void *argument) {
    sc_threads *threads = argument;
    threads->body(threads->argument);
    pthread_mutex_lock(&threads->lock);
    threads->n_ended++;
    pthread_cond_signal(&threads->ended);
    pthread_mutex_unlock(&threads->lock);
    return NULL;
}

sc_threads *sc_start_threads(int count, void (*body)(void *), void *argument) {
    sc_threads *threads = malloc(sizeof *threads + (size_t)count * sizeof *threads->handles);
    if (!threads) return NULL;
    *threads =
        (sc_threads){body, argument, 0, 0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    while (threads->count < count &&
           !pthread_create(&threads->handles[threads->count], NULL, thread_main, threads))
        threads->count++;
    return threads;
}

bool sc_join_threads(sc_threads *threads, int64_t nanoseconds) {
    if (!threads) return true;
    const int64_t end = read_clock(CLOCK_REALTIME) + nanoseconds;
    const struct timespec deadline = {.tv_sec = end / NANOSECONDS_PER_SECOND,
                                      .tv_nsec = end % NANOSECONDS_PER_SECOND};
    pthread_mutex_lock(&threads->lock);
    for (bool late = false; threads->n_ended < threads->count && !late;)
        late = pthread_cond_timedwait(&threads->ended, &threads->lock, &deadline) != 0;
    const bool done = threads->n_ended == threads->count;
    pthread_mutex_unlock(&threads->lock);
    if (!done) return false;
    for (int i = 0; i < threads->count; i++) pthread_join(threads->handles[i], NULL);
    pthread_cond_destroy(&threads->ended);
    pthread_mutex_destroy(&threads->lock);
    free(threads);
    return true;
}

/* Asks for huge pages from the first boundary between such pages to the end of the block. */
static void *on_huge_pages(char *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    const size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (memory && bytes >= skipped + HUGE_PAGE)
        madvise(memory + skipped, bytes - skipped, MADV_HUGEPAGE);
#else
    (void)bytes;
#endif
    return memory;
}

void *sc_aligned_memory(size_t bytes) {
    /* Aligning a small block is slow. A margin keeps its neighbours off its cache lines too. */
    if (bytes < SMALL_BLOCK && bytes % CACHE_LINE) return malloc(bytes + CACHE_LINE);
    void *memory;
    if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, bytes)) return NULL;
    return on_huge_pages(memory, bytes);
}

void *sc_lazy_zeros(size_t bytes) {
    void *memory = calloc(bytes, 1);
    return bytes > 2 * HUGE_PAGE ? on_huge_pages(memory, bytes) : memory;
}

#endif
