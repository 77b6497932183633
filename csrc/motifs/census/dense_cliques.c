#include "motifs/census/dense_cliques.h"

#include "motifs/census/directed.h"
#include "motifs/census/terms.h"

enum {
    STRIP_WORDS = 4, /* The columns are summed in "strips" of this many words. */
    STRIP_BITS = 64 * STRIP_WORDS,
    BATCH = 8,        /* The rows that are added at once. */
    BATCH_DIGITS = 3, /* Its logarithm. */
    MAX_DIGITS = 32,
    MAX_GROUPS = SC_BOTH * SC_BOTH,
};

typedef struct {
    uint64_t words[STRIP_WORDS];
} strip;

/* The common neighbours of s and i that have the same links from both. */
typedef struct {
    sc_link from_s, from_i;
    uint64_t *set;
} group;

/* Arrays over the kinds of link are indexed by link - 1. An undirected graph has one kind. */
typedef struct {
    sc_counters *counters;
    const int16_t (*column)[4];
    sc_neighbourhood near;
    int n_kinds;
    int64_t n_strips, words; /* `words` is the length of a set, in whole strips. */
    /* [(kind * n_strips + t) * size + j] is strip t of the higher neighbours of j. */
    strip *higher;
    uint64_t *lower;  /* [kind * size + j] is the set of its lower ones; only per vertex. */
    uint64_t *from_s; /* [kind] is the set of the vertices to which s has that link. */
    uint64_t *sets;   /* The storage of the groups' sets. */
    uint64_t *own;    /* For each column of the counters, the cliques found so far. */
    size_t zeroed;    /* The bytes of those five arrays. */
    int32_t *members; /* Room for the members of a group, and a batch more. */
    unsigned kinds;   /* A bit for each kind of link that occurs in the neighbourhood. */
} search;

/* Places the arrays of a search in `scratch`, unless that is NULL. Returns their size in bytes. */
static size_t lay_out(search *c, int64_t size, int32_t width, bool per_vertex, uint64_t *scratch) {
    c->n_strips = SC_CEIL_DIV(size, STRIP_BITS);
    c->words = c->n_strips * STRIP_WORDS;
    const int64_t matrix = c->n_kinds * size * c->words, from_s = matrix * (1 + per_vertex),
                  sets = from_s + c->n_kinds * c->words, own = sets + MAX_GROUPS * c->words;
    c->zeroed = (size_t)(own + width) * sizeof *scratch;
    if (scratch) {
        c->higher = (strip *)scratch, c->lower = per_vertex ? scratch + matrix : NULL;
        c->from_s = scratch + from_s, c->sets = scratch + sets, c->own = scratch + own;
        c->members = (int32_t *)(scratch + own + width);
    }
    return c->zeroed + (size_t)(size + BATCH) * sizeof *c->members;
}

size_t sc_dense_cliques_bytes(const sc_counters *counters, bool directed) {
    return sizeof(strip) + lay_out(&(search){.n_kinds = directed ? SC_BOTH : 1},
                                   counters->graph->max_higher, counters->width,
                                   counters->per_vertex, NULL);
}

/* Word w of the higher neighbours of j. */
SC_INLINE uint64_t *higher_word(const search *c, int kind, int64_t j, int64_t w) {
    return c->higher[(kind * c->n_strips + w / STRIP_WORDS) * c->near.size + j].words +
           w % STRIP_WORDS;
}

SC_INLINE uint64_t *lower_row(const search *c, int kind, int64_t j) {
    return c->lower + (kind * c->near.size + j) * c->words;
}

/* Fills `higher`, `lower`, `from_s` and `kinds`. */
static void split_by_link(search *c, const sc_link *from_s) {
    const sc_neighbourhood near = c->near;
    c->kinds = !near.links;
    for (int64_t j = 0; j < near.size; j++) {
        const uint64_t *row = near.matrix + j * near.words;
        sc_set_bit(c->from_s + (near.links ? from_s[j] - 1 : 0) * c->words, j);
        for (int64_t w = j / 64; w < near.words; w++) {
            const uint64_t above = w > j / 64 ? row[w] : row[w] >> j % 64 << j % 64;
            if (!near.links) {
                *higher_word(c, 0, j, w) = above;
                continue;
            }
            uint64_t out = 0, in = 0;
            SC_EACH_BIT(bit, above) {
                const uint64_t link = near.links[j * near.size + 64 * w + (int64_t)bit];
                out |= (link & SC_OUT) << bit, in |= link >> 1 << bit;
                if (c->lower)
                    sc_set_bit(
                        lower_row(c, (int)sc_reversed((sc_link)link) - 1, 64 * w + (int64_t)bit),
                        j);
            }
            const uint64_t by_kind[] = {out & ~in, in & ~out, out & in};
            for (int kind = 0; kind < SC_BOTH; kind++)
                c->kinds |= (unsigned)((*higher_word(c, kind, j, w) = by_kind[kind]) != 0) << kind;
        }
        /* The bits of the higher neighbours do no harm here, since the two sets are joined. */
        if (c->lower && !near.links)
            memcpy(lower_row(c, 0, j), row, (size_t)near.words * sizeof *row);
    }
}

/* Fills the groups that are not empty, and returns their number. For totals they hold only the
 * vertices above i, so that each clique is found once. */
SC_INLINE int find_groups(const search *c, int64_t i, group groups[MAX_GROUPS]) {
    int n = 0;
    for (int a = 0; a < c->n_kinds; a++)
        for (int b = 0; b < c->n_kinds; b++) {
            uint64_t *set = c->sets + n * c->words, any = 0;
            for (int64_t w = 0; w < c->words; w++) {
                const uint64_t lower = c->lower ? lower_row(c, b, i)[w] : 0;
                any |= set[w] = (*higher_word(c, b, i, w) | lower) & c->from_s[a * c->words + w];
            }
            if (any) groups[n++] = (group){(sc_link)a + 1, (sc_link)b + 1, set};
        }
    return n;
}

