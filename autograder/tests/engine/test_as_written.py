"""Variables run as written, and skipping never costs a function a point."""

import contextlib
import io
import random
import warnings
from importlib.util import find_spec

import numpy as np
import pytest
from handing_in import feedback, notebook_bytes, part
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from own_assignments import grading, points, same_as_reference, write_assignment

from gradeline.course.assignment import load_assignment

SOLUTION = """
import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import LinearRegression

np.random.seed(0)
rows = np.random.permutation(20)
model = LinearRegression()
print(model.fit([[1], [2]], [3, 5]))
slope = model.coef_[0]
figure, axes = plt.subplots()
axes.set_xlabel("area")
FACTORS = {}
FACTORS["scale"] = 3
open("data/answers.txt", "w").write("private")

def draw(y):
    return plt.subplots()[1].plot(y)[0].axes

def scale(x):
    return FACTORS["scale"] * x

def scale_twice(x):
    return scale(scale(x))

def apply(function, x):
    return function(x)

def unused_helper(x):
    return x + 1

def report():
    return "as plain execution"
"""
TESTS = """
@exercise("axes", points=1)
def test_axes(student, reference):
    assert_close(student.axes.get_xlabel(), reference.axes.get_xlabel())

@exercise("draw", points=1)
def test_draw(student):
    for y in ([1, 2], [5, 3]):
        assert_close(student.draw(y).lines[0].get_ydata(), y)

@exercise("apply", points=1)
def test_apply(student, reference):
    assert_close(student.apply(lambda x: x * 5, 2), 10)
    assert_close(student.apply(reference.unused_helper, 2), 3)
"""
KINDS = dict.fromkeys(["rows", "slope", "axes"], "value")
KINDS |= dict.fromkeys(["draw", "scale", "scale_twice", "apply"], "function")


class TestOneFileAtATime:
    @pytest.fixture(scope="class")
    @staticmethod
    def grade(tmp_path_factory):
        tests = TESTS + same_as_reference(rows="", slope="", scale="(2)", scale_twice="(2)")
        course = tmp_path_factory.mktemp("course") / "[STAT 101] année"
        with grading(write_assignment(course, KINDS, SOLUTION, tests)) as grade:
            yield grade

    def test_the_solution_passes_with_its_seeds_prints_plots_and_helpers(self, grade):
        own = SOLUTION.replace('open("data/answers.txt", "w")', 'open("mine.txt", "w")')
        assert points(grade(own)) == dict.fromkeys(KINDS, 1)

    @pytest.mark.parametrize(
        ("code", "earns"),
        [
            ("rows = np.random.RandomState(0).permutation(20)", 1),
            ("np.random.seed(7)\nrows = np.random.permutation(20)", 0),
            ("rows = np.random.permutation(20)", 0),
            ("np.random.seed(0)\nprint(np.random.rand())\nrows = np.random.permutation(20)", 0),
            ("rows = np.random.RandomState(SEED).permutation(20)\nSEED = 0", 1),
        ],
    )
    def test_the_seed_counts(self, grade, code, earns):
        assert points(grade(f"import numpy as np\n{code}"))["rows"] == earns

    @pytest.mark.parametrize("ending", ["plt.show()", "pass"])
    def test_each_call_draws_on_a_new_figure(self, grade, ending):
        code = "import matplotlib.pyplot as plt\ndef draw(y):\n    plt.plot(y)\n    ax = plt.gca()"
        assert points(grade(f"{code}\n    {ending}\n    return ax"))["draw"] == 1

    def test_a_figure_ends_with_its_cell(self, grade):
        cells = ["import matplotlib.pyplot as plt\nplt.xlabel('area')", "axes = plt.gca()"]
        for parts, earns in ((cells, 0), (["\n".join(cells)], 1)):
            assert points(grade("", **{"own.ipynb": notebook_bytes(parts)}))["axes"] == earns

    def test_the_reference_stands_in_as_it_is_written(self, grade):
        wrong = "def scale(x):\n    return x\ndef scale_twice(x):\n    return scale(scale(x))"
        result = grade(f"{wrong}\nprint(1)")
        assert (points(result)["scale"], points(result)["scale_twice"]) == (0, 1)
        assert points(grade(wrong))["scale_twice"] == 1

    def test_a_variable_is_repaired_if_its_cells_were_run_in_another_order(self, grade):
        code = "rows = []\nrows.extend(order)\nimport numpy as np\n"
        assert points(grade(code + "order = np.random.RandomState(0).permutation(20)"))["rows"] == 1

    @pytest.mark.skipif(bool(find_spec("plotly")), reason="it must be missing")
    def test_a_chart_from_a_missing_library_is_explained(self, grade):
        code = "import plotly.express as px\naxes = px.line([1])\ndef draw(y): return px.line(y)"
        result = grade(code)
        assert all("plotly is not installed" in feedback(result, n) for n in ("axes", "draw"))

    def test_feedback_shows_what_the_student_sees(self, grade):
        code = "factors = [1]\nfactors.append(7)\ndef scale(x):\n    return x * factors[-1]"
        assert "returned 14" in feedback(grade(code), "scale")

    def test_what_the_solution_saves_reaches_no_student(self, grade):
        result = grade("def scale(x):\n    return open('data/answers.txt').read()")
        assert "FileNotFoundError" in feedback(result, "scale")


