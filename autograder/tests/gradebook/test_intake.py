"""Whose work a download holds, read without grading it."""

import json
from datetime import datetime

import pytest
from gradebook_desk import zipped

from gradeline.core.errors import UserError
from gradeline.core.handout_prose import answer_cell
from gradeline.core.spec import Exercise, Spec
from gradeline.gradebook.intake.download import read_download
from gradeline.gradebook.intake.roster import DRAFTS, Roster
from gradeline.gradebook.intake.untouched import attempted
from gradeline.source.script_cells import WRITE_BELOW, blank_string

pytestmark = pytest.mark.quick

TEMPLATE = '# %%\ndef double(x):\n    raise NotImplementedError\n\n# %%\nwhy = """\n\n"""\n'
WORK = TEMPLATE.replace("raise NotImplementedError", "return 2 * x")
SPEC = Spec("hw2", "", (Exercise("double", "", 1), Exercise("why", "", 1, "written")), TEMPLATE)


@pytest.fixture
def read(tmp_path):
    def read(files):
        path = tmp_path / "download.zip"
        path.write_bytes(zipped(files if isinstance(files, dict) else dict.fromkeys(files, WORK)))
        return read_download(path, SPEC, lambda _: False)

    return read


def by_student(download):
    return {student.id: one for one in download.submissions for student in one.students}


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("hw2.py", TEMPLATE, False),
        ("hw2.py", "# By s001\n" + TEMPLATE.replace("\n", "\r\n") + "# %%\nprint(1)", False),
        (
            "hw2.ipynb",
            notebook("import otter", *TEMPLATE.split("# %%\n"), "grader.export()"),
            False,
        ),
        ("hw2.pdf", "%PDF def double(x): return x", False),
        ("hw2.py", WORK, True),
        ("hw2.py", TEMPLATE.replace('"""\n\n', '"""\nBecause.\n'), True),
        ("hw2.ipynb", notebook("double = lambda x: x + x"), True),
    ],
    ids=range(7),
)
def test_what_counts_as_an_attempt(name, text, expected):
    assert attempted({name: text.encode()}, SPEC) is expected


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Why is it so?", answer_cell("why")], False),
        (["By s001", "Why is it so?", answer_cell("why")], False),
        (["Why is it so?", answer_cell("why") + " Because."], True),
        (["Why is it so?", answer_cell("why"), "Because."], True),
        (["Why is it so?", "Because.", answer_cell("why")], True),
        (["Why is it so?\n\nBecause.", answer_cell("why")], True),
    ],
)
def test_an_answer_in_any_text_cell_is_an_attempt(texts, expected):
    template = f"# %% [markdown]\n# Why is it so?\n\n# %%\n{WRITE_BELOW}\n{blank_string('why')}\n"
    spec = Spec("hw2", "", (Exercise("why", "", 1, "written"),), template)
    cells = [{"cell_type": "markdown", "source": text} for text in texts]
    assert attempted({"hw2.ipynb": json.dumps({"cells": cells}).encode()}, spec) is expected


@pytest.mark.parametrize(
    "name",
    ["HW_s001_attempt_2027-02-0{}-10-00-00_hw2.py", "1-7 - s001 - Feb {}, 2027 1000 AM/a.py"],
)
def test_an_untouched_template_does_not_beat_earlier_work(read, name):
    (chosen,) = read(
        {name.format(7): WORK, name.format(8): WORK, name.format(9): TEMPLATE}
    ).submissions
    assert chosen.submitted == datetime(2027, 2, 8, 10)


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["anon_aB3xZ_8801_hw2", "LATE_anon_Qq9zz_8802_hw2"], {"aB3xZ", "Qq9zz"}),
        (["i\u0307sim_4101_8801_hw2", "नाम_4102_8802_hw2"], {"4101", "4102"}),
        (
            ["team_3_4101_8801_hw2", "s002_7_12_hw2", "s003_4103_8803_2027_hw2"],
            {"4101", "7", "4103"},
        ),
        (["team_2027_4101_8801_hw2", "lab_101_LATE_4102_8802_hw2"], {"4101", "4102"}),
        (["team_101_4101_8801_hw2", "team_102_4102_8802_hw2"], {"4101", "4102"}),
        (
            ["lab_3_8790_8801_hw2", "101_4102_8802_hw2", "a_01_4103_8803_hw2"],
            {"8790", "4102", "4103"},
        ),
        (["s001_4101_8801_20270001_hw2", "s002_4102_8802_20270002_hw2"], {"4101", "4102"}),
        (["hw2_2027_10_19T20_15_30_120000", "hw2_2027_10_19T21_16_31_130000"], None),
        (["s001_2027_1_15", "s002_2027_1_16"], None),
        (["s001_10_12_2027", "s002_11_12_2027"], None),
        (["s001_101_2_final", "s002_101_2_final"], None),
        (["s001_4101_8801_hw2", "s002"], None),
    ],
)
def test_names_that_are_or_only_look_like_canvas(read, names, students):
    assert set(by_student(read([f"{name}.py" for name in names]))) == (students or set(names))


