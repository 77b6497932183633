/* Every threshold and rate that steers the microcanonical sampler.
 *
 * The first group can change the distribution of a sample, so a change there needs the tests of
 * uniformity (tests/ensembles/test_uniformity.py and test_mixing.py, and bench/uniformity.py).
 * The second group changes only time and memory, though some of it changes which sample a seed
 * gives. tests/ensembles/test_strategy.py shows which kinds of model a change sends another way.
 *
 * Each comment ends with the unit and the basis of the value. "Judgement" means that no test or
 * benchmark tells the value from others of the same order. Where something notices the removal of
 * the mechanism, that is said too; times are CPU times on one thread. The terms are defined in
 * these headers:
 * - plan.h: key, defect, part and segment; state.h: place; bias_estimate.h: bias.
 * - schedule.h: log reduction and step; pilot/watch.h: feature, group and memory.
 * - mixing/edge_store.h: round and sweep, and the hash set, bit matrix and pool matrix.
 * - start/stub_matching.h: exact matching; start/find_defects.h: scattering; start/repair.h: the
 *   local search. */
#ifndef SC_MICROCANONICAL_TUNING_H
#define SC_MICROCANONICAL_TUNING_H

/* ==== 1. Values that can change the distribution of a sample ================================== */

/* ---- The bias that may remain */

/* The largest estimated shift of any statistic that a sample may keep. It takes 2,500 samples for
 * such a shift to reach one standard error. (Standard deviations; promised by docs/sampling.md.) */
#define SC_TOLERANCE 0.02

/* The bias estimate is a series for large sparse parts, and is not trusted in a part up to this
 * size. (Stubs; judgement.) */
#define SC_TINY_PART 4096

/* The least mixing of a tiny or crowded part, and of any part for which the caller asks for a
 * chain. (Log reduction; judgement.) */
#define SC_MIN_LOG_REDUCTION 6.0

/* The share of the estimated bias that is taken to remain after one scattering of the defects and
 * a local search. (Ratio; block models with a tenth to a fifth of their inner pairs joined measured
 * a third.) */
#define SC_BIAS_LEFT_BY_SEARCH 0.5

/* The coefficients of the squared bias that comes from refusing a vertex twice in a copy: for
 * atoms of three or more vertices, and for pairs. (Pure numbers; judgement.) */
#define SC_CROWDING_PER_CUBED_ORDER 0.0625
#define SC_CROWDING_OF_PAIRS 4

/* ---- Exact matching. The more of it is tried, the fewer samples rest on the bias estimate. */

/* Work that is too little for a user to notice. The parts share it in proportion to their stubs,
 * and spend it on exact matching and on pilot runs. (Stubs placed, or proposals; judgement.) */
#define SC_SPARE_STEPS 4e4

/* A simple graph gets only this share of the spare steps, because swaps mix it reliably and cost
 * less. (Ratio; judgement.) */
#define SC_SIMPLE_GRAPH_SPARE_SHARE 0.1

/* Exact matching is also tried if it is expected to cost at most this much, in an ordinary part and
 * in a tiny one. (Stubs placed for each stub of the part; judgement.) */
#define SC_EXACT_COST 2
#define SC_TINY_EXACT_COST 16

/* Once exact matching is tried, it may go on for this multiple of the cost that was acceptable. If
 * the expected cost is right, it then fails with a probability below e^-8. (Ratio; judgement.) */
#define SC_EXACT_OVERRUN 8

/* The expected cost is so rough in a part up to this size that exact matching is tried anyway,
 * unless the part is a simple graph. (Stubs; judgement.) */
#define SC_ALWAYS_TRY_EXACT 64

/* A large part is not matched again if a matching had this many places to move, because it shows
 * that the expected cost was far too low. (Places; judgement.) */
#define SC_HOPELESS_DEFECTS 64

/* ---- The start of a chain */

/* How often the remaining defects are scattered before a slower method takes over. Where scattering
 * is chosen, each round leaves a small fraction of them. (Rounds; judgement.) */
#define SC_SCATTER_ROUNDS 12

/* From this density on, a simple graph is built by Havel-Hakimi and mixed by Curveball trades,
 * because a matching has too many defects. (Share of the adjacency matrix; judgement.) */
#define SC_DENSE 0.1

/* Among more pools than this, one is nearly always too tight to repair, so a given start is
 * preferred if it needs no longer a chain. (Pools; judgement.) */
#define SC_MANY_POOLS 64

