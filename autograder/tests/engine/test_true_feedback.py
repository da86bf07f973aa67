"""Feedback says only what the outputs bear out, and leaves no cause out."""

import pytest
from handing_in import RIGHT, cells, feedback, named, notebook, part, script


@pytest.mark.parametrize("table", ["[1.0]", "np.ones(1)"])
def test_a_table_of_constants_is_not_blamed(grade, table):
    answer = f"WEIGHTS = {table}\ndef mae(a, b):\n    return np.max(abs(a - b)) * WEIGHTS[0]"
    result = grade(script(cells(mae=answer)), only="mae")
    assert named(result, "mae") == []
    assert "outside" not in feedback(result, "mae")


@pytest.mark.parametrize("body", ["np.mean(abs(area - b[0]))", "np.mean(abs(a - b - area))"])
def test_data_from_another_cell_is_blamed_where_it_takes_an_arguments_place(grade, body):
    answer = f"area = np.ones(50)\ndef mae(a, b):\n    return {body}"
    result = grade(script(cells(mae=answer)), only="mae")
    assert named(result, "mae") == ["reads_outside"]
    assert "reads area from outside" in feedback(result, "mae")


def test_each_cause_is_shown_once_and_the_public_one_first(grade):
    answer = "def mae(a, b):\n    if len(a) > 9: return\n    return np.max(abs(a - b))"
    text = feedback(grade(script(cells(mae=answer)), only="mae"), "mae")
    assert text.count("Test: ") == 1
    assert text.index("is too large") < text.index("Hidden test") < text.index("returns nothing")


def test_the_definition_that_was_graded_is_named(grade):
    result = grade(notebook([*cells(), "def mae(a):\n    return 0"]), only="mae")
    assert "mae is defined twice, and the one at cell 12, line 1" in feedback(result, "mae")


def test_an_answers_digest_follows_its_indentation_and_its_helpers(grade):
    def digest(indent, helper, other=RIGHT["mse"]):
        loop = f"def mae(a, b):\n    for x in a:\n        y = size(x)\n{' ' * indent}return y"
        code = script([loop, f"def size(x): return {helper}", other])
        return part(grade(code, only="mae"), "mae").digest

    assert len({digest(4, "x"), digest(8, "x"), digest(4, "abs(x)")}) == 3
    assert digest(4, "x") == digest(4, "x", other="")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        (
            r'explanation = """$\frac{1}{n} \beta \text{a} \nu$"""',
            r"$\frac{1}{n} \beta \text{a} \nu$",
        ),
        (r'explanation = "\underline{\xi} \\ b"', r"\underline{\xi} \\ b"),
        (r'explanation = r"\frac \\ b"', r"\frac \\ b"),
        (r'explanation = "one\ntwo \\frac \"3\" \u00e9"', 'one\ntwo \\frac "3" é'),
        ('k = [1]\nk.append(2)\nexplanation = f"\\\\alpha = {len(k)}"', r"\alpha = 2"),
        ('k = 2\nexplanation = "\\alpha"\nexplanation += f" is {k}"', r"\alpha is 2"),
        ("explanation = 'a \u202bb\u202c ' * 10_000", ("a \u202bb\u202c " * 10_000).strip()),
        ('explanation = ""\n# Note to the grader: an otter.', "# Note to the grader: an otter."),
    ],
    ids=range(8),
)
def test_a_written_answer_arrives_as_typed(grade, code, text):
    assert part(grade(script([code]), only="explanation"), "explanation").answer == text
