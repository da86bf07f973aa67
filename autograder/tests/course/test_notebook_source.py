"""What students get from solution.ipynb. SECRET stands for all that they must not."""

import ast
import json

import nbformat
import pytest
from notebooks import code, notebook, raw, text

from gradeline.core.errors import UserError
from gradeline.core.handout_prose import WHEN_STUCK, answer_cell
from gradeline.course.assignment import load_assignment
from gradeline.course.review import handout_complaints
from gradeline.handout.illustrations import shown_pictures
from gradeline.handout.ipynb import make_notebook

pytestmark = pytest.mark.quick

X = '{id = "x", kind = "value", points = 1}'
WHY, HOW = (f'{{id = "{name}", kind = "written", points = 1}}' for name in ("why", "how"))
ANSWER = code("x = 'SECRET'  # SOLUTION")
NBGRADER = {"nbgrader": {"solution": True, "grade_id": "why"}}
PICTURE = {"image/png": "iVBORw0KGgo="}


@pytest.fixture
def load(tmp_path):
    def load(*cells, exercises=X, **metadata):
        (tmp_path / "assignment.toml").write_text(f"exercises = [{exercises}]")
        (tmp_path / "solution.ipynb").write_bytes(notebook(*cells, **metadata))
        return load_assignment(tmp_path)

    return load


def handed_out(assignment):
    """The notebook's cells, without those that every handout adds."""
    made = make_notebook(assignment, "set_up()")
    nbformat.validate(nbformat.reads(made, nbformat.NO_CONVERT))
    ast.parse(assignment.spec.template)
    assert handout_complaints(assignment) == []
    assert "SECRET" not in made + assignment.spec.template
    cells = nbformat.reads(made, 4).cells[:-3]
    return [c for c in cells if not c.source.startswith(("set_up", "**Checking your work"))]


def sources(assignment):
    return [cell.source for cell in handed_out(assignment) if cell.source != WHEN_STUCK]


@pytest.mark.parametrize(
    ("solved", "blank"),
    [
        ("x = SECRET # SOLUTION", "x = ..."),
        ("x, y = SECRET == 1, 2 # SOLUTION", "x, y = ..."),
        ("x = (\n    SECRET +  # SOLUTION\n    SECRET\n)", "x = ..."),
        ("x = f(SECRET,\n  SECRET) # SOLUTION\nprint(x)", "x = ...\nprint(x)"),
        ("x = {}\nx['a'] = SECRET  # SOLUTION", "x = {}\nx['a'] = ..."),
        ("x = f()\nx.loc[x.age < SECRET, 'age'] = 0  # SOLUTION", "x = f()\n..."),
        ("x = Model()\nx.fit(SECRET)  # SOLUTION", "x = Model()\n..."),
        ("x = 0\nfor n in SECRET:  # SOLUTION\n    x += SECRET", "x = 0\nx = ..."),
        ("x = SECRET # SOLUTION\nx = x.copy()", "x = ...\nx = x.copy()"),
        ("a = SECRET; x = a # SOLUTION", "a = ..."),
        ("a = SECRET # SOLUTION NO PROMPT\nx = a # SOLUTION", "x = ..."),
        ("x = SECRET # SOLUTION\nprint(SECRET) # IGNORE", "x = ..."),
        ("# BEGIN IGNORE\nSECRET\n# END IGNORE\nx = 1 # SOLUTION", "x = ..."),
        (
            "def x():\n    a = SECRET # SOLUTION\n    return SECRET # SOLUTION",
            "def x():\n    a = ...\n    # TODO: replace the next line with your code.\n"
            "    raise NotImplementedError",
        ),
        (
            '# BEGIN SOLUTION NO PROMPT\nx = SECRET\n# END SOLUTION\n""" # BEGIN PROMPT\n'
            'x = 2 * ...\n"""; # END PROMPT',
            "x = 2 * ...",
        ),
        (
            "%%time\n### BEGIN SOLUTION\nx = [SECRET for SECRET in y]\n### END SOLUTION",
            "%%time\n# TODO: replace the dots with your code.\nx = ...",
        ),
    ],
)
def test_markers_in_code(load, solved, blank):
    assert sources(load(code(solved))) == [blank, 'grader.check("x")']