/* The local search stops after this much work without progress. It stops early if there is another
 * start to fall back on, and late if the alternative is an error.
 * (Keys looked at: a base, and an amount for each stub; judgement.) */
#define SC_SHORT_PATIENCE 1000
#define SC_SHORT_PATIENCE_PER_STUB 0.125
#define SC_LONG_PATIENCE 4000000
#define SC_LONG_PATIENCE_PER_STUB 8

/* In that work, scanning this many vertices of a copy counts as one key. (Vertices; judgement.) */
#define SC_VERTICES_PER_KEY_OF_WORK 4

/* The search counts as progress a fall in the defects by more than one in this many, so that a slow
 * drift cannot keep it going. (Defects; judgement.) */
#define SC_PROGRESS_DIVISOR 64

/* The search accepts an added defect with probability 1 / (this value + the pool's stubs). The
 * constant keeps such moves rare in the smallest pools. (Tries; judgement.) */
#define SC_UPHILL_ODDS 8

/* Half of the search's moves take a random position of the defective copy. Above this order only
 * one in 16 does, because most positions of a large copy are not involved. (Vertices; without
 * the limit, disjoint cliques of 12 took 21% longer.) */
#define SC_SEARCH_SMALL_ORDER 4

/* After this much work the search counts as stalled, and draws half of its partners by first
 * choosing a segment uniformly, which favours rare atoms. (Keys looked at for each stub;
 * judgement.) */
#define SC_STALLED_WORK 8

/* The search lists all defective places afresh this many times while it looks at as many keys as
 * the part has stubs. (Times; judgement.) */
#define SC_RELISTINGS 4

/* The search removes duplicates from its list of places when the list grows past this length.
 * (Places for each defect; judgement.) */
#define SC_SUSPECTS_PER_DEFECT 4

/* A given start has its equal-degree vertices permuted only up to this size, because that needs
 * sorting and a larger part is seldom tight throughout. (Stubs; judgement.) */
#define SC_MAX_PERMUTED_STUBS (1 << 17)

/* ---- The formula for the length of a chain */

/* The formula is used only if, by the estimate of bias_estimate.h, even the most crowded stub has
 * at least this share of its swaps accepted. (Share of proposals; bench/random_models.py finds no
 * bias above it.) */
#define SC_SAFE_ACCEPTANCE 0.3

/* A rough chance of acceptance below the first value is worked out better. The work on that is
 * limited, and a degree is matched to the last value. (Share of proposals; entries of pools, as a
 * base and for each stub; relative error; judgement.) */
#define SC_REFINED_ACCEPTANCE 0.8
#define SC_REFINED_ENTRIES (1 << 16)
#define SC_REFINED_ENTRIES_PER_STUB 12
#define SC_NEIGHBOURS_PRECISION 0.02

/* What a round of swaps achieves if every swap is accepted. A round proposes one swap for every two
 * stubs, each swap changes two copies, and so an edge survives it with probability e^-2.
 * (Log reduction; that argument.) */
#define SC_REDUCTION_PER_ROUND 2.0

/* Two vertices cease to be neighbours when either moves, but a vertex changes its orbit only when
 * it moves itself. A pool of several orbits is taken to mix at this relative speed.
 * (Ratio; judgement, between the bounds of one half and one.) */
#define SC_SEVERAL_ORBITS_SPEED 0.625

/* ---- The pilot run */

/* Any fixed number would do. */
#define SC_PILOT_SEED UINT64_C(0x70696c6f74)

/* A step is lengthened if some group's memory is surely above the first value, and likely above the
 * second. No step is credited with less than the first. (Autocorrelations; judgement.) */
#define SC_AIMED_MEMORY 0.1
#define SC_MOST_MEMORY 0.45

/* What may outlast two steps without being looked into. (Autocorrelation; judgement.) */
#define SC_NEGLIGIBLE_MEMORY 0.01

/* The standard error to which a memory is measured where that is possible, and the most that is
 * planned with where it is not. (Autocorrelations; judgement.) */
#define SC_PRECISION 0.1
#define SC_MOST_PLANNED_MEMORY 0.55

/* "Surely" allows for the noise of the highest of all groups, and at least for this much.
 * (Standard errors; judgement.) */
#define SC_MIN_ALLOWANCE 2.5

/* A measurement that is undecided goes on for up to this many steps, or up to the second number if
 * they are spare work. (Steps; the first shows a memory of 0.7 in a single count of a hub, such as
 * its degree inside its block.) */
