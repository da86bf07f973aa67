import json

import pytest

from gradeline.core.errors import Unreadable
from gradeline.core.spec import Exercise, Spec
from gradeline.source import reading, submitted
from gradeline.source.mentions import mentions_answers
from gradeline.source.submitted import SubmittedCode

pytestmark = pytest.mark.quick

SPEC = Spec("hw", "Homework", (Exercise("mse", "", 1),), "")
ANSWER = b"def mse(): pass\n"


def notebook(*cells):
    return json.dumps({"cells": [{"source": cell} for cell in cells]}).encode()


def program(files):
    return SubmittedCode(files, SPEC).program(next(iter(files)))


@pytest.mark.parametrize("text", ["def mse(", "class  mse:", "a, mse = 1, 2", "  mse: float = 1"])
def test_a_definition_is_noticed(text):
    assert mentions_answers(f"x = 1\n{text}", SPEC)


@pytest.mark.parametrize(
    "unit", ["rmse = 1", "def mse2(", "mse: ", "mse:\n", "def ", " ", "\n", "# ", "mse "]
)
def test_a_megabyte_of_near_misses_is_passed_over(unit):
    assert not mentions_answers(unit * (2**20 // len(unit)), SPEC)


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("# -*- coding: cp1252 -*-\n", "cp1252"),
        ("#!/usr/bin/python é\r\n# vim: set fileencoding=latin-1 :\r\n", "latin-1"),
        ("# coding=mac-roman\r", "mac-roman"),
        ("", "utf-8-sig"),
        ("\n\n# coding: cp1252\n", "utf-8"),  # too low to count
        ("# coding: no-such-codec\n", "utf-8"),
        ("# coding: zlib\n", "utf-8"),
        ("# coding: punycode\n", "utf-8"),
    ],
)
def test_a_script_is_read_by_its_coding_line(head, encoding):
    (cell,) = reading.read_cells("hw.py", f"{head}écart = 1".encode(encoding))
    assert cell.lines[-1] == "écart = 1"


def test_a_long_chain_of_imports_is_followed():
    files = {f"m{n}.py": f"import m{n + 1}".encode() for n in range(3_000)}
    assert (
        len(program({"hw.py": ANSWER + b"import m0", "other.py": b"1", **files}).sources) == 3_001
    )


def test_written_modules_end_as_they_do_in_jupyter():
    cells = ["%%writefile lib.py\na = 0", "%%writefile lib.py\na = 1", "%%file -a 'lib.py'\nb = 2"]
    found = program({"in/hw.ipynb": notebook(*cells, "import lib")})
    assert found.sources["in/lib.py"][0].text == "a = 1\nb = 2"


def test_only_the_data_that_is_named_is_brought_in_any_letter_case():
    code = "a = 'C:\\\\me\\\\my data (1).csv'; b = f'{here}/caf\u00e9.txt'"
    data = {"in/sub/My Data (1).CSV": b"1", "far/Cafe\u0301.txt": b"2", "in/data.csv": b"3"}
    found = program({"in/hw.py": ANSWER + code.encode(), **data})
    assert found.files == {"sub/My Data (1).CSV": b"1", "Cafe\u0301.txt": b"2"}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: {"hw.ipynb": notebook(*[""] * (reading.MAX_CELLS + 1))}, "100,000 cells"),
        (lambda: {"hw.ipynb": b'{"a":[' + b"[]," * reading.MAX_JSON_CONTAINERS}, "too much output"),
        (lambda: {"hw.ipynb": b'{"cells":' + b"[" * 1_000_000}, "not a notebook"),
        (lambda: {f"{n}.py": ANSWER for n in range(submitted.MAX_CANDIDATES + 1)}, "100 files"),
        (
            lambda: {"hw.py": ANSWER + b"import a"} | {f"{n}/a.py": b"1" * 2**21 for n in range(5)},
            "10 MB",
        ),
    ],
)
def test_past_a_limit_the_cause_is_named(make, cause):
    with pytest.raises(Unreadable, match=cause):
        program(make())
