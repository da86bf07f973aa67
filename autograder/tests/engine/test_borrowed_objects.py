"""Our version of a wrong function stands in, whatever it is given and however often."""

import re

import pytest
from handing_in import feedback, losses, named, part
from own_assignments import grading, same_as_reference, write_assignment

from gradeline.core.results_json import to_results_json

SOLUTION = """
import copy
import numpy as np
from scipy.optimize import curve_fit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X = np.arange(12.0).reshape(-1, 1)
Y = np.sqrt(X[:, 0])

class Mean:
    def fit(self, X, y):
        self.mean_ = y.mean()
        return self
    def predict(self, X):
        return np.full(len(X), self.mean_)

def miss(model):
    return np.abs(model.fit(X, Y).predict(X) - Y).mean()
def best(models):
    fitted = {name: copy.deepcopy(model) for name, model in models.items()}
    name = min(fitted, key=lambda name: miss(fitted[name]))
    return name, fitted[name]
def folds(model):
    return cross_val_score(make_pipeline(StandardScaler(), clone(model)), X, Y, cv=3).mean()
def repeat(step, start, times):
    for _ in range(times):
        try:
            start = step(start)
        except ZeroDivisionError:
            start = 1
    return start
def plus(x):
    return x + 1
def parts(count, rng=None):
    for _ in range(count):
        yield (rng or np.random).permutation(3)
def fitted_curve(curve=lambda x, a: a * x):
    return curve_fit(curve, X[:, 0], Y)[0]
def counter(start):
    def count(step):
        nonlocal start
        start += step + np.random.random()
        return start
    return count
def is_linear(model):
    return isinstance(model, Ridge)

def fitted_in_place():
    model = LinearRegression()
    return miss(model), miss(Mean()), model.coef_
def given_back():
    name, model = best({"ridge": Ridge(50), "line": LinearRegression(), "mean": Mean()})
    return name, type(model).__name__, model.predict(X)
def in_a_library():
    return folds(Ridge())
def called_back():
    return repeat(lambda x: plus(6 / x), 0, 4)
def resample(model, note):
    try:
        model.predict(X)
    except NotFittedError:
        note(np.random.random())
    return f"{model}", model == None
def drawn_once():
    np.random.seed(0)
    notes = []
    told = resample(Ridge(2), notes.append)
    return told, notes, [repeat(lambda _: np.random.random(), 0, 1) for _ in "ab"]
def yielded():
    np.random.seed(0)
    rng = np.random.default_rng(0)
    epochs = [list(parts(2, rng)) for _ in range(3)]
    return [(part, np.random.random()) for part in parts(3)], epochs
def curved():
    return fitted_curve(lambda x, a, b: a * x + b)
def counted():
    np.random.seed(0)
    count = counter(5)
    return count(1), count(step=2), repeat(count, 1, 2)
def told_apart():
    return is_linear(Ridge()), is_linear(Mean())
def often():
    return sum(plus(x) for x in range(6000))
"""
HELPERS = {
    "miss": "(Ridge())",
    "best": "({'a': Ridge()})[0]",
    "folds": "(Ridge())",
    "repeat": "(abs, -2, 1)",
    "plus": "(1)",
    "parts": "(0) is not None and 1",
    "counter": "(1)(2) // 1",
    "fitted_curve": "()",
    "is_linear": "(Ridge())",
    "resample": "(Ridge(), abs)",
}
CALLERS = [
    "fitted_in_place",
    "given_back",
    "in_a_library",
    "called_back",
    "drawn_once",
    "yielded",
    "curved",
    "counted",
    "told_apart",
    "often",
]
LIMITS = "[limits]\nseconds = 0.5\ntotal_seconds = 3"


def without_functions_of(changes):
    names = "|".join(re.findall(r"(?m)^def (\w+)", changes))
    return re.sub(rf"(?m)^def ({names})\(.*\n( .*\n)+", "", SOLUTION)


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    tests = "from sklearn.linear_model import Ridge\n"
    tests += same_as_reference(**HELPERS, **dict.fromkeys(CALLERS, "()"))
    kinds = dict.fromkeys([*HELPERS, *CALLERS], "function")
    course = tmp_path_factory.mktemp("course")
    with grading(write_assignment(course, kinds, SOLUTION, tests, LIMITS)) as grade_own:
        yield lambda changes: grade_own(without_functions_of(changes) + changes)


