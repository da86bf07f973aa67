"""Reading CSV files, whatever students wrote in them and however staff saved them."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gradeline.core.errors import UserError
from gradeline.gradebook.intake.table import fold, parse_number, read_table

pytestmark = pytest.mark.quick

PIECES = ["student", "points", "s002", "0", "x", *',;\t|"\n\r é\0', '""', "student;points;a;b\n"]
STUDENTS_TEXT = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def read(data, needed=("student", "points")):
    data = data if isinstance(data, bytes) else data.encode()
    return read_table(data, "file.csv", set(needed).issubset, "student and points")


def saved(rows, delimiter):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(
        [cell.replace("\0", "\1") for cell in row] for row in rows
    )
    return output.getvalue().replace("\1", "\0")  # before Python 3.11, csv writes no NUL


@seeded
@given(STUDENTS_TEXT, st.sampled_from(",;\t|"), st.sampled_from(["", "Week 3\n\n", "a, b\n"]))
def test_a_students_text_stays_in_its_cell(text, delimiter, title):
    rows = [["student", "answer", "points"], ["s001", text, "1"], ["s002", "", "5"]]
    table = read(title + saved(rows, delimiter))
    assert [(row[0], row[2]) for row in table.rows] == [("s001", "1"), ("s002", "5")]


@seeded
@given(STUDENTS_TEXT, st.sampled_from(",;\t|"), st.sampled_from([[], ["who", "answer", "pts"]]))
def test_a_students_text_never_stands_in_for_a_damaged_or_deleted_header(text, delimiter, header):
    with pytest.raises(UserError, match="no header row"):
        read(saved([header, ["s001", text, "1"], ["s002", "", "5"]], delimiter))


def test_a_cell_that_reads_like_a_heading_does_not_make_its_row_the_header():
    with pytest.raises(UserError, match="Fix the headings in row 1"):
        read("who,answer,more\ns001,student,x\ns002,s001,y\n", needed=["student"])


def test_a_very_long_cell_is_read_whole():
    text = 'a"b\n' * 100_000
    table = read(saved([["student", "answer", "points"], ["s001", text, "1"]], ","))
    assert table.rows[0].cells == ["s001", text, "1"]


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("cp1250", "Dobře, děkuji"),
        ("cp1251", "Хорошо"),
        *(("cp1250", text) for text in ["Dobře", "Výborně", "Pěkné", "Dziękuję", "Błąd", "Był"]),
        *(
            ("cp1250", text)
            for text in ["Brakuje średniej", "Előre", "Foarte bună", "Chybí čtverec ř"]
        ),
        *(("cp1251", text) for text in ["да", "и", "ok, но"]),
        ("cp1253", "Πολύ καλά"),
        ("cp1254", "Doğru, teşekkürler"),
        *(("mac_roman", text) for text in ["Très bien", "größer", "“good”", "España", "solución"]),
        ("mac_roman", "It’s good"),
        ("shift_jis", "良い"),
    ],
)
def test_text_in_an_older_encoding_is_refused_and_the_rest_is_read(encoding, comment):
    row = read(f"student;points;comment\ns001;4;{comment}\n".encode(encoding)).rows[0]
    assert (row[0], row[1]) == ("s001", "4")
    with pytest.raises(UserError, match=r"row 2: .* older encoding.* CSV UTF-8"):
        row[2]


@pytest.mark.parametrize(
    "comment",
    [
        "Très bien",
        "It\u2019s good \u2013 größer",
        "Très bien \u2013 größer, José Müller",
        "Ça a été créé à côté, « déjà » même: cœur",
        "„Übung“ 3: R² ± 0.1, 5 €, 90°, x³, ½…",
        "“Good”—but the students\u2019 plot isn\u2019t",
        "¡Muy bien! ¿Y el año, la solución?",
        "Atenção às funções: você não é",
        "Però è così, più o meno",
        "Hyvä määrä. Rätt på svår fråga. Løsningen er næsten rigtig.",
        "TRÈS BIEN",
    ],
)
def test_western_text_is_read_as_windows_1252_whatever_a_student_wrote(comment):
    rows = [["student", "answer", "points", "comment"], ["s001", "Õîðîøî", "4", comment]]
    assert read(saved(rows, ";").encode("cp1252")).rows[0][3] == comment


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode(encoding):
    table = read("Last, First;student;points\nDobře Хорошо;s001;4\n".encode(encoding))
    assert table.rows[0].cells == ["Dobře Хорошо", "s001", "4"]


@pytest.mark.parametrize(
    ("cell", "number"),
    {
        "7.5": 7.5,
        "7,5": 7.5,
        "1,000.00": 1000,
        "1.000,50": 1000.5,
        "1 000,00": 1000,
        "1'000.00": 1000,
        "1,000": None,
        "1,00.5": None,
        "1.000.000": None,
        "nan": None,
        "1" * 100_000 + "x": None,
    }.items(),
    ids=lambda value: str(value)[:10],
)
def test_numbers(cell, number):
    assert parse_number(cell) == number


def test_names_that_differ_in_a_combining_mark_stay_apart():
    assert fold("नाम") != fold("नीम")
