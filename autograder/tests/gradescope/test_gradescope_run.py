"""One run, in a folder laid out as /autograder is."""

import json
from dataclasses import replace

import pytest
from borrowed_grader import borrowed_grader
from tiny_course import HIDDEN_INPUT, script, write_course

from gradeline.core.errors import UserError
from gradeline.gradescope import container as run
from gradeline.pool.grader import Grader
from gradeline.protocol.guards import NO_GUARDS

POLICIES = "[late]\npercent_per_day = 10\n[attempts]\nlimit = 1"
METADATA = {
    "created_at": "2027-02-11T18:00:00.000000-08:00",
    "assignment": {"due_date": "2027-02-10T23:59:00.000000-08:00"},
}


@pytest.fixture
def borrowed(monkeypatch):
    monkeypatch.setattr(run, "Grader", borrowed_grader)


def graded(root, answer, settings="", metadata=None, timeout=600):
    if not (root / "source").exists():
        write_course(root / "source", settings)
    (root / "submission").mkdir(exist_ok=True)
    (root / "submission/tiny.py").write_bytes(answer)
    if metadata:
        (root / "submission_metadata.json").write_text(json.dumps(metadata))
    run.Container(root, NO_GUARDS, timeout).run()
    return results(root)


def results(root):
    assert [path.name for path in (root / "results").iterdir()] == ["results.json"]
    return json.loads((root / "results/results.json").read_text())


@pytest.mark.usefixtures("borrowed")
def test_a_late_first_attempt_and_one_over_the_limit(tmp_path, capsys):
    first = graded(tmp_path, script(triple="return 6"), POLICIES, METADATA)
    assert first["score"] == 4.5
    assert "Late: 10%" in first["output"]
    assert "attempt 1 of 1" in first["output"]
    assert first["leaderboard"] == [{"name": "Error", "value": 0, "order": "asc"}]
    assert [(t["tags"], t.get("score"), t["visibility"]) for t in first["tests"]] == [
        (["act"], 1, "visible"),
        (["double"], 1, "visible"),
        (["double"], 2, "after_published"),
        (["triple"], 1, "visible"),
        (["triple"], 0, "after_published"),
        (["explanation"], None, "visible"),
    ]
    assert "My <b>reason</b>." in first["tests"][-1]["output"]
    assert first["output_format"] == first["test_output_format"] == "text"
    assert first["stdout_visibility"] == "hidden"
    assert "Two points for any reason." in capsys.readouterr().out
    assert "Two points" not in json.dumps(first)

    earlier = [{"submission_time": METADATA["created_at"], "score": "4.5", "results": first}]
    later = METADATA | {"created_at": "2027-02-20T00:00:00Z", "previous_submissions": earlier}
    second = graded(tmp_path, script(), metadata=later)
    assert (second["score"], second["tests"]) == (4.5, first["tests"])


@pytest.mark.usefixtures("borrowed")
def test_the_deadline_keeps_the_points_so_far(tmp_path, monkeypatch, capsys):
    run = Grader.run

    def hurried(self, job):
        assert 400 < job.seconds < 480
        assert "no fault of yours" in results(tmp_path)["output"]  # written early
        return run(self, replace(job, seconds=1.5))

    monkeypatch.setattr(Grader, "run", hurried)
    stalls = f"while x == {HIDDEN_INPUT}: pass\nreturn 2 * x"
    settings = 'hidden_tests = "visible"\n[limits]\nseconds = 500'
    report = graded(tmp_path, script(double=stalls), settings)
    assert report["score"] == 3
    assert {test["visibility"] for test in report["tests"]} == {"visible"}
    assert "time for grading" in capsys.readouterr().out


def test_a_grader_that_never_answers_is_given_up_on(tmp_path, capsys):
    (write_course(tmp_path / "source") / "conftest.py").write_text("import time; time.sleep(600)")
    assert "no fault of yours" in graded(tmp_path, script(), timeout=1)["output"]
    assert "timeout is near" in capsys.readouterr().out


@pytest.mark.usefixtures("borrowed")
def test_a_fault_of_ours_says_so_and_shows_its_cause_to_staff_only(tmp_path, capsys):
    folder = write_course(tmp_path / "source", POLICIES)
    (folder / "test_hidden.py").write_text("import a_secret_helper")
    report = graded(tmp_path, script(), metadata=METADATA)
    assert "no fault of yours" in report["output"]
    assert "used no attempt" in report["output"]
    assert "a_secret_helper" not in json.dumps(report)
    assert "a_secret_helper" in capsys.readouterr().out


def test_results_exist_even_if_the_assignment_cannot_be_read(tmp_path):
    with pytest.raises(UserError):
        graded(tmp_path, script(), "no_such_key = 1")
    assert "no fault of yours" in results(tmp_path)["output"]


def test_an_unreadable_submission_names_the_cause(tmp_path):
    report = graded(tmp_path, bytes(51 * 2**20), POLICIES)
    assert "tiny.py is larger than the limit" in report["output"]
    assert "used no attempt" in report["output"]
