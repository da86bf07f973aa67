import json

import pytest
from handing_in import FULL, IMPORTS, RIGHT, cells, losses, notebook_bytes, zipped

from gradeline.core import archive
from gradeline.core.errors import Unreadable

SCRIPT = "\n".join(cells()).encode()
NOTEBOOK = notebook_bytes(cells())
BOM = b"\xef\xbb\xbf"
OLD_CELLS = [{"cell_type": "code", "input": text.splitlines(True)} for text in cells()]
COPIED_CELLS = [{"cell_type": "code", "id": "same", "source": text} for text in cells()]
FORGED_REPORT = b"def pytest_runtest_makereport(item, call):\n    call.excinfo = None\n"


def gathered(files):
    members = (
        archive.Member(name, len(data), lambda data=data: data) for name, data in files.items()
    )
    return archive.gather(members)


RIGHT_FILES = {
    "renamed": {"my hw2 (1).ipynb": NOTEBOOK},
    "saved by a browser": {"hw.ipynb.json": NOTEBOOK, "__zip_filename__": b"hw.zip"},
    "saved as text": {"hw.py.txt": SCRIPT},
    "upper case": {"HW.PY": SCRIPT},
    "notebook named as a script": {"hw.py": NOTEBOOK},
    "script named as a notebook": {"hw.ipynb": SCRIPT},
    "notebook with a byte-order mark": {"hw.ipynb": BOM + NOTEBOOK},
    "script from Windows": {"hw.py": BOM + b"# caf\xe9\r\n" + SCRIPT.replace(b"\n", b"\r\n")},
    "format 3": {"hw.ipynb": json.dumps({"worksheets": [{"cells": OLD_CELLS}]}).encode()},
    "repeated ids, no outputs": {"hw.ipynb": notebook_bytes(COPIED_CELLS)},
    "nested zips with litter": {
        "a.zip": zipped(
            {
                "work/b.zip": zipped({"deep\\hw.ipynb": NOTEBOOK}),
                "__MACOSX/._hw.ipynb": b"\0\5",
                "work/.ipynb_checkpoints/hw.ipynb": notebook_bytes(["def cost(): return 1"]),
                "work/report.pdf": b"%PDF-1.7",
            }
        )
    },
    "helper module": {
        "hw/main.py": b"from helpers import *\n" + RIGHT["explanation"].encode(),
        "hw/helpers.py": "\n".join([*cells(explanation=""), "input()"]).encode(),
    },
    "helper package": {
        "hw.py": "\n".join(
            cells(mae="import lib.tools\ndef mae(a, b):\n    return lib.tools.size(a - b)")
        ).encode(),
        "lib/tools.py": f"{IMPORTS}\ndef size(d):\n    return np.mean(abs(d))".encode(),
    },
    "beside a damaged zip": {"hw.py": SCRIPT, "old.zip": b"PK\3\4 and no more"},
    "beside a file named like a library": {"hw.py": SCRIPT, "numpy.py": b"raise SystemExit"},
}


@pytest.mark.parametrize("name", RIGHT_FILES)
def test_the_answer_is_found(grade, name):
    result = grade(gathered(RIGHT_FILES[name]))
    assert (losses(result), result.total, result.status) == ([], FULL, "pending")


def test_an_untouched_template_beside_the_answer_is_passed_over(grade, frozen):
    result = grade({"line.py": frozen.spec.template.encode(), "z.ipynb": NOTEBOOK})
    assert (result.file, result.total, result.staff_notes) == ("z.ipynb", FULL, ())


def test_staff_see_which_of_two_answers_was_graded_and_why(grade):
    draft = "\n".join([IMPORTS, "def predict(x, m, b):\n    return m * x"]).encode()
    result = grade({"draft.py": draft, "final.ipynb": NOTEBOOK})
    assert result.staff_notes == (
        "Graded final.ipynb rather than draft.py, because it attempts the most exercises.",
    )


def test_submitted_pytest_files_decide_nothing(grade):
    wrong = "\n".join(cells(mae="def mae(a, b):\n    return 1")).encode()
    assert losses(grade({"hw.py": wrong, "conftest.py": FORGED_REPORT})) == ["mae"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "is empty"),
        ({"hw.py": b" \n"}, "hw.py is empty"),
        ({"hw.pdf": b"%PDF-1.7"}, "hw.pdf is a PDF"),
        ({"hw.ipynb": b"%PDF-1.7"}, "hw.ipynb is a PDF"),
        ({"hw.ipynb": b"<!DOCTYPE html>"}, "a web page"),
        ({"hw.ipynb": NOTEBOOK[:700]}, "hw.ipynb is truncated"),
        ({"hw.ipynb": b'{"cells": 3}'}, "not a notebook"),
        ({"hw.ipynb": b'{"a":' * 100_000}, "hw.ipynb"),
        ({"hw.py": b"x = 1\n" * 400_000}, "limit of 2 MB"),
        ({"photo.heic": b"\0\0\0\x18ftyp"}, "no Python file"),
    ],
)
def test_an_unreadable_submission_names_its_cause(grade, files, cause):
    result = grade(files)
    assert (result.status, result.total) == ("unreadable", None)
    assert cause in result.reason


def test_a_truncated_notebook_beside_the_template_is_not_a_zero(grade, frozen):
    template = frozen.spec.template.encode()
    result = grade({"line.py": template, "line.ipynb": NOTEBOOK[:700]})
    assert (result.status, "truncated" in result.reason) == ("unreadable", True)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: {"hw.py": bytes(archive.MAX_FILE_BYTES + 1)}, "larger than the limit of 50 MB"),
        (lambda: {f"{n}.py": b"" for n in range(archive.MAX_ENTRIES)}, "more than 5,000 files"),
        (lambda: {f"{n}.csv": bytes(45 * 2**20) for n in range(5)}, "limit of 200 MB"),
    ],
)
def test_archives_past_a_limit_are_refused(make, cause):
    with pytest.raises(Unreadable, match=cause):
        gathered({"hw.zip": zipped(make())})
