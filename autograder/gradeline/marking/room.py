"""Answers each request of the page, one at a time, from a ledger that is up to date."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import render_template

from gradeline.core.errors import Unreadable, UserError
from gradeline.core.spec import Exercise
from gradeline.core.wording import printable
from gradeline.gradebook.ledger.database import explained
from gradeline.gradebook.ledger.decisions import find_student
from gradeline.gradebook.ledger.rubric import standing_items
from gradeline.gradebook.ledger.store import Store
from gradeline.marking.answers import Answers, ListedAnswer
from gradeline.marking.asked import Asked
from gradeline.marking.lists import WAITING, Presence, answer_lists, next_to_mark
from gradeline.marking.publisher import Publisher
from gradeline.marking.saving import SaveOutcome, save_item, save_mark
from gradeline.marking.submission import files_html
from gradeline.marking.views import MarkersPlace, files_state, view

Reply = dict[str, Any]


class MarkingRoom:
    def __init__(self, store: Store, publisher: Publisher) -> None:
        self._store, self._publisher = store, publisher
        self._answers = Answers(store)
        self._answers.catch_up()
        self._presence = Presence()
        self._turn = threading.Lock()

    def look(self, asked: Asked) -> Reply:
        with self._current():
            return self._reply(asked, SaveOutcome(), is_whole=not asked.get("isBrief", bool))

    def mark(self, asked: Asked) -> Reply:
        by, request = asked.marker(), asked.mark()
        with self._current():
            with self._saving(asked) as exercise:
                outcome = save_mark(self._store, self._answers, exercise, request, by)
            return self._reply(asked, outcome, is_whole=outcome.is_clash)

    def item(self, asked: Asked) -> Reply:
        by, request = asked.marker(), asked.item()
        with self._current():
            with self._saving(asked) as exercise:
                outcome = save_item(self._store, self._answers, exercise, request, by)
            return self._reply(asked, outcome, is_whole=True)

    def submission(self, asked: Asked) -> Reply:
        with self._current():
            entry = self._answers.find(self._exercise(asked), asked.get("answer", str))
            if not entry:
                raise UserError("This student no longer has a submission.")
            upload = self._store.book.uploads[entry.grade.upload]
            if not (upload.refusal or self._store.has_files(upload.content)):
                raise UserError("Gradeline 0.1.0 kept no files. Grade the download again.")
            graded = self._store.result(upload.number).file
        try:
            files = self._store.files(upload)
        except Unreadable as problem:
            raise UserError(str(problem)) from problem
        shown = files_html(files, graded, with_names=asked.get("withNames", bool))
        return {"html": printable(render_template("submission.html", files=shown))}

    @contextmanager
    def _current(self) -> Iterator[None]:
        with self._turn, explained(self._store.folder):
            self._store.refresh()
            self._answers.catch_up()
            yield

    @contextmanager
    def _saving(self, asked: Asked) -> Iterator[Exercise]:
        with self._store.transaction():
            self._answers.catch_up()
            if (exercise := self._exercise(asked)).id != asked.get("exercise", str):
                raise UserError("The assignment no longer has this question.")
            yield exercise
        self._answers.catch_up()

    def _exercise(self, asked: Asked) -> Exercise:
        """The one that was asked for, or else the first with answers to mark."""
        exercises = self._store.book.version.exercises
        if found := [e for e in exercises if e.id == asked.get("exercise", str)]:
            return found[0]
        written = [e for e in exercises if e.by_staff]
        waiting = (e for e in written if any(a.state == "waiting" for a in self._answers.to(e)))
        return next(waiting, (written or exercises)[0])

    def _reply(self, asked: Asked, outcome: SaveOutcome, *, is_whole: bool) -> Reply:
        return {
            "view": view(self._store, self._answers, self._place(asked), is_whole=is_whole),
            "files": files_state(self._store, self._publisher.progress),
            "isSaved": outcome.is_saved,
            "isClash": outcome.is_clash,
            "text": printable(outcome.text),
        }

    def _place(self, asked: Asked) -> MarkersPlace:
        marker, exercise = asked.marker(), self._exercise(asked)
        items = standing_items(self._store.book, exercise.id)
        lists = answer_lists(exercise, self._answers.to(exercise), items)
        listed = name if (name := asked.get("list", str)) in lists else next(iter(lists))
        others = self._presence.others(marker, exercise.id)
        entry = self._answers.find(exercise, asked.get("answer", str))
        here, entries = entry.number if entry else 0, lists[listed].entries
        match asked.get("go", str):
            case "next" if listed == WAITING:
                entry = next_to_mark(entries, here, others)
            case "next":
                entry = next((other for other in entries if other.number > here), None)
            case "previous":
                earlier = self._answers.to(exercise) if listed == WAITING else entries
                entry = next((e for e in earlier[::-1] if e.number < here or not here), entry)
            case "student":
                entry = self._student(exercise, asked.get("student", str))
        self._presence.note(marker, exercise.id, entry.handle if entry else "")
        return MarkersPlace(exercise, lists, listed, entry, others, asked.get("withNames", bool))

    def _student(self, exercise: Exercise, typed: str) -> ListedAnswer:
        """By id, or by a part of their name that fits one student."""
        book, words = self._store.book, typed.casefold().split()
        entries = self._answers.to(exercise)
        try:
            student = book.present_ids(find_student(book, typed))[0]
            found = [entry for entry in entries if entry.row.student == student]
        except UserError:
            found = [
                e for e in entries if all(w in e.grade.student.label.casefold() for w in words)
            ]
        if len(found) != 1:
            count = f"{len(found):,} students fit" if found else "No student fits"
            raise UserError(f"{count} {typed[:80]!r}. Give an id from grades.csv, or a name.")
        return found[0]
