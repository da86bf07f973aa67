"""`gradeline feedback`, as each LMS would import its zip."""

import ast
import io
import json

import lms_importers
import nbformat
import pytest
from gradebook_desk import RIGHT, SQUARED, WRITTEN, answer, write_files, zipped
from markdown_it import MarkdownIt

HINT = "Is twice a number its square?"


def notebook(code):
    cells = [nbformat.v4.new_code_cell(cell) for cell in code.split("\n\n\n")]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells))


def pack(desk, code=0):
    return desk.command("feedback", "--out", desk.root / "feedback.zip", code=code)


@pytest.fixture
def upload(desk):
    return desk.root / "feedback.zip"


def texts(received):
    """Each user gets one file."""
    return {user: content.decode() for user, [(_, content)] in received.items()}


def test_canvas_students_can_open_what_arrives_under_their_own_files_name(desk, upload):
    own = {
        "11": {"901": "my_link.ipynb"},
        "12": {"902": "3_hw2.py"},
        "13": {"903": "notes.pdf", "904": "hw2_2027_02_09.zip"},
        "14": {"905": "hw2.py"},
    }
    desk.hand_in(
        {
            "a_11_901_my_link.ipynb": notebook(SQUARED),
            "b_LATE_12_902_3_hw2.py": SQUARED,
            "c_13_903_notes.pdf": "%PDF-1.4",
            "c_13_904_hw2_2027_02_09.zip": zipped({"hw2.py": RIGHT}),
            "d_14_905_hw2.py": WRITTEN,
        }
    )
    desk.grade()
    output = pack(desk)
    received = lms_importers.canvas(upload, own)
    assert {user: name for user, [(name, _)] in received.items()} == {
        "11": "my_link.ipynb",
        "12": "3_hw2.py",
        "13": "hw2_2027_02_09.zip",
    }
    cells = nbformat.reads(received["11"][0][1].decode(), 4)
    nbformat.validate(cells)
    assert {cell.cell_type for cell in cells.cells} == {"markdown"}
    assert HINT in cells.cells[1].source
    script = received["12"][0][1].decode()
    assert ast.parse(script).body == []
    assert "4 of 15 points" in script
    assert HINT in script
    [(name, page)] = lms_importers.entries(io.BytesIO(received["13"][0][1]))
    assert (name, page.decode()) == ("feedback.html", desk.feedback("13"))
    assert "not final:\n  14 (d): pending" in output
    assert "Re-Upload Submissions" in output

    desk.mark("14", points="3", comment="Say by what factor.")
    assert "14: 10 (pending) to 13" in pack(desk)
    assert "Say by what factor." in lms_importers.canvas(upload, own)["14"][0][1].decode()


def test_words_stay_words_in_a_notebook_and_a_script(desk, upload):
    words = "``` <img src=x> ![a](https://example.com/a) $5 $9\rimport os\x0c\n```\n# coding: rot13"
    code = answer(why=words)
    desk.hand_in({"a_11_901_hw2.ipynb": notebook(code), "b_12_902_hw2.py": code})
    desk.grade()
    for student in ("11", "12"):
        desk.mark(student, points="1", comment=words)
    pack(desk)
    files = texts(lms_importers.canvas(upload, {"11": {"901": ""}, "12": {"902": ""}}))
    html = MarkdownIt().render(json.loads(files["11"])["cells"][2]["source"])
    assert "<img" not in html
    assert html.count("&lt;img src=x&gt; ![a](https://example.com/a)") == 2
    assert ast.parse(files["12"].encode()).body == []


def test_anonymous_canvas_names_keep_their_form(desk, upload):
    desk.hand_in({"anon_aB3xZ_901_hw2.py": RIGHT, "LATE_anon_12345_902_hw2.py": SQUARED})
    desk.grade()
    pack(desk)
    files = texts(lms_importers.canvas(upload, {"aB3xZ": {"901": ""}, "12345": {"902": ""}}))
    assert [HINT in files[user] for user in ("aB3xZ", "12345")] == [False, True]


