from contextlib import suppress
from functools import partial
from itertools import product

import networkx as nx
import numpy as np
import pytest

import subconf as sc
from subconf.ensembles.canonical import products

KARATE = nx.karate_club_graph()


def triangles(a):
    return np.trace(a @ a @ a) / 6


def test_the_karate_club():
    model = sc.models.ubcm(KARATE)
    expected = {
        -168.683251363028: model.log_likelihood(KARATE),
        168.683251363028: model.entropy(),
        405.366502726057: model.aic(KARATE),
        409.891217554954: model.aicc(KARATE),
        552.577013513828: model.bic(KARATE),
        52.8493011822502: model.expected_motifs()["triangle"],
        12.7411709473152: model.metric_sd(triangles),
        13.7124074766350: model.triangle_sd(),
        -0.616058069914: model.z_score(triangles, KARATE),
    }
    assert list(expected.values()) == pytest.approx(list(expected), abs=1e-9, rel=0)
    assert model.z_score(triangles, KARATE) == pytest.approx(-0.6160580827583924, abs=1e-7)


@pytest.mark.parametrize(
    "links",
    [
        lambda a: np.sum(a) / 2,
        lambda a: a.sum() / 2,
        lambda a: np.sum(np.triu(a, 1)),
        lambda a: np.tril(a).sum(),
        lambda a: a[np.triu_indices(len(a), 1)].sum(),
        lambda a: np.einsum("ij->", a) / 2,
        lambda a: np.mean(a.sum(axis=0)) * a.shape[0] / 2,
        lambda a: np.dot(np.ones(34), a.dot(np.ones(34))) / 2,
        lambda a: sum(a[i, j] for i in range(34) for j in range(i)),
    ],
)
def test_a_metric_may_read_the_whole_matrix_or_a_triangle(links):
    model = sc.models.ubcm(KARATE)
    assert model.metric_sd(links) == pytest.approx(np.sqrt((model.adjacency_sd() ** 2).sum() / 2))