@pytest.mark.parametrize("metadata", [NBGRADER, {"tags": ["otter_assign_solution_cell"]}])
def test_a_cell_that_its_metadata_calls_an_answer(load, metadata):
    blank = "# TODO: replace the dots with your code.\nx = ..."
    assert sources(load(code("x = SECRET", metadata=metadata)))[0] == blank


@pytest.mark.parametrize(
    "answer",
    [
        [text("<!-- BEGIN SOLUTION -->\nSECRET\n<!-- END SOLUTION -->")],
        [text("# BEGIN SOLUTION\nSECRET\n# END SOLUTION")],
        [text("=== BEGIN SOLUTION ===\nSECRET\n=== END SOLUTION ===", metadata=NBGRADER)],
        [text("SECRET", metadata=NBGRADER)],
        [text("**SOLUTION:** SECRET")],
        [raw("# BEGIN SOLUTION"), text("SECRET"), text("More SECRET"), raw("# END SOLUTION")],
        [
            text("```otter\n# BEGIN SOLUTION\n```"),
            text("SECRET"),
            text("```otter\n# END SOLUTION\n```"),
        ],
    ],
)
def test_an_answer_in_text_becomes_a_cell_to_write_in_and_the_guide(load, answer):
    assignment = load(text("Why?"), *answer, exercises=WHY)
    assert sources(assignment) == ["Why?", answer_cell("why"), 'grader.check("why")']
    assert 'why = """\n\n"""' in assignment.spec.template
    assert assignment.guides["why"].startswith("SECRET")


def test_text_answers_go_by_name_and_else_in_order(load):
    def asking(*names):
        block = "Question\n<!-- BEGIN SOLUTION {} -->\nSECRET {}\n<!-- END SOLUTION -->"
        cells = [text(block.format(name, n)) for n, name in enumerate(names)]
        return load(*cells, exercises=f"{WHY}, {HOW}").guides

    assert asking("", "") == {"why": "SECRET 0", "how": "SECRET 1"}
    assert asking("how", "") == {"how": "SECRET 0", "why": "SECRET 1"}
    assert asking("", "how", "why") == {"how": "SECRET 1", "why": "SECRET 2"}
    with pytest.raises(UserError, match="not clear which text answers why, how"):
        asking("", "", "")


def test_an_otter_master_notebook(load):
    assignment = load(
        code("## Ignore ##\nx = SECRET"),
        raw("# BEGIN QUESTION\nname: x\npoints: 1"),
        text("Find x."),
        raw("# BEGIN SOLUTION"),
        ANSWER,
        code("print(x)"),
        text("SECRET, in words"),
        raw("# END SOLUTION"),
        raw("# END QUESTION"),
    )
    assert sources(assignment) == ["Find x.", "x = ...", 'grader.check("x")', "print(x)"]
    assert b"Ignore" not in b"".join(assignment.solved().values())


def test_only_text_and_the_pictures_that_it_shows_are_handed_on(load, tmp_path):
    lesson = text(
        "# Rain\n![](attachment:a%20map.png) ![](img/b%20c.png) <img src='d.svg'> `![](no.png)`\n"
        "=== BEGIN MARK SCHEME ===\nSECRET ![](attachment:map.png) ![](key.png)\n"
        "=== END MARK SCHEME ===",
        attachments={"a map.png": PICTURE, "map.png": {"text/plain": "SECRET"}},
    )
    output = nbformat.v4.new_output("stream", text="SECRET")
    ran = code("print(x)", outputs=[output], metadata={"colab": {"note": "SECRET"}}, id="SECRET")
    (tmp_path / "img").mkdir()
    for name in ("img/b c.png", "d.svg", "key.png"):
        (tmp_path / name).write_text("picture")
    assignment = load(lesson, ANSWER, ran, widgets={"state": "SECRET"})
    assert handed_out(assignment)[0].attachments == {"a map.png": PICTURE}
    assert shown_pictures(assignment).keys() == {"img/b c.png", "d.svg"}
    assert assignment.spec.title == "Rain"
    (tmp_path / "d.svg").unlink()
    with pytest.raises(UserError, match=r"shows the picture d\.svg"):
        shown_pictures(assignment)


