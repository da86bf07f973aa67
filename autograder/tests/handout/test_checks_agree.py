"""A student's own check and grading give each public test the same verdict and hint."""

import ast
from itertools import islice, zip_longest

import pytest
from borrowed_grader import lesson_grader
from handout_desk import SOURCES, committed

from gradeline.checks.local import Handout
from gradeline.judge.judging import Judge
from gradeline.judge.key import with_key
from gradeline.judge.suite import Suite, with_collected
from gradeline.protocol.jobs import GradeJob
from gradeline.verify.examples import Examples


def verdicts(result):
    assert not result.failure
    return [
        (exercise.id, case.title, case.passed, case.mistake, case.built_on)
        for exercise in result.exercises
        for case in exercise.cases
    ]


def test_the_recording_judges_every_example_as_the_solution_does(first_assignment, built_handout):
    """Without workers, which are the same on both sides and would take most of the time."""
    answers = {}

    def judged(judge):
        return {e: verdicts(judge.rehearse(e.exercise, answer)) for e, answer in answers.items()}

    def with_the_solution(key):
        for file in ("mistakes", "variants"):
            answers.update({e: key.answer_of(file, e) for e in key.examples(file)})
        return judged(Judge(key.suite, key, None, lambda *_: None))

    suite = Suite(first_assignment.folder, first_assignment.spec, built_handout / "data", None)
    graded = with_key(suite, with_the_solution)
    assert len({verdict[3] for one in graded.values() for verdict in one}) > 100
    local = Handout(built_handout).judge(None)
    assert with_collected(local.suite, lambda: judged(local)) == graded


def by_exercise(examples):
    names = {}
    for example in examples:
        names.setdefault(example.exercise, []).append((example.exercise, example.name))
    assert names
    return names.values()


def in_rounds(assignment, file, examples):
    """Every example once. To save time, a submission holds one for each exercise."""
    code = Examples(assignment, file)
    for round_ in zip_longest(*by_exercise(examples)):
        first, *others = filter(None, round_)
        files = code.files(*first)
        yield files | assignment.solved("".join(code.code(*one) for one in (first, *others)))


def without_plots(code):
    """They would take most of the time."""
    statements = (
        node for node in ast.parse(code).body if not isinstance(node, ast.With | ast.Expr)
    )
    return "\n".join(dict.fromkeys(map(ast.unparse, statements))).encode()


def assert_agree(grader, folder, files):
    main = next(iter(files))
    files = {n: without_plots(code) if n.endswith(".py") else code for n, code in files.items()}
    graded = grader.run(GradeJob(files, ("public",), main))
    assert verdicts(Handout(folder).check(files.copy, main=main)) == verdicts(graded)


def test_on_every_mistake_that_is_known_by_its_error(grader, built_handout):
    """Only a worker reports the student's line, which such a mistake's pattern may quote."""
    mistakes = [example for example in grader.examples["mistakes"] if example.error]
    for files in in_rounds(grader.assignment, "mistakes", mistakes):
        assert_agree(grader, built_handout, files)


def test_on_exercises_that_build_on_a_mistake(grader, built_handout):
    examples = Examples(grader.assignment, "mistakes")
    for (exercise, name), *_ in by_exercise(grader.examples["mistakes"]):
        files = examples.files(exercise, name)
        assert_agree(grader, built_handout, files)


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_on_one_mistake_and_one_variant_of_each_exercise(source):
    grader = lesson_grader(source.name)
    for file in ("mistakes", "variants"):
        for files in islice(in_rounds(grader.assignment, file, grader.examples[file]), 1):
            assert_agree(grader, committed(source), files)