@pytest.mark.parametrize(
    "metric",
    [
        lambda a: np.trace(np.linalg.matrix_power(a, 3)),
        lambda a: np.diag(a @ a @ a).sum(),
        lambda a: np.mean(a @ a.sum(axis=1) / a.sum(axis=1)),
        lambda a: np.linalg.eigvalsh(a)[-1],
        lambda a: float(np.sum(a * (a @ a))),
        lambda a: np.sum(np.asarray(a) ** 2),
        lambda a: np.linalg.norm(a),
        lambda a: np.sqrt(a).sum(),
        lambda a: np.var(a.sum(axis=0)),
        lambda a: np.linalg.matrix_power(np.eye(7) - a / 9, -2).sum(),
        lambda a: np.trace(np.linalg.matrix_power(a, 0) + a @ a, 1),
        lambda a: np.diag(a @ a, 1).sum() + np.diag(a[:3] @ a).sum(),
        lambda a: np.einsum("ij,jk,ki", a, a, a) + np.einsum("ii", a @ a),
        lambda a: np.sum(np.triu(np.dot(a, a), 1) * np.outer(a[0], a[1])),
        lambda a: np.sum(np.tril(a) @ np.diag(a[0])),
        lambda a: (a.astype(bool) * a)[:4, :4].sum(),
        lambda a: ((3.3 * a).astype(int) * a).sum(),
        lambda a: np.repeat(a, 2, axis=-1)[:3, :5].sum(),
        lambda a: np.transpose(a[:, :, None] * a[0], (-1, 0, 1))[1, :3].sum(),
        lambda a: np.var(a.sum(0), mean=np.ones(1)),
        lambda a: np.average(a.diagonal(1), weights=a[0, 1:]) + a.reshape(1, -1).flatten()[3],
        lambda a: (a[:3, :4] @ a[:4]).diagonal(-1).sum(),
    ],
)
def test_gradients_agree_with_differences(metric):
    model = sc.models.ubcm([3, 3, 2, 2, 2, 1, 1])
    p, variance = model.expected_adjacency(), 0
    for i, j in zip(*np.triu_indices(7, 1), strict=True):
        step = np.zeros((7, 7))
        step[i, j] = step[j, i] = 1e-6
        variance += p[i, j] * (1 - p[i, j]) * ((metric(p + step) - metric(p - step)) / 2e-6) ** 2
    assert model.metric_sd(metric, method="delta") == pytest.approx(variance**0.5, rel=1e-6)


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        (lambda a: a.sum(axis=0), "one finite number"),
        (lambda a: np.sum(a > 0.5123), "far from linear"),
        (lambda a: np.nan * a.sum(), "one finite number"),
        ("triangles", "a function"),
    ],
)
def test_metrics_without_a_gradient_are_refused(metric, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        sc.models.ubcm(KARATE).metric_sd(metric)


@pytest.mark.parametrize(
    "metric",
    [
        lambda a: np.trace(np.linalg.matrix_power(2 * a.T + 1, 3)),
        lambda a: np.diag(np.ones((7, 7)) @ a.copy().dot(a))[1:].sum(),
        lambda a: np.triu(np.outer(a.sum(0), np.exp(a[0])), k=1).sum(),
        lambda a: np.einsum("ij,jk,ki->", a, a, a, optimize=True),
        lambda a: np.linalg.eigvalsh(a)[-1],
        lambda a: np.linalg.solve(np.eye(7) - a / 9, np.ones(7)).max() * np.linalg.det(a + 1),
        lambda a: np.trace(np.linalg.inv(np.eye(7) - a / 9)),
        lambda a: sum(row @ row for row in a[a.sum(0) > 2.2]) + (a @ a).diagonal().mean(),
        lambda a: np.average(a.sum(axis=1), weights=np.arange(7)) * np.std(a.flatten()),
        lambda a: np.clip(a, 0.1, 0.8).reshape(-1).cumsum()[20] + np.concatenate([a, a]).trace(),
    ],
)
def test_matrix_functions_are_traced_whole_and_autograd_is_left_alone(metric):
    from autograd.numpy.numpy_boxes import ArrayBox

    model, calls = sc.models.ubcm([4, 3.5, 3, 2.5, 2, 1.7, 1.3]), []
    differenced = model.metric_sd(lambda a: metric(np.asarray(a, float)), method="delta")
    traced = model.metric_sd(lambda a: calls.append(a) or metric(a), method="delta")
    assert traced == pytest.approx(differenced, rel=1e-6)
    assert len(calls) == 6  # The value, the gradient, and four calls that check it.
    assert not hasattr(ArrayBox, "__array_function__")


def test_zero_and_full_degrees():
    expected = np.zeros((6, 6))
    expected[:5, :5] = (1 - np.eye(5)) / 3
    expected[0, 1:5] = expected[1:5, 0] = 1
    model = sc.models.ubcm([4, 2, 2, 2, 2, 0])
    assert model.expected_adjacency() == pytest.approx(expected, abs=1e-10)
    assert model.expected_adjacency()[0].tolist() == [0, 1, 1, 1, 1, 0]
    assert not model.adjacency_sd()[0].any()
    assert np.isnan(model.z_score(lambda a: a[0].sum(), model.sample(0).project()))
    with pytest.raises(sc.SubconfError, match="vertex 0"):
        sc.models.ubcm([5, 1, 1, 1])


def test_hubs_meet_their_degrees():
    row = sc.models.ubcm([7, 3, 2, 2, 2, 2, 2, 2, 1, 1]).expected_adjacency()[0]
    assert row[[1, 2, 9]] == pytest.approx([0.919368, 0.822688, 0.572252], abs=1e-6)
    degrees = [8, 6, 2, 2, 2, 2, 2, 2, 2, 1, 1]
    assert sc.models.ubcm(degrees).expected_adjacency().sum(axis=1) == pytest.approx(degrees)


def test_isolated_vertices_stay():
    graphs = [c.project() for c in sc.models.ubcm([1, 1, 1, 1, 0]).samples(2700, rng=0)]
    assert {graph.n_vertices for graph in graphs} == {5}
    assert sum(graph.degrees()[0] == 0 for graph in graphs) == pytest.approx(800, abs=95)


@pytest.mark.parametrize("degrees", [[2, 1.5, 1.5, 1.5, 0.5], [[1.5, 0.5], [1, 1.2], [0.5, 1.3]]])
@pytest.mark.parametrize("induced", [True, False])
def test_expected_motifs_equal_the_mean_over_all_graphs(degrees, induced):
    directed, n = np.ndim(degrees) == 2, len(degrees)
    model = (sc.models.dbcm if directed else sc.models.ubcm)(degrees)
    pairs = np.array(
        [(u, v) for u, v in product(range(n), repeat=2) if u < v or (directed and u != v)]
    )
    expected, total = dict.fromkeys(model.expected_motifs(), 0), 0
    for chosen in product([False, True], repeat=len(pairs)):
        graph = sc.Graph(pairs[list(chosen)], n, directed)
        p, counts = np.exp(model.log_probability(graph)), sc.count_motifs(graph, 3, induced=induced)
        expected, total = (
            {name: mean + p * counts[name] for name, mean in expected.items()},
            total + p,
        )
    assert total == pytest.approx(1)
    assert model.expected_motifs(induced) == pytest.approx(expected)


@pytest.mark.slow
def test_motif_moments_of_many_distinct_degrees():
    degrees = 2 * ((np.arange(900) + 0.5) / 900) ** -0.7
    model = sc.models.ubcm(degrees)
    p = model.expected_adjacency()
    variance = (
        triangles(p) - triangles(p * p) + (p * (1 - p) * ((p @ p) ** 2 - p**2 @ p**2)).sum() / 2
    )
    assert model.expected_motifs()["triangle"] == pytest.approx(triangles(p), rel=1e-9)
    assert model.triangle_sd() == pytest.approx(variance**0.5, rel=1e-9)
    model = sc.models.dbcm(degrees, np.random.default_rng(0).permutation(degrees))
    p = model.expected_adjacency()
    assert model.expected_motifs(induced=False)["030C"] == pytest.approx(2 * triangles(p), rel=1e-9)


def test_large_models_need_no_dense_matrix():
    model = sc.models.ubcm(np.full(10**6, 10))
    assert model.expected_motifs()["triangle"] == pytest.approx(1000 / 6, rel=1e-5)
    assert model.triangle_sd() == pytest.approx((1000 / 6) ** 0.5, rel=1e-3)
    for call in (model.expected_adjacency, model.adjacency_sd, lambda: model.metric_sd(np.sum)):
        with pytest.raises(sc.SubconfError, match=r"dense matrix.*GiB"):
            call()


def test_dbcm():
    graph = nx.gnp_random_graph(20, 0.2, seed=1, directed=True)
    model, a = sc.models.dbcm(graph), nx.to_numpy_array(graph)
    p = model.expected_adjacency()
    assert np.r_[p.sum(0), p.sum(1)] == pytest.approx(np.r_[a.sum(0), a.sum(1)], abs=1e-9)
    likelihood = np.log(np.where(a, p, 1 - p)).sum()
    assert model.bic(graph) == pytest.approx(40 * np.log(380) - 2 * likelihood)
    assert model.metric_sd(np.sum) == pytest.approx(np.sqrt((p * (1 - p)).sum()))


def test_a_jump_is_not_taken_for_a_slope():
    def clustering(a, least):
        k = a.sum(axis=0)
        return np.where(k > least, np.diag(a @ a @ a) / np.maximum(k * (k - 1), 1), 0).mean()

    model = sc.models.ubcm(KARATE)
    sd = partial(model.metric_sd, method="delta")
    smooth = sd(lambda a: clustering(np.asarray(a, float), 1.5))
    assert sd(lambda a: clustering(a, 1.5)) == pytest.approx(smooth, rel=1e-6)
    for metric in (lambda a: clustering(a, 1), lambda a: clustering(np.asarray(a, float), 1)):
        with pytest.raises(sc.SubconfError, match="jumps"):
            sd(metric)


def mean_clustering(a):
    k = a.sum(axis=0)
    return np.where(k > 1, np.diag(a @ a @ a) / np.maximum(k * (k - 1), 1e-300), 0).mean()


def assortativity(a):
    return np.corrcoef(a.sum(axis=0)[np.array(np.nonzero(a))])[0, 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "metric",
    [
        mean_clustering,
        assortativity,
        triangles,
        lambda a: (a.astype(bool) * a)[:17, :17].sum(),
        lambda a: np.repeat(a, 2, axis=-1)[:9, :9].sum(),
        lambda a: a.astype(np.float32).sum(),
        lambda a: (a * (a > 0.2)).sum(),
        lambda a: (a > 0).sum(),
        lambda a: np.round(a).sum() + a.sum(),
        lambda a: (a**2).sum(),
        lambda a: a.sum(0).max(),
        lambda a: a.sum(0).var(),
        lambda a: np.abs(a.sum(0) - 4).sum(),
        lambda a: (a.sum() - 156) ** 2,
        lambda a: a.sum() + 200 * (a[0].sum() > 18.5),
        lambda a: np.prod(1 - a, axis=0).sum(),
        lambda a: a[9, 12] * a[12, 14],
        lambda a: np.linalg.eigvalsh(a)[-1],
        lambda a: triangles(a) / ((a @ a).sum() - a.sum()),
    ],
)
def test_a_spread_and_a_score_agree_with_samples_or_are_refused(metric, karate_samples):
    model, values = sc.models.ubcm(KARATE), np.array([metric(a) for a in karate_samples], float)
    with suppress(sc.SubconfError):
        assert model.metric_sd(metric) == pytest.approx(values.std(), rel=0.25)
    with suppress(sc.SubconfError):
        z = model.z_score(metric, KARATE)
        observed = metric(nx.to_numpy_array(KARATE, weight=None))
        assert z == pytest.approx((observed - values.mean()) / values.std(), rel=0.25, abs=0.3)


@pytest.fixture(scope="module")
def karate_samples():
    return [c.project().to_numpy() for c in sc.models.ubcm(KARATE).samples(1500, rng=1, threads=1)]


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        (mean_clustering, "jumps"),
        (lambda a: (a**2).sum(), "far from linear"),
        (lambda a: (a * (a > 0.2)).sum(), "far from linear"),
        (lambda a: np.mean(a @ a.sum(0) / a.sum(0)), "guard each division"),
    ],
)
def test_a_refusal_names_its_cause(metric, cause):
    model = sc.models.ubcm(KARATE)
    for call in (model.metric_sd, partial(model.z_score, graph=KARATE)):
        with pytest.raises(sc.SubconfError, match=cause):
            call(metric)


