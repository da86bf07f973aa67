"""Filling a gradebook's column, from given totals."""

import pytest

from gradeline.core.errors import UserError
from gradeline.gradebook.intake.matching import read_students
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.ledger.standings import Standing
from gradeline.gradebook.output import lms_column
from gradeline.gradebook.output.grade_column import find_column
from gradeline.gradebook.output.lms_column import Replacing, fill_gradebook

pytestmark = pytest.mark.quick

CLASS = [(Student("s001", ids={"any": "s001"}), 10), (Student("s002", ids={"any": "s002"}), 4.5)]


def fill(book, name="HW2", totals=CLASS, scale=False, **replacing):
    ids = read_students(book if isinstance(book, bytes) else book.encode(), "book.csv", "ids")
    standings = [Standing(student, "graded", total) for student, total in totals]
    return fill_gradebook(
        ids, find_column(ids, name, 15, scale=scale), standings, Replacing(**replacing)
    )


def filled_text(book, *arguments, **options):
    return fill(book.replace("{}", ""), *arguments, **options).content.decode()


def moodle(number, name):
    return Student(number, name, {"moodle": number})


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Notes; été\r\n\r\nSTUDENT ID;name;HW2;x\r\nS001;é;{};1\r\n;;;\r\ns002;è;{};2", "cp1252"),
        ("sid,name,HW2\ns001,Имя,{}\ns002,Имя,{}\n", "cp1251"),
        ("sid,name,HW2\ns001,表,{}\ns002,ソ,{}\n", "shift_jis"),
        ("\ufeffusername, HW2\r s001, {}\r s002, {}\r", "utf-8"),
        ('sid,x,HW2\ns001,"a ""b"",\n\0",{}\ns002,=1+1,"{}"\n', "utf-8"),
        ("Student\nhw2\tstudent\n{}\ts001\n{}\ts002\n\n", "utf-16"),
    ],
)
def test_every_other_byte_stays(text, encoding):
    filled = fill(text.format("", "").encode(encoding))
    assert filled.content == text.format("10", "4.5").encode(encoding)


def test_canvas_gets_only_its_ids_and_our_column():
    book = (
        "Student,ID,SIS User ID,Section,Notes,HW1 (70),HW2 (71),Final Score\n"
        ",,,,,,Manual Posting,\n    Puntos posibles,,,,,5.00,15.00,(solo lectura)\n"
        '"s001, A",11,s001,"Lab\n1",x,3,,60\nPoints Possible,12,s002,Lab 1,,4,,80\n'
    )
    assert filled_text(book) == (
        "Student,ID,SIS User ID,Section,HW2 (71)\n,,,,Manual Posting\n"
        "    Puntos posibles,,,,15.00\n"
        '"s001, A",11,s001,"Lab\n1",10\nPoints Possible,12,s002,Lab 1,4.5\n'
    )


@pytest.mark.parametrize("word", ["EX", "ex", "Exempt", "Excused", "Dispensé", "免除", "N/A"])
def test_an_excusal_is_replaced_only_by_name(word):
    book = f"sid,HW2\ns001,{word}\ns002,93%\n"
    assert filled_text(book, grades=True, words=("other",)) == f"sid,HW2\ns001,{word}\ns002,4.5\n"
    assert filled_text(book, words=(word.upper(),)) == "sid,HW2\ns001,10\ns002,93%\n"


@pytest.mark.parametrize(
    ("book", "totals"),
    [
        ('sid,HW2\nPoints Possible,"1,500.00"\ns001,{}\ns002,{}\n', ("1000", "450")),
        ("sid;HW2\nPoints Possible;1.000,00\ns001;{}\ns002;{}\n", ("666,67", "300")),
        ("sid;HW2\nPoints Possible;1\u202f000,00\ns001;{}\ns002;{}\n", ("666,67", "300")),
        ('sid,"HW2 [Total Pts: up to 1,500 Score] |66"\ns001,{}\ns002,{}\n', ("1000", "450")),
        (
            "Nachname;Vorname;Benutzername;HW2 [Punkte: 1.500] |66\na;b;s001;{}\nc;d;s002;{}\n",
            ("1000", "450"),
        ),
        (
            "Code,Nom,HW2 <Numérique Maximum:30 Poids:5>,Fin\n#s001,a,{},#\n#s002,b,{},#\n",
            ("20", "9"),
        ),
    ],
)
def test_scaling_to_the_maximum_as_each_gradebook_writes_it(book, totals):
    assert filled_text(book, scale=True) == book.format(*totals)


