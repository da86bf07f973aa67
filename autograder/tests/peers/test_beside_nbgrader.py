"""Every cell's score is the one that the real `nbgrader autograde` gives."""

# ruff: noqa: E501

import json
import sqlite3
from contextlib import closing
from textwrap import dedent

import pytest
from peer_files import grading, labelled, points, run_tool, write_source

SOLUTIONS = {
    "squares": "def squares(n):\n    if n < 1:\n        raise ValueError\n    return [i * i for i in range(1, n + 1)]",
    "total": "def total(n):\n    return sum(squares(n))",
    "ask": "def ask():\n    print(int(input('Age? ')) + 1)",
    "shape": "class Shape:\n    def twice(self):\n        return 2 * self.area()",
    "later": "doubled = [2 * x for x in sample]",
}  # fmt: skip
WRONG = {
    "squares": "def squares(n):\n    return [1, 4, 9][:n]",
    "total": "def total(n):\n    return sum(i * i for i in range(1, n + 1))",
    "ask": "def ask():\n    print(input())",
    "shape": "class Shape:\n    def twice(self):\n        return self.area()",
    "later": "doubled = sample",
}
TESTS = {
    "values": """
        assert same(squares(2), [1, 4])
        ### BEGIN HIDDEN TESTS
        assert squares(4)[-1] == 16
        ### END HIDDEN TESTS
    """,
    "raises": """
        with TestCase().assertRaises(ValueError):
            squares(0)
    """,
    "uses": """
        kept = squares
        del squares
        try:
            TestCase().assertRaises(NameError, total, 1)
        finally:
            squares = kept
    """,
    "patched": """
        from unittest.mock import patch
        with patch("__main__.squares", return_value=[5]) as fake:
            assert total(3) == 5
        fake.assert_called_once_with(3)
        assert total(2) == 5
    """,
    "typed": """
        import io
        with patch("builtins.input", return_value="7"), patch("sys.stdout", io.StringIO()) as out:
            ask()
        assert out.getvalue() == "8\\n"
    """,
    "extends": """
        class Square(Shape):
            def area(self):
                return 4
        sample = [1, 2]
        assert Square().twice() == 8
    """,
    "partial": "sum([doubled[0] == 2, len(doubled) == 2, doubled[1] == 4]) / 1.5",
}


def problem():
    def solution(name):
        return labelled(
            f"### BEGIN SOLUTION\n{SOLUTIONS[name]}\n### END SOLUTION", name, "solution"
        )

    def tests(*names):
        return [labelled(TESTS[name], name, "test", 2) for name in names]

    return [
        "from unittest import TestCase",
        labelled("def same(a, b):\n    return a == b", "given", "locked"),
        *map(solution, ["squares", "total", "ask", "shape"]),
        *tests("values", "raises", "uses", "patched", "typed", "extends"),
        solution("later"),
        *tests("partial"),
        labelled("Because.", "why", "manual", 1.5, "markdown"),
    ]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("nbgrader")
    write_source(root, problem=problem())

    def nbgrader(command):
        run_tool("nbgrader", command, "ps1", "--CourseDirectory.course_id=c", cwd=root)

    nbgrader("generate_assignment")
    answers = {"s001": SOLUTIONS | {"why": "It is $x^2$."}, "s002": WRONG, "s003": {}}
    for student, typed in answers.items():
        released = json.loads((root / "release/ps1/problem.ipynb").read_text())
        for cell in released["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            is_emptied = student == "s002" and name in TESTS
            cell["source"] = (
                "pass" if is_emptied else dedent(typed.get(name, "".join(cell["source"])))
            )
        (root / "submitted" / student / "ps1").mkdir(parents=True)
        (root / "submitted" / student / "ps1/problem.ipynb").write_text(json.dumps(released))
    nbgrader("autograde")
    return root


def nbgraders_scores(course, student):
    query = """
        SELECT base_cell.name, auto_score FROM grade
        JOIN base_cell ON base_cell.id = cell_id
        JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
        JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
        WHERE student_id = ?
    """
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        rows = database.execute(query, [student]).fetchall()
    return {name: score and round(score, 5) for name, score in rows}


@pytest.mark.parametrize(("student", "total"), [("s001", 14), ("s002", 0.66667), ("s003", 0)])
def test_scores_equal_nbgraders(course, student, total):
    handed_in = (course / "submitted" / student / "ps1/problem.ipynb").read_bytes()
    with grading(course / "source/ps1") as grader:
        result = grader.grade({"problem (1).ipynb": handed_in})
    assert points(result) == nbgraders_scores(course, student)
    assert result.score == total