def test_rare_triangles_get_their_true_spread():
    graph = nx.watts_strogatz_graph(200, 4, 0.3, seed=1)
    model = sc.models.ubcm(graph)
    excess = triangles(nx.to_numpy_array(graph)) - model.expected_motifs()["triangle"]
    assert model.metric_sd(triangles, method="delta") < 0.5 * model.triangle_sd()
    assert model.z_score(triangles, graph) == pytest.approx(excess / model.triangle_sd(), rel=0.1)


def test_a_wrong_gradient_is_refused_where_differences_cost_too_much():
    model = sc.models.ubcm(np.linspace(2, 20, 250))
    with pytest.raises(sc.SubconfError, match="disagrees with a finite difference"):
        model.metric_sd(lambda a: np.repeat(a, 2, axis=-1)[:90, :90].sum())
    sd = model.adjacency_sd()[:90, :90]
    kept = model.metric_sd(lambda a: (a.astype(bool) * a)[:90, :90].sum())
    assert kept == pytest.approx(np.sqrt(2 * (sd**2).sum()))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("directed", [False, True])
def test_a_sound_z_score_takes_few_samples(directed):
    graph, calls = nx.gnp_random_graph(40, 0.4, seed=1, directed=directed), []
    model = (sc.models.dbcm if directed else sc.models.ubcm)(graph)
    model.z_score(lambda a: calls.append(a) or triangles(a), graph)
    assert len(calls) == 39  # With 32 samples.
    assert np.isin(calls[-1], (0, 1)).all() and (calls[-1] != calls[-1].T).any() == directed


