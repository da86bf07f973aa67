"""Blackboard: title_username_attempt_time_file, with "attempt" in the instructor's language."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from gradeline.core.wording import printable
from gradeline.gradebook.intake.entries import Entry
from gradeline.gradebook.intake.layouts.placed import Placed, handed_in, text_of
from gradeline.gradebook.intake.students import Student

_TIME = re.compile(r"_(?P<time>20\d\d(?:-\d\d){5})(?:\.txt$|_(?P<file>.+))")


class BlackboardName(NamedTuple):
    entry: Entry
    who: str  # the title and the username
    submitted: datetime
    file: str  # empty for a receipt


def blackboard(entries: list[Entry], stem: str) -> Iterator[Placed]:
    names = [name for entry in entries if (name := _read(entry))]
    # The title and the username may both hold underscores. Receipts tell them apart.
    words = zip(*(name.who.split("_")[:-1] for name in names), strict=False)
    title = "".join(f"{same[0]}_" for same in takewhile(lambda same: len(set(same)) == 1, words))
    receipts = {}
    for name in names:
        if not name.file and (student := _on_receipt(name)):
            receipts[name.who] = student
            title = name.who.removesuffix(student.id)
    for name in names:
        username = name.who.removeprefix(title)
        student = receipts.get(name.who) or Student(username, "", {"username": username})
        submission = replace(handed_in(student, name.file, name.entry), submitted=name.submitted)
        submission = submission if name.file else replace(submission, parts=())
        yield Placed(name.entry, submission, name.file, str(name.submitted))


def _read(entry: Entry) -> BlackboardName | None:
    if found := _TIME.search(entry.name):
        who, _, word = entry.name[: found.start()].rpartition("_")
        has_title = "_" in who or word == "attempt"
        if who and has_title and word and not re.search(r"\d", word):
            with suppress(ValueError):
                submitted = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
                return BlackboardName(entry, who, submitted, found["file"] or "")
    return None


def _on_receipt(receipt: BlackboardName) -> Student | None:
    """Only the end of the first line, `Name: ... (username)`, is beyond the student's reach."""
    line = re.split(r"[\r\n]", text_of(receipt.entry), maxsplit=1)[0].strip()
    label_and_name, bracket, username = line.removesuffix(")").rpartition("(")
    if not (bracket and username and receipt.who.endswith(f"_{username}")):
        return None
    name = re.split("[:\uff1a]", label_and_name, maxsplit=1)[-1]
    return Student(username, printable(name.strip()), {"username": username})
