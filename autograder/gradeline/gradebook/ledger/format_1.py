"""Upgrades a store of format 1, which held only each student's latest work and marks."""

import base64
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gradeline.core.errors import UserError
from gradeline.core.results import result_from_dict
from gradeline.core.spec import Exercise
from gradeline.course.assignment import kit
from gradeline.gradebook.intake.roster import Roster
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.exercise_marks import former_names
from gradeline.gradebook.ledger.facts import (
    FORMAT_1_MARKER,
    AssignmentVersion,
    GradeChange,
    OnTime,
    Placement,
    Rename,
    RosterFile,
    StoredMark,
    Upload,
    short_digest,
)
from gradeline.gradebook.ledger.grades import derive_grade
from gradeline.gradebook.ledger.mark_rules import MarkTarget, reach_of
from gradeline.gradebook.ledger.roster_entries import add_roster_entries
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import now

Record = dict[str, Any]


def migrate(store: Store) -> None:
    """Inside the caller's transaction. The old tables stay, unread, under new names."""
    run, at = store.database.execute, now()
    records = {s: json.loads(text) for s, text in run("SELECT student, record FROM records")}
    if records:
        _add_version(store, records)
        _add_uploads(store, records, at)
        _add_renames(store, records)
        _add_marks(store, records, at)
        _add_published_grades(store, records, at)
    if roster := store.setting("roster"):
        label, data = roster
        store.add(RosterFile(label, data))
        # Its times are those of the work at hand. Without a late policy they were never read.
        with suppress(UserError):
            add_roster_entries(store, Roster(base64.b64decode(data), label, with_times=True), ())
    for table in ("records", "results"):
        run(f"ALTER TABLE {table} RENAME TO format_1_{table}")


def _add_version(store: Store, records: dict[str, Record]) -> None:
    # The result that was stored last is one of the latest version.
    query = "SELECT student FROM results ORDER BY rowid DESC"
    last = records[store.database.execute(query).fetchall()[0][0]]
    owner = store.setting("owner")
    name, course = owner["name"], Path(owner["course"])
    folder = (course if course.is_absolute() else kit()) / "solutions" / name
    exercises = tuple(
        Exercise(e["id"], e["title"], e["points"], e["kind"]) for e in store.setting("exercises")
    )
    lateness = {student: record["late_percent"] for student, record in records.items()}
    version = AssignmentVersion(last["assignment"], name, name, exercises, folder=str(folder))
    store.add(replace(version, format_1_lateness=lateness))


def _add_uploads(store: Store, records: dict[str, Record], at: str) -> None:
    groups: dict[tuple[str, ...], list[Record]] = {}
    for record in records.values():
        shared = (record["source"], record["content"], record["assignment"], *record["group"])
        groups.setdefault((*shared, record["submitted"] or ""), []).append(record)
    on_time = []
    for number, members in enumerate(groups.values(), start=1):
        record, content = members[0], members[0]["content"]
        students = tuple(Student(**member["student"]) for member in members)
        upload = Upload(
            number, record["source"], content, short_digest(content), record["submitted"], at, True
        )
        placement = Placement(number, students, flagged_late=record["flagged_late"])
        store.add(
            replace(upload, from_format_1=True), replace(placement, notes=(*record["notes"],))
        )
        query = "SELECT result FROM results WHERE student = ?"
        (text,) = store.database.execute(query, [students[0].id]).fetchone()
        store.add_result(number, result_from_dict(json.loads(text)), record["assignment"], "")
        # Format 1 gave a reason with no penalty when it took an unknown time for on time.
        if record["late_reason"] and record["late_percent"] == 0:
            on_time.append(number)
    if on_time:
        store.add(OnTime(tuple(on_time), FORMAT_1_MARKER, at))
    rows = [(student, record["folder"]) for student, record in records.items()]
    store.database.executemany("INSERT INTO pages VALUES (?, ?, '')", rows)


def _add_renames(store: Store, records: dict[str, Record]) -> None:
    """Format 1 also called it a new id when a student left a group. Those are left out."""
    renamed = store.setting("renamed", {})
    for old in renamed:
        reached = [old]
        for student in reached:  # grows, for an id that was replaced in turn
            reached += [new for new in renamed.get(student, ()) if new not in reached]
        heirs = [records[student] for student in reached if student in records]
        successors = tuple(
            heir["student"]["id"]
            for heir in heirs
            if old in (heir["source"], *heir["student"]["ids"].values())
        )
        if successors and old not in records:
            store.add(Rename(old, successors))


def _add_marks(store: Store, records: dict[str, Record], at: str) -> None:
    book, marks = store.book, store.setting("marks", {})
    exercises = {exercise.id: exercise for exercise in book.version.exercises}
    # Members without a mark took that of the first member who had one.
    order = [s for record in records.values() for s in record["group"]]
    for student in dict.fromkeys([*order, *marks]):
        upload = book.work[student][0] if student in book.work else None
        for name, fields in marks.get(student, {}).items():
            answer_id, points = fields["answer"], fields["points"]
            exercise = exercises.get(name)
            out_of = exercise.points if exercise and (points or 0) <= exercise.points else 0
            mark = StoredMark(
                short_digest(student, name, at),
                student,
                name,
                answer_id,
                out_of,
                points,
                fields["comment"],
                FORMAT_1_MARKER,
                at,
                sets_points=points is not None,
                extra=fields["extra"],
            )
            store.add(_on_present_work(book, mark, upload) if upload else mark)


def _on_present_work(book: Book, mark: StoredMark, upload: int) -> StoredMark:
    own = book.uploads[upload].answer_id
    if mark.answer_id and not book.same_answer(mark.exercise, mark.answer_id, own):
        return mark
    reach = reach_of(book, mark.student, upload, MarkTarget(mark.exercise, own, mark.out_of))
    shared = reach != "student" and mark.points is not None
    return replace(
        mark,
        answer_id=own,
        upload=upload,
        shared=shared,
        group_comment=mark.comment if shared and reach == "group" else "",
        tested=book.outline(upload).tested.get(mark.exercise),
    )


def _add_published_grades(store: Store, records: dict[str, Record], at: str) -> None:
    """What students were last told is the start of each history, so any difference is listed."""
    former, changes = former_names(store.book), []
    for student, record in records.items():
        state = derive_grade(store.book, student, former).state()
        try:
            path = store.folder / "students" / record["folder"] / "results.json"
            published = json.loads(path.read_bytes())
            status, score = published["extra_data"]["status"], published["score"]
            total = score if status in ("graded", "pending") else None
        except (OSError, ValueError, KeyError):
            status, total = state.status, state.total
        changes.append(GradeChange(student, at, "", replace(state, status=status, total=total)))
    store.add_changes(changes)
