"""Files and written answers that are the same for students who did not hand in together."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache

from gradeline.gradebook.ledger.authorship import graded_file_digests, handing_in, stored_roster
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.output.summary import StudentLine

# Shorter answers are alike by chance. In bytes, since a Chinese character says more than a letter.
_SHORTEST_ANSWER = 80


@dataclass(frozen=True)
class Identical:
    lines: list[StudentLine]
    exercise: str = ""  # "" for the whole file
    answer: str = ""


def identical_work(store: Store, lines: Sequence[StudentLine]) -> list[Identical]:
    """Files first. An answer is left out if only students with one file share it."""
    book = store.book
    written = [exercise.id for exercise in book.version.exercises if exercise.kind == "written"]
    begun, handed_out = [], set[str]()
    for line in lines:
        grade = line.grade
        if book.uploads[grade.upload].attempted and not grade.outline.failure:
            has_work = any(grade.outline.tested.values()) or any(grade.outline.answers.values())
            begun += [line] if has_work or grade.outline.mistakes else []
        else:
            handed_out.update(map(_words, grade.outline.answers.values()))
    digests = graded_file_digests(store, {line.grade.upload for line in begun})
    files, answers = defaultdict(list), defaultdict(list)
    for line in begun:
        files[digests[line.grade.upload]].append(line)
        for name in written:
            words = _words(line.grade.outline.answers.get(name, ""))
            if len(words.encode(errors="replace")) >= _SHORTEST_ANSWER and words not in handed_out:
                answers[name, words].append(line)

    roster = cache(lambda: stored_roster(book))  # slow to read, and seldom needed

    def team(line: StudentLine) -> Hashable:
        listed = roster()
        enrolment = listed.by_id.get(line.grade.student.id) if listed else None
        return (enrolment and enrolment.group) or handing_in(book, line.grade.upload)

    def are_apart(alike: list[StudentLine]) -> bool:
        others = [line for line in alike if line.grade.upload != alike[0].grade.upload]
        return any(team(line) != team(alike[0]) for line in others)

    return [Identical(alike) for alike in files.values() if are_apart(alike)] + [
        Identical(alike, name, alike[0].grade.outline.answers[name])
        for (name, _), alike in answers.items()
        if len({digests[line.grade.upload] for line in alike}) > 1 and are_apart(alike)
    ]


def _words(answer: str) -> str:
    return " ".join(answer.casefold().split())
