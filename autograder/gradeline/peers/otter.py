"""Reads otter's autograder.zip, or the folder that it unpacks to."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from gradeline.core.archive import Files, list_path, list_zip
from gradeline.core.errors import Unreadable, UserError
from gradeline.core.file_names import natural
from gradeline.core.peer_tests import ManualQuestion, OtterTests, PeerQuestion
from gradeline.core.points import add_points
from gradeline.core.policy import Scale
from gradeline.core.spec import Exercise
from gradeline.course.settings import Schema
from gradeline.peers.assignment import (
    PeerAssignment,
    as_exercise,
    find_settings,
    own_settings,
    peer_assignment,
    read_members,
)
from gradeline.peers.imports import imported_by_tests
from gradeline.peers.libraries import Library, listed_libraries, needed, python_version
from gradeline.peers.otter_tests import read_question

CONFIG = "otter_config.json"

_NUMBER = (int, float)
# All that bears on grading. The rest, and with it the token, goes no further than this module.
_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("points_possible", "score_threshold"), _NUMBER),
    **dict.fromkeys(("show_hidden", "show_all_public", "pdf"), (bool, int)),
    **dict.fromkeys(("seed_variable", "assignment_name"), (str,)),
    "seed": (int,),
}
_OWN_SETTINGS: Schema = {
    "manual": [{"id!": str, "points!": float, "prompt": str, "guide": str}],
    "skip_libraries": [str],
}
_TEST_FILE = re.compile(r"tests/[^/]+\.py")
_TIME_STAMP = re.compile(r"(_\d{4}_\d\d_\d\dT[\d_]+)?( ?\(\d+\))?$")


def load_otter(path: Path) -> PeerAssignment:
    label, name = path.name, _TIME_STAMP.sub("", path.name.removesuffix(".zip"), count=1)
    files = _files(path)
    config = _config(files.get(CONFIG, b"{}"), label)
    libraries = listed_libraries(
        files.get("environment.yml", b""), files.get("requirements.txt", b""), label
    )
    sources = {p: files[p] for p in sorted(files, key=natural) if _TEST_FILE.fullmatch(p)}
    sources.pop("tests/__init__.py", None)
    if not sources:
        raise UserError(f"{path} has no tests/*.py. Give the zip that `otter generate` wrote.")
    questions = [read_question(p, content, label) for p, content in sources.items()]
    if _is_before_otter_6(libraries):
        questions = [replace(question, all_or_nothing=False) for question in questions]
    settings_file = find_settings(path, name)
    settings = own_settings(settings_file, _OWN_SETTINGS)
    settings.setdefault("hidden_tests", _visibility(config, questions))
    manual = settings.get("manual", [])
    exercises = list(map(as_exercise, questions))
    scale = _scale(config, add_points(exercise.points for exercise in exercises))
    exercises += (Exercise(m["id"], m["id"], add_points([m["points"]]), "written") for m in manual)
    tests = OtterTests(
        tuple(questions),
        tuple(ManualQuestion(one["id"], one.get("prompt", "")) for one in manual),
        config.get("seed"),
        config.get("seed_variable"),
        config.get("assignment_name"),
    )
    supplied = {p.removeprefix("files/"): files[p] for p in files if p.startswith("files/")}
    kept = sources | {f"files/{p}": content for p, content in supplied.items()}
    kept[CONFIG] = json.dumps(config, sort_keys=True).encode()
    kept["requirements.txt"] = _as_requirements(libraries, is_required=True).encode()
    kept["environment.yml"] = _as_environment(libraries).encode()
    remark = (
        "Its manual questions have no points in the zip, and are left out. "
        f"To mark them here, list them in {settings_file}."
    )
    settings.setdefault("title", config.get("assignment_name", name))
    needs = needed(libraries, settings.get("skip_libraries", ()))
    return replace(
        peer_assignment(path, name, exercises, settings, settings_file, "otter", needs),
        guides={one["id"]: one["guide"].strip() for one in manual if "guide" in one},
        preload=imported_by_tests(questions),
        given=supplied,
        peer_tests=tests,
        scale=scale,
        python=python_version(libraries),
        stored={f"{name}/{p}": content for p, content in kept.items()},
        remarks=(remark,) if config.get("pdf") and not manual else (),
    )


def _files(path: Path) -> Files:
    """Someone may have zipped the folder in place of its contents."""
    try:
        members = list(list_path(path)) if path.is_dir() else list_zip(path, path.name)
        configs = [m.name for m in members if m.name.rpartition("/")[2] == CONFIG]
        prefix = min(configs, key=len, default="").removesuffix(CONFIG)
        files = read_members((m for m in members if m.name.startswith(prefix)), path.name)
    except Unreadable as problem:
        raise UserError(str(problem)) from None
    return {name.removeprefix(prefix): content for name, content in files.items()}


def _config(content: bytes, label: str) -> dict[str, Any]:
    try:
        given = {**json.loads(content)}
    except (ValueError, TypeError):
        raise UserError(f"{label}: {CONFIG} is not valid JSON.") from None
    refusals = {
        "otter's plugins": given.get("plugins"),
        "grading from a log (grade_from_log)": given.get("grade_from_log"),
        "R": str(given.get("lang", "python")).lower() == "r",
    }
    if used := [feature for feature, is_used in refusals.items() if is_used]:
        raise UserError(
            f"{label} uses {' and '.join(used)}, which Gradeline does not support. "
            "Grade this assignment with otter."
        )
    given["pdf"] = bool(given.get("pdf") or given.get("token"))
    config = {key: given[key] for key in _SETTINGS if given.get(key) is not None}
    for key, value in config.items():
        is_negative = type(value) in _NUMBER and not 0 <= value < 2**32
        if type(value) not in _SETTINGS[key] or is_negative:
            raise UserError(f"{label}: {key} in {CONFIG} cannot be {value!r}.")
    return config


def _is_before_otter_6(libraries: list[Library]) -> bool:
    return any(re.match(r"otter-grader==[0-5]\.", library.line) for library in libraries)


def _visibility(config: dict[str, Any], questions: list[PeerQuestion]) -> str:
    if config.get("show_all_public") and not any(c.hidden for q in questions for c in q.cases):
        return "visible"
    return "after_published" if config.get("show_hidden") else "hidden"


def _scale(config: dict[str, Any], possible: float) -> Scale | None:
    out_of, threshold = config.get("points_possible"), config.get("score_threshold")
    if out_of is None and threshold is None:
        return None
    return Scale(possible, possible if out_of is None else out_of, threshold)


def _as_requirements(libraries: list[Library], *, is_required: bool) -> str:
    return "".join(f"{one.line}\n" for one in libraries if one.is_required == is_required)


def _as_environment(libraries: list[Library]) -> str:
    return json.dumps({"dependencies": _as_requirements(libraries, is_required=False).splitlines()})
