"""What a test can do with an object that stays in the worker."""

from handing_in import feedback
from own_assignments import grading, points, same_as_reference, write_assignment

FIT = """
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

def fit():
    return make_pipeline(StandardScaler(), LinearRegression()).fit([[1], [2]], [2, 4])
"""
TESTS = """
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import Pipeline

@exercise("fit", points=1)
def test_steps(student):
    model = student.fit()
    assert isinstance(model, Pipeline)
    assert len(model) == 2
    assert isinstance(model[-1], LinearRegression)
    assert_close(model[-1].coef_, [1.0])
"""
POSES_AS_AN_ARRAY = """
def fit():
    return type("ndarray", (), {"__module__": "numpy"})()
"""


def test_classes_and_items_are_those_of_the_object(tmp_path):
    assignment = write_assignment(tmp_path, {"fit": "function"}, FIT, TESTS)
    with grading(assignment) as grade:
        assert points(grade(FIT)) == {"fit": 1}
        assert points(grade(FIT.replace("LinearRegression())", "Ridge(alpha=0))"))) == {"fit": 0}
        assert points(grade(POSES_AS_AN_ARRAY)) == {"fit": 0}


def test_a_function_that_a_test_passes_has_its_name_and_parameters_but_no_default(tmp_path):
    solution = """
    from scipy.optimize import curve_fit
    def fitted(curve):
        return curve.__name__, curve_fit(curve, [0, 1, 2], [1, 3, 5])[0]
    """
    tests = """
    @exercise("fitted", points=1)
    def test_fitted(student):
        def line(x, a, b=271828):
            return a * x + b
        assert_close(student.fitted(line), ("line", [2, 1]))
    """
    peeks = "import inspect\ndef fitted(curve): return str(inspect.signature(curve)), []"
    with grading(write_assignment(tmp_path, {"fitted": "function"}, solution, tests)) as grade:
        assert points(grade(solution)) == {"fitted": 1}
        assert "(x, a, b=None)" in feedback(grade(peeks), "fitted")


def test_an_answer_may_recover_from_a_call_that_a_passed_function_refuses(tmp_path):
    solution = "def total_of(add): return add([1, 2])"
    tests = same_as_reference(total_of="(lambda values: sum(values))")
    recovers = """
    def total_of(add):
        try:
            return add(n for n in (1, 2))
        except Exception:
            return add([1, 2])
    """
    with grading(write_assignment(tmp_path, {"total_of": "function"}, solution, tests)) as grade:
        assert points(grade(recovers)) == {"total_of": 1}
        gives_up = recovers.replace("return add([1, 2])", "return 3")
        assert points(grade(gives_up)) == {"total_of": 0}
