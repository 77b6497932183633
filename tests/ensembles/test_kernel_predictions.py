"""The predictions of kernel models, against closed forms and samples."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq

import subconf as sc
from subconf.ensembles.predictions import choice


def test_a_product_kernel_has_its_closed_forms():
    # A vertex with the feature x has a Poisson degree with the mean 3x.
    x = np.linspace(0, 1, 300_000)
    model = sc.Kernel({"edge": lambda a, b: 3 * a * b}, x, bound=3)
    reach = brentq(lambda u: np.mean(2 * x * -np.expm1(-3 * x * u)) - u, 0.1, 1)
    for result, wanted in [
        (model.giant_component(), np.mean(-np.expm1(-3 * x * reach))),
        (model.subgraph_count("path-3"), 1.5 * len(x)),
        (model.subgraph_count("triangle"), 8 / 6),
    ]:
        assert result.method == "formula" and abs(result - wanted) < result.error < 0.05 * wanted
    assert model.degree_distribution()[0] == pytest.approx(-math.expm1(-3) / 3, abs=1e-3)


@pytest.mark.slow
def test_the_formula_agrees_with_samples_for_directed_atoms_and_text_features():
    kernels = {
        "arc": lambda a, b: np.where(a == b, 1.5, 0.2),
        "030T": lambda a, b, c: 0.9 * (a == "x") * (b != c),
    }
    model = sc.Kernel(kernels, np.resize(list("xyyz"), 20_000), {"arc": 1.5, "030T": 0.9})
    for predict in (
        model.giant_component,
        model.transitivity,
        lambda method: model.subgraph_count("021D", method=method),
    ):
        assert predict(method="formula") == pytest.approx(predict(method="samples"), rel=0.03)
    formula, seen = (model.degree_distribution(method=way)[:5] for way in ("formula", "samples"))
    assert np.allclose(formula, seen, rtol=0, atol=0.005)


def test_a_kernel_that_the_cells_cannot_follow_is_sampled_or_refused(monkeypatch):
    # Only every other vertex has edges, so the means over cells lie below the threshold.
    def alternating(a, b):
        return 1.6 * (a % 2) * (b % 2)

    model = sc.Kernel({"edge": alternating}, np.arange(120_000), bound=1.6)
    share = brentq(lambda s: -math.expm1(-1.6 * s) - s, 0.1, 1) / 2
    assert model.giant_component(method="formula") == 0
    assert model.giant_component() == pytest.approx(share, rel=0.03)
    monkeypatch.setattr(choice, "AFFORDABLE", 10**6)
    with pytest.raises(sc.SubconfError, match="cannot be predicted within 10%"):
        sc.Kernel({"edge": alternating}, np.arange(120_000), bound=200).giant_component()
