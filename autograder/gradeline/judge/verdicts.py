"""Turns the outcomes of one submission's tests into results, with feedback and hints."""

import contextlib
import copy
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from gradeline.core.points import add_points
from gradeline.core.results import CaseResult, Diagnosis
from gradeline.core.spec import Spec
from gradeline.judge.cases import Case
from gradeline.judge.comparing.compare import Failure
from gradeline.judge.diagnosis.common_mistakes import COMMON_HINTS
from gradeline.judge.diagnosis.feedback import hidden_feedback, public_feedback
from gradeline.judge.diagnosis.general import general_hints, match_some
from gradeline.judge.diagnosis.naming import AnswerKey, match_outputs, name_failure
from gradeline.judge.diagnosis.signature import signature
from gradeline.judge.proxy import Event
from gradeline.judge.tries import StageOutcome
from gradeline.protocol.messages import Answer

# A value that cannot be matched or shown costs its hint, never the whole submission's grade.
_ODD_VALUE = (ArithmeticError, LookupError, RecursionError, TypeError, ValueError)


class Verdicts:
    def __init__(self, spec: Spec, key: AnswerKey) -> None:
        self.spec = spec
        self.key = key
        self.cases: defaultdict[str, list[CaseResult]] = defaultdict(list)
        self.lost: defaultdict[str, set[Case]] = defaultdict(set)  # and not given back
        self._places: dict[Case, int] = {}  # among its exercise's results
        self._choices = {exercise.id for exercise in spec.exercises if exercise.kind == "choice"}
        self._earlier: defaultdict[str, dict[Case, list[Event]]] = defaultdict(dict)

    def draft(self) -> "Verdicts":
        """A copy in which points can be given back, and which may then be adopted."""
        draft = copy.copy(self)
        draft.cases = defaultdict(list, {name: list(found) for name, found in self.cases.items()})
        draft.lost = self.lost.copy()
        return draft

    def adopt(self, draft: "Verdicts") -> None:
        self.cases, self.lost = draft.cases, draft.lost

    @property
    def points_lost(self) -> float:
        return add_points(case.points for cases in self.lost.values() for case in cases)

    def is_explained(self, exercise: str, outcome: StageOutcome) -> bool:
        """Whether the failure is a known mistake, and so the exercise's own."""
        matched = self._match(exercise, outcome)
        named = (self._mistake(case, outcome, matched) for case in outcome.errors)
        # Any statement that was skipped may have been the one to define a name.
        return any(mistake and mistake.id != "undefined_name" for mistake in named)

    def is_known(self, exercise: str, outcome: StageOutcome) -> bool:
        """Whether it returns just what a known mistake does, as no other code would make it."""
        matched = self._match(exercise, outcome)
        known = (m for m in self.key.mistakes if m.exercise == exercise and not m.has_unknown)
        return any(mistake.id == matched for mistake in known)

    def add(self, exercise: str, cases: list[Case], outcome: StageOutcome) -> None:
        for case in outcome.errors.keys() & outcome.events.keys():
            self.key.signature(case)  # raises if the reference fails too: then the fault is ours
        matched = self._match(exercise, outcome)
        self._earlier[exercise] |= _telling(outcome)
        self.lost[exercise].update(outcome.errors)
        hints = self._hints(exercise, outcome, matched)
        for case in cases:
            result = CaseResult(
                title=case.title,
                hidden=case.stage == "hidden",
                max_points=case.points,
                passed=case not in outcome.errors,
                built_on=outcome.built_on,
                is_sealed=case.stage == "hidden" and exercise in self._choices,
            )
            if error := outcome.errors.get(case):
                mistake = hints.get(case)
                feedback = self._feedback(case, outcome, mistake)
                symptom = hidden_feedback(error)
                result = replace(
                    result, feedback=feedback, mistake=mistake, symptom=symptom, test=case.test
                )
            self._places[case] = len(self.cases[exercise])
            self.cases[exercise].append(result)

    def give_back(
        self,
        exercise: str,
        cases: list[Case],
        again: StageOutcome,
        title: str,
        *,
        is_sealed: bool = False,
    ) -> None:
        """What students have seen must not change, so the points return as a hidden entry."""
        lost = self.lost[exercise]
        points = add_points([*(case.points for case in cases if case in lost), -again.loss[0]])
        if points > 0:
            self.lost[exercise] = lost.difference(cases).union(again.errors)
            results = self.cases[exercise]
            # Unless the second try lost something else, it explains which points came back.
            for case in lost - self.lost[exercise] if lost >= again.errors.keys() else ():
                results[self._places[case]] = replace(results[self._places[case]], is_excused=True)
            entry = CaseResult(title, True, 0, True, built_on=again.built_on, given_back=points)
            results.append(replace(entry, is_sealed=is_sealed))

    def name_first_causes(self, *, hidden: bool, sealed: bool = False) -> None:
        """Ours also stands in for a right exercise that calls a wrong one, which is the cause.

        The names depend on all that is known, so call this before anything more secret is.
        """
        for results in list(self.cases.values()):
            for place, case in enumerate(results):
                if case.built_on and (case.hidden, case.is_sealed) == (hidden, sealed):
                    results[place] = replace(case, built_on=self._first_causes(case.built_on))

    def _first_causes(self, names: Iterable[str], seen: tuple[str, ...] = ()) -> tuple[str, ...]:
        causes: list[str] = []
        for name in names:
            cases = () if self.lost.get(name) or name in seen else self.cases.get(name, ())
            deeper = dict.fromkeys(other for case in cases for other in case.built_on)
            causes += self._first_causes(deeper, (*seen, name)) or [name]
        return tuple(dict.fromkeys(causes))

    def _match(self, exercise: str, outcome: StageOutcome) -> str | None:
        if not (outcome.errors and _telling(outcome)):
            return None
        if not outcome.is_matched:
            outcome.is_matched = True
            events = self._earlier[exercise] | _telling(outcome)
            with contextlib.suppress(*_ODD_VALUE):
                seen = {case: signature(found) for case, found in events.items()}
                outcome.matched = match_outputs(self.key, exercise, seen)
        return outcome.matched

    def _hints(
        self, exercise: str, outcome: StageOutcome, matched: str | None
    ) -> dict[Case, Diagnosis]:
        """A general hint is the last resort. It explains too little to spare an answer a retry."""
        named = {c: hint for c in outcome.errors if (hint := self._mistake(c, outcome, matched))}
        if len(named) == len(outcome.errors) or any(c.mistake for c in self.cases[exercise]):
            return named
        rest = {
            c: e for c, e in _telling(outcome).items() if c in outcome.errors and c not in named
        }
        with contextlib.suppress(*_ODD_VALUE):
            for case, other in match_some(self.key, exercise, rest).items():
                if hint := self._mistake(case, outcome, other):
                    named[case] = hint
            return named or general_hints(self.key, rest, outcome.errors)
        return named

    def _mistake(self, case: Case, outcome: StageOutcome, matched: str | None) -> Diagnosis | None:
        if outcome.answer.state == "syntax error":
            return Diagnosis("syntax_error", COMMON_HINTS["syntax_error"])
        events = outcome.events.get(case, [])
        named = name_failure(
            self.key, case.exercise, outcome.errors[case], events, matched if events else None
        )
        if not named and events and _works_on_outside_table(outcome.answer, events[-1]):
            return name_failure(self.key, case.exercise, Failure(""), events, "reads_outside")
        return named

    def _feedback(self, case: Case, outcome: StageOutcome, mistake: Diagnosis | None) -> str:
        error, events = outcome.errors[case], outcome.events.get(case, [])
        if case.stage == "hidden":
            return hidden_feedback(error)
        try:
            lines = [public_feedback(self.spec, error, events)]
        except _ODD_VALUE:
            return hidden_feedback(error)
        if (outside := ", ".join(outcome.answer.outside_data[:5])) and self._blames_outside(
            mistake
        ):
            lines.append(f"Your function reads {outside} from outside, not from its arguments.")
        return "\n".join([*lines, *outcome.answer.remarks])

    def _blames_outside(self, mistake: Diagnosis | None) -> bool:
        """A mistake with a free number has a fixed value where an argument should decide."""
        fixed = {known.id for known in self.key.mistakes if known.has_unknown}
        return mistake is not None and mistake.id in {"reads_outside", *fixed}


def _telling(outcome: StageOutcome) -> dict[Case, list[Event]]:
    """Without our own public tests, after which a hint would tell whether a guess is near."""
    return {c: e for c, e in outcome.events.items() if c.stage == "hidden" or not c.is_built_in}


def _works_on_outside_table(answer: Answer, last: Event) -> bool:
    """Reading one is no fault. It is one in place of a parameter, or if their sizes clash."""
    if not last.raised:
        return bool(answer.outside_tables and answer.ignores_a_parameter)
    words = re.findall(r"\w+", "".join(last.raised.frames[-1:]))
    is_clash = last.raised.builtin_class in ("ValueError", "IndexError")
    return is_clash and any(
        answer.ignores_a_parameter or name in words for name in answer.outside_tables
    )