#define SC_PILOT_STEPS 32
#define SC_MOST_PILOT_STEPS 128

/* A group is not waited for if its allowance would still be above this in the end, since hardly any
 * memory could then be shown. (Autocorrelation; judgement.) */
#define SC_MOST_DETECTABLE_ERROR 0.7

/* A memory near 1 says little about how much is missing, so one lengthening is at most by this
 * factor. (Ratio; judgement.) */
#define SC_MOST_LENGTHENING 6

/* Vertices of one class are watched until they have this many stubs, and of a vertex's partners in
 * a copy about so many are watched. (Stubs, and vertices; judgement.) */
#define SC_WATCHED_STUBS 64
#define SC_WATCHED_PARTNERS 6

/* In a larger part, the hubs are watched, and a random share of the rest that has about this many
 * stubs. (Stubs; stated in docs/sampling.md.) */
#define SC_FULLY_WATCHED_PART 262144.0

/* Slow vertices are put in focus if they have at most this share of their pool's stubs. (Ratio;
 * judgement.) */
#define SC_FOCUS_SHARE 0.25

/* Swaps are joined by the other moves if an atom has fewer of them accepted than this share, or if
 * a step with more than so many sweeps is still too short. (Share of proposals, and sweeps;
 * judgement.) */
#define SC_LOW_ACCEPTANCE 0.3
#define SC_SLOW_SWEEPS 8

/* The pilot run of Curveball begins with steps of this length, and gives way to swaps at the
 * second. (Rounds, and sweeps; judgement.) */
#define SC_FIRST_CURVEBALL_ROUNDS 8
#define SC_MOST_CURVEBALL_SWEEPS 2000

/* A pilot run gives up once a step is still too short although it has so many sweeps for the
 * slowest group, or else both so many proposals and so many sweeps of the whole part.
 * (Sweeps, proposals and sweeps; stated in docs/sampling.md.) */
#define SC_MOST_SWEEPS 4000
#define SC_STEP_PROPOSALS 1e7
#define SC_STEP_SWEEPS 50.0

/* It also gives up if something is still slow after both so many proposals and so many sweeps in
 * all. (Proposals, and sweeps; stated in docs/sampling.md.) */
#define SC_PILOT_PROPOSALS 3e7
#define SC_PILOT_SWEEPS 3000.0

/* ---- Hubs */

/* A hub has a degree above this multiple of the square root of its pool's stubs. Two other vertices
 * then expect fewer than 0.09 edges between them. (Ratio; judgement.) */
#define SC_HUB_FACTOR 0.3

/* The hubs alone are put in focus only if they hold less than this share of the stubs, and if that
 * saves the other stubs this log reduction. (Share of stubs, and log reduction; judgement.) */
#define SC_MAX_HUB_SHARE 0.5
#define SC_HUB_SAVING 3

/* When the hubs are drawn first, the repair of the rest may use this share of the squared
 * tolerance. (Ratio; judgement.) */
#define SC_REST_BIAS_SHARE 0.5

/* No step of that chain is credited with less memory than this. (Autocorrelation; the sum of
 * d(u) d(v) with exponent 2.5 measured 0.15.) */
#define SC_HUB_MEMORY 0.2

/* The hubs are drawn first only if they leave this share of the other vertices' stubs in the bags,
 * or the second share if the formula would do instead, and if flipping all pairs of them is cheap.
 * (Two ratios, and pairs for each stub; below the second, swaps were faster on facebook's degrees.)
 */
#define SC_MIN_BAG_SHARE 0.3
#define SC_QUICK_BAG_SHARE 0.6
#define SC_HUB_PAIRS_PER_STUB 32

/* A smaller bag is too small for McKay's formula. (Stubs; judgement.) */
#define SC_MIN_BAG 400

/* The start of that chain flips each pair of hubs this often, and gives up on filling the rows
 * after so many draws. (Times, and draws for each stub; judgement.) */
#define SC_HUB_START_PASSES 2
#define SC_HUB_START_DRAWS 16

/* ---- The moves */

/* The pools of a part take turns of this length. Longer turns make better use of the cache, but
 * pools that constrain each other must alternate. (Rounds; judgement.) */
#define SC_ROUNDS_PER_TURN 6

/* If the caller gives the sweeps, the different moves alternate after this many rounds. More sweeps
 * than the limit could never be finished. (Rounds, and sweeps; judgement.) */