def test_feedback_answers_the_present_canvas_submission_whichever_attempt_counts(desk, upload):
    desk.hand_in({"a_11_901_hw2.py": SQUARED, "b_12_902_hw2.py": SQUARED, "c_13_903_a.py": RIGHT})
    desk.grade()
    later = {"a_11_951_hw2-1.py": answer("x + x"), "c_13_953_a.pdf": "%PDF-1.4"}
    desk.hand_in(later | {"b_12_902_hw2.py": SQUARED}, as_zip=True)
    desk.grade()
    desk.command("choose", "11", "1")
    desk.email("12.py", RIGHT)
    desk.email("99.py", RIGHT)
    output = pack(desk)
    own = {"11": {"951": ""}, "12": {"902": ""}, "13": {"953": ""}}
    files = texts(lms_importers.canvas(upload, own))
    assert files.keys() == {"11", "12"}
    assert "Total: 4 of 15 points\n# This is about attempt 1 of the 2" in files["11"]
    assert "Total: 10 of 15" in files["12"]
    assert f"did not come from Canvas:\n  99: {desk.out}/students/99/feedback.html" in output
    assert "no notebook, script or zip to answer:\n  13 (c): " in output


GROUPS = {"team": ["4101", "4102"], "team_3": ["4103", "4104"]}
GROUP_FILES = {"4101": {"8801": ""}, "4103": {"8803": ""}}
GROUP_ROSTER = "canvas id,group\n4101,a\n4102,a\n4103,b\n4104,b\n"


def test_a_group_gets_one_file_and_never_one_members_comment(desk, upload):
    desk.hand_in({"team_4101_8801_hw2.py": SQUARED, "team_3_4103_8803_hw2.py": RIGHT})
    desk.grade(roster=GROUP_ROSTER)
    assert "Unless this is a group assignment in Canvas" in pack(desk)
    files = texts(lms_importers.canvas(upload, GROUP_FILES, GROUPS))
    assert [user for user in files if HINT in files[user]] == ["4101", "4102"]
    assert len(files) == 4

    desk.mark("4101", "double", points="0", comment="Took no part.")
    output = pack(desk)
    assert lms_importers.canvas(upload, GROUP_FILES, GROUPS).keys() == {"4103", "4104"}
    assert "feedback differs:\n  4101" in output
    assert "Took no part." in desk.feedback("4101")


def test_members_whom_canvas_lists_apart_are_still_one_group(desk, upload):
    desk.hand_in({"a_4101_8801_hw2.py": WRITTEN, "b_4102_8801_hw2.py": WRITTEN})
    desk.grade()
    desk.mark("4101", points="5")
    assert "another member's grade is not final:\n  4101" in pack(desk, code=1)
    assert not upload.exists()
    desk.mark("4102", points="5")
    pack(desk)
    own = {"4101": {"8801": ""}, "4102": {"8801": ""}}
    assert texts(lms_importers.canvas(upload, own, GROUPS)).keys() == {"4101", "4102"}


def test_work_from_anothers_canvas_account_is_not_answered_there(desk, upload):
    desk.hand_in({"a_11_901_hw2.py": SQUARED, "b_12_902_hw2.py": RIGHT})
    desk.grade(roster="canvas id,submission\n13,11\n")
    assert "someone else's account:\n  13" in pack(desk)
    assert lms_importers.canvas(upload, {"11": {"901": ""}, "12": {"902": ""}}).keys() == {"12"}


@pytest.mark.parametrize("ending", ["/hw2.py", "_/hw2.py", "_hw2.py"])
def test_moodle_gets_each_page_under_the_downloads_number(desk, upload, ending):
    names = {"51": "Ana_9 Bé", "52": "משה לוי"}
    desk.hand_in({f"{names[n]}_{n}_assignsubmission_file{ending}": RIGHT for n in names})
    desk.grade(roster="student,submission\ns001,51\n")
    assert "Upload multiple feedback files" in pack(desk)
    received = lms_importers.moodle(upload, {"9": ["other"], "51": ["s001"], "52": ["52"]})
    assert texts(received) == {student: desk.feedback(student) for student in ("s001", "52")}


WORKSHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 1,Ann A,Submitted,Blue,,15.00
Participant 2,Bob B,Submitted,Red,,15.00
Participant 3,Cy C,Submitted,Red,,15.00
Participant 4,Di D,Submitted,Default group,,15.00
Participant 5,Ed E,No submission,Green,,15.00
"""


def test_a_moodle_groups_number_is_never_mixed_with_a_participants(desk, upload):
    folders = {"Red_1": SQUARED, "Blue_5": RIGHT, "Default group": RIGHT}
    desk.hand_in({f"{name}_assignsubmission_file/hw2.py": code for name, code in folders.items()})
    desk.grade(roster=WORKSHEET)
    desk.email("5.py", SQUARED)
    output = pack(desk)
    files = texts(lms_importers.moodle(upload, {"1": ["2", "3"], "5": ["1"]}))
    assert {user: HINT in text for user, text in files.items()} == {
        "1": False,
        "2": True,
        "3": True,
    }
    assert "Bob B" not in files["1"]
    assert "default group has no number:\n  4 (Di D)" in output
    assert "did not come from Moodle:\n  5" in output


def test_the_worksheet_lets_moodle_reach_partners_and_those_who_wrote_by_email(desk, upload):
    folders = {"Ann A_1": RIGHT, "Bob B_2": SQUARED}
    desk.hand_in({f"{name}_assignsubmission_file/hw2.py": code for name, code in folders.items()})
    desk.grade(roster=WORKSHEET)
    desk.email("5.py", RIGHT)
    desk.mark("3", "double", points="9", comment="For you alone.")
    pack(desk)
    files = texts(lms_importers.moodle(upload, {number: [number] for number in "12345"}))
    assert files == {student: desk.feedback(student) for student in "1235"}


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_gets_one_page_for_each_student(desk, upload, joint):
    desk.hand_in(
        {
            f"61-7 - Ann A - Feb 9, 2027 115 PM{joint}hw2 - 2027.py": SQUARED,
            f"61-7 - Ann A - Feb 10, 2027 115 PM{joint}hw2.py": RIGHT,
            f"62-7 - Bob - B - Feb 9, 2027 115 PM{joint}hw2 - 2027.py": SQUARED,
        }
    )
    desk.grade()
    assert "Add Feedback Files" in pack(desk)
    received = lms_importers.brightspace(upload, "7", {"61": "Ann A", "62": "Bob - B"})
    assert texts(received) == {student: desk.feedback(student) for student in ("61", "62")}
    assert all(name.endswith("PM/feedback.html") for name, _ in lms_importers.entries(upload))


METADATA = """\
submission_1:
  :submitters:
  - :sid: s001
  - :sid: s002
"""


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"s001.py": RIGHT, "s002.py": SQUARED, "s003.pdf": "%PDF-1.4"}, "s003: unreadable"),
        ({"submission_metadata.yml": METADATA, "submission_1/hw2.py": RIGHT}, "Gradescope takes"),
        (
            {f"HW_{s}_attempt_2027-02-09-20-15-00_hw2.py": RIGHT for s in ("s001", "s002")},
            "export --comments",
        ),
    ],
)
def test_without_a_bulk_upload_pages_are_named_by_their_students(desk, upload, files, advice):
    desk.hand_in(files)
    desk.grade()
    assert advice in pack(desk)
    assert dict(lms_importers.entries(upload)) == {
        f"{student}-feedback.html": desk.feedback(student).encode() for student in ("s001", "s002")
    }


def test_no_id_leads_out_of_the_zip_or_onto_another(desk, upload):
    desk.hand_in({f"{number}.py": RIGHT for number in range(4)})
    desk.grade(roster="student,submission\n../a,0\n__/a,1\nAb,2\naB,3\n")
    pack(desk)
    names = {name.casefold() for name, _ in lms_importers.entries(upload)}
    assert len(names) == 4
    assert not [name for name in names if "/" in name or name.startswith(".")]


def test_it_spares_the_download_and_refuses_outdated_grades(desk):
    desk.hand_in({"s001.py": RIGHT, "s002.py": RIGHT}, as_zip=True)
    desk.grade()
    assert "name of a download" in desk.command("feedback", "--out", desk.submissions, code=1)
    assert "must name a zip" in desk.command("feedback", "--out", desk.out / "marks.csv", code=1)
    write_files(desk.assignment, {"variants.py": "# new\n"})
    assert "has changed since it was graded" in pack(desk, code=1)