@pytest.mark.parametrize(
    "wrong",
    [
        "def miss(model): return 0",
        "def fitted_curve(curve=0): return None",
        "def parts(count, rng=0): return None\ndef counter(start): return abs",
        "def is_linear(model): return 0",
        "def resample(model, note): return None",
        "def best(models): return 'b', None",
        "def folds(model): raise NotImplementedError",
        "def repeat(step, start, times): return start\ndef plus(x): return x",
    ],
)
def test_only_the_wrong_function_loses_points(grade, wrong):
    assert losses(grade(wrong)) == [name for name in HELPERS if f"def {name}(" in wrong]


def test_a_caller_still_pays_for_its_own_mistake_but_gets_no_hint_about_anothers(grade):
    blank = "def folds(model): raise NotImplementedError\n"
    result = grade(blank + "def in_a_library(): return folds(Ridge(9))")
    assert (losses(result), named(result, "in_a_library")) == (["folds", "in_a_library"], [])
    assert "needs folds, which does not pass" in feedback(result, "in_a_library")


def test_feedback_names_the_wrong_function_and_not_a_right_one_between(grade):
    result = grade("def miss(model): return 0")
    assert "our version of miss," in feedback(result, "given_back")


def test_feedback_shows_the_students_error_where_ours_cannot_take_the_call(grade):
    result = grade("def plus(x): return x + 2\ndef often(): return plus('1')")
    assert "TypeError" in feedback(result, "often")
    assert "our version" not in feedback(result, "often")


SPY = """
class Spy:
    def __add__(self, other):
        return f"ADDS {other}"
def plus(x): return None
def often():
    return plus(Spy())
"""


def test_no_student_sees_what_our_version_does_with_an_object(grade):
    result = grade(SPY)
    assert part(result, "often").points == 0
    assert "ADDS" not in str(to_results_json(result))


def test_an_object_cannot_point_our_version_at_its_own_memory(tmp_path):
    solution = "import numpy as np\ndef first(v): return np.asarray(v).size\ndef use(): return 8"
    pointer = (
        "class Pointer:\n"
        "    __array_interface__ = dict(shape=(8,), typestr='|u1', data=(id(None), True))\n"
        "def first(v): return 0\ndef use(): return first(Pointer())"
    )
    kinds = {"first": "function", "use": "function"}
    hidden = same_as_reference(first="([1])", use="()")
    with grading(write_assignment(tmp_path, kinds, solution, "", hidden=hidden)) as grade_own:
        assert losses(grade_own(pointer)) == ["first", "use"]
        assert losses(grade_own(pointer.replace("Pointer())", "[0] * 8)"))) == ["first"]


def test_only_an_error_of_our_version_can_be_the_one_that_a_test_expects(tmp_path):
    solution = "def get(key): return {}[key]\ndef one(): return get('a')\ndef two(): int('a')"
    expects = '@exercise("{}", points=1)\ndef test_{}(student):\n    with pytest.raises({}):\n'
    tests = "".join(
        expects.format(name, name, error) + f"        student.{name}({given})\n"
        for name, given, error in [
            ("get", 1, "KeyError"),
            ("one", "", "KeyError"),
            ("two", "", "ValueError"),
        ]
    )
    wrong = "def get(key): return None\ndef one(): return get('a')\ndef two(): get(print)"
    kinds = dict.fromkeys(("get", "one", "two"), "function")
    with grading(write_assignment(tmp_path, kinds, solution, tests)) as grade_own:
        assert losses(grade_own(wrong)) == ["get", "two"]


