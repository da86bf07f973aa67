"""Grades the one submission in Gradescope's container. What it prints, only staff see."""

import json
import os
import signal
import sys
import time
import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from gradeline.core.archive import REFUSALS, Files, gather, list_path
from gradeline.core.atomic import write_atomically
from gradeline.core.errors import Unreadable
from gradeline.core.file_names import is_code_file
from gradeline.core.results import Result, grader_error
from gradeline.core.results_json import to_results_json
from gradeline.core.spec import STAGES
from gradeline.core.wording import printable
from gradeline.course.assignment import Assignment
from gradeline.gradescope.metadata import number, read_metadata
from gradeline.gradescope.policies import AttemptLimit, with_lateness
from gradeline.peers.finding import stored_assignment
from gradeline.pool.grader import Grader
from gradeline.protocol.guards import Guards
from gradeline.protocol.jobs import GradeJob

DEFAULT_TIMEOUT = 600
MAX_SENT_BYTES = 60 * 2**20  # several copies are in memory at once, in a container of 768 MB

_TESTING_SHARE, _WAITING_SHARE = 0.8, 0.95  # of Gradescope's timeout


class OutOfTime(Exception):
    """The judge did not answer, although its own deadline is long past."""


@dataclass(frozen=True)
class Container:
    root: Path
    guards: Guards
    timeout: float = DEFAULT_TIMEOUT

    @property
    def secrets(self) -> list[Path]:
        names = ("source", "submission", "submission_metadata.json", "results")
        return [self.root / name for name in names]

    def close_to_students(self) -> None:
        self.root.chmod(0o700)  # it holds every secret, and its modes do not last from the build

    def run(self) -> None:
        started = time.monotonic()
        self.close_to_students()
        self._write(_report(_UNFINISHED))
        assignment = stored_assignment(self.root / "source")
        metadata = read_metadata(self.root / "submission_metadata.json")
        attempts = AttemptLimit(assignment.attempts, metadata) if assignment.attempts else None

        def publish(result: Result) -> None:
            report = _report(result, assignment.hidden_tests)
            self._write(attempts.record(report, not result.failure) if attempts else report)

        if attempts and attempts.is_reached:
            self._write(attempts.repeat(assignment.hidden_tests))
            return
        publish(_UNFINISHED)
        result = with_lateness(self._grade(assignment, started), assignment.late, metadata)
        publish(replace(result, scale=assignment.scale))
        _tell_staff(assignment, result)

    def _grade(self, assignment: Assignment, started: float) -> Result:
        """When this returns, every process that it started has ended."""
        signal.signal(signal.SIGALRM, _give_up)
        signal.setitimer(signal.ITIMER_REAL, self.timeout * _WAITING_SHARE)
        try:
            files = _within_memory(gather(list_path(self.root / "submission")))
            with Grader(assignment, jobs=1, guards=self.guards, protected=self.secrets) as grader:
                seconds = started + self.timeout * _TESTING_SHARE - time.monotonic()
                return grader.run(GradeJob(files, STAGES, seconds=seconds, is_shown_at_once=True))
        except Unreadable as problem:
            return Result(failure="unreadable", reason=printable(str(problem)))
        except Exception:
            return grader_error(traceback.format_exc())
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _write(self, report: dict[str, Any]) -> None:
        write_atomically(self.root / "results/results.json", json.dumps(report, allow_nan=False))


_UNFINISHED = grader_error("Grading did not finish.")


def _give_up(*_: object) -> NoReturn:
    raise OutOfTime("Gradescope's timeout is near. Raise it, or lower limits.seconds.")


def _report(result: Result, hidden_visibility: str = "after_published") -> dict[str, Any]:
    """Notes for staff would be a test that is hidden for ever, and so would hide the total."""
    return to_results_json(replace(result, staff_notes=()), hidden_visibility)


def _within_memory(files: Files) -> Files:
    """Code first, then the smallest of the rest."""
    kept: Files = {}
    refusals, room = files.pop(REFUSALS, b"").splitlines(), MAX_SENT_BYTES
    for name in sorted(files, key=lambda n: (not is_code_file(n), len(files[n]))):
        if len(files[name]) <= room:
            kept[name] = files[name]
            room -= len(files[name])
        else:
            refusal = f"{name} was left out: the submission is over {MAX_SENT_BYTES >> 20} MB."
            refusals.append(refusal.encode(errors="replace"))
    return kept | ({REFUSALS: b"\n".join(refusals)} if refusals else {})


def _tell_staff(assignment: Assignment, result: Result) -> None:
    lines = list(result.staff_notes)
    for exercise in result.exercises:
        if exercise.answer:
            lines += [f"\nTo mark: {exercise.id}, {exercise.max_points:g} points", exercise.answer]
            if guide := assignment.guides.get(exercise.id):
                lines += ["\nMarking guide:", guide]
    print(printable("\n".join(lines)))


def image_guards() -> Guards:
    """The most that this kernel offers."""
    from gradeline.server.filesystem import landlock_works  # needs Linux

    return Guards(landlock=landlock_works(), user=True)


def logged(guards: Guards) -> Guards:
    print(f"Guards: a second user, seccomp{', Landlock' if guards.landlock else ''}.", flush=True)
    return guards


def main(root: str) -> None:
    guards = logged(image_guards())
    timeout = number(os.environ.get("TIMEOUT_SECONDS")) or 0
    Container(Path(root), guards, timeout if 0 < timeout < 86_400 else DEFAULT_TIMEOUT).run()


if __name__ == "__main__":
    main(sys.argv[1])
