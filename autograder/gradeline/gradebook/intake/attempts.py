"""Joins the files of each attempt, and chooses the attempt that counts for each student."""

from collections import defaultdict
from dataclasses import replace

from gradeline.core.errors import UserError
from gradeline.core.spec import Spec
from gradeline.gradebook.intake.layouts.placed import Placed
from gradeline.gradebook.intake.students import Student, Submission
from gradeline.gradebook.intake.untouched import attempted, readable_files


def latest_attempts(placed: list[Placed], spec: Spec) -> list[Submission]:
    pieces: dict[tuple[str, str], list[Submission]] = defaultdict(list)
    for one in placed:
        if one.submission:
            named = replace(one.submission, download_names=(one.entry.name,))
            pieces[named.source, one.attempt].append(named)
    by_student = defaultdict(list)
    for attempt in map(_join, pieces.values()):
        for student in attempt.students:
            by_student[student.id].append(attempt)
    chosen: dict[tuple[str, ...], Submission] = {}
    owners: dict[tuple[str, ...], list[Student]] = defaultdict(list)
    for student_id, own in by_student.items():
        attempt = _choose(own, spec)
        chosen[attempt.download_names] = attempt
        owners[attempt.download_names] += [s for s in attempt.students if s.id == student_id][:1]
    return [replace(attempt, students=tuple(owners[key])) for key, attempt in chosen.items()]


def _join(pieces: list[Submission]) -> Submission:
    """A later file replaces an earlier one of the same name."""
    parts = [part for piece in pieces for part in piece.parts]
    last = {name: entry for name, entry in parts if not entry.is_folder}
    replaced = [entry for name, entry in parts if not entry.is_folder and last[name] is not entry]
    notes = [note for piece in pieces for note in piece.notes]
    notes += [f"{entry.name} was replaced by a later upload." for entry in replaced]
    return replace(
        pieces[0],
        parts=tuple((name, e) for name, e in parts if e.is_folder or last[name] is e),
        download_names=tuple(name for piece in pieces for name in piece.download_names),
        flagged_late=any(piece.flagged_late for piece in pieces) or pieces[0].flagged_late,
        notes=tuple(dict.fromkeys(notes)),
    )


def _choose(attempts: list[Submission], spec: Spec) -> Submission:
    """The latest with answers: a PDF or a blank template sent afterwards replaces nothing."""
    if len(attempts) == 1:
        return attempts[0]
    ordered = sorted(attempts, key=lambda a: a.submitted.timestamp() if a.submitted else 0)[::-1]
    chosen, *earlier = [a for a in ordered if attempted(readable_files(a), spec)] or ordered[:1]
    if rival := next((attempt for attempt in earlier if not attempt.submitted), None):
        raise UserError(
            f"It is not known which came later: {chosen.download_names[0]} or "
            f"{rival.download_names[0]}. Remove the one that does not count."
        )
    when = f"{chosen.submitted:%Y-%m-%d %H:%M}" if chosen.submitted else chosen.source
    which = "the latest" if chosen is ordered[0] else "the latest with answers in it"
    note = f"Of {len(attempts)} attempts, {which} was graded ({when})."
    same = (attempt for attempt in reversed(earlier) if attempt.students == chosen.students)
    return replace(chosen, notes=(*chosen.notes, note), earlier=tuple(same))
