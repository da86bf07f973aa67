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
    "kind": tuple(kind for kind in get_args(Kind) if kind != "picture"),
    "forbid": [str],
    "guide": str,
    "names": [str],
    "options": [str],
    "tolerance": float,
}
_KIND_OF_KEY: dict[str, Kind] = {"names": "value", "tolerance": "value", "options": "choice"}
RESERVED_IDS = {"student", "status", "total"}  # columns of grades.csv


def read_exercises(path: Path, settings: dict[str, Any]) -> tuple[Exercise, ...]:
    exercises = tuple(_exercise(path, table) for table in settings["exercises"])
    owners: dict[str, Exercise] = {}
    for exercise in exercises:
        for name in (exercise.id, *exercise.names):
            if (owner := owners.setdefault(name, exercise)) is exercise:
                continue
            if owner.id == exercise.id:
                raise UserError(f"{path}: two exercises have the id {name}. Rename one.")
            raise UserError(
                f"{path}: {owner.id} and {exercise.id} both have the name {name}. A variable has "
                "one value when the file has run, so give each question variables of its own."
            )
    total = add_points(exercise.points for exercise in exercises)
    if settings.get("points", total) != total:
        raise UserError(
            f"{path}: points is {settings['points']:g}, but the exercises add up to {total:g}. "
            "Change one of them."
        )
    return exercises


def _exercise(path: Path, table: dict[str, Any]) -> Exercise:
    name = table["id"]
    if not _is_name(name) or name in RESERVED_IDS:
        raise UserError(f"{path}: {name!r} cannot be an id. Use another Python name.")
    if round(table["points"], 2) != table["points"]:
        raise UserError(f"{path}: give the points of {name} with two decimals at most.")
    for variable in table.get("names", ()):
        if not _is_name(variable) or variable.startswith("_"):
            raise UserError(f"{path}: {variable!r} cannot be among the names of {name}. Rename it.")
    kind, options = _kind(path, table), [option.strip() for option in table.get("options", ())]
    distinct = {option.casefold() for option in options if option}
    if kind == "choice" and len(distinct) < max(2, len(options)):
        raise UserError(
            f'{path}: {name} needs two or more different options, as in options = ["a", "b", "c"].'
        )
    return Exercise(
        id=name,
        title=table.get("title", name),
        points=table["points"],
        kind=kind,
        forbid=tuple(table.get("forbid", ())),
        names=tuple(dict.fromkeys(table.get("names", ()))),
        options=tuple(options),
        tolerance=table.get("tolerance"),
    )


def _kind(path: Path, table: dict[str, Any]) -> Kind:
    implied = {key: kind for key, kind in _KIND_OF_KEY.items() if key in table}
    kind: Kind = table.get("kind", next(iter(implied.values()), "function"))
    for key, needed in implied.items():
        if kind != needed:
            raise UserError(
                f'{path}: {key} is for the kind "{needed}", and {table["id"]} is of the kind '
                f'"{kind}". Remove {key}, or change the kind.'
            )
    return "picture" if kind == "plot" and "guide" in table else kind


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)
