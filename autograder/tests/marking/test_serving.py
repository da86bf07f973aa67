"""The command, and who may reach the page."""

import json
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from gradebook_desk import WRITTEN, answer, run
from markers import assert_files_agree, eventually

from gradeline.gradebook.ledger.opening import open_to_grade


@pytest.fixture
def graded(desk):
    desk.hand_in({"s1.py": WRITTEN, "s2.py": answer(why="Because.")})
    desk.grade()
    return desk


def ask(server, action, **fields):
    body = json.dumps({"marker": "AB", "exercise": "why", **fields}).encode()
    request = Request(server.address + action, body, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request) as response:
        return json.load(response)


def give(server, student, points, exercise="why"):
    view = ask(server, "look", go="student", student=student, exercise=exercise)["view"]
    place = {name: view[name] for name in ("answer", "stamp", "exercise")}
    assert ask(server, "mark", points=points, **place)["isSaved"]


def files(server):
    return ask(server, "look")["files"]


def test_a_folder_without_grades_and_a_port_in_use_are_named(graded, tmp_path):
    assert "holds no grades" in run("mark", tmp_path / "nowhere", code=1)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in graded.command("mark", "--port", port, code=1)


def test_ctrl_c_writes_the_last_mark_and_lists_the_changes(graded, serve):
    server = serve()
    give(server, "s1", "4")
    printed = server.press_ctrl_c()
    assert server.process.returncode == 0
    assert "s1: 10 (pending) to 14. why: no points to 4, marked by AB." in printed
    assert printed.endswith("grades.csv and the feedback are up to date.\n")
    assert "Traceback" not in printed
    assert_files_agree(graded, {"s1": (4, "")})


def test_a_regrade_lists_its_own_changes_apart_from_the_marking(graded, serve):
    server = serve()
    give(server, "s1", "4")
    eventually(lambda: "up to date" in files(server)["text"])
    server.kill()
    earlier, now = graded.email("s2.py", answer("x", "Because.")).split("changed just now:")
    assert "changed earlier:\n  s1: 10 (pending) to 14." in earlier
    assert now.startswith("\n  s2: 10 (pending) to 0 (pending).")


def test_the_files_are_written_even_if_the_server_is_killed(graded, serve):
    server = serve()
    give(server, "s1", "4")
    server.process.kill()
    server.process.communicate(timeout=60)
    assert_files_agree(graded, {"s1": (4, "")})


def test_marking_goes_on_beside_commands_and_a_marks_file_that_is_refused(graded, serve):
    server = serve("--marker", "CD")
    with open_to_grade(graded.out):
        give(server, "s1", "4")
        eventually(lambda: "when the running command ends" in files(server)["text"])
    eventually(lambda: "up to date" in files(server)["text"])
    assert_files_agree(graded, {"s1": (4, "")})

    still_open = graded.marks
    graded.mark("s2", copy=still_open, points="many")
    give(server, "s1", "5")
    eventually(lambda: graded.totals["s1"] == ("graded", "15"))
    eventually(lambda: "'many' is not a plain number" in files(server)["problem"])
    assert graded.marks == still_open
    graded.mark("s2", copy=still_open, points="1")
    eventually(lambda: graded.totals["s2"] == ("graded", "11"))
    assert "CD gave" in graded.command("history", "s2")
    for points in "234":  # a command waits for the page's writing, and is not refused
        give(server, "s1", points)
        graded.grade()
    assert_files_agree(graded, {"s1": (4, ""), "s2": (1, "")})


def test_a_folder_of_the_first_release_can_be_marked(desk, serve):
    stored = Path(__file__).parents[1] / "gradebook" / "format_1"
    desk.out.mkdir()
    with closing(sqlite3.connect(desk.out / "gradeline.db")) as database:
        database.executescript((stored / "gradeline.sql").read_text(encoding="utf-8"))
    shutil.copy(stored / "marks.csv", desk.out)
    server = serve()
    eventually(lambda: "run `gradeline grade` again" in files(server)["problem"])
    view = ask(server, "look", go="student", student="s003", exercise="double")["view"]
    assert view["draft"] == {"items": [], "points": "7", "remark": "Close enough."}
    give(server, "s003", "8", "double")
    assert "AB gave double" in desk.command("history", "s003")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "127.0.0.1.example.org:8642"},
        {"Origin": "http://example.org"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_sites_are_refused_even_with_the_secret(graded, room, headers):
    ab = room("AB")
    path, body = f"/{ab.keys.secret}/look", {"marker": "AB"}
    assert ab.client.post(path, json=body, headers=headers).status_code == 403
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert ab.client.post(path, json=body, headers=tunnel).status_code == 200


def test_nothing_is_served_without_the_secret_and_a_ticket_works_once(graded, room):
    ab = room("AB")
    secret, ticket = ab.keys.secret, ab.keys.ticket
    for path in ("/", "/static/page.js", f"/{secret[:-1]}/", "/é/look"):
        response = ab.client.get(path)
        assert (response.status_code, secret in response.text) == (403, False)
    assert ab.client.get(f"/{ticket}/").location == f"/{secret}/"
    assert ab.client.get(f"/{ticket}/").status_code == 403
    assert ab.client.post(f"/{secret}/look", data='{"marker": "AB"}').status_code == 415
    assert ab.post("mark", items=[1]).status_code == 400


def test_names_are_not_sent_until_they_are_asked_for(desk, room):
    desk.hand_in({"s001.py": WRITTEN, "s003.py": WRITTEN})
    desk.grade(roster="student,name,group\ns001,Zz,A\ns002,Zz,A\ns003,Zz,\n")
    ab = room("AB").open("s001")
    ab.give(points="3")
    for with_names in (False, True):
        sent = [ab.open(s, withNames=with_names).view for s in ("s001", "s002")]
        sent.append(ab.post("submission", withNames=with_names).json)
        assert ["s00" in json.dumps(part) for part in sent] == [with_names] * 3