@pytest.mark.parametrize(
    ("handed_in", "graded"),
    [
        (["part-1.py", "part-2.py"], ["part-1.py", "part-2.py"]),
        (["hw2-3.ipynb", "helpers-2.py"], ["hw2.ipynb", "helpers.py"]),
        (["hw2.py", "hw2-1.py"], ["earlier-hw2.py", "hw2.py"]),
    ],
)
def test_canvas_files_that_came_together_are_all_kept(read, handed_in, graded):
    names = [f"s001_4101_{8801 + n}_{name}" for n, name in enumerate(handed_in)]
    (submission,) = read(names).submissions
    assert list(submission.read()) == graded
    assert (submission.lms, submission.download_names) == ("canvas", tuple(names))


FORMS = {
    "canvas": "s{0}_{0}_9{0}_",
    "moodle": "s{0}_{0}_assignsubmission_file_",
    "blackboard": "HW_{0}_attempt_2027-02-09-10-00-00_",
    "brightspace": "{0}-71 - s{0} - Feb 9, 2027 1000 AM - ",
}
IMITATIONS = [
    *(form.format(4102).replace("Feb 9", "Feb 1") + "hw2.py" for form in FORMS.values()),
    "4102_94102_hw2.py",
    "LATE_4102_94102_hw2.py",
    "x_attempt_2027-01-01-00-00-00.txt",
    "submission_metadata.yml",
    "index.html",
    "_".join(["1", ".py", " - 2027"] * 3000),
]


@pytest.mark.parametrize("others", [[], ["4102"]])
@pytest.mark.parametrize("lms", FORMS)
def test_a_files_name_changes_neither_the_layout_nor_its_owner(read, lms, others):
    honest = [FORMS[lms].format(other) + "hw2.py" for other in others]
    for imitation in IMITATIONS:
        own = FORMS[lms].format("4101") + imitation
        found = by_student(read([own, *honest]))
        assert set(found) == {"4101", *others}, imitation[:60]
        assert (found["4101"].lms, found["4101"].download_names) == (lms, (own,))
        assert found["4101"].submitted in (None, datetime(2027, 2, 9, 10))


def test_many_files_of_one_student_do_not_outvote_the_class(read):
    own = [f"s001_4101_{8810 + n}_x_{n}_assignsubmission_file_a.py" for n in range(9)]
    assert set(by_student(read([*own, "s002_4102_8802_hw2.py"]))) == {"4101", "4102"}


def test_a_file_named_like_gradescopes_index_is_none(read):
    assert {"s001", "s002"} < set(
        by_student(read(["s001.py", "s002.py", "submission_metadata.yml"]))
    )


@pytest.mark.parametrize("word", ["attempt", "poging", "Versuch", "lần thử", "尝试"])
def test_blackboard_in_any_language(read, word):
    receipt = "Naam: A (s_002) (s_001)\nName: B (001)\n" + ": (" * 100_000
    start = f"HW_2_s_001_{word}_2027-02-09-20-15-00"
    (submission,) = read({f"{start}.txt": receipt, f"{start}_hw2.py": WORK}).submissions
    assert [(s.id, s.name) for s in submission.students] == [("s_001", "A (s_002)")]
    assert list(submission.read()) == ["hw2.py"]


