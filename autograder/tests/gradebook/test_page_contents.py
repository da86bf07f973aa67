"""What the pages say of given results, whichever grader they came from."""

import html
import re
from contextlib import nullcontext
from dataclasses import replace

import pytest
from gradebook_desk import answer
from test_rendering import PNG

from gradeline.core.results import CaseResult, Diagnosis, ExerciseResult, Result
from gradeline.core.spec import Exercise
from gradeline.core.wording import SKIPPED
from gradeline.course.assignment import load_assignment
from gradeline.gradebook import grading

SUMMED = Diagnosis("summed", "Is it an average?")


def failed(title, points, *, hidden=False, symptom=None, mistake=None):
    symptom = symptom or f"Symptom of {title}."
    return CaseResult(title, hidden, points, False, symptom, mistake, symptom=symptom, test=title)


def autograded(name, *cases, **fields):
    return ExerciseResult(name, name, sum(case.max_points for case in cases), cases, **fields)


@pytest.fixture
def publish(desk, monkeypatch):
    """Stores one result for each of s0, s1 and so on, under the first one's exercises."""

    def store(*results, hidden_tests="after_published"):
        exercises = tuple(
            Exercise(e.id, e.title, e.max_points, "function" if e.answer is None else "written")
            for e in results[0].exercises
        )
        changes = {"exercises": exercises, "hidden_tests": hidden_tests}
        version = grading.assignment_version
        monkeypatch.setattr(
            grading, "assignment_version", lambda *a: replace(version(*a), **changes)
        )
        desk.hand_in({f"s{n}.py": answer(str(n)) for n in range(len(results))})
        assignment = load_assignment(desk.assignment)
        found = grading.find_submissions(assignment, desk.submissions, desk.out, None)
        grading.grade_download(
            grading.GradingRequest(assignment, desk.out, found, desk.submissions),
            lambda work: nullcontext((u, results[int(u.source[1:])]) for u, _ in work),
        )

    return store


def words(page, section=""):
    part = page.partition(f'<section id="{section}"' if section else "<body")[2]
    part = part.partition("</section>")[0] if section else part
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", "<" + part)).split())


def report(desk):
    return (desk.out / "report.html").read_text()


def test_every_cause_is_shown_once_with_its_cost_beside_the_code(desk, publish):
    cases = [failed("Late", 2, hidden=True, mistake=SUMMED), failed("Mean", 1, mistake=SUMMED)]
    cases += [failed(f"Edge {n}", 0.5, hidden=True) for n in range(6)]
    publish(Result((autograded("cost", *cases, code="total = errors < limit"),)))
    text = words(desk.feedback("s0"), "cost")
    assert (
        "Test: Mean −3 Hint: Is it an average? Symptom of Mean. Failed in the same way: Late"
        in text
    )
    assert all(f"Hidden test: Edge {n} −0.5 Symptom of Edge {n}." in text for n in range(6))
    assert "Your code total = errors < limit" in text


def test_concealed_tests_give_only_their_number_and_cost(desk, publish):
    cases = failed("Mean", 1), failed("Secret", 2, hidden=True, mistake=SUMMED)
    publish(Result((autograded("cost", *cases),)), hidden_tests="hidden")
    assert "Hidden tests that did not pass: 1 −2" in words(desk.feedback("s0"))
    assert not re.search("Secret|average", desk.feedback("s0"))


def test_points_that_were_given_back_are_not_shown_as_lost(desk, publish):
    back = CaseResult("Given back", True, 0, True, built_on=("predict",), given_back=1)
    publish(Result((autograded("cost", failed("Mean", 1), back),)), hidden_tests="hidden")
    text = words(desk.feedback("s0"))
    assert "Given back: 1." in text
    assert "−" not in text


def test_any_id_no_points_maths_and_figures(desk, publish):
    essay = ExerciseResult('q1.2 "<b>"', "", 0, answer=r"So $\frac12$.", figures=(PNG,))
    publish(Result((essay, autograded("cell-a1b2", failed("Runs", 0)))))
    page = desk.feedback("s0")
    assert "<mfrac>" in page
    assert f'src="data:image/png;base64,{PNG}"' in page
    assert 'q1.2 "<b>" no points' in words(page)
    assert "cell-a1b2 no points Test: Runs Symptom" in words(page)
    assert "cell-a1b2 worth no points" in words(report(desk))
    assert "Very low" not in report(desk)


def test_skipped_lines_come_after_the_exercises(desk, publish):
    notes = (f"{SKIPPED}\n  plt.show()", "cost is defined twice.")
    publish(Result((autograded("cost", failed("Mean", 1)),), notes=notes))
    text = words(desk.feedback("s0"))
    assert text.index("defined twice") < text.index("Test: Mean") < text.index("plt.show()")


def test_the_report_joins_one_mistake_across_exercises_and_lists_low_scores(desk, publish):
    def result(*wrong):
        right, case = CaseResult("Mean", False, 1, True), failed("Mean", 1, mistake=SUMMED)
        exercises = [autograded(name, case if name in wrong else right) for name in ("mae", "mse")]
        return Result((*exercises, ExerciseResult("why", "why", 20, answer="Because.")))

    publish(result("mae", "mse"), result("mse"), result())
    assert "2 summed in mse (2) , mae (1)" in words(report(desk), "mistakes")
    assert re.search(r"Very low scores \(1\) .* s0 : 0$", words(report(desk), "attention"))
