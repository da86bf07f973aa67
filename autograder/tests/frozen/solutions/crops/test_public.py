import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline

from gradeline import assert_close, exercise, fail

X, Y = np.array([0.0, 1, 2, 4]), np.array([1.0, 2, 6, 9])


@exercise("model")
def test_model(student):
    """Is a pipeline that ends in a ridge regression."""
    assert isinstance(student.model, Pipeline)
    assert len(student.model) == len(student.model.steps) == 2
    assert isinstance(student.model[-1], Ridge)


@exercise("scatter", points=1)
def test_labels(student):
    if not (student.scatter.xlabel and student.scatter.ylabel):
        fail("Label both axes.", mistake="no_labels")


@exercise("mae", points=2)
def test_mae(student):
    assert_close(student.mae(X, Y), 2.75)


@exercise("Line.fit", points=2)
def test_fit(student):
    line = student.Line().fit(X, Y)
    assert_close((line.slope_, line.intercept_), tuple(np.polyfit(X, Y, 1)))


@exercise("Line.predict", points=2)
def test_predict(student):
    assert_close(student.Line().fit(X, Y).predict(X), np.polyval(np.polyfit(X, Y, 1), X))
