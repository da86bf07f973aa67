"""Every question's score is the one that the real `otter run` gives."""

# ruff: noqa: E501

import json
from dataclasses import replace

import pytest
from peer_files import (
    OPENING,
    cell,
    check,
    doctests,
    grading,
    hidden,
    notebook,
    points,
    run_tool,
    write_zip,
)

from gradeline.core.results_json import to_results_json

FUNCTIONS = """
    from otter.test_files import test_case
    import pytest
    OK_FORMAT = False
    name = "functions"
    points = 4

    @test_case(points=1)
    def test_names(square, np, nowhere):
        assert np.isclose(square(3), 9) and nowhere is None

    @test_case(hidden=True)
    def test_errors(env):
        with pytest.raises(env["Negative"], match="below"):
            env["root"](-1)

    @test_case()
    def test_callback(twice, square):
        assert twice(lambda x: square(x) + 1, 2) == 26

    @test_case()
    def test_signature(fitted):
        def line(x, a, b):
            return a * x + b
        assert fitted(line) == ("line", [2, 1])
"""
# Each question: its test file, a right cell and a wrong one.
QUESTIONS = {
    "plain": (
        doctests("plain", ">>> total\n6", hidden(">>> type(total) == int\nTrue"), ">>> total > 0\nTrue"),
        "total = 1 + 2 + 3",
        "total = 6.0",
    ),
    "blank": (doctests("blank", ">>> blank is not ...\nTrue", ">>> type(blank) != type(...)\nTrue"), "blank = 1", "blank = ..."),
    "array": (
        doctests("array", ">>> grid\narray([0.33, 0.67])", ">>> grid.dtype\ndtype('float64')", points=[2, 1]),
        "np.set_printoptions(precision=2)\ngrid = np.array([1, 2]) / 3",
        "grid = np.array([1, 2]) / 3",
    ),
    "table": (
        doctests("table", ">>> means.index.name\n'kind'", ">>> means.loc['a', 'size'].item()\n2.0", points=3),
        "means = pd.read_csv('data/sizes.csv').groupby('kind').mean()",
        "means = pd.read_csv('data/sizes.csv').groupby('kind').sum()",
    ),
    "prints": (
        doctests("prints", ">>> greet('x')\nHello, x", ">>> greet(1)\nTraceback (most recent call last):\nTypeError: no text"),
        "def greet(who):\n    if who == 1: raise TypeError('no text')\n    print(f'Hello, {who}')",
        "def greet(who):\n    if who == 1: raise ValueError('no text')\n    print(f'Hello,  {who}')",
    ),
    "changes": (
        doctests("changes", ">>> items = [2, 1]\n>>> order(items) is items\nTrue\n>>> items\n[1, 2]", ">>> count(); calls; seen\n0\n[1]"),
        "calls, seen = 0, []\ndef order(x):\n    x.sort()\n    return x\ndef count():\n    global calls\n    calls += 1\n    seen.append(calls)",
        "calls = 0\norder = sorted\ndef count(): pass",
    ),
    "classes": (
        doctests(
            "classes",
            ">>> Vector(1) + Vector(2) == Vector(3)\nTrue",
            ">>> Vector(2) * 3\nVector(6)",
            ">>> isinstance(unit, Vector), type(unit) is Vector, callable(unit)\n(True, True, False)",
            ">>> import inspect\n>>> list(inspect.signature(Vector).parameters), Vector.__doc__\n(['x'], 'One way.')",
        ),
        """
        class Vector:
            "One way."
            def __init__(self, x): self.x = x
            def __add__(self, other): return Vector(self.x + other.x)
            def __mul__(self, factor): return Vector(self.x * factor)
            def __eq__(self, other): return self.x == other.x
            def __repr__(self): return f"Vector({self.x})"
        unit = Vector(1)
        """,
        "class Vector:\n    def __init__(self, y): pass\n    def __add__(self, other): return self\nunit = len",
    ),
    "containers": (
        doctests("containers", ">>> tally == {'a': 1}, 'a' in tally, isinstance(tally, dict)\n(True, True, True)", ">>> list(evens(5))\n[0, 2, 4]"),
        "class Tally(dict): pass\ntally = Tally(a=1)\ndef evens(n): yield from range(0, n, 2)",
        "tally = {'b': 1}\ndef evens(n): yield n",
    ),
    "model": (
        doctests("model", ">>> type(model) == LinearRegression\nTrue", ">>> bool(np.allclose(model.predict([[3]]), 6))\nTrue"),
        "from sklearn.linear_model import *\nmodel = LinearRegression().fit([[1], [2]], [2, 4])",
        "from sklearn.linear_model import *\nmodel = Ridge().fit([[1], [2]], [2, 4])",
    ),
    "figure": (
        doctests("figure", ">>> ax.get_title(), len(ax.lines)\n('Rain', 1)", ">>> draw()\n>>> plt.gca().get_xlabel()\n'day'"),
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nax = plt.gca()\nax.plot([1])\nax.set_title('Rain')\ndef draw(): plt.xlabel('day')",
        "import matplotlib.pyplot as plt\nax = plt.gca()\nplt.xlabel('day')\ndef draw(): pass",
    ),
    "seeded": (
        doctests("seeded", ">>> round(drawn, 4)\n0.3745", ">>> np.random.seed(1)\n>>> round(roll(), 4), round(np.random.rand(), 4)\n(0.417, 0.7203)"),
        "drawn = np.random.rand()\nroll = lambda: np.random.rand()",
        "drawn = np.random.rand(2)[1].item()\nroll = lambda: 0.417",
    ),
    "builtin": (doctests("builtin", ">>> max([1, 2])\n'two'"), "def max(x): return 'two'", "pass"),
    "whole": (
        doctests("whole", ">>> late > 0\nTrue", hidden(">>> late\n2"), points=2, all_or_nothing=True),
        "%%time\nlate = 2",
        "late = 1\n1 / 0\nlate = 2",
    ),
    "written": (doctests("written", ">>> open('out.txt').read()\n'done'"), "!echo hello\nopen('out.txt', 'w').write('done');", "x = (\nopen('out.txt', 'w').write('done')"),
    "twins": (
        doctests(
            "twins",
            ">>> alias is first, copied is first\n(True, False)",
            ">>> box.items.append(1)\n>>> box.size()\n1",
            ">>> rng, rest = np.random.default_rng(0), iter([1, 2])\n>>> pick(rng) == pick(rng), take(rest), take(rest)\n(False, 1, 2)",
            ">>> point == (1, 2)\nTrue",
        ),
        """
        from collections import namedtuple
        first = alias = [1]
        copied, point = [1], namedtuple("Point", "x y")(1, 2)
        class Box:
            items = []
            def size(self): return len(self.items)
        box, pick, take = Box(), lambda rng: rng.random(), lambda rest: next(rest)
        """,
        "first = alias = copied = [1]",
    ),
    "aliases": (
        doctests(
            "aliases",
            ">>> rows = zeros(2)\n>>> rows[0][0] = 1\n>>> rows\n[[1, 0], [0, 0]]",
            ">>> inner = [[1]]\n>>> duplicate(inner)[0][0] = 5\n>>> inner\n[[1]]",
            ">>> one, other = appended(1), appended(2)\n>>> one\n[1]",
            ">>> bool(np.shares_memory(whole, part))\nFalse",
        ),
        "import copy\nzeros = lambda n: [[0] * n for _ in range(n)]\nduplicate, appended = copy.deepcopy, lambda x: [x]\nwhole = np.ones(3)\npart = whole[:2].copy()",
        "zeros = lambda n: [[0] * n] * n\nduplicate = lambda x: list(x)\ndef appended(x, to=[]):\n    to.append(x)\n    return to\nwhole = np.ones(3)\npart = whole[:2]",
    ),
    "standard": (
        doctests(
            "standard",
            ">>> import io\n>>> out = io.StringIO()\n>>> dump(out)\n>>> out.getvalue()\n'hi'",
            ">>> import dataclasses\n>>> dataclasses.asdict(Pair(1)), Pair(1).__class__ == Pair\n({'x': 1}, True)",
            ">>> groups['new']\n[]",
            ">>> from unittest import TestCase\n>>> with TestCase().assertLogs('work', 'INFO'): note()",
            ">>> float(add_up(np.ones(5_000_000)))\n5000000.0",
        ),
        """
        import collections, dataclasses, logging
        Pair, groups = dataclasses.make_dataclass("Pair", ["x"]), collections.defaultdict(lambda: [])
        def dump(file): file.write("hi")
        note, add_up = lambda: logging.getLogger("work").info("done"), lambda x: x.sum()
        """,
        "dump = note = Pair = lambda *_: None\ngroups, add_up = {}, len",
    ),
    "files": (
        doctests(
            "files",
            ">>> import tempfile, pathlib\n>>> path = pathlib.Path(tempfile.mkdtemp(), 'in.txt')\n>>> _ = path.write_text('a b')\n>>> words(path)\n2",
            ">>> import pickle\n>>> save('box.pkl')\n>>> pickle.load(open('box.pkl', 'rb'))\n[1]",
        ),
        "import pickle\ndef words(path): return len(open(path).read().split())\ndef save(name):\n    with open(name, 'wb') as file: pickle.dump([1], file)",
        "words = save = lambda _: None",
    ),
    "signals": (
        doctests(
            "signals",
            ">>> import warnings\n>>> with warnings.catch_warnings(record=True) as seen:\n...     warnings.simplefilter('always'); old()\n>>> seen[0].category.__name__\n'FutureWarning'",
            ">>> try: lacks()\n... except KeyError as error: print(error.args)\n('k',)",
        ),
        "import warnings\ndef old(): warnings.warn('soon', FutureWarning)\ndef lacks(): return {}['k']",
        "old = lacks = lambda: None",
    ),
    "functions": (
        FUNCTIONS,
        """
        class Negative(ValueError): pass
        def root(x): raise Negative("below zero")
        square = lambda x: x * x
        twice = lambda f, x: f(f(x))
        from scipy.optimize import curve_fit
        fitted = lambda f: (f.__name__, curve_fit(f, [0, 1, 2], [1, 3, 5])[0].round().tolist())
        """,
        "class Negative(ValueError): pass\ndef root(x): raise ValueError('below')\nsquare = lambda x: x * x",
    ),
}  # fmt: skip
PLACED = {
    "early": doctests("early", ">>> reused\n1"),
    "tagged": doctests("tagged", ">>> reused\n2"),
    "unchecked": doctests("last", ">>> reused\n3"),
    "again": doctests("again", ">>> reused\n3"),
}