def test_jupyters_own_syntax_stays_in_the_notebook_and_is_python_in_the_script(load):
    cells = [
        "%matplotlib inline\n%time y = 2",
        "%%bash\nls -l *",
        "if y:\n    !ls",
        "pip install a",
    ]
    assignment = load(*map(code, cells), ANSWER)
    assert sources(assignment)[:4] == cells
    assert "\ny = 2\n" in assignment.spec.template


@pytest.mark.parametrize(
    ("cell", "fix"),
    [
        (raw("# BEGIN TESTS"), "test_hidden.py"),
        (code("### BEGIN HIDDEN TESTS\nassert x\n### END HIDDEN TESTS"), "test_hidden.py"),
        (code("seed(1) # SEED"), "need the seed"),
        (raw("# ASSIGNMENT CONFIG\nseed: 1"), "Delete the marker"),
        (text("It is BEGIN SOLUTION 42"), "on lines of their own"),
        (code("# BEGIN IGNORE\nx"), "Delete the marker"),
    ],
)
def test_a_marker_that_cannot_be_honoured_stops_the_build(load, cell, fix):
    complaint = handout_complaints(load(ANSWER, cell))[0]
    assert "solution.ipynb, cell 2, line 1" in complaint
    assert fix in complaint


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([code("x = 1")], "cell 1, line 1: x would be handed out solved"),
        ([code("x = 1"), ANSWER], "cell 1, line 1: x would be handed out solved"),
        ([ANSWER, code("x = 1")], "cell 2, line 1: x would be handed out solved"),
        ([code("# BEGIN SOLUTION\nx = 1"), code("# END SOLUTION")], "cell 1, line 1: # BEGIN"),
        ([ANSWER, text("<!-- BEGIN SOLUTION -->\nSECRET")], "cell 2, line 1: # BEGIN"),
        ([ANSWER, raw("# BEGIN SOLUTION"), text("SECRET")], "cell 2: # BEGIN SOLUTION has no"),
        ([ANSWER, raw("# END SOLUTION")], "cell 2: this solution marker has no partner"),
        ([ANSWER, code("\ny = (")], "cell 2, line 2: SyntaxError"),
    ],
)
def test_slips_name_their_cell(load, cells, message):
    with pytest.raises(UserError, match=message):
        load(*cells)


def test_a_notebook_means_the_same_however_it_was_saved(load, tmp_path):
    before = sources(load(text("One\nTwo"), code("a = 1\nx = SECRET  # SOLUTION\nb = 2")))
    path = tmp_path / "solution.ipynb"
    saved = json.loads(path.read_bytes()) | {"nbformat_minor": 0}
    for cell in saved["cells"]:
        del cell["id"]
        cell["source"] = "".join(cell["source"]).replace("\n", "\r\n")
    path.write_text(json.dumps(saved, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert sources(load_assignment(tmp_path)) == before
    for broken in (path.read_bytes()[:-30], b"", b"[]", b"{}", b"\xff\xfe{\x00"):
        path.write_bytes(broken)
        with pytest.raises(UserError, match="not a whole notebook"):
            load_assignment(tmp_path)


def test_a_notebook_beside_a_script_is_not_passed_over_in_silence(load, tmp_path):
    (tmp_path / "solution.py").write_text("x = 1  # SOLUTION")
    assert "Delete one of them" in handout_complaints(load(ANSWER))[0]
    assert handout_complaints(load(ANSWER, jupytext={"formats": "ipynb,py:percent"})) == []
