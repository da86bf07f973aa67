"""The leaderboard has a town of its own, so that trying for a rank reveals no graded price."""

import pytest
from suite_helpers import fitted, predicted
from town import draw_town

from gradeline import exercise


@pytest.fixture(scope="session")
def town(dataset, private_rng):
    return draw_town(dataset("ames.csv"), private_rng("leaderboard town"))


@exercise("fit_model")
def test_rank(student, town, leaderboard):
    """Posts the model's error on synthetic houses."""
    miss = town.miss(predicted(fitted(student, town), town.X_test))
    leaderboard("MAE on synthetic houses (dollars)", round(miss), "asc")
