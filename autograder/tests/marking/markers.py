"""A real `gradeline mark`, a marker who sends what the page would, and what must agree."""

import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace

from gradebook_desk import read_rows

from gradeline.gradebook.ledger.opening import open_store
from gradeline.marking.publisher import Progress
from gradeline.marking.room import MarkingRoom
from gradeline.marking.web import Keys, create_app


class Server:
    def __init__(self, folder, *options):
        command = [sys.executable, "-m", "gradeline", "mark", folder, "--no-browser", "--port", "0"]
        self.process = subprocess.Popen(
            [*command, *map(str, options)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        printed = self.process.stdout.readline() + self.process.stdout.readline()
        found = re.search(r"http://127\.0\.0\.1:(\d+)/\S+", printed)
        assert found, printed
        self.address, self.port = found[0], int(found[1])

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.communicate(timeout=60)[0]

    def kill(self):
        """With its publisher, as in a power cut."""
        if not self.process.stdout.closed:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()


class Marker:
    def __init__(self, client, keys, name):
        self.client, self.keys, self.name = client, keys, name
        self.view = {"exercise": "", "list": "", "answer": ""}

    def post(self, action, **fields):
        place = {name: self.view[name] for name in ("exercise", "list", "answer")}
        body = {**place, "marker": self.name, **fields}
        return self.client.post(f"/{self.keys.secret}/{action}", json=body)

    def ask(self, action, **fields):
        response = self.post(action, **fields)
        assert response.status_code == 200, response.text
        self.view = response.json["view"]
        return response.json

    def open(self, student, exercise="why", **fields):
        self.ask("look", exercise=exercise, go="student", student=student, **fields)
        return self

    def give(self, *keys, together=(), **fields):
        items = [item for item in self.view["items"] if item["key"] in keys]
        return self.ask(
            "mark",
            stamp=self.view["stamp"],
            items=[item["id"] for item in items],
            versions={item["id"]: item["version"] for item in items},
            together=[stamp for kind in together for stamp in self.view["together"][kind]],
            **fields,
        )

    def add(self, points, comment=""):
        return self.ask("item", points=points, comment=comment)

    def edit(self, key, **fields):
        (item,) = (item for item in self.view["items"] if item["key"] == key)
        old = {name: item[name] for name in ("version", "points", "comment")}
        return self.ask("item", item=item["id"], **old | fields)

    def text(self, piece):
        return " ".join(re.sub("<[^>]*>", "", self.view["html"][piece]).split())


@contextmanager
def open_room(desk):
    with ExitStack() as stack:

        def opener(*names):
            store, keys = stack.enter_context(open_store(desk.out)), Keys()
            room = MarkingRoom(store, SimpleNamespace(progress=Progress()))
            app = create_app(room, keys, {"title": "", "folder": "", "marker": ""})
            app.testing = True
            markers = [Marker(app.test_client(), keys, name) for name in names]
            return markers[0] if len(markers) == 1 else markers

        yield opener


def eventually(is_so):
    deadline = time.monotonic() + 30
    while not is_so():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)


def assert_files_agree(desk, expected):
    """`expected` has each student's points and comment for `why`, on top of 10 from the tests."""
    grades = {row["student"]: row for row in read_rows(desk.out / "grades.csv")}
    marks = {row["student"]: row for row in desk.marks if row["exercise"] == "why"}
    for student, (points, comment) in expected.items():
        cell, total = "" if points is None else f"{points:g}", f"{10 + (points or 0):g}"
        status = "pending" if points is None else "graded"
        assert [grades[student][name] for name in ("why", "total", "status")] == [
            cell,
            total,
            status,
        ]
        assert (marks[student]["points"], marks[student]["comment"]) == (cell, comment)
        page = " ".join(re.sub("<[^>]*>", "", desk.feedback(student)).split())
        assert f"{total} of 15 points" in page
        assert all(part in page for part in comment.split("\n\n"))
        results = json.loads((desk.out / "students" / student / "results.json").read_text())
        assert results["score"] == float(total)
        assert desk.command("history", student).startswith(f"{student}: {total}")
    output = desk.export("student,HW\n" + "".join(f"{student},\n" for student in grades), "HW")
    assert "gradeline apply" not in output
    exported = dict(csv.reader(io.StringIO(desk.upload.decode("utf-8-sig"))))
    for student, (points, _) in expected.items():
        assert exported[student] == ("" if points is None else f"{10 + points:g}")
