#include "conditioned/forest.h"

#include "base/reserve.h"

/* In place of a parent. An orphan has lost its edge, and has not yet looked for another. */
enum { ROOT = -1, ORPHAN = -2, UNREACHED = -3 };
enum { VERTICES_BETWEEN_CHECKS = 1 << 12, STAGE = 4 };

typedef struct {
    int32_t vertex;
    sc_tree_node node;
} earlier_node;

bool sc_forest_init(sc_run *run, sc_forest *forest, const sc_stub_graph *graph) {
    const int32_t n = graph->n_vertices;
    *forest = (sc_forest){.run = run, .graph = graph};
    forest->nodes = sc_alloc(run, n, sizeof *forest->nodes);
    forest->queue = sc_alloc(run, n, sizeof *forest->queue);
    forest->queued = sc_zeros(run, n, sizeof *forest->queued);
    if (sc_outcome(run)) return false;
    for (int32_t v = 0; v < n; v++)
        if (sc_fixed_degree(graph, v) > sc_fixed_degree(graph, forest->main_root))
            forest->main_root = v;
    sc_forest_build(forest);
    return !sc_outcome(run);
}

void sc_forest_free(sc_forest *forest) {
    free(forest->nodes);
    free(forest->queue);
    free(forest->queued);
    free(forest->earlier_nodes.items);
}

/* Fetches, in three stages, what the coming vertices of a queue will read. */
SC_INLINE void fetch_ahead(const sc_forest *forest, const int32_t *queue, int32_t size) {
    const sc_stub_graph *graph = forest->graph;
    if (size <= 3 * STAGE) return;
    SC_PREFETCH(graph->first + queue[3 * STAGE]);
    SC_PREFETCH(graph->neighbour + graph->first[queue[2 * STAGE]]);
    const int32_t *list = graph->neighbour + graph->first[queue[STAGE]];
    for (int i = 0; i < SC_SCAN / 2; i++) SC_PREFETCH_WRITE(forest->nodes + list[i]);
}

/* Spans the component of `root` breadth first, with the height of each vertex as its level. */
static void grow_tree(sc_forest *forest, int32_t root) {
    sc_tree_node *nodes = forest->nodes;
    int32_t *queue = forest->queue, size = 1;
    queue[0] = root;
    nodes[root].parent = ROOT;
    for (int32_t i = 0; i < size; i++) {
        if (sc_stopped_every(forest->run, i + 1, VERTICES_BETWEEN_CHECKS)) return;
        fetch_ahead(forest, queue + i, size - i);
        const int32_t v = queue[i];
        SC_EACH_STUB(s, forest->graph, v) {
            const int32_t w = forest->graph->neighbour[s];
            if (nodes[w].parent != UNREACHED) continue;
            nodes[w].parent = v;
            queue[size++] = w;
        }
    }
    while (--size) {
        const sc_tree_node child = nodes[queue[size]];
        nodes[child.parent].level = SC_MAX(nodes[child.parent].level, child.level + 1);
    }
    forest->outline.n_trees++;
}

void sc_forest_build(sc_forest *forest) {
    sc_tree_node *nodes = forest->nodes;
    forest->outline = (sc_forest_outline){0, -1};
    forest->walked = 0;
    for (int32_t v = 0; v < forest->graph->n_vertices; v++) nodes[v] = (sc_tree_node){UNREACHED, 0};
    grow_tree(forest, forest->main_root);
    nodes[forest->main_root].level = INT32_MAX;
    for (int32_t v = 0; v < forest->graph->n_vertices; v++) {
        if (nodes[v].parent != UNREACHED) continue;
        if (sc_outcome(forest->run)) return;
        grow_tree(forest, v);
        forest->outline.ceiling = SC_MAX(forest->outline.ceiling, nodes[v].level);
    }
}

/* The node of v, once its value is noted for sc_forest_undo. */
SC_INLINE sc_tree_node *changed(sc_forest *forest, int32_t v) {
    sc_list *log = &forest->earlier_nodes;
    if (SC_LIKELY(sc_reserve(forest->run, log, log->count + 1, sizeof(earlier_node))))
        ((earlier_node *)log->items)[log->count++] = (earlier_node){v, forest->nodes[v]};
    return &forest->nodes[v];
}

void sc_forest_undo(sc_forest *forest) {
    const earlier_node *log = forest->earlier_nodes.items;
    for (int64_t i = forest->earlier_nodes.count; i--;) forest->nodes[log[i].vertex] = log[i].node;
    forest->outline = forest->earlier_outline;
}

