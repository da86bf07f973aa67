"""Pays once for the imports and first calls that workers need.

It grades a made-up answer a few times, which fills caches and lets Python specialise the code.
Otherwise each worker would do that again, and copy every page that it touched.
"""

import importlib
import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gradeline.core.errors import UserError
from gradeline.core.spec import Exercise, Spec
from gradeline.protocol import wire
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import Role, Site
from gradeline.protocol.messages import Call, Load, Loading
from gradeline.protocol.pickling import pickled
from gradeline.source.parsing import Cell
from gradeline.source.program import Program
from gradeline.worker.session import SUBMISSION_MODULE, Session, serve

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
    rest = table.drop(table.sample(frac=0.5, random_state=0).index)
    return model, X_new, y_new, rest

def score(model, X, y):
    guess = model.predict(X)
    errors = mean_absolute_error(y, guess), mean_squared_error(y, guess)
    return {"errors": errors, "spread": spread(y - guess), "sum": (y - guess).abs().sum()}

note = "text"
if __name__ == "__main__":
    print([spread(np.ones(n)) for n in range(3)])
"""


def warm_up(site: Site) -> dict[Role, Callable[[Channel], None]]:
    for module in site.preload:
        try:
            importlib.import_module(module)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise UserError(f"{module} cannot be imported ({cause})") from None
    _rehearse()  # last, since an import undoes some of what it caches
    return {"answers": serve}


def _rehearse() -> None:
    exercises = (
        Exercise("spread", "", 0),
        Exercise("fit", "", 0),
        Exercise("score", "", 0),
        Exercise("note", "", 0, "written"),
    )
    cells = (Cell("a.py", 1, _ANSWERS), Cell("a.py", 2, "%magic\nx = (\n"))
    program = Program(Spec("", "", exercises, ""), "a.py", {"a.py": cells})
    numbers = np.arange(20)
    table = pd.DataFrame({"a": numbers, "b": numbers**0.5, "c": numbers % 3, "d": "text"}, numbers)
    model = make_pipeline(StandardScaler(), LinearRegression()).fit(table[["a", "b"]], numbers)
    requests = [
        Load(program, Loading.SLICED),
        Call(None, "spread", (numbers,), compare_arguments=True, starts_test=True),
        Call(None, "fit", (table,), compare_arguments=True, starts_test=True),
        Call(0, "predict"),
        Call(None, "score", (model, table[["a", "b"]], table["c"]), compare_arguments=True),
    ]
    session, our_main = Session(), sys.modules[SUBMISSION_MODULE]
    for request in requests * 2:
        wire.decode(session.answer(pickled(request), lambda _: b""))
    sys.modules[SUBMISSION_MODULE] = our_main