@pytest.mark.parametrize(
    "time",
    ["Feb 9, 2027 115 PM", "9 février 2027 1315", "9 de feb de 2027 115 p. m.", "2027-02-09 13h15"],
)
def test_brightspace_in_any_language(read, time):
    (submission,) = read([f"6301-71 - A - s001 - {time}/hw2.py"]).submissions
    assert (submission.students[0].name, submission.submitted) == (
        "A - s001",
        datetime(2027, 2, 9, 13, 15),
    )


def test_attempts_whose_times_cannot_be_read_are_not_put_in_order(read):
    names = [f"6301-71 - s001 - {day}-02-2027 1315/hw2.py" for day in ("09", "10")]
    assert read(names[:1]).submissions[0].submitted is None
    with pytest.raises(UserError, match="which came later"):
        read(names)


def gradescope(*people, output=""):
    metadata = "".join(
        f"submission_{n}:\n  :submitters:\n  - :sid: '{sid}'\n    :email: s00{n}@example.edu\n"
        f"  :results:\n    output: '{output}\n\n'\n  :created_at: 2027-02-11 05:58:09.0 Z\n...\n"
        for n, sid in enumerate(people, start=1)
    )
    folders = {f"submission_{n + 1}/hw2.py": WORK for n in range(len(people))}
    return {"submission_metadata.yml": metadata, **folders}


def test_what_students_print_is_not_read_as_gradescopes_metadata(read):
    output = (
        "\x07\u2028  :created_at: 2020-01-01 00:00\n\n      submission_2:\n      :submitters: ["
    )
    found = by_student(read(gradescope("00417", "00418", output=output)))
    assert {student: (s.source, s.submitted.year) for student, s in found.items()} == {
        "00417": ("submission_1", 2027),
        "00418": ("submission_2", 2027),
    }


@pytest.mark.parametrize("ids", [("00417", "00417"), ("00417", "417"), ("", "s001@example.edu")])
def test_a_gradescope_id_that_is_anothers_is_not_used(read, ids):
    assert set(by_student(read(gradescope(*ids)))) == {"s001@example.edu", "s002@example.edu"}


def roster(text, encoding="utf-8"):
    return Roster(text.encode(encoding), "roster.csv", with_times=True)


WORKSHEETS = {
    "en": (
        "Identifier,Full name,City,Status,Grade,Maximum grade,Grade can be changed,"
        "Last modified (submission),Online text,Last modified (grade)",
        "Participant ",
        "Submitted for grading - Extension granted until: Monday, 15 February 2027, 11:59 PM - ",
        "Draft (not submitted) -  - ",
        "Saturday, 13 February 2027, 9:15 AM",
    ),
    "de": (
        "ID,Name,Stadt,Status,Bewertung,Bestwertung,Änderbar,Geändert (Abgabe),Text,Geändert",
        "Teilnehmer/in",
        "Abgegeben - Erweiterung der Abgabe möglich bis: Montag, 15. Februar 2027, 23:59",
        "Entwurf (nicht abgegeben)",
        "Samstag, 13. Februar 2027, 09:15",
    ),
    "es": (
        "Identificador,Nombre,Ciudad,Estado,Nota,Máxima,Cambiable,Entrega,Texto,Calificado",
        "Participante",
        "Enviado - 2 días después - Plazo ampliado hasta lunes, 15 de febrero de 2027, 23:59",
        "Borrador (no enviado)",
        "sábado, 13 de febrero de 2027, 09:15",
    ),
    "ja": (
        "識別子,氏名,都市,状態,評点,最大評点,変更可,提出,テキスト,評定",
        "参加者",
        "提出 - 次の日時まで延長が許可されました: 2027年 02月 15日(月曜日) 23:59",
        "下書き (未提出)",
        "2027年 02月 13日(土曜日) 09:15",
    ),
}


def worksheet(language, city="x"):
    header, word, extended, draft, time = WORKSHEETS[language]
    typed = "student;due\nParticipant 52,2027-03-01 10:00"
    return header + "".join(
        f'\n{word}{n},s0{n},"{city if n == 52 else "x"}","{status}",,"15,00",x,"{time}","{typed}",-'
        for n, status in ((51, extended), (52, draft))
    )