/* The first vertex on the way up from v whose level is at least `level`, or else the top. */
SC_INLINE int32_t climb(sc_forest *forest, int32_t v, int32_t level) {
    const sc_tree_node *nodes = forest->nodes;
    for (; nodes[v].level < level && nodes[v].parent >= 0; forest->walked++) v = nodes[v].parent;
    return v;
}

SC_INLINE bool is_below(sc_forest *forest, int32_t v, int32_t top) {
    return climb(forest, v, forest->nodes[top].level) == top;
}

static int32_t root_of(sc_forest *forest, int32_t v) {
    v = climb(forest, v, forest->outline.ceiling + 1);
    return forest->nodes[v].level > forest->outline.ceiling ? forest->main_root : v;
}

/* Hangs the tree of v from `parent`, which is in another tree. The path from v to its old top is
 * turned round, and the levels are raised along it and beyond it as far as they must be. */
static void hang(sc_forest *forest, int32_t v, int32_t parent) {
    sc_tree_node *nodes = forest->nodes;
    while (v >= 0) {
        const int32_t above = nodes[v].parent;
        changed(forest, v)->parent = parent;
        parent = v;
        v = above;
    }
    for (v = parent; nodes[v].parent >= 0; v = nodes[v].parent, forest->walked++) {
        if (nodes[nodes[v].parent].level > nodes[v].level) return;
        changed(forest, nodes[v].parent)->level = nodes[v].level + 1;
    }
    if (nodes[v].parent == ROOT)
        forest->outline.ceiling = SC_MAX(forest->outline.ceiling, nodes[v].level);
}

/* Hangs an orphan's tree from any edge that leads out of it. Returns false if there is none. */
static bool search(sc_forest *forest, int32_t orphan) {
    int32_t *queue = forest->queue, size = 1;
    bool found = false;
    queue[0] = orphan;
    forest->queued[orphan] = true;
    for (int32_t i = 0; i < size && !found; i++) {
        if (sc_stopped_every(forest->run, i + 1, VERTICES_BETWEEN_CHECKS)) break;
        const int32_t v = queue[i];
        SC_EACH_STUB(s, forest->graph, v) {
            const int32_t w = forest->graph->neighbour[s];
            if (forest->queued[w]) continue;
            if (forest->nodes[w].parent == v) {
                forest->queued[w] = true;
                queue[size++] = w;
            } else if (!is_below(forest, w, orphan)) {
                hang(forest, v, w);
                found = true;
                break;
            }
        }
    }
    while (size--) forest->queued[queue[size]] = false;
    return found;
}

static void rejoin(sc_forest *forest, int32_t orphan, const sc_link *come, int n) {
    for (int i = 0; i < n; i++) {
        if (come[i].u != orphan && come[i].v != orphan) continue;
        const int32_t other = come[i].u ^ come[i].v ^ orphan;
        if (is_below(forest, other, orphan)) continue;
        hang(forest, orphan, other);
        return;
    }
    if (search(forest, orphan)) return;
    forest->nodes[orphan].parent = ROOT;
    forest->outline.n_trees++;
    forest->outline.ceiling = SC_MAX(forest->outline.ceiling, forest->nodes[orphan].level);
}

static void join_if_apart(sc_forest *forest, sc_link link) {
    const int32_t root = root_of(forest, link.u);
    if (root == root_of(forest, link.v)) return;
    if (root == forest->main_root)
        hang(forest, link.v, link.u);
    else
        hang(forest, link.u, link.v);
    if (--forest->outline.n_trees == 1) forest->outline.ceiling = -1;
}

void sc_forest_update(sc_forest *forest, const sc_link *gone, const sc_link *come, int n) {
    forest->earlier_nodes.count = 0;
    forest->earlier_outline = forest->outline;
    if (forest->outline.n_trees > 1) join_if_apart(forest, come[0]);
    int32_t orphans[2], n_orphans = 0;
    for (int i = 0; i < n; i++) {
        const int32_t u = gone[i].u, v = gone[i].v;
        const bool u_is_child = forest->nodes[u].parent == v;
        if (!u_is_child && forest->nodes[v].parent != u) continue;
        orphans[n_orphans] = u_is_child ? u : v;
        changed(forest, orphans[n_orphans++])->parent = ORPHAN;
    }
    for (int i = 0; i < n_orphans; i++) rejoin(forest, orphans[i], come, n);
}
