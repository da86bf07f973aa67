"""Answers to linear-regression as students write them. `$name` is a variable that they name."""

import random
from dataclasses import dataclass
from string import Template

_NAMES = {
    "pred": ["y_hat", "predictions", "preds", "guess", "estimate", "yp", "predicted", "output"],
    "err": ["errors", "error", "diff", "residuals", "e", "miss", "delta", "err", "gap"],
    "n": ["n", "N", "count", "size", "rows", "length"],
    "gm": ["g_m", "dm", "grad_m", "m_grad", "slope_gradient", "d_slope"],
    "gb": ["g_b", "db", "grad_b", "b_grad", "intercept_gradient", "d_intercept"],
    "log": ["history", "costs", "losses", "hist", "record", "cost_history"],
    "i": ["i", "_", "step", "k", "epoch", "it"],
    "out": ["result", "answer", "total", "value", "res", "out", "score"],
    "fit": ["model", "reg", "lr", "regressor", "ols", "lin_reg"],
}
_GRADIENTS = "$err = predict(x, m, b) - y\n$gm = 2 * np.mean($err * x)\n$gb = 2 * np.mean($err)\n"
_START = "m = 0\nb = 0\n$log = []\nfor $i in range(steps):\n"
_STEP = "    m, b = gradient_step(x, y, m, b, learning_rate)\n"
_RECORD = "    $log.append(cost(x, y, m, b))\n"
_SPLIT = (
    "X = data[features]\ny = data[target]\n"
    "X_train, X_test, y_train, y_test = train_test_split(\n"
    "    X, y, test_size=test_size, random_state=seed\n)\n"
    "$fit = LinearRegression()\n$fit.fit(X_train, y_train)\nreturn $fit, X_test, y_test"
)
_SCORES = (
    "$pred = model.predict(X_test)\ny_true = y_test.to_numpy()\n"
    'return {\n    "mae": mae(y_true, $pred),\n    "mse": mse(y_true, $pred),\n'
    '    "rmse": rmse(y_true, $pred),\n}'
)

_RIGHT = {
    "predict": [
        "$pred = m * x + b\nreturn $pred",
        "$pred = b + x * m\nreturn $pred",
        "$pred = np.multiply(x, m)\nreturn $pred + b",
        "$pred = m * np.array(x, dtype=float)\n$pred += b\nreturn $pred",
    ],
    "cost": [
        "$err = predict(x, m, b) - y\nreturn np.mean($err**2)",
        "$n = len(x)\n$pred = m * x + b\nreturn np.sum((y - $pred) ** 2) / $n",
        "$err = y - predict(x, m, b)\nreturn float($err @ $err) / len(y)",
        "$pred = predict(x, m, b)\n$out = np.square($pred - y).mean()\nreturn $out",
    ],
    "gradient_step": [
        _GRADIENTS + "return m - learning_rate * $gm, b - learning_rate * $gb",
        "$n = len(x)\n$err = y - (m * x + b)\n$gm = -2 / $n * np.sum(x * $err)\n"
        "$gb = -2 / $n * np.sum($err)\nm = m - learning_rate * $gm\n"
        "b = b - learning_rate * $gb\nreturn (m, b)",
        "$err = predict(x, m, b) - y\n$gm = 2 * np.dot($err, x) / x.size\n"
        "$gb = 2 * $err.sum() / x.size\nreturn [m - learning_rate * $gm, b - learning_rate * $gb]",
    ],
    "gradient_descent": [
        _START + _STEP + _RECORD + "return m, b, $log",
        "m, b = 0.0, 0.0\n$log = []\nwhile len($log) < steps:\n"
        + (_STEP + _RECORD + "return m, b, $log"),
        "m = b = 0\n$log = np.zeros(steps)\nfor $i in range(steps):\n"
        + (_STEP + "    $log[$i] = cost(x, y, m, b)\nreturn m, b, list($log)"),
    ],
    "mae": [
        "$err = y_true - y_pred\nreturn np.mean(np.abs($err))",
        "$out = 0\nfor $i in range(len(y_true)):\n    $out += abs(y_true[$i] - y_pred[$i])\n"
        "return $out / len(y_true)",
        "$n = len(y_true)\nreturn np.abs(y_pred - y_true).sum() / $n",
    ],
    "mse": [
        "$err = y_true - y_pred\nreturn np.mean($err**2)",
        "$err = [(a - p) ** 2 for a, p in zip(y_true, y_pred)]\nreturn sum($err) / len($err)",
        "$out = np.square(y_pred - y_true).mean()\nreturn $out",
    ],
    "rmse": [
        "$out = mse(y_true, y_pred)\nreturn np.sqrt($out)",
        "import math\n\n$out = math.sqrt(mse(y_true, y_pred))\nreturn $out",
        "$err = y_true - y_pred\nreturn np.mean($err * $err) ** 0.5",
    ],
    "split_and_fit": [
        _SPLIT,
        "train, test = train_test_split(data, test_size=test_size, random_state=seed)\n"
        "$fit = LinearRegression().fit(train[features], train[target])\n"
        "return $fit, test[features], test[target]",
        "test = data.sample(frac=test_size, random_state=seed)\ntrain = data.drop(test.index)\n"
        "$fit = LinearRegression()\n$fit.fit(train[features], train[target])\n"
        "return $fit, test[features], test[target]",
    ],
    "evaluate": [
        _SCORES,
        "from sklearn.metrics import mean_absolute_error, mean_squared_error\n\n"
        "$pred = model.predict(X_test)\n$out = mean_squared_error(y_test, $pred)\n"
        'return {"mae": mean_absolute_error(y_test, $pred), "mse": $out, "rmse": $out**0.5}',
        '$err = y_test - model.predict(X_test)\n$out = {"mae": $err.abs().mean()}\n'
        '$out["mse"] = ($err**2).mean()\n$out["rmse"] = np.sqrt($out["mse"])\nreturn $out',
    ],
}
EXERCISES = tuple(_RIGHT)