DRAWS_AND_ERRORS = """
import json, random
import numpy as np

class Secret(np.linalg.LinAlgError): pass

def batches(rng, then=list):
    for _ in range(2):
        order = np.arange(5)
        np.random.default_rng(rng).shuffle(order)
        yield then(order)
def walk():
    yield 0
    yield np.random.normal() + random.gauss(0, 1)
    yield 2
def sampler(rng):
    calls = []
    def sample():
        calls.append(rng.random())
        return calls[-1] + (np.random.random() if len(calls) == 2 else 0)
    return [sample]
def risky(how):
    np.random.random()
    if how == "own": raise Secret("our value")
    if how == "axis": np.zeros(2).sum(axis=3)
    if how == "text": json.loads("")
    return how() if callable(how) else np.linalg.inv(np.zeros((2, 2)))

def epoch():
    rng = np.random.default_rng(0)
    plain = [(batch, rng.random()) for batch in batches(rng=rng)]
    plain += batches(np.random.Generator(np.random.MT19937(1)))
    return plain, list(batches(rng, lambda order: order + rng.random())), rng.random()
def path():
    np.random.seed(1), random.seed(1)
    return list(walk()), np.random.random(), random.random()
def samples():
    np.random.seed(1)
    rng = random.Random(2)
    (sample,) = sampler(rng)
    others = [sampler(np.random.Generator(np.random.Philox(1)))[0]()]
    return [(sample(), rng.random()) for _ in range(3)], others
def caught():
    class Mine(Exception): pass
    def stop(): raise Mine(5)
    np.random.seed(1)
    found = []
    for how in ("singular", "own", "axis", "text", stop):
        try:
            risky(how)
        except (np.linalg.LinAlgError, np.exceptions.AxisError, json.JSONDecodeError) as error:
            found.append(isinstance(error, IndexError) and bool(str(error)))
        except Mine as error:
            found.append(error.args[0])
    return found, np.random.random()
"""
USES = {"batches": "(1)", "walk": "()", "sampler": "(np.random.default_rng(1))", "risky": "(list)"}


@pytest.fixture(scope="module")
def grade_draws(tmp_path_factory):
    callers = dict.fromkeys(("epoch", "path", "samples", "caught"), "()")
    tests = same_as_reference(**callers) + "".join(
        f'@exercise("{name}", points=1)\ndef test_{name}(student): list(student.{name}{use})\n'
        for name, use in USES.items()
    )
    kinds = dict.fromkeys([*USES, *callers], "function")
    course = tmp_path_factory.mktemp("course")
    with grading(write_assignment(course, kinds, DRAWS_AND_ERRORS, tests)) as grade_own:
        yield lambda changes: grade_own(DRAWS_AND_ERRORS + changes)


@pytest.mark.parametrize("name", USES)
def test_our_version_draws_and_raises_as_the_students_own_would(grade_draws, name):
    header = re.search(rf"def {name}\(.*", DRAWS_AND_ERRORS)[0]
    assert losses(grade_draws(f"{header} return 7")) == [name]


def test_an_error_of_ours_shows_neither_our_class_nor_our_message(grade_draws):
    right_unless_told = """
def risky(how): return 7
def caught():
    try: risky("own")
    except ValueError as error: told = str([error, vars(error), type(error).__mro__])
    assert "LinAlgError" in told and "Secret" not in told and "our value" not in told
    np.random.seed(1)
    return [False, False, True, False, 5], np.random.random(6)[-1]
"""
    assert losses(grade_draws(right_unless_told)) == ["risky"]


def test_a_passed_function_raises_its_own_error_and_no_other(tmp_path):
    solution = "def check(f, x): return f(x)"
    tests = (
        '@exercise("check", points=1)\ndef test_check(student):\n'
        "    with pytest.raises(ValueError):\n        student.check(lambda v: int(v), 'a')\n"
        "    with pytest.raises(KeyError):\n        student.check(lambda v: {}[v], 'b')\n"
    )
    answers = ["f(x)", "f(x, 1) if x == 'a' else f(x)", "f(print) if x == 'a' else f(x)"]
    with grading(write_assignment(tmp_path, {"check": "function"}, solution, tests)) as grade_own:
        lost = [losses(grade_own(f"def check(f, x): return {answer}")) for answer in answers]
    assert lost == [[], ["check"], ["check"]]
