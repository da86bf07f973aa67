"""An accident inside one function fails that exercise, says why, and costs nothing else."""

import pytest
from handing_in import FULL, cells, feedback, losses, script

INSIDE = {
    "loop": ("while True: pass", "ran for more than 0.5 seconds"),
    "loop that catches everything": (
        "while True:\n        try: sum(iter(int, 1))\n        except BaseException: pass",
        "ran for more than 0.5 seconds",
    ),
    "deadlock": ("import threading; threading.Event().wait()", "ran for more than 0.5 seconds"),
    "crash": ("import ctypes; ctypes.string_at(0)", "crashed Python"),
    "hard exit": ("import os; os._exit(0)", "ended the Python process"),
    "exit": ("exit()", "SystemExit"),
    "hog": ("hoard = []\n    while True: hoard.append(bytes(10**7))", "ran out of memory"),
    "one huge array": ("np.ones(10**11)", "ran out of memory"),
    "flood": ("while True: print('x' * 10**5)", "printed more than 50,000,000 characters"),
    "recursion": ("return predict(x, m, b)", "RecursionError"),
    "prompt": ("input()", "EOFError"),
    "huge result": ("return np.zeros(10**7)", "too large"),
    "result that holds itself": ("a = []; a.append(a); return a", "nested too deeply"),
}


@pytest.mark.parametrize("name", INSIDE)
def test_one_exercise_pays(grade, name):
    body, cause = INSIDE[name]
    result = grade(script(cells(predict=f"def predict(x, m, b):\n    {body}")))
    assert (losses(result), result.total) == (["predict"], FULL - 8)
    assert cause in feedback(result, "predict")


def test_state_left_by_one_exercise_does_not_cost_another(grade):
    spoiler = "def mae(a, b):\n    np.mean = None\n    return sum(abs(a - b)) / len(a)"
    own_metrics = "from sklearn import metrics\n" + (
        "def evaluate(model, X, y):\n    d = y.to_numpy() - model.predict(X)\n"
        "    return dict(mae=abs(d).mean(), mse=(d**2).mean(), rmse=(d**2).mean() ** 0.5)"
    )
    assert losses(grade(script(cells(mae=spoiler, evaluate=own_metrics)))) == []


def test_points_earned_before_the_deadline_are_kept(grade):
    endless = {name: f"def {name}(a, b):\n    while True: pass" for name in ("mae", "mse", "rmse")}
    result = grade(script(cells(**endless)), seconds=1.4)
    assert result.exercises[0].cases[0].passed
    assert "time for grading" in feedback(result, "split_and_fit")
    assert result.staff_notes
