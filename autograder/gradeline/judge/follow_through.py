"""Gives back the points of an answer that is right, given our version of what it builds on.

Student code sees our values here. So this runs last, in workers of its own, and all that comes of
it is one sealed entry for each exercise. An answer is tested before its worker is given our version
of it, or of anything after it.
"""

import contextlib
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gradeline.core.errors import Unreadable
from gradeline.core.spec import GRADED_STAGES, Exercise
from gradeline.judge.budget import Stopped
from gradeline.judge.cases import Case
from gradeline.judge.comparing.variables import Incomparable, comparison_with
from gradeline.judge.connection import Connection
from gradeline.judge.launcher import Launcher
from gradeline.judge.proxy import ExerciseRun
from gradeline.judge.relay import Relay
from gradeline.judge.retries import Retries
from gradeline.judge.suite import Step
from gradeline.judge.template import template_parameters
from gradeline.judge.tries import Tries
from gradeline.judge.verdicts import Verdicts
from gradeline.protocol.messages import Advance, Answer, Loading, Manner

_TITLE = "Points given back, as this is right given our earlier answers"
_CHANGED_LATER = "Points given back, as this was right until later code changed it"


@dataclass
class FollowThrough:
    tries: Tries
    retries: Retries
    verdicts: Verdicts
    answers: dict[Exercise, Answer]  # as the student's own file gave them
    was_tried: bool = False

    def between_methods(self) -> None:
        """Of two methods that call each other, the later builds on the earlier."""
        for exercise, answer in self.answers.items():
            failed = self._failed_methods(exercise) if answer.state == "ready" else []
            for method in reversed(failed):
                others = {other for other in failed if other != method}
                cases = [case for case in self._cases(exercise) if case.method == method]
                self.was_tried |= bool(others)
                again = self.retries.with_methods(exercise, method, others, cases, answer)
                if again and again.built_on:
                    self.verdicts.give_back(exercise.id, cases, again, _TITLE, is_sealed=True)

    def between_answers(self, launcher: Launcher) -> None:
        """A second assignment may reuse an answer's name, or correct the answer.

        One reading holds for the whole file, since a mix could excuse a mistake everywhere.
        """
        failed = self.retries.failed
        steps = [s for s in self.tries.suite.steps if s.values or s.exercise.id in failed]
        targets = [step for n, step in enumerate(steps) if self._may_gain(step, steps[:n])]
        if not targets:
            return
        self.was_tried = True
        drafts: list[Verdicts] = []
        for draft in self._readings(launcher, steps, targets):
            drafts.append(draft)
            if not any(draft.lost[step.exercise.id] for step in targets):
                break
        self.verdicts.adopt(min(drafts, key=lambda draft: draft.points_lost))

    def _readings(
        self, launcher: Launcher, steps: list[Step], targets: list[Step]
    ) -> Iterator[Verdicts]:
        """As in `Retries`, ours first stand in also for right functions that call a wrong one.

        They imitate the student's last, since what hangs is left out of each later reading.
        """
        reference, folder = self.tries.reference(Loading.AS_WRITTEN), self.tries.suite.folder
        lessons: list[_Lesson] = []

        def read(manner: Manner) -> Iterator[Verdicts]:
            for as_asked in (True, False):
                relay = Relay(frozenset(), reference, folder, may_borrow=True)
                lesson = _Lesson(launcher, relay, as_asked, manner)
                reading = replace(self, verdicts=self.verdicts.draft())
                reading._follow(lesson, steps, targets)
                lessons.append(lesson)
                yield reading.verdicts
                if not lesson.has_reuse:
                    break

        functions = [s.exercise for s in steps if s.exercise.kind == "function"]
        between = frozenset(e.id for e in functions if not self._lost(e)) & self.retries.failed
        right_ones = dict.fromkeys([between, frozenset[str]()])
        for exact in right_ones:
            yield from read(Manner(exact))
        names = frozenset(name for step in steps for name in step.values).union(
            e.id for e in functions
        )
        imitated = self.retries.imitable(names)
        if any(one.has_other_form or imitated & one.relay.used for one in lessons):
            for exact in right_ones:
                yield from read(Manner(exact, imitated))

    def _follow(self, lesson: "_Lesson", steps: list[Step], targets: list[Step]) -> None:
        """Runs the file again, and after each answer puts ours in its place if the two differ."""
        with contextlib.suppress(Unreadable), contextlib.closing(lesson):
            for step in steps[: steps.index(targets[-1]) + 1]:
                answer = lesson.advance(step)
                if step in targets and answer.state == "ready":
                    self._test_again(step.exercise, answer, lesson)
                if step is not targets[-1]:
                    self._replace_if_wrong(step, answer, lesson)

    def _may_gain(self, step: Step, earlier: list[Step]) -> bool:
        """What was left blank, or typed in as a constant, follows from nothing."""
        answer = self.answers.get(step.exercise)
        if not (answer and answer.state in ("ready", "broken") and self._lost(step.exercise)):
            return False
        if step.exercise.is_callable:
            return any(other.values and other.exercise.id in answer.uses for other in earlier)
        return answer.may_need_skipped

    def _test_again(self, exercise: Exercise, answer: Answer, lesson: "_Lesson") -> None:
        cases = self._cases(exercise)
        again = self.tries.run(self._prepare(exercise, lesson), answer, cases)
        used = [name for name in lesson.built_on if name.partition(".")[0] in answer.uses]
        again.built_on = tuple(used or lesson.built_on)
        title = _TITLE if again.built_on else _CHANGED_LATER
        self.verdicts.give_back(exercise.id, cases, again, title, is_sealed=True)

    def _replace_if_wrong(self, step: Step, answer: Answer, lesson: "_Lesson") -> None:
        exercise = step.exercise
        if exercise.kind == "class":
            lesson.replace(step, {}, self._failed_methods(exercise))
        elif exercise.kind == "function":
            is_replaced = self._lost(exercise) or exercise.id in lesson.manner.exact
            lesson.replace(step, {}, [exercise.id] * is_replaced)
        else:
            wrong = {n: v for n, v in step.values.items() if self._differs(step, n, answer, lesson)}
            lesson.replace(step, wrong, [])

    def _differs(self, step: Step, name: str, answer: Answer, lesson: "_Lesson") -> bool:
        """A value that the tests accept may still be another than ours, as a random split is."""
        if answer.state != "ready" or name in answer.lacking or not lesson.connection.is_alive:
            return True
        variables = vars(self.tries.suite.answer_key).values()
        try:
            check = step.comparisons.get(name) or step.comparisons.setdefault(
                name, comparison_with(pickle.loads(step.values[name]), name, variables)
            )
        except Incomparable:
            return self._lost(step.exercise)
        run = self._prepare(step.exercise, lesson)
        return not run.passes(name, lambda student: check(getattr(student, name)))

    def _prepare(self, exercise: Exercise, lesson: "_Lesson") -> ExerciseRun:
        seconds = self.tries.suite.spec.limits.seconds
        return ExerciseRun(exercise, lesson.connection, lesson.relay, seconds)

    def _cases(self, exercise: Exercise) -> list[Case]:
        cases = self.tries.suite.cases
        return [c for c in cases if c.exercise == exercise.id and c.stage in GRADED_STAGES]

    def _lost(self, exercise: Exercise) -> bool:
        return bool(self.verdicts.lost[exercise.id])

    def _failed_methods(self, exercise: Exercise) -> list[str]:
        lost = self.verdicts.lost[exercise.id]
        failed = (case.method for case in self._cases(exercise) if case in lost) if lost else ()
        return list(dict.fromkeys(filter(None, failed)))


