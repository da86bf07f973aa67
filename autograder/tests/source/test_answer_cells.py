"""What students do to a text cell that asks for an answer."""

import jupytext
import nbconvert
import nbformat
import pytest
from notebooks import code, notebook, text

from gradeline.core.handout_prose import ANSWER_PROMPT, HAND_IN, answer_cell
from gradeline.core.spec import Exercise, Spec
from gradeline.source.answer_cells import text_answers
from gradeline.source.reading import read_cells
from gradeline.source.script_cells import WRITE_BELOW, blank_string

pytestmark = pytest.mark.quick

QUESTION = "## 1\n\nWhy is the median lower than the mean?\n\n| a | b |\n|---|---|\n| 1 | ? |"
NEXT = "## 2\n\nNow fit a line to the days, and say how well that it does."
ANSWER = "It is *skewed*:\n\n$$\n\\bar x > \\frac{a}{b}\n$$\n\n| a | b |\n|---|---|\n| 1 | 2 |"
LABEL = answer_cell("why").removesuffix(ANSWER_PROMPT)
BLANK, CHECK = text(answer_cell("why")), code('grader.check("why")')
SPEC = Spec(
    "lab",
    "",
    (Exercise("why", "", 1, "written"), Exercise("line", "", 1), Exercise("how", "", 1, "written")),
    "".join(
        "# %% [markdown]\n# " + prose.replace("\n", "\n# ") + f"\n\n# %%\n{cell}\n\n"
        for prose, cell in [
            (QUESTION, f"{WRITE_BELOW}\n{blank_string('why')}"),
            (NEXT, "def line():\n    ..."),
            ("How?", f"{WRITE_BELOW}\n{blank_string('how')}"),
        ]
    ),
)


def lesson(*cells, question=QUESTION, following=NEXT):
    rest = [code("def line():\n    return 1"), text("My note on the line."), text("How?")]
    rest += [text(answer_cell("how")), code("grader.check_all()"), text(HAND_IN)]
    return notebook(text(question), *cells, text(following), *rest)


def answers(content, name="lab.ipynb"):
    return text_answers(read_cells(name, content), SPEC)


@pytest.mark.parametrize(
    "cells",
    [
        [text(LABEL + ANSWER), CHECK],
        [text(f"{answer_cell('why')}\n\n{ANSWER}"), CHECK],
        [text(f"{LABEL}{ANSWER}\n{ANSWER_PROMPT}"), CHECK],
        [text(ANSWER), CHECK],
        [text(ANSWER)],
        [BLANK, text(ANSWER), CHECK],
        [text(ANSWER), BLANK, CHECK],
        [BLANK, CHECK, text(ANSWER)],
        [BLANK, code("rain.mean()"), text(ANSWER), CHECK],
        [BLANK, *map(text, ANSWER.split("\n\n")), CHECK],
        [code(LABEL + ANSWER), CHECK],
        [BLANK, code("# " + ANSWER.replace("\n", "\n# ")), CHECK],
        [BLANK, code(f'r"""{ANSWER}"""'), CHECK],
    ],
)
def test_the_answer_is_found_whole(cells):
    assert answers(lesson(*cells)) == {"why": ANSWER}


@pytest.mark.parametrize(
    "cells", [[BLANK, CHECK], [CHECK], [], [BLANK, text(BLANK.source)], [text(LABEL)]]
)
def test_the_lessons_own_words_are_no_answer(cells):
    assert answers(lesson(*cells)) == {}


def test_nor_are_those_that_the_author_reworded_later():
    before = {"question": QUESTION.replace("median", "medain"), "following": NEXT + " Be brief."}
    assert answers(lesson(BLANK, CHECK, **before)) == {}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (f"{QUESTION}\n\nIt is skewed.", "It is skewed."),
        (f"{QUESTION}\n\n{LABEL}It is skewed.", "It is skewed."),
        (QUESTION.replace("| ? |", "| 2 |"), "| a | b |\n|---|---|\n| 1 | 2 |"),
        (QUESTION.replace("mean?", "mean? Skew."), "Why is the median lower than the mean? Skew."),
    ],
)
def test_an_answer_in_the_questions_cell(question, answer):
    assert answers(lesson(BLANK, CHECK, question=question)) == {"why": answer}


def test_an_answer_may_repeat_the_question_or_replace_it():
    assert answers(lesson(text(QUESTION + "!"))) == {"why": QUESTION + "!"}
    assert answers(lesson(CHECK, question="It is skewed.")) == {"why": "It is skewed."}


@pytest.mark.parametrize(
    "export",
    [
        lambda cells: jupytext.writes(cells, "py:percent"),
        lambda cells: nbconvert.PythonExporter().from_notebook_node(cells)[0],
        # As Colab does it.
        lambda cells: "\n\n".join(
            cell.source if cell.cell_type == "code" else f'"""{cell.source}"""'
            for cell in cells.cells
        ),
    ],
)
def test_a_notebook_that_was_saved_as_a_script(export):
    script = export(nbformat.reads(lesson(text(LABEL + ANSWER), CHECK).decode(), 4))
    assert answers(script.encode(), "lab.py") == {"why": ANSWER}
