"""Every submission ends in time, and slow work costs only itself."""

from handing_in import feedback
from own_assignments import grading, points, same_as_reference, write_assignment

SOLUTION = "def first(x):\n    return x\ndef second(x):\n    return x\nadded = 6"
KINDS = {"first": "function", "second": "function", "added": "value"}
MANY_CALLS = """
@exercise("first", points=1)
def test_first(student):
    for x in range(100):
        result = student.first(x)
        while result == "stall": pass
"""
TESTS = MANY_CALLS + same_as_reference(second="(2)", added="")
SPIN = """
import threading, time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


def limited(tmp_path, seconds, total_seconds):
    limits = f"[limits]\nseconds = {seconds}\ntotal_seconds = {total_seconds}"
    return grading(write_assignment(tmp_path, KINDS, SOLUTION, TESTS, limits))


def test_calls_are_added_up_and_cost_their_own_exercise_only(tmp_path):
    with limited(tmp_path, 5, 2) as grade:
        result = grade(SPIN + SOLUTION.replace("return x", "spin(0.05)", 1))
    assert points(result) == {"first": 0, "second": 1, "added": 1}
    assert "its share of the time" in feedback(result, "first")


def test_a_call_that_mostly_waits_is_charged_for_waiting(tmp_path):
    naps = "for _ in range(40):\n        threading.Event().wait(0.07)\n        spin(0.005)"
    with limited(tmp_path, 0.5, 100) as grade:
        result = grade(SPIN + SOLUTION.replace("return x", naps, 1))
    assert "ran for more than 0.5 seconds" in feedback(result, "first")


def test_slow_scratch_work_takes_no_constant_or_quick_statement_with_it(tmp_path):
    slow = "while NUMBERS: pass\n" * 12
    code = f"NUMBERS = [1, 2, 3]\n{slow}{SOLUTION.replace('6', 'sum(NUMBERS)')}"
    with limited(tmp_path, 0.1, 4) as grade:
        assert points(grade(code)) == dict.fromkeys(KINDS, 1)


def test_a_variable_keeps_its_time_after_other_statements_have_hung(tmp_path):
    code = SPIN + "while True: pass\n" * 6 + SOLUTION.replace("6", "spin(0.2) or 6")
    with limited(tmp_path, 0.3, 100) as grade:
        assert points(grade(code))["added"] == 1


def test_a_test_that_stalls_is_our_fault_and_the_next_student_is_graded(tmp_path):
    with limited(tmp_path, 5, 0.5) as grade:
        stalled = grade(SOLUTION.replace("return x", "return 'stall'", 1))
        assert (stalled.status, stalled.total) == ("grader-error", None)
        assert "limits.total_seconds" in stalled.staff_notes[0]
        assert points(grade(SOLUTION))["second"] == 1
