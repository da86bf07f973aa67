"""How each LMS names the files in its download.

A layout turns entries into one submission for each entry that it recognises.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from typing import Any

from gradeline.core.errors import Unreadable, UserError
from gradeline.core.wording import printable
from gradeline.gradebook.intake.entries import Entry
from gradeline.gradebook.intake.students import IdKind, Lms, Student, Submission
from gradeline.gradebook.intake.times import parse_time

Placed = Iterator[tuple[Entry, Submission | None]]  # None: the LMS's own file
Layout = Callable[[list[Entry], str], Placed]  # also takes the templates' stem

_CANVAS_NAME = r"(?P<name>[^\WA-Z]*?)_(?P<late>LATE_)?"
_CANVAS_FILE = r"_(?P<upload>[1-9]\d*)_(?P<file>.+)"
_NOT_A_DATE = r"(?!(19|20)\d\d_\d\d?_|\d\d?_\d\d?_(19|20)\d\d\D)"
_CANVAS = [
    re.compile(r"(?P<name>)(?P<late>LATE_)?anon_(?P<id>[^\W_]{5})" + _CANVAS_FILE),
    # A group's name may end in a small number, as in team_3.
    re.compile(_CANVAS_NAME + _NOT_A_DATE + r"(?P<id>[1-9]\d{2,})" + _CANVAS_FILE),
    re.compile(_CANVAS_NAME + _NOT_A_DATE + r"(?<!_20\d\d_)(?P<id>[1-9]\d?)" + _CANVAS_FILE),
    re.compile(_CANVAS_NAME + r"(?P<id>\d+)_(?P<upload>)(?P<file>(text|link)\.html)"),
]
_CANVAS_COPY = re.compile(r"(.+?)-(?:\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.\w+)")
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(\.txt|_(?P<file>.+))")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>[^-]*\d{4}[^-]*?)( - (?P<file>.+))?"
)
_GRADESCOPE_METADATA = "submission_metadata.yml"
# Earlier results are nearly all of the file, and bare "..." lines are not valid YAML there.
_GRADESCOPE_UNUSED = re.compile(r"^(  :(results|history):.*\n((   |  - ).*\n|\n)*|\.\.\.$)", re.M)


def _one(student: Student, name: str | None, entry: Entry, **details: Any) -> Submission:
    return Submission(student.id, (student,), ((name or "", entry),), **details)


def plain(entries: list[Entry], stem: str) -> Placed:
    shared = Counter(entry.stem for entry in entries)
    for entry in entries:
        name = "" if entry.is_folder and shared[entry.stem] == 1 else entry.name
        yield entry, _one(Student(entry.stem, ids={"any": entry.stem}), name, entry)


def canvas(entries: list[Entry], stem: str) -> Placed:
    found = [
        (entry, match)
        for entry in entries
        if (match := next(filter(None, (form.fullmatch(entry.name) for form in _CANVAS)), None))
    ]
    people = {(match["id"], match["name"]) for _, match in found}
    if len(people) >= 2 * len(dict(people)):
        return  # many names to one number: these are not user ids
    for entry, match in sorted(found, key=lambda pair: int(pair[1]["upload"] or 0)):
        name = match["file"]
        # Canvas numbers a file whose name was taken. A module needs its own name back.
        if (copy := _CANVAS_COPY.fullmatch(name)) and (copy[1] == stem or copy[2] == ".py"):
            name = copy[1] + copy[2]
        student = Student(match["id"], match["name"], {"canvas": match["id"]})
        yield entry, _one(student, name, entry, flagged_late=bool(match["late"]))


def moodle(entries: list[Entry], stem: str) -> Placed:
    for entry in entries:
        if match := _MOODLE.fullmatch(entry.name):
            student = Student(match["id"], match["name"], {"moodle": match["id"]})
            yield entry, _one(student, match["file"], entry)


def blackboard(entries: list[Entry], stem: str) -> Placed:
    found = [(entry, match) for entry in entries if (match := _BLACKBOARD.fullmatch(entry.name))]
    # The title and the username may both hold underscores. Receipts tell them apart.
    words = zip(*(match["who"].split("_")[:-1] for _, match in found), strict=False)
    title = "".join(f"{same[0]}_" for same in takewhile(lambda same: len(set(same)) == 1, words))
    receipts = {}
    for entry, match in found:
        named = None if match["file"] else re.match(r".*?: *(.*) \((.+)\)", _text(entry))
        if named and match["who"].endswith(f"_{named[2]}"):
            receipts[match["who"]] = printable(named[1]), named[2]
            title = match["who"].removesuffix(named[2])
    for entry, match in found:
        name, username = receipts.get(match["who"], ("", match["who"].removeprefix(title)))
        with suppress(ValueError):
            submitted = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            student = Student(username, name, {"username": username})
            submission = _one(student, match["file"], entry, submitted=submitted)
            yield entry, submission if match["file"] else replace(submission, parts=())


def brightspace(entries: list[Entry], stem: str) -> Placed:
    for entry in entries:
        if match := _BRIGHTSPACE.fullmatch(entry.name):
            name = match["name"]
            ids: dict[IdKind, str] = {"brightspace": match["id"]}
            if login := re.fullmatch(r"([a-z0-9._@-]+|\S*\d\S*) ([^\sa-z]\S* .+)", name):
                ids["username"], name = login.groups()
            try:
                # The colon is missing: 115 PM is a quarter past one.
                time = parse_time(re.sub(r"(\d\d?)(\d\d)(\s*[AP]M)?$", r"\1:\2\3", match["time"]))
            except ValueError:
                continue
            yield entry, _one(Student(match["id"], name, ids), match["file"], entry, submitted=time)
        elif entry.name == "index.html":
            yield entry, None


def gradescope(entries: list[Entry], stem: str) -> Placed:
    by_name = {entry.name: entry for entry in entries}
    if _GRADESCOPE_METADATA not in by_name:
        return
    yield by_name[_GRADESCOPE_METADATA], None
    for name, students, submitted in _gradescope_metadata(by_name[_GRADESCOPE_METADATA]):
        entry = by_name.get(name, Entry(name, True, list, list))
        if students:
            yield entry, Submission(name, students, (("", entry),), submitted)


def _gradescope_metadata(entry: Entry) -> list[tuple[str, tuple[Student, ...], datetime | None]]:
    import yaml

    try:
        text = _GRADESCOPE_UNUSED.sub("", _text(entry).replace("\r\n", "\n"))
        # The base loader keeps an id such as 0123 as text.
        listed = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        people = [person for details in listed.values() for person in details[":submitters"]]
        owners = Counter(sid for sid, _ in {(p.get(":sid"), p.get(":email")) for p in people})
        return [
            (
                name,
                tuple(filter(None, (_submitter(p, owners) for p in details[":submitters"]))),
                parse_time(details[":created_at"]) if details.get(":created_at") else None,
            )
            for name, details in listed.items()
        ]
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{entry.name} is damaged. Export the submissions again.") from error


def _submitter(person: dict[str, str], owners: Counter[str]) -> Student | None:
    """Students type their own id, so two may share one. Their addresses then stand in."""
    sid, email, name = (printable(person.get(key, "")) for key in (":sid", ":email", ":name"))
    ids: dict[IdKind, str] = {}
    if sid not in ("", "null", "~") and owners[sid] == 1:
        ids["sid"] = sid
    if email:
        ids["email"] = email
    return Student(next(iter(ids.values())), name, ids) if ids else None


def _text(entry: Entry) -> str:
    try:
        return entry.read().decode("utf-8-sig", errors="replace")
    except (Unreadable, OSError):
        return ""


LMS_LAYOUTS: dict[Lms, Layout] = {
    "gradescope": gradescope,
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "canvas": canvas,
}
