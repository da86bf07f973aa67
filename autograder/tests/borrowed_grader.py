"""One warm server for tests of many assignments, since starting one is most of their time."""

import atexit
from dataclasses import replace
from functools import cache

from gradeline.course.assignment import assignment_folders, kit, load_assignment
from gradeline.pool.grader import Grader


@cache
def _lender():
    """With the data and the libraries of the whole kit."""
    assignments = [load_assignment(folder) for folder in assignment_folders(kit())]
    data = {name: path for one in assignments for name, path in one.data.items()}
    preload = tuple(module for one in assignments for module in one.preload)
    preload += ("gradeline.judge.confined.main",)  # or each borrower's judge would import pytest
    (first,) = (one for one in assignments if one.spec.name == "least-squares")  # quick to load
    grader = Grader(replace(first, data=data, preload=preload), jobs=0).__enter__()
    atexit.register(grader.__exit__)
    return grader


class Borrower(Grader):
    """Has judges of its own, with the usual guards, on the shared server."""

    def _start(self):
        self._server = _lender()._server
        self.reseed(self.assignment.seed)

    def __exit__(self, *_):
        self._close_judges()


def borrowed_grader(assignment, **_):
    """In place of `Grader`."""
    return Borrower(assignment, jobs=1)


@cache
def lesson_grader(name):
    """For the whole run, so that a judge loads the lesson and tries each of its mistakes once."""
    grader = borrowed_grader(load_assignment(kit() / "solutions" / name)).__enter__()
    atexit.register(grader.__exit__)
    return grader