def submission(is_right):
    cells = [OPENING, "import numpy as np, pandas as pd"]
    for name, (_, right, wrong) in QUESTIONS.items():
        cells += [right if is_right else wrong, check(name)]
    cells += ["reused = 1", check("early"), check("again")] if is_right else []
    cells += [cell("reused = 2", otter={"tests": ["tagged"]}), "reused = 3", check("again")]
    cells += [cell("reused = 4", tags=["otter_ignore"] if is_right else []), "grader.export()"]
    return notebook(*cells)


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    tests = {name: test for name, (test, _, _) in QUESTIONS.items()} | PLACED
    files = {"files/data/sizes.csv": "kind,size\na,1\na,3\n"}
    path = tmp_path_factory.mktemp("otter") / "hw.zip"
    with grading(write_zip(path, tests, {"seed": 42, "points_possible": 10}, files)) as started:
        yield started


@pytest.mark.parametrize("is_right", [True, False])
def test_scores_equal_otters(tmp_path, grader, is_right):
    (tmp_path / "hw.ipynb").write_bytes(submission(is_right))
    run_tool("otter", "run", "-a", grader.assignment.folder, "hw.ipynb", cwd=tmp_path)
    theirs = json.loads((tmp_path / "results.json").read_text())
    scores = {one["name"]: one for one in theirs["tests"] if "score" in one}

    result = grader.grade({"s001_renamed.ipynb": submission(is_right)})
    assert points(result) == {name: one["score"] for name, one in scores.items()}
    assert {e.id: e.max_points for e in result.exercises} == {
        name: one["max_score"] for name, one in scores.items()
    }
    lost = {name for name, one in scores.items() if one["score"] < one["max_score"]}
    assert lost == (set() if is_right else scores.keys() - {"tagged", "again"})
    scaled = replace(result, scale=grader.assignment.scale)
    assert to_results_json(scaled)["score"] == pytest.approx(theirs["score"], abs=1e-3)
