"""Random weeks of grading, with kills, against the model."""

import itertools
import os
import re
import signal
import sqlite3
import sys
import warnings
from dataclasses import dataclass, field

from gradebook_desk import Desk, answer, run, write_files
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)
from ledger_model import BONUS, TESTED, Given, Model, Work

from gradeline.cli import main

PEOPLE = ["s001", "s002", "s003"]
PARTNERS = ["s004", "s005"]  # of s001, while the roster says so
WORKS = [Work(body, why) for body in TESTED for why in ("One reason.", "Another,\nlonger one.")]
works, people = st.sampled_from(WORKS), st.sampled_from(PEOPLE)
kills = st.none() | st.integers(0, 45)  # how many writes the command survives
cells = st.sampled_from(["1", "2", "3", ""])


def text(work):
    return answer(work.body, work.why)


def run_until_killed(arguments, writes, log):
    """In a real process, which gets SIGKILL just before that write to the store or a file."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking beside threads
        child = os.fork()
    if child:
        _, status = os.waitpid(child, 0)
        assert os.waitstatus_to_exitcode(status) in (0, -signal.SIGKILL), log.read_text()
        return log.read_text()
    count, connect, replace = itertools.count(), sqlite3.connect, os.replace

    def write(statement="file"):
        reads = ("SELECT", "PRAGMA", "BEGIN", "SAVEPOINT", "RELEASE")
        if not statement.startswith(reads) and next(count) == writes:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(write)
        return database

    try:
        sqlite3.connect, os.replace = traced, lambda *paths: write() or replace(*paths)
        sys.stdout = log.open("w")
        main(list(map(str, arguments)), standalone_mode=False)
        os._exit(0)
    finally:
        os._exit(1)


def is_plain(row):
    """The model does not follow old copies into groups, bonuses or conflicts."""
    person, exercise = row.target[:2]
    is_of_group = exercise == "why" and person in ("s001", *PARTNERS)
    return not (is_of_group or exercise == BONUS or row.disputed)


@dataclass
class Copy:
    rows: list
    shown: list  # the model's view of each row
    edits: dict = field(default_factory=dict)


class Week(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.desk, self.model = Desk(root), Model()
        self.ids = {person: person for person in (*PEOPLE, *PARTNERS)}
        self.copies, self.totals = [], {}
        self.comments = (f"Remark {number}." for number in itertools.count())

    def command(self, kill, *arguments):
        """A killed command is run again. Between them, the two must list every change."""
        log = self.desk.root / "log"
        output = "" if kill is None else run_until_killed(arguments, kill, log)
        output += run(*arguments)
        totals = self.desk.totals
        assert totals == {self.ids[person]: self.model.grade(person) for person in self.model.work}
        for student, before in self.totals.items():
            if totals.get(student) != before:
                was = before[1] + (" (pending)" if before[0] == "pending" else "")
                assert f"  {student}: {was} to " in output
        self.totals = totals
        for person in self.model.work:
            comments = re.findall(r"Remark \d+\.", self.desk.feedback(self.ids[person]))
            assert set(comments) == self.model.comments(person)
            assert f">{totals[self.ids[person]][1]} <span" in self.desk.feedback(self.ids[person])

    def grade(self, kill, *arguments):
        self.command(kill, "grade", self.desk.assignment, *arguments, "--out", self.desk.out)

    @initialize(first=st.tuples(works, works, works), kill=kills)
    def start(self, first, kill):
        self.download(dict(zip(PEOPLE, first, strict=True)), kill)
        self.change_roster(set(PARTNERS), "s003", None)
        self.mark_the_groups_answer(None, "s004", "3", comment_first=False)

    @rule(changed=st.dictionaries(people, works, max_size=2), kill=kills)
    def download(self, changed, kill):
        self.downloaded = getattr(self, "downloaded", {}) | changed
        self.desk.hand_in({f"{person}.py": text(work) for person, work in changed.items()})
        for person, work in self.downloaded.items():
            self.model.hand_in(person, work, downloaded=True)
        self.grade(kill, self.desk.submissions)

    @rule(person=people, work=works, kill=kills)
    def email(self, person, work, kill):
        folder = write_files(self.desk.root / "mail", {f"{person}.py": text(work)})
        self.model.hand_in(person, work)
        self.grade(kill, folder / f"{person}.py")

    @rule(
        partners=st.sets(st.sampled_from(PARTNERS)),
        name=st.sampled_from(["s003", "x003", "y003"]),
        kill=kills,
    )
    def change_roster(self, partners, name, kill):
        self.model.partners, self.ids["s003"] = partners - set(self.model.attempts), name
        rows = [f"{p},,{'red' if p in self.model.partners else ''}\n" for p in PARTNERS]
        roster = f"student,submission,group\ns001,,red\n{name},s003,\n" + "".join(rows)
        write_files(self.desk.root, {"roster.csv": roster})
        self.grade(kill, self.desk.submissions, "--roster", self.desk.root / "roster.csv")

    @rule(body=st.sampled_from(list(TESTED)), cell=st.sampled_from(["0", "clear"]), kill=kills)
    def leave_with_the_groups_words(self, body, cell, kill):
        self.change_roster(self.model.partners - {"s004"}, self.ids["s003"], None)
        self.email("s004", Work(body, self.model.work["s001"].why), None)
        self.give("s004", "why", cell, kill)

    @rule(kill=kills)
    def change_maximum(self, kill):
        old, self.model.maximum = self.model.maximum, 13 - self.model.maximum
        self.desk.edit_settings(f"points = {old}\n", f"points = {self.model.maximum}\n")
        self.grade(kill)

    def give(self, person, exercise, cell, kill, *, writes_comment=True):
        row, typed = self.model.show(person, exercise), {"points": cell}
        if cell == str(row.points) or (row.disputed and not cell):
            return
        if cell.isdigit() and writes_comment:
            typed["comment"] = next(self.comments)
        if exercise == "why" and self.model.is_in_group(person):
            points = int(cell) if cell.isdigit() else None
            self.model.share(person, Given(points, typed.get("comment", "")))
        self.desk.mark(self.ids[person], exercise, **typed)
        cells = (r for r in self.desk.marks if r["student"] == self.ids[person])
        self.model.edit(row, cell, next(r["comment"] for r in cells if r["exercise"] == exercise))
        self.command(kill, "apply", self.desk.out)

    @rule(data=st.data(), cell=cells | st.just("clear"), kill=kills)
    def mark(self, data, cell, kill):
        person = data.draw(st.sampled_from(sorted(self.model.work)))
        own = ["double", BONUS] if self.model.is_in_group(person) else ["why", "double", BONUS]
        self.give(person, data.draw(st.sampled_from(own)), cell, kill)

    @rule(
        kill=kills,
        person=st.sampled_from(["s001", *PARTNERS]),
        cell=st.sampled_from(["1", "2", "clear"]),
        comment_first=st.booleans(),
    )
    def mark_the_groups_answer(self, kill, person, cell, comment_first):
        person = person if self.model.is_in_group(person) else "s001"
        is_private = comment_first and self.model.mark(person, "why").points is None
        if is_private:
            comment = next(self.comments)
            self.desk.mark(person, comment=comment)
            self.model.comment(person, comment)
            self.command(None, "apply", self.desk.out)
        self.give(person, "why", cell, kill, writes_comment=not is_private)

    @rule(markers=st.integers(1, 2))
    def hand_out_copies(self, markers):
        persons = {name: person for person, name in self.ids.items()}
        for _ in range(markers):
            rows = self.desk.marks
            shown = [self.model.show(persons[row["student"]], row["exercise"]) for row in rows]
            self.copies.append(Copy(rows, shown))

    @precondition(lambda self: self.copies)
    @rule(data=st.data(), kill=kills)
    def put_a_copy_in_place(self, data, kill):
        copy = self.copies[data.draw(st.integers(0, len(self.copies) - 1))]
        own = [n for n, row in enumerate(copy.shown) if is_plain(row)]
        copy.edits |= data.draw(st.dictionaries(st.sampled_from(own), cells, max_size=3))
        for position, cell in sorted(copy.edits.items()):
            copy.rows[position]["points"] = cell
            self.model.edit(copy.shown[position], cell, copy.rows[position]["comment"])
        self.desk.save_marks(copy.rows)
        self.command(kill, "apply", self.desk.out)


def test_no_mark_is_lost_or_moved_and_no_change_goes_unlisted(tmp_path_factory, grader):
    for person, work in itertools.product([*PEOPLE, "s004"], WORKS):  # no fork can use the grader
        grader.grade({f"{person}.py": text(work).encode()})
    run_state_machine_as_test(
        seed(13)(lambda: Week(tmp_path_factory.mktemp("week"))),
        settings=settings(
            max_examples=3,
            phases=[Phase.generate],  # shrinking a failure would take minutes
            stateful_step_count=20,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )


def test_a_kill_at_any_write_loses_no_mark_and_hides_no_change(desk):
    desk.email("s001.py", text(WORKS[0]))
    desk.mark("s001", points="0")
    desk.command("apply")
    for writes in range(22):
        before, after = writes % 2, (writes + 1) % 2
        desk.mark("s001", points=str(after))
        killed = run_until_killed(["apply", desk.out], writes, desk.root / "log")
        assert f"s001: 1{before} to 1{after}" in killed + desk.command("apply")
        assert f">1{after} <span" in desk.feedback("s001")
    assert "Grades that changed" in killed, "The last kill must come after the last write."