def test_a_function_gets_the_lessons_list_or_the_students_whichever_is_right(tmp_path):
    lesson = "NAMES = [\n    'a',\n    'b',\n]\n"
    answer = "# BEGIN SOLUTION\ndef count(): return len(NAMES)\n# END SOLUTION\n"
    tests = same_as_reference(count="()")
    folder = write_assignment(tmp_path, {"count": "function"}, "def count(): ...", tests).folder
    (folder / "solution.py").write_text(lesson + answer)
    with grading(load_assignment(folder)) as grade:
        assert points(grade(f"{lesson}{answer}NAMES = ['a']")) == {"count": 1}
        own = "NAMES = ['a']\ndef count(): return len(NAMES) + {}"
        assert points(grade(lesson + own.format(1))) == {"count": 1}
        assert points(grade(lesson + own.format(2))) == {"count": 0}
        shortened = lesson.replace("    'b',\n", "")
        assert points(grade(lesson + answer + shortened * 20)) == {"count": 1}
        files = lesson + own.format(1), lesson + own.format(1).replace("['a']", "[]")
        one, other = (part(grade(file), "count") for file in files)
        assert one.digest != other.digest
        assert "NAMES = []" in other.code


# Each line may be left out, repeated or moved. Some change what the answers give.
LINES = [
    "np.random.seed(1)",
    "np.random.seed(2)",
    "print(np.random.rand())",
    "noise = np.random.normal(size=3)",
    "random.seed(5)",
    "print(values.pop())",
    "values.append(random.randrange(9))",
    "np.random.shuffle(values)",
    "alias = values\nalias += [4]",
    "plt.plot(np.random.rand(2))\nplt.show()",
    "print(table.update(power=2))",
    "table['power'] = 3",
    "def tune():\n    global OFFSET\n    OFFSET = 0\nprint(tune())",
    "OFFSET = 0",
    "getcontext().prec = 28",
    "np.seterr(all='ignore')",
    "for step in range(3):\n    square = step",
    "square = square(3)",
    "sum = 0",
    "def square(x):\n    return x ** 3",
    "square = lambda x: x * x",
    "from numpy import square",
    "undefined_name",
    "1 / 0",
]
START = """\
import random
from decimal import Decimal, getcontext
import matplotlib.pyplot as plt
import numpy as np
np.random.seed(0)
random.seed(0)
getcontext().prec = 2
values, table, OFFSET = [1, 2, 3], {"power": 1}, 1"""
FUNCTIONS = [
    "def square(x):\n    return x ** table['power'] + OFFSET",
    "def third():\n    return sum([Decimal(1) / 3])",
]
VARIABLES = "drawn = [np.random.rand(), random.random(), *values]"


def run_plainly(statements):
    """Each statement in turn, going on after an error, in this process."""
    import decimal

    import matplotlib

    matplotlib.use("Agg")
    names, states = {}, (random.getstate(), np.random.get_state())
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(), np.errstate():
        warnings.simplefilter("ignore")
        with decimal.localcontext():
            for statement in statements:
                with contextlib.suppress(Exception):
                    exec(statement, names)
            right = {"square": False, "third": False}
            with contextlib.suppress(Exception):
                right["square"] = names["square"](5) == 25
            with contextlib.suppress(Exception):
                right["third"] = abs(float(names["third"]()) - 1 / 3) < 1e-9
    names["plt"].close("all")
    random.setstate(states[0])
    np.random.set_state(states[1])
    return names["drawn"], right


class TestAgainstPlainExecution:
    @pytest.fixture(scope="class")
    @staticmethod
    def grade(tmp_path_factory):
        solution = "drawn = [0]\ndef square(x):\n    return x * x\ndef third():\n    return 1 / 3"
        kinds = {"drawn": "value", "square": "function", "third": "function"}
        shows_it = """
@exercise("drawn", points=1)
def test_drawn(student):
    assert student.drawn == [0], repr(student.drawn)
"""
        tests = shows_it + same_as_reference(square="(5)", third="()")
        assignment = write_assignment(tmp_path_factory.mktemp("course"), kinds, solution, tests)
        (assignment.folder / "mistakes.py").write_text(
            "from gradeline import mistake\n"
            "@mistake('square', hint='No power.')\ndef plus_one(x):\n    return x + 1\n"
        )
        with grading(assignment) as grade:
            yield grade

    @settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(st.lists(st.sampled_from(LINES), min_size=3, max_size=10), st.randoms())
    def test_variables_are_equal_and_functions_never_score_lower(self, grade, lines, shuffler):
        for answer in [*FUNCTIONS, VARIABLES]:
            lines.insert(shuffler.randint(0, len(lines)), answer)
        drawn, right = run_plainly([START, *lines])
        result = grade("\n".join([START, *lines]))
        assert feedback(result, "drawn").endswith(repr(drawn))
        assert all(points(result)[name] >= right[name] for name in right)