#define SC_GIVEN_STEP_ROUNDS 16
#define SC_MOST_GIVEN_SWEEPS 1e15

/* An atom's position is rare in a pool if it has at most this share of the stubs. (Ratio;
 * judgement.) */
#define SC_RARE_SHARE 0.125

/* The most cycles that a trade tries, and the most offers in one. (Cycles, and offers; judgement.)
 */
#define SC_TRADE_CYCLES 6
#define SC_LONGEST_TRADE_CYCLE 8

/* A linked trade looks at all places of its two vertices. A pool gets as many of them as swaps if
 * its vertices have at most so many places, and else fewer in proportion. (Places; judgement.) */
#define SC_PLACES_PER_SWAP 8.0

/* One attempted reversal in this many is skipped, or a lone 3-cycle would only alternate.
 * (Attempts, a power of two; any value from 2 up keeps the uniform distribution.) */
#define SC_REVERSALS_PER_SKIP 8

/* Excursions run on groups of pools up to this size. In larger ones they seldom come back to a
 * valid configuration by another way. (Stubs; judgement. At 0,
 * test_excursions_mix_what_swaps_cannot fails.) */
#define SC_MAX_EXCURSION_STUBS 128

/* The weight of a defect is tuned so that an excursion has this mean length. An excursion that
 * reaches the limit is undone. (Proposals; judgement.) */
#define SC_MEAN_EXCURSION 8
#define SC_LONGEST_EXCURSION 2048

/* How fast the tuning changes that weight, the most that it may become, and the least work on it.
 * (Relative change for each proposal, probability, and proposals for each stub; judgement.) */
#define SC_DEFECT_WEIGHT_GAIN 0.002
#define SC_MAX_DEFECT_WEIGHT 0.5
#define SC_MIN_TUNING_STEPS 8

/* Annealing, for the entropy, stays this long at each weight of a defect. (Proposals for each stub;
 * judgement.) */
#define SC_SWEEPS_PER_STAGE 2

/* ---- Limits on memory that also change how a chain runs, or how long */

/* A pool matrix must fit the cache, and clearing it must cost little beside the swaps.
 * (Cells of one bit, and cells for each stub; judgement.) */
#define SC_POOL_MATRIX_CELLS (1 << 26)
#define SC_POOL_MATRIX_CELLS_PER_STUB (1 << 12)

/* A method that needs an array over all vertices is used only if the array is at most this much
 * larger than the part. (Vertices for each stub; judgement.) */
#define SC_VERTICES_PER_STUB 64

/* ==== 2. Values that change only speed, memory, or when the sampler gives up ================== */

/* ---- Giving up */

/* Method "exact" may expect to place this many stubs. (Stubs; stated in docs/sampling.md.) */
#define SC_EXACT_LIMIT 1e9

/* Within that limit it goes on for this multiple of the expected cost, kept between the two bounds.
 * Past the limit it makes a brief try, in case the expected cost is wrong.
 * (Ratio, and three numbers of stubs placed; judgement.) */
#define SC_ASKED_EXACT_OVERRUN 40
#define SC_MIN_ASKED_EXACT_BUDGET 2e8
#define SC_MAX_ASKED_EXACT_BUDGET 4e9
#define SC_BRIEF_EXACT_BUDGET 1e6

/* If a pilot run cannot show mixing, exact matching gets this last try. (Stubs; judgement.) */
#define SC_LAST_EXACT_BUDGET 2e7

/* Drawing distinct free copies gives up after this many misses in a row for each copy drawn so far.
 * If a copy is left, that happens with probability e^-64. (Draws; that bound.) */
#define SC_MISSES_PER_COPY 64

/* Drawing one free copy gives up after this many tries that held a vertex twice. (Tries;
 * judgement.) */
#define SC_MAX_FREE_COPY_TRIES (1 << 20)

/* ---- Threads and Ctrl-C */

/* A part with at most this many stubs and keys is drawn by one thread, beside other such parts.
 * (Stubs or keys; judgement.) */
#define SC_SMALL_PART (1 << 16)

/* The size of one task of a parallel loop, which must outweigh starting a thread. (Stubs;
 * judgement.) */
#define SC_TASK_STUBS (1 << 17)

/* With this many atoms for each task, tasks take whole atoms and not a share of each. (Atoms;
 * judgement.) */
#define SC_ATOMS_PER_TASK 16

