"""Lateness and attempts, over a history of submissions as Gradescope reports it."""

import json
import random

import pytest

from gradeline.core.policy import LatePolicy
from gradeline.core.results import (
    CaseResult,
    ExerciseResult,
    LeaderboardEntry,
    Result,
    grader_error,
)
from gradeline.core.results_json import to_results_json
from gradeline.gradescope.metadata import Metadata, read_metadata
from gradeline.gradescope.policies import AttemptLimit, with_lateness

pytestmark = pytest.mark.quick

DUE = "2027-02-10T23:59:00.000000-08:00"
EXTENDED = "2027-02-13T23:59:00.000000-08:00"
POLICY = LatePolicy(percent_per_day=10, grace_minutes=15, max_percent=50)


@pytest.fixture
def read(tmp_path):
    def through_a_file(fields):
        (tmp_path / "metadata.json").write_text(json.dumps(fields))
        return read_metadata(tmp_path / "metadata.json")

    return through_a_file


def earning(points):
    cases = (CaseResult("Public", False, 0, True), CaseResult("Hidden", True, points, True))
    exercises = (
        ExerciseResult("f", "F", points, cases),
        ExerciseResult("why", "", 5, answer="So."),
    )
    return Result(exercises, file="a.py", leaderboard=(LeaderboardEntry("Error", points),))


@pytest.mark.parametrize(
    ("submitted", "own_dues", "total"),
    [
        ("2027-02-10T23:00:00.000000-08:00", [DUE], 80),
        ("2027-02-11T00:14:00.000000-08:00", [DUE], 80),
        ("2027-02-11T00:14:01.000000-08:00", [DUE], 72),
        ("2027-02-11T07:59:00Z", [DUE], 80),
        ("2027-02-12T00:00:00-08:00", [], 64),
        ("2027-02-12T00:00:00-08:00", [None], 64),
        ("2027-02-12T00:00:00-08:00", [EXTENDED], 80),
        ("2027-02-12T00:00:00-08:00", [DUE, EXTENDED, None], 80),
        ("2027-02-10T00:00:00-08:00", ["2027-02-09T12:00:00-08:00"], 72),
        ("2031-01-01T00:00:00-08:00", [DUE], 40),
    ],
)
def test_lateness_follows_the_latest_members_own_due_date(read, submitted, own_dues, total):
    users = [{"assignment": {"due_date": due}} for due in own_dues]
    metadata = read({"created_at": submitted, "assignment": {"due_date": DUE}, "users": users})
    assert with_lateness(earning(80), POLICY, metadata).total == total
    assert with_lateness(earning(80), None, metadata).total == 80


@pytest.mark.parametrize("content", [None, b"", b"\xff\x00", b"[]", b"{", b"[" * 10**5, b"{}"])
def test_without_metadata_nothing_is_taken_off_and_the_result_says_so(tmp_path, content):
    if content is not None:
        (tmp_path / "metadata.json").write_bytes(content)
    metadata = read_metadata(tmp_path / "metadata.json")
    assert metadata == Metadata()
    result = with_lateness(earning(80), POLICY, metadata)
    assert result.total == 80
    assert "No late penalty" in result.notes[0]


class History:
    """Plays Gradescope: newest first, scores as strings, and unset fields as null."""

    def __init__(self, read, keeps_all_results):
        self.read = read
        self.keeps_all_results = keeps_all_results
        self.entries = []

    def fields(self):
        kept = len(self.entries) if self.keeps_all_results else 1
        entries = self.entries[:kept] + [e | {"results": {}} for e in self.entries[kept:]]
        now = f"2027-02-{len(entries) + 1:02}T12:00:00.120000-08:00"
        return {"created_at": now, "previous_submissions": entries}

    def submit(self, result, limit=2, platform_fault=False):
        fields = self.fields()
        attempts = AttemptLimit(limit, self.read(fields))
        if attempts.is_reached:
            report = attempts.repeat("after_published")
        else:
            report = attempts.record(to_results_json(result), uses_attempt=not result.failure)
        unset = dict.fromkeys(("score", "status", "extra_data", "name_format"))
        results = report | {"tests": [unset | test for test in report["tests"]]}
        entry = {"submission_time": fields["created_at"], "score": str(float(report["score"]))}
        entry |= {"autograder_error": platform_fault, "results": {} if platform_fault else results}
        self.entries.insert(0, entry)
        return report


@pytest.fixture(params=[True, False], ids=["all results", "the latest results only"])
def history(request, read):
    return History(read, request.param)


FAULT = Result(failure="grader-error", reason=grader_error("").reason)
UNREADABLE = Result(failure="unreadable", reason="It is a PDF.")


def test_attempts_over_the_limit_repeat_the_last_counted_result(history):
    assert "attempt 1 of 2" in history.submit(earning(50))["output"]
    counted = history.submit(earning(40))
    for _ in range(3):
        repeat = history.submit(earning(90))
        assert "No attempts are left" in repeat["output"]
        for key in ("score", "tests", "leaderboard"):
            assert repeat[key] == counted[key]


def test_a_submission_that_was_not_tested_uses_no_attempt(history):
    history.submit(earning(5), platform_fault=True)
    history.submit(FAULT)
    history.submit(earning(10))
    history.submit(UNREADABLE)
    assert "You have used 1 of 2" in history.submit(FAULT)["output"]
    assert history.submit(earning(20))["score"] == 20
    assert history.submit(earning(30))["score"] == 20


def test_a_raised_limit_gives_a_new_attempt(history):
    for points in (10, 20, 30, 40):
        history.submit(earning(points))
    assert "attempt 3 of 3" in history.submit(earning(50), limit=3)["output"]


def test_a_repeated_score_stays_concealed_when_its_tests_are_lost(read):
    earlier = [{"submission_time": DUE, "score": "7.5"}]
    report = AttemptLimit(1, read({"previous_submissions": earlier})).repeat("after_published")
    assert report["score"] == 7.5
    assert [test["visibility"] for test in report["tests"]] == ["after_published"]


def test_a_regrade_does_not_count_later_submissions(read):
    history = History(read, keeps_all_results=True)
    for points in (10, 20, 30):
        history.submit(earning(points))
    fields = history.fields() | {"created_at": history.entries[1]["submission_time"]}
    assert len(AttemptLimit(2, read(fields)).counted) == 1


ODD = [None, True, -1, 1e308, 10**400, float("nan"), "", "NaN", "soon", [], [[]], {}, {"a": 1}]
ODD += ["2027-02-10", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "\ud800"]


def spoiled(rng, value):
    if rng.random() < 0.08:
        return rng.choice(ODD)
    if isinstance(value, dict):
        return {key: spoiled(rng, item) for key, item in value.items() if rng.random() > 0.03}
    return [spoiled(rng, item) for item in value] if isinstance(value, list) else value


def test_odd_metadata_never_stops_grading(read):
    history, rng = History(read, keeps_all_results=True), random.Random(0)
    for result in (FAULT, earning(10), earning(20), earning(30)):
        history.submit(result)
    dates = {"assignment": {"due_date": DUE}}
    for _ in range(500):
        metadata = read(spoiled(rng, history.fields() | dates | {"users": [dates, dates]}))
        attempts = AttemptLimit(2, metadata)
        report = to_results_json(with_lateness(earning(80), POLICY, metadata))
        report = attempts.repeat("hidden") if attempts.is_reached else attempts.record(report, True)
        assert isinstance(json.loads(json.dumps(report, allow_nan=False))["score"], int | float)