def test_a_branch_that_is_left_out_may_be_undefined():
    def closure(a):
        with np.errstate(all="ignore"):
            return np.where(a.sum(0) > 0.5, np.diag(a @ a @ a) / a.sum(0), 0).sum()

    degrees = [3, 3, 2, 2, 2, 1, 1]
    with_loner = sc.models.ubcm([*degrees, 0]).metric_sd(closure, method="delta")
    without = sc.models.ubcm(degrees).metric_sd(closure, method="delta")
    assert with_loner == pytest.approx(without, rel=1e-6)


def test_bicm():
    graph = nx.davis_southern_women_graph()
    model, a = sc.models.bicm(graph), nx.to_numpy_array(graph)
    p = model.expected_adjacency()
    assert p.sum(axis=1) == pytest.approx(a.sum(axis=1), abs=1e-9)
    assert not p[:18, :18].any()
    likelihood = np.log(np.where(a, p, 1 - p)).sum() / 2
    assert model.bic(graph) == pytest.approx(32 * np.log(18 * 14) - 2 * likelihood)
    for same in (
        sc.models.bicm(a.sum(1)[:18], a.sum(1)[18:]),
        sc.models.bicm(nx.Graph(a)),
        sc.models.bicm(nx.to_scipy_sparse_array(graph)),
    ):
        assert same.expected_adjacency() == pytest.approx(p)
    graph.add_edge(*list(graph)[:2])
    assert model.log_likelihood(graph) == -np.inf


