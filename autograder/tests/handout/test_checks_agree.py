"""A student's own check and grading give each public test the same verdict and hint."""

import ast
from itertools import islice, zip_longest

import pytest

from gradeline.checks.local import Handout
from gradeline.course.assignment import assignment_folders, kit, load_assignment
from gradeline.handout.folder import write_handout
from gradeline.pool.grader import Grader
from gradeline.verify.examples import Examples

OTHERS = [folder for folder in assignment_folders(kit()) if folder.name != "linear-regression"]


def by_exercise(grader, file):
    names = {}
    for example in grader.examples[file]:
        names.setdefault(example["exercise"], []).append((example["exercise"], example["name"]))
    assert names
    return names.values()


def in_rounds(grader, file):
    """Every example once. To save time, a submission holds one for each exercise."""
    examples = Examples(grader.assignment, file)
    for round_ in zip_longest(*by_exercise(grader, file)):
        first, *others = filter(None, round_)
        files = examples.files(*first)
        files[next(iter(files))] += "".join(examples.code(*other) for other in others).encode()
        yield files


def without_plots(code):
    """They would take most of the time."""
    statements = (
        node for node in ast.parse(code).body if not isinstance(node, ast.With | ast.Expr)
    )
    return "\n".join(dict.fromkeys(map(ast.unparse, statements))).encode()


def assert_agree(grader, folder, files, **options):
    def verdicts(result):
        assert not result.failure
        return [
            (exercise.id, case.title, case.passed, case.mistake, case.built_on)
            for exercise in result.exercises
            for case in exercise.cases
        ]

    main = next(iter(files))
    files = {name: without_plots(code) for name, code in files.items()}
    graded = grader.grade(files, stages=("public",), main=main, **options)
    assert verdicts(Handout(folder).check(files.copy, main=main, **options)) == verdicts(graded)


@pytest.mark.parametrize("file", ["mistakes", "variants"])
def test_on_every_example(grader, built_handout, file):
    for files in in_rounds(grader, file):
        assert_agree(grader, built_handout, files)


def test_on_exercises_that_build_on_a_mistake(grader, built_handout):
    examples = Examples(grader.assignment, "mistakes")
    for (exercise, name), *_ in by_exercise(grader, "mistakes"):
        files = examples.files(exercise, name)
        assert_agree(grader, built_handout, files, only=exercise, with_dependants=True)


@pytest.mark.parametrize("source", OTHERS, ids=lambda source: source.name)
def test_on_some_examples_of_the_other_assignments(source, tmp_path):
    assignment = load_assignment(source)
    write_handout(assignment, tmp_path)
    with Grader(assignment, jobs=1) as grader:
        for file in ("mistakes", "variants"):
            for files in islice(in_rounds(grader, file), 1):
                assert_agree(grader, tmp_path, files)
