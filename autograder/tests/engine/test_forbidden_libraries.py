"""`forbid` holds for all of an answer."""

from own_assignments import grading, points, write_assignment

from gradeline.course.assignment import load_assignment

BOX = """
class Box:
    def put(self, x):
        self.x = x

    def middle(self):
        return sorted(self.x)[1]
"""
TESTS = """
@exercise("Box")
def test_box(student):
    box = student.Box()
    for size in range(4):
        box.put([1, 2, 3 + size])
    assert_close(box.middle(), 2)
"""


def test_a_method_that_is_called_late_is_watched_too(tmp_path):
    write_assignment(tmp_path, {"Box": "class"}, BOX, TESTS)
    settings = tmp_path / "solutions/own/assignment.toml"
    settings.write_text(settings.read_text().replace("1}", '1, forbid = ["statistics"]}'))
    borrowed = "import statistics" + BOX.replace("sorted(self.x)[1]", "statistics.median(self.x)")
    with grading(load_assignment(settings.parent)) as grade:
        assert points(grade(BOX)) == {"Box": 1}
        assert points(grade(borrowed)) == {"Box": 0}
