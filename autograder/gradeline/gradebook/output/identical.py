"""Files and written answers that are the same for students who did not hand in together."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from typing import NamedTuple

from gradeline.core.wording import ONLY_THE_QUESTION
from gradeline.gradebook.ledger.authorship import graded_file_digests, handing_in, stored_roster
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.output.summary import StudentLine

# Shorter answers are alike by chance. In bytes, since a Chinese character says more than a letter.
_SHORTEST_ANSWER = 80


class Identical(NamedTuple):
    lines: list[StudentLine]
    exercise: str = ""  # "" for the whole file
    answer: str = ""


def identical_work(store: Store, lines: Sequence[StudentLine]) -> list[Identical]:
    """Files first. An answer is left out if only students with one file share it."""
    book, exercises = store.book, store.book.version.exercises
    written = [exercise.id for exercise in exercises if exercise.kind == "written"]
    begun, handed_out = [], set[str]()
    for line in lines:
        grade = line.grade
        if book.uploads[grade.upload].attempted and not grade.outline.failure:
            begun.append(line)
        else:
            handed_out.update(map(_words, grade.outline.answers.values()))
    digests = graded_file_digests(store, {line.grade.upload for line in begun})
    # A template of which we have no copy may pass some tests, but hardly most.
    tested = sum(exercise.points for exercise in exercises if not exercise.by_staff)
    least = 0 if book.version.has_template else tested / 2
    files, answers = defaultdict(list), defaultdict(list)
    file_of: dict[int, Hashable] = {}  # by upload
    for line in begun:
        upload, outline = line.grade.upload, line.grade.outline
        # The work may be in a module, beside a main file that nobody edits.
        versions = (outline.versions.get(e.id, "").rpartition(" ")[2] for e in exercises)
        file_of[upload] = digests[upload], *versions
        has_words = not least and any(outline.answers.values())
        if sum(outline.tested.values()) > least or has_words or outline.mistakes:
            files[file_of[upload]].append(line)
        for name in written:
            text = outline.answers.get(name, "")
            words = "" if text.startswith(ONLY_THE_QUESTION) else _words(text)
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
        if len({file_of[line.grade.upload] for line in alike}) > 1 and are_apart(alike)
    ]


def _words(answer: str) -> str:
    return " ".join(answer.casefold().split())
