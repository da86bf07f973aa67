import solution

from gradeline import variant


@variant("split")
def renumbered():
    return {"train": solution.train.reset_index(drop=True)}


@variant("histogram")
def with_pandas():
    solution.farms.hist("crop", bins=5)