def test_bicm_from_a_biadjacency_matrix():
    import pandas as pd
    from scipy import sparse

    graph = nx.davis_southern_women_graph()
    p, frame = sc.models.bicm(graph).expected_adjacency(), nx.to_pandas_adjacency(graph)
    frame = frame.iloc[:18, 18:]
    b = frame.to_numpy()
    for matrix in (b, 3 * b, b > 0, b.tolist(), sparse.coo_array(b), sparse.csr_matrix(b), frame):
        assert sc.models.bicm(matrix).expected_adjacency() == pytest.approx(p)
    assert sc.models.bicm(frame).names.tolist() == list(graph)
    assert sc.models.bicm(pd.DataFrame(b)).names is None
    for square in (b[:14], sparse.csr_array(b[:14])):
        with pytest.raises(sc.SubconfError, match="biadjacency="):
            sc.models.bicm(square)
        p = sc.models.bicm(biadjacency=square).expected_adjacency()[:14, 14:]
        assert p.sum(axis=0) == pytest.approx(b[:14].sum(axis=0))
    with pytest.raises(sc.SubconfError, match="finite"):
        sc.models.bicm([[1, np.nan, 0]])


def test_vertices_are_matched_by_name():
    graph = nx.les_miserables_graph()
    model, shuffled = sc.models.ubcm(graph), nx.Graph(sorted(graph.edges))
    assert model.log_likelihood(shuffled) == pytest.approx(-model.entropy())
    assert model.z_score(lambda a: a[10].sum(), shuffled) == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sc.models.ubcm(nx.DiGraph([(0, 1)])), "use dbcm"),
        (lambda: sc.models.ubcm([1, np.nan, 1]), "vertex 1 .*NaN"),
        (lambda: sc.models.ubcm([1, 1, -1]), "vertex 2 .*negative"),
        (lambda: sc.models.dbcm(KARATE), "use ubcm"),
        (lambda: sc.models.dbcm([1, 1]), r"\(N, 2\)"),
        (lambda: sc.models.bicm(KARATE), "bipartite"),
        (lambda: sc.models.bicm([1, 1], [1]), "sum to 2"),
        (lambda: sc.models.ubcm(KARATE).aic(nx.path_graph(3)), "3 vertices"),
        (lambda: sc.models.ubcm(KARATE).aic(KARATE.to_directed()), "directed"),
        (lambda: sc.models.ubcm([1, 1]).aicc(nx.path_graph(2)), "observations"),
        (lambda: sc.Canonical({"triangle": [1] * 34}).log_probability(KARATE), "ambiguous"),
        (lambda: sc.Canonical({"triangle": [1] * 34}).metric_sd(np.sum), "independent edges"),
        (lambda: sc.models.ubcm(KARATE).metric_sd(np.sum, method="exact"), "'auto' or 'delta'"),
        (lambda: sc.Canonical({"mutual": [1] * 34}).expected_motifs(), "independent edges"),
    ],
)
def test_what_cannot_be_computed_is_refused(call, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        call()


def test_a_gradient_that_autograd_gets_wrong_is_not_used():
    model, mask = sc.models.ubcm([3, 3, 2, 2, 1, 1]), np.tri(6, k=-2, dtype=bool)

    def doubled_in_place(a):
        alias = kept = a * mask
        alias *= 2
        return kept.sum()

    sd = np.sqrt((model.adjacency_sd()[mask] ** 2).sum())
    assert model.metric_sd(lambda a: a.sum(where=mask)) == pytest.approx(sd)
    assert model.metric_sd(lambda a: np.sum(a, where=mask)) == pytest.approx(sd)
    assert model.metric_sd(doubled_in_place) == pytest.approx(2 * sd)


def test_classes_that_cannot_fit_are_refused(monkeypatch):
    monkeypatch.setattr("subconf._core.runtime.memory_limit", lambda: 1 << 30)
    with pytest.raises(sc.SubconfError, match="GiB of memory"):
        sc.Canonical(counts={"edge": 10}, n_vertices=10**8).expected_motifs()


def changed_in_place(a):
    a[0] = 2
    a *= 3
    return a @ a


def with_infinity(a):
    with np.errstate(invalid="ignore"):
        return a @ np.diag(np.append(np.inf, np.ones(len(a) - 1)))


@pytest.mark.parametrize(
    "product",
    [
        lambda a: a @ a @ a,
        lambda a: a.T @ a[:, :300],
        lambda a: np.linalg.matrix_power(a, 3),
        lambda a: a @ a.sum(0),
        lambda a: (a > 0) @ a,
        changed_in_place,
        with_infinity,
    ],
)
@pytest.mark.parametrize(
    ("density", "largest", "symmetric"), [(0.005, 5, False), (0.4, 2, True), (0.4, 3000, False)]
)
def test_quick_products_equal_plain_ones(monkeypatch, product, density, largest, symmetric):
    """Single precision would round the products of the numbers up to 3,000."""
    monkeypatch.setattr(products, "_BLOCK", 400 * 150**2)
    random = np.random.default_rng(0)
    matrix = random.integers(1, largest, (400, 400)) * (random.random((400, 400)) < density) * 1.0
    matrix = np.maximum(matrix, matrix.T) if symmetric else matrix
    found = product(matrix.copy().view(products.QuickProducts))
    assert type(found) is np.ndarray
    np.testing.assert_array_equal(found, product(matrix))
