"""Imported by the warm server: pays once for the imports and first calls that workers need."""

import numpy as np
import pandas as pd
import sklearn.pipeline
import sklearn.preprocessing
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split

from gradeline import wire
from gradeline.worker import session  # noqa: F401

for _ in range(10):  # Python specialises code that has run a few times
    _table = pd.DataFrame(np.arange(60.0).reshape(20, 3) ** 0.5, columns=["a", "b", "c"])
    _train, _test = train_test_split(_table, random_state=0)
    _model = sklearn.pipeline.make_pipeline(
        sklearn.preprocessing.StandardScaler(), LinearRegression()
    )
    _model.fit(_train[["a", "b"]], _train["c"])
    mean_squared_error(_test["c"], _model.predict(_test[["a", "b"]]))
    wire.decode(wire.encode([_test, _test["c"]], repr))
