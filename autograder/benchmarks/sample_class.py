"""Seeded classes for linear-regression. `python sample_class.py DIR` writes the demo's."""

import argparse
import random
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import sample_notebooks as notebooks
from sample_answers import EXERCISES, MISTAKES, Mistake, write_answers, write_explanation

# Only the answers; the whole lesson; the lesson with plots and training of the student's own;
# and that with clutter and megabytes of saved outputs.
Form = Literal["answers", "lesson", "edited", "untidy"]
Wrong = Literal["none", "some", "all"]

_ENDLESS = Mistake(
    "gradient_descent",
    "endless_loop",
    "m, b, $log = 0, 0, []\ndone = 0\nwhile done < steps:\n"
    "    m, b = gradient_step(x, y, m, b, learning_rate)\nreturn m, b, $log",
)
_UNCLOSED = Mistake("rmse", "syntax_error", "return np.sqrt(mse(y_true, y_pred)")


@dataclass(frozen=True)
class Sample:
    """One student's notebook, and what a grader should find in it."""

    student: str
    mistakes: tuple[Mistake, ...]
    notebook: dict[str, Any]


def _notebook(answers: dict[str, str], rng: random.Random, form: Form) -> dict[str, Any]:
    notebook = notebooks.blank_notebook()
    explanation = write_explanation(rng)
    for cell in notebook["cells"]:
        cell["source"] = notebooks.fill_in(cell["source"], answers, explanation)
    if form == "answers":
        notebooks.strip_lesson(notebook["cells"])
    if form in ("edited", "untidy"):
        notebooks.edit_lesson(notebook["cells"], rng)
    notebooks.run_all(notebook["cells"], rng)
    if form == "untidy":
        notebooks.make_untidy(notebook["cells"], rng)
    return notebook


def samples(
    size: int, form: Form = "lesson", *, wrong: Wrong = "some", seed: int = 0
) -> Iterator[Sample]:
    """No two are alike, and a smaller class is the start of a larger one.

    With "some" wrong, every third notebook has one mistake, so any three are a fair mix.
    With "all", every exercise of every notebook has one.
    """
    rng = random.Random(seed)
    seen = set()
    for number in range(size):
        mistakes: tuple[Mistake, ...] = ()
        if wrong == "some" and number % 3 == 2:
            mistakes = (MISTAKES[number // 3 % len(MISTAKES)],)
        elif wrong == "all":
            mistakes = tuple(
                rng.choice([m for m in MISTAKES if m.exercise == exercise])
                for exercise in EXERCISES
            )
        while (code := tuple((answers := write_answers(rng, *mistakes)).values())) in seen:
            pass
        seen.add(code)
        yield Sample(f"s{number + 1:03}", mistakes, _notebook(answers, rng, form))


def write_demo(folder: Path) -> None:
    rng = random.Random(1)
    spec = notebooks.assignment().spec
    named = {mistake.id: mistake for mistake in MISTAKES}

    def script(*mistakes: Mistake) -> bytes:
        answers = write_answers(rng, *mistakes)
        return notebooks.fill_in(spec.template, answers, write_explanation(rng)).encode()

    def notebook(*mistakes: Mistake, edited: bool = False, on_colab: bool = False) -> bytes:
        filled = _notebook(write_answers(rng, *mistakes), rng, "edited" if edited else "lesson")
        if on_colab:
            notebooks.add_colab_clutter(filled["cells"])
        return notebooks.save(filled)

    submissions = {
        "s001.ipynb": notebook(),
        "s002.py": script(),
        "s003.ipynb": notebook(edited=True, on_colab=True),
        "s004.ipynb": notebook(named["summed"]),
        "s005.py": script(named["sequential"], named["summed"]),
        "s006.ipynb": notebook(named["fitted_on_all_rows"], edited=True),
        "s007.py": script(_ENDLESS),
        "s008.py": script(_UNCLOSED),
        "s009.ipynb": notebook(named["signed"], named["fitted_on_all_rows"], named["summed"]),
        "s010.ipynb": notebooks.save(notebooks.blank_notebook()),
        "s011.pdf": notebooks.drawing("pdf"),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in submissions.items():
        (folder / name).write_bytes(content)
    with zipfile.ZipFile(folder / "s012.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo(f"homework/{spec.stem}.ipynb"), notebook(edited=True))
        archive.writestr(zipfile.ZipInfo("__MACOSX/homework/._notes"), b"\0")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a varied class of twelve submissions.")
    parser.add_argument("folder", metavar="DIR", type=Path)
    write_demo(parser.parse_args().folder)
