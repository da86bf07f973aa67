import numpy as np
import solution

from gradeline import mistake


@mistake("predict", hint="Your line passes through zero.")
def no_intercept(x, m, b):
    return m * x


@mistake("cost", hint="Your cost is half as large.")
def halved(x, y, m, b):
    return solution.cost(x, y, m, b) / 2


@mistake("cost", hint="Your cost grows with the rows.")
def summed(x, y, m, b):
    return solution.cost(x, y, m, b) * len(x)


@mistake("cost", hint="You divide by a fixed count.")
def fixed_count(x, y, m, b, *, unknown=0.01):
    return solution.cost(x, y, m, b) * len(x) * unknown


@mistake("evaluate", hint="Labels are not positions.")
def paired_by_label(model, X_test, y_test):
    guess = model.predict(X_test)
    by_label = np.mean([abs(y_test[row] - guess[row]) for row in range(len(guess))])
    return solution.evaluate(model, X_test, y_test) | {"mae": by_label}
