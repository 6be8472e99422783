"""What the figures draw is what the results say."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from support import correlated_points

import cogens
from cogens import figures


def drawn(figure, *arguments, **more):
    ax = Figure().subplots()
    assert figure(*arguments, ax, **more) is ax
    return ax


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def covariance_of(ellipse):
    """Points evenly spaced in angle, at two standard deviations, have twice the covariance."""
    return np.cov(ellipse.get_xydata()[:-1].T, bias=True) / 2


@pytest.fixture(scope="module")
def oldl():
    return cogens.run("oldl", agents=200, set={"data.source": "diag", "models.grid": "plain", "stop.max_epochs": 30})


def test_a_figure_makes_its_own_axes(oldl):
    ax = figures.times(oldl)
    assert ax is pyplot.gca()
    pyplot.close(ax.figure)


def test_the_histograms_area_is_the_share_that_converged(oldl):
    density, edges, _ = drawn(figures.times, oldl).patches[0].get_data()
    censored = oldl.cell()["outcomes"]["censored"]["share"]
    assert 0 < censored < 1
    assert density @ np.diff(edges) == pytest.approx(1 - censored)


def test_curves_run_from_the_priors_to_the_final_means(oldl):
    solid = [line for line in drawn(figures.probabilities, oldl).lines if line.get_linestyle() == "-"]
    for line, name in zip(solid, ["uniform", "full", "diag"], strict=True):
        np.testing.assert_allclose(
            line.get_xydata()[[0, -1]], [[0, 1 / 3], [30, oldl.agents[f"p_{name}"].mean()]], 1e-5
        )


def test_paths_on_the_simplex_end_where_their_agents_did(oldl):
    *_, first, second, _ = drawn(figures.simplex, oldl, agents=[7, 150]).lines
    for line, agent in (first, oldl.agents[7]), (second, oldl.agents[150]):
        end = [agent["p_full"] / 2 + agent["p_diag"], agent["p_full"] * np.sqrt(3) / 2]
        np.testing.assert_allclose(line.get_xydata()[[0, -1]], [[0.5, np.sqrt(3) / 6], end], atol=1e-6)


@pytest.mark.parametrize("unit", [1, 3])
def test_the_best_candidates_ellipse_has_its_covariance(unit):
    """On the `full` source that is candidate 8, which is the truth at a size of 0.8."""
    keys = {"data.unit": unit, "data.mode": "shared", "data.points": 4000, "learning.cutoff": 10 + 2 * np.log(unit)}
    ax = drawn(figures.candidates, cogens.run("oldl", agents=1, set=keys))
    truth = unit**2 * np.array([[1, 0.9], [0.9, 1]])
    assert len(ax.lines) == 65 + 1
    np.testing.assert_allclose(covariance_of(ax.lines[-1]), 0.64 * truth)
    np.testing.assert_allclose(np.cov(ax.collections[0].get_offsets().T), truth, rtol=4 * np.sqrt(2.3 / 4000))


def test_a_users_points_and_their_fit_are_in_their_own_units():
    points = correlated_points()
    ax = drawn(figures.mixture, cogens.run("mixture", agents=2, data=points, set={"models.components": ["full"]}))
    np.testing.assert_allclose(ax.collections[0].get_offsets(), points)
    np.testing.assert_allclose(covariance_of(ax.lines[0]), np.cov(points.T, bias=True), rtol=1e-3)
    ax = drawn(figures.candidates, cogens.run("oldl", agents=1, data=points), columns=(1, 0))
    np.testing.assert_allclose(ax.lines[1].get_xydata()[:-1].mean(axis=0), points.mean(axis=0)[::-1])
    sds = np.sqrt([np.diag(covariance_of(line)) for line in ax.lines[1:37]])
    np.testing.assert_allclose(np.exp(np.log(sds).mean(axis=0)), points.std(axis=0)[::-1])  # the ladders are symmetric


def test_a_sources_points_are_in_the_units_of_its_fit():
    points = drawn(figures.data, cogens.run("mixture", agents=1)).collections[0]
    assert 5.8 < abs(points.get_offsets()).max() < 7  # its clutter is uniform on [-6, 6]²


def test_candidates_from_a_file_are_drawn_as_they_were_written():
    Path("models.csv").write_text(
        "path,kind,mean_1,mean_2,cov_1_1,cov_1_2,cov_2_2,low_1,low_2,high_1,high_2\n"
        "_$a^$,gaussian,50,-3,16,1.7,0.25,,,,\n"
        "=b,uniform,,,,,,45,-4,60,-2\n"
    )
    result = cogens.run("oldl", agents=2, data=correlated_points(), set={"models.file": "models.csv"})
    ax = drawn(figures.candidates, result)
    np.testing.assert_allclose(covariance_of(ax.lines[0]), [[16, 1.7], [1.7, 0.25]])
    np.testing.assert_allclose(ax.lines[1].get_xydata()[[0, 2]], [[45, -4], [60, -2]])
    assert legend_of(ax) == [r"_\$a^\$", "=b", "best reward"]


def test_in_one_dimension_a_mixtures_densities_add_up_to_one():
    values = np.random.default_rng(1).normal([0] * 100 + [9] * 50)
    ax = drawn(figures.mixture, cogens.run("mixture", agents=8, data=values, set={"models.components": ["diag"] * 2}))
    areas = [line.get_ydata().sum() * np.diff(line.get_xdata()[:2])[0] for line in ax.lines]
    np.testing.assert_allclose(areas, [2 / 3, 1 / 3], atol=0.01)


def test_failing_windows_are_marked():
    result = cogens.run("oldl", agents=1500, set={"proof.enabled": True, "stop.max_epochs": 1, "proof.windows": 2})
    assert "fails" in legend_of(drawn(figures.proof_residuals, result))
    assert "fails" not in legend_of(drawn(figures.proof_residuals, cogens.run("proof", agents=1500)))


def test_censored_cells_are_marked_and_never_shown_as_zero():
    sweep = {"learning.cutoff": [3, 10], "stop.max_epochs": [4.5, 20]}
    result = cogens.run("oldl", agents=100, set={"sweep": sweep})
    ax = drawn(figures.heat_map, result, x="learning.cutoff")
    np.testing.assert_array_equal(ax.collections[0].get_array().mask, [[True, False], [True, False]])
    assert {patch.get_xy() for patch in ax.patches if patch.get_hatch()} == {(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5)}
    ax = drawn(figures.sweep_lines, result, x="learning.cutoff", where={"stop.max_epochs": 4.5})
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), [np.nan, 0])
    assert legend_of(ax) == ["over 5% not converged", "none converged"]


def test_lock_in_has_the_theory_and_a_limit_where_none_was_seen():
    keys = {"stop.threshold": 0.999999, "sweep": {"learning.rate": [0.01, 0.1, 0.2]}}
    result = cogens.run("operant", agents=2000, set=keys)
    ax = drawn(figures.lock_in, result)
    (limit,) = (line for line in ax.lines if line.get_marker() == "v")
    np.testing.assert_allclose(limit.get_xydata(), [[0.01, 1 - 0.025 ** (1 / 2000)]])
    np.testing.assert_array_equal(ax.lines[-2].get_ydata(), result.cells["lock_in"])


def test_the_word_hunts_trace_is_divided_by_letter():
    result = cogens.run("artas", agents=1, set={"puzzle.word": "ABBA"})
    trace = result.replay(0)
    assert [text.get_text() for text in drawn(figures.art_trace, trace).texts] == ["A", "B"]
    ax = drawn(figures.selection_trace, trace)
    assert [text.get_text()[0] for text in ax.texts] == ["A", "A", "B", "B"]
    assert ax.lines[-1].get_xdata()[-1] == result.agents["trials"][0]
    assert len(drawn(figures.templates, trace).collections) == 2
    lost = cogens.run("artas", agents=1, set={"art.frozen": True}).replay(0)
    for figure in figures.selection_trace, figures.channel_weights:
        assert drawn(figure, lost).texts[0].get_text() == "This agent did not get so far"


@pytest.mark.parametrize(
    ("figure", "words"),
    [
        (figures.mixture, "no fitted mixture"),
        (figures.proof_windows, "proof.enabled"),
        (figures.heat_map, "to be swept"),
        (figures.lock_in, "learning.rate"),
        (figures.data, "no data points"),
        (figures.candidates, "only oldl"),
        (figures.simplex, "three models"),
    ],
)
def test_a_figure_that_does_not_suit_says_why(figure, words):
    with pytest.raises(cogens.InputError, match=words):
        drawn(figure, cogens.run("operant", agents=5))


def test_the_uniform_models_box_holds_the_points(oldl):
    ax = drawn(figures.candidates, oldl)
    points = ax.collections[0].get_offsets()
    np.testing.assert_allclose(ax.lines[0].get_xydata()[[0, 2]], [points.min(axis=0), points.max(axis=0)])


def test_probabilities_within_a_model_are_those_of_the_agent():
    """With one candidate in a model of its own, the library's curves give the same ratio."""
    Path("models.csv").write_text("path,kind,mean_1,cov_1_1\na/x,gaussian,0,1\na/y,gaussian,0,2\nb/z,gaussian,0,9\n")
    keys = {"models.file": "models.csv", "data.dimensions": 1, "stop.until": "horizon", "stop.max_epochs": 2}
    by_model = cogens.run("oldl", agents=1, set=keys | {"stop.level": 1})
    (agent,) = cogens.run("oldl", agents=1, set=keys).agents
    ends = {line.get_ydata()[-1] for line in drawn(figures.candidate_probabilities, by_model, model="a").lines}
    own = np.array([agent["p_a/x"], agent["p_a/y"]])
    np.testing.assert_allclose(sorted(ends), sorted(own / own.sum()), atol=1e-5)


