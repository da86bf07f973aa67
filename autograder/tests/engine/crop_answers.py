"""Builds submissions for the frozen assignment that has each kind of question."""

from textwrap import dedent

from handing_in import FROZEN, notebook_bytes

CROPS = FROZEN.with_name("crops")
SOURCE = (CROPS / "solution.py").read_text()
WRONG_SEED = "train, test = train_test_split(farms, test_size=0.25, random_state=42)"

# Of the solution's code cells, in their order.
_NAMES = "top split mean_crop scatter model mae errors histogram causes Line".split()  # noqa: SIM905


def cells(**replaced):
    """An answer is the text of a cell, or a list of cells. A plot's label stays above it."""
    found, names = ["from sklearn.pipeline import Pipeline"], iter(_NAMES)
    for part in SOURCE.split("# %%")[1:]:
        mark, _, text = part.partition("\n")
        if "markdown" in mark:
            found.append({"cell_type": "markdown", "source": text.strip().removeprefix("# ")})
            continue
        lines = [line for line in text.split("\n") if " SOLUTION" not in line]
        answer = replaced.get(next(names))
        if answer is None:
            found.append("\n".join(lines))
            continue
        first, *others = map(dedent, [answer] if isinstance(answer, str) else answer)
        found += ["\n".join([*(s for s in lines if s.startswith("# Plot")), first]), *others]
    return found


def notebook(**replaced):
    return {"crops.ipynb": notebook_bytes(cells(**replaced))}


def script(mark="# %%\n", **replaced):
    parts = (
        mark + cell
        if isinstance(cell, str)
        else f"{mark and '# %% [markdown]'}\n# {cell['source']}"
        for cell in cells(**replaced)
    )
    return {"crops.py": "\n".join(parts).encode()}


def lost(result):
    assert not result.failure, (result.reason, result.staff_notes)
    tested = (e for e in result.exercises if e.answer is None)
    return {e.id: e.max_points - e.points for e in tested if e.points != e.max_points}