@dataclass
class _Lesson:
    """The student's file, run one answer at a time."""

    launcher: Launcher
    relay: Relay
    as_asked: bool
    manner: Manner  # ours stand in for the right functions that it names, too
    has_reuse: bool = False
    has_other_form: bool = False  # a value of ours came in another container than the student's
    built_on: list[str] = field(default_factory=list)  # what has been replaced so far
    _worker: Connection | None = None
    _so_far: list[Advance] = field(default_factory=list)
    _waiting: list[tuple[Step, dict[str, bytes], list[str]]] = field(default_factory=list)

    @property
    def connection(self) -> Connection:
        assert self._worker
        return self._worker

    def replace(self, step: Step, values: dict[str, bytes], functions: list[str]) -> None:
        if values or functions:
            self._waiting.append((step, values, functions))

    def advance(self, step: Step) -> Answer:
        """Answers that one statement of the solution gives are not earlier than each other."""
        values: dict[str, bytes] = {}
        functions: list[str] = []
        while self._waiting and self._waiting[0][0].end < step.end:
            earlier, own_values, own_functions = self._waiting.pop(0)
            values |= own_values
            functions += own_functions
            self.built_on += own_functions or [earlier.exercise.id]
        self.relay.offered |= set(functions)
        parameters = template_parameters(self.launcher.program.spec.code, functions)
        self._so_far.append(
            Advance(
                step.exercise,
                values,
                parameters,
                self.as_asked,
                self.manner,
                step.is_changed_by_calls,
            )
        )
        while True:  # the launcher leaves out what hangs or crashes, and gives up in the end
            requests = self._so_far[-1:]
            if not (self._worker and self._worker.is_alive):
                self._worker, requests = self.launcher.launch(), self._so_far
            with contextlib.suppress(Stopped):
                answer = [self.launcher.advance(self._worker, r, self.relay) for r in requests][-1]
                self.has_reuse |= answer.is_reused
                self.has_other_form |= answer.follows_other_form
                return answer

    def close(self) -> None:
        if self._worker:
            self._worker.close()
