"""Reads the lesson's two tables. You need not change this file, or hand it in."""

import pandas as pd


def load_weather():
    """Without the column `weather`, which was worked out from the same day's rain."""
    days = pd.read_csv("data/seattle_weather.csv", parse_dates=["date"])
    return days.drop(columns="weather").assign(month=days["date"].dt.month)


def load_gas():
    weeks = pd.read_csv("data/home_gas.csv")
    weeks["insulated"] = (weeks["insulation"] == "After").astype(int)
    return weeks[["temperature", "insulated", "gas"]]
