from gradeline import assert_close, assert_points, exercise


@exercise("scatter", points=1)
def test_points(student, reference):
    assert_points(student.scatter, reference.train["rain"], reference.train["crop"])


@exercise("histogram", points=2)
def test_bins(student, reference):
    assert_close(student.histogram.bars, reference.histogram.bars, "The bars")
    assert_close(student.histogram.edges, reference.histogram.edges, "The bins")


@exercise("Line.score", points=2)
def test_score(student, reference, rng):
    x, y = rng.normal(size=(2, 9))
    assert_close(student.Line().fit(x, y).score(x, y), reference.Line().fit(x, y).score(x, y))
