"""Writes a large Canvas download, its graded output folder, and its gradebook.

A few sample notebooks are really graded, and their results stand in for the whole class.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sample_notebooks
from sample_class import samples

from gradeline.core.results import Result
from gradeline.gradebook.grading import GradingRequest, Work, find_submissions, grade_download
from gradeline.gradebook.ledger.facts import Upload
from gradeline.pool.grader import Grader

_SAMPLES = 12


def _graded_samples() -> dict[bytes, Result]:
    notebooks = [sample_notebooks.save(sample.notebook) for sample in samples(_SAMPLES)]
    with Grader(sample_notebooks.assignment(), jobs=1) as grader:
        return {notebook: grader.grade({"answers.ipynb": notebook}) for notebook in notebooks}


def write_class(folder: Path, size: int) -> None:
    assignment, results = sample_notebooks.assignment(), _graded_samples()
    download, out = folder / "download", folder / "out"
    download.mkdir(parents=True)
    for number, notebook in enumerate(results):
        (folder / f"{number}.ipynb").write_bytes(notebook)
    gradebook = ["Student,ID,Section,HW (1)", "Points Possible,,,100"]
    for number in range(size):
        name = f"s{number}_{100_000 + number}_{900_000 + number}_answers.ipynb"
        (download / name).hardlink_to(folder / f"{number % len(results)}.ipynb")
        gradebook.append(f"s{number},{100_000 + number},A,")
    (folder / "gradebook.csv").write_text("\n".join(gradebook))

    @contextmanager
    def replay(work: Work) -> Iterator[Iterator[tuple[Upload, Result]]]:
        yield ((upload, results[read()["answers.ipynb"]]) for upload, read in work)

    found = find_submissions(assignment, download, out, None)
    grade_download(GradingRequest(assignment, out, found, download), replay)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("size", type=int)
    write_class(**vars(parser.parse_args()))
