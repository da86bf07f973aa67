"""Synthetic towns. Ames is public, so its own sales could be looked up instead of predicted.

A house is a real one with its measurements moved. Its price comes from smooth fits to Ames,
tilted by the private seed, and fresh noise, so the real house's price is no help.
"""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from suite_helpers import Sales, with_gaps

TRAINING_ROWS = 1500
SCORED_ROWS = 2000
NOISE = 0.09  # of the logarithm of a price
STRETCH = 0.4  # how much further apart cheap and dear houses are than in Ames
FLOORS = ["first_floor_area", "second_floor_area"]
AREAS = ["living_area", "lot_area", "basement_area", "garage_area", *FLOORS]


def draw_town(ames, rng):
    """The training houses and the scored ones start from different real houses."""
    ames = ames[ames["living_area"] < 4000]  # the five larger sales are not typical
    real = ames.drop(columns="sale_price")
    known, unknown = np.array_split(rng.permutation(len(real)), 2)
    rows = [*rng.choice(known, TRAINING_ROWS), *rng.choice(unknown, SCORED_ROWS)]
    houses = _moved(real.iloc[rows].reset_index(drop=True), rng)
    prices = _prices(houses, _worth_in_ames(houses, real, ames["sale_price"]), rng)
    houses.loc[houses.index[-10:], ["neighborhood", "building_type"]] = "New_Estate", "Loft"
    houses = with_gaps(houses, rng)
    train, test = slice(TRAINING_ROWS), slice(TRAINING_ROWS, None)
    return Sales(houses[train], prices[train], houses[test], prices[test].to_numpy())


def _worth_in_ames(houses, real, prices):
    """As a logarithm. Half a line and half trees, to favour neither kind of model."""
    trees = HistGradientBoostingRegressor(max_iter=40, learning_rate=0.2, max_depth=4)
    X, y, new = _encoded(real, real), np.log(prices), _encoded(houses, real)
    return np.mean([model.fit(X, y).predict(new) for model in (Ridge(), trees)], axis=0)


def _prices(houses, worth, rng):
    places, names = pd.factorize(houses["neighborhood"])
    location = rng.normal(0, 0.04, len(names))[places]
    # Space is worth less here, so even an exact memory of Ames gives the wrong prices.
    size = -rng.uniform(0.3, 0.4) * np.log(houses["living_area"].to_numpy() / 1500)
    # As in Ames, a plain line must do clearly worse than trees and than a line for the logarithm.
    stretch = STRETCH * (worth - worth.mean())
    is_large = houses["living_area"] > rng.uniform(1500, 1700)
    fashion = 0.17 * (is_large & (houses["year_built"] > rng.uniform(1975, 1990))).to_numpy()
    level, noise = rng.uniform(0.4, 0.7), rng.normal(0, NOISE, len(houses))
    prices = np.exp(worth + stretch + fashion + location + size + level + noise)
    return pd.Series(prices.round(-2), name="sale_price")


def _encoded(houses, ames):
    logs = houses.assign(**{name: np.log(houses[name]) for name in ("living_area", "lot_area")})
    columns = pd.get_dummies(ames).columns
    return pd.get_dummies(logs).reindex(columns=columns, fill_value=0).to_numpy(float)


def _moved(houses, rng):
    count = len(houses)
    size = rng.lognormal(0, 0.05, count)
    areas = {name: houses[name] * size * rng.lognormal(0, 0.04, count) for name in AREAS}
    areas["living_area"] = sum(areas[name].round() for name in FLOORS)
    shift = rng.integers(-3, 4, count)
    years = {
        name: np.minimum(houses[name] + shift, houses["year_sold"])
        for name in ("year_built", "year_remodeled")
    }
    return houses.assign(
        **{name: area.round().astype(int) for name, area in areas.items()}, **years
    )
