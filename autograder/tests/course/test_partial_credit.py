"""One slip keeps the points for the rest, and an ignored argument does not keep most."""

import pytest
from borrowed_grader import lesson_grader

from gradeline.protocol.jobs import RehearseJob

# The least and the most of an exercise's points.
SLIP, PART_RIGHT, MISSES_THE_POINT = (0.4, 0.85), (0.25, 0.5), (0, 0.5)

# By the names of the functions in mistakes.py.
SHARES = {
    "linear-regression": {
        "initial_cost": PART_RIGHT,
        "fixed_seed": MISSES_THE_POINT,
        "stops_when_settled": SLIP,
        "drops_gaps": MISSES_THE_POINT,
        "size_of_mean": MISSES_THE_POINT,
        "capital_keys": SLIP,
        "rmse_is_mse": PART_RIGHT,
        "one_uphill": (0.2, 0.5),
        "wrong_order": SLIP,
        "refits": MISSES_THE_POINT,
        "half_cost_before_step": MISSES_THE_POINT,
    },
    "least-squares": {"adds_in_intercept": PART_RIGHT, "intercept_first": SLIP},
    "multiple-regression": {
        "sample_spread": SLIP,
        "tiny_spread": SLIP,
        "history_with_start": SLIP,
        "sorts_ignoring_case": SLIP,
        "intercept_first": SLIP,
        "intercept_per_row": PART_RIGHT,
        "intercept_unchanged": PART_RIGHT,
        "refits_on_new_rows": MISSES_THE_POINT,
        "ignores_max_steps": MISSES_THE_POINT,
        "ignores_tolerance": MISSES_THE_POINT,
    },
    "model-complexity": {
        "whole_number_powers": SLIP,
        "weights_only": SLIP,
        "constant_twice": SLIP,
        "fitted_highest_first": SLIP,
        "exponent_first": SLIP,
        "all_misses_pooled": SLIP,
        "not_transformed_back": PART_RIGHT,
        "always_five_folds": MISSES_THE_POINT,
        "chooses_by_five_folds": MISSES_THE_POINT,
    },
    "data-quality": {
        "sample_spread": SLIP,
        "tiny_spread": SLIP,
        "cleans_in_place": PART_RIGHT,
        "gap_as_zero": MISSES_THE_POINT,
        "fixed_threshold": MISSES_THE_POINT,
    },
    "capstone": {
        "negative_age": SLIP,
        "adds_in_place": SLIP,
        "other_filling": SLIP,
        "fits_the_original": SLIP,
        "fills_from_the_batch": SLIP,
        "pools_rows": SLIP,
        "negative_score": SLIP,
        "plain_line": (0.5, 0.6),
        "ignores_folds": MISSES_THE_POINT,
    },
}


@pytest.mark.parametrize("name", SHARES)
def test_a_mistake_keeps_a_fair_share_and_is_named_in_public(name):
    grader = lesson_grader(name)
    known = {mistake.name: mistake for mistake in grader.examples["mistakes"]}
    for mistake, (least, most) in SHARES[name].items():
        (graded,) = grader.run(RehearseJob("mistakes", known[mistake])).exercises
        assert least <= graded.points / graded.max_points <= most, mistake
        shown = {case.mistake.id for case in graded.cases if case.mistake and not case.hidden}
        assert shown == {known[mistake].id}, mistake