def test_a_probe_has_a_picture_of_each_pattern():
    result = cogens.run("artas", agents=1, set={"probe.enabled": True, "art.rho": 0.95, "art.d1": 0.2})
    assert len(drawn(figures.templates, result.replay(0)).collections) == result.agents["patterns"][0] > 5
    assert "converged on" not in str(result)


def test_a_sweep_over_components_plots_their_likelihood():
    result = cogens.run("mixture", agents=4, data=correlated_points(), set={"models.max_components": 3})
    ax = drawn(figures.sweep_lines, result)
    likelihoods = [cell["fit"]["log_likelihood"] for cell in result.summary["cells"]]
    np.testing.assert_allclose(ax.lines[0].get_xydata(), np.transpose([[1, 2, 3], likelihoods]))
    assert all(tick.is_integer() for tick in ax.get_xticks())


def test_curves_of_several_cells_have_their_own_colours_and_labels():
    result = cogens.run("operant", agents=50, set={"sweep": {"learning.rate": [0.05, 0.1]}})
    ax = drawn(figures.reward, result, cell=0)
    figures.reward(result, ax, cell=1)
    assert legend_of(ax)[:2] == ["learning.rate = 0.05", "learning.rate = 0.1"]
    assert len({line.get_color() for line in ax.lines}) == 2


def test_the_likelihood_curve_of_a_settled_mixture_is_flat():
    curves = cogens.run("mixture", agents=50, set={"data.mode": "shared"}).curves
    rows = curves[curves["quantity"] == "log_likelihood"][-10:]
    assert np.ptp(rows["mean"]) < 0.1 * rows["band"][-1]
