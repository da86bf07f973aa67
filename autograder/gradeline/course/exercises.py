"""Reads the [[exercises]] tables of assignment.toml."""

import keyword
from pathlib import Path
from typing import Any, get_args

from gradeline.core.errors import UserError
from gradeline.core.points import add_points
from gradeline.core.spec import Exercise, Kind

EXERCISE_SCHEMA = {
    "id!": str,
    "title": str,
    "points!": float,
    "kind": get_args(Kind),
    "forbid": [str],
    "guide": str,
}
_RESERVED_IDS = {"student", "status", "total"}  # columns of grades.csv


def read_exercises(path: Path, settings: dict[str, Any]) -> tuple[Exercise, ...]:
    exercises: dict[str, Exercise] = {}
    for table in settings["exercises"]:
        name = table["id"]
        if not name.isidentifier() or keyword.iskeyword(name) or name in _RESERVED_IDS:
            raise UserError(f"{path}: {name!r} cannot be an id. Use another Python name.")
        if name in exercises:
            raise UserError(f"{path}: two exercises have the id {name}. Rename one.")
        if round(table["points"], 2) != table["points"]:
            raise UserError(f"{path}: give the points of {name} with two decimals at most.")
        kind, forbid = table.get("kind", "function"), tuple(table.get("forbid", ()))
        exercises[name] = Exercise(name, table.get("title", name), table["points"], kind, forbid)
    total = add_points(exercise.points for exercise in exercises.values())
    if settings.get("points", total) != total:
        raise UserError(
            f"{path}: points is {settings['points']:g}, but the exercises add up to {total:g}. "
            "Change one of them."
        )
    return tuple(exercises.values())