/* Adds a and b to one binary digit of the sums, and returns the carries. */
SC_INLINE strip add_two(strip *digit, strip a, strip b) {
    strip carries;
    for (int w = 0; w < STRIP_WORDS; w++) {
        const uint64_t odd = a.words[w] ^ b.words[w];
        carries.words[w] = (a.words[w] & b.words[w]) | (odd & digit->words[w]);
        digit->words[w] ^= odd;
    }
    return carries;
}

SC_INLINE int n_digits(int32_t count) { return 64 - sc_leading_zeros((uint64_t)count); }

/* Sums the rows of the first n members, in n_digits(n) digits. It reads whole batches, so the rows
 * of the members that follow must be zero. */
SC_INLINE void sum_rows(const strip *rows, const int32_t *members, int32_t n, strip *digits) {
    strip ones = {0}, twos = {0}, fours = {0};
    int used = BATCH_DIGITS;
    for (int32_t at = 0; at < n; at += BATCH) {
        const int32_t *m = members + at;
        const strip a = add_two(&ones, rows[m[0]], rows[m[1]]),
                    b = add_two(&ones, rows[m[2]], rows[m[3]]), ab = add_two(&twos, a, b);
        const strip c = add_two(&ones, rows[m[4]], rows[m[5]]),
                    d = add_two(&ones, rows[m[6]], rows[m[7]]), cd = add_two(&twos, c, d);
        strip carries = add_two(&fours, ab, cd);
        for (int i = BATCH_DIGITS; i < used; i++)
            carries = add_two(&digits[i], carries, (strip){0});
        if ((at + BATCH) >> used) digits[used++] = carries;
    }
    digits[0] = ones, digits[1] = twos, digits[2] = fours;
}

/* Adds to counts[g] the links of one kind from the n members to higher vertices of group g. */
SC_INLINE void count_links(const search *c, int kind, int32_t n, const group *groups, int n_groups,
                           uint64_t *counts) {
    for (int64_t t = c->members[0] / STRIP_BITS; t < c->n_strips; t++) {
        /* The members before the end of the strip. No other has a bit in it. */
        const int32_t below =
            (int32_t)sc_lower_bound(c->members, 0, n, (int32_t)(t + 1) * STRIP_BITS);
        strip digits[MAX_DIGITS];
        sum_rows(c->higher + (kind * c->n_strips + t) * c->near.size, c->members, below, digits);
        for (int g = 0; g < n_groups; g++) {
            uint64_t count = 0;
            for (int i = n_digits(below); i--;)
                count = 2 * count +
                        sc_in_both(digits[i].words, groups[g].set + t * STRIP_WORDS, STRIP_WORDS);
            counts[g] += count;
        }
    }
}

/* Counts the cliques of s and i, in which they are the positions 0 and 1. */
SC_CLONED("avx2")
static void count_with(const search *c, int64_t i, sc_link from_s, sc_worker *worker) {
    static const int16_t undirected[2] = {CLIQUE_4, CLIQUE_4};
    group groups[MAX_GROUPS];
    const int n_groups = find_groups(c, i, groups);
    for (const group *third = groups; third < groups + n_groups; third++) {
        const int32_t n = sc_list_members(third->set, c->words, 0, c->members);
        /* The last vertex has no higher neighbours, so it can fill up the last batch. */
        for (int pad = 0; pad < BATCH; pad++) c->members[n + pad] = (int32_t)c->near.size - 1;
        const unsigned base =
            sc_dyad(0, 1, from_s) | sc_dyad(0, 2, third->from_s) | sc_dyad(1, 2, third->from_i);
        SC_EACH_BIT(kind, c->kinds) {
            uint64_t counts[MAX_GROUPS] = {0};
            count_links(c, (int)kind, n, groups, n_groups, counts);
            for (int g = 0; g < n_groups; g++) {
                const unsigned code = base | sc_dyad(0, 3, groups[g].from_s) |
                                      sc_dyad(1, 3, groups[g].from_i) |
                                      sc_dyad(2, 3, (sc_link)kind + 1);
                const int16_t *column = c->column ? c->column[code] : undirected;
                c->own[column[0]] += counts[g];
                if (c->lower)
                    sc_add_at(c->counters, worker, c->near.vertices[i], column[1], counts[g]);
            }
        }
        sc_note_work(worker, n * c->words);
    }
}

void sc_dense_cliques(sc_counters *counters, int32_t s, sc_neighbourhood near,
                      const int16_t (*column)[4], void *scratch, sc_worker *worker) {
    const sc_link *from_s = column ? counters->graph->link + counters->graph->higher[s] : NULL;
    search c = {.counters = counters, .column = column, .near = near};
    c.n_kinds = column ? SC_BOTH : 1;
    /* A strip that starts on a multiple of its size lies in one cache line. */
    uint64_t *aligned = (uint64_t *)((char *)scratch + -(uintptr_t)scratch % sizeof(strip));
    lay_out(&c, near.size, counters->width, counters->per_vertex, aligned);
    memset(aligned, 0, c.zeroed);
    split_by_link(&c, from_s);
    for (int64_t i = 0; i < near.size && !worker->stopped; i++)
        count_with(&c, i, from_s ? from_s[i] : SC_BOTH, worker);
    /* Per vertex, a clique was found from each of its three vertices in the neighbourhood. */
    for (int32_t term = 0; term < counters->width; term++)
        if (c.own[term]) sc_add_at(counters, worker, s, term, c.own[term] / (c.lower ? 3 : 1));
}