/* How often a loop looks for Ctrl-C, if its steps take nanoseconds and if they may take much
 * longer. (Steps; bench/everything.py measures the delay.) */
#define SC_POLL_LIGHT (1 << 16)
#define SC_POLL_HEAVY 64

/* ---- Memory and the cache */

/* Proposals are decided in batches, and keys are looked up this far ahead, so that waits for memory
 * overlap. Keys are computed in blocks, which the compiler vectorises. (Proposals, and keys;
 * judgement.) */
#define SC_BATCH 32
#define SC_LOOK_AHEAD 16
#define SC_KEY_BLOCK 256

/* A swap's keys are fetched ahead only if the hash set is too large for the cache, and if they
 * are cheap to compute twice. (Buckets of 64 bytes, keys at a place, and vertices; judgement.
 * Always fetching ahead made small models 25% to 40% slower.) */
#define SC_CACHED_BUCKETS (1 << 12)
#define SC_PREFETCHED_KEYS 4
#define SC_PREFETCHED_ORDER 8

/* A pool with more segments than this has its places listed, which saves a search for each
 * partner, provided that the list fits the cache. (Segments, and stubs; judgement. Never listing
 * made covers by cliques 5% to 11% slower.) */
#define SC_SEARCHED_SEGMENTS 4
#define SC_LISTED_STUBS (1 << 15)

/* The stubs and the cells of a pool matrix are fetched ahead only if there are more than these,
 * which fill about half a megabyte. (Stubs, and cells of one bit; fetching ahead made wiki-Vote's
 * degrees twice as fast.) */
#define SC_CACHED_STUBS (1 << 15)
#define SC_CACHED_CELLS (1 << 22)

/* A bit matrix has 32-bit cell numbers, and may take 512 bytes for each edge.
 * (Cells of one bit, and cells for each key; judgement.) */
#define SC_BIT_MATRIX_CELLS (1 << 30)
#define SC_BIT_MATRIX_CELLS_PER_KEY 4096.0

/* From this many atoms on, each has its own range of the hash set, which then stays in the cache
 * while one of its pools is mixed. (Atoms; judgement. Without ranges, 400,000 triangles in 300
 * blocks took 6% longer.) */
#define SC_MANY_ATOMS 64

/* Free copies are all drawn at once if there are this many for each expected repeat. (Copies;
 * judgement.) */
#define SC_COPIES_PER_REPEAT 100.0

/* The mean size of a band of free pairs, whose hash table must fit the fastest cache. (Copies, and
 * far below 65,535; judgement.) */
#define SC_BAND_COPIES 2048

/* After a scattering, a bit set marks the keys of the changed copies, so that the search for
 * defects can skip most others. With the first value as its size, it lets about one other key in
 * that many through. It is never given more bits for each key of the part than the second value.
 * (Bits for each key; judgement.) */
#define SC_FILTER_BITS_PER_CHANGED_KEY 256
#define SC_FILTER_BITS_PER_KEY 4

/* While a free copy up to this order is drawn, each vertex is compared with the earlier ones. A
 * larger one is first tried through a hash table. (Vertices; without that, cliques of 1,000 take
 * four times as long.) */
#define SC_COMPARED_FREE_ORDER 64

/* Emptying the hash set between two exact matchings costs as much as placing one stub for every so
 * many keys. (Keys; judgement.) */
#define SC_KEYS_CLEARED_PER_STUB 16

/* The bias estimate counts the degrees below this in a histogram, if a pool has several times as
 * many vertices. (Degree, and vertices; judgement. Without it, planning and drawing a sparse
 * sample took up to 9% longer.) */
#define SC_HISTOGRAM_DEGREES 64
#define SC_HISTOGRAM_VERTICES 256

/* The work that the bias estimate may spend on comparing the vertices of pools. Past it, the number
 * of defects is underestimated and exact matching may be tried in vain. With more pools than the
 * last value, those without a common vertex are first told apart.
 * (Vertices compared: a base, and an amount for each stub; pools; judgement.) */
#define SC_OVERLAP_WORK 4096
#define SC_OVERLAP_WORK_PER_STUB 2
#define SC_FEW_POOLS 8

/* What the check for enough memory assumes: for a shuffled stub, for a key while repeats are
 * sought, and for a key in the hash set. (Bytes; the sizes of those structures.) */
#define SC_BYTES_PER_STUB 4.0
#define SC_BYTES_PER_SCANNED_KEY 8.0
#define SC_BYTES_PER_HASHED_KEY 22.0

#endif
