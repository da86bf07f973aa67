"""No grade shows where pyplot was imported, or how this machine has set it up."""

import matplotlib
import pytest
from matplotlib import font_manager
from own_assignments import grading, points, same_as_reference, write_assignment

from gradeline.course.assignment import load_assignment
from gradeline.pool.grader import Grader

SOLUTION = """
import sys
import matplotlib.pyplot as plt
from matplotlib import pyplot
seen = []
def noted(x):
    seen.append(x)
    return [x]
figure, panels = plt.subplots(2, 3)
for panel in panels.flat:
    panel.plot(noted(1))
for row, x in zip(panels, "abc"):
    row[0].plot(noted(x))
HAD_PYPLOT = "matplotlib" in sys.modules
def title():
    import pandas
    axes = getattr(pandas.Series([1]), "plot")()
    pyplot.title("from a call")
    return axes.get_title()
def is_heavy():
    return False
"""
TESTS = """
@exercise("seen", points=1)
def test_seen(student, reference):
    assert student.seen == reference.seen == [1] * 6 + ["a", "b"]

@exercise("title", points=1)
def test_title(student, reference):
    assert not reference.HAD_PYPLOT
    assert student.title() == reference.title() == "from a call"
"""
KINDS = {"seen": "value", "title": "function", "is_heavy": "function"}


def graded(grader, code):
    return points(grader.grade({"own.py": code.encode()}))


def test_the_solution_builds_no_figure_and_each_student_starts_alike(tmp_path):
    tests = TESTS + same_as_reference(is_heavy="()")
    assignment = write_assignment(tmp_path, KINDS, SOLUTION, tests)
    looks = "import sys\ndef is_heavy(): return 'PIL' in sys.modules"
    with Grader(assignment, jobs=1) as grader:
        assert graded(grader, SOLUTION) == dict.fromkeys(KINDS, 1)
        assert graded(grader, looks)["is_heavy"] == 1
        assert graded(grader, f"{looks}  # as in the plot")["is_heavy"] == 1
        assert graded(grader, f"{looks}  # plt.show()")["is_heavy"] == 0


LESSON = """
import sys
import matplotlib.pyplot as plt
figure, panels = plt.subplots(1, 2)
first = len("ab")  # SOLUTION
for panel in panels:
    panel.plot([first])
plt.show()
second = first + 1  # SOLUTION
is_built = "matplotlib" in sys.modules
was_built = bool(is_built)  # SOLUTION
"""


def test_the_lessons_figures_are_built_only_if_the_student_draws_or_reads_one(tmp_path):
    kinds = dict.fromkeys(("first", "second", "was_built"), "value")
    tests = same_as_reference(first="", second="", was_built="")
    folder = write_assignment(tmp_path, kinds, "first = second = was_built = 1", tests).folder
    (folder / "solution.py").write_text(LESSON)
    right = dict.fromkeys(kinds, 1)
    with Grader(load_assignment(folder), jobs=1) as grader:
        assert graded(grader, LESSON) == right
        assert graded(grader, LESSON.replace('"ab"', '"a"')) == right | {"first": 0}
        reads = LESSON.replace("first + 1", "len(panels[0].lines) + 2")
        for code in (reads, f"{LESSON}plt.title('mine')"):
            assert graded(grader, code) == right | {"was_built": 0}


@pytest.mark.parametrize(
    "reaches_a_figure",
    [
        "plt.title('a')\ntitle = getattr(pandas.Series([1]), 'plot')().get_title()",
        "import PIL\ntitle = PIL.Image and 'a'",
    ],
)
def test_the_solution_runs_again_if_its_figures_matter_after_all(tmp_path, reaches_a_figure):
    solution = f"import pandas\nimport matplotlib.pyplot as plt\n{reaches_a_figure}"
    tests = same_as_reference(title="")
    with Grader(write_assignment(tmp_path, {"title": "value"}, solution, tests), jobs=1) as grader:
        assert graded(grader, "title = 'a'") == {"title": 1}


def test_a_font_of_the_grading_machine_costs_no_points(tmp_path):
    fonts = font_manager.fontManager.ttflist
    own = {font.name for font in fonts if font.fname.startswith(matplotlib.get_data_path())}
    if not (others := sorted({font.name for font in fonts} - own)):
        pytest.skip("this machine has no other font")
    draws = f"import matplotlib.pyplot as plt\nplt.title('a', family={others[0]!r})\n"
    assignment = write_assignment(tmp_path, {"x": "value"}, "x = 1", same_as_reference(x=""))
    with grading(assignment) as grade:
        assert points(grade(f"{draws}x = plt.tight_layout() or 1")) == {"x": 1}
