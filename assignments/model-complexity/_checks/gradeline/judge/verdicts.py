"""Turns the outcomes of one submission's tests into results, with feedback and hints."""

from collections import defaultdict

from gradeline.core.results import CaseResult, Diagnosis
from gradeline.core.spec import Spec
from gradeline.judge.compare import Failure
from gradeline.judge.connection import Answer
from gradeline.judge.diagnosis.common_mistakes import COMMON_HINTS
from gradeline.judge.diagnosis.feedback import hidden_feedback, public_feedback
from gradeline.judge.diagnosis.naming import AnswerKey, match_outputs, name_failure
from gradeline.judge.diagnosis.signature import signature
from gradeline.judge.proxy import Event
from gradeline.judge.retries import StageOutcome
from gradeline.judge.suite import Case


class Verdicts:
    def __init__(self, spec: Spec, key: AnswerKey, answers: dict[str, Answer]) -> None:
        self.spec = spec
        self.key = key
        self.answers = answers
        self.cases: defaultdict[str, list[CaseResult]] = defaultdict(list)
        self._earlier: defaultdict[str, dict[Case, list[Event]]] = defaultdict(dict)

    def is_explained(self, exercise: str, outcome: StageOutcome) -> bool:
        """Whether the failure is a known mistake, and so the exercise's own."""
        errors = outcome.errors.values()
        is_named = any(isinstance(error, Failure) and error.mistake for error in errors)
        return is_named or self._match(exercise, outcome) is not None

    def add(self, exercise: str, cases: list[Case], outcome: StageOutcome) -> None:
        for case in outcome.errors.keys() & outcome.events.keys():
            self.key.signature(case)  # raises if the reference fails too: then the fault is ours
        matched = self._match(exercise, outcome)
        self._earlier[exercise] |= outcome.events
        for case in cases:
            error = outcome.errors.get(case)
            events = outcome.events.get(case, [])
            self.cases[exercise].append(
                CaseResult(
                    title=case.title,
                    hidden=case.stage == "hidden",
                    max_points=case.points,
                    passed=error is None,
                    feedback=self._feedback(case, error, events) if error else "",
                    mistake=self._mistake(exercise, error, events, matched) if error else None,
                    built_on=outcome.built_on,
                )
            )

    def give_back(self, exercise: str, public: StageOutcome, again: StageOutcome) -> None:
        """What students have seen must not change, so the points return as a hidden entry."""
        points = round(public.loss[0] - again.loss[0], 2)
        if points > 0 and again.built_on:
            title = "Points of the public tests, given back"
            entry = CaseResult(title, True, 0, True, built_on=again.built_on, given_back=points)
            self.cases[exercise].append(entry)

    def _match(self, exercise: str, outcome: StageOutcome) -> str | None:
        if not (outcome.errors and outcome.events):
            return None
        events = self._earlier[exercise] | outcome.events
        try:
            seen = {case: signature(found) for case, found in events.items()}
            return match_outputs(self.key, exercise, seen)
        except _ODD_VALUE:
            return None

    def _mistake(
        self, exercise: str, error: BaseException, events: list[Event], matched: str | None
    ) -> Diagnosis | None:
        if any(f"{kind}Error: " in self.answers[exercise].problem for kind in _UNPARSED):
            return Diagnosis("syntax_error", COMMON_HINTS["syntax_error"])
        if self.answers[exercise].reads_data and not matched:
            matched = "reads_outside"
        return name_failure(self.key, exercise, error, events, matched if events else None)

    def _feedback(self, case: Case, error: BaseException, events: list[Event]) -> str:
        if case.stage == "hidden":
            return hidden_feedback(error)
        try:
            feedback = public_feedback(self.spec, error, events)
        except _ODD_VALUE:
            return hidden_feedback(error)
        if events and (reads := ", ".join(self.answers[case.exercise].reads[:5])):
            feedback += f"\nYour function reads {reads} from outside, not from its arguments."
        return feedback


# A value that cannot be matched or shown costs its hint, never the whole submission's grade.
_ODD_VALUE = (ArithmeticError, LookupError, RecursionError, TypeError, ValueError)
_UNPARSED = ("Syntax", "Indentation", "Tab")
