"""`compare`: a network beside the samples of a null model."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, generator, sample_seeds, whole_number
from subconf.ensembles.base import Model
from subconf.ensembles.constraints.block_labels import vertex_blocks
from subconf.errors import SubconfError
from subconf.models.weighted import Weighted
from subconf.motifs.jobs import MAX_HOURS
from subconf.significance.chains import checked_sweeps
from subconf.significance.columns import require_room
from subconf.significance.cost import sample_seconds, sets_of_samples
from subconf.significance.fitted_tests import own_test
from subconf.significance.null_choice import (
    described_null,
    keeps_strengths,
    least_seconds,
    needs_arcs,
)
from subconf.significance.observed import bare_vertices, is_tournament
from subconf.significance.own_nulls import OwnGraphs, is_matrix, listed_graphs
from subconf.significance.request import Request
from subconf.significance.result import Comparison
from subconf.significance.sampling import Chains, Dressing, Sampling
from subconf.significance.scores import ALTERNATIVES
from subconf.significance.statistic import Statistic
from subconf.significance.subject import Subject, subject_of
from subconf.significance.weights import (
    WeightsAndLoops,
    shuffled_weights_in_words,
    staying_loops_in_words,
)
from subconf.structure.catalogue import AtomLike
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, matrix_as_arcs

if TYPE_CHECKING:
    from concurrent.futures import Executor

__all__ = ["compare"]

SAMPLES = 1000


@shows_progress("Testing motifs")
def compare(
    graph: GraphLike | Configuration,
    null: Any = "auto",
    size: int = 3,
    samples: int | None = None,
    rng: Seed = None,
    executor: Executor | None = None,
    induced: bool = True,
    statistic: Callable[[Any], Any] | Literal["intensity"] | None = None,
    alternative: str = "two-sided",
    *,
    blocks: str | Iterable[Any] | None = None,
    atoms: Iterable[AtomLike] | AtomLike | None = None,
    labels: str | Iterable[Any] | None = None,
    by_layer: bool = False,
    connected: bool = False,
    forbidden: Any = None,
    positions: Any = None,
    ranges: ArrayLike | None = None,
    loops: Literal["stay", "move"] = "stay",
    strengths: bool = False,
    effort: float = 1,
    sweeps: float | None = None,
    max_hours: float = MAX_HOURS,
    threads: int | None = None,
    progress: bool | None = None,
    title: str | None = None,
) -> Comparison:
    """Test a network's motif counts, or any statistic, against the samples of a null model.

    Parameters
    ----------
    graph : Graph, NetworkX or igraph graph, adjacency matrix, or Configuration
        The observed network. A configuration, such as ``graph.hyperedges``, is a hypergraph, whose
        own motifs are tested against samples of hyperedges.
    null : str, model, matrix, callable or sequence of graphs, default "auto"
        What the samples keep of the graph. "auto" keeps the degrees, the mutual pairs of a directed
        graph, the patterns of layers, and the degrees towards each of the motifs' labels. The other
        names are "edges", "degrees", "reciprocal", "patterns", "total", "hyperedges", "inside",
        "by-block", "joint-degrees", "out-degrees", "triads", "distance", "strengths", "ubcm",
        "dbcm", "bicm", "rbcm" and "atoms". Each keeps the sides that a bipartite graph declares.
        A null of your own is a model on the graph's vertices, a matrix with the probability of each
        edge, a function from a ``numpy.random.Generator`` to a graph, or the samples themselves.
    size : int, default 3
        The number of vertices in a motif, as for `count_motifs`.
    samples : int, optional
        How many samples to draw; by default 1,000, or all those of a list.
    rng : int, numpy.random.Generator or None
        A seed gives the same result for any `threads` and any `executor`.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Draws and measures the samples, in place of this machine's threads.
    induced : bool, default True
        Count only the copies whose vertices have no other edge among them.
    statistic : callable or "intensity", optional
        Tested in place of the motifs' counts. "intensity" is that of `motif_intensity`, and is the
        default if strengths are kept. A function takes a `Graph`, or for a hypergraph a
        `Configuration`, and returns a number, a sequence of numbers or a mapping to numbers.
        Without an executor it runs in the calling thread. Unless the null draws them, each sample
        has the graph's loops, and its weights in random order.
    alternative : {"two-sided", "greater", "less"}
        "greater" asks whether the network has more than the null explains.
    blocks : sequence, mapping, Series or str, optional
        Each vertex's block, or the name of the vertex attribute that holds it. A named null then
        also keeps the numbers of edges within and between the blocks.
    atoms : sequence of Atom or str, optional
        The motifs to count, in place of all those of one `size`.
    labels : sequence, mapping, Series or str, optional
        Each vertex's label, or "bipartite" or "loop". Motifs are told apart by their labels.
    by_layer : bool, default False
        Tell motifs apart by their edges' layers or signs.
    connected : bool, default False
        Samples have no more components than the network.
    forbidden : pairs of vertices, or a mask, optional
        The pairs that no sample joins, as for `null_model`.
    positions : array_like, mapping, DataFrame, str or list of str, optional
        Each vertex's coordinates. Samples keep how the chance of an edge falls with its length.
    ranges : sequence of float, optional
        Cut the lengths here, and keep exactly the number of edges in each range instead.
    loops : {"stay", "move"}, default "stay"
        Whether loops stay on their vertices, or move as the other edges do.
    strengths : bool, default False
        Give the null's edges random weights that keep each vertex's strength on average, as
        `Weighted` does. The null "strengths" is "auto" with this option.
    effort : float, default 1
        A factor on how long the pilot run of a null with conditions may last, as for `null_model`.
    sweeps : float, optional
        The length of each sample's Markov chain, in place of the length that a pilot run measures.
        The result has z-scores only if that is known to be enough.
    max_hours : float, default 1
        The test is refused, with its estimated time, if it would take longer than this on one core.
        The estimate leaves out the time of your own functions.
    threads : int, optional
        By default all usable cores.
    progress : bool, optional
        Show a bar on standard error. By default only if that is a terminal.
    title : str, optional
        What the report calls the null. By default its name, or what the model keeps.

    Returns
    -------
    Comparison
        A row for each motif, with its scores and its verdict. ``kept`` says what the null kept.

    References
    ----------
    .. [1] Milo et al., "Network motifs: simple building blocks of complex networks", Science 298
       (2002). It tests motif counts against random networks with the same degrees.
    .. [2] Westfall and Young, "Resampling-Based Multiple Testing", Wiley (1993). The q-values come
       from its step-down method.
    .. [3] Besag and Clifford, "Generalized Monte Carlo significance tests", Biometrika 76 (1989).
       Its method keeps the p-values valid when a chain is slow.

    Examples
    --------
    >>> import subconf as sc
    >>> bowtie = sc.Graph([(0, 1), (0, 2), (1, 2), (0, 3), (0, 4), (3, 4)])
    >>> result = sc.compare(bowtie, "edges", samples=99, rng=1)
    >>> result.kept
    'Every sample keeps the number of edges.'
    >>> result["triangle"].observed, len(result["triangle"].samples)
    (2, 99)
    """
    if not isinstance(alternative, str) or alternative not in ALTERNATIVES:
        raise SubconfError(
            f"alternative must be one of {', '.join(ALTERNATIVES)}, not {alternative!r}"
        )
    samples = None if samples is None else whole_number(samples, "the number of samples", 2)
    if not (isinstance(null, str | Model) or is_matrix(null) or callable(null)):
        null = listed_graphs(null, samples, SAMPLES)
        samples = len(null)
    samples, sweeps = samples or SAMPLES, checked_sweeps(sweeps)
    if keeps_strengths(null, strengths) and statistic is None:
        statistic = "intensity"
    given = matrix_as_arcs(graph, needs_arcs(null))
    subject = subject_of(given, statistic, size, induced, atoms, labels, by_layer)
    subject.require_resources(samples, max_hours, threads)

    graph, random = subject.graph, generator(rng)
    seeds = sample_seeds(samples, random)
    request = Request(
        graph,
        None if blocks is None else vertex_blocks(blocks, graph),
        projected=not subject.hypergraph,
        layers_merged=subject.merges_layers,
        rng=random,
        threads=threads,
        connected=connected,
        forbidden=forbidden,
        positions=positions,
        ranges=ranges,
        loops=loops,
        effort=effort,
        labels=subject.labels_to_keep(isinstance(loops, str) and loops == "move"),
        sweeps=sweeps,
    )
    if seconds := least_seconds(null, request, samples):  # A pilot run may itself take hours.
        subject.require_time(samples, seconds, max_hours)
    described = described_null(null, request, strengths)
    if (model := described.model) is not None:
        if subject.layered and not model.atoms.layered:
            raise SubconfError("the atoms to count have layers, and the null model has none")
        seconds = sample_seconds(model, graph, sweeps)
        subject.require_time(samples, seconds, max_hours, sets_of_samples(model))
    own_loops = model is None or model.atoms.has_loops
    measure, observed = subject.measured(own_loops, threads)
    require_room(samples, len(observed.values))

    # A user's function may not be safe in threads, so without an executor it runs in this one.
    in_caller = isinstance(measure, Statistic) and executor is None
    threads = 1 if callable(null) and executor is None else threads
    dressing = _dressing(subject, null, own_loops)
    sampling = Sampling(
        graph,
        observed,
        measure,
        dressing,
        in_caller,
        threads,
        executor,
        progress,
        sweeps,
        subject.sees_vertices,
    )
    if model is None:
        own = OwnGraphs(null, seeds.start, dressing.vertices, subject.hypergraph, subject.layered)
        values, test = sampling.values_from(own, seeds), None
    else:
        values = sampling.values(model, seeds)
        keys = sampling.columns.keys
        test = own_test(model, values, sampling, random)
        if described.misfit and test is None:
            raise SubconfError(f"the null's weights cannot be trusted: {described.misfit}")
        values = sampling.columns.spread(values, keys)

    chains = sampling.chains
    described = described._replace(
        title=title or described.title,
        kept=described.kept + _carried_in_words(subject, model),
        chains=chains[0] if chains else Chains(),
        test_chains=chains[-1] if chains else Chains(),
        of_tournament=model is not None and is_tournament(graph),
    )
    if isinstance(measure, Statistic):
        return Comparison(measure.names, values, test, None, described, alternative)
    keys = sampling.columns.keys
    motifs = measure.motifs if keys is None else measure.motifs.listing(keys)
    names = [atom.name for atom in motifs.atoms]
    return Comparison(names, values, test, motifs, described, alternative, subject.intensity)


def _dressing(subject: Subject, null: Any, own_loops: bool) -> Dressing:
    """Samples are given only what the measurement can see."""
    graph = subject.graph
    carries = subject.sees_weights or (subject.sees_loops and len(graph.loops) > 0)
    moves_hyperedges = not isinstance(null, str) or null in ("hyperedges", "total")
    return Dressing(
        bare_vertices(graph),
        subject.hypergraph,
        graph.hyperedges is not None and moves_hyperedges,
        WeightsAndLoops(graph, subject.sees_weights, own_loops) if carries else None,
    )


def _carried_in_words(subject: Subject, model: Model | None) -> str:
    """The sentences that say what the samples are given of the network's weights and loops."""
    graph, text = subject.graph, ""
    if model is None or subject.hypergraph:
        return text
    if subject.sees_weights and not isinstance(model, Weighted):
        text += shuffled_weights_in_words(graph)
    if not model.atoms.has_loops:
        text += staying_loops_in_words(graph, subject.sees_loops or subject.by_loops)
    return text
