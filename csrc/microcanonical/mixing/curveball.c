#include "microcanonical/mixing/curveball.h"

#include "base/bitset.h"
#include "microcanonical/mixing/trades.h"
#include "microcanonical/vertices.h"

enum { DIGITS = 5 }; /* The binary digits of the probability in choose_columns. */

double sc_adjacency_cells(const sc_plan *plan, const sc_part *part) {
    const int32_t atom = plan->atoms[part->first_atom];
    return (double)sc_pool_of(plan, atom, 0)->n_entries * sc_pool_of(plan, atom, 1)->n_entries;
}

SC_INLINE uint64_t *row_of(const sc_curveball *m, int64_t row) { return m->bits + row * m->words; }

/* Chooses each offered column with a probability near wanted / n, and returns how many it chose.
 * Each random word gives 64 columns one binary digit of a uniform number. */
SC_INLINE int32_t choose_roughly(const sc_curveball *m, sc_rng *rng, int32_t wanted, int32_t n) {
    const uint64_t odds = SC_MIN((((uint64_t)wanted << DIGITS) + n / 2) / n, (1 << DIGITS) - 1);
    const int first_digit = sc_trailing_zeros(odds | 1 << DIGITS);
    int32_t count = 0;
    for (int64_t w = 0; w < m->words; w++) {
        uint64_t word = 0;
        for (int digit = first_digit; m->offered[w] && digit < DIGITS; digit++)
            word = odds >> digit & 1 ? word | sc_bits(rng) : word & sc_bits(rng);
        count += sc_popcount(m->chosen[w] = word & m->offered[w]);
    }
    return count;
}

/* Chooses `wanted` of the n offered columns. A rough choice is corrected by adding or dropping
 * random columns. No step prefers any column, so every set of that size is equally likely. */
SC_INLINE void choose_columns(const sc_curveball *m, sc_rng *rng, int32_t wanted, int32_t n) {
    for (int32_t count = choose_roughly(m, rng, wanted, n); count != wanted;) {
        const int32_t rank = (int32_t)sc_below(rng, (uint64_t)n);
        const int64_t w = SC_LAST_WHERE(i, m->words, m->offered_before[i] <= rank);
        uint64_t word = m->offered[w];
        for (int32_t i = m->offered_before[w]; i < rank; i++) word &= word - 1;
        word &= -word & (count < wanted ? ~m->chosen[w] : m->chosen[w]);
        m->chosen[w] ^= word;
        count += !word ? 0 : count < wanted ? 1 : -1;
    }
}

/* The bit of a column within word w, or 0 if it lies elsewhere. */
SC_INLINE uint64_t bit_in(int32_t column, int64_t w) {
    return (uint64_t)(w == column >> 6) << (column & 63);
}

/* Returns whether each of the two rows had a column to give. */
SC_INLINE bool trade(const sc_curveball *m, sc_rng *rng, int64_t u, int64_t v) {
    uint64_t *a = row_of(m, u), *b = row_of(m, v);
    const int32_t own_u = m->own_column[u], own_v = m->own_column[v];
    int32_t n = 0, of_u = 0;
    for (int64_t w = 0; w < m->words; w++) {
        m->offered[w] = (a[w] ^ b[w]) & ~(bit_in(own_u, w) | bit_in(own_v, w));
        m->offered_before[w] = n;
        n += sc_popcount(m->offered[w]);
        of_u += sc_popcount(m->offered[w] & a[w]);
    }
    if (!of_u || of_u == n) return false;
    choose_columns(m, rng, of_u, n);
    for (int64_t w = 0; w < m->words; w++) {
        const uint64_t changed = (a[w] & m->offered[w]) ^ m->chosen[w];
        a[w] ^= changed;
        b[w] ^= changed;
        SC_EACH_BIT(bit, m->rows == m->columns ? changed : 0) {
            uint64_t *mirror = row_of(m, 64 * w + (int64_t)bit);
            mirror[u >> 6] ^= sc_bit(u & 63);
            mirror[v >> 6] ^= sc_bit(v & 63);
        }
    }
    return true;
}