def test_short_rows_and_lost_zeros():
    totals = [(Student(i, ids={"any": i}), 10) for i in ("00417", "007", "07", "s001")]
    filled = fill("sid,x,HW2\n417\n7,,\ns001,,\ns001,,\n", totals=totals)
    assert filled.content == b"sid,x,HW2\n417,,10\n7,,\ns001,,\ns001,,\n"
    assert filled.listed[lms_column.UNSURE] == ["007", "07", "s001"]


def test_a_typed_id_that_is_another_students_fills_nothing():
    student = Student("00418", ids={"sid": "00418", "email": "s001@example.edu"})
    book = "sid,email,HW2\n00417,s001@example.edu,\n00418,s002@example.edu,\n"
    filled = fill(book, totals=[(student, 10)])
    assert (filled.count, filled.listed[lms_column.UNSURE]) == (0, ["00418"])


def test_a_bonus_above_the_maximum_is_listed():
    filled = fill("sid,HW2\nPoints Possible,15\ns001,\n", totals=[(CLASS[0][0], 16)])
    assert filled.listed[lms_column.ABOVE_MAXIMUM] == ["s001: 16"]


WORKSHEETS = [
    ("Identifier,Full name,Status,Group,Grade,Maximum grade", "Participant "),
    ("Identificador,Nombre completo,Estado,Grupo,Calificación,Calificación máxima", "Participante"),
    ("識別子,氏名,状態,グループ,評点,最大評点", "参加者"),
]


@pytest.mark.parametrize(("header", "word"), WORKSHEETS)
def test_a_moodle_groups_number_is_no_participants(header, word):
    groups = ["Team_A", "Team_A", "R&D: A/B", "A+", "A-", "Default group", "Renamed"]
    rows = [f"{word}{501 + n},s00{n},x,{group},{{}},15.00\n" for n, group in enumerate(groups)]
    book = "".join([header, "\n", *rows])
    totals = [
        (moodle("503", "Team A"), 1),
        (moodle("88", "Ramp;D AB"), 2),
        (moodle("501", "A+"), 3),
        (moodle("Default group", "Default group"), 4),
        (moodle("507", "Old name"), 5),
    ]
    assert filled_text(book, "Grade", totals) == book.format(1, 1, 2, 3, "", 4, "")


def test_groups_whose_folders_have_one_name_are_not_guessed():
    book = f"{WORKSHEETS[0][0]}\nParticipant 1,s001,x,T_1,,15.00\nParticipant 2,s002,x,T 1,,15.00\n"
    filled = fill(book, "Grade", [(moodle("7", "T 1"), 10)])
    assert (filled.count, filled.listed[lms_column.UNSURE]) == (0, ["7 (T 1)"])


def test_a_profile_field_is_not_taken_for_a_group():
    book = (
        "Identificador,Nombre,Correo,Ciudad,Estado,Nota,Máxima\n"
        "Participante1,s001,a@example.edu,,x,{},15.00\nParticipante2,s002,b@example.edu,s001,x,{},15.00\n"
    )
    assert filled_text(book, "Nota", [(moodle("1", "s001"), 10)]) == book.format(10, "")


@pytest.mark.parametrize(
    ("book", "name", "message"),
    [
        ("sid,HW2\n", "HW3", "no column HW3. Did you mean HW2?"),
        ("sid,HW2\n", "SID", "identifies the students"),
        ("sid,HW2 (1),HW2 (2)\n", "HW2", "fits several columns"),
        ('sid,HW2\nPoints Possible,"1,000"\n', "HW2", "has 1,000 for its maximum"),
        ("sid,Cvičení ř\n".encode("cp1250"), "Cvičení ř", "older encoding"),
        ("a,b\n1,2\n", "b", "no header row"),
        ("", "HW2", "no header row"),
        (b"PK\x03\x04\x00", "HW2", "Save it as CSV"),
    ],
)
def test_an_unclear_gradebook_is_refused(book, name, message):
    with pytest.raises(UserError) as refusal:
        fill(book, name)
    assert message in str(refusal.value)
