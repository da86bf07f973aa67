"""What the committed handouts, and a fresh one, must not hold."""

import ast
import json
import re
from pathlib import Path

import pytest
from handout_desk import SOURCES, committed, contents, texts

import gradeline
from gradeline.core.zipping import reproducible_zip
from gradeline.course.assignment import load_assignment
from gradeline.course.supplied import PUBLIC_SUITE

pytestmark = pytest.mark.quick

PACKAGE = Path(gradeline.__file__).parent
STAFF_CODE = ("server", "judge/confined", "judge/key.py", "course", "handout", "gradebook", "pool")


def lines_of(*sources):
    """Shorter lines are alike by chance."""
    return {line for text in sources for line in map(str.strip, text.split("\n")) if len(line) > 20}


def read(paths):
    return [path.read_text(encoding="utf-8") for path in paths if path.is_file()]


def definitions(sources):
    """The lines of each top-level function and class that is long enough to tell by them."""
    for source in sources:
        lines = source.split("\n")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                own = lines_of(*lines[node.lineno - 1 : node.end_lineno])
                yield from [own] if len(own) > 1 else []


def leaks(source, files):
    """The names of the files that hold a line of an answer or a guide, or a private definition."""
    assignment = load_assignment(source)
    public = lines_of(assignment.spec.code, *read(source / name for name in PUBLIC_SUITE))
    solved = (passage.text for passage in (*assignment.code, *assignment.lesson.prose))
    public |= lines_of(*(cell.text for cell in assignment.lesson.cells))
    answers = lines_of(*solved, *assignment.guides.values()) - public
    answers |= {line.removesuffix("# SOLUTION").strip() for line in answers}
    assert len(answers) > 10
    private = [p for p in source.glob("*.py") if p.name not in (*PUBLIC_SUITE, "solution.py")]
    secrets = [own for own in definitions(read(private)) if not own <= public]
    assert secrets
    decorated = {
        line for text in read(private) for line in re.findall(r"(?m)^[)@].*\n(def \w+\(.*)", text)
    }
    decorated -= {line.strip() for line in assignment.spec.template.split("\n")} | public
    data = {path.read_bytes().decode(errors="replace") for path in assignment.data.values()}
    held = {name: lines_of(text) for name, text in texts(files) if text not in data}
    return [
        name
        for name, lines in held.items()
        if lines & (answers | decorated) or any(secret <= lines for secret in secrets)
    ]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_a_committed_handout_holds_nothing_private(source):
    assert leaks(source, contents(committed(source))) == []


def test_a_fresh_handout_holds_nothing_private(first_assignment, built_handout):
    assert leaks(first_assignment.folder, contents(built_handout)) == []


@pytest.mark.parametrize("secret", ["solution.py", "test_hidden.py", "mistakes.py", "variants.py"])
def test_a_leak_is_found_under_any_name_in_any_zip(first_assignment, secret):
    files = {"notes.csv": (first_assignment.folder / secret).read_bytes()}
    for name in ("inner.bin", "outer.zip"):
        files = {name: reproducible_zip(files, compress=True)}
    assert leaks(first_assignment.folder, files) == ["outer.zip/inner.bin/notes.csv"]


def test_the_code_that_only_staff_run_is_not_handed_out(built_handout):
    handed_out = lines_of(*(text for _, text in texts(contents(built_handout))))
    assert all(own <= handed_out for own in definitions(read([PACKAGE / "checks/report.py"])))
    for place in (PACKAGE / name for name in STAFF_CODE):
        private = list(definitions(read([place, *place.rglob("*.py")])))
        assert private, place
        assert [own for own in private if own <= handed_out] == []


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_a_committed_handout_is_small_and_shows_no_engine_to_a_search(source):
    files = {n: c for n, c in contents(committed(source)).items() if "__pycache__" not in n}
    assert len([name for name in files if not name.startswith("tests/")]) <= 20
    searchable = lines_of(*(content.decode(errors="replace") for content in files.values()))
    engine = [text for _, text in texts({"engine": files["_checks/engine.zip"]})]
    assert len(engine) > 20
    assert [own for own in definitions(engine) if own <= searchable] == []


def test_a_wrong_value_that_the_test_names_is_not_recorded():
    """Such as the residuals with their signs reversed."""
    (source,) = (source for source in SOURCES if source.name == "exploring-data")
    recording = json.loads((committed(source) / "_checks" / "recording.json").read_text())
    of_variables = [v for label, v in recording["signatures"].items() if "test_pull[" not in label]
    assert {output[0] for outputs in of_variables for output in outputs} == {"withheld"}
