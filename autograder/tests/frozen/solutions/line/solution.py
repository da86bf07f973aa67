import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split


def predict(x, m, b):
    # BEGIN SOLUTION
    return m * x + b
    # END SOLUTION


def cost(x, y, m, b):
    # BEGIN SOLUTION
    return mse(y, predict(x, m, b))
    # END SOLUTION


def gradient_step(x, y, m, b, learning_rate):
    # BEGIN SOLUTION
    errors = predict(x, m, b) - y
    return m - 2 * learning_rate * np.mean(errors * x), b - 2 * learning_rate * np.mean(errors)
    # END SOLUTION


def gradient_descent(x, y, learning_rate, steps):
    # BEGIN SOLUTION
    m, b, history = 0, 0, []
    for _ in range(steps):
        m, b = gradient_step(x, y, m, b, learning_rate)
        history.append(cost(x, y, m, b))
    return m, b, history
    # END SOLUTION


def mae(y_true, y_pred):
    # BEGIN SOLUTION
    return np.mean(np.abs(y_true - y_pred))
    # END SOLUTION


def mse(y_true, y_pred):
    # BEGIN SOLUTION
    return np.mean((y_true - y_pred) ** 2)
    # END SOLUTION


def rmse(y_true, y_pred):
    # BEGIN SOLUTION
    return mse(y_true, y_pred) ** 0.5
    # END SOLUTION


def split_and_fit(data, features, target, test_size, seed):
    # BEGIN SOLUTION
    train, test = train_test_split(data, test_size=test_size, random_state=seed)
    return LinearRegression().fit(train[features], train[target]), test[features], test[target]
    # END SOLUTION


def evaluate(model, X_test, y_test):
    # BEGIN SOLUTION
    pair = y_test.to_numpy(), model.predict(X_test)
    return {"mae": mae(*pair), "mse": mse(*pair), "rmse": rmse(*pair)}
    # END SOLUTION


# BEGIN SOLUTION
explanation = "It is the usual size of a miss."
# END SOLUTION
