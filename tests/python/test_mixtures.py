"""Choosing the number of components, and assigning points to them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cogens

SIDES = np.arange(200) % 2


@pytest.fixture(scope="module")
def frame():
    noise = np.random.default_rng(1).normal(size=(200, 2))
    return pd.DataFrame(noise + np.outer(SIDES, [12, 0]), columns=["x", "y"])


@pytest.fixture(scope="module")
def result(frame):
    return cogens.run("mixture", agents=16, data=frame)


def test_points_go_to_their_own_cluster(result, frame):
    right = np.argmax(np.array(result.fit()["means"])[:, 0])
    assert len(result.fit()["weights"]) == 2
    np.testing.assert_array_equal(result.predict() == right, SIDES == 1)
    np.testing.assert_array_equal(result.predict(frame[["y", "x"]].assign(other="a")), result.predict(frame.to_numpy()))


def test_mean_responsibilities_are_the_weights_as_at_any_fixed_point_of_em(frame):
    points = np.vstack([frame.to_numpy(), np.random.default_rng(2).uniform(-20, 20, (50, 2))])
    result = cogens.run("mixture", agents=16, data=points, set={"models.components": ["uniform", "full", "diag"]})
    np.testing.assert_allclose(result.responsibilities().mean(axis=0), result.fit()["weights"], atol=1e-4)


def test_a_missing_value_has_no_component_and_wrong_columns_are_refused(result, frame):
    assert result.predict([[np.nan, 0], [1e4, 0]]).tolist()[0] == -1
    np.testing.assert_allclose(result.responsibilities([[1e4, 0]]).sum(), 1)
    with pytest.raises(cogens.InputError, match="need"):
        result.predict(frame[["x"]])


def test_a_users_model_is_not_taken_for_another_learners_outcome():
    Path("models.csv").write_text("path,kind,mean_1,cov_1_1\nsolved,gaussian,0,1\nfitted,gaussian,0,30\n")
    result = cogens.run("oldl", agents=20, set={"models.file": "models.csv", "data.dimensions": 1})
    assert "converged on “solved”" in str(result)