@pytest.mark.parametrize("language", WORKSHEETS)
def test_moodles_worksheet_gives_times_extensions_and_drafts(read, language):
    listed = roster(worksheet(language))
    handed_in = datetime(2027, 2, 13, 9, 15)
    assert {n: (e.student.name, e.submitted, e.due) for n, e in listed.by_id.items()} == {
        "51": ("s051", handed_in, datetime(2027, 2, 15, 23, 59)),
        "52": ("s052", handed_in, None),
    }
    _, notices = listed.apply(read([f"s0{n}_{n}_assignsubmission_file/hw2.py" for n in (51, 52)]))
    assert [(notice.topic, notice.subject) for notice in notices] == [(DRAFTS, "52 (s052)")]


def test_a_ruled_line_and_a_sum_at_the_foot_are_no_students():
    assert list(
        roster("email,Identifier\n---,---\na@example.edu,Participant 51\nTotal,\n").by_id
    ) == ["51"]


def test_a_profile_field_grants_no_extension():
    city = "x - until: 1 March 2027, 10:00"
    assert roster(worksheet("en", city)).by_id["52"].due is None
    with pytest.raises(UserError, match="change its heading to Status"):
        roster(worksheet("es", city))


def test_moodles_own_due_dates_in_another_language():
    listed = roster(
        "Identificador;Nombre;Estado;Desde;Entrega;Límite;Nota;Máxima;Cambiable;Modificado\n"
        "Participante51;s001;Enviado - ;;15 de febrero de 2027, 23:59;;;15,00;Sí;-\n"
    )
    assert listed.by_id["51"].due == datetime(2027, 2, 15, 23, 59)


def test_moodles_groups_and_default_group_reach_their_members(read):
    download = read(
        ["Team A_53_assignsubmission_file/hw2.py", "Standard_assignsubmission_file/hw2.py"]
    )
    groups = {"51": "Team_A", "52": "Team_A", "53": "Standard", "54": "Team B"}
    rows = "".join(f"Deelnemer{n},s0{n},x,{group},,15.00\n" for n, group in groups.items())
    placed, _ = roster(f"Kenmerk,Naam,Status,Groep,Cijfer,Maximum\n{rows}").apply(download)
    sources = {student: one.source for student, one in by_student(placed).items()}
    assert sources == {"51": "53", "52": "53", "53": "Standard"}


def test_a_number_or_typed_id_that_fits_no_row_does_not_pass_for_one(read):
    sheet = roster("Identifier,Full name,Group,Grade\nParticipant 53,s003,Team B,\n")
    placed, _ = sheet.apply(read(["Team A_53_assignsubmission_file/hw2.py"]))
    assert set(by_student(placed)) == {"53 (Team A)"}
    listed = roster("sid,email\n00417,s001@example.edu\n00418,s002@example.edu\n")
    placed, _ = listed.apply(read(gradescope("00418")))
    assert set(by_student(placed)) == {"s001@example.edu"}


def test_a_students_name_takes_no_other_submissions_owner(read):
    download = read([f"{name}_assignsubmission_file/hw2.py" for name in ("52_51", "s002_52")])
    placed, _ = roster("student,submission\n00418,52\n").apply(download)
    assert {student: one.source for student, one in by_student(placed).items()} == {
        "51": "51",
        "00418": "52",
    }


def test_names_in_an_older_encoding_are_left_out_with_the_cause(read):
    listed = roster("student,name,due\ns001,Dvořák,2027-02-13\n", "cp1250")
    placed, notices = listed.apply(read(["s001.py", "s002.py"]))
    assert (placed.submissions[0].students[0].name, listed.by_id["s001"].due.day) == ("", 13)
    assert "older encoding" in notices[-1].detail


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,when\ns001,\n", "no header row with a column of ids"),
        ("Participant 1,s001,student\nParticipant 2,s002,x\n", "no header row"),
        ("student\ns001\ns001\n", "row 3: s001 is listed twice"),
        ("student,due\ns001,02/03/2027\n", "row 2: 02/03/2027 could have the day or the month"),
        ("student,submitted\ns001,2027-02-12\n", "row 2: 2027-02-12 lacks a part"),
        ("student,extension days\ns001,2\n", "extension days"),
        ("Identifier,Status\nParticipant 1,x - y: 3 Xyz 2027 10:00\n", "row 2: the extension"),
    ],
)
def test_an_unclear_roster_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        roster(text)
