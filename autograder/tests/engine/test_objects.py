"""What a test can do with an object that stays in the worker."""

from handing_in import feedback
from own_assignments import grading, points, write_assignment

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