SC_INLINE void run_rounds(const sc_curveball *m, int64_t rounds) {
    sc_state *state = m->state;
    sc_rng rng = state->rng;
    const int64_t n = m->rows->n_entries;
    int64_t proposed = 0, accepted = 0, work = 0;
    for (int64_t round = 0; round < rounds && !sc_outcome(state->run); round++)
        for (int64_t i = round % 2; i < n && !sc_stopped_after(state->run, &work, m->words);
             i += 2) {
            const int64_t j = sc_trade_partner(&rng, i, n);
            proposed += i != j;
            accepted += i != j && trade(m, &rng, m->by_degree[i], m->by_degree[j]);
        }
    state->rng = rng;
    state->moves[2 * (int64_t)sc_first_atom(state)] += proposed;
    state->moves[2 * (int64_t)sc_first_atom(state) + 1] += accepted;
}

/* The compiler keeps a local copy in registers, and drops the loops if it knows of one word. */
SC_COUNTS_BITS static void run_on_copy(sc_curveball m, int64_t rounds) {
    if (m.words > 1) {
        run_rounds(&m, rounds);
        return;
    }
    uint64_t offered, chosen;
    m.words = 1;
    m.offered = &offered;
    m.chosen = &chosen;
    run_rounds(&m, rounds);
}

void sc_run_curveball(sc_curveball *m, int64_t rounds) { run_on_copy(*m, rounds); }

static void read_slots(sc_curveball *m) {
    sc_state *state = m->state;
    const sc_numbering rows = sc_number_vertices(state->run, m->rows, 1);
    const sc_numbering columns = sc_number_vertices(state->run, m->columns, 1);
    const int32_t *slots = sc_place_in(state, sc_first_atom(state), 0, 0).row;
    for (int64_t r = 0; r < m->rows->n_entries && !sc_outcome(state->run); r++)
        m->own_column[r] = sc_number_of(&columns, m->rows->vertices[r]);
    for (int64_t e = 0;
         e < state->part->n_keys && !sc_failed_or_stopped(state->run, e, SC_POLL_LIGHT); e++) {
        const int32_t r = sc_number_of(&rows, slots[2 * e + m->row_position]);
        const int32_t c = sc_number_of(&columns, slots[2 * e + !m->row_position]);
        sc_set_bit(row_of(m, r), c);
        if (m->rows == m->columns) sc_set_bit(row_of(m, c), r);
    }
    free(rows.cells);
    free(columns.cells);
}

sc_curveball sc_open_curveball(sc_state *state) {
    sc_run *run = state->run;
    const sc_pool *ends[] = {sc_pool_of(state->plan, sc_first_atom(state), 0),
                             sc_pool_of(state->plan, sc_first_atom(state), 1)};
    const int32_t position = ends[1]->n_entries < ends[0]->n_entries;
    sc_curveball m = {state, ends[position], ends[!position], position,
                      sc_words(ends[!position]->n_entries)};
    m.bits = sc_zeros(run, m.rows->n_entries * m.words, sizeof *m.bits);
    m.own_column = sc_alloc(run, m.rows->n_entries, sizeof *m.own_column);
    m.by_degree = sc_entries_by_degree(run, &state->rng, m.rows);
    m.offered = sc_alloc(run, m.words, sizeof *m.offered);
    m.chosen = sc_alloc(run, m.words, sizeof *m.chosen);
    m.offered_before = sc_alloc(run, m.words, sizeof *m.offered_before);
    if (!sc_outcome(run)) read_slots(&m);
    return m;
}

void sc_write_curveball(const sc_curveball *m) {
    int32_t *slots = sc_place_in(m->state, sc_first_atom(m->state), 0, 0).row;
    const int32_t *columns = m->columns->vertices, at = m->row_position;
    for (int64_t r = 0;
         r < m->rows->n_entries && !sc_failed_or_stopped(m->state->run, r + 1, SC_POLL_HEAVY);
         r++) {
        const int32_t vertex = m->rows->vertices[r];
        const int64_t least = m->rows == m->columns ? r : 0;
        uint64_t mask = ~UINT64_C(0) << (least & 63);
        for (int64_t w = least >> 6; w < m->words; w++, mask = ~UINT64_C(0))
            SC_EACH_BIT(bit, row_of(m, r)[w] & mask) {
                slots[at] = vertex;
                slots[!at] = columns[64 * w + (int64_t)bit];
                slots += 2;
            }
    }
    m->state->hash_set_current = false;
}

void sc_close_curveball(sc_curveball *m) {
    free(m->bits);
    free(m->own_column);
    free(m->by_degree);
    free(m->offered);
    free(m->chosen);
    free(m->offered_before);
}