@dataclass(frozen=True)
class Mistake:
    exercise: str
    id: str  # as the assignment's mistakes.py names it
    code: str


MISTAKES = (
    Mistake("cost", "summed", "$err = predict(x, m, b) - y\nreturn np.sum($err**2)"),
    Mistake(
        "gradient_step",
        "sequential",
        "$gm = 2 * np.mean((predict(x, m, b) - y) * x)\nm = m - learning_rate * $gm\n"
        "$gb = 2 * np.mean(predict(x, m, b) - y)\nb = b - learning_rate * $gb\nreturn m, b",
    ),
    Mistake("split_and_fit", "fitted_on_all_rows", _SPLIT.replace("(X_train, y_train)", "(X, y)")),
    Mistake("mae", "signed", "$err = y_true - y_pred\nreturn np.mean($err)"),
    Mistake("gradient_descent", "cost_before_step", _START + _RECORD + _STEP + "return m, b, $log"),
    Mistake("rmse", "root_per_row", "$err = y_true - y_pred\nreturn np.mean(np.sqrt($err**2))"),
    Mistake("predict", "no_intercept", "$pred = m * x\nreturn $pred"),
    Mistake("mse", "squared_mae", "$out = np.mean(np.abs(y_true - y_pred))\nreturn $out**2"),
    Mistake("evaluate", "no_root", _SCORES.replace("rmse(", "mse(")),
    Mistake("cost", "halved", "$n = len(x)\nreturn np.sum((m * x + b - y) ** 2) / (2 * $n)"),
    Mistake(
        "gradient_step",
        "uphill",
        _GRADIENTS + "return m + learning_rate * $gm, b + learning_rate * $gb",
    ),
    Mistake("split_and_fit", "fixed_seed", _SPLIT.replace("=seed", "=42")),
)
_SENTENCES = (
    (
        "On average the model is off by about 28,000 dollars for a house that it has not seen.",
        "A seller should expect the prediction to miss by roughly the MAE.",
        "The MAE says how far a typical prediction is from the real price.",
    ),
    (
        "The RMSE is larger because squaring gives the big misses more weight.",
        "A few expensive houses are predicted badly, and they pull the RMSE up.",
        "RMSE is above MAE since it is a different formula.",
    ),
    (
        "I would use it for a first estimate only.",
        "Four features beat area alone, but I would not set a price with it.",
        "I think the model is good.",
    ),
)


def write_answers(rng: random.Random, *mistakes: Mistake) -> dict[str, str]:
    """What replaces each TODO, by exercise."""
    code = {exercise: rng.choice(styles) for exercise, styles in _RIGHT.items()}
    code |= {mistake.exercise: mistake.code for mistake in mistakes}
    return {
        exercise: Template(text).substitute({key: rng.choice(n) for key, n in _NAMES.items()})
        for exercise, text in code.items()
    }


def write_explanation(rng: random.Random) -> str:
    return "\n".join(map(rng.choice, _SENTENCES))
