"""Staff see the pictures in a written answer."""

import base64
import io
import json

import numpy as np
import pytest
from borrowed_grader import borrowed_grader
from handing_in import part
from PIL import Image

from gradeline.core.handout_prose import answer_cell
from gradeline.course.assignment import load_assignment


def picture(colour, kind="PNG", size=(30, 20), **options):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, kind, **options)
    return file.getvalue()


def encoded(content):
    return base64.b64encode(content).decode()


def cell(text, attached=None):
    attachments = {"image.png": {"image/png": encoded(attached)}} if attached else {}
    return {"cell_type": "markdown", "metadata": {}, "source": text, "attachments": attachments}


def shown(result, exercise):
    return [Image.open(io.BytesIO(base64.b64decode(f))) for f in part(result, exercise).figures]


PASTED = "![image.png](attachment:image.png)"
WHY = cell(f"Why does this line fall?\n\n{PASTED}", picture("black"))
HOW = cell("How would you draw it?")


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "solutions" / "own"
    folder.mkdir(parents=True)
    tables = (f'{{id = "{name}", kind = "written", points = 1}}' for name in ("why", "how"))
    (folder / "assignment.toml").write_text(f'title = "Own"\nexercises = [{", ".join(tables)}]')
    ours = cell("<!-- BEGIN SOLUTION -->\nSo.\n<!-- END SOLUTION -->")
    lesson = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [WHY, ours, HOW, ours]}
    (folder / "solution.ipynb").write_text(json.dumps(lesson))
    with borrowed_grader(load_assignment(folder)) as grader:

        def grade(why="", how="", attached=(None, None), **files):
            first, second = answer_cell("why") + why, answer_cell("how") + how
            cells = [WHY, cell(first, attached[0]), HOW, cell(second, attached[1])]
            return grader.grade({"own.ipynb": json.dumps({"cells": cells}).encode(), **files})

        yield grade


def test_each_answer_shows_its_own_attachment_and_not_the_lesson_s(grade):
    result = grade(f"\n{PASTED}", f"\n{PASTED}", (picture("red"), picture("blue")))
    assert [one.getpixel((0, 0)) for one in shown(result, "why")] == [(255, 0, 0)]
    assert [one.getpixel((0, 0)) for one in shown(result, "how")] == [(0, 0, 255)]
    assert part(result, "why").answer != part(result, "how").answer
    assert part(grade(), "why").answer == ""


def test_a_large_picture_from_colab_leaves_the_notebook_readable(grade):
    file = io.BytesIO()
    noise = np.random.default_rng(0).integers(0, 256, (1000, 1000, 3), dtype=np.uint8)
    Image.fromarray(noise).save(file, "PNG")
    result = grade(f"![](data:image/png;base64,{encoded(file.getvalue())}) So it falls.")
    assert len(shown(result, "why")) == 1
    assert len(part(result, "why").answer) < 50
    assert part(result, "why").answer.endswith("So it falls.")


def test_a_photo_beside_the_notebook_is_shown_upright(grade):
    sideways = Image.Exif()
    sideways[0x0112] = 6
    photo = picture("green", "JPEG", (3000, 1500), exif=sideways)
    result = grade('<img src="my%20page.jpg" width=300>', **{"my page.jpg": photo})
    assert [one.size for one in shown(result, "why")] == [(600, 1200)]


def test_a_damaged_picture_still_goes_to_staff(grade):
    result = grade(f"\n{PASTED}", attached=(picture("red")[:40], None))
    assert part(result, "why").answer.startswith("[Picture ")
    assert shown(result, "why") == []
