"""The late penalty and the limit on attempts. Both follow from the metadata alone."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from gradeline.core.policy import LatePolicy
from gradeline.core.results import Result
from gradeline.core.results_json import to_results_json
from gradeline.gradescope.metadata import Earlier, Metadata, moment, number, table, tables

_UNKNOWN_TIME = "No late penalty was applied: Gradescope gave no submission time or due date."


def with_lateness(result: Result, policy: LatePolicy | None, metadata: Metadata) -> Result:
    if not policy or result.failure:
        return result
    with suppress(OverflowError):  # a year such as 9999 stands for no date
        if metadata.submitted and metadata.due:
            return replace(result, late_percent=_percent(policy, metadata.submitted, metadata.due))
    return replace(result, notes=(*result.notes, _UNKNOWN_TIME))


def _percent(policy: LatePolicy, submitted: datetime, due: datetime) -> float:
    percent = policy.percent(submitted, due)
    due_by_the_clock = due.replace(tzinfo=submitted.tzinfo)
    if not policy.zone and due_by_the_clock - due == timedelta(hours=1):
        # The offsets show that the clocks went back, so one of the days had 25 hours.
        return policy.percent(submitted, due_by_the_clock) or percent
    return percent


@dataclass(frozen=True)
class AttemptLimit:
    """Only a submission that was tested uses an attempt.

    Older submissions can come back without their results, so each result lists the times of all
    that used none.
    """

    limit: int
    metadata: Metadata

    @property
    def counted(self) -> list[Earlier]:
        earlier = self.metadata.earlier
        listed = {moment(time) for entry in earlier for time in _listed_as_uncounted(entry)}
        return [
            entry
            for entry in earlier
            if not (_was_not_tested(entry) or (entry.time and entry.time in listed))
        ]

    @property
    def is_reached(self) -> bool:
        return len(self.counted) >= self.limit

    def record(self, report: dict[str, Any], uses_attempt: bool) -> dict[str, Any]:
        """Tells the student, and the next run, how the count stands."""
        counted = self.counted
        times = [entry.time for entry in self.metadata.earlier if entry not in counted]
        if uses_attempt:
            line = f"This was attempt {len(counted) + 1} of {self.limit}."
        else:
            line = f"This submission used no attempt. You have used {len(counted)} of {self.limit}."
            times.append(self.metadata.submitted)
        uncounted = [time.isoformat() for time in times if time]
        return report | {
            "output": f"{report['output']}\n{line}",
            "extra_data": report["extra_data"] | {"uncounted": uncounted},
        }

    def repeat(self, hidden_visibility: str) -> dict[str, Any]:
        """The last counted result, from that submission or from a later repeat of it."""
        last = self.counted[-1]
        since = self.metadata.earlier[self.metadata.earlier.index(last) :]
        copies = [last.results, *(entry.results for entry in since if _is_repeat(entry))]
        source = next((results for results in copies if tables(results.get("tests"))), {})
        tests = [
            {"visibility": hidden_visibility} | _without_nulls(test)
            for test in tables(source.get("tests"))
        ]
        if all(test["visibility"] != hidden_visibility for test in tests):
            # Gradescope shows the total, hidden points and all, unless a test is concealed.
            tests.append({"name": "Your last counted attempt", "visibility": hidden_visibility})
        score = last.score if last.score is not None else number(source.get("score"))
        report = to_results_json(Result()) | {
            "score": score or 0,
            "output": "No attempts are left, so this submission was not graded. "
            "The result is that of your last counted attempt.",
            "extra_data": {"format": 1, "status": "over-limit"},
            "tests": tests,
            "leaderboard": [_without_nulls(entry) for entry in tables(source.get("leaderboard"))],
        }
        return self.record(report, uses_attempt=False)


def _was_not_tested(entry: Earlier) -> bool:
    """A message and no tests: unreadable files, a fault of ours, or Gradescope's timeout."""
    has_only_message = entry.results.get("output") and not entry.results.get("tests")
    return entry.platform_fault or bool(has_only_message) or _is_repeat(entry)


def _is_repeat(entry: Earlier) -> bool:
    return table(entry.results.get("extra_data")).get("status") == "over-limit"


def _listed_as_uncounted(entry: Earlier) -> list[Any]:
    times = table(entry.results.get("extra_data")).get("uncounted")
    return times if isinstance(times, list) else []


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    """Gradescope returns each field that we left out as null."""
    return {key: value for key, value in fields.items() if value is not None}
