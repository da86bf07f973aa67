"""Imported by the warm server: pays once for the imports and first calls that workers need.

It grades a made-up answer a few times, which fills caches and lets Python specialise the code.
Otherwise each worker would do that again, and copy every page that it touched.
"""

import pickle

import numpy as np
import pandas as pd
import sklearn.pipeline
import sklearn.preprocessing  # noqa: F401

from gradeline.core.spec import Exercise, Spec
from gradeline.protocol import wire
from gradeline.source.parsing import Cell
from gradeline.source.program import Program
from gradeline.worker.calls import Call
from gradeline.worker.session import Session

_ANSWERS = """
import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, mean_squared_error
from sklearn.model_selection import train_test_split

def spread(x):
    return np.sqrt(np.mean(np.abs(x - x.sum() / len(x)) ** 2))

def fit(table):
    X, X_new, y, y_new = train_test_split(table[["a", "b"]], table["c"], random_state=0)
    model = LinearRegression().fit(X, y)
    guess = model.predict(X_new)
    errors = mean_absolute_error(y_new, guess), mean_squared_error(y_new, guess)
    return model, X_new, y_new, errors, spread(y_new - guess)

note = "text"
if __name__ == "__main__":
    print([spread(np.ones(n)) for n in range(3)])
"""


def _rehearse() -> None:
    exercises = (
        Exercise("spread", "", 0),
        Exercise("fit", "", 0),
        Exercise("note", "", 0, "written"),
    )
    cells = (Cell("", 1, _ANSWERS), Cell("", 2, "%magic\nx = (\n"))
    program = Program(Spec("", "", exercises, ""), "", {"": cells})
    numbers = np.arange(20)
    table = pd.DataFrame({"a": numbers, "b": numbers**0.5, "c": numbers % 3, "d": "text"}, numbers)
    requests = [
        ("load", program),
        ("call", Call(None, "spread", (numbers,), compare_arguments=True), True),
        ("call", Call(None, "fit", (table,), compare_arguments=True), True),
    ]
    session = Session()
    for request in requests * 8:
        wire.decode(session.answer(pickle.dumps(request), lambda _: b""))


_rehearse()
